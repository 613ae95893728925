package form

import (
	"go/ast"
	"go/types"
	"sync"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// Inspects says which details of errors a package looks at, of those that os.Root gives otherwise.
type Inspects struct {
	NotDir func() bool // it compares an error with ENOTDIR
	Path   func() bool // it reads the path of a PathError or a LinkError
}

// NewInspects returns answers that are worked out when they are first asked for.
func NewInspects(pkg *index.Package) *Inspects {
	return &Inspects{
		NotDir: sync.OnceValue(func() bool {
			for id, object := range pkg.Info.Uses {
				if _, isConstant := object.(*types.Const); isConstant && id.Name == "ENOTDIR" {
					if decl := pkg.DeclAt(id.Pos()); decl != nil && !isHelper(decl) {
						return true
					}
				}
			}
			return false
		}),
		Path: sync.OnceValue(func() bool {
			for e, selection := range pkg.Info.Selections {
				if name := e.Sel.Name; name != "Path" && name != "Old" && name != "New" {
					continue
				}
				if holder := catalog.TypeName(selection.Recv()); holder == "io/fs.PathError" || holder == "os.LinkError" {
					if decl := pkg.DeclAt(e.Pos()); decl != nil && !isHelper(decl) {
						return true
					}
				}
			}
			return false
		}),
	}
}

func isHelper(decl ast.Decl) bool {
	fn, ok := decl.(*ast.FuncDecl)
	if ok {
		_, ok = directive.HelperWords(fn.Doc)
	}
	return ok
}
