package support

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/rewriting/source"
)

// A Copy is the support code that one file holds.
type Copy struct {
	Style
	Decls []ast.Decl
	Calls []string // the keys of the exported ones
	// Edited names a declaration that is not as rootfix wrote it, if there is one.
	Edited string
	// Alone means that the file holds nothing else.
	Alone bool
}

// Read finds the support code of a style in a file. text returns a node's source.
func Read(s Style, file *ast.File, text func(ast.Node) string) Copy {
	known := map[string]*Decl{}
	for _, d := range s.library().decls {
		known[d.KeyIn(s)] = d
	}
	c, qualifiers := Copy{Style: s, Alone: true}, qualifiersOf(file)
	qualify := func(importPath string) string { return qualifiers[importPath] }
	for _, decl := range file.Decls {
		d := known[keyOf(decl)]
		if d == nil {
			gen, ok := decl.(*ast.GenDecl)
			c.Alone = c.Alone && ok && gen.Tok == token.IMPORT
			continue
		}
		c.Decls = append(c.Decls, decl)
		if ast.IsExported(d.Key[strings.IndexByte(d.Key, '.')+1:]) {
			c.Calls = append(c.Calls, d.Key)
		}
		spells := func(d *Decl) bool { return withoutSpace(text(decl)) == withoutSpace(d.textFrom(d.code, s, qualify)) }
		if !spells(d) && !slices.ContainsFunc(d.superseded, spells) {
			c.Edited = keyOf(decl)
		}
	}
	return c
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

func qualifiersOf(file *ast.File) map[string]string {
	qualifiers := map[string]string{}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		switch {
		case spec.Name == nil:
			qualifiers[importPath] = PackageName(importPath) + "."
		case spec.Name.Name == ".":
			qualifiers[importPath] = ""
		case spec.Name.Name != "_":
			qualifiers[importPath] = spec.Name.Name + "."
		}
	}
	return qualifiers
}

var marker = regexp.MustCompile("`rootfix:\"" + Version + ",(\\w+)\"`")

// BackendOf returns the backend that the marker in a file names, or "" if it has none.
func BackendOf(text []byte) catalog.Backend {
	if m := marker.FindSubmatch(text); m != nil {
		return catalog.Backend(m[1])
	}
	return ""
}

// A File is a file that holds only support code.
type File struct {
	Style
	Package string
	// Aliases names the imports whose own names the package declares.
	Aliases map[string]string
}

// Extend returns the file with the calls added, and moved to f's backend if it had another.
// old is nil for a new file.
func (f File) Extend(old []byte, calls []string) ([]byte, error) {
	text := strings.ReplaceAll(string(old), "\r\n", "\n")
	if old == nil {
		if text = "package " + f.Package + "\n"; f.Prefix == "" {
			text = "// Package " + f.Package + " keeps file paths inside the directories they are joined to.\n" + text
		}
	}
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", text, parser.ParseComments)
	if err != nil {
		return nil, fmt.Errorf("the support code cannot be extended: %w", err)
	}
	offset := func(pos token.Pos) int { return int(pos - syntax.FileStart) }
	have := Read(Style{cmp.Or(BackendOf(old), f.Backend), f.Prefix}, syntax, func(n ast.Node) string { return text[offset(n.Pos()):offset(n.End())] })
	if have.Backend != f.Backend {
		if have.Edited != "" {
			return nil, fmt.Errorf("the support code cannot be replaced: %s has been edited", have.Edited)
		}
		for _, decl := range slices.Backward(have.Decls) {
			text = text[:offset(source.Start(decl))] + text[offset(decl.End()):]
		}
		calls, have.Decls = slices.Concat(calls, have.Calls), nil
	}

	qualifiers, added := qualifiersOf(syntax), []string(nil)
	qualify := func(importPath string) string {
		if _, ok := qualifiers[importPath]; !ok {
			qualifiers[importPath], added = cmp.Or(f.Aliases[importPath], PackageName(importPath))+".", append(added, importPath)
		}
		return qualifiers[importPath]
	}
	before := text
	for _, d := range f.Needs(calls) {
		if !slices.ContainsFunc(have.Decls, func(decl ast.Decl) bool { return keyOf(decl) == d.KeyIn(f.Style) }) {
			text += "\n" + d.Text(f.Style, qualify) + "\n"
		}
	}
	if text == before {
		return old, nil
	}
	out, err := f.withImports(text, added)
	if bytes.Contains(old, []byte("\r\n")) {
		out = bytes.ReplaceAll(out, []byte("\n"), []byte("\r\n"))
	}
	return out, err
}

// withImports formats a file, with imports added and those it no longer uses removed.
func (f File) withImports(text string, added []string) ([]byte, error) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", text, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	for _, spec := range slices.Clone(syntax.Imports) {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		// UsesImport takes a package to be named after the last element of its path.
		if spec.Name == nil && !strings.HasSuffix(importPath, "/v2") && !astutil.UsesImport(syntax, importPath) {
			astutil.DeleteImport(fset, syntax, importPath)
		}
	}
	for _, importPath := range added {
		astutil.AddNamedImport(fset, syntax, f.Aliases[importPath], importPath)
	}
	var out bytes.Buffer
	err = format.Node(&out, fset, syntax)
	return out.Bytes(), err
}
