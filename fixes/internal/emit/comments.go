package emit

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

// replaceByCall writes an expression anew, as a call. Comments that stood
// between its parts move to just after the call's opening parenthesis, where
// even a line break is harmless.
func (w writer) replaceByCall(n ast.Node, write func() string) {
	w.Replace(n, func() string {
		text := write()
		var lost strings.Builder
		for _, c := range w.pkg.FileAt(n.Pos()).CommentsIn(n) {
			if strings.Contains(text, c.Text) {
				continue
			}
			if lost.WriteString(" " + c.Text); strings.HasPrefix(c.Text, "//") {
				lost.WriteString(w.Lines(n, []string{"", "\t"}))
			}
		}
		if lost.Len() == 0 {
			return text
		}
		fset := token.NewFileSet()
		parsed, _ := parser.ParseExprFrom(fset, "", text, parser.SkipObjectResolution)
		after := fset.Position(parsed.(*ast.CallExpr).Lparen).Offset + 1
		comments := strings.ReplaceAll(lost.String(), "\t ", "\t")
		if strings.HasSuffix(comments, "/") {
			comments += " "
		}
		return text[:after] + comments + text[after:]
	})
}
