// Package flow answers questions about one declaration: which assignments
// reach an expression, what value it has, and what runs before it.
// It knows nothing of paths, and does its work on demand.
package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// A Func is a top-level declaration together with the function literals in it.
type Func struct {
	Info *types.Info
	Decl ast.Decl

	// Params lists the receiver and parameters of the declaration, then
	// those of each literal. Unnamed ones are included.
	Params []*types.Var
	Calls  []*ast.CallExpr // in source order
	// Bodies lists the functions and the range loops, in source order.
	Bodies []ast.Node

	// NeverReturns, if set before the first question, tells what the bodies of other functions show.
	NeverReturns func(*types.Func) bool

	parent     map[ast.Node]ast.Node
	firstParam map[ast.Node]int
	returns    map[ast.Node][]*ast.ReturnStmt
	uses       map[*types.Var][]*ast.Ident
	defs       map[slot][]*Def
	hasGoto    bool

	graphs  map[ast.Node]*graph
	tracks  map[slot]*track
	values  map[ast.Expr]*Value
	ids     map[idKey]ID
	lastID  ID
	nesting int
}

// bytesPerNode is typical of Go source. Growing the map of parents would cost more than filling it.
const bytesPerNode = 6

// New indexes a declaration.
func New(info *types.Info, decl ast.Decl) *Func {
	return NewSized(info, decl, min(int(decl.End()-decl.Pos())/bytesPerNode, 1024))
}

// NewSized is New for a caller that has counted the nodes.
func NewSized(info *types.Info, decl ast.Decl, nodes int) *Func {
	f := &Func{
		Info:       info,
		Decl:       decl,
		parent:     make(map[ast.Node]ast.Node, nodes),
		firstParam: map[ast.Node]int{},
		returns:    map[ast.Node][]*ast.ReturnStmt{},
		uses:       map[*types.Var][]*ast.Ident{},
		defs:       map[slot][]*Def{},
		graphs:     map[ast.Node]*graph{},
		tracks:     map[slot]*track{},
		values:     map[ast.Expr]*Value{},
		ids:        map[idKey]ID{},
	}
	ast.PreorderStack(decl, nil, func(n ast.Node, stack []ast.Node) bool {
		if len(stack) > 0 {
			f.parent[n] = stack[len(stack)-1]
		}
		switch n := n.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			f.Bodies = append(f.Bodies, n)
			f.indexSignature(n)
		case *ast.RangeStmt:
			f.Bodies = append(f.Bodies, n)
		case *ast.CallExpr:
			f.Calls = append(f.Calls, n)
		case *ast.ReturnStmt:
			owner := f.Enclosing(n)
			f.returns[owner] = append(f.returns[owner], n)
		case *ast.BranchStmt:
			f.hasGoto = f.hasGoto || n.Tok == token.GOTO
		case *ast.Ident:
			if v, ok := info.Uses[n].(*types.Var); ok && !v.IsField() {
				f.uses[v] = append(f.uses[v], n)
			}
		}
		f.indexDefs(n)
		return true
	})
	return f
}

func (f *Func) indexSignature(fn ast.Node) {
	f.firstParam[fn] = len(f.Params)
	sig := f.Signature(fn)
	if sig == nil {
		return
	}
	for _, v := range Params(sig) {
		f.addDef(slot{v: v}, &Def{Node: fn, kind: defParam, Index: len(f.Params)})
		f.Params = append(f.Params, v)
	}
	for v := range sig.Results().Variables() {
		f.addDef(slot{v: v}, &Def{Node: fn, kind: defZero})
	}
}

// Params returns the receiver, if any, and the parameters of a signature.
func Params(sig *types.Signature) []*types.Var {
	params := slices.Collect(sig.Params().Variables())
	if sig.Recv() != nil {
		return slices.Insert(params, 0, sig.Recv())
	}
	return params
}

// Signature returns the type of a function declaration or literal, or nil.
func (f *Func) Signature(fn ast.Node) *types.Signature {
	var sig *types.Signature
	switch fn := fn.(type) {
	case *ast.FuncDecl:
		if obj, ok := f.Info.Defs[fn.Name].(*types.Func); ok {
			sig = obj.Signature()
		}
	case *ast.FuncLit:
		sig, _ = f.Info.TypeOf(fn).(*types.Signature)
	}
	return sig
}

// FirstParam returns the index in Params of a function's first parameter.
func (f *Func) FirstParam(fn ast.Node) int { return f.firstParam[fn] }

// OwnerOf returns the declaration or literal that one of Params belongs to.
func (f *Func) OwnerOf(param int) ast.Node { return f.Defs(f.Params[param])[0].Node }

// Returns lists a function's own return statements.
func (f *Func) Returns(fn ast.Node) []*ast.ReturnStmt { return f.returns[fn] }

// Uses lists the mentions of a variable, other than its declaration, in source order.
func (f *Func) Uses(v *types.Var) []*ast.Ident { return f.uses[v] }

// HasGoto reports whether the declaration holds a goto.
func (f *Func) HasGoto() bool { return f.hasGoto }

// Parent returns the node that holds n, or nil for the declaration.
func (f *Func) Parent(n ast.Node) ast.Node { return f.parent[n] }

// Enclosing returns the innermost function declaration or literal around n, or nil.
func (f *Func) Enclosing(n ast.Node) ast.Node {
	for n = f.parent[n]; n != nil; n = f.parent[n] {
		if Body(n) != nil {
			return n
		}
	}
	return nil
}

// Body returns the body of a function declaration or literal, and nil for any other node.
func Body(n ast.Node) *ast.BlockStmt {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return n.Body
	case *ast.FuncLit:
		return n.Body
	}
	return nil
}

// Contains reports whether inner lies within outer.
func Contains(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// Callee returns the function or method that a call names, or nil.
func Callee(info *types.Info, call *ast.CallExpr) *types.Func {
	if fn, ok := typeutil.Callee(info, call).(*types.Func); ok {
		return fn.Origin()
	}
	return nil
}

// Operands returns the receiver of a call, if any, and its arguments.
func Operands(info *types.Info, call *ast.CallExpr) []ast.Expr {
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if s := info.Selections[sel]; s != nil && s.Kind() == types.MethodVal {
			return append([]ast.Expr{sel.X}, call.Args...)
		}
	}
	return call.Args
}

// Local returns the parameter or local variable that e names, or nil.
func (f *Func) Local(e ast.Expr) *types.Var {
	if id, ok := ast.Unparen(e).(*ast.Ident); ok {
		if v, ok := f.Info.ObjectOf(id).(*types.Var); ok && !v.IsField() && !IsGlobal(v) {
			return v
		}
	}
	return nil
}

// IsGlobal reports whether an object is declared at package level.
func IsGlobal(obj types.Object) bool {
	return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope()
}
