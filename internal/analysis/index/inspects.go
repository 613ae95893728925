package index

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// Inspects says which details of errors some code looks at, of those that os.Root gives otherwise.
type Inspects struct {
	Cause bool // it mentions ENOTDIR, or compares the Op of an error
	Path  bool // it reads a field of a PathError or a LinkError that names the call or the file
}

// Inspects leaves out the helpers, which mend these details.
func (p *Package) Inspects() Inspects { return p.scan().inspects }

// StandsBesideDot reports whether the package assigns "." to a field, or compares the two.
func (p *Package) StandsBesideDot(field *types.Var) bool {
	return p.scan().dotted[field] || slices.ContainsFunc(p.StoresTo(field), func(s Store) bool { return isDot(p.Info, s.Expr) })
}

func isDot(info *types.Info, e ast.Expr) bool {
	text, _ := flow.StringConst(info, e)
	return text == "."
}

func (s *scan) addInspections(decl ast.Decl, n ast.Node) {
	switch n := n.(type) {
	case *ast.Ident:
		s.inspects.Cause = s.inspects.Cause || n.Name == "ENOTDIR" && !isHelper(decl)
	case *ast.SelectorExpr:
		s.inspects.Path = s.inspects.Path || s.errorField(n) != "" && !isHelper(decl)
	case *ast.BinaryExpr:
		if n.Op == token.EQL || n.Op == token.NEQ {
			s.addComparison(n.X, n.Y)
			s.addComparison(n.Y, n.X)
		}
	case *ast.SwitchStmt:
		for _, clause := range n.Body.List {
			for _, value := range clause.(*ast.CaseClause).List {
				s.addComparison(n.Tag, value)
			}
		}
	}
}

func (s *scan) addComparison(subject, value ast.Expr) {
	if sel, ok := subject.(*ast.SelectorExpr); ok {
		s.inspects.Cause = s.inspects.Cause || s.errorField(sel) == "Op"
		if isDot(s.info, value) {
			s.dotted[flow.StoredVar(s.info, sel)] = true
		}
	}
}

// errorField returns the name of the field of a file's error that sel reads, other than Err, or "".
func (s *scan) errorField(sel *ast.SelectorExpr) string {
	switch sel.Sel.Name {
	case "Op", "Path", "Old", "New":
		if selection := s.info.Selections[sel]; selection != nil {
			if holder := catalog.TypeName(selection.Recv()); holder == "io/fs.PathError" || holder == "os.LinkError" {
				return sel.Sel.Name
			}
		}
	}
	return ""
}

func isHelper(decl ast.Decl) bool {
	fn, ok := decl.(*ast.FuncDecl)
	if ok {
		_, ok = directive.HelperWords(fn.Doc)
	}
	return ok
}
