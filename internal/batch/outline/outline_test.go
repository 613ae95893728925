package outline

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

var awkward = []string{
	"package p /* a\nb */ import \"a\" /* c\nd */ var s = `x\r\ny` /* e\nf */ func f()",
	"\ufeffpackage p\r\nimport \"a\"\r\nfunc f() {\r\n}\r\nvar v = 1",
	"package p; import (a \"a\"; . \"b\"; _ `c`); func f() {}; type (A = B; B struct{}); const c = 1.\nvar d, e int",
	"package p\nimport ()\nvar ()\nvar\nx =\nfunc() {}\nfunc f() struct{ a int } { return struct{ a int }{} }",
	"package p\nfunc f() interface\n{ m() }\nfunc g() func() map[string]struct{} { _ = '}'; _ = \"\\\"}\"; _ = `\\`; /* } */ // }\n panic(0) }",
	"package p\nfunc (r *T[K, V]) m() {}\nfunc (T) n()\nfunc (r (*T)) o() {}\nfunc h[T interface{ ~int }](T) {}",
	"package p\nconst (\n\ta, b = iota, 2 /* one\ntwo */ c, d\n)\nvar é = x.\ny\nvar f = a /\nb // end",
}

// agreesWithParser compares the outline of valid source with its syntax tree.
func agreesWithParser(t *testing.T, name string, src []byte) {
	got := Scan(src)
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, src, parser.SkipObjectResolution)
	if err != nil {
		return
	}
	if got.Header == 0 {
		t.Fatalf("%s: valid source has no outline", name)
	}
	offset := fset.File(file.FileStart).Offset
	var imports []Import
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		imports = append(imports, Import{Path: path})
		if spec.Name != nil {
			imports[len(imports)-1].Name = spec.Name.Name
		}
	}
	if !reflect.DeepEqual(got.Imports, imports) {
		t.Errorf("%s: imports %v, want %v", name, got.Imports, imports)
	}
	if header := Header(src); !reflect.DeepEqual(header, File{Header: got.Header, Imports: got.Imports}) {
		t.Errorf("%s: header %+v, want that of %+v", name, header, got)
	}
	decls := got.Decls
	for _, decl := range file.Decls {
		if gen, ok := decl.(*ast.GenDecl); ok && gen.Tok == token.IMPORT {
			continue
		}
		if len(decls) == 0 {
			t.Fatalf("%s: missed the declaration at %v", name, fset.Position(decl.Pos()))
		}
		want := describe(decl, offset, decls[0].Body)
		if want.Receiver == "?" {
			return
		}
		if !reflect.DeepEqual(decls[0], want) || want.Body <= offset(decl.End()-1) && bodyOf(decl) == nil {
			t.Fatalf("%v: got %+v, want %+v", fset.Position(decl.Pos()), decls[0], want)
		}
		decls = decls[1:]
	}
	if len(decls) > 0 {
		t.Errorf("%s: extra declarations %+v", name, decls)
	}
}

func bodyOf(decl ast.Decl) *ast.BlockStmt {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		return fn.Body
	}
	return nil
}

// describe gives the receiver "?" to a method that could not type-check.
func describe(decl ast.Decl, offset func(token.Pos) int, end int) Decl {
	d := Decl{Start: offset(decl.Pos()), Body: end}
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		d.Names = []string{decl.Name.Name}
		if decl.Body != nil {
			d.Body = offset(decl.Body.Pos())
		}
		if decl.Recv != nil {
			d.Receiver = "?"
			if decl.Recv.NumFields() == 1 {
				d.Receiver = typeName(decl.Recv.List[0].Type)
			}
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				d.Names = append(d.Names, spec.Name.Name)
				d.Alias = d.Alias || spec.Assign.IsValid() && spec.TypeParams == nil
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					d.Names = append(d.Names, name.Name)
				}
			}
		}
	}
	return d
}

func typeName(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.StarExpr:
		return typeName(e.X)
	case *ast.IndexExpr:
		return typeName(e.X)
	case *ast.IndexListExpr:
		return typeName(e.X)
	}
	return "?"
}

func FuzzScan(f *testing.F) {
	for _, src := range awkward {
		if _, err := parser.ParseFile(token.NewFileSet(), "", src, 0); err != nil {
			f.Fatalf("%q: %v", src, err)
		}
		f.Add([]byte(src))
	}
	f.Fuzz(func(t *testing.T, src []byte) { agreesWithParser(t, "a.go", src) })
}

func TestScanStandardLibrary(t *testing.T) {
	var names []string
	for _, pattern := range []string{"go/*/*.go", "net/http/*.go", "runtime/*.go", "s*/*.go"} {
		matches, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", pattern))
		names = append(names, matches...)
	}
	if len(names) < 500 {
		t.Fatalf("found only %d files in %s", len(names), build.Default.GOROOT)
	}
	for _, name := range names {
		src, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		agreesWithParser(t, name, src)
	}
}

func TestScanRefusesBrokenSource(t *testing.T) {
	for _, src := range []string{"", "func f() {}", "package p\nfunc f() {", "package p\nvar s = \"", "package p\n/*", "package p\nx := 1", "package p\nvar (", "package p\nfunc f() {}\nimport \"a\""} {
		if Scan([]byte(src)).Header != 0 {
			t.Errorf("%q has an outline", src)
		}
	}
}

func TestMentions(t *testing.T) {
	var got []string
	Mentions([]byte("a.b.c(d...e.f, \"g.h\" /* i */, j().k, l.\nm, n.(o)) // p"), func(m Mention) {
		if m.Selected {
			got = append(got, m.Operand+"."+m.Name)
		} else {
			got = append(got, m.Name)
		}
	})
	if got, want := strings.Join(got, " "), "a a.b .c d e e.f j .k l l.m n o"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestHollow(t *testing.T) {
	for _, test := range []struct{ decl, want string }{
		{"var a = []T{{1}, {\"}\"}}", "var a = []T{}"},
		{"var a, b = &T{\nx: 1,\n}, func() int { return 1 }()", "var a, b = &T{\n\n}, func() int {}()"},
		{"var (\n\ta = [...]int{1}\n\tb = [2]int{1}\n)", "var (\n\ta = [...]int{1}\n\tb = [2]int{}\n)"},
		{"var a interface{ m() } = struct{ T }{t}", "var a interface{ m() } = struct{ T }{}"},
		{"var a = f(T{1})", "var a = f(T{1})"},
		{"type T struct{ a int }", "type T struct{ a int }"},
	} {
		if got := string(Hollow([]byte(test.decl))); got != test.want {
			t.Errorf("Hollow(%q) = %q, want %q", test.decl, got, test.want)
		}
	}
}
