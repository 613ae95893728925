// Package support hands out the declarations of package rooted that a fix
// needs, under the names that they get in a user's package.
package support

import (
	"embed"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/rewriting/source"
)

// Version is the version in the marker of the support code that this release writes.
const Version = "v1"

//go:embed rooted/path.go rooted/root.go rooted/resolve.go rooted/superseded.go
var sources embed.FS

// A Style is one way of spelling the support code.
type Style struct {
	Backend catalog.Backend
	Prefix  string // empty in a package of its own
}

// Name returns what a package-level name of the support code is called.
func (s Style) Name(name string) string {
	if s.Prefix == "" {
		return name
	}
	return s.Prefix + strings.ToUpper(name[:1]) + name[1:]
}

// A Decl is one declaration of the support code.
type Decl struct {
	Key string // "Join" or "Path.Open"

	text  string
	code  int // where the declaration starts in text, after its comment
	holes []hole
	needs []string
	goMin int
	// superseded holds what earlier releases wrote in its place.
	superseded []*Decl
}

// A hole is a stretch of a declaration's text that depends on the style or the file.
type hole struct {
	start, end int
	name       string // a package-level name, or
	importPath string // a qualifier with its dot, or else the marker
}

// A library is the declarations of one backend, in source order.
type library struct {
	decls []*Decl
	byKey map[string]*Decl
}

var (
	onRoot    = sync.OnceValue(func() *library { return load("rooted/path.go", "rooted/root.go") })
	onResolve = sync.OnceValue(func() *library { return load("rooted/path.go", "rooted/resolve.go", "rooted/superseded.go") })
)

func (s Style) library() *library {
	if s.Backend == catalog.OnRoot {
		return onRoot()
	}
	return onResolve()
}

// Offers reports whether the backend has a call, such as "Path.Open".
func (s Style) Offers(call string) bool { return s.library().byKey[call] != nil }

// Needs returns the declarations of the calls and all that they use, in source order.
func (s Style) Needs(calls []string) []*Decl {
	lib, needed := s.library(), map[*Decl]bool{}
	// String is always there, so that a path that is printed reads as it did.
	for queue := append([]string{"Path.String"}, calls...); len(queue) > 0; queue = queue[1:] {
		if d := lib.byKey[queue[0]]; d != nil && !needed[d] {
			needed[d] = true
			queue = append(queue, d.needs...)
		}
	}
	return slices.DeleteFunc(slices.Clone(lib.decls), func(d *Decl) bool { return !needed[d] })
}

// GoMinor returns the N of the first Go 1.N whose os.Root can make the calls.
func GoMinor(calls []string) int {
	minor := 24
	for _, d := range (Style{Backend: catalog.OnRoot}).Needs(calls) {
		minor = max(minor, d.goMin)
	}
	return minor
}

// Imports lists the packages that any support code can import.
func Imports() []string {
	paths := map[string]bool{}
	for _, d := range slices.Concat(onRoot().decls, onResolve().decls) {
		for _, h := range d.holes {
			paths[h.importPath] = true
		}
	}
	delete(paths, "")
	return slices.Sorted(maps.Keys(paths))
}

// PackageName returns the name that a standard package declares.
func PackageName(importPath string) string { return path.Base(strings.TrimSuffix(importPath, "/v2")) }

// formattedTexts saves an editor from formatting the same few declarations on every keystroke.
var formattedTexts sync.Map

// Text spells a declaration. qualify returns "os." for "os".
func (d *Decl) Text(s Style, qualify func(importPath string) string) string {
	text := d.textFrom(0, s, qualify)
	// Longer names can take a function past the width that gofmt keeps on one line.
	if formatted, ok := formattedTexts.Load(text); ok {
		return formatted.(string)
	}
	formatted, _ := format.Source([]byte(text)) // it parses, whatever the names
	formattedTexts.Store(text, string(formatted))
	return string(formatted)
}

func (d *Decl) textFrom(from int, s Style, qualify func(string) string) string {
	var b strings.Builder
	for _, h := range d.holes {
		if h.start < from {
			continue
		}
		b.WriteString(d.text[from:h.start])
		switch from = h.end; {
		case h.name != "":
			b.WriteString(s.Name(h.name))
		case h.importPath != "":
			b.WriteString(qualify(h.importPath))
		default:
			b.WriteString("`rootfix:\"" + Version + "," + string(s.Backend) + "\"`")
		}
	}
	return b.String() + d.text[from:]
}

// KeyIn returns the key that the declaration has in a user's package.
func (d *Decl) KeyIn(s Style) string {
	first, method, isMethod := strings.Cut(d.Key, ".")
	if isMethod {
		return s.Name(first) + "." + method
	}
	return s.Name(first)
}

// keyOf returns "Name" or "Type.Method" for a declaration of one name, and otherwise "".
func keyOf(decl ast.Decl) string {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			return decl.Name.Name
		}
		if receiver, ok := decl.Recv.List[0].Type.(*ast.Ident); ok {
			return receiver.Name + "." + decl.Name.Name
		}
	case *ast.GenDecl:
		if len(decl.Specs) != 1 {
			return ""
		}
		switch spec := decl.Specs[0].(type) {
		case *ast.TypeSpec:
			return spec.Name.Name
		case *ast.ValueSpec:
			return spec.Names[0].Name
		}
	}
	return ""
}

func load(names ...string) *library {
	lib, fset := &library{byKey: map[string]*Decl{}}, token.NewFileSet()
	var readers []*reader
	for _, name := range names {
		data, _ := sources.ReadFile(name) // embedded, and compiled as package rooted
		text := strings.ReplaceAll(string(data), "\r\n", "\n")
		file, _ := parser.ParseFile(fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
		imports := map[string]string{}
		for _, spec := range file.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			imports[PackageName(importPath)] = importPath
		}
		for _, syntax := range file.Decls[1:] {
			start := source.Start(syntax)
			d := &Decl{Key: keyOf(syntax), text: text[start-file.FileStart : syntax.End()-file.FileStart], code: int(syntax.Pos() - start)}
			if current := lib.byKey[d.Key]; current != nil {
				current.superseded = append(current.superseded, d)
			} else {
				lib.decls, lib.byKey[d.Key] = append(lib.decls, d), d
			}
			readers = append(readers, &reader{lib, imports, d, syntax})
		}
	}
	for _, r := range readers {
		r.read()
	}
	return lib
}

// Names lists the package-level names that support code of a style can declare, on either backend.
func (s Style) Names() (names []string) {
	for _, d := range slices.Concat(onRoot().decls, onResolve().decls) {
		if !strings.Contains(d.Key, ".") {
			names = append(names, s.Name(d.Key))
		}
	}
	return names
}
