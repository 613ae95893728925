package model

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Vets says what a function has proved of its parameters once it has returned
// true (or a nil error), or false.
type Vets struct {
	True, False Vetted
	// Cleaned holds the parameters of which that is true only if the caller has cleaned them.
	Cleaned symbolic.Choosers
	// Fields lists, with spaces, the fields that were tested, if the one parameter is a struct and they are known.
	Fields string
}

// Vetted holds, for each way, the parameters that it is closed to.
type Vetted [inside + 1]symbolic.Choosers

func (v Vets) when(outcome bool) Vetted {
	if outcome {
		return v.True
	}
	return v.False
}

// confines reports whether some outcome shows that a parameter does not climb.
func (v Vets) confines() bool { return v.True[symbolic.Up]|v.False[symbolic.Up] != 0 }

func (v Vetted) params() (all symbolic.Choosers) {
	for _, params := range v {
		all |= params
	}
	return all
}

func (v Vetted) of(param int) (ways symbolic.Ways) {
	for w, params := range v {
		if params&symbolic.Param(param) != 0 {
			ways |= symbolic.Way(w).Set()
		}
	}
	return ways
}

// mayProve reports whether the declaration holds something that a proof could rest on.
func (fn *function) mayProve() bool {
	return fn.proves.get(func() bool {
		return fn.testsText || fn.anyCall(func(call staticCall) bool {
			if call.does.Test.IsOfName() || call.does.Transfer == catalog.LastElement {
				return true
			}
			s, ok := fn.pkg.summaryOf(call.object)
			return ok && s.vets() != (Vets{})
		})
	})
}

func (r *routine) summariseVets() {
	sig := r.signature()
	last := sig.Results().Len() - 1
	if last < 0 {
		return
	}
	isError := flow.IsError(sig.Results().At(last).Type())
	if !isError && !types.Identical(sig.Results().At(last).Type(), types.Typ[types.Bool]) {
		return
	}
	if !isError && r.fn.looksUp && takesText(sig) {
		defer r.vetLookups(last)
	}
	// A function that returns nothing but its verdict may be about the fields of a struct.
	validatesStruct := last == 0 && len(flow.Params(sig)) == 1 && hasTextField(flow.Params(sig)[0].Type()) && !r.fn.pkg.isDependency()
	if !takesText(sig) && !validatesStruct || !r.fn.mayProve() {
		return
	}
	r.Vets.True = r.vettedWhen(true, last)
	if !isError {
		r.Vets.False = r.vettedWhen(false, last)
	}
	vetted := r.Vets.True.params() | r.Vets.False.params()
	// A test of the dots themselves needs no cleaning.
	r.Vets.Cleaned = r.fn.body().prover.trusted & vetted &^ r.Vets.True[symbolic.DotPair]
	if vetted != 0 && !takesText(sig) {
		r.Vets.Fields = r.testedFields(last)
	}
}

// testedFields lists the fields of the routine's struct that are tested. It is empty if a test is of all of it.
func (r *routine) testedFields(result int) string {
	pr := r.fn.body().prover
	var proofs []proof
	for _, gates := range pr.gatesOf(closesWays) {
		for _, g := range gates {
			proofs = append(proofs, g.proof)
		}
	}
	for _, ret := range pr.Returns(r.node) {
		if result < len(ret.Results) {
			proofs = slices.Concat(proofs, pr.proofs(closesWays, ret.Results[result], true), pr.proofs(closesWays, ret.Results[result], false))
		}
	}
	var fields []string
	for _, p := range proofs {
		if r.subjectsOf(p) == 0 {
			continue
		}
		field, _, _ := strings.Cut(strings.TrimPrefix(pr.eval.taint(p.value).Member, "."), ".")
		if field == "" && p.fields == "" {
			return ""
		}
		fields = append(fields, strings.Fields(cmp.Or(field, p.fields))...)
	}
	slices.Sort(fields)
	return strings.Join(slices.Compact(fields), " ")
}

// vetLookups notes a function that returns true only if a parameter is a key of a map, as for a set of allowed names.
func (r *routine) vetLookups(result int) {
	b := r.fn.body()
	keys, found := ^symbolic.Choosers(0), false
	for _, ret := range b.Returns(r.node) {
		for _, leaf := range b.Returned(ret, result).Leaves() {
			switch {
			case leaf.Kind == flow.Found && leaf.Args[1].Plain().Kind == flow.Param:
				keys, found = keys&symbolic.Param(leaf.Args[1].Plain().Index), true
			case leaf.Kind != flow.Const || leaf.Const != nil && leaf.Const.String() == "true":
				return
			}
		}
	}
	for w := range r.Vets.True {
		if found {
			r.Vets.True[w] |= keys
		}
	}
}

// vettedWhen returns what is proved at every return that can give the outcome.
func (r *routine) vettedWhen(outcome bool, result int) (vetted Vetted) {
	pr := r.fn.body().prover
	gates := map[int][]gate{}
	for _, list := range pr.gatesOf(closesWays) {
		for _, g := range list {
			for param := range r.subjectsOf(g.proof).Params() {
				gates[param] = append(gates[param], g)
			}
		}
	}
	for _, list := range gates {
		sortGates(list)
	}
	first := true
	for _, ret := range pr.Returns(r.node) {
		if !pr.mayGive(pr.Returned(ret, result), outcome) {
			continue
		}
		closed := map[int]symbolic.Ways{}
		for param, list := range gates {
			closed[param] = pr.closedBy(list, ret)
		}
		if len(ret.Results) > 0 {
			for _, p := range pr.proofs(closesWays, ret.Results[len(ret.Results)-1], outcome) {
				for param := range r.subjectsOf(p).Params() {
					closed[param] |= p.ways
				}
			}
		}
		for w := range vetted {
			var here symbolic.Choosers
			for param, ways := range closed {
				if ways.Has(symbolic.Way(w)) {
					here |= symbolic.Param(param)
				}
			}
			if first {
				vetted[w] = here
			}
			vetted[w] &= here
		}
		first = false
	}
	return vetted
}

// subjectsOf returns the routine's parameters that a proof is about: those that reach its value whole and unchecked.
func (r *routine) subjectsOf(p proof) (subjects symbolic.Choosers) {
	b := r.fn.body()
	v := b.sameFile(p.value)
	isPart := v.Kind == flow.Slice || b.about(v).does.Transfer == catalog.Carries ||
		v.Kind == flow.Element && b.about(v.Args[0].Plain()).does.Transfer == catalog.Carries
	if isPart || p.within != "" || !p.ways.Has(inside) && b.prover.hidesClimbing(p.value) {
		return 0
	}
	t := b.eval.taint(p.value)
	params := flow.Params(r.signature())
	for i, param := range params {
		bit := symbolic.Param(r.firstParam() + i)
		if t.Whole&bit != 0 || len(params) == 1 && !holdsText(param.Type()) {
			subjects |= bit & t.Open[symbolic.Up]
		}
	}
	return subjects
}

// mayGive reports whether a returned bool can be outcome, or a returned error can be nil.
func (pr *prover) mayGive(v *flow.Value, outcome bool) bool {
	if id, ok := v.Expr.(*ast.Ident); ok && flow.IsError(v.Type) {
		if test, ok := pr.Parent(pr.Parent(pr.Parent(id))).(*ast.IfStmt); ok && types.ExprString(test.Cond) == id.Name+" != nil" {
			return false
		}
	}
	return slices.ContainsFunc(v.Leaves(), func(leaf *flow.Value) bool {
		switch {
		case leaf.Kind == flow.Const && leaf.Const != nil:
			return isNumeric(v.Type) && (leaf.Const.String() == "true") == outcome
		case leaf.Kind == flow.Global && !isNumeric(leaf.Type), leaf.Kind == flow.Composite:
			return false
		case leaf.Kind == flow.Call && !isNumeric(leaf.Type):
			return !pr.makesError(leaf)
		}
		return true
	})
}

// makesError reports whether a call returns an error that is never nil: one of
// a concrete type, or one made from a constant message.
func (pr *prover) makesError(call *flow.Value) bool {
	if pr.about(call).does.Role == catalog.MakesError || call.Type != nil && !types.IsInterface(call.Type) {
		return true
	}
	return call.Func != nil && call.Func.Signature().Results().Len() == 1 && slices.ContainsFunc(call.Args, func(arg *flow.Value) bool {
		text, _ := arg.Text()
		return slices.Contains([]byte(text), ' ')
	})
}
