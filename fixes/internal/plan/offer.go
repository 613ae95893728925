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

// This file is the callee's side of a root that is carried into another package. See carry.go for the caller's.
// The exported function keeps its signature and its behaviour, and a variant takes over its body:
//
//	func New(name string) (*File, error) { return NewRooted(rooted.Unconfined(name)) }
//	func NewRooted(name rooted.Path) (*File, error) { ... }

// An Offer is a variant for the callers of one parameter.
type Offer struct {
	For     rewrite.Parameter
	Variant *rewrite.Variant
}

// asked is a parameter of this package that another would like to give a path.
type asked struct {
	rewrite.Parameter
	decl  *ast.FuncDecl
	param *types.Var
}

// attemptOffers returns the attempts for the parameters that the host asks for, and the offers that need none.
func (p *Planner) attemptOffers(wanted []rewrite.Parameter) (attempts []*attempt, earlier []Offer) {
	for _, ask := range p.askedHere(wanted) {
		if variant := p.earlierVariant(ask); variant != nil {
			earlier = append(earlier, Offer{For: ask.Parameter, Variant: variant})
		} else if a := p.attemptOffer(ask); a != nil {
			attempts = append(attempts, a)
		}
	}
	return attempts, earlier
}

// askedHere finds the parameters that the host asks for, in the functions that every build has.
func (p *Planner) askedHere(wanted []rewrite.Parameter) (found []asked) {
	for _, file := range p.Files {
		for _, decl := range file.Syntax.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || fn.Body == nil || len(wanted) == 0 || file.Constrained() {
				continue
			}
			object := p.Info.Defs[fn.Name].(*types.Func)
			for _, want := range wanted {
				if params := flow.Params(object.Signature()); want.Func == object.FullName() && want.Index < len(params) && isString(params[want.Index].Type()) {
					found = append(found, asked{want, fn, params[want.Index]})
				}
			}
		}
	}
	return found
}

// attemptOffer returns how to make a parameter a path, or nil. The attempt's site is no finding.
func (p *Planner) attemptOffer(ask asked) *attempt {
	used := p.forward.explore(ask.param)
	if !used.reaches || len(used.loose) > 0 {
		return nil
	}
	site := &model.Site{File: p.FileAt(ask.decl.Pos()).Syntax, Func: p.At(ask.decl.Pos()), Arg: ask.decl.Name}
	a := &attempt{site: site, asked: &ask, starts: []*node{used}}
	a.include(func(w *web) { w.entered[ask.param], w.exported[ask.decl] = true, true })

	w := newWeb()
	a.addTo(w)
	if m := newMigration(p, w, []*attempt{a}); m.decide() != "" || slices.ContainsFunc(m.rewrites, m.addsBoundary) {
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
		return !r.OnPath || r.Names != nil
	case Operation:
		kind := m.sinkAt(r.N).Kind
		return kind == catalog.Walk || kind == catalog.Tree || kind == catalog.Root
	case Check:
		return true
	}
	return false
}

// offerOf describes the variant that a migration gives an asked parameter, or returns nil if another package cannot call it.
func (m *migration) offerOf(ask *asked, home *Home) *rewrite.Variant {
	sig := m.At(ask.decl.Pos()).Signature(ask.decl)
	if home == nil || home.Import == "" || m.variants[ask.decl] == nil || slices.ContainsFunc(slices.Collect(sig.Results().Variables()), func(v *types.Var) bool { return m.places[v] }) {
		return nil
	}
	variant := &rewrite.Variant{Name: m.variants[ask.decl].name, Support: home.Import, Operations: map[int][]string{}}
	for i, param := range flow.Params(sig) {
		if m.places[param] && m.own[param] == nil {
			variant.Operations[i] = slices.Sorted(maps.Keys(m.operationsFrom(m.forward.explore(param))))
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
	var call *ast.CallExpr
	if body := ask.decl.Body.List; len(body) != 1 {
		return nil
	} else if ret, ok := body[0].(*ast.ReturnStmt); ok && len(ret.Results) == 1 {
		call, _ = ret.Results[0].(*ast.CallExpr)
	} else if stmt, ok := body[0].(*ast.ExprStmt); ok {
		call, _ = stmt.X.(*ast.CallExpr)
	}
	if call == nil {
		return nil
	}
	target, _ := p.bodyOf(call).(*ast.FuncDecl)
	if target == nil || !target.Name.IsExported() || (target.Recv == nil) != (ask.decl.Recv == nil) || p.FileAt(target.Pos()).Constrained() {
		return nil
	}
	old, now := p.At(ask.decl.Pos()).Signature(ask.decl), p.At(target.Pos()).Signature(target)
	params, operands := flow.Params(old), flow.Operands(p.Info, call)
	if len(operands) != len(params) || len(flow.Params(now)) != len(params) || old.Variadic() != now.Variadic() {
		return nil
	}
	variant := &rewrite.Variant{Name: target.Name.Name, Operations: map[int][]string{}, Earlier: true}
	for i, operand := range operands {
		if s := p.shapeOf(valueOf(operand)); s.kind == unconfined {
			operand, variant.Support = s.subject, catalog.SupportOf(flow.Params(now)[i].Type()).Type.Pkg().Path()
			variant.Operations[i] = []string{}
		}
		if p.Info.Uses[identOf(operand)] != params[i] {
			return nil
		}
	}
	if variant.Operations[ask.Index] == nil {
		return nil
	}
	return variant
}
