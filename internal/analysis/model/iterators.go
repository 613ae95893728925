package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// This file follows a path through iterators, and through the callbacks of generic code.

// yielded returns the paths and the strangers' text that a function literal yields, if it is an iterator. It then counts as a list.
func (ev *evaluator) yielded(v *flow.Value) (paths []path) {
	sig := typekind.SignatureOf(v.Type)
	if !typekind.IsIterator(sig) {
		return nil
	}
	for _, use := range ev.Uses(sig.Params().At(0)) {
		call, ok := ev.Parent(use).(*ast.CallExpr)
		if !ok || call.Fun != use {
			continue
		}
		for _, arg := range call.Args {
			value := ev.Value(arg)
			if isPath := slices.ContainsFunc(ev.paths(value), path.HasVariableName); !flow.IsError(value.Type) && (isPath || ev.taint(value).IsStrangers()) {
				paths = append(paths, ev.paths(value)...)
			}
		}
	}
	return paths
}

// yieldedBy is yielded for a named function or a method value, as in "range s.All".
func (ev *evaluator) yieldedBy(iterator *types.Func) (paths []path) {
	if s, ok := ev.pkg.summaryOf(iterator); ok {
		for _, call := range s.callbacks() {
			paths = append(paths, unbound(call.Path)...)
		}
	}
	return paths
}

// unbound returns a path of a function whose operands are not known, if it is built.
func unbound(p path) []path {
	if !p.HasVariableName() {
		return nil
	}
	p = p.MapSteps(func(s step) step {
		s.Param, s.Taint = 0, s.Taint.Detached()
		return s
	})
	p.Head = symbolic.Origin{Text: p.Head.Text, IsRoot: p.Head.IsRoot, Tree: p.Head.Tree, Taint: p.Head.Taint.Detached()}
	return []path{p}
}

// mapped returns the built paths that a generic function may take from a callback, by its type:
//
//	func Map[T, U any](list []T, f func(T) U) []U
func (ev *evaluator) mapped(v *flow.Value) (paths []path) {
	if v.Func == nil || v.Func.Signature().TypeParams().Len() == 0 || len(v.Args) != v.Func.Signature().Params().Len() {
		return nil
	}
	sig := v.Func.Signature()
	if v.Index >= sig.Results().Len() {
		return nil
	}
	element, ok := typekind.ElementOf(sig.Results().At(v.Index).Type()).(*types.TypeParam)
	for i := 0; ok && i < len(v.Args); i++ {
		if f := typekind.SignatureOf(sig.Params().At(i).Type()); f != nil && f.Results().Len() > 0 && f.Results().At(0).Type() == element {
			paths = append(paths, ev.returnedBy(v.Args[i])...)
		}
	}
	return paths
}

// returnedBy returns the built paths that a function value gives as its first result.
func (ev *evaluator) returnedBy(f *flow.Value) (paths []path) {
	for _, leaf := range f.Leaves() {
		s, ok := ev.pkg.summaryOf(flow.NamedFunc(ev.Info, leaf.Expr))
		if leaf.Kind == flow.Closure {
			s, ok = summarised{local: ev.fn.routine(leaf.Expr)}, true
		}
		if !ok || len(s.results()) == 0 || s.results()[0].Index != 0 {
			continue
		}
		for _, p := range s.results()[0].Paths {
			if leaf.Kind != flow.Closure {
				paths = append(paths, unbound(p)...)
			} else if p.HasVariableName() {
				paths = append(paths, p) // a literal shares the declaration's parameters
			}
		}
	}
	return paths
}

// visited evaluates a parameter of a literal that the library calls with the elements of a list or a box, if those are built:
//
//	slices.DeleteFunc(paths, func(p string) bool { … })
//	files.Range(func(key, p any) bool { … })
func (ev *evaluator) visited(param *flow.Value) []path {
	lit, _ := ev.OwnerOf(param.Index).(*ast.FuncLit)
	if lit == nil {
		return nil
	}
	call, ok := ev.Parent(lit).(*ast.CallExpr)
	callee := ev.aboutCall(call).object
	if !ok || callee == nil || !ev.pkg.IsStandard(callee) {
		return nil
	}
	var paths []path
	isLast := param.Index == ev.FirstParam(lit)+ev.Signature(lit).Params().Len()-1
	if box := boxVar(ev.Info, call); box != nil && ev.pkg.boxes[box] != nil && isLast && typekind.IsAny(param.Var.Type()) {
		paths = ev.pkg.boxed(box, &flow.Value{Expr: ast.NewIdent(param.Var.Name())})
	} else if callee.Pkg().Path() == "slices" && flow.IsText(param.Var.Type()) {
		paths = ev.paths(ev.Value(call.Args[0]))
	}
	if !slices.ContainsFunc(paths, path.HasVariableName) {
		return nil
	}
	return paths
}
