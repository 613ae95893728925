package model

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

func (r *routine) summariseGuards() {
	fn, sig := r.fn, r.signature()
	named := r.node == fn.decl && namedLikeGuard(fn.object.Name())
	if !takesText(sig) || !named && !slices.ContainsFunc(fn.staticCalls(), fn.pkg.mayGuard) {
		return
	}
	ev := fn.evaluator()
	disclosed := r.node == fn.decl && fn.disclosesRace()
	grades := map[int]Guard{}
	for _, call := range ev.Calls {
		if !flow.Contains(r.node, call) {
			continue
		}
		ev.checksOf(call, func(path ast.Expr, guard Guard) {
			if guard == accepted && !disclosed {
				return // fixing a function's own calls must not change what it is to its callers
			}
			if guard == leafOnly && ev.InLoop(call) {
				guard = verified // one element after another
			}
			for param := range ev.resolvedParams(ev.Value(path)).all {
				grades[param] = max(grades[param], guard)
			}
		})
	}
	// A function that makes a link is named after what it does, not after a check.
	named = named && !slices.ContainsFunc(fn.staticCalls(), func(c staticCall) bool { return fn.pkg.nameOf(c.callee) == "os.Symlink" })
	for i, v := range flow.Params(sig) {
		param := ev.FirstParam(r.node) + i
		guard := grades[param]
		if named && guard == unguarded && slices.ContainsFunc(fn.staticCalls(), fn.pkg.looksAtLink) {
			guard = verified
		}
		if disclosed && guard > nameOnly {
			guard = accepted
		}
		if guard != unguarded && holdsText(v.Type()) {
			r.Guards = append(r.Guards, ParamGuard{param, guard})
		}
	}
}

func (fn *function) disclosesRace() bool {
	decl, ok := fn.decl.(*ast.FuncDecl)
	return ok && strings.Contains(strings.Join(strings.Fields(decl.Doc.Text()), " "), RaceDisclosure)
}

// resolvedParams returns the parameters that are part of a checked path.
func (ev *evaluator) resolvedParams(v *flow.Value) ParamSet {
	t := ev.taint(v)
	return t.Params | t.Raw
}

func (pkg *pkgState) mayGuard(call staticCall) bool {
	if name := pkg.nameOf(call.callee); name == "path/filepath.EvalSymlinks" || name == "os.Lstat" {
		return true
	}
	c, ok := pkg.callee(call.callee)
	return ok && len(c.guards()) > 0
}

// walksLinks reports whether the routine resolves a path by hand, reading one
// link after another as securejoin.SecureJoin does.
func (r *routine) walksLinks() bool {
	return slices.ContainsFunc(r.fn.staticCalls(), func(call staticCall) bool {
		return flow.Contains(r.node, call) && r.fn.pkg.readsLink(call) && r.fn.evaluator().InLoop(call.CallExpr)
	})
}

// readsLink reports whether a call is of a Readlink, or of a function of this package that returns text from one.
func (pkg *pkgState) readsLink(call staticCall) bool {
	if call.callee == nil || call.callee.Signature().Results().Len() == 0 || !flow.IsText(call.callee.Signature().Results().At(0).Type()) {
		return false
	}
	fn := pkg.byObject[call.callee]
	return strings.EqualFold(call.callee.Name(), "Readlink") || fn != nil && fn.follows.get(func() bool {
		defer pkg.descend()()
		return slices.ContainsFunc(fn.staticCalls(), pkg.readsLink)
	})
}

func (pkg *pkgState) looksAtLink(call staticCall) bool {
	return pkg.mayGuard(call) || pkg.readsLink(call)
}
