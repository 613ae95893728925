package driver

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/printable"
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

// A Survey is what a package shows by itself, before any verdict or fix.
type Survey struct {
	done       bool
	directives directives
	all        []*charged
	silenced   []*charged // by a directive, or since their rule is off
	ignored    map[*ast.CallExpr]bool
	share      Share
	failures   []model.Failure
}

func (cfg Config) survey(pass *analysis.Pass, pkg *model.Package) Survey {
	s := Survey{done: true, directives: findDirectives(pass), ignored: map[*ast.CallExpr]bool{}}
	all, unworded := cfg.charge(pass, pkg)
	for _, c := range append(all, cfg.outdatedHelpers(pass)...) {
		isIgnored := s.directives.silence(c.site)
		if isIgnored {
			s.ignored[c.site.Call] = true
		}
		if isIgnored || c.finding == nil {
			s.silenced = append(s.silenced, c)
		} else {
			s.all = append(s.all, c)
		}
	}
	share, undecided := cfg.share(pass, pkg, s.all)
	s.share, s.failures = share, slices.Concat(pkg.Failures, unworded, undecided)
	return s
}

func (cfg Config) run(pass *analysis.Pass) *Result {
	pkg := pass.ResultOf[model.Analyzer].(*model.Package)
	pkg.Use.Lock()
	defer pkg.Use.Unlock()
	survey := cmp.Or(cfg.Survey, new(Survey))
	if !survey.done {
		*survey = cfg.survey(pass, pkg)
	}
	all, directives, result := survey.all, survey.directives, &Result{Share: survey.share}
	for _, c := range survey.silenced {
		if !cfg.NoEdits {
			result.Silenced = append(result.Silenced, c.site.Arg.Pos())
		}
	}
	// withheld holds the calls whose findings a directive or the host holds back.
	withheld := maps.Clone(survey.ignored)
	var findings []*Finding
	if len(all) > 0 {
		module := cfg.module(survey.share)
		for _, c := range all {
			c.finding.Fixes, c.finding.NoFix = nil, "" // of an earlier plan
			module.Apply(c.finding)
			findings = append(findings, c.finding)
		}
	}
	if cfg.Preview != nil {
		cfg.Preview(pass, findings)
	}
	isKnown := func(f *Finding) bool { return cfg.Known != nil && cfg.Known(pass, f) }
	var planned []*charged
	for _, c := range all {
		if !isKnown(c.finding) {
			planned, result.Findings = append(planned, c), append(result.Findings, c.finding)
		} else if !c.finding.IsDormant() {
			withheld[c.site.Call] = true
		}
	}
	failures := cfg.attachFixes(pass, pkg, planned, withheld)
	if cfg.Host.Can().Alternatives {
		for _, c := range planned {
			c.finding.Fixes = slices.Concat(c.finding.Fixes, directives.choices(c), directives.insertion(c.site))
		}
	}

	for _, failure := range slices.Concat(survey.failures, failures) {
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
		if f := cfg.remark(CategoryDirective, m.Pos, m.End, m.Problem); !isKnown(f) {
			result.Findings = append(result.Findings, f)
		}
	}
	slices.SortStableFunc(result.Findings, func(a, b *Finding) int { return cmp.Compare(a.Pos, b.Pos) })
	return result
}

// remark returns a finding that is about rootfix's input rather than a path.
func (cfg Config) remark(category string, pos, end token.Pos, problem string) *Finding {
	return &Finding{Analyzer: cfg.speaker(), Reporter: cfg.speaker(), Category: category, Pos: pos, End: end, Problem: printable.Text(problem)}
}

func (cfg Config) failed(failure model.Failure) *Finding {
	pos, end := failure.Decl.Pos(), failure.Decl.Pos()+token.Pos(len("var"))
	if fn, ok := failure.Decl.(*ast.FuncDecl); ok {
		pos, end = fn.Name.Pos(), fn.Name.End()
	}
	f := cfg.remark(CategoryInternal, pos, end, "rootfix gave up on "+declName(failure.Decl)+": "+failure.Reason)
	f.Function = declName(failure.Decl)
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
