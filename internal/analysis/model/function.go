package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/guards"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A function is one top-level declaration.
type function struct {
	pkg    *pkgState
	file   *ast.File
	decl   ast.Decl
	object *types.Func // nil for variables

	// The scan finds these, so that most functions need no more work.
	calls       []staticCall
	commandDirs []commandDir
	nodes       int
	readsSource bool
	funcValues  int  // how often it names a function without calling it
	looksUp     bool // it asks whether a map has a key
	seesEOF     bool // it mentions io.EOF
	testsText   bool // it loops over a string, or compares with ".."

	opened      *body
	routines    map[ast.Node]*routine
	rootStores  []rootStore
	keptStores  []keptStore
	hasCallback bool // it calls a parameter for which the package passes a function with sinks
	failed      bool
	judgement

	proves, contains, follows, guards, halts, decodes, startsProgram answer
}

// An answer is a bool that is worked out once.
type answer uint8

const (
	unasked answer = iota
	no
	yes
)

func (a *answer) get(work func() bool) bool {
	if *a == unasked {
		*a = no // for a recursive question
		if work() {
			*a = yes
		}
	}
	return *a == yes
}

// A staticCall is a call with what its syntax and types say of the callee.
type staticCall struct {
	*ast.CallExpr
	*knownFunc
}

func (fn *function) anyCall(test func(staticCall) bool) bool {
	return slices.ContainsFunc(fn.calls, test)
}

// attempt runs work on fn. A panic costs only fn, and is recorded.
func (fn *function) attempt(work func()) {
	if fn.failed {
		return
	}
	defer func() {
		if r := recover(); r != nil && !fn.failed {
			fn.failed = true
			fn.pkg.result.Failures = append(fn.pkg.result.Failures, Failure{fn.decl, Describe(r)})
		}
	}()
	fn.pkg.descend()
	defer fn.pkg.ascend()
	work()
}

// A body is a declaration that has been indexed, with the three that reason about it.
type body struct {
	*flow.Func
	fn  *function
	pkg *pkgState

	eval   *evaluator // what a value is
	grader *grader    // how a path is guarded against links
	prover *prover    // what conditions prove of a name

	roots map[symbolic.Origin]bool // the parameters that it opens with os.OpenRoot
}

func (fn *function) body() *body {
	if fn.opened == nil {
		b := &body{Func: flow.NewSized(fn.pkg.Info, fn.decl, fn.nodes), fn: fn, pkg: fn.pkg}
		b.NeverReturns = fn.pkg.neverReturns
		b.eval, b.grader, b.prover = newEvaluator(b), &grader{body: b, calls: guards.New(b.Func, guardedCode{b})}, &prover{body: b, matched: map[*types.Var]bool{}}
		fn.opened = b
		fn.pkg.Adopt(b.Func)
	}
	return fn.opened
}

// about describes the function that a value is a call of.
func (b *body) about(v *flow.Value) *knownFunc { return b.pkg.known(v.Func) }

// aboutCall describes the function that a call names.
func (b *body) aboutCall(call *ast.CallExpr) *knownFunc {
	if call == nil {
		return unknownFunc
	}
	return b.pkg.known(flow.Callee(b.Info, call))
}

// sameFile looks through the calls that only respell a path.
func (b *body) sameFile(v *flow.Value) *flow.Value {
	for range symbolic.MaxSteps {
		v = v.Plain()
		callee := b.about(v)
		respells := slices.Contains([]catalog.Transfer{catalog.CleansPath, catalog.KeepsPath, catalog.MakesAbs}, callee.does.Transfer)
		if !respells || len(v.Args) != 1 || v.Index != 0 {
			break
		}
		v = v.Args[0]
	}
	return v
}

// identity is equal for values that name the same file.
func (b *body) identity(v *flow.Value) flow.ID { return b.ID(b.sameFile(v)) }

// A knownFunc is what the catalog and the facts say of a function.
type knownFunc struct {
	object *types.Func   // nil for a conversion, a builtin or a function value
	op     *catalog.Op   // nil if it is no sink
	inRoot *catalog.Op   // what it does, if it works inside an os.Root
	does   *catalog.Call // never nil

	fact     *Summary
	haveFact bool
	mentions []mention // nil until asked for
	further  []Sink    // see furtherSinks
}

var unknownFunc = &knownFunc{does: new(catalog.Call), haveFact: true}

func (pkg *pkgState) known(object *types.Func) *knownFunc {
	if object == nil || object.Pkg() == nil {
		return unknownFunc
	}
	k := pkg.callees[object]
	if k == nil {
		name := catalog.Name(object)
		k = &knownFunc{object: object, op: catalog.Lookup(name), inRoot: catalog.InRoot(name), does: catalog.Describe(name, object.Pkg().Path())}
		pkg.callees[object] = k
	}
	return k
}

func (k *knownFunc) isAbstract() bool { return index.IsAbstract(k.object) }

// neverReturns reports whether the body of a function, in any package, shows that it does not return.
func (pkg *pkgState) neverReturns(object *types.Func) bool {
	fn := pkg.byObject[object]
	if fn == nil {
		s, ok := pkg.summaryOf(object)
		return ok && s.fact.Halts
	}
	return fn.halts.get(func() bool {
		block := flow.Body(fn.decl)
		return pkg.halts(block) && !mayLeave(block)
	})
}

// halts reports whether every way through a statement meets a call that never returns.
func (pkg *pkgState) halts(stmt ast.Stmt) bool {
	switch stmt := stmt.(type) {
	case *ast.BlockStmt:
		return len(stmt.List) > 0 && pkg.halts(stmt.List[len(stmt.List)-1])
	case *ast.IfStmt:
		return stmt.Else != nil && pkg.halts(stmt.Body) && pkg.halts(stmt.Else)
	case *ast.ExprStmt:
		if call, ok := stmt.X.(*ast.CallExpr); ok {
			callee := flow.Callee(pkg.Info, call)
			if callee == nil {
				return flow.Halts(pkg.Info, call)
			}
			return pkg.known(callee).does.Role == catalog.Halts || pkg.neverReturns(callee)
		}
	}
	return false
}

// mayLeave reports whether a body can end before its last statement. A deferred call may recover.
func mayLeave(block *ast.BlockStmt) bool {
	for n := range ast.Preorder(block) {
		switch n.(type) {
		case *ast.ReturnStmt, *ast.DeferStmt:
			return true
		}
	}
	return false
}
