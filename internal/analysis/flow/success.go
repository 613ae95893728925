package flow

import (
	"go/ast"
	"go/token"
)

// SuccessOf returns the gate that shows that a call returned no error, if the code tests for that at once:
//
//	if err := call(); err != nil { … }
//
//	x, err := call()
//	if err != nil { … }
func (f *Func) SuccessOf(call *ast.CallExpr) (Gate, bool) {
	assign, _ := f.parent[call].(*ast.AssignStmt)
	if assign == nil || len(assign.Rhs) != 1 {
		return Gate{}, false
	}
	test, _ := f.parent[assign].(*ast.IfStmt)
	if block, ok := f.parent[assign].(*ast.BlockStmt); ok {
		for i, stmt := range block.List[1:] {
			if next, ok := stmt.(*ast.IfStmt); ok && block.List[i] == assign && next.Init == nil {
				test = next
			}
		}
	}
	if test == nil {
		return Gate{}, false
	}
	err := f.Local(assign.Lhs[len(assign.Lhs)-1])
	compare, _ := test.Cond.(*ast.BinaryExpr)
	if err == nil || !IsError(err.Type()) || compare == nil || f.Local(compare.X) != err || !f.Info.Types[compare.Y].IsNil() {
		return Gate{}, false
	}
	return Gate{Node: compare, Branch: true, Outcome: compare.Op == token.EQL}, true
}
