package files

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Outside describes the package's tests and the files that this build leaves
// out. A fix cannot edit them and has no types for them, so it goes by names.
type Outside struct {
	Mentions map[string]bool // identifiers that are not members
	Members  map[string]bool // selected names, and methods
	Declares map[string]bool // at package level
	Files    map[string]bool // the base name of every Go file of the directory
	// Excluded means that some file, other than a test, is left out of the build.
	Excluded bool

	unread []*ast.File
}

// MayUse reports whether the files mention a function or a method by its name.
func (o *Outside) MayUse(fn *ast.FuncDecl) bool {
	if fn.Recv != nil {
		return o.Members[fn.Name.Name]
	}
	return o.Mentions[fn.Name.Name]
}

// Dir returns the package's directory.
func (p *Package) Dir() string {
	for _, f := range p.Files {
		if !ast.IsGenerated(f.Syntax) { // cgo's output lies elsewhere
			return filepath.Dir(f.Name())
		}
	}
	return ""
}

// Outside returns what the files beside the indexed ones hold.
func (p *Package) Outside() *Outside {
	o := p.surveyed()
	for _, syntax := range o.unread {
		o.read(syntax)
	}
	o.unread = nil
	return o
}

// surveyed is Outside without what only a walk of the files shows, which most fixes never ask for.
func (p *Package) surveyed() *Outside {
	if p.outside != nil {
		return p.outside
	}
	o := &Outside{Mentions: map[string]bool{}, Members: map[string]bool{}, Declares: map[string]bool{}, Files: map[string]bool{}}
	p.outside = o
	for _, syntax := range p.Pass.Files {
		o.Files[filepath.Base(p.Pass.Fset.File(syntax.FileStart).Name())] = true
		if p.FileAt(syntax.FileStart) == nil {
			o.add(syntax)
		}
	}
	for _, name := range slices.Concat(p.Pass.IgnoredFiles, p.onDisk()) {
		base := filepath.Base(name)
		if o.Files[base] || !strings.HasSuffix(base, ".go") {
			continue
		}
		o.Files[base] = true
		text, _ := p.ReadFile(name) // what cannot be read cannot be compiled either
		if parse(text, parser.PackageClauseOnly).Name.Name == p.Pass.Pkg.Name() {
			o.Excluded = o.Excluded || !strings.HasSuffix(base, "_test.go")
			o.add(parse(text, parser.SkipObjectResolution))
		}
	}
	return o
}

// parse returns as much of a file as parses.
func parse(text []byte, mode parser.Mode) *ast.File {
	syntax, _ := parser.ParseFile(token.NewFileSet(), "", append(text, '\n'), mode) // nil would have it open the file
	return syntax
}

// onDisk lists the package's directory, since a pass names no test that it does not include.
func (p *Package) onDisk() (names []string) {
	dir := p.Dir()
	if !filepath.IsAbs(dir) {
		return nil // the package is not on disk
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, filepath.Join(dir, entry.Name()))
	}
	return names
}

// ReadFile reads a file as the host sees it, or from disk if the host serves only the pass's own.
func (p *Package) ReadFile(name string) ([]byte, error) {
	text, err := p.Pass.ReadFile(name)
	if err != nil && filepath.IsAbs(name) {
		return os.ReadFile(name)
	}
	return text, err
}

func (o *Outside) add(syntax *ast.File) {
	o.unread = append(o.unread, syntax)
	for _, decl := range syntax.Decls {
		for _, name := range declaredBy(decl) {
			o.Declares[name.Name] = true
		}
	}
}

func (o *Outside) read(syntax *ast.File) {
	members := map[*ast.Ident]bool{}
	for n := range ast.Preorder(syntax) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			members[n.Sel] = true
		case *ast.InterfaceType:
			for _, method := range n.Methods.List {
				for _, name := range method.Names {
					members[name] = true
				}
			}
		case *ast.FuncDecl:
			members[n.Name] = n.Recv != nil
		case *ast.Ident:
			if members[n] {
				o.Members[n.Name] = true
			} else {
				o.Mentions[n.Name] = true
			}
		}
	}
}

func declaredBy(decl ast.Decl) (names []*ast.Ident) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			return []*ast.Ident{decl.Name}
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	return names
}

// HasFile reports whether the package's directory holds a Go file of that name.
func (p *Package) HasFile(name string) bool { return p.surveyed().Files[name] }

// Taken reports whether any build of the package declares the name at package level.
func (p *Package) Taken(name string) bool {
	return p.Pass.Pkg.Scope().Lookup(name) != nil || p.surveyed().Declares[name]
}

// HasGoFiles reports whether a directory holds a package.
func HasGoFiles(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".go") })
}
