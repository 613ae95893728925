package trace

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// Param names one of the parameters of a declaration or of a literal in it.
func (n *Namer) Param(f *flow.Func, param int) Node {
	owner := f.OwnerOf(param)
	if decl, ok := owner.(*ast.FuncDecl); ok {
		return Operand(Node(catalog.Name(f.Info.Defs[decl.Name].(*types.Func))), param)
	}
	return Operand(n.Place("func", owner.Pos()), param-f.FirstParam(owner))
}

// Called names the parameter, field or variable that holds a called function, or returns "".
func (n *Namer) Called(f *flow.Func, fun ast.Expr) Node {
	v := f.Value(fun).Plain()
	if v.Kind == flow.Element {
		v = v.Args[0].Plain() // one of a table
	}
	switch {
	case v.Kind == flow.Param:
		return n.Param(f, v.Index)
	case (v.Kind == flow.Field || v.Kind == flow.Global) && v.Var != nil:
		return FuncHolder(v.Var)
	}
	return ""
}

// HolderOf names the parameter, the field or the variable that a function is handed to, or returns "".
func (n *Namer) HolderOf(f *flow.Func, function ast.Expr) Node {
	if selector, ok := f.Parent(function).(*ast.SelectorExpr); ok && selector.Sel == function {
		function = selector
	}
	var target ast.Expr
	switch parent := f.Parent(function).(type) {
	case *ast.CallExpr:
		if callee := flow.Callee(f.Info, parent); callee != nil {
			last := len(flow.Params(callee.Signature())) - 1
			return Operand(Node(catalog.Name(callee)), min(last, slices.Index(flow.Operands(f.Info, parent), function)))
		}
		if f.Info.Types[parent.Fun].IsBuiltin() || f.Info.Types[parent.Fun].IsType() {
			return n.HolderOf(f, parent)
		}
	case *ast.CompositeLit:
		if flow.StructOf(f.Info.TypeOf(parent)) == nil {
			return n.HolderOf(f, parent)
		}
	case *ast.KeyValueExpr:
		if table := f.Parent(parent).(ast.Expr); flow.StructOf(f.Info.TypeOf(table)) == nil {
			return n.HolderOf(f, table)
		}
		target = parent.Key
	case *ast.ValueSpec:
		if i := slices.Index(parent.Values, function); i >= 0 {
			target = parent.Names[i]
		}
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, function); i >= 0 {
			target = parent.Lhs[i]
		}
	}
	if field := flow.StoredVar(f.Info, target); field != nil {
		return FuncHolder(field)
	}
	return ""
}
