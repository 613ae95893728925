package gotest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rootfix/rootfix/internal/batch/load"
)

func TestOverlaysThatBreakTests(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	dir := filepath.Join(t.TempDir(), "my module")
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod": {Data: []byte("module m\ngo 1.25\n")},
		"a.go":   {Data: []byte("package m\nfunc F() int { return 1 }\n")},
		"a_test.go": {Data: []byte(`package m
import "testing"
func TestWaiting(t *testing.T) { t.Parallel() }
func TestF(t *testing.T) { t.Run(t.TempDir(), func(t *testing.T) { if F() != 1 { t.Fail() } }) }
func TestLater(t *testing.T) {}
`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	runner, scope := &Runner{Config: load.Config{Dir: dir}, Env: load.Env{GOFLAGS: `-cover "-coverpkg=./..." --covermode=count -failfast`}, Limit: time.Hour}, Scope{Packages: []string{"m"}}
	before, err := runner.Run(t.Context(), scope, nil)
	if err != nil || before.PassedAsIn(before)["m"] != 3 {
		t.Fatalf("got %v, %v", before, err)
	}
	for source, want := range map[string]string{
		`import "m/internal/fresh"; func F() int { return fresh.One }`: "[] 3",
		`func F() int { return 2 }`:                                    "[TestF in m] 2",
		`func F() int { panic(0) }`:                                    "[TestF in m] 2",
		`func F() int { return "" }`:                                   "[the tests of m] 0",
		`func F() int { return 1 }; func init() { panic(0) }`:          "[the tests of m] 0",
		`import "fmt"; func F() int { fmt.Printf("%s", 1); return 1 }`: "[the tests of m] 0",
	} {
		after, err := runner.Run(t.Context(), scope, map[string][]byte{
			filepath.Join(dir, "a.go"):                          []byte("package m\n" + source),
			filepath.Join(dir, "internal", "fresh", "fresh.go"): []byte("package fresh\nconst One = 1\n"),
		})
		if got := fmt.Sprint(after.BrokenSince(before), after.PassedAsIn(before)["m"]); err != nil || got != want {
			t.Errorf("%s: got %s (%v), want %s\n%v", source, got, err, want, after)
		}
	}
}
