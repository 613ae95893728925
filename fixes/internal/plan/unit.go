package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// unit fixes a group of attempts together, or says why they cannot be.
func (p *Planner) unit(group []*attempt, request Request, homes *homes) (*Unit, string) {
	w := newWeb()
	for _, a := range group {
		a.addTo(w)
	}
	m := newMigration(p, w, group)
	if reason := m.decide(); reason != "" {
		return nil, reason
	}
	upgraded := p.upgradedSupport(group)
	u := &Unit{Rewrites: m.rewrites, Paths: m.retyped()}
	maps.DeleteFunc(u.Paths, func(v *types.Var, _ bool) bool { return m.own[v] != nil })
	if len(m.rewrites) == 0 && upgraded == nil && slices.ContainsFunc(group, func(a *attempt) bool { return a.tests == nil }) {
		return nil, cmp.Or(m.whyItStays(group[0]), nameOutOfReach)
	}

	for _, a := range group {
		if a.oldRoot != nil && m.uncutName(a) != "" {
			return nil, m.uncutName(a) // one root for another would gain nothing
		} else if missed, all := m.missedNames(a); missed > 0 && missed == all {
			return nil, nameOutOfReach
		}
	}

	backend := catalog.OnRoot
	if len(m.rewrites) > 0 || upgraded != nil {
		opened, reason := p.opened(m, request)
		if u.NotOpened = reason; opened != nil {
			u.Rewrites, u.Paths = opened, nil
		} else if u.Home, reason = homes.choose(u, callsOf(m.rewrites), cmp.Or(upgraded, m.existing)); u.Home == nil {
			return nil, reason
		} else {
			u.Calls, backend = callsOf(m.rewrites), u.Home.Backend
		}
	}
	for _, variant := range m.called {
		if u.Carried = append(u.Carried, variant.Parameter); variant.Support != u.Home.Import {
			return nil, "paths of two copies of the support code meet here"
		}
	}
	if backend != catalog.OnRoot && len(m.given) > 0 {
		return nil, tooWide + ", and the mend needs Go 1.25 in go.mod"
	}
	u.Rewrites = slices.Concat(u.Rewrites, p.tests(group, m.locals))
	slices.SortStableFunc(u.Rewrites, byPosition)

	for _, a := range group {
		if a.asked != nil {
			u.Offers = append(u.Offers, Offer{a.asked.Parameter, m.offerOf(a.asked, u.Home)})
			continue
		}
		o := Outcome{Site: a.site, Strategy: a.strategy, Boundary: a.origin.boundary, Remains: m.whyItStays(a), Caution: a.caution, NotRoot: a.notRoot}
		if a.confines() && backend != catalog.OnRoot && a.notRoot == "" {
			o.NotRoot, o.NeedsGo = homes.whyNotRoot(u.Calls)
		}
		if a.confines() && (backend != catalog.OnRoot || a.notRoot != "") {
			if o.Strategy = rewrite.Resolve; a.site.OnlyRaces {
				return nil, "only os.Root mends this guard, since another check would race too"
			}
		}
		u.Outcomes = append(u.Outcomes, o)
	}
	return u, ""
}

// upgradedSupport returns the support code that a group's finding is on, or nil.
func (p *Planner) upgradedSupport(group []*attempt) *catalog.Support {
	for _, a := range group {
		if name, ok := p.Info.Defs[identOf(a.site.Arg)].(*types.TypeName); ok {
			return catalog.SupportOf(name.Type())
		}
	}
	return nil
}

// tests returns the lexical and entry tests of a group, less those that an earlier one covers.
func (p *Planner) tests(group []*attempt, names locals) (tests []Rewrite) {
	var lexical []Lexical
	for _, a := range group {
		for _, test := range a.tests {
			switch test := test.(type) {
			case Lexical:
				if !slices.ContainsFunc(lexical, func(earlier Lexical) bool {
					return !earlier.Handler.Skips() && test.Hoist == "" && earlier.Fields == test.Fields && p.covers(earlier.N, earlier.Name, test.N, test.Name)
				}) {
					if test.Hoist != "" {
						test.Hoist = names.fresh(p, test.N.Pos(), "name", "localName")
					}
					lexical, tests = append(lexical, test), append(tests, test)
				}
			case Entry:
				if test.Hoist != "" {
					test.Hoist = names.fresh(p, test.N.Pos(), "name", "entry", "entryName")
				}
				tests = append(tests, test)
			}
		}
	}
	return tests
}

// covers reports whether a test of e before one statement also holds for later before another.
func (p *Planner) covers(stmt ast.Stmt, e ast.Expr, other ast.Stmt, later ast.Expr) bool {
	f := p.At(stmt.Pos())
	return f == p.At(other.Pos()) && types.ExprString(e) == types.ExprString(later) && f.ID(f.Value(e)) == f.ID(f.Value(later)) &&
		f.Enclosing(stmt) == f.Enclosing(other) && f.AlwaysBefore(stmt, other)
}
