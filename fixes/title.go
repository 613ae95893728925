package fixes

import (
	"bytes"
	"fmt"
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
func (r *run) sizeOf(change *rewrite.Change) string {
	var order []string
	lines := map[string]int{}
	for _, e := range rewrite.Edits(change) {
		file := r.pkg.Pass.Fset.File(e.Pos)
		order = appendNew(order, file.Name())
		lines[file.Name()] += countLines(e.NewText) - (file.PositionFor(e.End, false).Line - file.PositionFor(e.Pos, false).Line)
		// The end of a file is on its last line, though the edit takes that line's end too.
		if e.End > e.Pos && file.Offset(e.End) == file.Size() && bytes.HasSuffix(e.NewText, []byte("\n")) {
			lines[file.Name()]--
		}
	}
	for _, part := range append([]*rewrite.Change{change}, change.Requires...) {
		for _, file := range r.helperFiles(part) {
			order, lines[file.Name] = appendNew(order, file.Name), countLines(file.New)-countLines(file.Old)
		}
	}
	var parts []string
	for _, name := range order {
		noun := map[bool]string{true: "line", false: "lines"}[lines[name] == 1 || lines[name] == -1]
		parts = append(parts, fmt.Sprintf("%+d %s in %s", lines[name], noun, filepath.Base(name)))
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// helperFiles returns the files of helpers that a change itself makes or extends. Most fixes of a package ask for the same few.
func (r *run) helperFiles(change *rewrite.Change) (all []rewrite.File) {
	for _, need := range change.Helpers {
		key := fmt.Sprint(need.Name, need.Calls)
		if _, ok := r.extended[key]; !ok {
			// If this fails, so does the fix, and the host says why.
			r.extended[key], _ = rewrite.Files(r.pkg.ReadFile, &rewrite.Change{Helpers: []*rewrite.HelperFile{need}})
		}
		all = append(all, r.extended[key]...)
	}
	return all
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }
