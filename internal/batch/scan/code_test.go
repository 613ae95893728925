package scan

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

const codePrelude = `package p

type rootedPath struct {
	dir *rootedPath ` + "`rootfix:\"v1,root\"`" + `
}

func rootedJoin(string, ...string) rootedPath
func rootedUnconfined(string) rootedPath
func (rootedPath) String() string
func (rootedPath) Dir() rootedPath
func (rootedPath) Join(...string) rootedPath
func (rootedPath) Append(string) rootedPath
func (rootedPath) Map(func(string) string) rootedPath
func (rootedPath) Remove() error
func (rootedPath) Rename(rootedPath) error
func (rootedPath) Glob() []rootedPath

type url struct{ dir string }

func (url) String() string
func use(any)
func clean(string) string

func f(p rootedPath, u url, s string, names []string) {
`

func TestCodeOfAFinding(t *testing.T) {
	for statement, want := range map[string]string{
		`use(«s  +  "/a"»)`:                       `use(s + "/a")`,
		`use(«u.String()»)`:                       `use(u.String())`,
		`use(«p.String()»)`:                       `use(p)`,
		`use(«clean(p.String()[1:]) + s»)`:        `use(clean(p[1:]) + s)`,
		`use(«p.Dir().String()»)`:                 `use(filepath.Dir(p))`,
		`use(«p.Join(s).Append(".tmp")»)`:         `use(filepath.Join(p, s) + ".tmp")`,
		`use(«p.Map(clean)»)`:                     `use(clean(p))`,
		`use(«rootedJoin(s, names...).String()»)`: `use(filepath.Join(s, names...))`,
		`use(«rootedUnconfined(s)»)`:              `use(s)`,
		`use(«p».Remove())`:                       `os.Remove(p)`,
		`«p.Dir()».Glob()`:                        `filepath.Glob(filepath.Dir(p))`,
		`p.Rename(«rootedUnconfined(s)»)`:         `os.Rename(s)`,
		`s, u.dir = "", «clean(s)»`:               `u.dir = clean(s)`,
		`u = url{dir: «p.String()»}`:              `dir: p`,
		`u = url{«clean(s)»}`:                     `clean(s)`,
		`«//rootfix:ignore»`:                      ``,
	} {
		before, rest, _ := strings.Cut(codePrelude+statement+"\n}", "«")
		marked, after, _ := strings.Cut(rest, "»")
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "p.go", before+marked+after, 0)
		if err != nil {
			t.Fatal(err)
		}
		files := []*ast.File{file}
		info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
		if _, err := new(types.Config).Check("p", fset, files, info); err != nil {
			t.Fatal(err)
		}
		pos := file.FileStart + token.Pos(len(before))
		if got := (&codeIndex{files: files, info: info}).at(pos, pos+token.Pos(len(marked))); got != want {
			t.Errorf("%s: got %q, want %q", statement, got, want)
		}
	}
}
