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

// This file is the callee's side of a root that is carried between packages. See carry.go for the caller's.
// The exported function keeps its signature and its behaviour, and a variant takes over its body:
//
//	func New(name string) (*File, error) { return NewRooted(rooted.Unconfined(name)) }
//	func NewRooted(name rooted.Path) (*File, error) { ... }
//
//	func File(key string) string { return FileRooted(key).String() }
//	func FileRooted(key string) rooted.Path { ... }

// An Offer is a variant for the callers of one parameter.
type Offer struct {
	For     rewrite.Parameter
	Variant *rewrite.Variant
}

// asked is a parameter of this package that another would like to give a path, or a result that it would like as one.
type asked struct {
	rewrite.Parameter
	decl  *ast.FuncDecl
	place *types.Var
}

// attemptOffers returns the attempts for the parameters that the host asks for, and the offers that need none.
// fixes holds the attempts for the package's own findings.
func (p *Planner) attemptOffers(wanted []rewrite.Parameter, fixes []*attempt) (attempts []*attempt, earlier []Offer) {
	if len(wanted) == 0 {
		return nil, nil
	}
	fixed := newWeb()
	for _, a := range fixes {
		a.addTo(fixed)
	}
	plain := p.rootsLeftPlain(fixed)
	for _, ask := range p.askedHere(wanted) {
		if variant := p.earlierVariant(ask); variant != nil {
			earlier = append(earlier, Offer{For: ask.Parameter, Variant: variant})
		} else if plain[ask.place] {
			continue // the variant would join those names to the path's text, and so lose its boundary
		} else if a := p.attemptOffer(ask, fixed); a != nil {
			attempts = append(attempts, a)
		}
	}
	return attempts, earlier
}

// rootsLeftPlain returns the roots under which a finding is ignored, left, or only checked.
func (p *Planner) rootsLeftPlain(fixed *web) map[any]bool {
	roots := map[any]bool{}
	for _, call := range slices.AppendSeq(slices.Collect(maps.Keys(p.reported)), maps.Keys(p.opts.Withheld)) {
		if call == nil || fixed.ops[call] || fixed.calls[call] {
			continue
		}
		for _, arg := range call.Args {
			if o := p.originFromCallers(arg); len(o.names) > 0 && fixed.carried[arg] == nil {
				for _, root := range o.roots {
					roots[root] = true
				}
			}
		}
	}
	return roots
}

// askedHere finds the parameters that the host asks for, in the functions that every build has.
func (p *Planner) askedHere(wanted []rewrite.Parameter) (found []asked) {
	for _, file := range p.Files {
		for _, decl := range file.Syntax.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || fn.Body == nil || file.Constrained() {
				continue
			}
			object := p.Info.Defs[fn.Name].(*types.Func)
			for _, want := range wanted {
				if places := placesOf(object.Signature(), want); want.Func == object.FullName() && want.Index < len(places) && isString(places[want.Index].Type()) {
					found = append(found, asked{want, fn, places[want.Index]})
				}
			}
		}
	}
	return found
}

// placesOf returns the variables that the index of a parameter counts.
func placesOf(sig *types.Signature, param rewrite.Parameter) []*types.Var {
	if param.Result {
		return slices.Collect(sig.Results().Variables())
	}
	return flow.Params(sig)
}

// attemptOffer returns how to make a parameter or a result a path, or nil. The attempt's site is no finding.
// fixed holds what the package's own fixes confine.
func (p *Planner) attemptOffer(ask asked, fixed *web) *attempt {
	a := &attempt{site: &model.Site{File: p.FileAt(ask.decl.Pos()).Syntax, Func: p.At(ask.decl.Pos()), Arg: ask.decl.Name}, asked: &ask}
	var way *node
	if ask.Result {
		way, a.origin = p.backward.explore(source{place: ask.place}), p.originOfResult(ask.place)
	} else {
		way = p.forward.explore(ask.place)
		a.include(func(w *web) { w.entered[ask.place] = true })
	}
	// If the names are joined where a field is filled, confining the result would close nothing.
	if !way.reaches || len(way.loose) > 0 || ask.Result && (!a.origin.hasNames() || p.isOutOfReach(a)) {
		return nil
	}
	a.starts = append(a.starts, way)
	a.include(func(w *web) { w.exported[ask.decl] = true })

	w := newWeb()
	a.addTo(w)
	m := newMigration(p, w, []*attempt{a})
	changesOldFunction := func(r Rewrite) bool { return m.addsBoundary(r) && !m.isConfinedBy(fixed, r.Node()) }
	if m.decide() != "" || !ask.Result && slices.ContainsFunc(m.rewrites, changesOldFunction) {
		return nil
	}
	return a
}

// addsBoundary reports whether a rewrite would confine even a path that comes in
// unconfined. That would change the old function, for callers that nobody has seen.
func (m *migration) addsBoundary(r Rewrite) bool {
	switch r := r.(type) {
	case Join:
		return r.Method != "Extend"
	case Concat:
		return !r.OnPath || r.Names != nil || r.Open
	case Grow:
		return m.addsBoundary(r.By)
	case Operation:
		kind := m.sinkAt(r.N).Kind
		return kind == catalog.Walk || kind == catalog.Tree || kind == catalog.Root
	case Checks:
		return true
	}
	return false
}

// isConfinedBy reports whether a build or a walk is confined without a variant: by a web, or by an earlier fix.
func (p *Planner) isConfinedBy(w *web, n ast.Node) bool {
	e, isExpr := n.(ast.Expr)
	call, _ := n.(*ast.CallExpr)
	return isExpr && (w.builds[e] || w.ops[call] || isPath(p.Info.TypeOf(e)))
}

// offerOf describes the variant that a migration gives an asked place, or returns nil if another package cannot call it.
func (m *migration) offerOf(ask *asked, home *Home) *rewrite.Variant {
	sig := m.At(ask.decl.Pos()).Signature(ask.decl)
	isUnasked := func(result *types.Var) bool { return m.places[result] && result != ask.place }
	if home == nil || home.Import == "" || m.variants[ask.decl] == nil || slices.ContainsFunc(slices.Collect(sig.Results().Variables()), isUnasked) {
		return nil
	}
	variant := &rewrite.Variant{Name: m.variants[ask.decl].name, Support: home.Import, Operations: map[int][]string{}, Unclean: ask.Result && m.mayHoldUnclean(ask.place, map[value]bool{})}
	for i, param := range flow.Params(sig) {
		if m.places[param] && m.own[param] == nil {
			variant.Operations[i] = slices.Sorted(maps.Keys(m.operationsFrom(m.forward.explore(param)).names))
		}
	}
	return variant
}

// exportedName names a variant that other packages call.
func (p *Planner) exportedName(decl *ast.FuncDecl, taken func(string) bool) string {
	return FirstFree(func(name string) bool { return !taken(name) && p.isFreeBeside(decl, name) }, decl.Name.Name+"Rooted")
}

// earlierVariant returns the variant that a function already does nothing but call, or nil.
func (p *Planner) earlierVariant(ask asked) *rewrite.Variant {
	call := p.forwardedCall(ask.decl)
	if call == nil {
		return nil
	}
	target, _ := p.bodyOf(call).(*ast.FuncDecl)
	if target == nil || !target.Name.IsExported() || (target.Recv == nil) != (ask.decl.Recv == nil) || p.FileAt(target.Pos()).Constrained() {
		return nil
	}
	old, now := p.At(ask.decl.Pos()).Signature(ask.decl), p.At(target.Pos()).Signature(target)
	params, operands := flow.Params(old), flow.Operands(p.Info, call)
	if len(operands) != len(params) || len(flow.Params(now)) != len(params) || old.Variadic() != now.Variadic() || old.Results().Len() != now.Results().Len() {
		return nil
	}
	variant := &rewrite.Variant{Name: target.Name.Name, Operations: map[int][]string{}, Earlier: true}
	for i, operand := range operands {
		if s := p.shapeOf(valueOf(operand)); s.kind == unconfined {
			operand, variant.Operations[i] = s.subject, []string{}
		}
		if p.Info.Uses[identOf(operand)] != params[i] {
			return nil
		}
	}
	for i := range old.Results().Len() {
		if result := old.Results().At(i); result != ask.place && !types.Identical(result.Type(), now.Results().At(i).Type()) {
			return nil
		}
	}
	place := placesOf(now, ask.Parameter)[ask.Index]
	support := catalog.SupportOf(place.Type())
	if support == nil {
		return nil
	}
	variant.Support = support.Type.Pkg().Path()
	variant.Unclean = ask.Result && newMigration(p, newWeb(), nil).mayHoldUnclean(place, map[value]bool{})
	return variant
}

// forwardedCall returns the call that is all of a function, but for taking the text of its results, or nil.
func (p *Planner) forwardedCall(decl *ast.FuncDecl) *ast.CallExpr {
	body := decl.Body.List
	if len(body) == 0 || len(body) > 2 {
		return nil
	}
	ret, _ := body[len(body)-1].(*ast.ReturnStmt)
	var forwarded ast.Expr
	switch first := body[0].(type) {
	case *ast.ExprStmt:
		if len(body) == 1 {
			forwarded = first.X
		}
	case *ast.ReturnStmt:
		if len(first.Results) == 1 {
			forwarded = p.withoutText(first.Results[0])
		}
	case *ast.AssignStmt:
		isReturned := func(taken, given ast.Expr) bool {
			return types.ExprString(taken) == types.ExprString(p.withoutText(given))
		}
		if ret != nil && len(first.Rhs) == 1 && slices.EqualFunc(first.Lhs, ret.Results, isReturned) {
			forwarded = first.Rhs[0]
		}
	}
	call, _ := forwarded.(*ast.CallExpr)
	return call
}
