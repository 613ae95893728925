package model

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// supportCall evaluates a call of the support code that fixes write.
func (ev *evaluator) supportCall(call string, v *flow.Value) []path {
	paths, last := ev.paths(v.Args[0]), v.Args[len(v.Args)-1]
	s := step{At: spanOf(v.Call)}
	switch call {
	case "Join", ".Join", ".Nest":
		if len(v.Args) > 1 {
			return ev.joined(paths, v.Args, true, v.Call)
		}
		s.Op = symbolic.Clean
	case "Under", ".Confine", ".ConfineResult":
		s.Op, s.Child, s.Confined = symbolic.Join, true, true
		s.Text, s.Taint = Spell(last.Expr), ev.namesIn(last)
	case ".Extend":
		return symbolic.Map(paths, func(p path) path { return ev.joined([]path{p}, v.Args, hasBoundary(p), v.Call)[0] })
	case ".Append", ".Concat":
		return symbolic.Map(paths, func(p path) path { return p.Then(ev.appending(p, v, call == ".Concat")) })
	case ".With":
		s.Op, s.Text, s.Taint = symbolic.Append, ev.adding(symbolic.Append, last).Text, ev.namesIn(last)
		return symbolic.Map(paths, func(p path) path {
			s.Confined = hasBoundary(p)
			return p.Then(s)
		})
	case ".For", ".AllowDot":
		return paths
	case ".Map":
		s.Op = symbolic.Clean
	case ".Convert":
		if s.Op = symbolic.Abs; ev.pkg.known(namedFunc(ev.Info, last.Expr)).does.Transfer == catalog.ResolvesLinks {
			s.Op, s.Guard = symbolic.Resolve, symbolic.Uncompared
		}
	case ".Dir", ".Split":
		if s.Op = symbolic.Dir; v.Index == 1 {
			return other(v, symbolic.TaintOf(paths).Element())
		}
	case "Unconfined":
		s.Op = symbolic.Bypass
	case ".Glob", ".GlobInside":
		return matches(paths, true)
	case ".GlobStrings":
		paths, s.Op = matches(paths, true), symbolic.Unwrap
	case ".StringIfInside":
		return paths
	case ".String":
		if ev.grader.isChecked(v.Args[0], v.Call) {
			return paths
		}
		s.Op = symbolic.Unwrap
	default:
		return other(v, symbolic.Anything())
	}
	return symbolic.Extend(paths, s)
}

// appending returns the step of a call of Append, or of Concat, on p. Only Concat keeps a new element inside p.
func (ev *evaluator) appending(p path, call *flow.Value, isConcat bool) step {
	text := call.Args[len(call.Args)-1]
	s := ev.adding(symbolic.Append, text)
	s.At, s.Child, s.Confined = spanOf(call.Call), s.Const && symbolic.StartsWithSeparator(s.Text), hasBoundary(p)
	if s.Taint.Varies() && (p.EndsInSeparator() || ev.startsAtTop(text)) {
		if isConcat {
			s.Confined = true
		} else {
			s.Taint = s.Taint.With(symbolic.Bounded)
		}
	}
	return s
}

// hasBoundary reports whether what is added to a support path is confined. One
// from a parameter or a field is taken to have a boundary.
func hasBoundary(p path) bool {
	isRootItself := len(p.Steps) > 0 && p.Steps[0].Op == symbolic.Clean
	return p.IsConfined() || !p.Has(symbolic.Bypass) && !isRootItself
}

// namesIn describes what a whole path holds below its root.
func (ev *evaluator) namesIn(whole *flow.Value) (t taint) {
	for _, p := range ev.paths(whole) {
		if p.IsBuilt() {
			t = t.Plus(p.Tail().Nested())
		} else {
			whole := p.Taint()
			if whole.Whole != 0 {
				whole = whole.Part() // a caller passes the root too, so it is no name
			}
			t = t.Plus(whole)
		}
	}
	return t
}

// isChecked reports whether one of the Check methods of a support path runs on every way to at.
// For text that goes to another program, a call that succeeded on the path is as good.
func (g *grader) isChecked(used *flow.Value, at ast.Node) bool {
	if g.supportChecks == nil {
		g.supportChecks = slices.DeleteFunc(slices.Clone(g.fn.calls), func(call staticCall) bool {
			return !strings.HasPrefix(call.support, ".Check") && !catalog.ImpliesCheck(strings.TrimPrefix(call.support, ".")) || g.isDropped(call.CallExpr)
		})
	}
	var gates []flow.Gate
	for _, call := range flow.Near(g.supportChecks, at, func(call staticCall) ast.Node { return call.CallExpr }) {
		operands := flow.Operands(g.Info, call.CallExpr)
		if !strings.HasPrefix(call.support, ".Check") {
			if gate, ok := g.SuccessOf(call.CallExpr); ok && g.sameCall(g.Value(operands[0]), used) && g.isHandedOut(at) {
				gates = append(gates, gate)
			}
		} else if gate, ok := g.GateOf(call.CallExpr, at); ok && len(operands) == 1 && g.covers(g.Value(operands[0]), used) {
			gates = append(gates, gate)
		}
	}
	return g.Passes(at, gates)
}

// isCheckedSupport reports whether e is a support path that is checked on every way to at.
func (b *body) isCheckedSupport(e ast.Expr, at ast.Node) bool {
	return isSupport(b.Info.TypeOf(e)) && b.grader.isChecked(b.Value(e), at)
}

// afterCheck restates a callee's path for a support path that the caller has checked, and whose text is therefore safe.
func (c *boundCall) afterCheck(p path, arg ast.Expr) path {
	if p.Has(symbolic.Unwrap) && c.caller.isCheckedSupport(arg, c.call) {
		p.Steps = slices.DeleteFunc(slices.Clone(p.Steps), func(s step) bool { return s.Op == symbolic.Unwrap })
	}
	return p
}

// isDropped reports whether nothing looks at the result of a call.
func (g *grader) isDropped(call *ast.CallExpr) bool {
	switch parent := g.Parent(call).(type) {
	case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
		return true
	case *ast.AssignStmt:
		name, _ := parent.Lhs[len(parent.Lhs)-1].(*ast.Ident)
		return name != nil && name.Name == "_"
	}
	return false
}

// covers reports whether a check of one support path is a check of another.
// A check of p with text appended passes through p, and one of p through its directory.
func (g *grader) covers(checked, used *flow.Value) bool {
	if g.sameCall(checked, used) {
		return true
	}
	for range symbolic.MaxSteps {
		if checked = checked.Plain(); !slices.Contains([]string{".Append", ".Concat", ".Extend"}, g.about(checked).support) || len(checked.Args) == 0 {
			break
		}
		checked = checked.Args[0]
	}
	for range symbolic.MaxSteps {
		if used = used.Plain(); g.sameCall(checked, used) {
			return true
		}
		if call := g.about(used).support; call != ".Append" && call != ".Dir" || len(used.Args) == 0 {
			break
		}
		used = used.Args[0]
	}
	return false
}

// sameCall extends the identity of values to calls that return a support path.
func (g *grader) sameCall(a, b *flow.Value) bool {
	a, b = a.Plain(), b.Plain()
	return g.ID(a) == g.ID(b) || a.Func != nil && a.Func == b.Func && isSupport(a.Type) && slices.EqualFunc(a.Args, b.Args, g.sameCall)
}
