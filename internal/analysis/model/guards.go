package model

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/guards"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A grader finds the checks for symlinks in one declaration, and grades them.
type grader struct {
	*body
	leaves map[flow.ID]bool // see looksAtLeafOf
	checks *checkIndex
	calls  *guards.Grader
}

// A check is a call that looks at a path before it is used.
type check struct {
	call  *ast.CallExpr
	guard symbolic.Guard // Unguarded for a plain Stat or Lstat
}

// A checkIndex holds a declaration's checks by the path they look at.
type checkIndex struct {
	exact   map[flow.ID][]check
	parent  map[flow.ID][]check // checks of the path's directory
	removed map[flow.ID][]check // calls that remove the entry, and so any link there
	linked  map[flow.ID][]check // calls that make a link there
	isGuard map[*ast.CallExpr]bool
	bySpan  map[symbolic.Span]*ast.CallExpr
}

// madeFrom returns the path that v extends or shortens, and how. It returns nil for any other value.
func (g *grader) madeFrom(v *flow.Value) (*flow.Value, symbolic.StepOp) {
	v = g.sameFile(v)
	if len(v.Args) == 0 {
		return nil, 0
	}
	addsElement := func() bool { return len(v.Args) == 2 && !g.eval.adding(symbolic.Join, v.Args[1]).Nests() }
	switch transfer := g.about(v).does.Transfer; {
	case transfer == catalog.TakesDir:
		return v.Args[0], symbolic.Dir
	case transfer == catalog.JoinsPath && addsElement():
		return v.Args[0], symbolic.Join
	case v.Kind == flow.Binary && addsElement():
		return v.Args[0], symbolic.Append
	}
	return nil, 0
}

func (g *grader) index() *checkIndex {
	if g.checks != nil {
		return g.checks
	}
	x := &checkIndex{
		exact: map[flow.ID][]check{}, parent: map[flow.ID][]check{}, removed: map[flow.ID][]check{}, linked: map[flow.ID][]check{},
		isGuard: map[*ast.CallExpr]bool{}, bySpan: map[symbolic.Span]*ast.CallExpr{},
	}
	g.checks = x
	for _, call := range g.fn.calls {
		switch g.Parent(call.CallExpr).(type) {
		case *ast.DeferStmt, *ast.GoStmt:
			continue
		}
		if call.op != nil && strings.HasPrefix(call.op.Method, "Remove") && len(call.Args) == 1 {
			id := g.identity(g.Value(call.Args[0]))
			x.removed[id] = append(x.removed[id], check{call: call.CallExpr})
		} else if call.op != nil && call.op.Symlink && len(call.Args) > 1 {
			id := g.identity(g.Value(call.Args[len(call.Args)-1]))
			x.linked[id] = append(x.linked[id], check{call: call.CallExpr})
		}
		g.checksOf(call, func(checked ast.Expr, guard symbolic.Guard) { g.add(g.Value(checked), check{call.CallExpr, guard}) })
	}
	return x
}

func (g *grader) add(v *flow.Value, c check) {
	x := g.checks
	x.bySpan[spanOf(c.call)] = c.call
	x.isGuard[c.call] = c.guard != symbolic.Unguarded && (c.guard.LooksAtLinks() || g.callTo(c.call) == nil)
	x.exact[g.identity(v)] = append(x.exact[g.identity(v)], c)
	if from, op := g.madeFrom(v); op == symbolic.Dir && c.guard != symbolic.LeafOnly && c.guard != symbolic.Unguarded {
		ofParent := c
		ofParent.guard = g.ofParent(c.guard, from)
		x.parent[g.identity(from)] = append(x.parent[g.identity(from)], ofParent)
	}
}

// ofParent returns what the guard of a path's directory is worth for the path.
func (g *grader) ofParent(guard symbolic.Guard, p *flow.Value) symbolic.Guard {
	switch {
	case guard < symbolic.Linkless, guard == symbolic.Declared, g.looksAtLeafOf(p):
		return guard
	case guard == symbolic.Linkless:
		return symbolic.RootOnly
	}
	return symbolic.ParentOnly
}

// coversLeaf reports whether, on every way to at, a link in the last element of v has been refused or removed.
func (g *grader) coversLeaf(v *flow.Value, at ast.Node) bool {
	x, id := g.index(), g.identity(v)
	checks := slices.DeleteFunc(slices.Clone(near(x.exact[id], at)), func(c check) bool { return c.guard != symbolic.LeafOnly })
	cover := g.grade(append(checks, near(x.removed[id], at)...), at).call
	return cover != nil && !slices.ContainsFunc(near(x.linked[id], at), func(c check) bool { return g.Precedes(c.call, at, cover) })
}

func near(checks []check, at ast.Node) []check {
	return flow.Near(checks, at, func(c check) ast.Node { return c.call })
}

// checksOf yields the paths that a call checks.
func (g *grader) checksOf(call staticCall, yield func(ast.Expr, symbolic.Guard)) {
	if len(call.Args) == 1 {
		switch {
		case call.does.Transfer == catalog.ResolvesLinks:
			yield(call.Args[0], g.calls.Resolution(call.CallExpr))
			return
		case call.does.Role == catalog.Lstats:
			yield(call.Args[0], g.calls.Lstat(call.CallExpr))
			return
		case call.does.Role == catalog.Stats:
			yield(call.Args[0], symbolic.Unguarded)
			return
		}
	}
	c := g.callTo(call.CallExpr)
	if c != nil {
		for _, guarded := range c.guards() {
			if guarded.Guard == symbolic.Uncompared && g.calls.IsCompared(call.CallExpr) {
				guarded.Guard = g.calls.Comparison(call.CallExpr)
			}
			if guarded.Guard.LooksAtLinks() && g.DropsFailure(call.CallExpr) {
				guarded.Guard = min(guarded.Guard, symbolic.FailsOpen)
			}
			for _, arg := range c.args(guarded.Param) {
				yield(arg, guarded.Guard)
			}
		}
	}
	outOfSight := call.isAbstract() && call.op == nil || call.object == nil && c == nil
	if name := flow.LastName(call.Fun); outOfSight && name != nil && namedLikeGuard(name.Name) {
		for _, arg := range call.Args {
			yield(arg, symbolic.NameOnly)
		}
	}
}

func namedLikeGuard(name string) bool {
	return strings.Contains(strings.ToLower(name), "symlink") && name != "Symlink"
}

// at grades the checks of v that come before a node on every way there, and returns the nearest.
func (g *grader) at(v *flow.Value, at ast.Node) check {
	if len(g.index().exact) == 0 {
		return check{}
	}
	checks := slices.Concat(g.checksOn(v, at), g.checksOnEach(v, at))
	for i, c := range checks {
		checks[i].guard = g.worthAt(c, at)
	}
	return g.grade(checks, at)
}

// worthAt returns the guard of a check, which is a poor one if its comparison can be skipped on the way to at.
func (g *grader) worthAt(c check, at ast.Node) symbolic.Guard {
	if c.guard.IsSound() && g.calls.Skips(c.call, at) {
		return symbolic.Miscompared
	}
	return c.guard
}

// asResolvedAt applies worthAt to the calls of the declaration that have resolved p.
func (g *grader) asResolvedAt(p path, at ast.Node) path {
	return p.MapSteps(func(s step) step {
		if s.Guard.IsSound() && g.index().bySpan[s.At] != nil {
			s.Guard = g.worthAt(check{g.index().bySpan[s.At], s.Guard}, at)
		}
		return s
	})
}

// grade returns the weakest guard of the checks needed to cover every way to at, with the nearest of them.
func (g *grader) grade(checks []check, at ast.Node) check {
	slices.SortStableFunc(checks, func(a, b check) int { return cmp.Compare(b.guard, a.guard) })
	var gates []flow.Gate
	var nearest *ast.CallExpr
	for i, c := range checks {
		if gate, ok := g.GateOf(c.call, at); ok {
			if gates = append(gates, gate); nearest == nil || nearest.Pos() < c.call.Pos() && c.call.Pos() < at.Pos() {
				nearest = c.call
			}
		}
		if i+1 < len(checks) && checks[i+1].guard == c.guard {
			continue
		}
		slices.SortFunc(gates, func(a, b flow.Gate) int { return cmp.Compare(a.Node.Pos(), b.Node.Pos()) })
		if g.Passes(at, gates) {
			if len(gates) == 1 && c.guard >= symbolic.Linkless && g.goesOnAfterFailure(nearest, at) {
				return check{nearest, symbolic.FailsOpen}
			}
			return check{nearest, c.guard}
		}
	}
	return check{}
}

// goesOnAfterFailure reports whether the error of a helper is tested at once, and at is reached even if there is one.
func (g *grader) goesOnAfterFailure(call *ast.CallExpr, at ast.Node) bool {
	success, ok := g.SuccessOf(call)
	return ok && g.aboutCall(call).does.Transfer != catalog.ResolvesLinks && !flow.Contains(g.Parent(success.Node).(*ast.IfStmt).Body, at) &&
		!g.Passes(at, []flow.Gate{success})
}

// checksOn returns the checks that concern v and may come before at.
func (g *grader) checksOn(v *flow.Value, at ast.Node) []check {
	x, id := g.index(), g.identity(v)
	checks := slices.Concat(near(x.exact[id], at), near(x.parent[id], at))
	for range symbolic.MaxSteps {
		from, op := g.madeFrom(v)
		if from == nil {
			break
		}
		related := x.exact[g.identity(from)]
		if op == symbolic.Append {
			related = x.parent[g.identity(from)]
		}
		for _, c := range near(related, at) {
			if c.guard != symbolic.LeafOnly && c.guard != symbolic.Unguarded {
				if op == symbolic.Join && c.guard != symbolic.Declared && g.eval.taint(g.sameFile(v).Args[1]).Varies() {
					c.guard = g.ofParent(c.guard, v)
				} else if op == symbolic.Dir && c.guard == symbolic.ParentOnly {
					c.guard = symbolic.Verified
				}
				checks = append(checks, c)
			}
		}
		if v = from; op != symbolic.Dir {
			break
		}
	}
	return checks
}

// maxValues is how many values of a variable can each have a check of their own.
const maxValues = 64

// checksOnEach returns the checks of the values that a variable can have, if each has one.
func (g *grader) checksOnEach(v *flow.Value, at ast.Node) (checks []check) {
	if v = g.sameFile(v); v.Kind != flow.Choice || v.HasMoreLeaves(maxValues) {
		return nil
	}
	for _, leaf := range v.Leaves() {
		own := g.checksOn(leaf, at)
		if len(own) == 0 && slices.ContainsFunc(g.eval.paths(leaf), func(p path) bool { return p.Guard() == symbolic.Unguarded && !p.IsEmpty() }) {
			return nil
		}
		checks = append(checks, own...)
	}
	return checks
}
