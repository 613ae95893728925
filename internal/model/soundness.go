package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/flow"
)

// soundness grades a call of filepath.EvalSymlinks by what is done with its results.
func (ev *evaluator) soundness(call *ast.CallExpr) Guard {
	switch {
	case !ev.failsClosed(call):
		return failsOpen
	case !ev.isCompared(call):
		return uncompared
	}
	return verified
}

// failsClosed reports whether an error from the call is returned, or ends the
// work on this path, on some branch that tests it.
func (ev *evaluator) failsClosed(call *ast.CallExpr) bool {
	if _, ok := ev.Parent(call).(*ast.ReturnStmt); ok {
		return true
	}
	err := ev.assignedFrom(call, 1)
	for _, use := range ev.Uses(err) {
		if use.Pos() < call.End() || !slices.ContainsFunc(ev.Reaching(use), func(d *flow.Def) bool { return d.Rhs == call }) {
			continue
		}
		switch p := ev.Parent(use).(type) {
		case *ast.ReturnStmt:
			return true
		case *ast.BinaryExpr:
			if p.Op == token.NEQ && ev.refusesWhen(p) || p.Op == token.EQL && ev.acceptsOnlyWhen(p) {
				return true
			}
		}
	}
	return false
}

// outermost climbs from test through the given operator.
func (ev *evaluator) outermost(test ast.Expr, op token.Token) ast.Expr {
	for {
		switch p := ev.Parent(test).(type) {
		case *ast.ParenExpr:
			test = p
		case *ast.BinaryExpr:
			if p.Op != op {
				return test
			}
			test = p
		default:
			return test
		}
	}
}

// refusesWhen reports whether test being true leads to a branch that gives up.
func (ev *evaluator) refusesWhen(test ast.Expr) bool {
	cond := ev.outermost(test, token.LOR)
	stmt, ok := ev.Parent(cond).(*ast.IfStmt)
	if !ok || len(stmt.Body.List) == 0 {
		return false
	}
	switch last := stmt.Body.List[len(stmt.Body.List)-1].(type) {
	case *ast.BranchStmt:
		return true
	case *ast.ExprStmt:
		call, ok := last.X.(*ast.CallExpr)
		return ok && flow.Halts(ev.Info, call)
	case *ast.ReturnStmt:
		if len(last.Results) == 0 {
			return true
		}
		verdict := last.Results[len(last.Results)-1]
		if flow.IsText(ev.Info.TypeOf(verdict)) {
			return ev.Info.Types[verdict].Value != nil
		}
		return !ev.Info.Types[verdict].IsNil() && types.ExprString(verdict) != "true"
	}
	return false
}

// acceptsOnlyWhen recognises `return err == nil && inside(resolved)`.
func (ev *evaluator) acceptsOnlyWhen(test ast.Expr) bool {
	_, ok := ev.Parent(ev.outermost(test, token.LAND)).(*ast.ReturnStmt)
	return ok
}

// isCompared reports whether a result of the call reaches a comparison of two paths.
func (ev *evaluator) isCompared(call *ast.CallExpr) bool {
	if ev.compared == nil {
		ev.compared = map[*ast.CallExpr]bool{}
		seen := map[*flow.Value]bool{}
		ast.Inspect(ev.Decl, func(n ast.Node) bool {
			for _, operand := range ev.comparedBy(n) {
				flow.Walk(ev.Value(operand), seen, func(v *flow.Value) bool {
					ev.compared[v.Call] = true
					return true
				})
			}
			return true
		})
	}
	return ev.compared[call]
}

// comparedBy returns the operands of n if it compares paths.
func (ev *evaluator) comparedBy(n ast.Node) []ast.Expr {
	isPath := func(e ast.Expr) bool {
		text, isConst := flow.StringConst(ev.Info, e)
		return flow.IsText(ev.Info.TypeOf(e)) && (!isConst || text != "")
	}
	switch n := n.(type) {
	case *ast.BinaryExpr:
		if (n.Op == token.EQL || n.Op == token.NEQ) && isPath(n.X) && isPath(n.Y) {
			return []ast.Expr{n.X, n.Y}
		}
	case *ast.CallExpr:
		object := flow.Callee(ev.Info, n)
		switch ev.fn.pkg.nameOf(object) {
		case "strings.HasPrefix", "strings.CutPrefix", "path/filepath.Rel", "path/filepath.HasPrefix", "os.SameFile":
			return n.Args
		}
		if isStandardFunc(object) {
			return nil
		}
		if c := ev.callTo(n); c != nil && c.vets() != (Vets{}) {
			return n.Args
		}
		if basic, ok := ev.Info.TypeOf(n).(*types.Basic); ok && basic.Kind() == types.Bool {
			return n.Args
		}
	}
	return nil
}
