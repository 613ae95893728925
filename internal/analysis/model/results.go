package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// mayReturnPath reports whether a result is worth summarising: text, a wrapper
// type, a struct that may keep text from a parameter, or decoded data.
func (r *routine) mayReturnPath(index int) bool {
	sig := r.signature()
	t := sig.Results().At(index).Type()
	switch {
	case typekind.MayHoldPath(t), typekind.IsFile(t), typekind.WrapsText(t), typekind.IsIterator(typekind.SignatureOf(t)) && typekind.TakesText(typekind.SignatureOf(typekind.SignatureOf(t).Params().At(0).Type())):
		return true
	case typekind.HasTextField(t) && (flow.StructOf(t).NumFields() == 1 || typekind.TakesText(sig) || r.fn.mayJoinInto(t)):
		return true
	}
	isPlainFunc := typekind.SignatureOf(t) != nil && !typekind.IsIterator(typekind.SignatureOf(t))
	mayBeData := !typekind.IsNumeric(t) && !flow.IsError(t) && !isPlainFunc
	return mayBeData && (r.declared().source || r.fn.mayDecode())
}

// mayJoinInto reports whether the function joins paths and returns another package's struct, or only passes such a result on.
func (fn *function) mayJoinInto(result types.Type) bool {
	if fn.object == nil || fn.pkg.IsDependency() || flow.StructOf(result).Field(0).Pkg() == fn.pkg.Pass.Pkg {
		return false
	}
	return len(fn.calls) == 1 || fn.anyCall(func(call staticCall) bool { return call.does.Transfer == catalog.JoinsPath })
}

func (r *routine) summariseResults() {
	for index := range r.signature().Results().Len() {
		if !r.mayReturnPath(index) {
			continue
		}
		b := r.fn.body()
		var paths []path
		for _, ret := range r.tellingReturns(index) {
			v := b.Returned(ret, index)
			if typekind.IsFile(r.signature().Results().At(index).Type()) {
				paths = append(paths, symbolic.Map(b.eval.openedWith(v), path.Portable)...)
				continue
			}
			for _, p := range b.prover.refined(v, ret) {
				// A caller that holds an interface cannot see which field this is.
				if field := b.pkg.fieldAtHead(p); field != nil && !p.Head.IsRoot && len(p.Steps) == 0 && b.pkg.holdsFixedNames(field) {
					p.Head = symbolic.Origin{Text: p.Head.Text}
				}
				paths = append(paths, r.guardedResult(p, v, ret).Portable())
			}
		}
		// The empty string stands for failure, and callers do not go on with it.
		if slices.ContainsFunc(paths, path.IsBuilt) {
			paths = slices.DeleteFunc(paths, path.IsEmpty)
		}
		paths = r.markingWorkingDirs(symbolic.Union(paths), index)
		r.Results = append(r.Results, Result{index, r.declared().result(r.fn.object, paths), r.wrappedJoin(index)})
	}
}

// tellingReturns leaves out a return that fails with a value which success returns too.
// It may come before the value's guard, but callers do not go on with it.
func (r *routine) tellingReturns(index int) []*ast.ReturnStmt {
	b, results := r.fn.body(), r.signature().Results()
	returns := b.Returns(r.node)
	if !flow.IsError(results.At(results.Len() - 1).Type()) {
		return returns
	}
	fails := func(ret *ast.ReturnStmt) bool {
		if len(ret.Results) != results.Len() || b.Info.Types[ret.Results[len(ret.Results)-1]].IsNil() {
			return false
		}
		if !b.prover.mayGive(b.Returned(ret, results.Len()-1), true) {
			return true
		}
		test, ok := b.Parent(b.Parent(ret)).(*ast.IfStmt)
		if !ok || test.Body != b.Parent(ret) {
			return false
		}
		cond, ok := test.Cond.(*ast.BinaryExpr)
		return ok && cond.Op == token.NEQ && flow.IsError(b.Info.TypeOf(cond.X)) && b.Info.Types[cond.Y].IsNil()
	}
	onSuccess := map[flow.ID]bool{}
	for _, ret := range returns {
		if !fails(ret) {
			onSuccess[b.ID(b.Returned(ret, index))] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(returns), func(ret *ast.ReturnStmt) bool {
		return fails(ret) && onSuccess[b.ID(b.Returned(ret, index))]
	})
}

// guardedResult notes on a returned path that the routine has resolved it.
func (r *routine) guardedResult(p path, v *flow.Value, ret ast.Node) path {
	if p.Guard() != symbolic.Unguarded {
		return r.fn.body().grader.asResolvedAt(p, ret)
	} else if p.IsEmpty() || !r.fn.mayGuard() && !r.walksLinks() {
		return p
	}
	guard := r.fn.body().grader.at(v, ret).guard
	if guard == symbolic.Linkless && !p.IsBuilt() && p.Taint().Who(symbolic.Leaving) == 0 {
		guard = symbolic.Verified // a test of the text has done the comparing
	}
	if !p.IsBuilt() {
		// Without a Join, only a comparison shows that the path is meant to stay somewhere.
		if guard != symbolic.Miscompared && !guard.StopsClimbing() {
			return p
		}
		return p.Then(step{Op: symbolic.Checked, Guard: guard})
	}
	if guard == symbolic.Unguarded && r.walksLinks() {
		if guard = symbolic.Linkless; p.Tail().Open[symbolic.Up].OnlyParams() == 0 {
			guard = symbolic.Verified
		}
	}
	for _, g := range (summarised{local: r}).guards() {
		if guard == symbolic.Unguarded && p.Tail().Whole&symbolic.Param(g.Param) != 0 {
			guard = g.Guard
		}
	}
	if guard == symbolic.Unguarded {
		return p
	}
	return p.Then(step{Op: symbolic.Checked, Guard: guard})
}

// tells reports whether a result says more than that it is some variable text.
func (r Result) tells() bool {
	return slices.ContainsFunc(r.Paths, func(p path) bool {
		t := p.Taint()
		return p.IsBuilt() || p.Head.IsRoot || t.By&^symbolic.Unknown != 0 || t.Has(symbolic.Resolved)
	}) || !symbolic.TaintOf(r.Paths).Has(symbolic.Variable)
}

// onlyPath returns the path that a function gives as its first result, if there is just one.
func onlyPath(results []Result) (path, bool) {
	if len(results) != 1 || results[0].Index != 0 || len(results[0].Paths) != 1 {
		return path{}, false
	}
	p := results[0].Paths[0]
	return p, p.In == "" && !p.Head.Inexact
}
