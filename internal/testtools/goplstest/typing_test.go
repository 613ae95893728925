package goplstest

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/server/protocol"
)

const typingHeader = `package m

import (
	"os"
	"path/filepath"
)

var _, _ = os.Remove, filepath.Join

`

const typingBody = `func path(dir, name string) string { return filepath.Join(dir, name) }

func Save[T ~string](dir string, names ...T) (err error) {
	for _, name := range names {
		p := path(dir, string(name))
		defer func() { _ = os.Remove(p + ".tmp") }()
		if err := os.MkdirAll(filepath.Dir(p), 0o755); err != nil {
			goto done
		} else if err = os.Rename(p+".tmp", p); err != nil {
			continue //rootfix:ignore nothing here
		}
	}
done:
	return
}
`

// TestHalfTypedCode cuts the code off at each token, and leaves out each token.
func TestHalfTypedCode(t *testing.T) {
	c := connect(t, newModule(t, map[string]string{"m.go": typingHeader}), nil)
	c.edit("m.go", typingHeader+typingBody)
	whole := len(c.findings("m.go"))
	if whole == 0 {
		t.Fatal("the finished code has no finding, so nothing is exercised")
	}
	starts := tokenStarts(typingBody)
	for i, start := range starts[:len(starts)-1] {
		typed, rest := typingBody[:start], typingBody[starts[i+1]:]
		for _, body := range []string{typed, typed + "\n}\n", typed + rest} {
			c.edit("m.go", typingHeader+body)
			for _, d := range c.findings("m.go") {
				if d.Code == "internal" || d.Range.Start == d.Range.End {
					t.Errorf("got %+v in:\n%s", d, body)
				}
				c.Actions("m.go", d, protocol.QuickFix)
			}
		}
	}
	c.edit("m.go", typingHeader+typingBody)
	if got := len(c.findings("m.go")); got != whole {
		t.Errorf("%d findings once the code is whole again, want %d", got, whole)
	}
}

func TestFindingsReturnAfterADependencyIsRepaired(t *testing.T) {
	user := strings.Replace(store, `"os"`, `_ "example.com/m/dep"; "os"`, 1)
	c := connect(t, newModule(t, map[string]string{"dep/dep.go": "package dep\n", "store.go": user}), nil)
	c.edit("store.go", user)
	c.edit("dep/dep.go", "package dep\n\nfunc F(dir string) { os.Remove(dir + \n")
	c.edit("dep/dep.go", "package dep\n")
	c.onlyFinding("store.go")
}

func tokenStarts(source string) []int {
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), nil, scanner.ScanComments)
	var starts []int
	for tok := token.ILLEGAL; tok != token.EOF; {
		var pos token.Pos
		pos, tok, _ = s.Scan()
		starts = append(starts, file.Offset(pos))
	}
	return slices.Compact(starts)
}
