package plan

import (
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

const noPlaceForCheck = "and no check can go just before this call"

// planCheck puts a check before a call that must get the path as a string, for the reason why.
func (p *Planner) planCheck(a *attempt, why string) string {
	site := a.site
	var user ast.Expr = site.Call
	if site.Call == nil {
		user = site.Arg
	}
	stmt := failure.StatementOf(site.Func, user)
	switch {
	case site.Fields != "":
		return why + ", and the path is inside a struct"
	case site.Call != nil && slices.ContainsFunc(site.Reaches, followsNewNames):
		return why + ", and adds names of its own, which a check here cannot see"
	case stmt == nil || !p.canPrecede(stmt, site.Arg):
		return why + ", " + noPlaceForCheck
	case p.isChecked(site, stmt):
		return why + ", and " + nothingToTest
	}
	handler, ok := p.refusalAt(site, stmt)
	if !ok {
		return why + ", and the function has no way to report a refusal"
	}
	check := &Check{At: at(stmt), Path: ast.Unparen(site.Arg), Tests: p.testsFor(site), Handler: handler}
	a.check, a.notRoot = check, why
	return ""
}

// isChecked reports whether a site's argument is the text of a path that has had all the checks that a fix would add.
func (p *Planner) isChecked(site *model.Site, stmt ast.Stmt) bool {
	text, ok := ast.Unparen(site.Arg).(*ast.CallExpr)
	if !ok || catalog.SupportCall(flow.Callee(p.Info, text)) != ".String" {
		return false
	}
	return !slices.ContainsFunc(p.testsFor(site), func(test Test) bool {
		return test.Suffix != "" || !slices.ContainsFunc(site.Func.Calls, func(call *ast.CallExpr) bool {
			earlier := failure.StatementOf(site.Func, call)
			return earlier != nil && catalog.SupportCall(flow.Callee(p.Info, call)) == "."+test.Method &&
				p.covers(earlier, flow.Operands(p.Info, call)[0], stmt, flow.Operands(p.Info, text)[0])
		})
	})
}

// followsNewNames reports whether a callee uses names below the path that may be links.
// The name of a temporary file is new.
func followsNewNames(r model.Reach) bool {
	op := catalog.Lookup(r.Op)
	return r.AddsNames && r.Follow && (op == nil || op.Kind != catalog.Temp) || op != nil && op.Kind == catalog.Tree
}

// canPrecede reports whether e has the same value before its statement as in it.
func (p *Planner) canPrecede(stmt ast.Stmt, e ast.Expr) bool {
	f := p.At(stmt.Pos())
	if f.HasGoto() && !effects.Simple(e) {
		return false // a goto must not jump over a new variable
	}
	for n := ast.Node(e); n != stmt; n = f.Parent(n) {
		earlier := true
		ast.Inspect(f.Parent(n), func(sibling ast.Node) bool {
			if sibling == nil || sibling == f.Parent(n) {
				return true
			}
			earlier = earlier && (sibling.Pos() >= n.Pos() || p.effects.Pure(sibling) || p.effects.Pure(e) && p.readsOnlySteadyLocals(e))
			return false
		})
		if !earlier {
			return false
		}
	}
	return true
}

func (p *Planner) readsOnlySteadyLocals(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok {
			if v, ok := p.Info.Uses[id].(*types.Var); ok && (v.IsField() || flow.IsGlobal(v) || len(p.At(v.Pos()).Defs(v)) > 1) {
				return false
			}
		}
	}
	return true
}

// testsFor returns the checks that cover all that a call does with its path.
func (p *Planner) testsFor(site *model.Site) (tests []Test) {
	// use sums up the operations on one path.
	type use struct{ follows, replaces bool }
	uses, suffixes := map[string]use{}, []string(nil)
	for _, r := range site.Reaches {
		if _, ok := uses[r.Suffix]; !ok {
			suffixes = append(suffixes, r.Suffix)
		}
		op := catalog.Lookup(r.Op)
		makesDir := op != nil && strings.Contains(op.Name, "Mkdir")
		uses[r.Suffix] = use{uses[r.Suffix].follows || r.Follow || r.AddsNames || !r.Write || makesDir, uses[r.Suffix].replaces || r.Write && !r.Follow && !r.AddsNames && !makesDir}
	}
	for _, suffix := range suffixes {
		method := map[use]string{{true, false}: "Check", {true, true}: "CheckFile", {false, true}: "CheckParent"}[uses[suffix]]
		tests = append(tests, Test{suffix, method})
	}
	outOfSight := !slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return r.Op != "" || r.Suffix != "" })
	if outOfSight && site.Call != nil && p.isUsedAsFile(site) {
		return []Test{{Method: "CheckFile"}}
	}
	if tests == nil || site.Call == nil {
		return []Test{{Method: "Check"}}
	}
	return tests
}

// isUsedAsFile reports whether the function shows that a path handed out of sight is never its own boundary.
func (p *Planner) isUsedAsFile(site *model.Site) bool {
	needsFile := func(op *catalog.Op) bool {
		return op != nil && slices.Contains(strings.Fields("ReadFile WriteFile Create OpenFile Remove RemoveAll Rename Link Symlink"), op.Method)
	}
	called := slices.ContainsFunc(site.Func.Calls, func(call *ast.CallExpr) bool { return p.reported[call] != nil && needsFile(p.sinkAt(call)) })
	// As in retry(os.Remove, p).
	passed := slices.ContainsFunc(site.Call.Args, func(arg ast.Expr) bool {
		selector, ok := arg.(*ast.SelectorExpr)
		if !ok {
			return false
		}
		fn, ok := p.Info.Uses[selector.Sel].(*types.Func)
		return ok && needsFile(catalog.Lookup(catalog.Name(fn)))
	})
	return !site.MayBeRoot && (called || passed)
}

// addChecks adds the checks of the group, less those that an earlier one covers.
func (m *migration) addChecks() {
	var checks []Check
	for _, a := range m.group {
		if a.check == nil {
			continue
		}
		c, path := *a.check, valueOf(a.check.Path)
		passed := m.taken[path] // to a helper that now takes a path, and hands it on as a string
		if !m.yields(path) {
			m.refuse(notBuiltHere)
			return
		}
		unclean := !passed && m.mayBeUnclean(path, map[value]bool{})
		if m.readsWellTwice(path) && !unclean && slices.ContainsFunc(checks, func(earlier Check) bool {
			return !earlier.Handler.Skips() && m.covers(earlier.N, earlier.Path, c.N, c.Path) && coversTests(earlier.Tests, c.Tests) && !m.mayLinkBetween(earlier.N, c.N)
		}) {
			continue
		}
		m.take(path)
		c.AsText, c.Clean = !passed, unclean
		if !m.readsWellTwice(path) {
			if m.At(c.N.Pos()).HasGoto() { // which must not jump over a new variable
				m.refuse(a.notRoot + ", " + noPlaceForCheck)
				return
			}
			c.Hoist = m.locals.fresh(m.Planner, c.N.Pos(), "path", "target", "checked")
		}
		checks = append(checks, c)
		m.rewrite(c)
	}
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
	var sources []value
	switch s := m.shapeOf(v); s.kind {
	case joined, opaque:
		_, finished := m.under[v.expr]
		return finished
	case concatenated:
		if m.varies(s.pieces[1:]) || s.subject == nil {
			return true
		}
		sources = []value{valueOf(s.subject)}
	case variable, returned:
		if s.place.IsField() || s.kind == returned {
			sources = m.storesTo(s.place)
		}
		if !s.place.IsField() {
			for _, d := range m.At(s.place.Pos()).Defs(s.place) {
				if d.Rhs != nil {
					sources = append(sources, value{ast.Unparen(d.Rhs), d.Index})
				}
			}
		}
	case confined:
		return s.subject == nil || s.method == "With"
	default:
		sources = []value{valueOf(s.subject)}
	}
	return slices.ContainsFunc(sources, func(v value) bool { return m.mayBeUnclean(v, seen) })
}

// refusalAt returns what the code does in place of a site's call, which stands in stmt, when its path is refused.
func (p *Planner) refusalAt(site *model.Site, stmt ast.Stmt) (failure.Handler, bool) {
	if site.Call == nil {
		return failure.Returning(site.Func, site.Arg)
	}
	if h, ok := failure.Of(site.Func, site.Call); ok {
		return h, true
	}
	// A call whose outcome nobody looks at can simply be left out.
	alone, ok := stmt.(*ast.ExprStmt)
	return failure.Handler{}, ok && alone.X == site.Call && !site.Func.Halts(site.Call)
}
