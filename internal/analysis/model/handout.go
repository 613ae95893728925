package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// This file finds the helpers that hand a parameter to unknown code. See outofsight.go for the findings that follow.

// losesSight reports whether argument i of a call reaches unknown code, at once or through helpers.
func (b *body) losesSight(call staticCall, i int) bool {
	if call.does.Role == catalog.HandsOut {
		return true
	}
	targets, complete := b.targets(call.CallExpr)
	return !complete && b.isDynamic(call) || anyHandsOut(targets, i)
}

// anyHandsOut reports whether one of the functions that a call runs hands argument i to unknown code.
func anyHandsOut(targets []*boundCall, i int) bool {
	return slices.ContainsFunc(targets, func(c *boundCall) bool {
		param := c.first + min(i+len(c.operands)-len(c.call.Args), c.count-1)
		if c.local == nil {
			return c.fact.HandsOut&symbolic.Param(param) != 0
		}
		return c.local.fn.handsOut(param)
	})
}

// handsOut reports whether a parameter, or a path that starts with it, reaches unknown code unguarded.
func (fn *function) handsOut(param int) (handsOut bool) {
	fn.attempt(func() {
		b := fn.body()
		handsOut = !fn.isHelper() && typekind.HoldsText(b.Params[param].Type()) && fn.pkg.variable(b.Params[param]).handedOut.get(func() bool {
			return b.passesOutOfSight(param) || slices.ContainsFunc(fn.commandDirs, func(s commandDir) bool { return b.exposes(param, s.dir, s.dir) })
		})
	})
	return handsOut
}

func (b *body) passesOutOfSight(param int) bool {
	return b.fn.anyCall(func(call staticCall) bool {
		for i, arg := range b.textArgs(call) {
			if b.exposes(param, arg, call.CallExpr) && !b.grader.index().isGuard[call.CallExpr] && b.losesSight(call, i) {
				return true
			}
		}
		return false
	})
}

// exposes reports whether e starts with a parameter, and nothing has checked it for links on the way to at.
func (b *body) exposes(param int, e ast.Expr, at ast.Node) bool {
	startsWithIt := func(p path) bool {
		return p.Head.Kind == symbolic.Parameter && p.Head.Param == param && p.Head.Fields == "" && !p.Guard().LooksAtLinks()
	}
	v := b.Value(e)
	return slices.ContainsFunc(b.eval.paths(v), startsWithIt) && !b.grader.at(v, at).guard.LooksAtLinks() && !b.followsSuccess(v, at)
}

// opensOrMakes lists the methods of os.Root that succeed only if the whole path lies inside.
var opensOrMakes = []string{"MkdirAll", "Mkdir", "Stat", "Open", "Create", "ReadFile", "WriteFile", "FS"}

// followsSuccess reports whether, on every way to at, a call has just opened or made the file that v names.
// That call has a finding of its own, and once it is confined a hostile path does not get this far.
func (b *body) followsSuccess(v *flow.Value, at ast.Node) bool {
	var gates []flow.Gate
	for _, call := range flow.Near(b.fn.calls, at, func(call staticCall) ast.Node { return call.CallExpr }) {
		if call.op == nil || call.op.Kind == catalog.Virtual || !call.op.Symlink && !slices.Contains(opensOrMakes, call.op.Method) {
			continue
		}
		operands, index := flow.Operands(b.Info, call.CallExpr), call.op.Args[0].Index
		if gate, ok := b.SuccessOf(call.CallExpr); ok && index < len(operands) && b.identity(b.Value(operands[index])) == b.identity(v) {
			gates = append(gates, gate)
		}
	}
	return b.Passes(at, gates)
}

// handedOutBy returns the parameters that a function of another package hands to unknown code.
func (pkg *pkgState) handedOutBy(object *types.Func) symbolic.Choosers {
	if s, ok := pkg.summaryOf(object); ok && s.local == nil {
		return s.fact.HandsOut
	}
	return 0
}

// exportedHandOuts returns Summary.HandsOut. Many functions give some text to an interface, so that
// counts only in those of the module that use a file, and in those that may start a program.
func (fn *function) exportedHandOuts(hasSinks bool) (params symbolic.Choosers) {
	sig := fn.object.Signature()
	if !typekind.TakesText(sig) || !(hasSinks && !fn.pkg.IsDependency() || fn.mayStartProgram()) {
		return 0
	}
	for i := range flow.Params(sig) {
		if fn.handsOut(i) {
			params |= symbolic.Param(i)
		}
	}
	return params
}

// mayStartProgram cheaply tells the functions that can give their text to a program, a driver or a socket.
func (fn *function) mayStartProgram() (may bool) {
	fn.attempt(func() {
		may = fn.startsProgram.get(func() bool {
			return fn.commandDirs != nil || fn.anyCall(func(call staticCall) bool {
				if helper := fn.pkg.byObject[call.object]; helper != nil {
					return typekind.TakesText(call.object.Signature()) && helper.mayStartProgram()
				}
				return call.does.Role == catalog.HandsOut || fn.pkg.handedOutBy(call.object) != 0
			})
		})
	})
	return may
}
