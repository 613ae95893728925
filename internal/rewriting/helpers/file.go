package helpers

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// A File describes a file that holds only helpers.
type File struct {
	Style
	Header  string // the licence that its neighbours have, or ""
	Package string
}

// ReadFile returns the helpers in the text of such a file, or nil.
func ReadFile(text []byte, family string, exported bool) *Set {
	set, _, _ := parse(text, family, exported)
	return set
}

func parse(text []byte, family string, exported bool) (set *Set, source string, err error) {
	source = strings.ReplaceAll(string(text), "\r\n", "\n")
	syntax, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, "", err
	}
	return Read(family, exported, Marked(syntax), func(d *ast.FuncDecl) string {
		return source[d.Doc.Pos()-syntax.FileStart : d.End()-syntax.FileStart]
	}), source, nil
}

// Extend returns the text of the file with some helpers in it. old is nil for a new file.
func (f File) Extend(old []byte, wanted ...Name) ([]byte, error) {
	text := old
	if old == nil {
		text = []byte(f.start())
	}
	set, source, err := parse(text, f.Family, f.Exported)
	if err != nil {
		return nil, fmt.Errorf("the file of helpers does not parse: %w", err)
	}
	u, err := set.Update(f.Style, wanted...)
	if err != nil {
		return nil, err
	} else if len(u.Added)+len(u.Replaced)+len(u.Removed) == 0 {
		return old, nil
	}
	for _, name := range u.Replaced {
		source = strings.Replace(source, set.texts[name], u.Style.Text(name), 1)
	}
	for _, name := range u.Removed {
		source = strings.Replace(source, set.texts[name], "", 1)
	}
	for _, name := range u.Added {
		source += "\n" + u.Style.Text(name) + "\n"
	}
	if text, err = withImports(source, u); bytes.Contains(old, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return text, err
}

func (f File) start() string {
	var header, doc string
	if f.Header != "" {
		header = f.Header + "\n\n"
	}
	if f.Exported {
		doc = "// Package " + f.Package + " keeps file paths inside their directories.\n"
	}
	return header + doc + "package " + f.Package + "\n"
}

// withImports adds the imports of new text, and drops those of helpers that nothing names any more.
func withImports(source string, u Update) ([]byte, error) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", source, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(u.Added, u.Replaced) {
		for _, importPath := range u.Style.Imports(name) {
			astutil.AddImport(fset, syntax, importPath)
		}
	}
	for _, spec := range slices.Clone(syntax.Imports) {
		importPath, _ := strconv.Unquote(spec.Path.Value) // it has parsed
		if name := PackageName(importPath); spec.Name == nil && importPaths[name] == importPath && !strings.Contains(comment.ReplaceAllString(source, ""), name+".") {
			astutil.DeleteImport(fset, syntax, importPath)
		}
	}
	var out bytes.Buffer
	err = format.Node(&out, fset, syntax)
	return out.Bytes(), err
}
