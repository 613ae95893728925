package plan

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A holder is a *types.Var or a *list.
type holder any

// expandUses follows a holder to its uses. The goals are operations that the path type can make.
func (p *Planner) expandUses(h holder, n *node) {
	place, isPlace := h.(*types.Var)
	if !isPlace {
		p.expandItems(h.(*list), n)
		return
	} else if l := p.listIn(place); l != nil {
		n.link(p.forward.node(l))
		return
	} else if p.obstacleToRetyping(place) != "" {
		return // what lies beyond is checked at the finding instead
	}
	n.add(func(w *web) { w.places[place] = true })
	for _, id := range p.Mentions(place) {
		use := p.Named(id)
		if loop, ok := p.Parent(use).(*ast.RangeStmt); ok && isList(place.Type()) && loop.Value != nil && p.placeOf(loop.Value) != nil {
			n.link(p.forward.node(p.placeOf(loop.Value)))
		} else if !p.isAssigned(use) && !p.isRemade(place, use) {
			p.follow(valueOf(use), n)
		}
	}
	if place.Kind() == types.ResultVar {
		fn, index := p.ownerOf(place)
		for _, call := range p.callsOf(fn) {
			p.follow(value{call, index}, n.step(func(w *web) { w.calls[call] = true }))
		}
	}
}

func (p *Planner) expandItems(l *list, n *node) {
	if l.fixed {
		return
	}
	n.add(l.addTo)
	for _, loop := range l.loops {
		n.link(p.forward.node(p.placeOf(loop.Value)))
	}
	for _, item := range l.reads {
		p.follow(valueOf(item), n)
	}
}

// isRemade reports whether a variable can hold, at a use, what code out of sight has made of its path:
//
//	file, err = homedir.Expand(file)
//	file = filepath.Clean(file)
func (p *Planner) isRemade(v *types.Var, use ast.Expr) bool {
	remade := remember(p, "remade", v, func() map[*flow.Def]bool { return p.remadeDefs(v) })
	return len(remade) > 0 && slices.ContainsFunc(p.At(v.Pos()).Reaching(use), func(d *flow.Def) bool { return remade[d] })
}

func (p *Planner) remadeDefs(v *types.Var) map[*flow.Def]bool {
	if v.IsField() {
		return nil
	}
	f, remade := p.At(v.Pos()), map[*flow.Def]bool{}
	for _, d := range f.Defs(v) {
		made, ok := givenBy(d)
		if ok && index.Contains(made.expr, func(id *ast.Ident) bool {
			return p.Info.Uses[id] == v && (p.shapeOf(made).kind == opaque || slices.ContainsFunc(f.Reaching(id), func(d *flow.Def) bool { return remade[d] }))
		}) {
			remade[d] = true
		}
	}
	return remade
}

// follow links n to what takes a value.
func (p *Planner) follow(v value, n *node) {
	if place := p.takerOf(v); place != nil {
		if p.obstacleToRetyping(place) == "" {
			n.step(func(w *web) { w.markDef(p.At(place.Pos()), place, v) }).link(p.forward.node(place))
		}
		return
	}
	e := p.Outermost(v.expr)
	if _, isTuple := p.Info.TypeOf(e).(*types.Tuple); isTuple {
		return
	}
	if call, ok := p.Parent(e).(*ast.CallExpr); ok && slices.Contains(call.Args, e) && p.followCall(call, e, n) {
		return
	}
	// What is made from e may be some way up: a + b + c, or a list that Join spreads.
	for outer, ok := p.Parent(e).(ast.Expr); ok; outer, ok = p.Parent(outer).(ast.Expr) {
		sum, inSum := p.Parent(outer).(*ast.BinaryExpr)
		if s := p.shapeOf(valueOf(outer)); s.subject == e && (!inSum || sum.X != outer || s.kind != concatenated) {
			p.followDerived(outer, s, n)
			return
		}
	}
	if l := p.listTaking(e); l != nil {
		n.link(p.forward.node(l))
	}
}

func (p *Planner) followDerived(e ast.Expr, s shape, n *node) {
	switch s.kind {
	case unconfined:
		n = n.step(func(w *web) { w.revisited[e] = true })
	case joined:
		if slices.ContainsFunc(s.parts[1:], p.isClimbing) {
			return
		}
		n = n.step(func(w *web) { w.revisited[e] = isPath(p.Info.TypeOf(e)) })
	case matched:
		return
	}
	p.follow(valueOf(e), n)
}

// followCall reports whether a call is one that uses its argument, rather than derives from it.
func (p *Planner) followCall(call *ast.CallExpr, arg ast.Expr, n *node) bool {
	if p.oldRoots[call] != nil {
		return true // only its own finding takes it out
	} else if p.isLeftAsMeant(call, arg) {
		return true // confining a directory must not confine the names in it that are meant to leave
	} else if param := p.parameterFor(call, arg); param != nil {
		n.step(func(w *web) { w.calls[call], w.entered[param] = true, true }).link(p.forward.node(param))
		return true
	} else if variant := p.variantTaking(call, arg); variant != nil && !p.isWithheld(call) {
		n.step(func(w *web) { w.carried[arg] = variant }).isGoal()
		return true
	}
	sink := p.sinkAt(call)
	if sink == nil || !slices.ContainsFunc(sink.Args, func(a catalog.Arg) bool { return a.Index == slices.Index(call.Args, arg) }) {
		return false
	}
	op, reason := p.operationAt(call)
	if p.isWithheld(call) {
		return true
	} else if op == nil {
		if p.hazardAt(call) != "" {
			n.endsAt(call, reason)
		}
		return true
	}
	step := n.step(func(w *web) { w.ops[call] = true })
	step.isGoal()
	if op.method == "Glob" {
		matches := p.takerOf(valueOf(call))
		step.step(func(w *web) { w.markDef(p.At(matches.Pos()), matches, valueOf(call)) }).link(p.forward.node(matches))
	}
	if param := p.walkedParameter(call); param != nil {
		step.step(func(w *web) { w.entered[param] = true }).link(p.forward.node(param))
	}
	return true
}

// takerOf returns the variable, field or result that a value is stored in, if that can hold a path, or nil.
func (p *Planner) takerOf(v value) *types.Var {
	if place := p.storeOf(v); place != nil && (isString(place.Type()) || isPath(place.Type()) || isList(place.Type())) {
		return place
	}
	return nil
}

func (p *Planner) storeOf(v value) *types.Var {
	e := p.Outermost(v.expr)
	position := func(values []ast.Expr) int {
		if i := slices.Index(values, e); i >= 0 {
			return i + v.index
		}
		return -1
	}
	switch parent := p.Parent(e).(type) {
	case *ast.AssignStmt:
		if i := position(parent.Rhs); i >= 0 && isAssignment(parent) {
			return p.placeOf(parent.Lhs[i])
		}
	case *ast.ValueSpec:
		if i := position(parent.Values); i >= 0 {
			return p.placeOf(parent.Names[i])
		}
	case *ast.ReturnStmt:
		f := p.At(e.Pos())
		return f.Signature(f.Enclosing(parent)).Results().At(position(parent.Results))
	case *ast.KeyValueExpr:
		if field := p.placeOf(parent.Key); parent.Value == e && field != nil && field.IsField() {
			return field
		}
	case *ast.CompositeLit:
		if fields := structOf(p.Info.TypeOf(parent)); fields != nil && position(parent.Elts) >= 0 {
			return fields.Field(position(parent.Elts)).Origin()
		}
	}
	return nil
}

// parameterFor returns the string or path parameter that takes an argument, if the package has the function's body.
func (p *Planner) parameterFor(call *ast.CallExpr, arg ast.Expr) *types.Var {
	if param := p.anyParameterFor(call, arg); param != nil && (isString(param.Type()) || isPath(param.Type())) {
		return param
	}
	return nil
}

func (p *Planner) anyParameterFor(call *ast.CallExpr, arg ast.Expr) *types.Var {
	fn := p.bodyOf(call)
	if fn == nil || p.takesResults(call) || p.isSupport(fn) {
		return nil
	}
	params, i := flow.Params(p.At(fn.Pos()).Signature(fn)), slices.Index(flow.Operands(p.Info, call), arg)
	if i < 0 || i >= len(params) || params[i].Kind() == types.RecvVar {
		return nil
	}
	return params[i]
}
