// Package index answers questions about a package's source: where a name is
// declared, mentioned and assigned, and which functions a call can run. It works on demand.
package index

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A Package indexes the files of a build, less its tests.
type Package struct {
	Pass  *analysis.Pass
	Info  *types.Info
	Files []*ast.File // by position

	funcs    map[ast.Decl]*flow.Func
	last     *flow.Func // most questions are about the same one
	mentions map[types.Object][]*ast.Ident
	sorted   map[types.Object]bool
	names    *names
	scanned  *scan
}

// New returns the index of a pass.
func New(pass *analysis.Pass) *Package {
	p := &Package{Pass: pass, Info: pass.TypesInfo, funcs: map[ast.Decl]*flow.Func{}, sorted: map[types.Object]bool{}}
	for _, syntax := range pass.Files {
		if !IsTestFile(pass.Fset, syntax) {
			p.Files = append(p.Files, syntax)
		}
	}
	slices.SortFunc(p.Files, func(a, b *ast.File) int { return cmp.Compare(a.FileStart, b.FileStart) })
	return p
}

// IsTestFile reports whether a file is a _test.go file.
func IsTestFile(fset *token.FileSet, file *ast.File) bool {
	tf := fset.File(file.FileStart)
	return tf == nil || strings.HasSuffix(tf.Name(), "_test.go")
}

// Adopt makes At return a function that the model has indexed already.
func (p *Package) Adopt(f *flow.Func) { p.funcs[f.Decl] = f }

// FileAt returns the file that holds pos, or nil.
func (p *Package) FileAt(pos token.Pos) *ast.File {
	i := sort.Search(len(p.Files), func(i int) bool { return p.Files[i].FileEnd >= pos })
	if i < len(p.Files) && p.Files[i].FileStart <= pos {
		return p.Files[i]
	}
	return nil
}

// DeclAt returns the top-level declaration that holds pos, or nil.
func (p *Package) DeclAt(pos token.Pos) ast.Decl {
	if file := p.FileAt(pos); file != nil {
		decls := file.Decls
		if i := sort.Search(len(decls), func(i int) bool { return decls[i].End() > pos }); i < len(decls) && decls[i].Pos() <= pos {
			return decls[i]
		}
	}
	return nil
}

// At returns the flow of the declaration that holds pos, or nil.
func (p *Package) At(pos token.Pos) *flow.Func {
	if p.last != nil && p.last.Decl.Pos() <= pos && pos < p.last.Decl.End() {
		return p.last
	}
	decl := p.DeclAt(pos)
	if decl != nil && p.funcs[decl] == nil {
		p.funcs[decl] = flow.New(p.Info, decl)
	}
	p.last = p.funcs[decl]
	return p.last
}

// Parent returns the node that holds n.
func (p *Package) Parent(n ast.Node) ast.Node { return p.At(n.Pos()).Parent(n) }

// Outermost returns e with the parentheses around it.
func (p *Package) Outermost(e ast.Expr) ast.Expr {
	for {
		paren, ok := p.Parent(e).(*ast.ParenExpr)
		if !ok {
			return e
		}
		e = paren
	}
}

// DeclOf returns the declaration of a function of the package that has a body, or nil.
func (p *Package) DeclOf(fn *types.Func) *ast.FuncDecl {
	if fn == nil || fn.Pkg() != p.Pass.Pkg {
		return nil
	}
	if decl, ok := p.DeclAt(fn.Pos()).(*ast.FuncDecl); ok && decl.Body != nil && p.Info.Defs[decl.Name] == fn {
		return decl
	}
	return nil
}

// Mentions lists the uses of a function, field or variable, in source order.
func (p *Package) Mentions(object types.Object) []*ast.Ident {
	if v, ok := object.(*types.Var); ok && !v.IsField() && !flow.IsGlobal(v) {
		return p.At(v.Pos()).Uses(v)
	}
	if p.mentions == nil {
		p.mentions = map[types.Object][]*ast.Ident{}
		for id, used := range p.Info.Uses {
			switch used := used.(type) {
			case *types.Func:
				p.mentions[used.Origin()] = append(p.mentions[used.Origin()], id)
			case *types.Var:
				if used.IsField() {
					p.mentions[used.Origin()] = append(p.mentions[used.Origin()], id)
				}
			}
		}
	}
	if !p.sorted[object] {
		ids := slices.DeleteFunc(p.mentions[object], func(id *ast.Ident) bool { return p.DeclAt(id.Pos()) == nil })
		slices.SortFunc(ids, func(a, b *ast.Ident) int { return cmp.Compare(a.Pos(), b.Pos()) })
		p.mentions[object], p.sorted[object] = ids, true
	}
	return p.mentions[object]
}

// Named returns the expression that a mention ends: x.f for f, f[T] for a generic f.
func (p *Package) Named(id *ast.Ident) ast.Expr {
	var e ast.Expr = id
	if sel, ok := p.Parent(e).(*ast.SelectorExpr); ok && sel.Sel == id {
		e = sel
	}
	if _, isFunc := p.Info.Uses[id].(*types.Func); isFunc {
		switch parent := p.Parent(e).(type) {
		case *ast.IndexExpr:
			if parent.X == e {
				e = parent
			}
		case *ast.IndexListExpr:
			e = parent
		}
	}
	return p.Outermost(e)
}

// Lookup returns what a name means just before pos, or nil.
func (p *Package) Lookup(name string, pos token.Pos) types.Object {
	scope := p.Info.Scopes[p.FileAt(pos)]
	// Innermost would try each function of the file in turn.
	if fn, ok := p.DeclAt(pos).(*ast.FuncDecl); ok && p.Info.Scopes[fn.Type] != nil && p.Info.Scopes[fn.Type].Contains(pos) {
		scope = p.Info.Scopes[fn.Type]
	}
	if inner := scope.Innermost(pos); inner != nil {
		scope = inner
	}
	_, object := scope.LookupParent(name, pos)
	return object
}

// names holds what the package's own files declare, at any depth.
type names struct {
	others, abstract map[string]bool
}

func (p *Package) declared() *names {
	if p.names == nil {
		p.names = &names{map[string]bool{}, map[string]bool{}}
		for id, object := range p.Info.Defs {
			fn, isFunc := object.(*types.Func)
			v, isVar := object.(*types.Var)
			isMethod := isFunc && fn.Signature().Recv() != nil
			if isField := isVar && v.IsField(); !isMethod && !isField {
				p.names.others[id.Name] = true
			}
			if isMethod && types.IsInterface(fn.Signature().Recv().Type()) {
				p.names.abstract[id.Name] = true
			}
		}
	}
	return p.names
}

// HasName reports whether the package declares the name, however locally, other than for a field or a method.
func (p *Package) HasName(name string) bool { return p.declared().others[name] }

// HasAbstract reports whether an interface of the package has a method of the name.
func (p *Package) HasAbstract(name string) bool { return p.declared().abstract[name] }

// Statements returns the list of a block or of a clause, and nil for any other node.
func Statements(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// Contains reports whether some node within n passes the test.
func Contains[N ast.Node](n ast.Node, test func(N) bool) bool {
	for inner := range ast.Preorder(n) {
		if inner, ok := inner.(N); ok && test(inner) {
			return true
		}
	}
	return false
}
