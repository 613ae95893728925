// Package fixes rewrites reported calls so that their paths stay inside their directories.
package fixes

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Plan returns the outcome for each target, and the declarations whose planning failed. Targets must be in source order.
func Plan(pass *analysis.Pass, pkg *model.Package, targets []rewrite.Target, opts rewrite.Options) (map[*model.Site]rewrite.Outcome, []model.Failure) {
	outcomes := map[*model.Site]rewrite.Outcome{}
	for _, t := range targets {
		outcomes[t.Site] = rewrite.Outcome{NoFix: "no form applies"}
	}
	return outcomes, nil
}

// Outdated returns the names of the helpers that check a path and could now use os.Root.
// A target whose Arg is one of them gets the fix that does so.
func Outdated(pass *analysis.Pass, strategy rewrite.Strategy) []*ast.Ident { return nil }
