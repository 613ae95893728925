package edit

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// An importName is how a file refers to a package: "os", or "." after a dot import.
type importName struct {
	path, name string
	declared   string // the package's own name
}

// imports holds those that new code refers to.
type imports struct {
	used  map[*ast.ImportSpec]bool
	added []importName
}

// Qualifier returns the "os." that names a package just before pos, and
// imports the package if need be. With no position, it names it at package level.
func (d *Draft) Qualifier(importPath, declared string, pos token.Pos) string {
	hidden := func(name string) bool {
		if !pos.IsValid() {
			return false
		}
		object := d.pkg.Lookup(name, pos)
		_, isPackage := object.(*types.PkgName)
		return object != nil && !isPackage && object.Parent() != types.Universe
	}
	for _, spec := range d.file.Syntax.Imports {
		name := d.pkg.Info.PkgNameOf(spec)
		if name == nil || pathOf(spec) != importPath || name.Name() == "_" || hidden(name.Name()) {
			continue
		}
		d.imports.used[spec] = true
		return strings.TrimPrefix(name.Name()+".", "..")
	}
	for i := 0; ; i++ {
		name := declared
		if i > 0 {
			name = declared + "pkg" + strings.TrimPrefix(strconv.Itoa(i), "1")
		}
		added := d.imports.added
		earlier := slices.IndexFunc(added, func(added importName) bool { return added.name == name })
		holder := d.pkg.Info.Scopes[d.file.Syntax].Lookup(name)
		switch {
		case hidden(name), earlier >= 0 && added[earlier].path != importPath:
		case earlier >= 0:
			return name + "."
		case holder == nil && !d.pkg.Taken(name):
			d.imports.added = append(d.imports.added, importName{importPath, name, declared})
			return name + "."
		}
	}
}

func pathOf(spec *ast.ImportSpec) string {
	importPath, _ := strconv.Unquote(spec.Path.Value)
	return importPath
}

// importEdits adds the new imports, and removes those whose last mention has gone.
func (d *Draft) importEdits(changed []ast.Decl) []analysis.TextEdit {
	slices.SortFunc(d.copied, func(a, b span) int { return int(a.pos - b.pos) })
	dropped, rest := map[*ast.ImportSpec]bool{}, d.copied
	isChanged := map[ast.Decl]bool{}
	for _, decl := range changed {
		isChanged[decl] = true
		for _, use := range d.file.ImportUses(decl) {
			for len(rest) > 0 && rest[0].end <= use.Pos {
				rest = rest[1:]
			}
			dropped[use.Spec] = true
			d.imports.used[use.Spec] = d.imports.used[use.Spec] || len(rest) > 0 && rest[0].pos <= use.Pos
		}
	}
	unused := slices.DeleteFunc(slices.Clone(d.file.Syntax.Imports), func(spec *ast.ImportSpec) bool {
		return !dropped[spec] || d.imports.used[spec]
	})
	for _, decl := range d.file.Syntax.Decls {
		if len(unused) > 0 && !isChanged[decl] {
			for _, use := range d.file.ImportUses(decl) {
				unused = slices.DeleteFunc(unused, func(other *ast.ImportSpec) bool { return other == use.Spec })
			}
		}
	}
	return importBlock{d.text, d.file}.edits(d.imports.added, unused)
}
