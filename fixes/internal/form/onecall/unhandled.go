package onecall

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// usesResultAnyway reports whether code can call a method of a Stat's nil result, because it expects no error but "missing":
//
//	info, err := os.Stat(p)
//	if os.IsNotExist(err) {
//		return nil
//	}
//	if info.IsDir() {
func usesResultAnyway(f *flow.Func, stat *ast.CallExpr) bool {
	assign, err := failure.ErrorOf(f, stat)
	if assign == nil || len(assign.Lhs) != 2 || catalog.TypeName(f.Value(stat).Type) != "io/fs.FileInfo" {
		return false
	}
	// holders lists the nodes around the next mentions of a result.
	holders := func(v *types.Var) (nodes []ast.Node) {
		uses := f.Uses(v)
		next, _ := slices.BinarySearchFunc(uses, assign.End(), func(use *ast.Ident, pos token.Pos) int { return int(use.Pos() - pos) })
		for _, use := range uses[next:min(next+16, len(uses))] {
			if slices.ContainsFunc(f.Reaching(use), func(d *flow.Def) bool { return d.Node == assign }) {
				nodes = append(nodes, f.Parent(use))
			}
		}
		return nodes
	}
	isTest := func(n ast.Node) bool {
		call, isCall := n.(*ast.CallExpr)
		_, isMethod := n.(*ast.SelectorExpr)
		return !isMethod && (!isCall || failure.KindTested(f.Info, call) == "") && !isForOneKind(f, n)
	}
	isNilTest := func(n ast.Node) bool {
		_, ok := n.(*ast.BinaryExpr)
		return ok
	}
	result := holders(f.Local(assign.Lhs[0]))
	return len(result) > 0 && !slices.ContainsFunc(result, isNilTest) && !slices.ContainsFunc(holders(err), isTest)
}

// isForOneKind reports whether n runs only for a missing or an existing file, in the body of if os.IsNotExist(err).
func isForOneKind(f *flow.Func, n ast.Node) bool {
	for ; n != nil; n = f.Parent(n) {
		if test, ok := f.Parent(n).(*ast.IfStmt); ok && test.Body == n {
			call, isCall := test.Cond.(*ast.CallExpr)
			return isCall && failure.KindTested(f.Info, call) != ""
		}
	}
	return false
}
