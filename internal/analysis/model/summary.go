package model

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A Summary says what a function does with paths, in terms of its receiver and parameters.
type Summary struct {
	Results  []Result
	Fills    []Fill
	Stores   []Result // what it puts in the channel, map or variable that parameter Index refers to
	Calls    []Callback
	Sinks    []Sink
	Guards   []ParamGuard
	Vets     Vets
	Feeds    symbolic.Choosers // the parameters whose ".." reaches a finding
	HandsOut symbolic.Choosers // those that reach a program, or other code that is out of sight
	Resolves bool              // it opens a file system that keeps links inside, in the version that is required
	Halts    bool              // it never returns
}

func (*Summary) AFact() {}

func (s *Summary) String() string {
	return fmt.Sprintf("%d results, %d sinks, %d guards", len(s.Results), len(s.Sinks), len(s.Guards))
}

func (s *Summary) isEmpty() bool {
	return len(s.Results)+len(s.Stores)+len(s.Calls)+len(s.Fills)+len(s.Sinks)+len(s.Guards) == 0 && s.Vets.isEmpty() && s.Feeds|s.HandsOut == 0 && !s.Halts && !s.Resolves
}

// A Result holds the paths that one result can be.
type Result struct {
	Index int
	Paths []symbolic.Path
	Joins Joiner
}

// A Fill says that a function decodes text into what a parameter points to.
type Fill struct {
	Param int
	Taint symbolic.Taint
}

// A routine is a function declaration or literal. Each part of its summary is
// computed when first needed; a recursive call sees what is there so far.
type routine struct {
	fn   *function
	node ast.Node
	Summary

	hasResults, hasStores, hasCalls, hasFills, hasGuards, hasVets bool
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

func (r *routine) isLiteral() bool { return r.node != r.fn.decl }

func (r *routine) signature() *types.Signature {
	if r.isLiteral() {
		return r.fn.body().Signature(r.node)
	}
	return r.fn.object.Signature()
}

// firstParam returns the declaration's index of the routine's first parameter.
func (r *routine) firstParam() int {
	if r.isLiteral() {
		return r.fn.body().FirstParam(r.node)
	}
	return 0
}

// declared returns what directives say of the routine.
func (r *routine) declared() *marks {
	if r.isLiteral() {
		return noMarks
	}
	return r.fn.pkg.marksOf(r.fn.object)
}

// once runs one part of the summary, if it has not been started.
func (r *routine) once(started *bool, summarise func()) {
	if !*started {
		*started = true
		r.fn.attempt(summarise)
	}
}

// A summarised is a function's summary, wherever it comes from.
type summarised struct {
	local *routine
	fact  *Summary
}

func (pkg *pkgState) summaryOf(object *types.Func) (summarised, bool) {
	if fn := pkg.byObject[object]; fn != nil {
		return summarised{local: fn.routine(fn.decl)}, true
	}
	k := pkg.known(object)
	if !k.haveFact {
		k.haveFact = true
		if object.Pkg() == pkg.Pass.Pkg {
			k.fact = pkg.marksOf(object).summary(object)
		} else if fact := new(Summary); pkg.Pass.ImportObjectFact(object, fact) {
			k.fact, pkg.result.imported[object] = fact, fact
		}
	}
	return summarised{fact: k.fact}, k.fact != nil
}

func (s summarised) results() []Result {
	if s.local == nil {
		return s.fact.Results
	}
	s.local.once(&s.local.hasResults, s.local.summariseResults)
	return s.local.Results
}

func (s summarised) fills() []Fill {
	if s.local == nil {
		return s.fact.Fills
	}
	s.local.once(&s.local.hasFills, s.local.summariseFills)
	return s.local.Fills
}

func (s summarised) stores() []Result {
	if s.local == nil {
		return s.fact.Stores
	}
	s.local.once(&s.local.hasStores, s.local.summariseStores)
	return s.local.Stores
}

func (s summarised) callbacks() []Callback {
	if s.local == nil {
		return s.fact.Calls
	}
	s.local.once(&s.local.hasCalls, s.local.summariseCalls)
	return s.local.Calls
}

func (s summarised) sinks() []Sink {
	if s.local == nil {
		return s.fact.Sinks
	}
	s.local.fn.judge()
	return s.local.Sinks
}

func (s summarised) guards() []ParamGuard {
	if s.local == nil {
		return s.fact.Guards
	}
	s.local.once(&s.local.hasGuards, s.local.summariseGuards)
	return s.local.Guards
}

func (s summarised) vets() Vets {
	if s.local == nil {
		return s.fact.Vets
	}
	s.local.once(&s.local.hasVets, s.local.summariseVets)
	return s.local.Vets
}

func (r *routine) summariseFills() {
	for i, v := range flow.Params(r.signature()) {
		_, isPointer := v.Type().Underlying().(*types.Pointer)
		if !isPointer && !types.IsInterface(v.Type()) && !typekind.IsBytes(v.Type()) || !r.fn.mayDecode() {
			continue
		}
		if t := r.fn.body().eval.decodedInto(v); t.By.OnlyParams() != 0 || t.IsStrangers() {
			r.Fills = append(r.Fills, Fill{r.firstParam() + i, t})
		}
	}
}
