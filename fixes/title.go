package fixes

import (
	"bytes"
	"fmt"
	"go/token"
	"path/filepath"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/edit"
	"github.com/rootfix/rootfix/fixes/internal/plan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

var titles = map[rewrite.Strategy]string{
	rewrite.Root:    "Open the root with os.Root",
	rewrite.Resolve: "Resolve symlinks and check the path (can be raced)",
	rewrite.Lexical: "Reject a name that is not local (links are still followed)",
	rewrite.Entry:   "Reject an entry name that is not local",
}

// titleOf says what a fix does, and where the name stays.
func titleOf(o plan.Outcome, onRoot bool) string {
	const maxBoundary = 40
	title := titles[o.Strategy]
	if o.Strategy == rewrite.Resolve && onRoot {
		title = "Check the path with os.Root (can be raced)"
	}
	if boundary := edit.Plain(o.Boundary); boundary != "" && len(boundary) <= maxBoundary {
		title += ": stay in " + boundary
	}
	return title
}

// sizeOf says how many lines a change adds, and to which files.
func sizeOf(fset *token.FileSet, change *rewrite.Change) string {
	var order []*token.File
	lines := map[*token.File]int{}
	for _, e := range rewrite.Edits(change) {
		file := fset.File(e.Pos)
		order = appendNew(order, file)
		lines[file] += bytes.Count(e.NewText, []byte("\n")) - (file.PositionFor(e.End, false).Line - file.PositionFor(e.Pos, false).Line)
		// The end of a file is on its last line, though the edit takes that line's end too.
		if e.End > e.Pos && file.Offset(e.End) == file.Size() && bytes.HasSuffix(e.NewText, []byte("\n")) {
			lines[file]--
		}
	}
	var parts []string
	for _, file := range order {
		noun := map[bool]string{true: "line", false: "lines"}[lines[file] == 1]
		parts = append(parts, fmt.Sprintf("%+d %s in %s", lines[file], noun, filepath.Base(file.Name())))
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
