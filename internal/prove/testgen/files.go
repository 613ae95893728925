package testgen

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/tools/go/ast/astutil"
)

// A Suite adds tests to the files of one package.
type Suite struct {
	Package string // its name
	// Sources holds the package's files, its tests included, by name.
	Sources map[string][]byte
	// Names gives the name of each package that is not the last element of its import path.
	Names map[string]string
}

// helpersFile holds the functions that the written tests of a package share.
const helpersFile = "escapes_test.go"

//go:embed helpers.go.txt
var helpers []byte

// Write returns the new content of the files that change, and the name of each
// test's function, or "" if the package has that test already.
func (s Suite) Write(tests []Test) (files map[string][]byte, names []string, err error) {
	w := &writer{Suite: s, declared: map[string]bool{}, drafts: map[string]*draft{}}
	for _, source := range s.Sources {
		file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution) // what parses will do
		if file.Name != nil && file.Name.Name == s.Package {
			w.declare(file)
		}
	}
	for _, t := range tests {
		names = append(names, w.add(t))
	}
	files = map[string][]byte{}
	for name, d := range w.drafts {
		if files[name], err = d.finish(s.Package); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", filepath.Base(name), err)
		}
	}
	return files, names, nil
}

type writer struct {
	Suite
	declared map[string]bool // in the package
	drafts   map[string]*draft
}

// A draft is a file with text added at its end, and the imports that this needs.
type draft struct {
	text    []byte
	imports map[[2]string]bool // name and path
}

func (w *writer) declare(file *ast.File) {
	for _, d := range file.Decls {
		if fn, ok := d.(*ast.FuncDecl); ok && fn.Recv == nil {
			w.declared[fn.Name.Name] = true
		} else if gen, ok := d.(*ast.GenDecl); ok {
			for _, spec := range gen.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					w.declared[spec.Name.Name] = true
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						w.declared[name.Name] = true
					}
				}
			}
		}
	}
}

// draft returns a test file. A new one is built on the same systems as the file like, if given.
func (w *writer) draft(name, like string) *draft {
	if w.drafts[name] == nil {
		text := w.Sources[name]
		if text == nil {
			for line := range strings.Lines(string(w.Sources[like])) {
				if constraint.IsGoBuild(strings.TrimSpace(line)) {
					text = []byte(line + "\n")
					break
				}
			}
			text = append(text, "package "+w.Package+"\n"...)
		}
		w.drafts[name] = &draft{slices.Clone(text), map[[2]string]bool{}}
	}
	return w.drafts[name]
}

// importer returns the function that names packages in some code, and imports them. It avoids the names of locals.
func (w *writer) importer(d *draft, locals []string) func(string) string {
	chosen := map[string]string{}
	return func(importPath string) string {
		if chosen[importPath] == "" {
			name := w.Names[importPath]
			if name == "" {
				name = path.Base(importPath)
			}
			other := func(in [2]string) bool { return in[0] == name && in[1] != importPath }
			for w.declared[name] || slices.Contains(locals, name) || slices.ContainsFunc(slices.Collect(maps.Keys(d.imports)), other) {
				name += "pkg"
			}
			chosen[importPath] = name
		}
		d.imports[[2]string{chosen[importPath], importPath}] = true
		return chosen[importPath]
	}
}

// File returns the name of the test's file. It keeps a suffix such as _linux of the file that it tests.
func (t Test) File() string {
	dir, source := filepath.Split(t.Drive.File)
	return filepath.Join(dir, "escape_"+strings.TrimSuffix(source, ".go")+"_test.go")
}

func (w *writer) add(t Test) (name string) {
	file := t.File()
	comment := "// " + t.Detail + ".\n"
	if d := w.drafts[file]; bytes.Contains(w.Sources[file], []byte(strings.TrimSpace(comment))) || d != nil && bytes.Contains(d.text, []byte(comment)) {
		return ""
	}
	stem := "Test"
	for part := range strings.SplitSeq(t.Drive.Function, ".") {
		letters := []rune(part)
		stem += string(unicode.ToUpper(letters[0])) + string(letters[1:])
	}
	name = stem + "StaysInRoot"
	for i := 2; w.declared[name]; i++ {
		name = stem + "StaysInRoot" + strconv.Itoa(i)
	}
	w.declared[name] = true

	d := w.draft(file, t.Drive.File)
	pkg := w.importer(d, t.Drive.Locals)
	body := t.body(pkg)
	d.text = fmt.Appendf(d.text, "\n%sfunc %s(t *%s.T) {\n%s\n}\n", comment, name, pkg("testing"), body)
	w.addHelpers(filepath.Join(filepath.Dir(file), helpersFile), body)
	return name
}

var helperPackage = regexp.MustCompile(`\b(tar|zip|bytes|gzip|fmt|io|os|filepath|reflect|strings|testing)\.[A-Z]`)

// addHelpers copies the helpers that some code calls, and that the package lacks.
func (w *writer) addHelpers(file, code string) {
	fset := token.NewFileSet()
	all, _ := parser.ParseFile(fset, "", helpers, parser.ParseComments) // the tests compile it
	paths := map[string]string{}
	for _, spec := range all.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		paths[path.Base(importPath)] = importPath
	}
	for _, decl := range all.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || w.declared[fn.Name.Name] || !strings.Contains(code, fn.Name.Name+"(") {
			continue
		}
		w.declared[fn.Name.Name] = true
		d := w.draft(file, "")
		pkg := w.importer(d, nil)
		text := helpers[fset.Position(fn.Doc.Pos()).Offset:fset.Position(fn.End()).Offset]
		d.text = fmt.Appendf(d.text, "\n%s\n", helperPackage.ReplaceAllFunc(text, func(use []byte) []byte {
			name, member, _ := strings.Cut(string(use), ".")
			return []byte(pkg(paths[name]) + "." + member)
		}))
	}
}

func (d *draft) finish(pkgName string) ([]byte, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", d.text, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	if file.Name.Name != pkgName {
		return nil, fmt.Errorf("it exists, but is not in package %s", pkgName)
	}
	for _, in := range slices.SortedFunc(maps.Keys(d.imports), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		if in[0] == path.Base(in[1]) {
			in[0] = ""
		}
		astutil.AddNamedImport(fset, file, in[0], in[1])
	}
	var out bytes.Buffer
	if err := format.Node(&out, fset, file); err != nil {
		return nil, err
	}
	return format.Source(out.Bytes())
}
