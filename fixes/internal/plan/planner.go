package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A Planner plans the fixes of one package. Its maps only remember answers about the source.
type Planner struct {
	*index.Package
	opts    rewrite.Options
	can     rewrite.Abilities
	only    *index.File // if set, the one file that may be edited
	effects *effects.Analysis
	sites   []*model.Site // all of the package

	foreign  model.ForeignCalls
	oldRoots map[*ast.CallExpr]*oldRoot // by each call that goes through one
	shapes   map[value]shape
	listsBy  map[any]*list // each place and value
	answers  map[[2]any]any
	backward *graph[source]
	forward  *graph[holder]
	passages *graph[passage]
	reported map[*ast.CallExpr][]*model.Site
	asks     []rewrite.Parameter // see Plan.Asks
}

// New returns a planner for the sites of a package. If only is set, fixes edit no other file.
func New(pkg *index.Package, sites []*model.Site, opts rewrite.Options, only *index.File) *Planner {
	p := &Planner{
		Package: pkg, opts: opts, can: opts.Host.Can(), only: only, effects: effects.New(pkg), sites: sites,
		shapes: map[value]shape{}, listsBy: map[any]*list{}, answers: map[[2]any]any{}, foreign: pkg.Pass.ResultOf[model.Analyzer].(*model.Package).Foreign,
		reported: map[*ast.CallExpr][]*model.Site{}, oldRoots: map[*ast.CallExpr]*oldRoot{},
	}
	p.backward, p.forward, p.passages = newGraph(p.expandSource), newGraph(p.expandUses), newGraph(p.expandPassage)
	for _, site := range sites {
		p.reported[site.Call] = append(p.reported[site.Call], site)
		if old := p.oldRootAt(site); old != nil && p.oldRoots[site.Call] == nil {
			for call := range old.calls {
				p.oldRoots[call] = old
			}
		}
	}
	return p
}

func (p *Planner) isWithheld(call *ast.CallExpr) bool {
	return p.opts.Withheld[call] && len(p.reported[call]) == 0
}

// A Request says which fixes are wanted.
type Request struct {
	Strategy rewrite.Strategy
	// Regardless asks for confinement even where links seem to be meant.
	Regardless bool
	// Apart means that the units are applied one at a time, so none may rely on another's support code.
	Apart bool
	// Shared holds the homes of a plan that is applied with this one. Reserved holds those that it must not rely on.
	Shared, Reserved []*Home
	// Asked holds the parameters that are to get a variant for other packages.
	Asked []rewrite.Parameter

	hasSupport bool // the package has the support code, or is to get it
}

// Plan decides on some of the package's sites.
func (p *Planner) Plan(sites []*model.Site, request Request) *Plan {
	plan := &Plan{Declined: map[*model.Site]string{}, Asks: p.asks}
	if len(sites)+len(request.Asked) == 0 {
		return plan
	}
	var attempts []*attempt
	for _, site := range sites {
		if a, reason := p.attempt(site, request); a != nil {
			attempts = append(attempts, a)
		} else {
			plan.Declined[site] = reason
		}
	}
	offers, earlier := p.attemptOffers(request.Asked, attempts)
	plan.Earlier, plan.Asks = earlier, p.asks
	groups := p.groups(append(attempts, offers...))
	request.hasSupport = len(Supports(p.Pass.Pkg)) > 0 || p.importsSupport() || len(request.Shared) > 0
	units := p.units(groups, request, plan.Declined)
	if !request.hasSupport && slices.ContainsFunc(units, func(u *Unit) bool { return u.Home != nil }) && slices.ContainsFunc(units, (*Unit).opensRoot) {
		request.hasSupport = true
		units = p.units(groups, request, plan.Declined)
	}
	plan.Units = units
	return plan
}

func (p *Planner) importsSupport() bool {
	return slices.ContainsFunc(p.Pass.Pkg.Imports(), func(pkg *types.Package) bool {
		return strings.Contains(pkg.Path(), "/internal/") && pkg.Scope().Lookup("Path") != nil && len(Supports(pkg)) > 0
	})
}

// units makes a unit of each group, and adds the attempts that fail to declined.
func (p *Planner) units(groups [][]*attempt, request Request, declined map[*model.Site]string) (units []*Unit) {
	homes := newHomes(p, request)
	for _, group := range groups {
		unit, reason := p.unit(group, request, homes)
		if unit == nil && len(group) > 1 {
			// Keep those that work by themselves.
			group = slices.DeleteFunc(slices.Clone(group), func(a *attempt) bool {
				alone, reason := p.unit([]*attempt{a}, request, newHomes(p, request))
				if alone == nil {
					declined[a.site] = reason
				}
				return alone == nil
			})
			if len(group) > 0 {
				unit, reason = p.unit(group, request, homes)
			}
		}
		if unit != nil {
			homes.settle(unit.Home)
			units = append(units, unit)
			continue
		}
		for _, a := range group {
			declined[a.site] = reason
		}
	}
	return units
}

func byPosition(a, b Rewrite) int { return cmp.Compare(a.Node().Pos(), b.Node().Pos()) }

// remember returns the answer to a question about a key, and works it out only once.
func remember[T any](p *Planner, question string, key any, work func() T) T {
	answer, ok := p.answers[[2]any{question, key}].(T)
	if !ok {
		answer = work()
		p.answers[[2]any{question, key}] = answer
	}
	return answer
}
