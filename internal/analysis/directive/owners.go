package directive

import (
	"go/ast"
	"go/token"
	"iter"
)

// A Declaration is something whose comments may hold a [Statement].
type Declaration struct {
	Pos          token.Pos
	Doc, Comment *ast.CommentGroup // either may be nil
	Names        []*ast.Ident
}

// Declarations yields the top-level functions and variables of a file, and the members of its types, outermost first.
func Declarations(file *ast.File) iter.Seq[Declaration] {
	return func(yield func(Declaration) bool) {
		more := true
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				more = more && yield(Declaration{n.Pos(), n.Doc, nil, []*ast.Ident{n.Name}})
				return false
			case *ast.GenDecl:
				if len(n.Specs) == 1 {
					if spec, ok := n.Specs[0].(*ast.ValueSpec); ok {
						more = more && yield(Declaration{n.Pos(), n.Doc, nil, spec.Names})
					}
				}
			case *ast.ValueSpec:
				more = more && yield(Declaration{n.Pos(), n.Doc, n.Comment, n.Names})
			case *ast.Field:
				more = more && yield(Declaration{n.Pos(), n.Doc, n.Comment, n.Names})
			case *ast.FuncLit, *ast.FuncType:
				return false
			}
			return more
		})
	}
}

// Owners maps each comment of the [Declarations] to the names that it describes.
func Owners(file *ast.File) map[*ast.CommentGroup][]*ast.Ident {
	owners := map[*ast.CommentGroup][]*ast.Ident{}
	for d := range Declarations(file) {
		owners[d.Doc], owners[d.Comment] = d.Names, d.Names
	}
	return owners
}
