package audit

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

const prelude = `package p

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

var _, _, _, _, _ = fmt.Sprint, fs.Stat, exec.Command, filepath.Join, time.Now

//rootfix:helper
func removeInRoot(dir, path string, inner ...string) error { return os.Remove(path) }

//rootfix:helper
func statInRoot(dir, path string) (fs.FileInfo, error) { return os.Stat(path) }

//rootfix:helper
func createInRoot(dir, path string) (*os.File, error) { return os.Create(path) }

//rootfix:helper
func checkInRoot(dir, path string) error { return nil }

//rootfix:helper
func checkEntryBelowTree(dir, path string) error { return nil }

type S struct{ dir string; later func() }

func (s *S) path(key string) string { return filepath.Join(s.dir, key) }
func (s *S) base() string           { return s.dir }
func wipe(p string) error           { return empty(p) }
func empty(p string) error          { return os.Truncate(p, 0) }
func now(do func())                 { do() }
func drop(root *os.Root, name string) error { return root.Remove(name) }
`

var (
	fset    = token.NewFileSet()
	library = importer.ForCompiler(fset, "source", nil)
)

func survey(t *testing.T, source string, claims Claims) *Survey {
	t.Helper()
	file, err := parser.ParseFile(fset, "p.go", prelude+source, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	p := Package{Files: []*ast.File{file}, Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Implicits: map[ast.Node]types.Object{},
	}}
	if p.Types, err = (&types.Config{Importer: library}).Check("p", fset, p.Files, p.Info); err != nil {
		t.Fatal(err)
	}
	return Read(p, claims)
}

// method returns a method with the given statements, in which p is a path under s.dir.
func method(body string) string {
	body = strings.Replace(body, "OPEN", "root, err := os.OpenRoot(filepath.Clean(s.dir)); if err != nil { return }; defer root.Close(); name := filepath.Join(\".\", key); _ = name", 1)
	return "func (s *S) M(key, other string) {\np := filepath.Join(s.dir, key); _ = p\n" + body + "\n}"
}

func wantFault(t *testing.T, faults []Fault, want string) {
	t.Helper()
	if got := fmt.Sprint(faults); want == "" && len(faults) > 0 || !strings.Contains(got, want) {
		t.Errorf("got %s, want %q", got, want)
	}
}

func TestPatchedFunctions(t *testing.T) {
	before := survey(t, method("os.Remove(p)"), Claims{})
	for _, c := range []struct{ body, want string }{
		// Right fixes.
		{`removeInRoot(s.dir, p); fmt.Println(p, filepath.Base(p))`, ""},
		{`os.MkdirAll(s.dir, 0o755); removeInRoot(s.dir, p)`, ""},
		{`os.MkdirAll(s.base(), 0o755); removeInRoot(s.dir, filepath.Join(s.base(), key))`, ""},
		{`removeInRoot(s.dir, p); os.Remove(filepath.Join(s.dir, "index")); os.Remove(filepath.Join(other, key))`, ""},
		{`if other != "" { p = s.dir }; removeInRoot(s.dir, p); os.Chmod(s.dir, 0)`, ""},
		{`if err := checkInRoot(s.dir, p); err != nil { return }; exec.Command("gzip", p); os.Chdir(filepath.Dir(p))`, ""},
		{`if err := checkEntryBelowTree(s.dir, p); err != nil { return }; os.Remove(p); os.Chdir(filepath.Dir(p))`, ""},
		{`if checkInRoot(s.dir, p) == nil { wipe(p) }`, ""},
		{`if other == "" { if err := checkInRoot(s.dir, p); err != nil { return }; other = p }; os.Chdir(other)`, ""},
		{`if _, err := statInRoot(s.dir, p); err != nil { return }; os.Chdir(p)`, ""},
		{`if !filepath.IsLocal(filepath.Join(".", key)) { return }; os.Remove(p)`, ""},
		{`OPEN; root.MkdirAll(filepath.Dir(name), 0o755); drop(root, name); os.ReadFile(key)`, ""},
		{`OPEN; do := func() { root.Remove(name) }; do(); now(do); defer do(); fs.ReadDir(root.FS(), name)`, ""},
		{`OPEN; filepath.WalkDir(other, func(string, fs.DirEntry, error) error { return root.Remove(name) })`, ""},
		{`go func() { OPEN; root.Remove(name) }()`, ""},

		// A confined path that also reaches a plain call.
		{`if _, err := statInRoot(s.dir, p); err != nil { os.WriteFile(p, nil, 0o644) }`, "reach os.WriteFile unchecked"},
		{`os.MkdirAll(filepath.Dir(p), 0o755); createInRoot(s.dir, p)`, "reach os.MkdirAll unchecked"},
		{`removeInRoot(s.dir, filepath.Dir(p)); os.Remove(p)`, "reach os.Remove unchecked"},
		{`removeInRoot(s.dir, filepath.Join(p, "notes")); os.Remove(p)`, "reach os.Remove unchecked"},
		{`removeInRoot(s.dir, p); os.Remove(p + ".lock")`, "reach os.Remove unchecked"},
		{`removeInRoot(s.dir, p); os.Remove(fmt.Sprintf("%s/%s.bak", s.dir, key))`, "reach os.Remove unchecked"},
		{`removeInRoot(s.dir, s.path(key)); os.Remove(s.path(key))`, "reach os.Remove unchecked"},
		{`removeInRoot(s.dir, filepath.Join(s.path(key), other), s.path(key)); os.Mkdir(s.path(key), 0)`, "reach os.Mkdir unchecked"},
		{`statInRoot(s.dir, p); removeInRoot(p, filepath.Join(p, other))`, "reach removeInRoot unchecked"},
		{`removeInRoot(s.dir, p); wipe(p)`, "reach wipe unchecked"},
		{`removeInRoot(s.dir, p); exec.Command("curl", "--output="+p)`, "reach exec.Command unchecked"},
		{`removeInRoot(s.dir, p); args := append([]string{"-f"}, p); exec.Command("rm", args...)`, "reach exec.Command unchecked"},
		{`removeInRoot(s.dir, p); for _, q := range []string{other, p} { os.Remove(q) }`, "reach os.Remove unchecked"},
		{`removeInRoot(s.dir, p); if other == "" { other = p }; os.Remove(other)`, "reach os.Remove unchecked"},
		{`f, _ := createInRoot(s.dir, p); os.Chmod(f.Name(), 0)`, "reach os.Chmod unchecked"},
		{`OPEN; root.Stat(name); os.Remove(p)`, "reach os.Remove unchecked"},
		{`OPEN; rel, _ := filepath.Rel(s.dir, p); root.Stat(rel); os.Remove(p)`, "reach os.Remove unchecked"},
		{`if err := checkEntryBelowTree(s.dir, p); err != nil { return }; os.Truncate(p, 0)`, "reach os.Truncate unchecked"},
		{`checkInRoot(s.dir, p); os.Remove(p)`, "reach os.Remove unchecked"},
		{`os.Remove(p); if err := checkInRoot(s.dir, p); err != nil { return }`, "reach os.Remove unchecked"},
		{`if err := checkInRoot(s.dir, p); err != nil { fmt.Println(err) }; os.Remove(p)`, "reach os.Remove unchecked"},
		{`if checkInRoot(s.dir, p) != nil { os.Remove(p) }`, "reach os.Remove unchecked"},
		{`if other != "" { if err := checkInRoot(s.dir, p); err != nil { return } }; os.Remove(p)`, "reach os.Remove unchecked"},
		{`if err := checkInRoot(s.dir, p); err != nil { return }; os.Remove(filepath.Join(p, other))`, "reach os.Remove unchecked"},

		// Names and paths in each other's place.
		{`OPEN; root.Stat(name); os.Remove(name)`, "os.Remove would get a name that is relative"},
		{`OPEN; wipe(filepath.Dir(name) + "/x")`, "wipe would get a name that is relative"},
		{`p, _ = filepath.Rel(s.dir, p); exec.Command("rm", p)`, "exec.Command would get a name that is relative"},
		{`OPEN; root.Remove(p)`, "root.Remove would get a whole path"},
		{`OPEN; root.Rename(name, filepath.Join(".", p))`, "root.Rename would get a whole path"},
		{`OPEN; drop(root, p)`, "drop would get a whole path"},
		{`os.OpenInRoot(s.dir, p)`, "os.OpenInRoot would get a whole path"},
		{`removeInRoot(p, p)`, "removeInRoot would confine a path to itself"},
		{`removeInRoot(filepath.Clean(s.dir+"/"+key), p)`, "removeInRoot would confine a path to itself"},

		// A root that is used after it is closed.
		{`OPEN; go root.Remove(name)`, "a goroutine could use the root"},
		{`OPEN; go drop(root, name)`, "a goroutine could use the root"},
		{`OPEN; do := func() { root.Remove(name) }; go func() { do() }()`, "a goroutine could use the root"},
		{`OPEN; s.later = func() { root.Remove(name) }`, "a stored closure could use the root"},
		{`OPEN; time.AfterFunc(0, func() { root.Remove(name) })`, "a stored closure could use the root"},
		{`OPEN; files := make(chan fs.FS); files <- root.FS()`, "a stored value could use the root"},
	} {
		t.Run(c.body, func(t *testing.T) {
			wantFault(t, Faults(before, survey(t, method(c.body), Claims{Closed: map[string]bool{"S.M": true}})), c.want)
		})
	}
}

func TestOnlyClaimsAndNewCodeCount(t *testing.T) {
	before, half := survey(t, method("os.Remove(p)"), Claims{}), method("statInRoot(s.dir, p); os.Remove(p)")
	wantFault(t, Faults(before, survey(t, half, Claims{})), "")
	wantFault(t, Faults(before, survey(t, half, Claims{Closed: map[string]bool{"S.M": true}, Stays: func(ast.Expr) bool { return true }})), "")

	own := `os.Remove(filepath.Join(".", other)); `
	before = survey(t, method(own), Claims{})
	wantFault(t, Faults(before, survey(t, method(own+"removeInRoot(s.dir, p)"), Claims{})), "")
	wantFault(t, Faults(before, survey(t, method(own+own), Claims{})), "relative to the root")
}

func TestDeclarations(t *testing.T) {
	const source = `
type T struct{ dir string }
var cache string
func (T) join(key string) string { return key }
func (T) Save(key string) { where := ""; _ = where }
`
	before := survey(t, source, Claims{})
	for _, c := range []struct{ old, new, want string }{
		{"join(key string)", "join(root *os.Root, key string)", ""},
		{"var cache", "type inRoot struct{ dir string }; func (inRoot) Open() {}; var cache", ""},
		{"dir string", "dir fs.FS", "the type of T.dir would change"},
		{"cache string", "cache fs.FS", "the type of cache would change"},
		{`where := ""`, "where := T{}", "the type of where would change"},
		{"string { return key }", "any { return key }", "the type of T.join would change"},
		{"Save(key", "Save(root *os.Root, key", "the type of T.Save would change"},
		{"dir string", "dir string; root *os.Root", "add the field T.root"},
		{"var cache", "func SaveIn() {}; var cache", "export SaveIn"},
		{"var cache", "func (T) SaveIn() {}; var cache", "export T.SaveIn"},
	} {
		t.Run(c.new, func(t *testing.T) {
			wantFault(t, Faults(before, survey(t, strings.Replace(source, c.old, c.new, 1), Claims{})), c.want)
		})
	}
}
