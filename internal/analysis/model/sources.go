package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/sources"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

var storedBy = map[catalog.Source]symbolic.Choosers{
	catalog.Program: symbolic.Program, catalog.Database: symbolic.Database, catalog.RootedFile: symbolic.RootedFile, catalog.Route: symbolic.Route,
}

// DescribeStored words one of the places outside the program that text comes from, or returns "" if who holds none.
func DescribeStored(who symbolic.Choosers) catalog.Source {
	for _, source := range []catalog.Source{catalog.Route, catalog.RootedFile, catalog.Database, catalog.Program} {
		if who&storedBy[source] != 0 {
			return source
		}
	}
	return ""
}

// readsRootedFile reports whether a function that decodes data gets v by reading a file under a
// caller's root. Whoever supplies that tree chooses what is decoded.
func (ev *evaluator) readsRootedFile(v *flow.Value) bool {
	op := ev.about(v).op
	if op == nil || op.Method != "Open" && op.Method != "ReadFile" || v.Index != 0 || len(v.Args) != 1 || ev.pkg.IsDependency() {
		return false
	}
	if !ev.fn.anyCall(func(call staticCall) bool { return call.does.Fills != 0 && !call.does.Raw }) {
		return false
	}
	return slices.ContainsFunc(ev.paths(v.Args[0]), func(p path) bool {
		return p.IsUnderRoot() || isParam(p) && p.Head.Fields == "" && ev.isGivenRooted(p.Head.Param)
	})
}

// isGivenRooted reports whether a call in another function of the package passes a path under a root for a parameter.
func (b *body) isGivenRooted(param int) bool {
	return slices.ContainsFunc(b.callsOf(b.OwnerOf(param)), func(m mention) (rooted bool) {
		m.fn.attempt(func() {
			caller := m.fn.body()
			if c := caller.callTo(m.call); c != nil && caller != b && len(c.args(param)) == 1 {
				rooted = slices.ContainsFunc(caller.eval.paths(caller.Value(c.args(param)[0])), path.IsUnderRoot)
			}
		})
		return rooted
	})
}

// strangers returns the text that enters the program at e.
func strangers(source catalog.Source, e ast.Expr) taint {
	if who, ok := storedBy[source]; ok {
		return symbolic.ChosenBy(who | symbolic.Unknown)
	}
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

// sourceCall describes the result of a call that gives a stranger's text.
func (ev *evaluator) sourceCall(v *flow.Value) taint {
	does := ev.about(v).does
	t := strangersFrom(does.Source, v.Call, v.Func.Pkg())
	switch {
	case does.Transfer == catalog.LastElement:
		return t.Element()
	case does.Transfer == catalog.CleansPath:
		return t.Closed(symbolic.Climbing)
	case does.Router != 0:
		name, _ := v.Args[len(v.Args)-1].Text()
		closed, byDefault := ev.pkg.routes.Closed(does.Router, name)
		if t = t.Closed(closed); byDefault {
			t = t.Plus(strangers(catalog.Route, v.Call))
		}
	}
	return t
}

// sourceParam says where the value of a parameter comes from, if a stranger supplies it.
func (ev *evaluator) sourceParam(v *flow.Value) catalog.Source {
	if declared := ev.pkg.variables[v.Var]; declared != nil && declared.Source {
		return catalog.Declared
	}
	owner := ev.OwnerOf(v.Index)
	if owner == ev.Decl {
		return ev.pkg.sources.Param(ev.fn.asHandler(ev.callsOf(owner) == nil), v.Var)
	}
	// A literal is a handler unless all its calls are in sight.
	return ev.pkg.sources.Param(sources.Function{Signature: ev.Signature(owner), Unseen: true, HandedOn: len(ev.callsOf(owner)) == 0}, v.Var)
}

// asHandler describes how a declared function may be called.
func (fn *function) asHandler(unseen bool) sources.Function {
	sig := fn.object.Signature()
	isPublished := len(fn.pkg.published) > 0 && sig.Recv() != nil && slices.Contains(fn.pkg.published, catalog.TypeName(sig.Recv().Type()))
	return sources.Function{Signature: sig, Exported: fn.object.Exported(), Published: isPublished, Unseen: unseen, HandedOn: fn.isValue()}
}

// isValue reports whether the package hands the function to other code.
func (fn *function) isValue() bool {
	return slices.ContainsFunc(fn.pkg.mentionsOf(fn.object), func(m mention) bool { return m.call == nil })
}

// meetsStrangers reports whether a stranger's text may enter the function other than from its callers.
func (fn *function) meetsStrangers() bool { return fn.mayDecode() || fn.takesSource() }

// takesSource reports whether a parameter of the function may be a stranger's.
func (fn *function) takesSource() bool {
	if fn.object == nil {
		return false
	}
	handler := fn.asHandler(true)
	return slices.ContainsFunc(flow.Params(handler.Signature), func(v *types.Var) bool { return fn.pkg.sources.Param(handler, v) != "" })
}

// mayDecode reports whether the function, or one that it calls, reads a source or
// decodes data. Only then can a result or a parameter that is not text hold a stranger's.
// What a dependency fetches for itself is its own business.
func (fn *function) mayDecode() bool {
	return !fn.pkg.IsDependency() && fn.decodes.get(func() bool {
		fn.pkg.descend()
		defer fn.pkg.ascend()
		return fn.readsSource || fn.anyCall(func(call staticCall) bool {
			decodes := call.does.Fills != 0 || call.does.Transfer == catalog.Decodes
			readsOwnContext := call.does.Role == catalog.ReadsContext && len(fn.pkg.contexts) > 0
			if call.does.Source != "" || decodes || readsOwnContext || fn.pkg.marksOf(call.object).source {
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
				if symbolic.TaintOf(r.Paths).By&(symbolic.Stranger|symbolic.Stored) != 0 {
					return true
				}
			}
			return len(s.fact.Fills) > 0
		})
	})
}
