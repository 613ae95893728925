package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"
)

// An importName is how a file refers to a package: "os", or "." after a dot import.
type importName struct {
	path, name string
	spec       *ast.ImportSpec // nil if the import must be added
	declared   string          // the package's own name
}

// needs lists what a piece of new code refers to.
type needs struct {
	imports map[importName]bool
	helpers []*helper
}

func (n *needs) useImport(name importName) string {
	if n.imports == nil {
		n.imports = map[importName]bool{}
	}
	if n.imports[name] = true; name.name == "." {
		return ""
	}
	return name.name + "."
}

func (p *pkgFacts) existingImport(spec *ast.ImportSpec) (importName, bool) {
	object := p.info.PkgNameOf(spec)
	if object == nil {
		return importName{}, false
	}
	importPath, _ := strconv.Unquote(spec.Path.Value)
	return importName{importPath, object.Name(), spec, object.Imported().Name()}, object.Name() != "_"
}

// importOf returns a name for a package that nothing hides. hidden tests a
// name at the place where it will be used.
func (p *pkgFacts) importOf(f *file, importPath, declared string, hidden func(string) bool) importName {
	for _, spec := range f.Imports {
		if name, ok := p.existingImport(spec); ok && name.path == importPath && !hidden(name.name) {
			return name
		}
	}
	for i := 0; ; i++ {
		name := declared
		if i > 0 {
			name = declared + "pkg" + strings.TrimPrefix(strconv.Itoa(i), "1")
		}
		earlier, added := f.imports[name]
		if added && earlier.path != importPath || hidden(name) || p.info.Scopes[f.File.File].Lookup(name) != nil || p.pass.Pkg.Scope().Lookup(name) != nil {
			continue
		}
		if !added && p.isDeclaredOutOfSight(name) {
			continue
		}
		f.imports[name] = importName{path: importPath, name: name, declared: declared}
		return f.imports[name]
	}
}

func (d *draft) hiddenAt(n ast.Node) func(string) bool {
	return func(name string) bool {
		object := d.lookup(name, n)
		_, isPackage := object.(*types.PkgName)
		return object != nil && !isPackage && object.Parent() != types.Universe
	}
}

// qualifier returns the "os." that names a standard package just before n.
func (d *draft) qualifier(importPath string, n ast.Node) string {
	return d.useImport(d.importOf(d.file, importPath, path.Base(importPath), d.hiddenAt(n)))
}

// canName reports whether the packages can be named before n without a second, renamed import.
func (d *draft) canName(n ast.Node, importPaths ...string) bool {
	return !slices.ContainsFunc(importPaths, func(importPath string) bool {
		name := d.importOf(d.file, importPath, path.Base(importPath), d.hiddenAt(n))
		return name.spec == nil && name.name != name.declared
	})
}

// importsIn yields each mention of an import in n.
func (p *pkgFacts) importsIn(f *file, n ast.Node, yield func(token.Pos, *ast.ImportSpec)) {
	freeNames(p.info, n, func(id *ast.Ident, object types.Object) {
		if _, isPackage := object.(*types.PkgName); !isPackage && (object.Pkg() == nil || object.Pkg() == p.pass.Pkg) {
			return
		}
		for _, spec := range f.Imports {
			if name := p.info.PkgNameOf(spec); name != nil && (name == object || name.Name() == "." && name.Imported() == object.Pkg()) {
				yield(id.Pos(), spec)
			}
		}
	})
}

// keepImports notes the imports that a copy of n will use.
func (d *draft) keepImports(n ast.Node) {
	d.importsIn(d.file, n, func(_ token.Pos, spec *ast.ImportSpec) {
		name, _ := d.existingImport(spec)
		d.useImport(name)
	})
}

// importMentions returns where a file uses each of its imports.
func (p *pkgFacts) importMentions(f *file) map[*ast.ImportSpec][]token.Pos {
	if f.mentions == nil {
		f.mentions = map[*ast.ImportSpec][]token.Pos{}
		for _, decl := range f.Decls {
			p.importsIn(f, decl, func(pos token.Pos, spec *ast.ImportSpec) { f.mentions[spec] = append(f.mentions[spec], pos) })
		}
	}
	return f.mentions
}
