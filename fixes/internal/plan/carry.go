package plan

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// This file is the caller's side of a root that is carried into another package. See offer.go for the callee's.
//
//	atomicfile.New(filepath.Join(dir, key))   =>   atomicfile.NewRooted(rooted.Join(dir, key))

// parameterElsewhere returns the parameter that gets a site's path, if it belongs
// to another package of the module and all that is done with it there is known.
func (p *Planner) parameterElsewhere(site *model.Site) (rewrite.Parameter, bool) {
	callee := site.Callee
	if !isInCall(site) || site.Fields != "" || callee == nil || callee.Pkg() == nil || callee.Pkg() == p.Pass.Pkg || !p.inModule(callee.Pkg().Path()) ||
		calleeIdent(site.Call) == nil || p.takesResults(site.Call) || p.returnsToDroppedWalk(site.Call) {
		return rewrite.Parameter{}, false
	}
	// A callee that takes the path as a root has findings of its own, which its own plan decides on.
	isOpen := func(r model.Reach) bool {
		op := catalog.Lookup(r.Op)
		return op == nil || r.AddsNames && op.Kind != catalog.Temp
	}
	index := slices.Index(flow.Operands(p.Info, site.Call), p.Outermost(site.Arg))
	return rewrite.Parameter{Package: callee.Pkg().Path(), Func: callee.Origin().FullName(), Index: index},
		index >= 0 && len(site.Reaches) > 0 && !slices.ContainsFunc(site.Reaches, isOpen)
}

// planCarried gives a site's path to a variant of its callee in another package, and reports whether there is one.
func (p *Planner) planCarried(a *attempt) bool {
	param, ok := p.parameterElsewhere(a.site)
	if !ok {
		return false
	}
	p.asks[a.site] = param
	if p.opts.Carrying.VariantOf == nil {
		return false
	}
	variant := p.opts.Carrying.VariantOf(param)
	// Half a fix is no fix, as in planHandover.
	isMissed := func(r model.Reach) bool {
		return !variant.Earlier && !slices.Contains(variant.Operations[param.Index], r.Op)
	}
	if variant == nil || slices.ContainsFunc(a.site.Reaches, isMissed) {
		return false
	}
	if object, _, _ := types.LookupFieldOrMethod(p.receiverOf(a.site.Call), true, p.Pass.Pkg, variant.Name); object != nil && object.Pkg() != a.site.Callee.Pkg() {
		return false // a type that embeds the receiver has a member of that name
	}
	a.carried = true
	a.include(func(w *web) { w.carried[a.site.Call] = variant })
	return true
}

// receiverOf returns the type that a call selects its method from, or an invalid type.
func (p *Planner) receiverOf(call *ast.CallExpr) types.Type {
	if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && p.Info.Selections[method] != nil {
		return p.Info.Selections[method].Recv()
	}
	return types.Typ[types.Invalid]
}

// callVariants makes the calls into other packages go to the variants that take paths.
func (m *migration) callVariants() {
	for _, call := range inOrder(m.carried) {
		variant := m.carried[call]
		m.rewrite(Rename{at(calleeIdent(call)), variant.Name})
		for _, index := range slices.Sorted(maps.Keys(variant.Operations)) {
			m.take(valueOf(flow.Operands(m.Info, call)[index]))
		}
	}
}

// sharesPathType reports whether the variants that a web calls take the path type of a home.
func (w *web) sharesPathType(home *Home) bool {
	for _, variant := range w.carried {
		if variant.Support != home.Import {
			return false
		}
	}
	return true
}
