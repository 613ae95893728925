package check

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// New returns an analyzer that reports nothing itself. Its result is a *Result.
func New(cfg Config) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       "rootfindings",
		Doc:        "classify file paths and plan their fixes",
		Requires:   []*analysis.Analyzer{model.Analyzer},
		ResultType: reflect.TypeFor[*Result](),
		Run:        func(pass *analysis.Pass) (any, error) { return cfg.run(pass), nil },
	}
}

func (cfg Config) enables(name string) bool {
	return name != "" && (cfg.Analyzers == nil || slices.Contains(cfg.Analyzers, name))
}

// speaker is the analyzer that reports what belongs to none of them.
func (cfg Config) speaker() string {
	if len(cfg.Analyzers) == 0 || cfg.enables(rule.Write) {
		return rule.Write
	}
	return cfg.Analyzers[0]
}

func (cfg Config) run(pass *analysis.Pass) *Result {
	pkg := pass.ResultOf[model.Analyzer].(*model.Package)
	directives := findDirectives(pass)
	result := &Result{}

	var sites []*model.Site
	findings := map[*model.Site]*Finding{}
	withheld := map[*ast.CallExpr]bool{}
	for _, site := range slices.Concat(pkg.Sites, cfg.outdatedSupport(pass)) {
		if directives.silence(site) {
			withheld[site.Call] = true
			continue
		}
		if !cfg.enables(site.Rule) && cfg.enables(site.Otherwise.Rule) {
			other := *site
			other.Verdict, other.Check = site.Otherwise, nil
			site = &other
		}
		if cfg.enables(site.Rule) {
			f := newFinding(site)
			if cfg.Known != nil && cfg.Known(pass, f) {
				withheld[site.Call] = true
				continue
			}
			findings[site], result.Findings = f, append(result.Findings, f)
		}
		sites = append(sites, site)
	}

	failures := cfg.attachFixes(pass, sites, findings, withheld)
	result.Findings = slices.DeleteFunc(result.Findings, isIdleUpgrade)
	for site, f := range findings {
		if cfg.Host.Can().Alternatives {
			f.Fixes = append(f.Fixes, directives.insertion(site)...)
		}
	}

	for _, failure := range slices.Concat(pkg.Failures, failures) {
		result.Findings = append(result.Findings, cfg.failed(failure))
	}
	for _, d := range directives.all() {
		if d.LacksReason {
			f := cfg.unexplained(d)
			if cfg.Known == nil || !cfg.Known(pass, f) {
				result.Findings = append(result.Findings, f)
			}
		}
		if !d.Used && len(pkg.Failures) == 0 {
			result.Idle = append(result.Idle, d.Pos())
		}
	}
	slices.SortStableFunc(result.Findings, func(a, b *Finding) int { return cmp.Compare(a.Pos, b.Pos) })
	return result
}

func newFinding(site *model.Site) *Finding {
	f := &Finding{
		Analyzer: site.Rule,
		Category: site.Category,
		Level:    site.Level,
		Pos:      site.Arg.Pos(),
		End:      site.Arg.End(),
		Function: declName(site.Func.Decl),
		Problem:  site.Problem,
	}
	for _, r := range site.Related {
		f.Related = append(f.Related, analysis.RelatedInformation(r))
	}
	return f
}

func (cfg Config) failed(failure model.Failure) *Finding {
	f := &Finding{
		Analyzer: cfg.speaker(),
		Category: CategoryInternal,
		Pos:      failure.Decl.Pos(),
		End:      failure.Decl.Pos() + 3,
		Function: declName(failure.Decl),
	}
	if fn, ok := failure.Decl.(*ast.FuncDecl); ok {
		f.Pos, f.End = fn.Name.Pos(), fn.Name.End()
	}
	f.Problem = "rootfix gave up on " + f.Function + ": " + failure.Reason
	return f
}

func declName(decl ast.Decl) string {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv != nil && len(decl.Recv.List) == 1 {
			return receiverName(decl.Recv.List[0].Type) + "." + decl.Name.Name
		}
		return decl.Name.Name
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok && len(spec.Names) > 0 {
				return spec.Names[0].Name
			} else if spec, ok := decl.Specs[0].(*ast.TypeSpec); ok {
				return spec.Name.Name
			}
		}
	}
	return "a declaration"
}

func receiverName(t ast.Expr) string {
	switch t := ast.Unparen(t).(type) {
	case *ast.StarExpr:
		return receiverName(t.X)
	case *ast.IndexExpr:
		return receiverName(t.X)
	case *ast.IndexListExpr:
		return receiverName(t.X)
	}
	return types.ExprString(t)
}
