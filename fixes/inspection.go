package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// An inspection is a way of looking at an error that can tell os.Root's from package os's.
type inspection uint8

const (
	readsDetails inspection = 1 << iota
	testsNotDir
	testsExist
)

// inspections returns how the error of each call is looked at.
func (fn *function) inspections() map[*ast.CallExpr]inspection {
	if fn.inspected != nil {
		return fn.inspected
	}
	fn.inspected = map[*ast.CallExpr]inspection{}
	note := func(e ast.Expr, how inspection) {
		if !flow.IsError(fn.info.TypeOf(e)) {
			return
		}
		for _, v := range fn.Value(e).Leaves() {
			fn.inspected[v.Call] |= how
		}
	}
	var asserted []ast.Expr
	var details inspection
	for n := range ast.Preorder(fn.Decl) {
		switch n := n.(type) {
		case *ast.TypeAssertExpr:
			asserted = append(asserted, n.X)
		case *ast.SelectorExpr:
			holder := fn.info.TypeOf(n.X)
			if name := catalog.TypeName(holder); (name == "io/fs.PathError" || name == "os.LinkError") && n.Sel.Name != "Err" {
				details |= readsDetails
			} else if n.Sel.Name == "ENOTDIR" {
				details |= testsNotDir
			} else if n.Sel.Name == "Error" && fn.isMatched(fn.Parent(n)) {
				note(n.X, readsDetails)
			}
		case *ast.CallExpr:
			switch name := catalog.Name(flow.Callee(fn.info, n)); {
			case name == "os.IsExist" && len(n.Args) == 1:
				note(n.Args[0], testsExist)
			case strings.HasPrefix(name, "errors.As") && len(n.Args) > 0:
				asserted = append(asserted, n.Args[0])
			case name == "errors.Is" && len(n.Args) == 2:
				if target := types.ExprString(n.Args[1]); strings.HasSuffix(target, "ENOTDIR") {
					note(n.Args[0], testsNotDir)
				} else if strings.HasSuffix(target, "ErrExist") || strings.HasSuffix(target, "EEXIST") {
					note(n.Args[0], testsExist)
				}
			}
		}
	}
	for _, e := range asserted {
		note(e, details)
	}
	return fn.inspected
}

// isMatched reports whether text is compared or searched, rather than shown.
func (fn *function) isMatched(text ast.Node) bool {
	switch p := fn.Parent(text).(type) {
	case *ast.BinaryExpr:
		return p.Op == token.EQL || p.Op == token.NEQ
	case *ast.SwitchStmt:
		return true
	case *ast.CallExpr:
		callee := flow.Callee(fn.info, p)
		return callee != nil && callee.Pkg() != nil && (callee.Pkg().Path() == "strings" || callee.Pkg().Path() == "regexp") && catalog.Name(callee) != "strings.Builder.WriteString"
	}
	return false
}
