package scan

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A codeIndex describes the code of a finding in a way that does not depend
// on its position, its layout or the wording of rootfix's messages.
type codeIndex struct {
	files []*ast.File
	// Findings come in source order, so only one declaration is indexed at a time.
	decl      ast.Decl
	arguments map[token.Pos]argument
}

type argument struct {
	call *ast.CallExpr
	expr ast.Expr
}

// at returns the callee and the argument at pos, as in "os.Remove(p)",
// or "" if no argument starts there.
func (x *codeIndex) at(pos token.Pos) string {
	if x.decl == nil || pos < x.decl.Pos() || x.decl.End() <= pos {
		x.index(pos)
	}
	arg, ok := x.arguments[pos]
	if !ok {
		return ""
	}
	return types.ExprString(arg.call.Fun) + "(" + types.ExprString(arg.expr) + ")"
}

func (x *codeIndex) index(pos token.Pos) {
	x.decl, x.arguments = nil, map[token.Pos]argument{}
	for _, file := range x.files {
		if pos < file.FileStart || file.FileEnd < pos {
			continue
		}
		for _, decl := range file.Decls {
			if decl.Pos() <= pos && pos < decl.End() {
				x.decl = decl
				break
			}
		}
	}
	if x.decl == nil {
		return
	}
	for node := range ast.Preorder(x.decl) {
		if call, ok := node.(*ast.CallExpr); ok {
			for _, arg := range call.Args {
				x.arguments[arg.Pos()] = argument{call, arg}
			}
		}
	}
}
