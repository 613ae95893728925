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

// This file is the caller's side of a root that is carried between packages. See offer.go for the callee's.
//
//	atomicfile.New(filepath.Join(dir, key))   =>   atomicfile.NewRooted(rooted.Join(dir, key))
//	os.Remove(cache.File(key))                =>   cache.FileRooted(key).Remove()

// A variantCall is a call that can go to a variant, with what that was asked for.
type variantCall struct {
	*rewrite.Variant
	rewrite.Parameter
	call *ast.CallExpr
}

// ask notes that a call could use a variant for an operand or a result, and returns the one that is offered, or nil.
func (p *Planner) ask(call *ast.CallExpr, index int, isResult bool) *variantCall {
	callee := flow.Callee(p.Info, call)
	if callee == nil || callee.Pkg() == nil || callee.Pkg() == p.Pass.Pkg || !p.inModule(callee.Pkg().Path()) || calleeIdent(call) == nil || p.takesResults(call) {
		return nil
	}
	param := rewrite.Parameter{Package: callee.Pkg().Path(), Func: callee.FullName(), Index: index, Result: isResult}
	variant := remember(p, "variant", param, func() *rewrite.Variant {
		if p.asks = append(p.asks, param); p.opts.Carrying.VariantOf == nil {
			return nil
		}
		return p.opts.Carrying.VariantOf(param)
	})
	if variant == nil {
		return nil
	}
	if object, _, _ := types.LookupFieldOrMethod(p.receiverOf(call), true, p.Pass.Pkg, variant.Name); object != nil && object.Pkg() != callee.Pkg() {
		return nil // a type that embeds the receiver has a member of that name
	}
	return &variantCall{variant, param, call}
}

// receiverOf returns the type that a call selects its method from, or an invalid type.
func (p *Planner) receiverOf(call *ast.CallExpr) types.Type {
	if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && p.Info.Selections[method] != nil {
		return p.Info.Selections[method].Recv()
	}
	return types.Typ[types.Invalid]
}

// variantTaking returns the variant that takes an argument as a path and confines all that is done with it, or nil.
func (p *Planner) variantTaking(call *ast.CallExpr, arg ast.Expr) *variantCall {
	// A callee that takes the path as a root has findings of its own, and offers a variant if it fixes those.
	isOpen := func(r model.Reach) bool {
		op := catalog.Lookup(r.Op)
		return op == nil || r.AddsNames && !r.AsRoot && op.Kind != catalog.Temp
	}
	reaches, index := p.foreign.Reaches[arg], slices.Index(flow.Operands(p.Info, call), arg)
	if index < 0 || len(reaches) == 0 || slices.ContainsFunc(reaches, isOpen) || p.returnsToDroppedWalk(call) {
		return nil
	}
	variant := p.ask(call, index, false)
	// Half a fix is no fix, as in planHandover.
	isMissed := func(r model.Reach) bool { return !variant.Earlier && !slices.Contains(variant.Operations[index], r.Op) }
	if variant == nil || slices.ContainsFunc(reaches, isMissed) {
		return nil
	}
	return variant
}

// planCarried gives a site's path to a variant of its callee in another package, and reports whether there is one.
func (p *Planner) planCarried(a *attempt) bool {
	if !isInCall(a.site) || a.site.Fields != "" {
		return false
	}
	variant := p.variantTaking(a.site.Call, a.site.Arg)
	if variant != nil {
		a.include(func(w *web) { w.carried[a.site.Arg] = variant })
	}
	return variant != nil
}

// isBuiltElsewhere reports whether v is a result in which another package has joined every variable name.
func (p *Planner) isBuiltElsewhere(v value) bool {
	call, _ := v.expr.(*ast.CallExpr)
	return p.foreign.Builders[model.CallResult{Call: call, Index: v.index}]
}

// variantReturning returns the variant that gives such a result as a path, or nil.
func (p *Planner) variantReturning(v value) *variantCall {
	root, named := p.rootOfResult(v)
	// Where it is enough to name the root again, the other package need not export more.
	isShort := named && root.Dirs == nil && isString(p.Info.TypeOf(v.expr))
	if isShort || !p.isBuiltElsewhere(v) && (!named || root.MayBePath) {
		return nil
	}
	return p.ask(v.expr.(*ast.CallExpr), v.index, true)
}

// callVariant makes a call into another package go to a variant.
func (m *migration) callVariant(variant *variantCall) {
	m.called = append(m.called, variant)
	m.rewrite(Rename{at(calleeIdent(variant.call)), variant.Name})
	for _, index := range slices.Sorted(maps.Keys(variant.Operations)) {
		m.take(valueOf(flow.Operands(m.Info, variant.call)[index]))
	}
}
