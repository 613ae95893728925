package scan

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// An unfixer spells calls of the support code as the code that they replace.
// A fix changes the type of a path, and so the text of the calls around it,
// and those must still match their entries in a baseline.
type unfixer struct{ info *types.Info }

func (u unfixer) spell(e ast.Expr) string { return types.ExprString(u.plain(e)) }

// callee spells the function of a call that takes a path: "os.Remove" for p.Remove().
func (u unfixer) callee(call *ast.CallExpr) string {
	if op := catalog.SupportOp(u.supportCall(call)); op != nil {
		return path.Base(op.Name)
	}
	return u.spell(call.Fun)
}

func (u unfixer) supportCall(call *ast.CallExpr) string {
	return catalog.SupportCall(typeutil.StaticCallee(u.info, call))
}

// plain returns a copy of e without the support code.
func (u unfixer) plain(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.CallExpr:
		return u.plainCall(e)
	case *ast.BinaryExpr:
		return &ast.BinaryExpr{X: u.plain(e.X), Op: e.Op, Y: u.plain(e.Y)}
	case *ast.IndexExpr:
		return &ast.IndexExpr{X: u.plain(e.X), Index: u.plain(e.Index)}
	case *ast.ParenExpr:
		return &ast.ParenExpr{X: u.plain(e.X)}
	case *ast.SelectorExpr:
		return &ast.SelectorExpr{X: u.plain(e.X), Sel: e.Sel}
	case *ast.SliceExpr:
		return &ast.SliceExpr{X: u.plain(e.X), Low: u.plain(e.Low), High: u.plain(e.High), Max: u.plain(e.Max), Slice3: e.Slice3}
	}
	return e
}

func (u unfixer) plainCall(call *ast.CallExpr) ast.Expr {
	fun, name := u.plain(call.Fun), u.supportCall(call)
	var args []ast.Expr
	for _, arg := range call.Args {
		args = append(args, u.plain(arg))
	}
	operands := args
	if method, ok := fun.(*ast.SelectorExpr); ok && strings.HasPrefix(name, ".") {
		operands = append([]ast.Expr{method.X}, args...)
	}
	switch n := len(operands); {
	case n == 1 && (name == "Unconfined" || name == ".String" || name == ".AllowDot"), n == 2 && (name == "Under" || name == ".With"):
		return operands[n-1]
	case n == 2 && (name == ".Append" || name == ".Concat"):
		return &ast.BinaryExpr{X: operands[0], Op: token.ADD, Y: operands[1]}
	case n == 2 && name == ".Map":
		fun, args = operands[1], operands[:1]
	case name == "Join" || name == ".Join" || name == ".Extend":
		fun, args = ast.NewIdent("filepath.Join"), operands
	case name == ".Dir":
		fun, args = ast.NewIdent("filepath.Dir"), operands
	}
	return &ast.CallExpr{Fun: fun, Args: args, Ellipsis: call.Ellipsis}
}
