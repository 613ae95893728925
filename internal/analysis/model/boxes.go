package model

import (
	"go/ast"
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// This file follows text through the library's boxes, which hold it as an any:
// a context, a sync.Map, an atomic.Value or a list.List.

// unboxed evaluates a call that takes something out of a box. It returns nil for any other.
func (ev *evaluator) unboxed(v *flow.Value) []path {
	if ev.pkg.IsDependency() || len(v.Args) == 0 || v.Func == nil || v.Func.Signature().Recv() == nil {
		return nil
	}
	if ev.about(v).does.Role == catalog.ReadsContext {
		return ev.pkg.boxed(keyOf(v.Args[len(v.Args)-1]), v)
	}
	box := boxVar(ev.Info, v.Call)
	switch {
	case box == nil || ev.pkg.boxes[box] == nil:
		return nil
	case typekind.IsAny(v.Type):
		return ev.pkg.boxed(box, v)
	case catalog.TypeName(v.Type) == "container/list.Element":
		return symbolic.Map(ev.pkg.boxed(box, v), func(p path) path {
			p.In = ".Value"
			return p
		})
	}
	return nil
}

// boxVar returns the variable or the field that a method is called on, or nil.
func boxVar(info *types.Info, call *ast.CallExpr) *types.Var {
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		if v, ok := info.Uses[flow.LastName(method.X)].(*types.Var); ok {
			return v.Origin()
		}
	}
	return nil
}

// A contextKey is equal for the same constant, variable or empty struct.
type contextKey struct {
	typ, constant string
	global        *types.Var
}

// keyOf returns the contextKey that v is, or nil if it is none.
func keyOf(v *flow.Value) any {
	key := contextKey{typ: types.TypeString(v.Type, nil)}
	switch v = v.Plain(); {
	case v.Kind == flow.Const && v.Const != nil:
		key.constant = v.Const.ExactString()
	case v.Kind == flow.Global:
		key.global = v.Var
	case v.Kind != flow.Composite || len(v.Args) > 0:
		return nil
	}
	return key
}

// sortContexts files the values that are put in a context under their keys.
func (pkg *pkgState) sortContexts() {
	for _, m := range pkg.contexts {
		if len(m.call.Args) == 3 && typekind.MayHoldName(pkg.Info.TypeOf(m.call.Args[2])) && !pkg.IsDependency() {
			m.fn.attempt(func() {
				if key := keyOf(m.fn.body().Value(m.call.Args[1])); key != nil {
					pkg.boxes[key] = append(pkg.boxes[key], store{fn: m.fn, expr: m.call.Args[2]})
				}
			})
		}
	}
}

// boxed returns the paths of v, which is taken out of a box: a variable, or the key of a context.
func (pkg *pkgState) boxed(box any, v *flow.Value) []path {
	held, ok := pkg.contents[box]
	if !ok {
		held.id = pkg.newHolder(holder{box: box})
		pkg.contents[box] = held
		for _, s := range pkg.boxes[box] {
			s.fn.attempt(func() { held.add(s) })
		}
		held.built = symbolic.Union(held.built)
		pkg.contents[box] = held
	}
	paths := other(v, symbolic.Anything().Plus(held.text).Part())
	paths[0].Head.Field = held.id
	return append(paths, held.built...)
}

// The contents of a box are its built paths, and all its other text.
type contents struct {
	id    symbolic.FieldID
	built []path
	text  taint
}

func (c *contents) add(s store) {
	b := s.fn.body()
	isText := typekind.HoldsText(b.Info.TypeOf(s.expr))
	if isText {
		c.built = append(c.built, b.builtPaths(s.expr, s.expr)...)
	}
	for _, p := range b.prover.refinedAs(s.value(), s.expr, true) {
		if t := p.Taint(); !isText || !p.HasVariableName() {
			c.text = c.text.Plus(t.Without(t.By.OnlyParams()))
		}
	}
}
