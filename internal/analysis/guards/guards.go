// Package guards grades one call of filepath.EvalSymlinks or os.Lstat by what its declaration does with the results.
// Which paths and calls that grade then covers is left to the model.
package guards

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Code answers what a grader needs to know beyond the syntax of a declaration.
type Code interface {
	Describe(*types.Func) *catalog.Call // never nil
	TakesPath(*types.Func) bool
	IsStandard(*types.Func) bool
	// SameFile looks through the calls that only respell a path.
	SameFile(*flow.Value) *flow.Value
	// LacksSeparator reports whether a prefix is known not to end in one.
	LacksSeparator(prefix *flow.Value) bool
	// LooksAtLeafOf reports whether the declaration asks about a link in the last element of a path.
	LooksAtLeafOf(*flow.Value) bool
	// Resolves reports whether a call resolves a path, and leaves the comparison to its caller.
	Resolves(*ast.CallExpr) bool
	// TestOf says what a call of a function outside the standard library is worth as a containment test.
	TestOf(*ast.CallExpr) Test
}

// A Test says whether a helper shows that a path lies inside a directory.
type Test uint8

const (
	NoTest   Test = iota
	Unproven      // it compares paths, but that does not follow
	Proven
)

// A Grader grades the calls of one declaration.
type Grader struct {
	*flow.Func
	code        Code
	comparisons map[*ast.CallExpr][]ast.Node // what each call's results are compared by
	tests       []ast.Expr                   // see resolvedTests
}

// New returns the grader of a declaration.
func New(f *flow.Func, code Code) *Grader { return &Grader{Func: f, code: code} }

func (g *Grader) describe(call *ast.CallExpr) *catalog.Call {
	return g.code.Describe(flow.Callee(g.Info, call))
}

// Resolution grades a call of filepath.EvalSymlinks by what is done with its results.
func (g *Grader) Resolution(call *ast.CallExpr) symbolic.Guard {
	switch {
	case !g.IsCompared(call):
		return symbolic.Uncompared
	case g.Comparison(call) < symbolic.FailsOpen:
		return g.Comparison(call)
	case !g.failsClosed(call):
		return symbolic.FailsOpen
	case g.Comparison(call) == symbolic.Linkless:
		return symbolic.Linkless
	case g.passesMissing(call) && !g.code.LooksAtLeafOf(g.Value(call.Args[0])):
		return symbolic.Dangling
	}
	return symbolic.Verified
}

// failsClosed reports whether an error from the call is returned, or ends the
// work on this path, on some branch that tests it.
func (g *Grader) failsClosed(call *ast.CallExpr) bool {
	if _, ok := g.Parent(call).(*ast.ReturnStmt); ok {
		return true
	}
	return slices.ContainsFunc(g.UsesOfResult(call, 1), func(err *ast.Ident) bool {
		switch p := g.Parent(err).(type) {
		case *ast.ReturnStmt:
			return true
		case *ast.BinaryExpr:
			return p.Op == token.NEQ && (g.refusesWhen(p) || g.refusesUnlessMissing(p)) || p.Op == token.EQL && g.acceptsOnlyWhen(p, call)
		}
		return false
	})
}

// refusesUnlessMissing recognises if err != nil && !os.IsNotExist(err) { return err }, from its first test.
func (g *Grader) refusesUnlessMissing(failed *ast.BinaryExpr) bool {
	both, ok := g.Parent(failed).(*ast.BinaryExpr)
	if !ok || both.Op != token.LAND {
		return false
	}
	not, ok := both.Y.(*ast.UnaryExpr)
	return ok && g.asksIfMissing(not.X) && g.refusesWhen(both)
}

// asksIfMissing reports whether n tests that an error is about a file which does not exist.
func (g *Grader) asksIfMissing(n ast.Node) bool {
	test, ok := n.(*ast.CallExpr)
	if !ok || len(test.Args) == 0 {
		return false
	}
	kind, name := g.describe(test).Test, flow.LastName(test.Args[len(test.Args)-1])
	return kind == catalog.IsNotExist || kind == catalog.IsError && name != nil && name.Name == "ErrNotExist"
}

// passesMissing reports whether the work goes on if the path does not exist, which is also the answer for a dangling link.
func (g *Grader) passesMissing(call *ast.CallExpr) bool {
	return slices.ContainsFunc(g.UsesOfResult(call, 1), func(err *ast.Ident) bool {
		test, ok := g.Parent(err).(*ast.CallExpr)
		if !ok || !g.asksIfMissing(test) {
			return false
		}
		if not, negated := g.Parent(test).(*ast.UnaryExpr); negated {
			return g.refusesWhen(g.outermost(not, token.LAND))
		}
		return !g.refusesWhen(test)
	})
}

// outermost climbs from test through the given operator.
func (g *Grader) outermost(test ast.Expr, op token.Token) ast.Expr {
	for {
		switch p := g.Parent(test).(type) {
		case *ast.ParenExpr:
			test = p
		case *ast.BinaryExpr:
			if p.Op != op {
				return test
			}
			test = p
		default:
			return test
		}
	}
}

// refusesWhen reports whether test being true leads to a branch that gives up.
func (g *Grader) refusesWhen(test ast.Expr) bool {
	stmt, ok := g.Parent(g.outermost(test, token.LOR)).(*ast.IfStmt)
	if !ok || len(stmt.Body.List) == 0 {
		return false
	}
	switch last := stmt.Body.List[len(stmt.Body.List)-1].(type) {
	case *ast.BranchStmt:
		return true
	case *ast.ExprStmt:
		call, ok := last.X.(*ast.CallExpr)
		return ok && g.Halts(call)
	case *ast.ReturnStmt:
		if len(last.Results) == 0 {
			return true
		}
		verdict := last.Results[len(last.Results)-1]
		if flow.IsText(g.Info.TypeOf(verdict)) {
			return g.Info.Types[verdict].Value != nil
		}
		return !g.Info.Types[verdict].IsNil() && types.ExprString(verdict) != "true"
	}
	return false
}

// acceptsOnlyWhen recognises the two forms in which success is the condition of going on:
//
//	return err == nil && inside(resolved)
//	if err == nil && inside(resolved) { return os.Open(resolved) }
func (g *Grader) acceptsOnlyWhen(test ast.Expr, call *ast.CallExpr) bool {
	switch stmt := g.Parent(g.outermost(test, token.LAND)).(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.IfStmt:
		return slices.ContainsFunc(g.UsesOfResult(call, 0), func(resolved *ast.Ident) bool {
			user, ok := g.Parent(resolved).(*ast.CallExpr)
			return ok && flow.Contains(stmt.Body, resolved) && g.code.TakesPath(flow.Callee(g.Info, user))
		})
	}
	return false
}
