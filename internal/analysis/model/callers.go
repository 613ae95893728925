package model

import (
	"go/ast"
	"slices"
)

// asCalled replaces the parameters in t by what callers are seen to pass.
func (ev *evaluator) asCalled(t Taint) Taint {
	out := Taint{Traits: t.Traits, Raw: t.Raw &^ t.Params}
	for param := range t.Params.all {
		if given := ev.givenTo(param); given.varies() {
			out = out.with(given.Traits)
			if raw := t.Raw & paramBit(param); raw != 0 && given.has(variable) {
				out = out.plus(Taint{Traits: fromCaller, Raw: raw})
			}
		}
	}
	return out
}

// givenTo describes what a parameter can be, if all of its function's callers are in sight.
func (ev *evaluator) givenTo(param int) Taint {
	x, v := ev.fn.pkg.indexed, ev.Params[param]
	unknown := Taint{Traits: anything}
	owner := ev.Defs(v)[0].Node
	if owner == ev.Decl && ev.fn.object.Exported() {
		return unknown
	}
	if t, ok := x().params[v]; ok {
		return t
	}
	x().params[v] = unknown
	calls := ev.callsOf(owner)
	if len(calls) == 0 {
		return unknown
	}
	var t Taint
	for _, o := range calls {
		given := unknown
		o.fn.attempt(func() {
			caller := o.fn.evaluator()
			if c := caller.callTo(o.expr.(*ast.CallExpr)); c != nil {
				passed := c.argTaint(param)
				if caller == ev {
					passed.Params &^= paramBit(param) // handed on to itself
				}
				given = caller.asCalled(passed)
			}
		})
		if t.Traits |= given.Traits & (anything | listed); t.has(nested) {
			t = unknown
			break
		}
	}
	x().params[v] = t
	return t
}

// callsOf returns every call of a function, or nil if some are out of sight.
func (ev *evaluator) callsOf(fn ast.Node) []occurrence {
	var calls []occurrence
	if lit, ok := fn.(*ast.FuncLit); ok {
		for _, call := range ev.CallsOf(lit) {
			calls = append(calls, occurrence{fn: ev.fn, expr: call})
		}
		return calls
	}
	x := ev.fn.pkg.indexed()
	calls = x.callers[ev.fn.object]
	// A constant in main is as often a stand-in for input as it is the real name.
	hidden := func(o occurrence) bool { return o.expr == nil || o.fn.object != nil && o.fn.object.Name() == "main" }
	onlyItself := !slices.ContainsFunc(calls, func(o occurrence) bool { return o.fn != ev.fn })
	if x.abstract[ev.fn.object.Name()] || onlyItself || slices.ContainsFunc(calls, hidden) {
		return nil
	}
	return calls
}
