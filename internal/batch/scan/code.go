package scan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A codeIndex describes the code of a finding in a way that does not depend on
// its position, its layout, the wording of rootfix's messages or the fixes around it.
type codeIndex struct {
	files []*ast.File
	info  *types.Info
	// Findings come in source order, so only one declaration is indexed at a time.
	decl ast.Decl
	uses map[span]use
}

type span struct{ pos, end token.Pos }

// A use is an expression with the call, assignment or element that takes it.
type use struct {
	expr ast.Expr
	by   ast.Node
}

// at returns the expression from pos to end together with what takes it, as in
// "os.Remove(p)" or "s.dir = p", or "" if there is no such expression.
func (x *codeIndex) at(pos, end token.Pos) string {
	if x.decl == nil || pos < x.decl.Pos() || x.decl.End() <= pos {
		x.index(pos)
	}
	u, ok := x.uses[span{pos, end}]
	if !ok {
		return ""
	}
	plain := unfixer{x.info}
	code := plain.spell(u.expr)
	switch by := u.by.(type) {
	case *ast.CallExpr:
		if u.expr != by.Fun {
			return plain.callee(by) + "(" + code + ")"
		}
	case *ast.AssignStmt:
		if i := slices.Index(by.Rhs, u.expr); i >= 0 {
			return plain.spell(by.Lhs[i]) + " = " + code
		}
	case *ast.KeyValueExpr:
		return plain.spell(by.Key) + ": " + code
	}
	return code
}

func (x *codeIndex) index(pos token.Pos) {
	x.decl, x.uses = nil, map[span]use{}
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
	ast.PreorderStack(x.decl, nil, func(node ast.Node, stack []ast.Node) bool {
		if expr, ok := node.(ast.Expr); ok {
			by := stack[len(stack)-1]
			// A method's receiver is taken by the call.
			if selector, ok := by.(*ast.SelectorExpr); ok {
				if call, ok := stack[len(stack)-2].(*ast.CallExpr); ok && call.Fun == selector {
					by = call
				}
			}
			x.uses[span{expr.Pos(), expr.End()}] = use{expr, by}
		}
		return true
	})
}
