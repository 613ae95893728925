package model

import (
	"go/ast"
	"go/constant"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A ParamGuard says that a function checks one of its parameters for symlinks.
type ParamGuard struct {
	Param int
	Guard symbolic.Guard
}

func (r *routine) summariseGuards() {
	fn, sig := r.fn, r.signature()
	switch {
	case r.declared().guards != nil:
		// A helper's root is what its path is checked against.
		r.Guards = slices.DeleteFunc(slices.Clone(r.declared().guards), func(g ParamGuard) bool { return fn.isHelper() && g.Param == 0 })
		return
	case !typekind.TakesText(sig) || fn.isHelper() || !fn.mayGuard():
		return
	}
	grades := r.checkedParams()
	for i, v := range flow.Params(sig) {
		param := r.firstParam() + i
		guard := grades[param]
		if guard == symbolic.Unguarded && !r.isLiteral() && fn.isNamedLikeGuard() {
			guard = symbolic.NameOnly
		}
		if guard != symbolic.Unguarded && typekind.HoldsText(v.Type()) {
			r.Guards = append(r.Guards, ParamGuard{param, guard})
		}
	}
}

// checkedParams grades the best check that each parameter is part of.
func (r *routine) checkedParams() map[int]symbolic.Guard {
	b := r.fn.body()
	grades := map[int]symbolic.Guard{}
	accepting := slices.DeleteFunc(slices.Clone(b.Returns(r.node)), func(ret *ast.ReturnStmt) bool { return !b.accepts(ret) })
	var sound []ast.Expr
	for _, call := range r.fn.calls {
		if !flow.Contains(r.node, call) {
			continue
		}
		b.grader.checksOf(call, func(checked ast.Expr, guard symbolic.Guard) {
			v := b.Value(checked)
			for i := 0; i < len(accepting) && guard.IsSound(); i++ {
				guard = b.grader.worthAt(check{call.CallExpr, guard}, accepting[i])
			}
			if guard == symbolic.LeafOnly && b.InLoop(call.CallExpr) && stepsAlong(v) {
				guard = symbolic.Linkless
			}
			if guard.IsSound() {
				sound = append(sound, call.CallExpr)
			}
			if from, op := b.grader.madeFrom(v); op == symbolic.Dir && !b.InLoop(call.CallExpr) {
				guard = b.grader.ofParent(guard, from)
			}
			t := b.eval.taint(v)
			for param := range (t.Whole | t.Open[symbolic.Up]).Params() {
				grades[param] = max(grades[param], guard)
			}
		})
	}
	acceptsUnchecked := func(ret *ast.ReturnStmt) bool {
		return len(ret.Results) == 1 && b.grader.calls.Avoids(flow.Body(r.node), ret, sound)
	}
	if len(sound) > 0 && slices.ContainsFunc(accepting, acceptsUnchecked) {
		for param, guard := range grades {
			if guard.IsSound() {
				grades[param] = symbolic.Miscompared
			}
		}
	}
	return grades
}

// accepts reports whether a return statement ends in a plain nil or true.
func (b *body) accepts(ret *ast.ReturnStmt) bool {
	if len(ret.Results) == 0 {
		return false
	}
	verdict := b.Info.Types[ret.Results[len(ret.Results)-1]]
	return verdict.IsNil() || verdict.Value == constant.MakeBool(true)
}

// isNamedLikeGuard is false for a function that makes a link: that is named after what it does.
func (fn *function) isNamedLikeGuard() bool {
	return fn.object != nil && namedLikeGuard(fn.object.Name()) &&
		!fn.anyCall(func(call staticCall) bool { return call.op != nil && call.op.Symlink })
}

// mayGuard reports whether the declaration holds anything that a guard could rest on.
func (fn *function) mayGuard() bool {
	return fn.guards.get(func() bool {
		return fn.isNamedLikeGuard() || fn.anyCall(func(call staticCall) bool {
			s, ok := fn.pkg.summaryOf(call.object)
			return fn.pkg.checksLinks(call) || ok && len(s.guards()) > 0
		})
	})
}

func (pkg *pkgState) checksLinks(call staticCall) bool {
	if call.does.Transfer == catalog.ResolvesLinks || call.does.Role == catalog.Lstats {
		return true
	}
	s, ok := pkg.summaryOf(call.object)
	return ok && slices.ContainsFunc(s.guards(), func(g ParamGuard) bool { return g.Guard.LooksAtLinks() })
}

// stepsAlong reports whether a value in a loop is one element of a path after another:
// it is made from its own last value, or from ever more of a list.
func stepsAlong(v *flow.Value) (steps bool) {
	seen := map[*flow.Value]bool{}
	for _, leaf := range v.Leaves() {
		for _, arg := range leaf.Args {
			flow.Walk(arg, seen, func(part *flow.Value) bool {
				steps = steps || part.Kind == flow.Slice
				return true
			})
		}
		steps = steps || seen[leaf]
	}
	return steps
}

// looksAtLeafOf reports whether the declaration asks about a link in the last element of v, which is how a dangling one is found.
func (g *grader) looksAtLeafOf(v *flow.Value) bool {
	if g.leaves == nil {
		g.leaves = map[flow.ID]bool{}
		for _, call := range g.fn.calls {
			asks := call.op != nil && call.op.Inspects && !call.op.Args[0].Follow
			if len(call.Args) > 0 && (asks || g.pkg.readsLink(call)) {
				for _, leaf := range g.sameFile(g.Value(call.Args[len(call.Args)-1])).Leaves() {
					g.leaves[g.identity(leaf)] = true
				}
			}
		}
	}
	return slices.ContainsFunc(g.sameFile(v).Leaves(), func(leaf *flow.Value) bool { return g.leaves[g.identity(leaf)] })
}

// walksLinks reports whether the routine resolves a path by hand, reading one
// link after another as securejoin.SecureJoin does.
func (r *routine) walksLinks() bool {
	return r.fn.anyCall(func(call staticCall) bool {
		return flow.Contains(r.node, call) && r.fn.pkg.readsLink(call) && r.fn.body().InLoop(call.CallExpr)
	})
}

// readsLink reports whether a call is of a Readlink, or of a function of this package that returns
// text from one. File systems behind an interface all name the method so.
func (pkg *pkgState) readsLink(call staticCall) bool {
	if call.object == nil || call.object.Signature().Results().Len() == 0 || !flow.IsText(call.object.Signature().Results().At(0).Type()) {
		return false
	}
	fn := pkg.byObject[call.object]
	return call.does.Role == catalog.ReadsLink || strings.EqualFold(call.object.Name(), "Readlink") || fn != nil && fn.follows.get(func() bool {
		pkg.descend()
		defer pkg.ascend()
		return fn.anyCall(pkg.readsLink)
	})
}

// resolvedBy returns the one path that a helper is given, if v is that path as the helper has resolved it. Otherwise it is nil.
func (b *body) resolvedBy(v *flow.Value) *flow.Value {
	if v.Kind != flow.Call || v.Index != 0 || !flow.IsText(v.Type) {
		return nil
	}
	c := b.callTo(v.Call)
	if c == nil || len(c.guards()) != 1 || !c.guards()[0].Guard.LooksAtLinks() || len(c.args(c.guards()[0].Param)) != 1 {
		return nil
	}
	return b.Value(c.args(c.guards()[0].Param)[0])
}
