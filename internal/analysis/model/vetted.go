package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// Vets holds the parameters that cannot climb with ".." once a function has
// returned true (or a nil error), or false.
type Vets struct{ True, False ParamSet }

func (v Vets) when(outcome bool) ParamSet {
	if outcome {
		return v.True
	}
	return v.False
}

// refined applies to the paths of v what the conditions on the way to at have proved.
func (ev *evaluator) refined(paths []Path, v *flow.Value, at ast.Node) []Path {
	if t := taintOf(paths); t.Raw == 0 && !t.has(climbs) || !t.has(climbs) && !ev.fn.mayProve() {
		return ev.withTestedEntries(paths, at)
	}
	open := ev.unvetted(v, at, map[*flow.Value]Taint{})
	return mapPaths(ev.withTestedEntries(paths, at), func(p Path) Path {
		return p.mapTaints(func(t Taint) Taint { return t.limitedTo(open) })
	})
}

// withTestedEntries makes a listed name fixed where its entry is known not to be a link.
func (ev *evaluator) withTestedEntries(paths []Path, at ast.Node) []Path {
	isListed := func(s Step) bool { return s.entry != nil && s.Taint.varies() }
	if !slices.ContainsFunc(paths, func(p Path) bool { return slices.ContainsFunc(p.Steps, isListed) }) {
		return paths
	}
	return mapPaths(paths, func(p Path) Path {
		p.Steps = slices.Clone(p.Steps)
		for i, s := range p.Steps {
			if isListed(s) && ev.Passes(at, ev.gatesProving(notALink)[ev.ID(s.entry)]) {
				p.Steps[i].Taint = Taint{}
			}
		}
		return p
	})
}

// isOneOfConstants reports whether a variable was matched against constant names on every way to this use.
func (ev *evaluator) isOneOfConstants(use *ast.Ident, v *flow.Value) bool {
	local := ev.Local(use)
	if local == nil || !flow.IsText(local.Type()) {
		return false
	}
	matched, ok := ev.matched[local]
	if !ok {
		matched = slices.ContainsFunc(ev.Uses(local), func(use *ast.Ident) bool {
			test, isTest := ev.Parent(use).(*ast.BinaryExpr)
			_, isTag := ev.Parent(use).(*ast.SwitchStmt)
			return isTag || isTest && test.Op != token.ADD && ev.isName(test.Y)
		})
		ev.matched[local] = matched
	}
	return matched && ev.Passes(use, ev.gatesProving(isConstant)[ev.ID(v)])
}

// unvetted returns the ways of climbing in v that no condition before at rules out.
func (ev *evaluator) unvetted(v *flow.Value, at ast.Node, memo map[*flow.Value]Taint) Taint {
	if t, ok := memo[v]; ok {
		return t
	}
	memo[v] = Taint{}
	own := ev.taint(v)
	if own.Raw == 0 && !own.has(climbs) || ev.Passes(at, ev.gatesProving(staysLocal)[ev.identity(v)]) {
		return Taint{}
	}
	var inherited, open Taint
	for _, arg := range ev.sources(v) {
		inherited = inherited.plus(ev.taint(arg))
		open = open.plus(ev.unvetted(arg, at, memo))
	}
	// What the operands did not bring starts here.
	open = open.plus(Taint{Traits: own.Traits &^ inherited.Traits, Raw: own.Raw &^ inherited.Raw})
	memo[v] = own.limitedTo(open)
	return memo[v]
}

// sources returns the values that v is made from: for a field of a literal, that field alone.
func (ev *evaluator) sources(v *flow.Value) []*flow.Value {
	if v.Kind != flow.Field {
		return v.Args
	}
	holder := v.Args[0].Plain()
	if lit, ok := holder.Expr.(*ast.CompositeLit); ok && holder.Kind == flow.Composite && StructOf(holder.Type) != nil {
		for i, arg := range holder.Args {
			if literalField(ev.Info, lit, StructOf(holder.Type), i) == v.Var {
				return []*flow.Value{arg}
			}
		}
	}
	return v.Args
}

// mayProve reports whether the declaration holds a call that a proof could rest on.
func (fn *function) mayProve() bool {
	return fn.proves.get(func() bool {
		return slices.ContainsFunc(fn.staticCalls(), func(call staticCall) bool {
			if call.callee == nil {
				return false
			}
			if isStandardFunc(call.callee) {
				return slices.Contains(provingNames, call.callee.Name())
			}
			c, ok := fn.pkg.callee(call.callee)
			return ok && c.vets() != (Vets{})
		})
	})
}

var provingNames = []string{
	"IsLocal", "ValidPath", "Localize", "Contains", "ContainsAny", "HasPrefix", "MatchString", "Base",
}

func (r *routine) summariseVets() {
	sig := r.signature()
	last := sig.Results().Len() - 1
	if last < 0 || !takesText(sig) {
		return
	}
	isError := flow.IsError(sig.Results().At(last).Type())
	if !isError && !types.Identical(sig.Results().At(last).Type(), types.Typ[types.Bool]) || !r.fn.mayProve() {
		return
	}
	r.Vets.True = r.vettedWhen(true, last)
	if !isError {
		r.Vets.False = r.vettedWhen(false, last)
	}
}

// vettedWhen returns the parameters that are vetted at every return that can give the outcome.
func (r *routine) vettedWhen(outcome bool, result int) ParamSet {
	ev := r.fn.evaluator()
	gates := map[int][]flow.Gate{}
	for id, proving := range ev.gatesProving(staysLocal) {
		for param := range ev.taint(ev.claimed[id]).Params.all {
			gates[param] = append(gates[param], proving...)
		}
	}
	vetted, reached := ^ParamSet(0), false
	for _, ret := range ev.Returns(r.node) {
		v := ev.Returned(ret, result)
		if !ev.mayGive(v, outcome) {
			continue
		}
		var here ParamSet
		if len(ret.Results) > 0 {
			for _, p := range ev.proofs(staysLocal, ret.Results[len(ret.Results)-1], outcome) {
				here |= ev.taint(p.value).Params
			}
		}
		for param, proving := range gates {
			if r.owns(param) && ev.Passes(ret, proving) {
				here |= paramBit(param)
			}
		}
		vetted, reached = vetted&here, true
	}
	if !reached {
		return 0
	}
	return vetted
}

// mayGive reports whether a returned bool can be outcome, or a returned error can be nil.
func (ev *evaluator) mayGive(v *flow.Value, outcome bool) bool {
	if id, ok := v.Expr.(*ast.Ident); ok && flow.IsError(v.Type) {
		if test, ok := ev.Parent(ev.Parent(ev.Parent(id))).(*ast.IfStmt); ok && types.ExprString(test.Cond) == id.Name+" != nil" {
			return false
		}
	}
	return slices.ContainsFunc(v.Leaves(), func(leaf *flow.Value) bool {
		switch name := ev.fn.pkg.nameOf(leaf.Func); {
		case leaf.Kind == flow.Const && leaf.Const != nil:
			return (leaf.Const.String() == "true") == outcome
		case leaf.Kind == flow.Global && flow.IsError(leaf.Type), leaf.Kind == flow.Composite:
			return false
		default:
			return name == "" || leaf.Func.Name() != "New" && leaf.Func.Name() != "Errorf"
		}
	})
}
