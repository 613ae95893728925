package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// mayGive reports whether a returned bool can be outcome, or a returned error can be nil.
func (pr *prover) mayGive(v *flow.Value, outcome bool) bool {
	return pr.mayGiveUnless(v, outcome, func(*flow.Value) bool { return false })
}

// mayGiveUnless is mayGive, where the errors that fails picks are taken not to be nil.
func (pr *prover) mayGiveUnless(v *flow.Value, outcome bool, fails func(*flow.Value) bool) bool {
	if name, ok := v.Expr.(*ast.Ident); ok && flow.IsError(v.Type) && v.Kind != flow.Const && pr.holds(notNil, pr.ID(v), name) {
		return false
	}
	return slices.ContainsFunc(v.Leaves(), func(leaf *flow.Value) bool {
		switch {
		case leaf.Kind == flow.Const && leaf.Const != nil:
			return typekind.IsNumeric(v.Type) && (leaf.Const.String() == "true") == outcome
		case typekind.IsNumeric(leaf.Type):
			return true
		case leaf.Kind == flow.Global, leaf.Kind == flow.Composite, fails(leaf):
			return false
		case leaf.Kind != flow.Call:
			return true
		case pr.about(leaf).does.Role == catalog.MakesError, leaf.Type != nil && !types.IsInterface(leaf.Type):
			return false
		}
		// A wrapper such as errors.Wrap gives nil for nil. One that is given its own result, in a loop, is not followed.
		return !pr.pkg.alwaysFails(leaf.Func) || slices.ContainsFunc(leaf.Args, func(arg *flow.Value) bool {
			mayRecur := pr.InLoop(leaf.Call) && leaf != v || pr.HasGoto()
			return flow.IsError(arg.Type) && (mayRecur || pr.mayGiveUnless(arg, outcome, fails))
		})
	})
}

func (pkg *pkgState) alwaysFails(object *types.Func) bool {
	s, ok := pkg.summaryOf(object)
	return ok && s.vets().Fails
}

// alwaysFails reports whether a function only makes an error, or wraps the ones that it is given.
func (r *routine) alwaysFails() bool {
	if !r.endsInNewError() {
		return false
	}
	pr := r.fn.body().prover
	isGiven := func(v *flow.Value) bool { return v.Kind == flow.Param && flow.IsError(v.Type) }
	var givenNil []flow.Gate
	for _, gates := range pr.gatesOf(notNil) {
		for _, g := range gates {
			if test, ok := g.Node.(*ast.BinaryExpr); ok && isGiven(g.value.Plain()) && pr.Info.Types[test.Y].IsNil() {
				givenNil = append(givenNil, flow.Gate{Node: test, Branch: true, Outcome: !g.Outcome})
			}
		}
	}
	return !slices.ContainsFunc(pr.Returns(r.node), func(ret *ast.ReturnStmt) bool {
		return !pr.Passes(ret, givenNil) && pr.mayGiveUnless(pr.Returned(ret, 0), true, isGiven)
	})
}

// endsInNewError cheaply tells the functions whose last statement returns an error that it makes.
func (r *routine) endsInNewError() bool {
	list, pkg := flow.Body(r.node).List, r.fn.pkg
	if len(list) == 0 {
		return false
	}
	ret, ok := list[len(list)-1].(*ast.ReturnStmt)
	if !ok || len(ret.Results) != 1 {
		return false
	}
	made := pkg.Info.Types[ret.Results[0]]
	if call, ok := ret.Results[0].(*ast.CallExpr); ok && made.Type != nil && types.IsInterface(made.Type) {
		callee := flow.Callee(pkg.Info, call)
		return pkg.known(callee).does.Role == catalog.MakesError || pkg.alwaysFails(callee)
	}
	return made.Type != nil && !made.IsNil() && !types.IsInterface(made.Type)
}
