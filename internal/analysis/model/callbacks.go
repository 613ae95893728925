package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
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
		if fn.object == nil || len(pkg.mentions[fn.object]) == 0 {
			continue
		}
		for i, param := range flow.Params(fn.object.Signature()) {
			isCallOfIt := func(call staticCall) bool { return pkg.pass.TypesInfo.Uses[lastName(call.Fun)] == param }
			if sig := signatureOf(param.Type()); sig == nil || !takesText(sig) || !fn.anyCall(isCallOfIt) {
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
	if param >= len(params) || seen[params[param]] || len(seen) >= maxTargets {
		return nil
	}
	seen[params[param]] = true
	for _, m := range fn.pkg.mentions[fn.object] {
		if m.call == nil {
			continue
		}
		if operands := flow.Operands(fn.pkg.pass.TypesInfo, m.call); len(operands) == len(params) {
			m.fn.attempt(func() { sinks = append(sinks, m.fn.body().sinksOfCallback(operands[param], seen)...) })
		}
		if len(sinks) >= maxSinks {
			break
		}
	}
	return sinks
}

func (b *body) sinksOfCallback(e ast.Expr, seen map[*types.Var]bool) (sinks []Sink) {
	for _, leaf := range b.Value(e).Leaves() {
		switch {
		case leaf.Kind == flow.Closure:
			r := b.fn.routine(leaf.Expr)
			sinks = append(sinks, renumbered(summarised{local: r}.sinks(), r.firstParam(), r.signature())...)
		case leaf.Kind == flow.Param && b.fn.object != nil:
			sinks = append(sinks, b.fn.sinksPassedFor(leaf.Index, seen)...)
		case leaf.Kind == flow.Unknown && namedFunc(b.Info, leaf.Expr) != nil:
			object, sig := namedFunc(b.Info, leaf.Expr), signatureOf(b.Info.TypeOf(leaf.Expr))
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
		if head.Kind != symbolic.Parameter || head.Fields != "" || i < 0 || i >= sig.Params().Len() || s.Inner != anyBoundary || s.Path.Tail().Varies() {
			continue
		}
		p := paramPath(i, sig.Params().At(i)).Closed(head.Taint.ClosedWays())
		p.Steps = s.Path.Steps
		own = append(own, Sink{Op: s.Op, Write: s.Write, Follow: s.Follow, AsRoot: s.AsRoot, Seen: s.Seen, Path: p, local: true})
	}
	return own
}

// throughCallback lists the arguments of a call that reach the sinks of a callback. Only a name that the function
// joins itself counts, as each caller has a callback of its own. One from a listing does not: the callback may pass links over.
func (b *body) throughCallback(call staticCall) []*candidate {
	param := b.Local(call.Fun)
	if param == nil || b.pkg.variable(param).callback == nil {
		return nil
	}
	summary, h := b.pkg.variable(param).callback, &helperCall{staticCall: call}
	if c := b.bind(call.CallExpr, summarised{fact: summary}, signatureOf(param.Type()), call.Args); c != nil {
		h.add(c, slices.Clone(summary.Sinks))
	}
	lacksName := func(p path) bool {
		return !slices.ContainsFunc(p.Steps, func(s step) bool { return s.Taint.Varies() && !s.Taint.Has(symbolic.Listed) })
	}
	for _, c := range h.candidates {
		for i := range c.uses {
			c.uses[i].paths = slices.DeleteFunc(c.uses[i].paths, lacksName)
		}
	}
	return slices.DeleteFunc(h.candidates, func(c *candidate) bool {
		return !slices.ContainsFunc(c.uses, func(u use) bool { return len(u.paths) > 0 })
	})
}
