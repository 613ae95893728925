package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// strangers returns the text that enters the program at e.
func strangers(source catalog.Source, e ast.Expr) taint {
	from := symbolic.Source{Kind: string(source), Text: Spell(e)}
	if e != nil {
		from.At = spanOf(e)
	}
	return symbolic.From(from)
}

// strangersFrom is strangers for text that a function or a field of a library gives.
func strangersFrom(source catalog.Source, e ast.Expr, library *types.Package) taint {
	t := strangers(source, e)
	if source == catalog.Archive && library != nil {
		t.Source.Format = library.Path()
	}
	return t
}

func isDeclared(t taint) bool { return t.IsStrangers() && t.Source.Kind == string(catalog.Declared) }

func sourceField(holder types.Type, field string) catalog.Field {
	if holder == nil || !catalog.MayBeSourceField(field) {
		return catalog.Field{}
	}
	row := catalog.SourceField(catalog.TypeName(holder), field)
	if row.Source != "" || StructOf(holder) == nil {
		return row
	}
	// A framework's request may embed that of net/http.
	if _, index, _ := types.LookupFieldOrMethod(holder, true, nil, field); len(index) > 1 {
		return sourceField(StructOf(holder).Field(index[0]).Type(), field)
	}
	return row
}

func (pkg *pkgState) sourceType(t types.Type) catalog.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		return catalog.Type{}
	}
	row, ok := pkg.typeNames[named.Obj()]
	if !ok {
		row = catalog.SourceType(catalog.TypeName(named))
		pkg.typeNames[named.Obj()] = row
	}
	return row
}

// sourceParam says where the value of a parameter comes from, if a stranger supplies it.
func (ev *evaluator) sourceParam(v *flow.Value) catalog.Source {
	if declared := ev.pkg.variables[v.Var]; declared != nil && declared.Source {
		return catalog.Declared
	}
	if ev.fn.netRPCArguments() == v.Var {
		return catalog.RPC
	}
	if row := ev.pkg.sourceType(v.Var.Type()); row.Source != "" || flow.IsText(v.Var.Type()) {
		return row.Source
	}
	owner := ev.ownerOf(v.Index)
	sig := ev.Signature(owner)
	// A handler is called from out of sight: it is a literal, or exported, or used as a value.
	isHandler := owner != ev.Decl || ev.callsOf(owner) == nil
	if v.Index > ev.FirstParam(owner) && isHandler {
		if before := ev.pkg.sourceType(ev.Params[v.Index-1].Type()); before.Leads {
			return before.Source
		}
	}
	switch {
	case isHandler && catalog.IsRawArguments(catalog.TypeName(v.Var.Type())) && !takesAny(sig):
		return catalog.Arguments
	case owner == ev.Decl && ev.fn.object.Exported() && rpcRequest(sig) == v.Var:
		return catalog.RPC
	case isBoundToRequest(v.Var.Type()) && (owner != ev.Decl || ev.fn.isValue()) && ev.isCalledIndirectly(v.Index):
		return catalog.Request
	}
	return ""
}

// takesAny reports whether the last parameter can be anything, as the target of a helper that decodes is.
func takesAny(sig *types.Signature) bool {
	last, ok := sig.Params().At(sig.Params().Len() - 1).Type().Underlying().(*types.Interface)
	return ok && last.Empty()
}

// isValue reports whether the package hands the function to other code.
func (fn *function) isValue() bool {
	return slices.ContainsFunc(fn.pkg.mentions[fn.object], func(m mention) bool { return m.call == nil })
}

// isBoundToRequest reports whether t is a struct whose tags tell a framework to fill it from a request.
func isBoundToRequest(t types.Type) bool {
	fields := StructOf(t)
	for i := 0; fields != nil && i < fields.NumFields(); i++ {
		if catalog.IsRequestTag(fields.Tag(i)) {
			return true
		}
	}
	return false
}

// meetsStrangers reports whether a stranger's text may enter the function other than from its callers.
func (fn *function) meetsStrangers() bool { return fn.mayDecode() || fn.takesSource() }

// takesSource reports whether a parameter of the function may be a stranger's.
func (fn *function) takesSource() bool {
	if fn.object == nil {
		return false
	}
	sig := fn.object.Signature()
	return rpcRequest(sig) != nil || fn.netRPCArguments() != nil || slices.ContainsFunc(flow.Params(sig), func(v *types.Var) bool {
		return fn.pkg.sourceType(v.Type()).Source != "" || isBoundToRequest(v.Type())
	})
}

// rpcRequest returns the request of a method that is shaped like a gRPC or Twirp handler, or nil:
//
//	Get(context.Context, *Request) (*Response, error)
//	Watch(*Request, stream) error
//
// A generated client differs by its call options.
func rpcRequest(sig *types.Signature) *types.Var {
	params, results := sig.Params(), sig.Results()
	if sig.Recv() == nil || params.Len() != 2 || results.Len() == 0 || !flow.IsError(results.At(results.Len()-1).Type()) {
		return nil
	}
	first, second := params.At(0), params.At(1)
	switch {
	case results.Len() == 2 && catalog.TypeName(first.Type()) == "context.Context" && isMessage(second.Type()) && isMessage(results.At(0).Type()):
		return second
	case results.Len() == 1 && isMessage(first.Type()) && hasMethod(second.Type(), "RecvMsg"):
		return first
	}
	return nil
}

// netRPCArguments returns the first parameter of a method that the package publishes with net/rpc, or nil.
func (fn *function) netRPCArguments() *types.Var {
	if fn.object == nil || len(fn.pkg.published) == 0 || !fn.object.Exported() {
		return nil
	}
	sig := fn.object.Signature()
	if sig.Recv() == nil || sig.Params().Len() != 2 || sig.Results().Len() != 1 || !flow.IsError(sig.Results().At(0).Type()) ||
		!slices.Contains(fn.pkg.published, catalog.TypeName(sig.Recv().Type())) {
		return nil
	}
	return sig.Params().At(0)
}

// isMessage reports whether t is a protocol buffer.
func isMessage(t types.Type) bool {
	return StructOf(t) != nil && (hasMethod(t, "ProtoMessage") || hasMethod(t, "ProtoReflect"))
}

func hasMethod(t types.Type, name string) bool {
	object, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	_, ok := object.(*types.Func)
	return ok
}

// receivesMessage reports whether a call takes the next message off a gRPC stream. Each service declares its own stream types.
func receivesMessage(v *flow.Value) bool {
	return v.Func != nil && v.Func.Name() == "Recv" && len(v.Args) == 1 && v.Args[0].Type != nil && hasMethod(v.Args[0].Type, "RecvMsg")
}

// mayDecode reports whether the function, or one that it calls, reads a source or
// decodes data. Only then can a result or a parameter that is not text hold a stranger's.
// What a dependency fetches for itself is its own business.
func (fn *function) mayDecode() bool {
	return !fn.pkg.isDependency() && fn.decodes.get(func() bool {
		fn.pkg.descend()
		defer fn.pkg.ascend()
		return fn.readsSource || fn.anyCall(func(call staticCall) bool {
			if call.does.Source != "" || call.does.Fills != 0 || call.does.Role == catalog.ReadsContext && len(fn.pkg.contexts) > 0 || fn.pkg.marksOf(call.object).source {
				return true
			}
			if call.isAbstract() && slices.ContainsFunc(fn.pkg.implementations(call.object), (*function).mayDecode) {
				return true
			}
			s, ok := fn.pkg.summaryOf(call.object)
			if !ok || s.local != nil {
				return ok && s.local.fn.mayDecode()
			}
			for _, r := range s.fact.Results {
				if symbolic.TaintOf(r.Paths).IsStrangers() {
					return true
				}
			}
			return len(s.fact.Fills) > 0
		})
	})
}
