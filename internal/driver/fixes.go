package driver

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/fixes"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/policy"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// CategoryUpgrade marks a check that rootfix wrote, and that os.Root can now replace.
const CategoryUpgrade = policy.CategoryUpgrade

// attachFixes plans the fixes of sites, and gives them to their findings.
// withheld holds the calls whose findings a directive or the host held back.
func (cfg Config) attachFixes(pass *analysis.Pass, sites []*model.Site, findings map[*model.Site]*Finding, withheld map[*ast.CallExpr]bool) []model.Failure {
	var targets []rewrite.Target
	for _, site := range sites {
		if f := findings[site]; f != nil {
			targets = append(targets, rewrite.Target{Site: site, Root: f.Root, Verdict: f.Verdict, Hostile: f.Level == rule.High})
		}
	}
	outcomes, failures := fixes.Plan(pass, pass.ResultOf[model.Analyzer].(*model.Package), targets, rewrite.Options{
		Strategy: cfg.Strategy, Host: cfg.Host, Analyzers: cfg.Analyzers, ShareSupport: cfg.ShareSupport, Withheld: withheld, NoEdits: cfg.NoEdits,
	})
	for site, f := range findings {
		f.Fixes, f.NoFix = outcomes[site].Fixes, outcomes[site].NoFix
	}
	return failures
}

// outdatedSupport returns a site for each helper that checks a path and could now use os.Root.
func (cfg Config) outdatedSupport(pass *analysis.Pass) (sites []charged) {
	names := fixes.Outdated(pass, cfg.Strategy)
	if len(names) == 0 {
		return nil
	}
	pkg := index.New(pass)
	for _, name := range names {
		site := model.Site{File: pkg.FileAt(name.Pos()), Func: pkg.At(name.Pos()), Arg: name}
		problem := name.Name + " checks a path before its use, which can be raced; this Go has os.Root"
		sites = append(sites, cfg.choose(site, policy.Charge{Rule: rule.Write, Category: CategoryUpgrade, Level: rule.Low, Problem: problem}))
	}
	return sites
}
