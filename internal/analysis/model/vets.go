package model

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/texttest"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// Vets says what a function's last result, a bool or an error, tells its callers.
type Vets struct {
	Tests []Vet
	Fails bool // it returns an error that is not nil, unless it is given a nil one
}

// A Vet is what is proved of an input once a function has returned true (or a nil error), or false.
type Vet struct {
	Subject
	Outcome bool
	Proved  texttest.Proved
}

// A Subject is a parameter, or a chain of its fields.
type Subject struct {
	Param  int
	Fields string
}

func (v Vets) isEmpty() bool { return len(v.Tests) == 0 && !v.Fails }

// confines reports whether some outcome shows that a parameter does not climb, at least if it was cleaned.
func (v Vets) confines() bool {
	return slices.ContainsFunc(v.Tests, func(vet Vet) bool { return (vet.Proved&^texttest.Rooted | texttest.Tidy).Closed().Has(symbolic.Up) })
}

// proofsOfHelper returns what a function's summary proves of its operands.
func (pr *prover) proofsOfHelper(call *ast.CallExpr, outcome bool) (proofs []proof) {
	c := pr.callTo(call)
	if c == nil {
		return nil
	}
	for _, vet := range c.vets().Tests {
		for _, arg := range c.args(vet.Param) {
			if v := pr.memberValue(pr.Value(arg), vet.Fields); v != nil && vet.Outcome == outcome {
				proofs = append(proofs, within(pr.boundaryIn(call, arg, vet), pr.closing(v, vet.Proved))...)
			}
		}
	}
	return proofs
}

// boundaryIn returns the directory in a call such as isInside(dir, path), or nil.
func (pr *prover) boundaryIn(call *ast.CallExpr, tested ast.Expr, vet Vet) *flow.Value {
	if vet.Proved&(texttest.Inside|texttest.Prefixed) == 0 || vet.Proved == texttest.Everything {
		return nil
	}
	for _, arg := range call.Args {
		if arg != tested && flow.IsText(pr.Info.TypeOf(arg)) {
			return pr.Value(arg)
		}
	}
	return nil
}

// mayProve reports whether the declaration holds something that a proof could rest on.
func (fn *function) mayProve() bool {
	return fn.proves.get(func() bool {
		return fn.testsText || fn.anyCall(func(call staticCall) bool {
			if call.does.Test.IsOfName() || call.does.Transfer == catalog.ResolvesLinks || call.does.Transfer.Normalises() {
				return true
			}
			s, ok := fn.pkg.summaryOf(call.object)
			return ok && len(s.vets().Tests) > 0
		})
	})
}

// maxValidatorParams bounds the parameters of a function that is taken for a validator of a struct: a receiver, a context and the struct.
const maxValidatorParams = 3

func (r *routine) summariseVets() {
	sig := r.signature()
	last := sig.Results().Len() - 1
	if last < 0 {
		return
	}
	isError := flow.IsError(sig.Results().At(last).Type())
	if !isError && !typekind.IsBool(sig.Results().At(last).Type()) {
		return
	}
	if isError && last == 0 && r.alwaysFails() {
		r.Vets.Fails = true
		return
	}
	if !isError && r.fn.looksUp && typekind.TakesText(sig) && r.vetLookups(last) {
		return
	}
	params := flow.Params(sig)
	validatesStruct := last == 0 && len(params) <= maxValidatorParams && !r.fn.pkg.IsDependency() && len(params) > 0 && isData(params[len(params)-1].Type())
	if !typekind.TakesText(sig) && !validatesStruct || !r.fn.mayProve() {
		return
	}
	r.vet(true, last)
	if !isError {
		r.vet(false, last)
	}
}

// vetLookups notes a function that returns true only if a parameter is a key of a map, as for a set of allowed names.
func (r *routine) vetLookups(result int) bool {
	b := r.fn.body()
	keys, found := ^symbolic.Choosers(0), false
	for _, ret := range b.Returns(r.node) {
		for _, leaf := range b.Returned(ret, result).Leaves() {
			switch {
			case leaf.Kind == flow.Found && leaf.Args[1].Plain().Kind == flow.Param:
				keys, found = keys&symbolic.Param(leaf.Args[1].Plain().Index), true
			case leaf.Kind != flow.Const || leaf.Const != nil && leaf.Const.String() == "true":
				return false
			}
		}
	}
	for param := range keys.Params() {
		if found {
			r.Vets.Tests = append(r.Vets.Tests, Vet{Subject{Param: param}, true, texttest.Everything})
		}
	}
	return found
}

// vet notes what is proved at every return that can give the outcome.
func (r *routine) vet(outcome bool, result int) {
	pr := r.fn.body().prover
	gates := map[Subject][]gate{}
	for _, list := range pr.gatesOf(closesWays) {
		for _, g := range list {
			for subject, proved := range r.subjectsOf(g.proof) {
				g.proved = proved
				gates[subject] = append(gates[subject], g)
			}
		}
	}
	for _, list := range gates {
		sortGates(list)
	}
	var always map[Subject]texttest.Proved
	for _, ret := range pr.Returns(r.node) {
		if !pr.mayGive(pr.Returned(ret, result), outcome) {
			continue
		}
		here := map[Subject]texttest.Proved{}
		for subject, list := range gates {
			here[subject] = pr.provedBy(list, ret)
		}
		for _, p := range pr.proofsOfReturn(ret, outcome) {
			for subject, proved := range r.subjectsOf(p) {
				here[subject] |= proved
			}
		}
		if always == nil {
			always = here
		}
		for subject := range always {
			always[subject] = always[subject].Implied() & here[subject].Implied()
		}
	}
	for _, subject := range slices.SortedFunc(maps.Keys(always), func(a, b Subject) int {
		return cmp.Or(cmp.Compare(a.Param, b.Param), cmp.Compare(a.Fields, b.Fields))
	}) {
		if always[subject] != 0 {
			r.Vets.Tests = append(r.Vets.Tests, Vet{subject, outcome, always[subject]})
		}
	}
}

// proofsOfReturn returns what the last result of a return statement proves by being outcome.
func (pr *prover) proofsOfReturn(ret *ast.ReturnStmt, outcome bool) []proof {
	if len(ret.Results) == 0 {
		return nil
	}
	verdict := ret.Results[len(ret.Results)-1]
	if v := pr.Value(verdict).Plain(); flow.IsError(v.Type) && v.Kind == flow.Call {
		return pr.proofsOfCall(v.Call, true)
	}
	return pr.proofs(closesWays, verdict, outcome)
}

// subjectsOf returns the inputs of the routine that a proof is about, with what it proves of each.
func (r *routine) subjectsOf(p proof) (subjects map[Subject]texttest.Proved) {
	b := r.fn.body()
	v := b.sameFile(p.value)
	isPart := v.Kind == flow.Slice || b.about(v).does.Transfer == catalog.Carries || v.Kind == flow.Element
	holdsOnlyInContext := p.onlyCleaned || p.layout != "" && !p.leads
	if isPart || holdsOnlyInContext || !p.proved.Has(texttest.Inside) && b.prover.hidesClimbing(p.value) {
		return nil
	}
	if m := b.prover.memberOf(v, nil); strings.Contains(m.fields, each) {
		// A test of one element says nothing of the others.
		if m.holder.Kind != flow.Param || b.prover.memberValue(m.holder, m.fields) == nil || b.ID(b.prover.memberValue(m.holder, m.fields)) != p.id {
			return nil
		}
		return map[Subject]texttest.Proved{{m.holder.Index, m.fields}: p.proved}
	}
	// The tested value may be made in several ways, and an input counts only if it is part of each.
	for _, made := range b.eval.paths(p.value) {
		if !made.Taint().Varies() {
			continue
		}
		here := r.subjectsIn(made, p.proved)
		if subjects == nil {
			subjects = here
		}
		maps.DeleteFunc(subjects, func(subject Subject, _ texttest.Proved) bool { return here[subject] == 0 })
	}
	return subjects
}

// subjectsIn is subjectsOf for one way in which the value is made. That a path
// stays inside its root says that its names do not climb, and nothing of the root.
func (r *routine) subjectsIn(p path, proved texttest.Proved) map[Subject]texttest.Proved {
	subjects := map[Subject]texttest.Proved{}
	add := func(t taint, proved texttest.Proved) {
		for param := range t.Open[symbolic.Up].Params() {
			if t.Whole&symbolic.Param(param) != 0 || t.Member != "" {
				subjects[Subject{param, t.Member}] = proved
			}
		}
	}
	switch {
	case !slices.ContainsFunc(p.Steps, func(s step) bool { return s.Taint.Varies() }):
		if !slices.ContainsFunc(p.Steps, step.Adds) || proved.Has(texttest.Inside) {
			add(p.Head.Taint, proved)
		}
	case proved.Has(texttest.Inside):
		for _, s := range p.Steps {
			add(s.Taint, proved&(texttest.Inside|texttest.Closing(symbolic.Climbing)))
		}
	}
	return subjects
}

// isData reports whether t is a struct with text in it, or a list of those.
func isData(t types.Type) bool {
	return flow.StructOf(cmp.Or(listElement(t), t)) != nil && typekind.MayHoldName(t)
}
