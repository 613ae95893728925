package model

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Spell returns an expression's source text, cut to fit a message.
func Spell(e ast.Expr) string {
	if e == nil {
		return "a computed value"
	}
	if id, ok := e.(*ast.Ident); ok {
		return id.Name
	}
	const limit = 60
	text := []rune(strings.Join(strings.Fields(types.ExprString(e)), " "))
	if len(text) > limit {
		return string(text[:limit]) + "…"
	}
	return string(text)
}

func spanOf(n ast.Node) symbolic.Span {
	if n == nil {
		return symbolic.Span{}
	}
	return symbolic.Span{Pos: n.Pos(), End: n.End()}
}
