package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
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

// DropsFailure reports whether a call ends in an error or a bool that nothing looks at.
func (f *Func) DropsFailure(call *ast.CallExpr) bool {
	last := f.Info.TypeOf(call)
	if results, ok := last.(*types.Tuple); ok && results.Len() > 0 {
		last = results.At(results.Len() - 1).Type()
	}
	if !IsError(last) && last != types.Typ[types.Bool] {
		return false
	}
	switch parent := f.parent[call].(type) {
	case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
		return true
	case *ast.AssignStmt:
		name, _ := parent.Lhs[len(parent.Lhs)-1].(*ast.Ident)
		return len(parent.Rhs) == 1 && name != nil && name.Name == "_"
	}
	return false
}

// UsesOfResult returns the mentions of the variable that holds one result of a call, while it does.
func (f *Func) UsesOfResult(call *ast.CallExpr, result int) (uses []*ast.Ident) {
	var target ast.Expr
	switch p := f.Parent(call).(type) {
	case *ast.AssignStmt:
		if len(p.Rhs) == 1 && result < len(p.Lhs) {
			target = p.Lhs[result]
		}
	case *ast.ValueSpec:
		if len(p.Values) == 1 && result < len(p.Names) {
			target = p.Names[result]
		}
	}
	for _, use := range f.Uses(f.Local(target)) {
		if use.Pos() >= call.End() && slices.ContainsFunc(f.Reaching(use), func(d *Def) bool { return d.Rhs == call }) {
			uses = append(uses, use)
		}
	}
	return uses
}
