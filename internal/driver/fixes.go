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
const CategoryUpgrade = "upgrade"

// attachFixes plans the fixes of the findings.
func (cfg Config) attachFixes(pass *analysis.Pass, pkg *model.Package, all []*charged, withheld map[*ast.CallExpr]bool) []model.Failure {
	if len(all) == 0 {
		return nil
	}
	var targets []rewrite.Target
	for _, c := range all {
		f, t := c.finding, c.finding.Threats
		targets = append(targets, rewrite.Target{
			Site: c.site, Root: f.Root, Verdict: f.Verdict, Hostile: t.Hostile, DotsMeant: t.DotsMeant,
			StrangersTree: t.StrangersTree, StrangersLinks: t.StrangersLinks, GetsLinks: t.GetsLinks,
			MayHoldOwnLinks: t.MayHoldOwnLinks, ErrorsInspected: t.ErrorsInspected,
		})
	}
	outcomes, failures := fixes.Plan(pass, pkg, targets, rewrite.Options{
		Strategy: cfg.Strategy, Host: cfg.Host, Analyzers: cfg.Analyzers, ShareHelpers: cfg.ShareHelpers, Withheld: withheld, NoEdits: cfg.NoEdits, Together: cfg.Together,
	})
	for _, c := range all {
		o := outcomes[c.site]
		c.finding.Fixes, c.finding.NoFix, c.finding.Together = o.Fixes, o.NoFix, o.Together
	}
	return failures
}

// outdatedHelpers returns a site for each helper that checks a path and could now use os.Root.
func (cfg Config) outdatedHelpers(pass *analysis.Pass) (sites []*charged) {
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
