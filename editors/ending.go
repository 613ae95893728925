package editors

import (
	"bytes"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/editing"
)

// endings holds the last line ending of each file that was asked for, since gopls copies a file at each read.
type endings struct {
	pass  *analysis.Pass
	known map[*token.File][]byte
}

func newEndings(pass *analysis.Pass) endings { return endings{pass, map[*token.File][]byte{}} }

func (all endings) of(file *token.File) []byte {
	if _, ok := all.known[file]; !ok {
		text, _ := all.pass.ReadFile(file.Name()) // the planner has read it
		all.known[file] = []byte(editing.LastLineEnding(text))
	}
	return all.known[file]
}

// avoid returns sorted edits with the same effect, of which none
// starts at the end of its file. See [editing.LastLineEnding].
func (all endings) avoid(edits []analysis.TextEdit) []analysis.TextEdit {
	moved := make([]analysis.TextEdit, 0, len(edits))
	for _, e := range edits {
		e.End = max(e.Pos, e.End)
		if n := len(moved) - 1; n >= 0 && moved[n].End == e.Pos {
			// Edits that meet become one, so that only the last of a file can touch its end.
			e, moved = analysis.TextEdit{Pos: moved[n].Pos, End: e.End, NewText: slices.Concat(moved[n].NewText, e.NewText)}, moved[:n]
		}
		moved = append(moved, e)
	}
	for i, e := range moved {
		file := all.pass.Fset.File(e.Pos)
		if file.Offset(e.Pos) < file.Size() {
			continue
		}
		ending := all.of(file)
		if added, ok := bytes.CutSuffix(e.NewText, ending); ok {
			pos := e.Pos - token.Pos(len(ending))
			moved[i] = analysis.TextEdit{Pos: pos, End: pos, NewText: slices.Concat(ending, added)}
		}
	}
	return moved
}
