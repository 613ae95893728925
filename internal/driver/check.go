package driver

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/trace"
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
	pkg.Use.Lock()
	defer pkg.Use.Unlock()
	directives := findDirectives(pass)
	result := &Result{Trace: trace.Share{Edges: pkg.Edges}}

	withheld := map[*ast.CallExpr]bool{}
	sitesCharged, unworded := cfg.charge(pass, pkg)
	charged := slices.DeleteFunc(append(sitesCharged, cfg.outdatedSupport(pass)...), func(c charged) bool {
		silenced := directives.silence(c.site)
		if silenced {
			withheld[c.site.Call] = true
		}
		return silenced
	})
	var all []*Finding
	for _, c := range charged {
		if c.finding == nil {
			continue
		}
		all = append(all, c.finding)
		if len(c.Inputs) > 0 {
			result.Trace.Targets = append(result.Trace.Targets, target(pass.Fset, c.site, c.Charge))
		}
	}
	if cfg.Preview != nil {
		cfg.Preview(pass, all)
	}
	isKnown := func(f *Finding) bool { return cfg.Known != nil && cfg.Known(pass, f) }
	var sites []*model.Site
	findings := map[*model.Site]*Finding{}
	for _, c := range charged {
		if c.finding != nil {
			if isKnown(c.finding) {
				if !c.Latent {
					withheld[c.site.Call] = true
				} else if c.asleep != nil {
					sites = append(sites, c.asleep)
				}
				continue
			}
			findings[c.site], result.Findings = c.finding, append(result.Findings, c.finding)
		}
		sites = append(sites, c.site)
	}

	failures := cfg.attachFixes(pass, sites, findings, withheld)
	for site, f := range findings {
		if cfg.Host.Can().Alternatives {
			f.Fixes = append(f.Fixes, directives.insertion(site)...)
		}
	}

	for _, failure := range slices.Concat(pkg.Failures, unworded, failures) {
		result.Findings = append(result.Findings, cfg.failed(failure))
	}
	mistakes := slices.Clone(pkg.Mistakes)
	for _, d := range directives.all() {
		if d.LacksReason {
			mistakes = append(mistakes, model.Mistake{Pos: d.Pos(), End: d.End(), Problem: directive.Ignore + " needs a reason: say why the path is safe"})
		}
		if !d.Used && len(pkg.Failures) == 0 {
			result.Idle = append(result.Idle, d.Pos())
		}
	}
	for _, m := range mistakes {
		if f := (&Finding{Analyzer: cfg.speaker(), Category: CategoryDirective, Pos: m.Pos, End: m.End, Problem: m.Problem}); !isKnown(f) {
			result.Findings = append(result.Findings, f)
		}
	}
	slices.SortStableFunc(result.Findings, func(a, b *Finding) int { return cmp.Compare(a.Pos, b.Pos) })
	return result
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
