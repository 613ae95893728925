package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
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

// leafGuard grades a call of os.Lstat by whether its result is tested for ModeSymlink.
func (ev *evaluator) leafGuard(call *ast.CallExpr) Guard {
	info := ev.assignedFrom(call, 0)
	for _, use := range ev.Uses(info) {
		for n := ast.Node(use); n != nil; n = ev.Parent(n) {
			if _, ok := n.(ast.Expr); !ok {
				break
			}
			if test, ok := n.(*ast.BinaryExpr); ok && (ev.mentionsModeSymlink(test.X) || ev.mentionsModeSymlink(test.Y)) {
				return leafOnly
			}
		}
		// mode := info.Mode(), tested later
		if assign, ok := ev.Parent(ev.Parent(ev.Parent(use))).(*ast.AssignStmt); ok {
			for _, modeUse := range ev.Uses(ev.Local(assign.Lhs[0])) {
				if test, ok := ev.Parent(modeUse).(*ast.BinaryExpr); ok && (ev.mentionsModeSymlink(test.X) || ev.mentionsModeSymlink(test.Y)) {
					return leafOnly
				}
			}
		}
	}
	return unguarded
}

func (ev *evaluator) mentionsModeSymlink(e ast.Expr) bool {
	if either, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && either.Op == token.OR {
		return ev.mentionsModeSymlink(either.X) || ev.mentionsModeSymlink(either.Y)
	}
	c, ok := ev.Info.Uses[LastName(e)].(*types.Const)
	return ok && c.Name() == "ModeSymlink" && (c.Pkg().Path() == "os" || c.Pkg().Path() == "io/fs")
}

// assignedFrom returns the local variable that receives one result of a call, or nil.
func (ev *evaluator) assignedFrom(call *ast.CallExpr, result int) *types.Var {
	switch p := ev.Parent(call).(type) {
	case *ast.AssignStmt:
		if len(p.Rhs) == 1 && result < len(p.Lhs) {
			return ev.Local(p.Lhs[result])
		}
	case *ast.ValueSpec:
		if len(p.Values) == 1 && result < len(p.Names) {
			return ev.Local(p.Names[result])
		}
	}
	return nil
}
