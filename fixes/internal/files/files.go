// Package files says which files of a package a fix may edit, and what the
// files outside the build would make of a change.
package files

import (
	"go/ast"
	"go/token"

	"github.com/rootfix/rootfix/internal/analysis/index"
)

// A Package is an index together with the text of its files.
type Package struct {
	*index.Package
	Files []*File // by position

	bySyntax map[*ast.File]*File
	outside  *Outside
}

// New returns the files of an indexed package.
func New(pkg *index.Package) *Package {
	p := &Package{Package: pkg, bySyntax: map[*ast.File]*File{}}
	for _, syntax := range pkg.Files {
		p.bySyntax[syntax] = &File{Syntax: syntax, pkg: p}
		p.Files = append(p.Files, p.bySyntax[syntax])
	}
	return p
}

// FileAt returns the file that holds pos, or nil.
func (p *Package) FileAt(pos token.Pos) *File { return p.bySyntax[p.Package.FileAt(pos)] }
