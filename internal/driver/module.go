package driver

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/policy"
	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/trace"
	"github.com/rootfix/rootfix/internal/printable"
)

// A Share is what one package shows that bears on the findings of others. Facts flow
// only to importers, and names and roots flow both ways, so the host joins the shares.
// It can be encoded with gob.
type Share struct {
	Trace trace.Share
	Roots roots.Evidence
	// RootOf holds the root of each of Trace.Targets.
	RootOf []roots.Node
	// InspectsErrors is as in [rewrite.Target]. Errors travel through interfaces, so any package's may arrive.
	InspectsErrors bool
}

// share describes the package, and tells each finding its root.
func (cfg Config) share(pass *analysis.Pass, pkg *model.Package, all []*charged) (share Share, failures []model.Failure) {
	if len(all) == 0 && cfg.Wanted == nil {
		return Share{}, nil // no finding would rest on it
	}
	share.Trace.Edges, share.InspectsErrors = pkg.Edges, pkg.Index.Inspects() != index.Inspects{}
	collect := func() {
		collector := roots.NewCollector(pass, pkg, cfg.Wanted)
		for _, c := range all {
			if c.Category == CategoryUpgrade {
				continue
			}
			c.root = collector.Add(c.site, c.Hazard, c.Source != "")
			f := c.finding
			f.Own.Use, f.Own.Key, f.Example = c.root.Use, trace.KeyAt(pass.Fset, c.finding.Pos), example(c.Hazard, c.root.Rootless)
			f.Own.Source = cmp.Or(f.Own.Source, string(model.DescribeStored(c.Hazard.Path.Tail().By)))
			if f.Flaw == "" && c.root.Tested {
				f.Flaw = flawOfTest(c.Hazard)
			}
			if len(c.Inputs) > 0 {
				share.Trace.Targets, share.RootOf = append(share.Trace.Targets, target(pass.Fset, c)), append(share.RootOf, c.root.Root)
			}
		}
		share.Roots = collector.Evidence()
	}
	// The evidence concerns the whole package, so a failure is put down to its first declaration.
	if i := slices.IndexFunc(pass.Files, func(file *ast.File) bool { return len(file.Decls) > 0 }); i >= 0 {
		failures = attempt(pass.Files[i].Decls[0], collect)
	}
	return share, failures
}

// target describes a finding that another package can raise.
func target(fset *token.FileSet, c *charged) trace.Target {
	t := trace.Target{Key: c.finding.Own.Key, Inputs: c.Inputs, Indirect: c.Latent || !rule.IsDefault(c.Rule) && !isOpenGuard(c.Charge)}
	for _, step := range c.Steps {
		t.Steps = append(t.Steps, trace.StepAt(fset, step.Pos, step.End, step.Message))
	}
	return t
}

func (cfg Config) module(own Share) *Module {
	if cfg.Module != nil {
		return cfg.Module(own)
	}
	own.Trace = trace.Share{} // the policy has followed the ways within the package
	return NewModule([]Share{own}, cfg.Confine, nil)
}

// A Module is what the packages that a host can see show together. Several goroutines may use it.
type Module struct {
	*roots.Decisions
	rises map[trace.Key]trace.Rise
	files map[string]*token.File

	inspectsErrors bool
}

// NewModule joins shares, which must come in a fixed order. confine is as in [Config].
// file is asked once for each file on the way of a stranger's name. The steps in one that it lacks are left out.
func NewModule(shares []Share, confine []string, file func(name string) *token.File) *Module {
	var ways []trace.Share
	var evidence []roots.Evidence
	for _, share := range shares {
		ways, evidence = append(ways, share.Trace), append(evidence, share.Roots)
	}
	m := &Module{rises: trace.Solve(ways...), files: map[string]*token.File{}}
	var reached []roots.Node
	for _, share := range shares {
		m.inspectsErrors = m.inspectsErrors || share.InspectsErrors
		for i, t := range share.Trace.Targets {
			rise, ok := m.rises[t.Key]
			if ok {
				reached = append(reached, share.RootOf[i])
			}
			for _, step := range rise.Steps {
				if _, asked := m.files[step.Start.Filename]; !asked {
					m.files[step.Start.Filename] = file(step.Start.Filename)
				}
			}
		}
	}
	m.Decisions = roots.Decide(append(evidence, roots.Strangers(reached)), confine)
	return m
}

var suppliers = [...]string{roots.Code: "the code or a listing", roots.TheOperator: "the operator", roots.File: "a file", roots.Caller: "a caller", roots.Stranger: "a stranger"}

// Apply sets a finding's level, words and verdict. It may be given the finding again, or by another Module.
func (m *Module) Apply(f *Finding) {
	if f.Category == CategoryDirective || f.Category == CategoryInternal {
		return
	}
	own := f.Own
	f.Level, f.Problem, f.Source, f.Related = own.Level, own.Problem, own.Source, own.Related
	if f.Category == CategoryUpgrade {
		return
	}
	decision := m.Of(own.Use.Root)
	why := decision.Why
	if why == roots.OnlyRead && own.Strict {
		why = roots.Strict
	}
	rise, isRaised := m.rises[own.Key]
	isUsersWish := why.IsDeclared() || why == roots.Chosen || why == roots.Strict
	distrustsConstants := isUsersWish || own.Strict || decision.StrangersLinks || isRaised || own.Level == rule.High
	if !distrustsConstants && why.Verdict(own.Writes) != rule.Leave && m.HasConstantNames(own.Use) {
		why = roots.Constants
	}
	if !isUsersWish && !own.Strict && !decision.GetsLinks && why.Verdict(own.Writes) == rule.Confine && m.HasLinkedNamesake(own.Use) {
		why = roots.MakesLinks
	}
	f.Root, f.Why, f.Verdict = m.Name(own.Use.Root), why, why.Verdict(own.Writes)
	f.Threats = Threats{
		Hostile: own.Climbs, StrangersTree: why == roots.StrangersTree || own.Strict, StrangersLinks: decision.StrangersLinks, GetsLinks: decision.GetsLinks,
		MayHoldOwnLinks: why == roots.UntracedLinks, ErrorsInspected: m.inspectsErrors,
	}
	f.Threats.DotsMeant = !isUsersWish && !isRaised && f.Analyzer != rule.Slip && m.MayMeanDots(own.Use, own.Writes)

	supplier := m.SupplierOf(own.Use)
	switch {
	case own.Level == rule.High:
	case isRaised:
		f.Level, f.Problem, f.Related = rule.High, raisedProblem(own.Problem, rise), policy.Related(m.files, rise.Steps)
		f.Source, f.Threats.Hostile = printable.Text(rise.Source), !rise.Links
	case supplier == roots.TheOperator && !decision.StrangersLinks && why != roots.StrangersTree:
		f.Level, f.Problem, f.Source = rule.Low, own.Problem+" (the operator's choice)", suppliers[supplier]
	}
	if f.Source == "" {
		f.Source = suppliers[supplier]
	}
}

// raisedProblem leaves out how the code spells the source, if that makes the problem too long.
func raisedProblem(problem string, rise trace.Rise) string {
	if len(problem+rise.Clause()) > policy.MaxProblem {
		rise.Source, _, _ = strings.Cut(rise.Source, " (")
	}
	return problem + printable.Text(rise.Clause())
}

// PlansLike reports whether the planner is told the same of both findings.
func (f *Finding) PlansLike(other *Finding) bool {
	return f.Root == other.Root && f.Verdict == other.Verdict && f.Threats == other.Threats
}
