package scan

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// A codeIndex describes the code of a finding in a way that does not depend on
// its position, its layout or the wording of rootfix's messages.
type codeIndex struct {
	files []*ast.File
	// Findings come in source order, so only one declaration is indexed at a time.
	decl      ast.Decl
	uses      map[span]use
	arguments map[token.Pos]span // of calls, by where they start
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
	x.index(pos)
	u, ok := x.uses[span{pos, end}]
	if !ok {
		return ""
	}
	code := types.ExprString(u.expr)
	switch by := u.by.(type) {
	case *ast.CallExpr:
		if u.expr != by.Fun {
			return types.ExprString(by.Fun) + "(" + code + ")"
		}
	case *ast.AssignStmt:
		if i := slices.Index(by.Rhs, u.expr); i >= 0 {
			return types.ExprString(by.Lhs[i]) + " = " + code
		}
	case *ast.KeyValueExpr:
		return types.ExprString(by.Key) + ": " + code
	}
	return code
}

var helperCall = regexp.MustCompile(`^(?:\w+\.)?(\w)(\w*)InRoot(\(.*)$`)

// beforeFix returns what the code of a finding may have been before a fix put
// a helper in the place of its call: os.Remove(p) for removeInRoot(p).
func beforeFix(code string) (earlier []string) {
	parts := helperCall.FindStringSubmatch(code)
	if parts == nil {
		return nil
	}
	function := strings.ToUpper(parts[1]) + parts[2]
	function = cmp.Or(map[string]string{"MkdirParent": "MkdirAll", "List": "ReadDir"}[function], function)
	for _, pkg := range []string{"os.", "ioutil.", "http."} {
		earlier = append(earlier, pkg+function+parts[3])
	}
	return earlier
}

// argumentAt returns the code of the argument that starts at pos, or "".
// A baseline may hold this in place of [codeIndex.at], for a finding on a method's receiver.
func (x *codeIndex) argumentAt(pos token.Pos) string {
	x.index(pos)
	if arg, ok := x.arguments[pos]; ok {
		return x.at(arg.pos, arg.end)
	}
	return ""
}

// reusable is the size up to which clearing a map costs less than growing a new one.
const reusable = 256

func (x *codeIndex) index(pos token.Pos) {
	if x.decl != nil && x.decl.Pos() <= pos && pos < x.decl.End() {
		return
	}
	if x.decl = nil; x.uses == nil || len(x.uses) > reusable {
		x.uses, x.arguments = map[span]use{}, map[token.Pos]span{}
	}
	clear(x.uses)
	clear(x.arguments)
	for _, file := range x.files {
		if pos < file.FileStart || file.FileEnd < pos {
			continue
		}
		decls := file.Decls
		if i := sort.Search(len(decls), func(i int) bool { return decls[i].End() > pos }); i < len(decls) && decls[i].Pos() <= pos {
			x.decl = decls[i]
		}
	}
	if x.decl == nil {
		return
	}
	ast.PreorderStack(x.decl, nil, func(node ast.Node, stack []ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok {
			for _, arg := range call.Args {
				x.arguments[arg.Pos()] = span{arg.Pos(), arg.End()}
			}
		}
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
