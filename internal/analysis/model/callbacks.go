package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// This file follows a path into the functions that the package passes for a parameter:
//
//	func each(dir, name string, visit func(string) error) error { return visit(filepath.Join(dir, name)) }
//
//	each(dir, name, os.Remove)

// findCallbacks notes what is done by the callbacks that functions call, and returns those functions.
// A caller is judged by its helper, so its callbacks can only be looked at once both have been.
func (pkg *pkgState) findCallbacks() (callers []*function) {
	for _, fn := range pkg.functions {
		if fn.object == nil || len(pkg.mentionsOf(fn.object)) == 0 {
			continue
		}
		for i, param := range flow.Params(fn.object.Signature()) {
			isCallOfIt := func(call staticCall) bool { return pkg.Info.Uses[flow.LastName(call.Fun)] == param }
			if sig := typekind.SignatureOf(param.Type()); sig == nil || !typekind.TakesText(sig) || !fn.anyCall(isCallOfIt) {
				continue
			}
			if sinks := fn.sinksPassedFor(i, map[*types.Var]bool{}); sinks != nil {
				pkg.variable(param).callback, fn.hasCallback = &Summary{Sinks: sinks}, true
			}
		}
		if fn.hasCallback {
			callers = append(callers, fn)
		}
	}
	return callers
}

// sinksPassedFor returns the sinks of the functions that calls give a parameter, in terms of their own parameters.
func (fn *function) sinksPassedFor(param int, seen map[*types.Var]bool) (sinks []Sink) {
	params := flow.Params(fn.object.Signature())
	if param >= len(params) || seen[params[param]] {
		return nil
	}
	seen[params[param]] = true
	for _, m := range fn.pkg.mentionsOf(fn.object) {
		if m.call == nil {
			continue
		}
		if operands := flow.Operands(fn.pkg.Info, m.call); len(operands) == len(params) {
			m.fn.attempt(func() { sinks = append(sinks, m.fn.body().sinksOfCallback(operands[param], seen)...) })
		}
	}
	return distinct(sinks)
}

func (b *body) sinksOfCallback(e ast.Expr, seen map[*types.Var]bool) (sinks []Sink) {
	for _, leaf := range b.Value(e).Leaves() {
		switch {
		case leaf.Kind == flow.Composite && flow.StructOf(leaf.Type) == nil && len(leaf.Args) > 0: // a table
			for _, element := range leaf.Args {
				if typekind.SignatureOf(element.Type) != nil {
					sinks = append(sinks, b.sinksOfCallback(element.Expr, seen)...)
				}
			}
		case leaf.Kind == flow.Closure:
			r := b.fn.routine(leaf.Expr)
			sinks = append(sinks, renumbered(summarised{local: r}.sinks(), r.firstParam(), r.signature())...)
		case leaf.Kind == flow.Param && b.fn.object != nil:
			sinks = append(sinks, b.fn.sinksPassedFor(leaf.Index, seen)...)
		case leaf.Kind == flow.Unknown && flow.NamedFunc(b.Info, leaf.Expr) != nil:
			object, sig := flow.NamedFunc(b.Info, leaf.Expr), typekind.SignatureOf(b.Info.TypeOf(leaf.Expr))
			if s, ok := b.pkg.summaryOfValue(object); ok && sig != nil {
				// A method value has its receiver already.
				sinks = append(sinks, renumbered(s.sinks(), len(flow.Params(object.Signature()))-sig.Params().Len(), sig)...)
			}
		}
	}
	return sinks
}

// renumbered returns the sinks that depend on just one of a signature's parameters, which are counted from first.
func renumbered(sinks []Sink, first int, sig *types.Signature) (own []Sink) {
	for _, s := range sinks {
		head, i := s.Path.Head, s.Path.Head.Param-first
		isOwnParam := s.isOfParam() && 0 <= i && i < sig.Params().Len()
		if !isOwnParam || s.Inner != anyBoundary || s.Path.Tail().Varies() {
			continue
		}
		p := paramPath(i, sig.Params().At(i)).Closed(head.Taint.ClosedWays())
		p.Steps = s.Path.Steps
		own = append(own, Sink{Op: s.Op, Write: s.Write, Follow: s.Follow, AsRoot: s.AsRoot, Seen: s.Seen, Kept: s.Kept, Path: p, local: true})
	}
	return own
}

// throughCallback lists the arguments of a call that reach the sinks of a callback. Only a name that the function
// joins itself counts, as each caller has a callback of its own. For the others, see callbackSinks.
func (b *body) throughCallback(call staticCall) []*candidate {
	param := b.Local(call.Fun)
	if param == nil || b.pkg.variable(param).callback == nil {
		return nil
	}
	summary, h := b.pkg.variable(param).callback, &helperCall{staticCall: call}
	if c := b.bind(call.CallExpr, summarised{fact: summary}, typekind.SignatureOf(param.Type()), call.Args); c != nil {
		h.add(c, slices.Clone(summary.Sinks))
	}
	for _, c := range h.candidates {
		for i := range c.uses {
			c.uses[i].paths = slices.DeleteFunc(c.uses[i].paths, lacksOwnName)
		}
	}
	return slices.DeleteFunc(h.candidates, func(c *candidate) bool {
		return !slices.ContainsFunc(c.uses, func(u use) bool { return len(u.paths) > 0 })
	})
}

func lacksOwnName(p path) bool {
	return !slices.ContainsFunc(p.Steps, func(s step) bool { return s.Taint.Varies() && !s.Taint.Has(symbolic.Listed) })
}

// A Callback says that a function calls one of its parameters with a path.
type Callback struct {
	Param, Arg int
	Path       symbolic.Path
}

func (r *routine) summariseCalls() {
	for i, param := range flow.Params(r.signature()) {
		sig := typekind.SignatureOf(param.Type())
		if sig == nil || !slices.ContainsFunc(flow.Params(sig), func(v *types.Var) bool { return typekind.WrapsText(v.Type()) }) {
			continue
		}
		b := r.fn.body()
		byArg := make([][]path, sig.Params().Len())
		for _, use := range b.Uses(param) {
			if call, ok := b.Parent(use).(*ast.CallExpr); ok {
				b.gatherCalls(byArg, call, use)
			}
		}
		for arg, paths := range byArg {
			for _, p := range symbolic.Union(symbolic.Map(paths, path.Portable)) {
				if p.In == "" && (p.HasVariableName() || p.Head.Kind == symbolic.Parameter) {
					r.Calls = append(r.Calls, Callback{r.firstParam() + i, arg, p})
				}
			}
		}
	}
}

// gatherCalls adds the paths that a callback gets from a call of it, or from a call that it is passed to.
func (b *body) gatherCalls(byArg [][]path, call *ast.CallExpr, callback ast.Expr) {
	if call.Fun == callback {
		for i, arg := range call.Args[:min(len(call.Args), len(byArg))] {
			if !typekind.WrapsText(b.Info.TypeOf(arg)) {
				continue
			}
			for _, p := range b.guardedPaths(b.Value(arg), call) {
				byArg[i] = append(byArg[i], p.MapSteps(func(s step) step {
					if s.Entry != 0 && len(call.Args) > 1 {
						s.Taint = taint{} // the callback gets the entry too, and may pass links over
					}
					return s
				}))
			}
		}
	} else if c := b.callTo(call); c != nil {
		for _, inner := range c.callbacks() {
			if slices.Contains(c.args(inner.Param), callback) && inner.Arg < len(byArg) {
				byArg[inner.Arg] = append(byArg[inner.Arg], c.restated([]path{inner.Path}, "")...)
			}
		}
	}
}

// callbackSinks returns what the functions that a call passes do with the callee's paths, as sinks of the callee:
//
//	retry(os.RemoveAll, p)
func (c *boundCall) callbackSinks() (sinks []Sink) {
	for _, call := range c.callbacks() {
		args := c.args(call.Param)
		if len(args) != 1 || c.local != nil && !c.isLiteral() && !lacksOwnName(call.Path) {
			continue // reported where the callee calls it
		}
		for _, s := range c.caller.sinksOfCallback(args[0], map[*types.Var]bool{}) {
			if s.Path.Head.Param == call.Arg {
				s.Path = call.Path.Closed(s.Path.Head.Taint.ClosedWays()).ThenAll(s.Path.Steps)
				s.local = false
				sinks = append(sinks, s)
			}
		}
	}
	return sinks
}

// heldSinks returns the sinks of the functions that a field or a package's variable holds, if they are not bound one by one.
func (pkg *pkgState) heldSinks(held *types.Var) *Summary {
	known := pkg.variable(held)
	if known.funcs != nil {
		return known.funcs
	}
	known.funcs = new(Summary)
	sig := typekind.SignatureOf(typekind.ElementOf(held.Type()))
	if named := len(pkg.StoredFuncs(held)); sig == nil || !typekind.TakesText(sig) || 0 < named && named <= maxTargets {
		return known.funcs
	}
	var sinks []Sink
	seen := map[*types.Var]bool{}
	for _, s := range pkg.storesTo(held) {
		if s.expr != nil {
			s.fn.attempt(func() { sinks = append(sinks, s.fn.body().sinksOfCallback(s.expr, seen)...) })
		}
	}
	known.funcs.Sinks = distinct(sinks)
	return known.funcs
}

// furtherSinks returns the sinks of those implementations of a method that are too many to bind one by one.
func (pkg *pkgState) furtherSinks(method *types.Func) []Sink {
	known, all := pkg.known(method), pkg.Implementers(method)
	if known.further != nil || len(all) <= maxTargets || !typekind.TakesText(method.Signature()) {
		return known.further
	}
	known.further = []Sink{}
	var sinks []Sink
	for _, object := range all[maxTargets:] {
		fn := pkg.byObject[object]
		for _, s := range (summarised{local: fn.routine(fn.decl)}).sinks() {
			if head := s.Path.Head; head.Kind != symbolic.Parameter || head.Param == 0 {
				s.Path.Head = symbolic.Origin{Text: "its root"}
			}
			sinks = append(sinks, s)
		}
	}
	known.further = append(known.further, distinct(sinks)...)
	return known.further
}

// distinct drops the sinks that repeat another. Past maxSinks their steps are not told apart.
func distinct(sinks []Sink) (kept []Sink) {
	for _, s := range sinks {
		if len(kept) >= maxSinks {
			s.Path = s.Path.Summed()
		}
		if !slices.ContainsFunc(kept, func(k Sink) bool { return k.sameUse(s) && k.Path.SameAs(s.Path) }) {
			kept = append(kept, s)
		}
	}
	return kept
}
