package generator

import (
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"reflect"
	"slices"
)

// Mutate changes one node of a Go file at random: it deletes, repeats or
// parenthesises it, or replaces it with another of its kind. Unlike a change to
// random bytes, this often leaves the file well-typed.
func Mutate(source string, r *rand.Rand) string {
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, "", source, parser.SkipObjectResolution)
	var nodes []ast.Node
	for n := range ast.Preorder(file) {
		if n != file && n != file.Name && n.Pos().IsValid() && n.Pos() < n.End() && n.End() <= file.FileEnd {
			nodes = append(nodes, n)
		}
	}
	if len(nodes) == 0 {
		return source
	}
	if statements := only(nodes, isStatement); len(statements) > 0 && r.IntN(2) == 0 {
		nodes = statements
	}
	text := func(n ast.Node) string { return source[n.Pos()-file.FileStart : n.End()-file.FileStart] }
	target := nodes[r.IntN(len(nodes))]
	peers := only(nodes, func(n ast.Node) bool { return reflect.TypeOf(n) == reflect.TypeOf(target) })
	old, peer := text(target), text(peers[r.IntN(len(peers))])
	choices := []string{peer, peer, "(" + old + ")", "/* c */ " + old, ""}
	if isStatement(target) {
		other := text(nodes[r.IntN(len(nodes))])
		choices = []string{
			peer, "", old + "\n" + other, other + "; " + old, "{ " + old + " }",
			"for range 2 {\n" + old + "\n}", "func() { " + old + " }()", "if true { " + old + " } else { " + other + " }",
		}
	}
	return source[:target.Pos()-file.FileStart] + choices[r.IntN(len(choices))] + source[target.End()-file.FileStart:]
}

func isStatement(n ast.Node) bool {
	_, ok := n.(ast.Stmt)
	return ok
}

func only(nodes []ast.Node, keep func(ast.Node) bool) []ast.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n ast.Node) bool { return !keep(n) })
}
