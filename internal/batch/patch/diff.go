package patch

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the file's unified diff, under the given slash-separated name.
func (f *File) Diff(name string) (string, error) {
	from := label("a/" + name)
	if f.Old == nil {
		from = "/dev/null"
	}
	return udiff.ToUnified(from, label("b/"+name), string(f.Old), f.lineEdits(), udiff.DefaultContextLines)
}

// lineEdits compares only the runs of lines that edits touch. Comparing whole
// files would be slow, and coarse once there are many differences.
func (f *File) lineEdits() []udiff.Edit {
	if f.edits == nil {
		return udiff.Lines(string(f.Old), string(f.New))
	}
	var result []udiff.Edit
	growth := 0 // of the text before the current edit
	for i := 0; i < len(f.edits); {
		start := bytes.LastIndexByte(f.Old[:f.edits[i].Start], '\n') + 1
		newStart, end := start+growth, start
		for first := i; i < len(f.edits) && (i == first || f.edits[i].Start < end || end == len(f.Old)); i++ {
			edit := f.edits[i]
			growth += len(edit.New) - (edit.End - edit.Start)
			end = len(f.Old)
			if n := bytes.IndexByte(f.Old[edit.End:], '\n'); n >= 0 {
				end = edit.End + n + 1
			}
		}
		for _, edit := range udiff.Lines(string(f.Old[start:end]), string(f.New[newStart:end+growth])) {
			edit.Start, edit.End = edit.Start+start, edit.End+start
			// Joined, neighbouring edits show as one block of - lines and one of + lines.
			if last := len(result) - 1; last >= 0 && result[last].End == edit.Start && len(result[last].New) < maxBlock {
				result[last].End, result[last].New = edit.End, result[last].New+edit.New
			} else {
				result = append(result, edit)
			}
		}
	}
	return result
}

// maxBlock keeps the cost of joining edits linear, in bytes of new text.
const maxBlock = 4096

// label writes a file name as git and patch read it.
func label(name string) string {
	if strings.ContainsFunc(name, needsEscape) {
		var quoted strings.Builder
		for _, c := range []byte(name) {
			if needsEscape(rune(c)) {
				fmt.Fprintf(&quoted, `\%03o`, c)
			} else {
				quoted.WriteByte(c)
			}
		}
		return `"` + quoted.String() + `"`
	}
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

func needsEscape(r rune) bool { return r < ' ' || r == 0x7f || r == '"' || r == '\\' }
