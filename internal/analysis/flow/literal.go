package flow

import (
	"go/ast"
	"slices"
)

// MentionsOf returns the uses of the variable that holds a literal, or else the literal.
func (f *Func) MentionsOf(lit *ast.FuncLit) []ast.Expr {
	var holder ast.Expr
	switch p := f.Parent(lit).(type) {
	case *ast.AssignStmt:
		if i := slices.Index(p.Rhs, ast.Expr(lit)); i >= 0 && i < len(p.Lhs) {
			holder = p.Lhs[i]
		}
	case *ast.ValueSpec:
		if i := slices.Index(p.Values, ast.Expr(lit)); i >= 0 && i < len(p.Names) {
			holder = p.Names[i]
		}
	}
	if holder == nil || f.Local(holder) == nil {
		return []ast.Expr{lit}
	}
	var mentions []ast.Expr
	for _, use := range f.Uses(f.Local(holder)) {
		if use != holder {
			mentions = append(mentions, use)
		}
	}
	return mentions
}

// CallsOf returns the calls of a literal, or nil if it is also used as a value.
func (f *Func) CallsOf(lit *ast.FuncLit) (calls []*ast.CallExpr) {
	for _, mention := range f.MentionsOf(lit) {
		call, ok := f.Parent(mention).(*ast.CallExpr)
		if !ok || call.Fun != mention {
			return nil
		}
		calls = append(calls, call)
	}
	return calls
}
