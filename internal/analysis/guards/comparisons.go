package guards

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// IsCompared reports whether a result of the call reaches a comparison of two paths.
func (g *Grader) IsCompared(call *ast.CallExpr) bool {
	if g.comparisons == nil {
		g.comparisons = map[*ast.CallExpr][]ast.Node{}
		// Each value is walked once for each verdict, which keeps the work linear.
		seen := map[verdict]map[*flow.Value]bool{sound: {}, unchanged: {}, partial: {}, wrong: {}}
		for n := range ast.Preorder(g.Decl) {
			for _, operand := range g.comparedBy(n) {
				flow.Walk(g.Value(operand), seen[g.verdictOn(n)], func(v *flow.Value) bool {
					if v.Call != nil {
						g.comparisons[v.Call] = append(g.comparisons[v.Call], n)
					}
					return true
				})
			}
		}
	}
	return len(g.comparisons[call]) > 0
}

// A verdict says what a comparison of two paths is worth.
type verdict uint8

const (
	partial   verdict = iota // an equality, which usually stands beside another test
	unchanged                // the path equals its resolved form
	sound
	wrong
)

// Comparison grades the comparisons that a call's result reaches.
func (g *Grader) Comparison(call *ast.CallExpr) symbolic.Guard {
	has := func(v verdict) bool {
		return slices.ContainsFunc(g.comparisons[call], func(n ast.Node) bool { return g.verdictOn(n) == v })
	}
	switch {
	case has(sound):
		return symbolic.Verified
	case has(unchanged):
		return symbolic.Linkless
	case has(wrong):
		return symbolic.Miscompared
	}
	return symbolic.Uncompared
}

// verdictOnEquality tells an equality that says where a resolved path is from one that does not.
func (g *Grader) verdictOnEquality(test *ast.BinaryExpr) verdict {
	x, y := g.code.SameFile(g.Value(test.X)), g.code.SameFile(g.Value(test.Y))
	for range 2 {
		switch transfer := g.code.Describe(x.Func).Transfer; {
		case transfer == catalog.TakesDir:
			return sound // its directory is the root
		case transfer != catalog.ResolvesLinks:
		case g.ID(g.code.SameFile(x.Args[0])) == g.ID(g.code.SameFile(y)), g.code.Describe(y.Func).Transfer == catalog.JoinsPath:
			return unchanged
		}
		x, y = y, x
	}
	return partial
}

// isTested reports whether the result of Rel goes into a test, or on to code that may test it.
func (g *Grader) isTested(rel *ast.CallExpr) bool {
	if _, returned := g.Parent(rel).(*ast.ReturnStmt); returned {
		return true
	}
	return slices.ContainsFunc(g.UsesOfResult(rel, 0), func(use *ast.Ident) bool {
		var e ast.Expr = use
		for parent, ok := g.Parent(e).(ast.Expr); ok; parent, ok = g.Parent(e).(ast.Expr) {
			e = parent
		}
		_, isAlone := g.Parent(e).(*ast.ExprStmt) // a message, as a rule
		return !isAlone
	})
}

func (g *Grader) verdictOn(comparison ast.Node) verdict {
	call, ok := comparison.(*ast.CallExpr)
	if !ok {
		return g.verdictOnEquality(comparison.(*ast.BinaryExpr))
	}
	switch does := g.describe(call); {
	case does.Transfer == catalog.Relates && !g.isTested(call):
		return wrong // Rel succeeds for a path outside
	case does.Test == catalog.NoTest && does.Transfer == catalog.NoTransfer && g.code.TestOf(call) == Unproven:
		return wrong
	case does.Test == catalog.HasPrefix && does.Transfer == catalog.NoTransfer && len(call.Args) == 2:
		prefix := g.Value(call.Args[1])
		text, _ := prefix.Text()
		if !symbolic.HasDotDot(text) && g.code.LacksSeparator(prefix) {
			return wrong // dir-old starts with dir
		}
	}
	if g.decidesNothing(call) {
		return wrong
	}
	return sound
}

// decidesNothing reports whether a test is part of a condition whose branch only makes calls that take no path, as logging does.
func (g *Grader) decidesNothing(test ast.Expr) bool {
	for parent, ok := g.Parent(test).(ast.Expr); ok; parent, ok = g.Parent(test).(ast.Expr) {
		test = parent
	}
	stmt, ok := g.Parent(test).(*ast.IfStmt)
	return ok && stmt.Else == nil && !slices.ContainsFunc(stmt.Body.List, func(s ast.Stmt) bool {
		alone, _ := s.(*ast.ExprStmt)
		if alone == nil {
			return true
		}
		call, ok := alone.X.(*ast.CallExpr)
		if !ok {
			return true
		}
		callee := flow.Callee(g.Info, call)
		return g.Halts(call) || g.code.TakesPath(callee) || !g.code.IsStandard(callee)
	})
}

// comparedBy returns the operands of n if it compares paths.
func (g *Grader) comparedBy(n ast.Node) []ast.Expr {
	isPath := func(e ast.Expr) bool {
		text, isConst := flow.StringConst(g.Info, e)
		return flow.IsText(g.Info.TypeOf(e)) && (!isConst || text != "")
	}
	switch n := n.(type) {
	case *ast.BinaryExpr:
		if (n.Op == token.EQL || n.Op == token.NEQ) && isPath(n.X) && isPath(n.Y) {
			return []ast.Expr{n.X, n.Y}
		}
	case *ast.CallExpr:
		does := g.describe(n)
		if does.Test == catalog.HasPrefix || does.Test == catalog.SameFile || does.Transfer == catalog.Relates {
			return n.Args
		}
		if g.code.IsStandard(flow.Callee(g.Info, n)) {
			return nil
		}
		if g.code.TestOf(n) != NoTest {
			return n.Args
		}
	}
	return nil
}
