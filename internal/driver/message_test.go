package driver_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

func TestMessageIsShortAndPrintable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"word ", "x", "名", "\x1b[2J", "\u202e", "\n", "\xff", strings.Repeat("long", 12)}
	text := func() (s string) {
		for range random.IntN(60) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 2000 {
		f := &driver.Finding{Level: rule.Medium, Problem: text(), NoFix: text()}
		got := f.Message()
		if len(got) >= 200 || !utf8.ValidString(got) || strings.ContainsAny(got, "\x1b\u202e\n") ||
			!strings.HasPrefix(got, "[medium]") || (f.NoFix != "") != strings.Contains(got, "; no fix:") {
			t.Fatalf("%q, %q: got %q", f.Problem, f.NoFix, got)
		}
	}
	long := &driver.Finding{Problem: strings.Repeat("word ", 18) + "from an archive", NoFix: strings.Repeat("reason ", 20)}
	if got := long.MessageWithin(150); !strings.Contains(got, "from an archive; no fix: reason") {
		t.Errorf("the source is cut before the reason: %q", got)
	}
	f := &driver.Finding{Level: rule.High, Problem: "it can escape", NoFix: "handle the error"}
	if got, want := f.Message(), "[high] it can escape; no fix: handle the error"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

const imports = `
-- a.go --
package m

import (
	"net/http"
	"os"
	"path/filepath"
)

var _ http.Handler
`

func TestSourceExampleAndFlaw(t *testing.T) {
	findings := raised(t, loadFiles(t, imports+`
func Climbs(dir, name string)   { os.Remove(filepath.Join(dir, name)) }
func Dots(dir, name string)     { os.RemoveAll(filepath.Join(dir, filepath.Base(name))) }
func Anywhere(r *http.Request)  { os.Remove(r.FormValue("f")) }
func Operator(dir string)       { os.Remove(filepath.Join(dir, os.Args[1])) }

func Tested(dir, name string) {
	if filepath.IsLocal(name) {
		os.Remove(filepath.Join(dir, name))
	}
}
`), rule.Defaults()...)
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprint(f.Function, "|", f.Source, "|", f.Example, "|", f.Flaw))
	}
	want := []string{
		"Climbs|a caller|../x|", "Dots|a caller|..|", `Anywhere|a request (r.FormValue("f"))|/etc/x|`, "Operator|the operator|../x|",
		"Tested|a caller|link/x|it looks only at the text of the path, and so cannot see a link",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestOnlyARaceIsOptIn(t *testing.T) {
	program := loadFiles(t, imports+`
func Open(dir, name string) {
	dir, _ = filepath.EvalSymlinks(dir)
	os.Remove(filepath.Join(dir, name))
}

func Raced(dir string) {
	p := filepath.Join(dir, "lock")
	if _, err := os.Stat(p); err != nil {
		os.Create(p)
	}
}
`)
	for want, cfg := range map[string]driver.Config{
		"Open rootguard by rootslip;": {Analyzers: rule.Defaults()},
		"":                            {Analyzers: rule.Defaults(), NoGuards: true},
		"Open rootguard by rootguard;Raced rootguard by rootguard;": {Analyzers: append(rule.Defaults(), rule.Guard)},
	} {
		findings, err := program.Check(cfg)
		got := ""
		for _, f := range findings {
			got += f.Function + " " + f.Analyzer + " by " + f.Reporter + ";"
		}
		if err != nil || got != want {
			t.Errorf("%+v: got %q, %v; want %q", cfg, got, err, want)
		}
	}
}

// TestChoicesAreRecorded applies each fix that inserts a directive about a root, and requires that the root then has it.
func TestChoicesAreRecorded(t *testing.T) {
	const source = imports + `
type Store struct {
	// dir holds the files.
	dir  string
	a, b string
}

var (
	dataDir string
	other   int
)

func (s Store) Field(name string)  { os.ReadFile(filepath.Join(s.dir, name)) }
func (s Store) Shared(name string) { os.ReadFile(filepath.Join(s.a, name)) }
func Global(r *http.Request)       { os.Remove(filepath.Join(dataDir, r.FormValue("f"))) }

// Param reads a file.
func Param(dir, name string) { os.ReadFile(filepath.Join(dir, name)) }
`
	cfg := driver.Config{Analyzers: rule.Defaults(), Host: rewrite.Editor}
	program := loadFiles(t, source)
	findings, err := program.Check(cfg)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for i, f := range findings {
		for _, fix := range f.Fixes {
			if !strings.HasPrefix(fix.Title, "Record") {
				continue
			}
			edit, text := fix.Change.Edits[0], program.Files["a.go"]
			at := program.Fset.Position(edit.Pos).Offset
			after, err := loadFiles(t, "-- a.go --\n"+text[:at]+string(edit.NewText)+text[at:]).Check(cfg)
			if err != nil || len(after) != len(findings) {
				t.Fatalf("%s: %d findings, %v", fix.Title, len(after), err)
			}
			got = append(got, f.Function+" "+after[i].Why.Code())
		}
	}
	want := []string{
		"Store.Field declared", "Store.Field owners-links", "Store.Field strangers-tree",
		"Global owners-links", "Global strangers-tree", "Param declared", "Param owners-links", "Param strangers-tree",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
