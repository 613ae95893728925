package model

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/flow"
)

// A Summary says what a function does with paths, in terms of its receiver and parameters.
type Summary struct {
	Results []Result
	Sinks   []Sink
	Guards  []ParamGuard
	Vets    Vets
}

func (*Summary) AFact() {}

func (s *Summary) String() string {
	return fmt.Sprintf("%d results, %d sinks, %d guards", len(s.Results), len(s.Sinks), len(s.Guards))
}

// A Result holds the paths that one result can be.
type Result struct {
	Index int
	Paths []Path
}

// A routine is a function declaration or literal. Each part of its summary is
// computed when first needed; a recursive call sees what is there so far.
type routine struct {
	fn   *function
	node ast.Node
	Summary

	hasResults, hasGuards, hasVets bool
}

func (fn *function) routine(node ast.Node) *routine {
	r := fn.routines[node]
	if r == nil {
		if fn.routines == nil {
			fn.routines = map[ast.Node]*routine{}
		}
		r = &routine{fn: fn, node: node}
		fn.routines[node] = r
	}
	return r
}

func (r *routine) signature() *types.Signature {
	if r.node == r.fn.decl {
		return r.fn.object.Signature()
	}
	return r.fn.evaluator().Signature(r.node)
}

// owns reports whether a parameter of the declaration is the routine's own.
func (r *routine) owns(param int) bool {
	first := r.fn.evaluator().FirstParam(r.node)
	return first <= param && param < first+len(flow.Params(r.signature()))
}

// A callee is a function's summary, wherever it comes from.
type callee struct {
	local    *routine
	imported *Summary
}

func (pkg *pkgState) callee(object *types.Func) (callee, bool) {
	if object == nil || object.Pkg() == nil {
		return callee{}, false
	}
	if fn := pkg.byObject[object]; fn != nil {
		return callee{local: fn.routine(fn.decl)}, true
	}
	summary, ok := pkg.imported[object]
	if !ok {
		if summary = new(Summary); object.Pkg() == pkg.pass.Pkg || !pkg.pass.ImportObjectFact(object, summary) {
			summary = nil
		}
		pkg.imported[object] = summary
	}
	return callee{imported: summary}, summary != nil
}

func (c callee) results() []Result {
	if c.local == nil {
		return c.imported.Results
	}
	if r := c.local; !r.hasResults {
		r.hasResults = true
		r.fn.attempt(r.summariseResults)
	}
	return c.local.Results
}

func (c callee) sinks() []Sink {
	if c.local == nil {
		return c.imported.Sinks
	}
	c.local.fn.sinks()
	return c.local.Sinks
}

func (c callee) guards() []ParamGuard {
	if c.local == nil {
		return c.imported.Guards
	}
	if r := c.local; !r.hasGuards {
		r.hasGuards = true
		r.fn.attempt(r.summariseGuards)
	}
	return c.local.Guards
}

func (c callee) vets() Vets {
	if c.local == nil {
		return c.imported.Vets
	}
	if r := c.local; !r.hasVets {
		r.hasVets = true
		r.fn.attempt(r.summariseVets)
	}
	return c.local.Vets
}

// takesText reports whether a string is among the receiver and parameters.
func takesText(sig *types.Signature) bool {
	return slices.ContainsFunc(flow.Params(sig), func(v *types.Var) bool { return holdsText(v.Type()) })
}

// mayReturnPath reports whether a result is worth summarising: text, a wrapper
// type, or a struct in which text from a parameter may be parked.
func mayReturnPath(sig *types.Signature, index int) bool {
	t := sig.Results().At(index).Type()
	if fields := structOf(t); fields != nil && (fields.NumFields() == 1 || takesText(sig)) {
		return slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return flow.IsText(f.Type()) })
	}
	return holdsText(t)
}

func (r *routine) summariseResults() {
	sig := r.signature()
	for index := range sig.Results().Len() {
		if !mayReturnPath(sig, index) {
			continue
		}
		ev := r.fn.evaluator()
		var paths []Path
		for _, ret := range ev.Returns(r.node) {
			v := ev.Returned(ret, index)
			for _, p := range ev.refined(ev.paths(v), v, ret) {
				paths = append(paths, r.guardedResult(p, v, ret).portable())
			}
		}
		// The empty string stands for failure, and callers do not go on with it.
		if slices.ContainsFunc(paths, Path.built) {
			paths = slices.DeleteFunc(paths, Path.IsEmpty)
		}
		r.Results = append(r.Results, Result{index, r.markingWorkingDirs(union(paths), index)})
	}
}

// guardedResult notes on a returned path that the routine has resolved it.
func (r *routine) guardedResult(p Path, v *flow.Value, ret ast.Node) Path {
	if !p.built() || p.guard() != unguarded {
		return p
	}
	guard, _ := r.fn.evaluator().guardAt(v, ret, false)
	if guard == unguarded && r.walksLinks() {
		if guard = uncompared; p.tail().Raw == 0 {
			guard = verified
		}
	}
	for _, g := range (callee{local: r}).guards() {
		if guard == unguarded && g.Guard != accepted && p.tail().Params&paramBit(g.Param) != 0 {
			guard = g.Guard
		}
	}
	if guard == unguarded || guard == accepted {
		return p
	}
	return p.then(Step{Op: Checked, Guard: guard})
}

// tells reports whether a result says more than that it is some variable text.
func (r Result) tells() bool {
	return slices.ContainsFunc(r.Paths, func(p Path) bool {
		t := p.taint()
		return p.built() || p.Head.IsRoot || p.Head.Kind == parameter || t.Raw != 0 || t.has(untrusted|resolved)
	}) || !taintOf(r.Paths).has(variable)
}

func (pkg *pkgState) exportFacts() {
	for _, fn := range pkg.functions {
		if fn.object == nil || !fn.object.Exported() || pkg.pass.Pkg.Name() == "main" {
			continue
		}
		c := callee{local: fn.routine(fn.decl)}
		fact := Summary{Guards: c.guards(), Vets: c.vets()}
		for _, r := range c.results() {
			if r.tells() {
				fact.Results = append(fact.Results, Result{r.Index, mapPaths(r.Paths, Path.exported)})
			}
		}
		for _, s := range c.sinks() {
			if !s.local {
				s.Path, s.sites = s.Path.exported(), nil
				fact.Sinks = append(fact.Sinks, s)
			}
		}
		if len(fact.Results)+len(fact.Sinks)+len(fact.Guards) > 0 || fact.Vets != (Vets{}) {
			pkg.pass.ExportObjectFact(fn.object, &fact)
		}
	}
	pkg.exportParked()
}

// exported returns p as it would be after encoding, so that hosts which
// share facts in memory agree with those that store them.
func (p Path) exported() Path {
	p = p.portable()
	p.Head.field = nil
	for i := range p.Steps {
		p.Steps[i].from = 0
	}
	return p
}
