package flow

import (
	"go/ast"
	"go/constant"
	"go/types"
)

// LastName returns the f of f, x.f or f[T], and nil for any other expression.
func LastName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return LastName(e.X)
	case *ast.IndexListExpr:
		return LastName(e.X)
	}
	return nil
}

// StoredVar returns the global variable or field that e names, or holds an element of.
func StoredVar(info *types.Info, e ast.Expr) *types.Var {
	if v, ok := info.ObjectOf(LastName(e)).(*types.Var); ok && (v.IsField() || IsGlobal(v)) {
		return v.Origin()
	}
	return nil
}

// RuneOf returns the character that a constant number is, or 0.
func RuneOf(c constant.Value) rune {
	if c == nil || c.Kind() != constant.Int {
		return 0
	}
	r, _ := constant.Int64Val(c)
	return rune(r)
}

// ConstText returns a constant string, or a constant character as one.
func ConstText(v *Value) (string, bool) {
	if r := RuneOf(v.Plain().Const); r != 0 {
		return string(r), true
	}
	return v.Text()
}

// LiteralField returns the field that element i of a struct literal sets.
func LiteralField(info *types.Info, lit *ast.CompositeLit, fields *types.Struct, i int) *types.Var {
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

// NamedFunc returns the function or method that e names, or nil.
func NamedFunc(info *types.Info, e ast.Expr) *types.Func {
	if object, ok := info.Uses[LastName(e)].(*types.Func); ok {
		return object.Origin()
	}
	return nil
}
