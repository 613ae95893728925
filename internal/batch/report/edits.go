package report

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// maxRepeated is how many edits of earlier fixes a fix may list again, so that it can be applied by itself.
// Without a limit, n findings under one root would each list n edits.
const maxRepeated = 16

// An editLister gives each fix of one document its edits. Every edit is listed at least once.
type editLister map[*rewrite.Change]*scan.Finding // the first finding that lists each change

// list returns the edits to write for a fix of f, and the earlier findings that hold the rest of them.
func (first editLister) list(f *scan.Finding, fix rewrite.Fix) (edits []analysis.TextEdit, rest []*scan.Finding) {
	var fresh, listed []*rewrite.Change
	for queue := []*rewrite.Change{fix.Change}; len(queue) > 0; queue = queue[1:] {
		if c := queue[0]; first[c] == nil {
			first[c], fresh, queue = f, append(fresh, &rewrite.Change{Edits: c.Edits}), append(queue, c.Requires...)
		} else if first[c] != f {
			listed = append(listed, c)
		}
	}
	if areFew(listed) {
		return rewrite.Edits(fix.Change), nil
	}
	for _, c := range listed {
		if !slices.Contains(rest, first[c]) {
			rest = append(rest, first[c])
		}
	}
	return rewrite.Edits(fresh...), rest
}

// areFew reports whether changes, with all that they require, can be listed again. Its work is bounded too.
func areFew(changes []*rewrite.Change) bool {
	edits, seen := 0, map[*rewrite.Change]bool{}
	for queue := slices.Clone(changes); len(queue) > 0; queue = queue[1:] {
		if c := queue[0]; !seen[c] {
			if seen[c], edits = true, edits+len(c.Edits); edits > maxRepeated || len(seen)+len(c.Requires) > 4*maxRepeated {
				return false
			}
			queue = append(queue, c.Requires...)
		}
	}
	return true
}
