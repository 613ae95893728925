package directive

import "go/ast"

// Owners maps each comment of a top-level declaration, or of a member of one, to the names that it describes.
func Owners(file *ast.File) map[*ast.CommentGroup][]*ast.Ident {
	owners := map[*ast.CommentGroup][]*ast.Ident{}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			owners[n.Doc] = []*ast.Ident{n.Name}
			return false
		case *ast.GenDecl:
			if len(n.Specs) == 1 {
				if spec, ok := n.Specs[0].(*ast.ValueSpec); ok {
					owners[n.Doc] = spec.Names
				}
			}
		case *ast.ValueSpec:
			owners[n.Doc], owners[n.Comment] = n.Names, n.Names
		case *ast.Field:
			owners[n.Doc], owners[n.Comment] = n.Names, n.Names
		case *ast.FuncLit, *ast.FuncType:
			return false
		}
		return true
	})
	return owners
}
