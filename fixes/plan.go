// Package fixes rewrites reported calls so that their paths stay inside their directories.
//
// Package plan chooses a form for each finding, and the form writes itself.
// This package asks for the plans that a host can apply. docs/design.md follows one example through.
//
// It serves rootfix's own analyzers. Use package analyzer instead.
package fixes

import (
	"cmp"
	"go/ast"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/fixes/internal/files"
	"github.com/rootfix/rootfix/fixes/internal/home"
	"github.com/rootfix/rootfix/fixes/internal/plan"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Plan returns the outcome for each target, and the declarations whose planning failed. Targets must be in source order.
func Plan(pass *analysis.Pass, analysed *model.Package, targets []rewrite.Target, opts rewrite.Options) (outcomes map[*model.Site]rewrite.Outcome, failures []model.Failure) {
	r := &run{pkg: files.New(pass, analysed.Index), analysed: analysed, opts: opts, extended: map[string][]rewrite.File{}}
	var all []*plan.Target
	for i := range targets {
		all = append(all, &targets[i])
	}
	if r.try(all) == nil {
		return r.outcomes, nil
	}
	// A panic costs only the functions that cause it by themselves, unless the rest fails too.
	var rest []*plan.Target
	for _, own := range byFunction(all) {
		if cause := r.try(own); cause != nil {
			failures = append(failures, model.Failure{Decl: own[0].Func.Decl, Reason: model.Describe(cause)})
		} else {
			rest = append(rest, own...)
		}
	}
	if cause := r.try(rest); cause != nil {
		failures = append(failures, model.Failure{Decl: rest[0].Func.Decl, Reason: model.Describe(cause)})
	}
	for _, t := range all {
		r.decline(t, reason.Failed)
	}
	return r.outcomes, failures
}

// Outdated returns the names of the helpers that check a path and could now use os.Root.
// A target whose Arg is one of them gets the fix that does so.
func Outdated(pass *analysis.Pass, strategy rewrite.Strategy) []*ast.Ident {
	if !slices.ContainsFunc(pass.Pkg.Scope().Names(), func(name string) bool { return strings.HasPrefix(name, "resolveIn") }) {
		return nil
	}
	finder := home.NewFinder(files.New(pass, index.New(pass)), rewrite.Options{Strategy: strategy})
	return slices.SortedFunc(maps.Keys(finder.Outdated()), func(a, b *ast.Ident) int { return cmp.Compare(a.Pos(), b.Pos()) })
}

func byFunction(targets []*plan.Target) (groups [][]*plan.Target) {
	for i, t := range targets {
		if i == 0 || targets[i-1].Func != t.Func {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], t)
	}
	return groups
}

// A run is the planning of one package for one host.
type run struct {
	pkg      *files.Package
	analysed *model.Package
	opts     rewrite.Options

	finder   *home.Finder
	upgrades map[*plan.Unit]*home.Home
	outcomes map[*model.Site]rewrite.Outcome
	units    int
	extended map[string][]rewrite.File // for titles
}

// try plans some targets afresh, and returns the value of a panic.
func (r *run) try(targets []*plan.Target) (cause any) {
	r.outcomes, r.upgrades = map[*model.Site]rewrite.Outcome{}, map[*plan.Unit]*home.Home{}
	defer func() {
		if cause = recover(); cause != nil {
			clear(r.outcomes)
		}
	}()
	r.finder = home.NewFinder(r.pkg, r.opts)
	targets, upgrades := r.withoutUpgrades(r.wellTyped(targets))
	p := plan.New(r.pkg, r.analysed, targets, r.opts, r.admit)
	main, optional := r.split(targets)
	first := p.ByVerdict(main, r.opts.Strategy)
	first.Units = append(first.Units, upgrades...)
	if !r.opts.Host.Can().Alternatives {
		// The host may apply the default analyzers' fixes without the others, so only one set is planned.
		if len(first.Units) == 0 && optional != nil {
			r.record(first, "")
			first = p.ByVerdict(optional, r.opts.Strategy)
		}
		r.record(first, "")
		for _, t := range optional {
			r.decline(t, reason.Later)
		}
		return nil
	}
	r.offer(p, main, first)
	if optional != nil {
		r.offer(p, optional, p.ByVerdict(optional, r.opts.Strategy))
	}
	if r.opts.Together && len(first.Units) > 1 {
		r.together(first)
	}
	return nil
}

// together writes an editor's first fixes once more, so that they share their helpers and imports.
func (r *run) together(first *plan.Plan) {
	batch := *r
	batch.opts.Host, batch.finder, batch.outcomes = rewrite.EditorBatch, r.finder.ForHost(rewrite.EditorBatch), map[*model.Site]rewrite.Outcome{}
	batch.record(&plan.Plan{Units: slices.DeleteFunc(slices.Clone(first.Units), func(u *plan.Unit) bool { return batch.admit(u) != "" })}, "")
	for site, outcome := range batch.outcomes {
		own := r.outcomes[site]
		own.Together = &outcome.Fixes[0]
		r.outcomes[site] = own
	}
}

// wellTyped declines the targets of the functions that have type errors, as they do while someone types.
func (r *run) wellTyped(targets []*plan.Target) []*plan.Target {
	broken := map[ast.Decl]bool{}
	for _, err := range r.pkg.Pass.TypeErrors {
		broken[r.pkg.DeclAt(err.Pos)] = true
	}
	return slices.DeleteFunc(slices.Clone(targets), func(t *plan.Target) bool {
		if broken[t.Func.Decl] {
			r.decline(t, reason.SyntaxErrors)
		}
		return broken[t.Func.Decl]
	})
}

// withoutUpgrades takes out the targets that stand for outdated helpers, and returns a unit for each.
func (r *run) withoutUpgrades(targets []*plan.Target) (rest []*plan.Target, units []*plan.Unit) {
	outdated := r.finder.Outdated()
	for _, t := range targets {
		if name, _ := t.Arg.(*ast.Ident); outdated[name] != nil {
			u := &plan.Unit{Outcomes: []plan.Outcome{{Target: t, Strategy: rewrite.Root}}}
			units, r.upgrades[u] = append(units, u), outdated[name]
		} else {
			rest = append(rest, t)
		}
	}
	return rest, units
}

// split sets apart the targets of opt-in rules, if the host has not said whether it runs those.
func (r *run) split(targets []*plan.Target) (main, optional []*plan.Target) {
	for _, t := range targets {
		if r.opts.Analyzers == nil && (t.Rule == rule.Strict || t.Category == "race") {
			optional = append(optional, t)
		} else {
			main = append(main, t)
		}
	}
	return main, optional
}

// offer gives each target every fix that works for it, that of its verdict first.
func (r *run) offer(p *plan.Planner, targets []*plan.Target, byVerdict *plan.Plan) {
	r.record(byVerdict, "")
	if slices.ContainsFunc(targets, func(t *plan.Target) bool { return t.Verdict != rule.Confine }) {
		r.record(p.Confine(targets, r.opts.Strategy), "refuses links that may be meant")
	}
	if r.opts.Strategy == rewrite.Auto || r.opts.Strategy == "" {
		r.record(p.Confine(targets, rewrite.Resolve), "refuses links that may be meant")
	}
	r.record(p.TestNames(targets, nil), `refuses a ".." that may be meant`)
}

// admit says why a host cannot write a unit, or returns "".
func (r *run) admit(u *plan.Unit) reason.Reason {
	users := r.filesOf(u)
	for _, file := range users {
		if why := file.Obstacle(); why != "" {
			return why
		}
	}
	if !r.opts.Host.Can().OtherFiles && slices.ContainsFunc(u.Outcomes, func(o plan.Outcome) bool { return len(users) > 1 || users[0].Syntax != o.File }) {
		return reason.OtherFile
	}
	for _, step := range u.Steps {
		if step.Raced != "" && r.opts.Strategy == rewrite.Root {
			return step.Raced
		}
	}
	names, features := u.Needs()
	if names == nil {
		return ""
	}
	h, why := r.finder.For(users, u.Resolve, names, features)
	if h != nil && h.Backend != helpers.OnRoot && r.opts.Strategy == rewrite.Root {
		return reason.OldGo
	}
	return why
}

func (r *run) filesOf(u *plan.Unit) (users []*files.File) {
	for _, step := range u.Steps {
		users = appendNew(users, r.pkg.FileAt(step.At.Pos()))
	}
	return users
}

// homeOf returns the home of the helpers of a unit that has been admitted, or nil if it needs none.
func (r *run) homeOf(u *plan.Unit) *home.Home {
	names, features := u.Needs()
	if names == nil {
		return r.upgrades[u]
	}
	h, _ := r.finder.For(r.filesOf(u), u.Resolve, names, features)
	return h
}

func (r *run) decline(t *plan.Target, why reason.Reason) {
	if _, ok := r.outcomes[t.Site]; !ok {
		r.outcomes[t.Site] = rewrite.Outcome{NoFix: string(why)}
	}
}
