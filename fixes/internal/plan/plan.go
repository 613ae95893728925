// Package plan decides which findings are fixed together, and in which form. It writes nothing.
//
// A unit is a set of paths with every use of them. It is confined only if each
// use is covered: by a helper or an opened root, by a check before it, or by a
// call that has just succeeded. Otherwise none of it is, and the names are only tested.
package plan

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/boundary"
	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/files"
	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/pathflow"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A Target is a finding to fix.
type Target = rewrite.Target

// A Unit is some findings with the steps that fix them. Its steps are applied all together or not at all.
type Unit struct {
	Outcomes []Outcome
	Steps    []form.Step
	// Names holds the identifiers that the steps have taken already.
	Names *form.Names
	// Resolve means that the helpers must rest on EvalSymlinks, because the user chose that.
	Resolve bool
}

// Needs returns the helpers that the unit calls, and the features that it needs of them.
func (u *Unit) Needs() (names []helpers.Name, features helpers.Features) {
	for _, step := range u.Steps {
		names, features = append(names, step.Helpers...), features|step.Features
	}
	slices.Sort(names)
	return slices.Compact(names), features
}

// An Outcome is what a unit does for one finding.
type Outcome struct {
	*Target
	Strategy  rewrite.Strategy
	Boundary  string        // the innermost, as code
	Remains   reason.Reason // why the finding stays
	NotRoot   reason.Reason // why a step can be raced
	NotOpened string
}

// A Plan holds an outcome or a reason for each target.
type Plan struct {
	Units    []*Unit
	Declined map[*Target]reason.Reason
}

func newPlan() *Plan { return &Plan{Declined: map[*Target]reason.Reason{}} }

// A Planner plans for one package.
type Planner struct {
	env     form.Env
	facts   boundary.Facts
	opts    rewrite.Options
	targets []*Target // all of the package's
	callees map[*flow.Func][]ast.Decl
	// admit says why a unit cannot be written, or returns "".
	admit func(*Unit) reason.Reason
}

// New returns a planner. admit says why a unit cannot be written, or returns "".
func New(pkg *files.Package, analysed *model.Package, targets []*Target, opts rewrite.Options, admit func(*Unit) reason.Reason) *Planner {
	p := &Planner{opts: opts, targets: targets, admit: admit, callees: map[*flow.Func][]ast.Decl{}, facts: boundary.Facts{Summary: analysed.SummaryOf, MeansDot: analysed.MeansDot, Taint: taintsOf(pkg, targets)}}
	p.env = form.Env{Package: pkg, Effects: effects.New(pkg.Package), Graph: pathflow.New(pkg.Package, analysed.SummaryOf)}
	p.env.ErrorsInspected = slices.ContainsFunc(targets, func(t *Target) bool { return t.ErrorsInspected })
	p.env.Resolver, p.env.Names = boundary.New(pkg.Package, p.env.Effects, p.facts), form.NewNames(pkg, nil)
	return p
}

// taintsOf returns a look-up of what the analysis has found of the targets' names, by how a declaration spells them.
func taintsOf(pkg *files.Package, targets []*Target) func(ast.Expr) (symbolic.Taint, bool) {
	type name struct {
		decl ast.Decl
		text string
	}
	taints, decls := map[name]symbolic.Taint{}, map[ast.Decl]bool{}
	for _, t := range targets {
		for _, step := range stepsOf(t) {
			for _, at := range []symbolic.Span{step.At, step.Inner} {
				if key := (name{pkg.DeclAt(at.Pos), step.Text}); step.Adds() && !step.Const && at.IsValid() {
					taints[key], decls[key.decl] = taints[key].Plus(step.Taint), true
				}
			}
		}
	}
	return func(e ast.Expr) (taint symbolic.Taint, ok bool) {
		if decl := pkg.DeclAt(e.Pos()); decls[decl] {
			taint, ok = taints[name{decl, model.Spell(e)}]
		}
		return taint, ok
	}
}

func stepsOf(t *Target) (steps []symbolic.Step) {
	for _, h := range t.Hazards {
		steps = append(steps, h.Path.Steps...)
	}
	return steps
}

// ByVerdict gives each target the fix that its root's verdict asks for. One that cannot be confined has its name tested.
func (p *Planner) ByVerdict(targets []*Target, strategy rewrite.Strategy) *Plan {
	plan := p.Confine(slices.DeleteFunc(slices.Clone(targets), func(t *Target) bool { return t.Verdict != rule.Confine }), strategy)
	var rest []*Target
	for _, t := range targets {
		switch why, isDeclined := plan.Declined[t]; {
		case t.Verdict == rule.Leave && !t.Hostile:
			plan.Declined[t] = reason.OperatorOnly
		case t.Verdict == rule.Confine && !isDeclined:
		case t.DotsMeant && climbs(t):
			plan.Declined[t] = cmp.Or(why, reason.Reference)
		default:
			rest = append(rest, t)
		}
	}
	tested := p.TestNames(rest, plan.Declined)
	for _, u := range tested.Units {
		for _, o := range u.Outcomes {
			delete(plan.Declined, o.Target)
		}
	}
	for t, why := range tested.Declined {
		plan.Declined[t] = why
	}
	plan.Units = append(plan.Units, tested.Units...)
	return plan
}

// climbs reports whether some name of a target can hold "..".
func climbs(t *Target) bool {
	return slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool { return h.Climbers() != 0 })
}

// writes reports whether a target's call changes anything.
func writes(t *Target) bool {
	return slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool { return h.Write })
}

// isWhole reports whether a stranger's text starts a target's path, which then has no root.
func isWhole(t *Target) bool {
	return slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool {
		return h.Path.Head.Taint.IsStrangers() || h.Path.Anywhere()&symbolic.Stranger != 0
	})
}

// hasSource reports whether a name of a target comes from a stranger, and by a way that accept takes.
func hasSource(t *Target, accept func(*symbolic.Source) bool) bool {
	return slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool {
		source := h.Path.Taint().Source
		return source != nil && accept(source)
	})
}
