package fixes

import (
	"go/ast"
	"go/format"
	"go/token"
	"strings"
)

// gofmt spaces "a + b" by how deep it stands, so moving an operand changes its spacing.

// tighten takes the spaces out of the sums in an argument that now stands beside others.
func (d *draft) tighten(e ast.Expr) {
	if d.holdsSite(e) {
		return
	}
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit, *ast.CompositeLit, *ast.ParenExpr:
			return false
		case *ast.BinaryExpr:
			if end := d.file.End(n.X); n.Op == token.ADD && d.file.Between(end, n.Y.Pos()) == " + " && !d.replaces(n) {
				d.replaceRange(end, n.Y.Pos(), "+")
			}
		}
		return true
	})
}

// replaces reports whether n lies in the root that the draft has put in a variable.
func (d *draft) replaces(n ast.Node) bool {
	for ; n != nil; n = d.Parent(n) {
		if e, ok := n.(ast.Expr); !ok {
			break
		} else if d.captured[e] != "" && !d.isPure(e) {
			return true
		}
	}
	return false
}

// tidy formats a generated line that holds a simple statement.
func tidy(line string) string {
	if strings.Contains(line, "\n") {
		return line
	}
	closing := ""
	if strings.HasSuffix(line, "{") {
		closing = "\n}"
	}
	formatted, err := format.Source([]byte(line + closing))
	if err != nil {
		return line
	}
	return strings.TrimSuffix(string(formatted), closing)
}

// tidyArg formats an expression that stands among other arguments.
func tidyArg(text string) string {
	return strings.TrimSuffix(strings.TrimPrefix(tidy("f(0, "+text+")"), "f(0, "), ")")
}

// tidyExpr formats an expression that stands alone.
func tidyExpr(text string) string { return strings.TrimPrefix(tidy("_ = "+text), "_ = ") }
