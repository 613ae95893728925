package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// addChecks adds the checks of the group, less those that an earlier one covers.
func (m *migration) addChecks() {
	var added []Check
	for _, c := range m.wantedChecks() {
		path := valueOf(c.Path)
		passed := m.taken[path] || isPath(m.Info.TypeOf(c.Path)) // to a call that takes a path, or is to
		if !m.yields(path) {
			m.refuse(notBuiltHere)
			return
		}
		unclean := !passed && m.mayBeUnclean(path, map[value]bool{})
		if m.readsWellTwice(path) && !unclean && m.hasSucceeded(c) {
			continue
		}
		if m.readsWellTwice(path) && !unclean && slices.ContainsFunc(added, func(earlier Check) bool {
			return !earlier.Handler.Skips() && m.covers(earlier.Before, earlier.Path, c.Before, c.Path) && coversTests(earlier.Tests, c.Tests) && !m.mayLinkBetween(earlier.Before, c.Before)
		}) {
			continue
		}
		m.take(path)
		c.AsText, c.Clean = !passed, unclean
		if !m.readsWellTwice(path) {
			if !m.canDeclareAt(c.Before) {
				m.refuse("the call takes a string, " + noPlaceForCheck)
				return
			}
			c.Hoist = m.locals.fresh(m.Planner, c.Before.Pos(), m.namesFor(c.Path)...)
		}
		added = append(added, c)
	}
	m.gather(added)
	for _, a := range m.group {
		if a.ifInside == nil || m.taken[valueOf(a.ifInside)] {
			continue
		} else if !m.yields(valueOf(a.ifInside)) {
			m.refuse(notBuiltHere)
			return
		}
		m.take(valueOf(a.ifInside))
		m.rewrite(AsTextIfInside{at(a.ifInside)})
	}
}

// gather makes one rewrite of the checks that stand before one statement and share a handler.
func (m *migration) gather(checks []Check) {
	slices.SortStableFunc(checks, func(a, b Check) int { return cmp.Compare(a.Path.Pos(), b.Path.Pos()) })
	var groups []Checks
	for _, c := range checks {
		if last := len(groups) - 1; last >= 0 && groups[last].N == c.Before && groups[last].All[0].Handler.Equal(c.Handler) {
			groups[last].All = append(groups[last].All, c)
		} else {
			groups = append(groups, Checks{at(c.Before), []Check{c}, min(m.GoMinor(), m.FileAt(c.Before.Pos()).GoMinor()) >= 22})
		}
	}
	// Of two rewrites before one statement, the later comes first in the text.
	for _, group := range slices.Backward(groups) {
		m.rewrite(group)
	}
}

// hasSucceeded reports whether a call that the fix confines has just done all that a check would, on a path that goes to another program.
func (m *migration) hasSucceeded(c Check) bool {
	f := m.At(c.Before.Pos())
	if !slices.Equal(c.Tests, []Test{{Method: "Check"}}) || !slices.ContainsFunc(m.group, func(a *attempt) bool { return a.site.HandedOut && ast.Unparen(a.site.Arg) == c.Path }) {
		return false
	}
	return slices.ContainsFunc(f.Calls, func(call *ast.CallExpr) bool {
		if !m.ops[call] || m.oldRoots[call] != nil || !catalog.ImpliesCheck(catalog.SupportMethod(m.sinkAt(call))) {
			return false
		}
		gate, ok := f.SuccessOf(call)
		stmt := failure.StatementOf(f, call)
		return ok && stmt != nil && f.Passes(c.Before, []flow.Gate{gate}) && !m.mayLinkBetween(stmt, c.Before) && f.ID(f.Value(call.Args[0])) == f.ID(f.Value(c.Path))
	})
}

// wantedChecks returns one check for each expression that needs any.
func (m *migration) wantedChecks() (checks []Check) {
	want := func(c *Check) {
		if c == nil {
			return
		}
		i := slices.IndexFunc(checks, func(other Check) bool { return other.Path == c.Path })
		if i < 0 {
			checks = append(checks, *c)
			return
		}
		for _, test := range c.Tests {
			if !coversTests(checks[i].Tests, []Test{test}) {
				checks[i].Tests = append(slices.Clip(checks[i].Tests), test)
			}
		}
	}
	for _, a := range m.group {
		want(a.check)
	}
	for _, call := range inOrder(m.ops) {
		if path := call.Args[m.sinkAt(call).Args[0].Index]; m.endsDroppedWalk(call) && m.yields(valueOf(path)) {
			want(m.skipOf(call, path))
		}
	}
	return checks
}

func coversTests(earlier, later []Test) bool {
	return !slices.ContainsFunc(later, func(t Test) bool {
		return !slices.Contains(earlier, t) && !slices.Contains(earlier, Test{t.Suffix, "CheckFile"})
	})
}

// mayLinkBetween reports whether the code from one statement up to another may make a symlink.
func (m *migration) mayLinkBetween(from, to ast.Stmt) bool {
	return slices.ContainsFunc(m.At(from.Pos()).Calls, func(call *ast.CallExpr) bool {
		if call.Pos() < from.Pos() || call.Pos() >= to.Pos() {
			return false
		}
		sink := m.sinkAt(call)
		return sink != nil && sink.Symlink || slices.ContainsFunc(m.reported[call], makesLink)
	})
}

func makesLink(site *model.Site) bool {
	return slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return catalog.Lookup(r.Op) != nil && catalog.Lookup(r.Op).Symlink })
}

func (m *migration) readsWellTwice(v value) bool {
	if _, ok := m.under[v.expr]; ok || m.placeOf(v.expr) != nil && m.needsTwin(m.placeOf(v.expr)) {
		return false
	}
	switch s := m.shapeOf(v); s.kind {
	case derived, pathText:
		return effects.Simple(s.subject)
	case concatenated:
		return s.subject != nil && effects.Simple(s.subject) && !m.varies(s.pieces[1:]) && !m.builds[v.expr]
	}
	return effects.Simple(v.expr)
}

// mayBeUnclean reports whether a path's text can hold "link/..", which a check does not see.
func (m *migration) mayBeUnclean(v value, seen map[value]bool) bool {
	if seen[v] {
		return false
	}
	seen[v] = true
	if l := m.listOf(v); l != nil {
		return slices.ContainsFunc(l.items, func(item value) bool { return m.mayBeUnclean(item, seen) })
	}
	s := m.shapeOf(v)
	switch s.kind {
	case joined, opaque:
		root, finished := m.under[v.expr]
		return finished && !root.IsClean || m.fetched[v] != nil && m.fetched[v].Unclean
	case concatenated:
		if m.varies(s.pieces[1:]) || s.subject == nil {
			return true
		}
	case variable, returned:
		return m.mayHoldUnclean(s.place, seen)
	case confined:
		return s.subject == nil || s.method == "With" || s.method == "Concat"
	}
	return m.mayBeUnclean(valueOf(s.subject), seen)
}

// mayHoldUnclean is mayBeUnclean for all that a place is given.
func (m *migration) mayHoldUnclean(place *types.Var, seen map[value]bool) bool {
	growsByName := func(id *ast.Ident) bool {
		grow := m.growthOf(m.Named(id))
		return grow != nil && !m.isConstant(grow.Rhs[0])
	}
	return slices.ContainsFunc(m.valuesOf(place), func(v value) bool { return m.mayBeUnclean(v, seen) }) || slices.ContainsFunc(m.Mentions(place), growsByName)
}

// namesFor returns what a variable for a path may be called, best first. One that ends in "env.build" may be envBuildPath.
func (p *Planner) namesFor(path ast.Expr) []string {
	var words []string
	if s := p.shapeOf(valueOf(path)); s.kind == joined {
		last, _ := p.constant(s.parts[len(s.parts)-1])
		words = strings.FieldsFunc(strings.ToLower(last), func(r rune) bool { return r < 'a' || r > 'z' })
	}
	if len(words) == 0 || len(words) > 3 {
		return []string{"path", "target", "checked"}
	}
	name := words[0]
	for _, word := range words[1:] {
		name += upperFirst(word)
	}
	return []string{"path", name + "Path"}
}
