package fixes

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/model"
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
		if !added && p.isDeclaredElsewhere(name) {
			continue
		}
		f.imports[name] = importName{path: importPath, name: name, declared: declared}
		return f.imports[name]
	}
}

// isDeclaredElsewhere reports whether a test or another build configuration
// declares the name at package level, where it would clash with an import.
func (p *pkgFacts) isDeclaredElsewhere(name string) bool {
	key := "package-level " + name
	if _, ok := p.spelled[key]; !ok {
		p.spelled[key] = slices.ContainsFunc(p.directoryTexts(), regexp.MustCompile(`\n(?:func|var|const|type) `+name+`\b`).Match)
	}
	return p.spelled[key]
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

func (name importName) String() string {
	if name.name == name.declared {
		return strconv.Quote(name.path)
	}
	return name.name + " " + strconv.Quote(name.path)
}

// An importEdit adds or removes imports at one place.
type importEdit struct {
	analysis.TextEdit
	added   []importName
	removed []*ast.ImportSpec
}

func (f *file) importDecls() (decls []*ast.GenDecl) {
	for _, decl := range f.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			decls = append(decls, decl)
		}
	}
	return decls
}

// importEdits returns edits that do not overlap, and that add each import where gofmt would keep it.
func (f *file) importEdits(added []importName, removed []*ast.ImportSpec) []importEdit {
	slices.SortFunc(added, func(a, b importName) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.name, b.name)) })
	decls := f.importDecls()
	if len(decls) == 1 && !decls[0].Lparen.IsValid() && !f.hasComment(decls[0].Pos(), f.NextLine(decls[0].End())) && len(added) > 0 {
		return []importEdit{f.regroup(decls[0], added, removed)}
	}
	var edits []importEdit
	for _, spec := range removed {
		edits = append(edits, importEdit{TextEdit: f.removal(spec, decls, len(added) == 0), removed: []*ast.ImportSpec{spec}})
	}
	byPos := map[token.Pos]*importEdit{}
	for _, name := range added {
		pos, text := f.addition(name, decls)
		if byPos[pos] == nil {
			byPos[pos] = &importEdit{TextEdit: analysis.TextEdit{Pos: pos, End: pos}}
		}
		e := byPos[pos]
		e.NewText, e.added = append(e.NewText, f.Encode(text)...), append(e.added, name)
	}
	for _, pos := range slices.Sorted(maps.Keys(byPos)) {
		edits = append(edits, *byPos[pos])
	}
	return edits
}

// regroup turns a lone `import "os"` into a group.
func (f *file) regroup(decl *ast.GenDecl, added []importName, removed []*ast.ImportSpec) importEdit {
	lines := map[string]string{}
	for _, name := range added {
		lines[name.path+" "+name.name] = name.String()
	}
	if spec := decl.Specs[0].(*ast.ImportSpec); len(removed) == 0 {
		lines[strings.Trim(spec.Path.Value, "\"`")+" "] = f.Text(spec)
	}
	var groups [2]string
	for _, key := range slices.Sorted(maps.Keys(lines)) {
		if importPath, _, _ := strings.Cut(key, " "); model.InStandardTree(importPath) {
			groups[0] += "\t" + lines[key] + "\n"
		} else {
			groups[1] += "\t" + lines[key] + "\n"
		}
	}
	text := "(\n" + strings.TrimSpace(groups[0]+"\n"+groups[1]) + "\n)"
	text = strings.Replace(text, "(\n", "(\n\t", 1)
	return importEdit{analysis.TextEdit{Pos: decl.Specs[0].Pos(), End: decl.End(), NewText: f.Encode(text)}, added, removed}
}

func (f *file) ownsLine(n ast.Node) bool { return f.StartsLine(n.Pos()) && f.EndsLine(n.End()) }

func (f *file) addition(name importName, decls []*ast.GenDecl) (token.Pos, string) {
	for _, decl := range decls {
		if !decl.Lparen.IsValid() || len(decl.Specs) == 0 || slices.ContainsFunc(decl.Specs, func(s ast.Spec) bool { return !f.ownsLine(s) }) {
			continue
		}
		line := f.Indent(decl.Specs[0].Pos()) + name.String() + "\n"
		var last *ast.ImportSpec
		for _, spec := range decl.Specs {
			spec := spec.(*ast.ImportSpec)
			importPath, _ := strconv.Unquote(spec.Path.Value)
			if model.InStandardTree(importPath) != model.InStandardTree(name.path) {
				continue
			}
			// A blank line ends the run that gofmt sorts.
			if importPath > name.path || last != nil && model.InStandardTree(name.path) && f.endsRun(last) {
				if last != nil {
					break
				}
				if spec.Doc != nil {
					return f.LineStart(spec.Doc.Pos()), line
				}
				return f.LineStart(spec.Pos()), line
			}
			last = spec
		}
		switch {
		case last != nil:
			return f.NextLine(last.End()), line
		case model.InStandardTree(name.path):
			return f.NextLine(decl.Lparen), line + "\n"
		}
		return f.LineStart(decl.Rparen), "\n" + line
	}
	var last ast.Node = f.Name
	text := "import " + name.String() + "\n"
	if len(decls) > 0 {
		last = decls[len(decls)-1]
	} else {
		text = "\n" + text
	}
	if !f.EndsLine(last.End()) {
		return f.Name.End(), "; import " + name.String()
	}
	return f.NextLine(last.End()), text
}

func (f *file) endsRun(spec *ast.ImportSpec) bool {
	next := f.NextLine(spec.End())
	return strings.TrimSpace(f.Between(next, f.NextLine(next))) == ""
}

func (f *file) removal(spec *ast.ImportSpec, decls []*ast.GenDecl, dropEmpty bool) analysis.TextEdit {
	var gone ast.Node = spec
	for _, decl := range decls {
		if len(decl.Specs) == 1 && decl.Specs[0] == spec && (dropEmpty || !decl.Lparen.IsValid()) {
			gone = decl
		}
	}
	if f.ownsLine(gone) {
		end := f.NextLine(gone.End())
		if gone != ast.Node(spec) && len(decls) == 1 && dropEmpty && strings.TrimSpace(f.Between(end, f.NextLine(end))) == "" {
			end = f.NextLine(end)
		}
		return analysis.TextEdit{Pos: f.LineStart(gone.Pos()), End: end}
	}
	rest := f.Between(gone.End(), f.NextLine(gone.End()))
	end := gone.End()
	if after, ok := strings.CutPrefix(strings.TrimLeft(rest, " \t"), ";"); ok {
		end += token.Pos(len(rest) - len(strings.TrimLeft(after, " \t")))
	}
	return analysis.TextEdit{Pos: gone.Pos(), End: end}
}
