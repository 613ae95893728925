package model

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Spell returns an expression's source text, cut to fit a message.
func Spell(e ast.Expr) string {
	if e == nil {
		return "a computed value"
	}
	if id, ok := e.(*ast.Ident); ok {
		return id.Name
	}
	const limit = 60
	text := []rune(strings.Join(strings.Fields(types.ExprString(e)), " "))
	if len(text) > limit {
		return string(text[:limit]) + "…"
	}
	return string(text)
}

func spanOf(n ast.Node) symbolic.Span {
	if n == nil {
		return symbolic.Span{}
	}
	return symbolic.Span{Pos: n.Pos(), End: n.End()}
}

// lastName returns the f of f, x.f or f[T], and nil for any other expression.
func lastName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return lastName(e.X)
	case *ast.IndexListExpr:
		return lastName(e.X)
	}
	return nil
}

// storedVar returns the global variable or field that e names, or holds an element of.
func storedVar(info *types.Info, e ast.Expr) *types.Var {
	if v, ok := info.ObjectOf(lastName(e)).(*types.Var); ok && (v.IsField() || flow.IsGlobal(v)) {
		return v.Origin()
	}
	return nil
}

// runeOf returns the character that a constant number is, or 0.
func runeOf(c constant.Value) rune {
	if c == nil || c.Kind() != constant.Int {
		return 0
	}
	r, _ := constant.Int64Val(c)
	return rune(r)
}

// constText returns a constant string, or a constant character as one.
func constText(v *flow.Value) (string, bool) {
	if r := runeOf(v.Plain().Const); r != 0 {
		return string(r), true
	}
	return v.Text()
}

// literalField returns the field that element i of a struct literal sets.
func literalField(info *types.Info, lit *ast.CompositeLit, fields *types.Struct, i int) *types.Var {
	if pair, ok := lit.Elts[i].(*ast.KeyValueExpr); ok {
		if key, ok := pair.Key.(*ast.Ident); ok {
			if field, ok := info.Uses[key].(*types.Var); ok {
				return field.Origin()
			}
		}
	} else if i < fields.NumFields() {
		return fields.Field(i).Origin()
	}
	return nil
}

// fieldNamed finds a field, embedded or not, whichever package declares it.
func fieldNamed(t types.Type, name string) *types.Var {
	fields := flow.StructOf(t)
	if fields == nil || fields.NumFields() == 0 {
		return nil
	}
	object, _, _ := types.LookupFieldOrMethod(t, true, fields.Field(0).Pkg(), name)
	if field, ok := object.(*types.Var); ok {
		return field.Origin()
	}
	return nil
}

func isNumeric(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0
}

// holdsText reports whether t is a string, or a list of them.
func holdsText(t types.Type) bool {
	if t == nil {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Slice:
		return flow.IsText(u.Elem())
	case *types.Array:
		return flow.IsText(u.Elem())
	}
	return flow.IsText(t)
}

// wrapsText reports whether t points to text, or is a type parameter that may stand for it, as in helpers for optional values.
func wrapsText(t types.Type) bool {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	_, isParam := t.(*types.TypeParam)
	return isParam || flow.IsText(t)
}

// carriesText reports whether t holds text, or is a channel or a map of it.
func carriesText(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Chan:
		return holdsText(u.Elem())
	case *types.Map:
		return holdsText(u.Elem())
	}
	return holdsText(t)
}

// holdsFuncs reports whether t is a function, or a table of them.
func holdsFuncs(t types.Type) bool {
	return signatureOf(elementOf(t)) != nil
}

// elementOf returns the type of the elements of a list or a map, and any other type as it is.
func elementOf(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	switch u := t.Underlying().(type) {
	case *types.Map:
		return u.Elem()
	case *types.Slice:
		return u.Elem()
	}
	return t
}

// hasTextField reports whether t is, or points to, a struct with a string field.
func hasTextField(t types.Type) bool {
	if fields := flow.StructOf(t); fields != nil {
		for field := range fields.Fields() {
			if flow.IsText(field.Type()) {
				return true
			}
		}
	}
	return false
}

// mayHoldPath reports whether t holds text, even in a map or a channel, or is a file system.
func mayHoldPath(t types.Type) bool {
	return t != nil && (carriesText(t) || types.IsInterface(t) && catalog.IsFileSystem(catalog.TypeName(t)))
}

// takesText reports whether a string is among the receiver and parameters.
func takesText(sig *types.Signature) bool {
	return slices.ContainsFunc(flow.Params(sig), func(v *types.Var) bool { return holdsText(v.Type()) })
}

func signatureOf(t types.Type) *types.Signature {
	if t == nil {
		return nil
	}
	sig, _ := t.Underlying().(*types.Signature)
	return sig
}

// isIterator reports whether a loop can range over a function of that signature, which may be nil.
func isIterator(sig *types.Signature) bool {
	if sig == nil || sig.Params().Len() != 1 || sig.Results().Len() != 0 {
		return false
	}
	yield := signatureOf(sig.Params().At(0).Type())
	return yield != nil && yield.Results().Len() == 1 && isNumeric(yield.Results().At(0).Type())
}

// mayHoldName reports whether t is text, or data with text a few levels inside.
func mayHoldName(t types.Type) bool { return holdsNameWithin(t, 3) }

func holdsNameWithin(t types.Type, depth int) bool {
	if t == nil || depth < 0 {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return flow.StructOf(u) != nil && holdsNameWithin(u.Elem(), depth) || holdsText(u.Elem())
	case *types.Slice:
		return holdsNameWithin(u.Elem(), depth-1)
	case *types.Map:
		return flow.IsText(u.Key()) || holdsNameWithin(u.Elem(), depth-1)
	case *types.Interface:
		return u.Empty()
	case *types.Struct:
		for field := range u.Fields() {
			if holdsNameWithin(field.Type(), depth-1) {
				return true
			}
		}
	}
	return holdsText(t)
}
