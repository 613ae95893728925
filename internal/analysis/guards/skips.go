package guards

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Skips reports whether some way from a call that resolves a path gets to at without comparing a resolved path:
//
//	if len(name) > 8 && !strings.HasPrefix(resolved, root) { return }
//
// A way does not count if the owner's option picks it, if the path is the root, or if a call has failed, which Resolution grades.
func (g *Grader) Skips(call *ast.CallExpr, at ast.Node) bool {
	if flow.Contains(at, call) || g.Enclosing(at) == nil || !g.IsCompared(call) || !g.code.Resolves(call) {
		return false
	}
	return g.Avoids(call, at, g.resolvedTests())
}

// Avoids is [Grader.Skips] for any tests, given in source order, and for the ways from any start.
func (g *Grader) Avoids(start, at ast.Node, tests []ast.Expr) bool {
	var gates []flow.Gate
	for _, test := range flow.Near(tests, at, func(test ast.Expr) ast.Node { return test }) {
		if flow.Contains(at, test) {
			return false
		} else if test.End() > start.Pos() {
			gates = append(gates, g.gatesOfTest(test, start, at)...)
		}
	}
	for _, cond := range flow.Near(g.Conditions(g.Enclosing(at)), at, func(cond ast.Expr) ast.Node { return cond }) {
		for _, outcome := range []bool{true, false} {
			if cond.Pos() > start.Pos() && (g.implies(cond, outcome, g.needsNoTest) || outcome && g.optsOut(cond, tests)) {
				gates = append(gates, flow.Gate{Node: cond, Branch: true, Outcome: outcome})
			}
		}
	}
	return !g.PassesSince(start, at, gates)
}

// resolvedTests lists the comparisons of a resolved path, in source order.
func (g *Grader) resolvedTests() []ast.Expr {
	if g.tests != nil {
		return g.tests
	}
	g.tests = []ast.Expr{}
	known := map[*flow.Value]bool{}
	var isResolved func(*flow.Value) bool
	isResolved = func(v *flow.Value) bool {
		is, ok := known[v]
		if !ok {
			known[v] = false // for a cycle
			is = v.Call != nil && g.code.Resolves(v.Call) || slices.ContainsFunc(v.Args, isResolved)
			known[v] = is
		}
		return is
	}
	for n := range ast.Preorder(g.Decl) {
		if slices.ContainsFunc(g.comparedBy(n), func(e ast.Expr) bool { return isResolved(g.Value(e)) }) {
			g.tests = append(g.tests, n.(ast.Expr))
		}
	}
	return g.tests
}

// gatesOfTest returns the gates that count as making a comparison: itself, an option or a failure
// that goes round it, and the head of a loop that tries one root after another.
func (g *Grader) gatesOfTest(test ast.Expr, start, at ast.Node) (gates []flow.Gate) {
	add := func(e ast.Expr) {
		if gate, ok := g.GateOf(e, at); ok {
			gates = append(gates, gate)
		}
	}
	add(test)
	isSure := true // no other operand of && or || goes round it
	for n := ast.Node(test); n != nil && !flow.Contains(n, start); n = g.Parent(n) {
		switch parent := g.Parent(n).(type) {
		case *ast.BinaryExpr:
			if n == parent.Y && isLogic(parent) {
				if isSure = isSure && g.implies(parent.X, parent.Op == token.LOR, g.excuses); isSure {
					add(parent.X)
				}
			}
		case *ast.IfStmt:
			if other := n == parent.Else; (other || n == parent.Body) && g.implies(parent.Cond, other, g.excuses) {
				gates = append(gates, flow.Gate{Node: parent.Cond, Branch: true, Outcome: other})
			}
		case *ast.RangeStmt:
			if !flow.Contains(parent, start) {
				add(parent.X)
			}
		case *ast.ForStmt:
			if parent.Cond != nil && !flow.Contains(parent, start) {
				add(parent.Cond)
			}
		}
	}
	return gates
}

// optsOut reports whether a condition is an option that leaves ahead of a comparison:
//
//	if s.FollowLinks { return resolved, nil }
func (g *Grader) optsOut(cond ast.Expr, tests []ast.Expr) bool {
	stmt, ok := g.Parent(cond).(*ast.IfStmt)
	if !ok || len(stmt.Body.List) == 0 || !g.implies(cond, true, g.excuses) {
		return false
	}
	_, leaves := stmt.Body.List[len(stmt.Body.List)-1].(*ast.ReturnStmt)
	next, _ := slices.BinarySearchFunc(tests, stmt.Pos(), func(test ast.Expr, pos token.Pos) int { return int(test.Pos() - pos) })
	return leaves && next < len(tests) && tests[next].Pos() > stmt.Body.End()
}

func isLogic(e *ast.BinaryExpr) bool { return e.Op == token.LAND || e.Op == token.LOR }

// implies reports whether an outcome of a condition means that some term of it has had an outcome that holds accepts.
func (g *Grader) implies(cond ast.Expr, outcome bool, holds func(term ast.Expr, outcome bool) bool) bool {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.NOT && g.implies(e.X, !outcome, holds)
	case *ast.BinaryExpr:
		if isLogic(e) && outcome == (e.Op == token.LAND) {
			return g.implies(e.X, outcome, holds) || g.implies(e.Y, outcome, holds)
		} else if isLogic(e) {
			return g.implies(e.X, outcome, holds) && g.implies(e.Y, outcome, holds)
		}
	}
	return holds(ast.Unparen(cond), outcome)
}

// needsNoTest reports whether an outcome of a term means that there was an error, or that the path is the root or no path.
func (g *Grader) needsNoTest(term ast.Expr, outcome bool) bool {
	switch e := term.(type) {
	case *ast.BinaryExpr:
		isEqual := outcome == (e.Op == token.EQL)
		if flow.IsError(g.Info.TypeOf(e.X)) {
			return isEqual != g.Info.Types[e.Y].IsNil()
		}
		return isEqual && (e.Op == token.EQL || e.Op == token.NEQ) && g.isRootItself(e.X, e.Y)
	case *ast.CallExpr:
		return outcome && len(e.Args) > 0 && flow.IsError(g.Info.TypeOf(e.Args[0]))
	}
	return false
}

// isRootItself reports whether x == y is like name == ".", or like path == root.
func (g *Grader) isRootItself(x, y ast.Expr) bool {
	if text, ok := flow.StringConst(g.Info, y); ok {
		v := g.code.SameFile(g.Value(x))
		return symbolic.IsDot(text) && (v.Kind != flow.Call || g.code.Describe(v.Func).Transfer == catalog.Relates)
	}
	return flow.IsText(g.Info.TypeOf(x))
}

// excuses reports whether an outcome of a term needs no test, or is the owner's choice.
func (g *Grader) excuses(term ast.Expr, outcome bool) bool {
	setting := term
	if test, ok := term.(*ast.BinaryExpr); ok && g.Info.Types[test.Y].Value != nil {
		setting = test.X // as in s.root != ""
	}
	return g.needsNoTest(term, outcome) || g.isSetting(g.Value(setting))
}

// isSetting reports whether v is a package's variable or a field of the receiver, which are set before any name arrives.
func (g *Grader) isSetting(v *flow.Value) bool {
	isField := false
	for v = v.Plain(); v.Kind == flow.Field; v = v.Args[0].Plain() {
		isField = true
	}
	return v.Kind == flow.Global || isField && v.Kind == flow.Param && v.Var.Kind() == types.RecvVar
}
