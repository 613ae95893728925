package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// mayReturnPath reports whether a result is worth summarising: text, a wrapper
// type, or a struct in which text from a parameter may be parked.
func mayReturnPath(sig *types.Signature, index int) bool {
	t := sig.Results().At(index).Type()
	if fields := StructOf(t); fields != nil && !isSupport(t) && (fields.NumFields() == 1 || takesText(sig)) {
		return slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return flow.IsText(f.Type()) || isSupport(f.Type()) })
	}
	return holdsText(t)
}

func (r *routine) summariseResults() {
	sig := r.signature()
	for index := range sig.Results().Len() {
		if !mayReturnPath(sig, index) {
			continue
		}
		ev := r.fn.evaluator()
		var paths []Path
		for _, ret := range r.tellingReturns(index) {
			v := ev.Returned(ret, index)
			for _, p := range ev.refined(ev.paths(v), v, ret) {
				paths = append(paths, r.guardedResult(p, v, ret).portable())
			}
		}
		// The empty string stands for failure, and callers do not go on with it.
		if slices.ContainsFunc(paths, Path.built) {
			paths = slices.DeleteFunc(paths, Path.IsEmpty)
		}
		r.Results = append(r.Results, Result{index, r.markingWorkingDirs(union(paths), index)})
	}
}

// tellingReturns leaves out a return that fails with a value which success returns too.
// It may come before the value's guard, but callers do not go on with it.
func (r *routine) tellingReturns(index int) []*ast.ReturnStmt {
	ev, results := r.fn.evaluator(), r.signature().Results()
	returns := ev.Returns(r.node)
	if !flow.IsError(results.At(results.Len() - 1).Type()) {
		return returns
	}
	fails := func(ret *ast.ReturnStmt) bool {
		test, ok := ev.Parent(ev.Parent(ret)).(*ast.IfStmt)
		if !ok || test.Body != ev.Parent(ret) || len(ret.Results) != results.Len() || ev.Info.Types[ret.Results[len(ret.Results)-1]].IsNil() {
			return false
		}
		cond, ok := test.Cond.(*ast.BinaryExpr)
		return ok && cond.Op == token.NEQ && flow.IsError(ev.Info.TypeOf(cond.X)) && ev.Info.Types[cond.Y].IsNil()
	}
	onSuccess := map[flow.ID]bool{}
	for _, ret := range returns {
		if !fails(ret) {
			onSuccess[ev.ID(ev.Returned(ret, index))] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(returns), func(ret *ast.ReturnStmt) bool {
		return fails(ret) && onSuccess[ev.ID(ev.Returned(ret, index))]
	})
}

// guardedResult notes on a returned path that the routine has resolved it.
func (r *routine) guardedResult(p Path, v *flow.Value, ret ast.Node) Path {
	if !p.built() || p.guard() != unguarded {
		return p
	}
	guard := r.fn.evaluator().guardOfResult(v, ret)
	if guard == unguarded && r.walksLinks() {
		if guard = uncompared; p.tail().Raw == 0 {
			guard = verified
		}
	}
	for _, g := range (callee{local: r}).guards() {
		if guard == unguarded && g.Guard != accepted && p.tail().Params&paramBit(g.Param) != 0 {
			guard = g.Guard
		}
	}
	if guard == unguarded {
		return p
	}
	return p.then(Step{Op: Checked, Guard: guard})
}

// tells reports whether a result says more than that it is some variable text.
func (r Result) tells() bool {
	return slices.ContainsFunc(r.Paths, func(p Path) bool {
		t := p.taint()
		return p.built() || p.Head.IsRoot || p.Head.Kind == parameter || t.Raw != 0 || t.has(untrusted|resolved)
	}) || !taintOf(r.Paths).has(variable)
}
