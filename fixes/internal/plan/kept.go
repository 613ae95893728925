package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/pathflow"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A path that is kept in a field, a channel or a map has lost its root where it is used.
// The analysis follows it there, and so knows where it was built.

// buildsOf returns the expressions at which the analysis saw some kind of name being added to a target's path.
func (p *Planner) buildsOf(t *Target, accept func(symbolic.Taint) bool) (builds []ast.Expr) {
	for _, step := range stepsOf(t) {
		at := cmp.Or(step.At, step.Inner)
		if !accept(step.Taint) || p.env.DeclAt(at.Pos) == nil {
			continue
		}
		ast.Inspect(p.env.DeclAt(at.Pos), func(n ast.Node) bool {
			if e, ok := n.(ast.Expr); ok && e.Pos() == at.Pos && e.End() == at.End && !slices.Contains(builds, e) {
				builds = append(builds, e)
			}
			return n != nil && n.Pos() <= at.Pos && at.End <= n.End()
		})
	}
	return builds
}

// adoptKept gives a cover the declined targets whose path it checks before that is stored, since the check ends those findings too.
func (c *confiner) adoptKept(covers []*cover, targets []*Target) {
	checks := map[*pathflow.Web]*cover{}
	for _, each := range covers {
		for use := range each.raced {
			if use.Reach.Opaque {
				checks[each.webOf[use]] = each
			}
		}
	}
	for _, t := range targets {
		if len(checks) == 0 || c.plan.Declined[t] != reason.KeptPath || c.env.Resolver.IsBuilt(t.Arg) {
			continue
		}
		builds := c.buildsOf(t, symbolic.Taint.Varies)
		if len(builds) != 1 || !c.env.Graph.Holds(builds[0]) || slices.ContainsFunc(stepsOf(t), isLaterStep(builds[0])) {
			continue
		}
		if c.env.DeclAt(builds[0].Pos()) == t.Func.Decl && hidesCheck(t, builds[0]) {
			continue
		}
		if isInStoredList(t) {
			continue
		}
		if checker := checks[c.env.Graph.From(builds[0], 0)]; checker != nil {
			checker.kept = append(checker.kept, t)
			delete(c.plan.Declined, t)
		}
	}
}

// isInStoredList reports whether a target's path is an element of a field. The analysis loses a check at append.
func isInStoredList(t *Target) bool {
	v := t.Func.Value(t.Arg).Plain()
	return v.Kind == flow.Element && v.Args[0].Plain().Kind == flow.Field
}

// isLaterStep returns a test for text that is added to a path elsewhere than at its build, which no check of that has seen.
func isLaterStep(build ast.Expr) func(symbolic.Step) bool {
	return func(s symbolic.Step) bool { return s.Adds() && cmp.Or(s.At, s.Inner).Pos != build.Pos() }
}

// hidesCheck reports whether the analysis would miss a check in a target's own function:
// from a method of the holder, from a literal that stands before the check, or behind a channel or a local struct.
func hidesCheck(t *Target, build ast.Expr) bool {
	v := t.Func.Value(t.Arg).Plain()
	_, isReceived := v.Expr.(*ast.UnaryExpr)
	isOfLiteral := v.Kind == flow.Field && v.Args[0].Plain().Kind == flow.Composite
	return t.Fields != "" || t.Arg.Pos() < build.Pos() || isReceived || isOfLiteral
}

// isInListOfStructs reports whether a path goes into a struct that is appended to a local list, where the analysis would lose its check.
func isInListOfStructs(f *flow.Func, path ast.Expr) bool {
	assign, ok := failure.StatementOf(f, path).(*ast.AssignStmt)
	if !ok || f.Local(assign.Lhs[0]) == nil {
		return false
	}
	list, ok := f.Local(assign.Lhs[0]).Type().Underlying().(*types.Slice)
	return ok && flow.StructOf(list.Elem()) != nil
}

// isFieldOfReceiver reports whether a path goes into a new struct whose method the same function calls.
// The analysis would not see a check from there, and would report that call.
//
//	up := &upload{record: p}
//	return up.save()
func (c *cover) isFieldOfReceiver(f *flow.Func, path ast.Expr) bool {
	assign, ok := failure.StatementOf(f, path).(*ast.AssignStmt)
	if !ok || flow.StructOf(f.Info.TypeOf(assign.Lhs[0])) == nil {
		return false
	}
	return slices.ContainsFunc(f.Uses(f.Local(assign.Lhs[0])), func(use *ast.Ident) bool {
		call, ok := f.Parent(f.Parent(use)).(*ast.CallExpr)
		return ok && call.Fun == f.Parent(use) && c.env.DeclOf(flow.Callee(f.Info, call)) != nil
	})
}
