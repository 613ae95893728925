package scan

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

const codePrelude = `package p

type url struct{ dir string }

func (url) String() string
func use(any)
func clean(string) string

func f(u url, s string, names []string) {
`

func TestCodeOfAFinding(t *testing.T) {
	for statement, want := range map[string]string{
		`use(«s  +  "/a"»)`:         `use(s + "/a")`,
		`use(«u.String()»)`:         `use(u.String())`,
		`s, u.dir = "", «clean(s)»`: `u.dir = clean(s)`,
		`u = url{dir: «s[1:]»}`:     `dir: s[1:]`,
		`use(«u».String())`:         `u.String(u)`,
		`u = url{«clean(s)»}`:       `clean(s)`,
		`«//rootfix:ignore»`:        ``,
	} {
		before, rest, _ := strings.Cut(codePrelude+statement+"\n}", "«")
		marked, after, _ := strings.Cut(rest, "»")
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "p.go", before+marked+after, 0)
		if err != nil {
			t.Fatal(err)
		}
		files := []*ast.File{file}
		pos := file.FileStart + token.Pos(len(before))
		if got := (&codeIndex{files: files}).at(pos, pos+token.Pos(len(marked))); got != want {
			t.Errorf("%s: got %q, want %q", statement, got, want)
		}
	}
}
