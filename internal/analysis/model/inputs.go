package model

import (
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// An input is a parameter or a field from which a name that can climb is taken.
type input struct {
	body   *body
	param  int
	member string // of a struct parameter, or "" for all of it
	field  *types.Var

	indirect bool // only what comes through an interface or a function value counts
}

func (b *body) inputsOf(t taint) (inputs []input) {
	if t.Open[symbolic.Up] == 0 {
		return nil
	}
	for param := range t.Open[symbolic.Up].Params() {
		inputs = append(inputs, input{body: b, param: param, member: t.Member})
	}
	if t.Field != 0 {
		h := b.pkg.holders[t.Field-1]
		if inputs = append(inputs, h.inputs...); h.field != nil && typekind.CarriesText(h.field.Type()) && !b.pkg.isStandardField(h.field) {
			inputs = append(inputs, input{field: h.field})
		}
	}
	return inputs
}

// isStandardField reports whether a field is one like url.URL.Path, whose values have nothing to do with each other.
func (pkg *pkgState) isStandardField(field *types.Var) bool {
	return field.IsField() && !pkg.InModule(field.Pkg()) && index.InStandardTree(field.Pkg().Path())
}
