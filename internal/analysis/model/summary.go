package model

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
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
