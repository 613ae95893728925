// Package files says which files of a package a fix may edit, and what the
// files outside the build would make of a change.
package files

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/index"
)

// A Package is an index together with the text of its files.
type Package struct {
	*index.Package
	// Pass is that of the analyzer that plans. The index may be an earlier one's, which can no longer read files.
	Pass  *analysis.Pass
	Files []*File // by position

	bySyntax    map[*ast.File]*File
	outside     *Outside
	identifiers map[ast.Decl]map[string]bool
}

// New returns the files of an indexed package.
func New(pass *analysis.Pass, pkg *index.Package) *Package {
	p := &Package{Package: pkg, Pass: pass, bySyntax: map[*ast.File]*File{}, identifiers: map[ast.Decl]map[string]bool{}}
	for _, syntax := range pkg.Files {
		p.bySyntax[syntax] = &File{Syntax: syntax, pkg: p}
		p.Files = append(p.Files, p.bySyntax[syntax])
	}
	return p
}

// FileAt returns the file that holds pos, or nil.
func (p *Package) FileAt(pos token.Pos) *File { return p.bySyntax[p.Package.FileAt(pos)] }

// Identifiers returns the names that a declaration declares or mentions, other than after a dot.
func (p *Package) Identifiers(decl ast.Decl) map[string]bool {
	if p.identifiers[decl] == nil {
		names := map[string]bool{}
		ast.PreorderStack(decl, nil, func(n ast.Node, stack []ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok {
				sel, isMember := stack[len(stack)-1].(*ast.SelectorExpr)
				names[id.Name] = names[id.Name] || !isMember || sel.Sel != id
			}
			return true
		})
		p.identifiers[decl] = names
	}
	return p.identifiers[decl]
}
