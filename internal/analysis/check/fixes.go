package check

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/fixes"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/policy"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// CategoryUpgrade marks a check that rootfix wrote, and that os.Root can now replace.
const CategoryUpgrade = policy.CategoryUpgrade

// attachFixes plans the fixes of sites, and gives them to their findings.
// withheld holds the calls whose findings a directive or the host held back.
func (cfg Config) attachFixes(pass *analysis.Pass, sites []*model.Site, findings map[*model.Site]*Finding, withheld map[*ast.CallExpr]bool) (rewrite.Exchange, []model.Failure) {
	outcomes, failures := fixes.Plan(pass, sites, rewrite.Options{
		Strategy: cfg.Strategy, Host: cfg.Host, Analyzers: cfg.Analyzers, ShareSupport: cfg.ShareSupport, Withheld: withheld, Carrying: cfg.Carrying,
	})
	for site, f := range findings {
		f.Fixes, f.NoFix = outcomes[site].Fixes, outcomes[site].NoFix
		if f.Category == CategoryUpgrade {
			f.Fixes = slices.DeleteFunc(f.Fixes, func(fix rewrite.Fix) bool { return fix.Strategy != rewrite.Root })
		}
	}
	return outcomes[nil].Exchange, failures
}

// isIdleUpgrade reports whether a finding only offers os.Root, and cannot give it.
func isIdleUpgrade(f *Finding) bool {
	return f.Category == CategoryUpgrade && !slices.ContainsFunc(f.Fixes, func(fix rewrite.Fix) bool { return fix.Strategy == rewrite.Root })
}

// outdatedSupport returns a site for each copy of the support code that could rest on os.Root and does not.
func (cfg Config) outdatedSupport(pass *analysis.Pass) (sites []charged) {
	for _, file := range pass.Files {
		for _, decl := range file.Decls {
			gen, ok := decl.(*ast.GenDecl)
			if !ok || len(gen.Specs) != 1 || model.IsTestFile(pass.Fset, file) {
				continue
			}
			spec, ok := gen.Specs[0].(*ast.TypeSpec)
			if !ok || pass.TypesInfo.Defs[spec.Name] == nil {
				continue
			}
			name := pass.TypesInfo.Defs[spec.Name].(*types.TypeName)
			if s := catalog.SupportOf(name.Type()); s != nil && s.Type == name && rewrite.Outdated(s.Backend, rewrite.GoMinor(pass), cfg.Strategy) {
				site := model.Site{File: file, Func: flow.New(pass.TypesInfo, decl), Arg: spec.Name}
				problem := spec.Name.Name + " checks a path and then uses it, so a link swapped in between is followed; this Go has os.Root"
				sites = append(sites, cfg.choose(site, policy.Charge{Rule: rule.Write, Category: CategoryUpgrade, Level: rule.Low, Problem: problem}))
			}
		}
	}
	return sites
}
