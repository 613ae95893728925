package check

import (
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/trace"
)

// Raise makes high the findings that a stranger's name reaches from another
// package. shares holds [Result.Trace] of each package, in a fixed order.
// A step in a file that fset lacks is left out; a host that keeps findings
// without a file set calls [trace.Solve] itself.
func Raise(fset *token.FileSet, findings []*Finding, shares []trace.Share) {
	rises := trace.Solve(shares...)
	if len(rises) == 0 {
		return
	}
	files := map[string]*token.File{}
	for file := range fset.Iterate {
		files[file.Name()] = file
	}
	for _, f := range findings {
		at := fset.PositionFor(f.Pos, false)
		rise, ok := rises[trace.Key{File: at.Filename, Offset: at.Offset}]
		if !ok || f.Level == rule.High {
			continue
		}
		f.Level, f.Problem, f.Related = rule.High, f.Problem+rise.Clause(), nil
		for _, step := range rise.Steps {
			if file := files[step.Start.Filename]; file != nil {
				f.Related = append(f.Related, analysis.RelatedInformation{Pos: file.Pos(step.Start.Offset), End: file.Pos(step.End.Offset), Message: step.Message})
			}
		}
	}
}
