package load

import (
	"context"
	"fmt"
	"go/ast"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"
)

func extract(t *testing.T, archive *txtar.Archive) string {
	t.Helper()
	files, err := txtar.FS(archive)
	dir := t.TempDir()
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// visitAll returns the errors of all packages, and calls visit for one package at a time.
func visitAll(t *testing.T, cfg Config, visit func(*Graph, *Unit)) (errs []string) {
	t.Helper()
	g, err := List(context.Background(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	err = g.Check(context.Background(), func(p *Package) bool { return p.Named }, func(u *Unit) {
		mu.Lock()
		defer mu.Unlock()
		for _, e := range u.Errors {
			errs = append(errs, filepath.Base(e.Position.String())+": "+e.Message)
		}
		if visit != nil {
			visit(g, u)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return errs
}

func TestDependenciesKeepWhatIsReached(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/pruning.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var funcs []string
	errs := visitAll(t, Config{Dir: extract(t, archive)}, func(g *Graph, u *Unit) {
		for _, name := range u.Types.Scope().Names() {
			if !u.Standard && strings.Contains(strings.ToLower(name), "dropped") {
				t.Errorf("%s.%s was loaded", u.Path, name)
			}
		}
		for _, file := range u.Syntax {
			for _, decl := range file.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && !u.Standard {
					funcs = append(funcs, fmt.Sprintf("%s:%d", fn.Name, g.Fset.Position(fn.Pos()).Line))
					if (fn.Body != nil) != u.Named {
						t.Errorf("%s has the body %v", fn.Name, fn.Body)
					}
				}
			}
		}
	})
	if errs != nil {
		t.Errorf("errors: %q", errs)
	}
	slices.Sort(funcs)
	if got, want := strings.Join(funcs, " "), "Called:5 Dotted:3 F:14 Get:16 New:19 String:15 Uncalled:17 ViaAlias:22"; got != want {
		t.Errorf("kept %s, want %s", got, want)
	}
}

// Each of these is checked against a differently pruned standard library.
func TestStandardPackagesTypeCheck(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"net/http", "net", "go/types", "crypto/tls", "runtime"} {
		checked := false
		errs := visitAll(t, Config{Dir: t.TempDir(), Patterns: []string{path}}, func(_ *Graph, u *Unit) {
			checked = checked || u.Named && len(u.Info.Uses) > 1000
		})
		if errs != nil || !checked {
			t.Errorf("%s: checked: %v, errors: %q", path, checked, errs)
		}
	}
}

func TestCgoNeedsNoCompiler(t *testing.T) {
	t.Parallel()
	dir := extract(t, txtar.Parse([]byte(`
-- go.mod --
module m
-- c/c.go --
package c

// #include <stdlib.h>
import "C"

type Size C.size_t

func Home(key string) (string, Size) {
	name := C.GoString(C.getenv(C.CString(key)))
	C.free(_cgo_cmalloc(1))
	return name, Size(C.strlen(nil))
}
-- user/user.go --
package user

import "m/c"

func F() int { _, n := c.Home(""); return int(n) + 1 }
-- bad/bad.go --
package bad

import "C"

import "os"
-- bad/worse.go --
package bad

var x int = ""
`)))
	nameType := ""
	cfg := Config{Dir: dir, Patterns: []string{"./..."}, Env: []string{"CGO_ENABLED=1", "CC=no-such-compiler"}}
	errs := visitAll(t, cfg, func(_ *Graph, u *Unit) {
		if u.Path == "m/c" {
			for id, obj := range u.Info.Defs {
				if id.Name == "name" {
					nameType = obj.Type().String()
				}
			}
		}
	})
	if nameType != "string" {
		t.Errorf("a name from C has type %q", nameType)
	}
	slices.Sort(errs)
	if len(errs) != 2 || !strings.Contains(errs[0], `bad.go:5:8: "os" imported and not used`) || !strings.HasPrefix(errs[1], "worse.go:3:13: cannot use") {
		t.Errorf("got errors %q, want only those of package bad", errs)
	}
}
