// Package sources says who supplies a value, as far as its type and its
// function's signature show. The catalog lists the libraries; this package knows
// the shapes that generated code and frameworks give their handlers.
package sources

import (
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// Field describes a field of holder. Its Source is empty for an ordinary field.
func Field(holder types.Type, field string) catalog.Field {
	if holder == nil || !catalog.MayBeSourceField(field) {
		return catalog.Field{}
	}
	row := catalog.SourceField(catalog.TypeName(holder), field)
	if row.Name != "" || flow.StructOf(holder) == nil {
		return row
	}
	// A framework's request may embed that of net/http.
	if _, index, _ := types.LookupFieldOrMethod(holder, true, nil, field); len(index) > 1 {
		return Field(flow.StructOf(holder).Field(index[0]).Type(), field)
	}
	return row
}

// Types knows the types whose values are wholly a stranger's. It remembers
// its answers, since it is asked about every value. The zero Types is ready for use.
type Types struct {
	known map[*types.TypeName]catalog.Type
}

// Of describes t, or what it points to. Its Source is empty for an ordinary type.
func (ts *Types) Of(t types.Type) catalog.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		return catalog.Type{}
	}
	row, ok := ts.known[named.Obj()]
	if !ok {
		if ts.known == nil {
			ts.known = map[*types.TypeName]catalog.Type{}
		}
		row = catalog.SourceType(catalog.TypeName(named))
		ts.known[named.Obj()] = row
	}
	return row
}

// A Function is a signature, with what is known of how it is called.
type Function struct {
	*types.Signature
	Exported  bool
	Published bool // it is a method of a type that net/rpc serves
	Unseen    bool // some of its calls are out of sight
	HandedOn  bool // it is given to other code as a value
}

// Param says who supplies a parameter of fn, or returns "".
func (ts *Types) Param(fn Function, param *types.Var) catalog.Source {
	if fn.Exported && (param == rpcRequest(fn.Signature) || fn.Published && param == netRPCArguments(fn.Signature)) {
		return catalog.RPC
	}
	if row := ts.Of(param.Type()); row.Source != "" || flow.IsText(param.Type()) {
		return row.Source
	}
	params := flow.Params(fn.Signature)
	if i := slices.Index(params, param); i > 0 && fn.Unseen && ts.Of(params[i-1].Type()).Leads {
		return ts.Of(params[i-1].Type()).Source
	}
	switch {
	case fn.Unseen && catalog.IsRawArguments(catalog.TypeName(param.Type())) && !takesAny(fn.Signature):
		return catalog.Arguments
	case fn.HandedOn && param != fn.Recv() && isBoundToRequest(param.Type()):
		return catalog.Request
	}
	return ""
}

// takesAny reports whether the last parameter can be anything, as the target of a helper that decodes is.
func takesAny(sig *types.Signature) bool {
	if sig.Params().Len() == 0 {
		return false
	}
	last, ok := sig.Params().At(sig.Params().Len() - 1).Type().Underlying().(*types.Interface)
	return ok && last.Empty()
}

// isBoundToRequest reports whether t is a struct whose tags tell a framework to fill it from a request.
func isBoundToRequest(t types.Type) bool {
	fields := flow.StructOf(t)
	for i := 0; fields != nil && i < fields.NumFields(); i++ {
		if catalog.IsRequestTag(fields.Tag(i)) {
			return true
		}
	}
	return false
}
