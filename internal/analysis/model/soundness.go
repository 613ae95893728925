package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// soundness grades a call of filepath.EvalSymlinks by what is done with its results.
func (g *grader) soundness(call *ast.CallExpr) symbolic.Guard {
	switch {
	case !g.isCompared(call):
		return symbolic.Uncompared
	case g.comparison(call) < symbolic.FailsOpen:
		return g.comparison(call)
	case !g.failsClosed(call):
		return symbolic.FailsOpen
	case g.comparison(call) == symbolic.Linkless:
		return symbolic.Linkless
	case g.passesMissing(call) && !g.looksAtLeafOf(g.Value(call.Args[0])):
		return symbolic.Dangling
	}
	return symbolic.Verified
}

// usesOfResult returns the mentions of the variable that holds one result of a call, while it does.
func (b *body) usesOfResult(call *ast.CallExpr, result int) (uses []*ast.Ident) {
	var target ast.Expr
	switch p := b.Parent(call).(type) {
	case *ast.AssignStmt:
		if len(p.Rhs) == 1 && result < len(p.Lhs) {
			target = p.Lhs[result]
		}
	case *ast.ValueSpec:
		if len(p.Values) == 1 && result < len(p.Names) {
			target = p.Names[result]
		}
	}
	for _, use := range b.Uses(b.Local(target)) {
		if use.Pos() >= call.End() && slices.ContainsFunc(b.Reaching(use), func(d *flow.Def) bool { return d.Rhs == call }) {
			uses = append(uses, use)
		}
	}
	return uses
}

// failsClosed reports whether an error from the call is returned, or ends the
// work on this path, on some branch that tests it.
func (g *grader) failsClosed(call *ast.CallExpr) bool {
	if _, ok := g.Parent(call).(*ast.ReturnStmt); ok {
		return true
	}
	return slices.ContainsFunc(g.usesOfResult(call, 1), func(err *ast.Ident) bool {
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
func (g *grader) refusesUnlessMissing(failed *ast.BinaryExpr) bool {
	both, ok := g.Parent(failed).(*ast.BinaryExpr)
	if !ok || both.Op != token.LAND {
		return false
	}
	not, ok := both.Y.(*ast.UnaryExpr)
	return ok && g.asksIfMissing(not.X) && g.refusesWhen(both)
}

// asksIfMissing reports whether n tests that an error is about a file which does not exist.
func (g *grader) asksIfMissing(n ast.Node) bool {
	test, ok := n.(*ast.CallExpr)
	if !ok || len(test.Args) == 0 {
		return false
	}
	kind, name := g.aboutCall(test).does.Test, lastName(test.Args[len(test.Args)-1])
	return kind == catalog.IsNotExist || kind == catalog.IsError && name != nil && name.Name == "ErrNotExist"
}

// passesMissing reports whether the work goes on if the path does not exist, which is also the answer for a dangling link.
func (g *grader) passesMissing(call *ast.CallExpr) bool {
	return slices.ContainsFunc(g.usesOfResult(call, 1), func(err *ast.Ident) bool {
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
func (b *body) outermost(test ast.Expr, op token.Token) ast.Expr {
	for {
		switch p := b.Parent(test).(type) {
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
func (b *body) refusesWhen(test ast.Expr) bool {
	stmt, ok := b.Parent(b.outermost(test, token.LOR)).(*ast.IfStmt)
	if !ok || len(stmt.Body.List) == 0 {
		return false
	}
	switch last := stmt.Body.List[len(stmt.Body.List)-1].(type) {
	case *ast.BranchStmt:
		return true
	case *ast.ExprStmt:
		call, ok := last.X.(*ast.CallExpr)
		return ok && b.Halts(call)
	case *ast.ReturnStmt:
		if len(last.Results) == 0 {
			return true
		}
		verdict := last.Results[len(last.Results)-1]
		if flow.IsText(b.Info.TypeOf(verdict)) {
			return b.Info.Types[verdict].Value != nil
		}
		return !b.Info.Types[verdict].IsNil() && types.ExprString(verdict) != "true"
	}
	return false
}

// acceptsOnlyWhen recognises the two forms in which success is the condition of going on:
//
//	return err == nil && inside(resolved)
//	if err == nil && inside(resolved) { return os.Open(resolved) }
func (g *grader) acceptsOnlyWhen(test ast.Expr, call *ast.CallExpr) bool {
	switch stmt := g.Parent(g.outermost(test, token.LAND)).(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.IfStmt:
		return slices.ContainsFunc(g.usesOfResult(call, 0), func(resolved *ast.Ident) bool {
			user, ok := g.Parent(resolved).(*ast.CallExpr)
			return ok && flow.Contains(stmt.Body, resolved) && g.aboutCall(user).op != nil
		})
	}
	return false
}

// isCompared reports whether a result of the call reaches a comparison of two paths.
func (g *grader) isCompared(call *ast.CallExpr) bool {
	if g.comparisons == nil {
		g.comparisons = map[*ast.CallExpr][]ast.Node{}
		// Each value is walked once for each verdict, which keeps the work linear.
		seen := map[verdict]map[*flow.Value]bool{sound: {}, unchanged: {}, partial: {}, wrong: {}}
		for n := range ast.Preorder(g.Decl) {
			for _, operand := range g.comparedBy(n) {
				flow.Walk(g.Value(operand), seen[g.verdictOn(n)], func(v *flow.Value) bool {
					if v.Call != nil {
						g.comparisons[v.Call] = append(g.comparisons[v.Call], n)
					}
					return true
				})
			}
		}
	}
	return len(g.comparisons[call]) > 0
}

// A verdict says what a comparison of two paths is worth.
type verdict uint8

const (
	partial   verdict = iota // an equality, which usually stands beside another test
	unchanged                // the path equals its resolved form
	sound
	wrong
)

// comparison grades the comparisons that a call's result reaches.
func (g *grader) comparison(call *ast.CallExpr) symbolic.Guard {
	has := func(v verdict) bool {
		return slices.ContainsFunc(g.comparisons[call], func(n ast.Node) bool { return g.verdictOn(n) == v })
	}
	switch {
	case has(sound):
		return symbolic.Verified
	case has(unchanged):
		return symbolic.Linkless
	case has(wrong):
		return symbolic.Miscompared
	}
	return symbolic.Uncompared
}

// verdictOnEquality tells an equality that says where a resolved path is from one that does not.
func (g *grader) verdictOnEquality(test *ast.BinaryExpr) verdict {
	x, y := g.sameFile(g.Value(test.X)), g.sameFile(g.Value(test.Y))
	for range 2 {
		switch transfer := g.about(x).does.Transfer; {
		case transfer == catalog.TakesDir:
			return sound // its directory is the root
		case transfer != catalog.ResolvesLinks:
		case g.identity(x.Args[0]) == g.identity(y), g.about(y).does.Transfer == catalog.JoinsPath:
			return unchanged
		}
		x, y = y, x
	}
	return partial
}

// isTested reports whether the result of Rel goes into a test, or on to code that may test it.
func (g *grader) isTested(rel *ast.CallExpr) bool {
	if _, returned := g.Parent(rel).(*ast.ReturnStmt); returned {
		return true
	}
	return slices.ContainsFunc(g.usesOfResult(rel, 0), func(use *ast.Ident) bool {
		var e ast.Expr = use
		for parent, ok := g.Parent(e).(ast.Expr); ok; parent, ok = g.Parent(e).(ast.Expr) {
			e = parent
		}
		_, isAlone := g.Parent(e).(*ast.ExprStmt) // a message, as a rule
		return !isAlone
	})
}

func (g *grader) verdictOn(comparison ast.Node) verdict {
	call, ok := comparison.(*ast.CallExpr)
	if !ok {
		return g.verdictOnEquality(comparison.(*ast.BinaryExpr))
	}
	switch does := g.aboutCall(call).does; {
	case does.Transfer == catalog.Relates && !g.isTested(call):
		return wrong // Rel succeeds for a path outside
	case g.isUnprovenTest(call):
		return wrong
	case does.Test == catalog.HasPrefix && does.Transfer == catalog.NoTransfer && len(call.Args) == 2:
		prefix := g.Value(call.Args[1])
		text, _ := prefix.Text()
		if paths := g.eval.paths(prefix); !symbolic.HasDotDot(text) && len(paths) > 0 && !slices.ContainsFunc(paths, path.EndsInSeparator) {
			return wrong // dir-old starts with dir
		}
	}
	if g.decidesNothing(call) {
		return wrong
	}
	return sound
}

// isUnprovenTest reports whether a call is of a helper that compares paths, but does not show that one lies inside.
func (g *grader) isUnprovenTest(call *ast.CallExpr) bool {
	c := g.callTo(call)
	return c != nil && !c.vets().confines()
}

// decidesNothing reports whether a test is part of a condition whose branch only makes calls that take no path, as logging does.
func (g *grader) decidesNothing(test ast.Expr) bool {
	for parent, ok := g.Parent(test).(ast.Expr); ok; parent, ok = g.Parent(test).(ast.Expr) {
		test = parent
	}
	stmt, ok := g.Parent(test).(*ast.IfStmt)
	return ok && stmt.Else == nil && !slices.ContainsFunc(stmt.Body.List, func(s ast.Stmt) bool {
		alone, _ := s.(*ast.ExprStmt)
		if alone == nil {
			return true
		}
		call, ok := alone.X.(*ast.CallExpr)
		if !ok {
			return true
		}
		callee := g.aboutCall(call)
		return g.Halts(call) || callee.op != nil || !g.pkg.isStandard(callee.object)
	})
}

// comparedBy returns the operands of n if it compares paths.
func (g *grader) comparedBy(n ast.Node) []ast.Expr {
	isPath := func(e ast.Expr) bool {
		text, isConst := flow.StringConst(g.Info, e)
		return flow.IsText(g.Info.TypeOf(e)) && (!isConst || text != "")
	}
	switch n := n.(type) {
	case *ast.BinaryExpr:
		if (n.Op == token.EQL || n.Op == token.NEQ) && isPath(n.X) && isPath(n.Y) {
			return []ast.Expr{n.X, n.Y}
		}
	case *ast.CallExpr:
		callee := g.aboutCall(n)
		if callee.does.Test == catalog.HasPrefix || callee.does.Test == catalog.SameFile || callee.does.Transfer == catalog.Relates {
			return n.Args
		}
		if g.pkg.isStandard(callee.object) {
			return nil
		}
		helper := g.pkg.byObject[callee.object]
		usesFiles := helper != nil && helper.anyCall(func(call staticCall) bool { return call.op != nil && !call.op.Inspects })
		if !usesFiles && g.fn.isContainmentTest(staticCall{n, callee}) {
			return n.Args
		}
	}
	return nil
}

// leafGuard grades a call of os.Lstat by whether its result is tested for ModeSymlink.
func (g *grader) leafGuard(call *ast.CallExpr) symbolic.Guard {
	isTest := func(n ast.Node) bool {
		test, ok := n.(*ast.BinaryExpr)
		return ok && (g.mentionsModeSymlink(test.X) || g.mentionsModeSymlink(test.Y))
	}
	for _, use := range g.usesOfResult(call, 0) {
		for e, ok := ast.Expr(use), true; ok; e, ok = g.Parent(e).(ast.Expr) {
			if isTest(e) {
				return symbolic.LeafOnly
			}
		}
		// mode := info.Mode(), tested later
		if assign, ok := g.Parent(g.Parent(g.Parent(use))).(*ast.AssignStmt); ok {
			if slices.ContainsFunc(g.Uses(g.Local(assign.Lhs[0])), func(mode *ast.Ident) bool { return isTest(g.Parent(mode)) }) {
				return symbolic.LeafOnly
			}
		}
	}
	return symbolic.Unguarded
}

func (b *body) mentionsModeSymlink(e ast.Expr) bool {
	if either, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && either.Op == token.OR {
		return b.mentionsModeSymlink(either.X) || b.mentionsModeSymlink(either.Y)
	}
	c, ok := b.Info.Uses[lastName(e)].(*types.Const)
	return ok && c.Name() == "ModeSymlink" && (c.Pkg().Path() == "os" || c.Pkg().Path() == "io/fs")
}
