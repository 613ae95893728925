package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/trace"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// This file finds the edges that leave the package, or go through an interface or a function value.

// instanceOf returns the method that a call names, with the type arguments of its interface.
func instanceOf(info *types.Info, call staticCall) *types.Func {
	if method, ok := info.Uses[flow.LastName(call.Fun)].(*types.Func); ok {
		return method
	}
	return call.object
}

// outward finds the edges of the calls whose callees' needs are not known here, or are known by a fact.
func (t *tracer) outward(fn *function) {
	info := t.pkg.Info
	for _, call := range fn.calls {
		var callee trace.Node
		feeds, indirect := ^symbolic.Choosers(0), false
		switch {
		case call.op != nil:
		case call.isAbstract():
			if t.pkg.InModule(call.object.Pkg()) || t.mayBeOwnStore(call.object) {
				callee, feeds, indirect = trace.Method(instanceOf(info, call)), feeds&^symbolic.Param(0), !fn.mayReachSink(call)
			}
		case call.object != nil:
			if s, ok := t.pkg.summaryOf(call.object); ok && s.fact != nil && s.fact.Feeds != 0 {
				callee, feeds = trace.Node(catalog.Name(call.object)), s.fact.Feeds
			}
		case info.Types[call.Fun].IsValue() && (fn.mayDecode() || flow.StoredVar(info, call.Fun) != nil || fn.passesTextOn(call)):
			callee, indirect = t.names.Called(fn.body().Func, call.Fun), flow.StoredVar(info, call.Fun) == nil || !fn.mayReachSink(call)
		}
		if callee == "" {
			continue
		}
		operands := flow.Operands(info, call.CallExpr)
		last, known := len(operands)-1, len(t.edges)
		if call.object != nil {
			last = len(flow.Params(call.object.Signature())) - 1
		}
		for i, operand := range operands {
			if param, kind := min(i, last), info.TypeOf(operand); feeds&symbolic.Param(param) != 0 && typekind.MayHoldName(kind) && info.Types[operand].Value == nil {
				t.passed(fn.body(), operand, call.CallExpr, trace.Edge{To: trace.Operand(callee, param), Indirect: indirect})
			}
		}
		if call.isAbstract() && len(t.edges) > known {
			needs := trace.ExportedMethods(call.object.Signature().Recv().Type())
			for i := range t.edges[known:] {
				t.edges[known+i].Needs = needs
			}
		}
	}
}

// mayBeOwnStore reports whether a method of a required module's interface is worth tracing, since this
// module may implement it with files: it takes text and can fail. That leaves out loggers, which are called everywhere.
func (t *tracer) mayBeOwnStore(method *types.Func) bool {
	results := method.Signature().Results()
	return !t.pkg.IsStandard(method) && typekind.TakesText(method.Signature()) && results.Len() > 0 && flow.IsError(results.At(results.Len()-1).Type())
}

// passesTextOn reports whether a function that takes text calls one of its parameters with text, as a helper that visits a list does.
func (fn *function) passesTextOn(call staticCall) bool {
	info := fn.pkg.Info
	callee, _ := info.Uses[flow.LastName(call.Fun)].(*types.Var)
	return callee != nil && callee.Kind() == types.ParamVar && fn.object != nil && typekind.TakesText(fn.object.Signature()) &&
		slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return flow.IsText(info.TypeOf(arg)) })
}

// intoCallbacks passes the operands of a stored function on to the parameter that brought it, as a router's table does.
func (t *tracer) intoCallbacks() {
	for _, holder := range t.pkg.storedText() {
		sig := typekind.SignatureOf(typekind.ElementOf(holder.Type()))
		if sig == nil || !slices.ContainsFunc(flow.Params(sig), func(v *types.Var) bool { return typekind.MayHoldName(v.Type()) }) {
			continue
		}
		for _, s := range t.pkg.storesTo(holder) {
			if s.expr == nil {
				continue
			}
			s.fn.attempt(func() {
				flow.Walk(s.value(), map[*flow.Value]bool{}, func(v *flow.Value) bool {
					for i := 0; v.Kind == flow.Param && i < sig.Params().Len(); i++ {
						from, to := trace.Operand(trace.FuncHolder(holder), i), trace.Operand(t.names.Param(s.fn.body().Func, v.Index), i)
						t.edges = append(t.edges, trace.Edge{From: from, To: to, Indirect: true, Whole: true})
					}
					return v.Kind == flow.Choice || v.Kind == flow.Composite
				})
			})
		}
	}
}
