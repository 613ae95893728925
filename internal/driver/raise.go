package driver

import (
	"go/token"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/policy"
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
		if rise, ok := rises[trace.KeyAt(fset, f.Pos)]; ok && f.Level != rule.High {
			f.Level, f.Problem, f.Related = rule.High, f.Problem+rise.Clause(), policy.Related(files, rise.Steps)
		}
	}
}

// target describes a finding that another package can raise.
func target(fset *token.FileSet, site *model.Site, c policy.Charge) trace.Target {
	t := trace.Target{Key: trace.KeyAt(fset, site.Arg.Pos()), Inputs: c.Inputs, Indirect: c.Latent || !rule.IsDefault(c.Rule)}
	for _, step := range c.Steps {
		t.Steps = append(t.Steps, trace.StepAt(fset, step.Pos, step.End, step.Message))
	}
	return t
}
