// Package typekind tells what a value of some type can hold.
package typekind

import (
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// FieldNamed finds a field, embedded or not, whichever package declares it.
func FieldNamed(t types.Type, name string) *types.Var {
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

// IsNumeric reports whether t is a number or a bool.
func IsNumeric(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0
}

// HoldsText reports whether t is a string, or a list of them.
func HoldsText(t types.Type) bool {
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

// WrapsText reports whether t points to text, or is a type parameter that may stand for it, as in helpers for optional values.
func WrapsText(t types.Type) bool {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	_, isParam := t.(*types.TypeParam)
	return isParam || flow.IsText(t)
}

// CarriesText reports whether t holds text, or is a channel or a map of it.
func CarriesText(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Chan:
		return HoldsText(u.Elem())
	case *types.Map:
		return HoldsText(u.Elem())
	}
	return HoldsText(t)
}

// HoldsFuncs reports whether t is a function, or a table of them.
func HoldsFuncs(t types.Type) bool {
	return SignatureOf(ElementOf(t)) != nil
}

// ElementOf returns the type of the elements of a list or a map, and any other type as it is.
func ElementOf(t types.Type) types.Type {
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

// HasTextField reports whether t is, or points to, a struct with a string field.
func HasTextField(t types.Type) bool {
	if fields := flow.StructOf(t); fields != nil {
		for field := range fields.Fields() {
			if flow.IsText(field.Type()) {
				return true
			}
		}
	}
	return false
}

// MayHoldPath reports whether t holds text, even in a map or a channel, or is a file system.
func MayHoldPath(t types.Type) bool {
	return t != nil && (CarriesText(t) || types.IsInterface(t) && catalog.IsFileSystem(catalog.TypeName(t)))
}

// TakesText reports whether a string is among the receiver and parameters.
func TakesText(sig *types.Signature) bool {
	return slices.ContainsFunc(flow.Params(sig), func(v *types.Var) bool { return HoldsText(v.Type()) })
}

// SignatureOf returns the function type that t is, or nil.
func SignatureOf(t types.Type) *types.Signature {
	if t == nil {
		return nil
	}
	sig, _ := t.Underlying().(*types.Signature)
	return sig
}

// IsIterator reports whether a loop can range over a function of that signature, which may be nil.
func IsIterator(sig *types.Signature) bool {
	if sig == nil || sig.Params().Len() != 1 || sig.Results().Len() != 0 {
		return false
	}
	yield := SignatureOf(sig.Params().At(0).Type())
	return yield != nil && yield.Results().Len() == 1 && IsNumeric(yield.Results().At(0).Type())
}

// MayHoldName reports whether t is text, or data with text a few levels inside.
func MayHoldName(t types.Type) bool { return holdsNameWithin(t, 3) }

func holdsNameWithin(t types.Type, depth int) bool {
	if t == nil || depth < 0 {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return flow.StructOf(u) != nil && holdsNameWithin(u.Elem(), depth) || HoldsText(u.Elem())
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
	return HoldsText(t)
}

// IsAny reports whether t is an interface without methods.
func IsAny(t types.Type) bool {
	if t == nil {
		return false
	}
	iface, ok := t.Underlying().(*types.Interface)
	return ok && iface.Empty()
}

// IsFile reports whether t is *os.File.
func IsFile(t types.Type) bool {
	pointer, ok := t.(*types.Pointer)
	if !ok {
		return false
	}
	named, ok := pointer.Elem().(*types.Named)
	return ok && named.Obj().Name() == "File" && named.Obj().Pkg().Path() == "os"
}

// IsBytes reports whether t is []byte.
func IsBytes(t types.Type) bool {
	list, ok := t.(*types.Slice)
	return ok && types.Identical(list.Elem(), types.Typ[types.Byte])
}

// IsOutlet reports whether a callee can hand text back through a parameter of type t.
func IsOutlet(t types.Type) bool {
	if t == nil {
		return false
	} else if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return CarriesText(pointer.Elem())
	}
	return CarriesText(t) && !HoldsText(t)
}

// IsBool reports whether t is bool.
func IsBool(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsBoolean != 0
}
