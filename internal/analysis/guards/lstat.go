package guards

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Lstat grades a call of os.Lstat by whether its result is tested for ModeSymlink.
func (g *Grader) Lstat(call *ast.CallExpr) symbolic.Guard {
	isTest := func(n ast.Node) bool {
		test, ok := n.(*ast.BinaryExpr)
		return ok && (MentionsModeSymlink(g.Info, test.X) || MentionsModeSymlink(g.Info, test.Y))
	}
	for _, use := range g.UsesOfResult(call, 0) {
		for e, ok := ast.Expr(use), true; ok; e, ok = g.Parent(e).(ast.Expr) {
			if isTest(e) && g.decidesNothing(e) {
				return symbolic.FailsOpen
			} else if isTest(e) {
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

// MentionsModeSymlink reports whether e is fs.ModeSymlink, or a union with it.
func MentionsModeSymlink(info *types.Info, e ast.Expr) bool {
	if either, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && either.Op == token.OR {
		return MentionsModeSymlink(info, either.X) || MentionsModeSymlink(info, either.Y)
	}
	c, ok := info.Uses[flow.LastName(e)].(*types.Const)
	return ok && c.Name() == "ModeSymlink" && (c.Pkg().Path() == "os" || c.Pkg().Path() == "io/fs")
}
