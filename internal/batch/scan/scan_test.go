package scan

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/baseline"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

const chain = `
-- go.mod --
module m
go 1.25
-- base/base.go --
package base

import "path/filepath"

type Name = string

func Path(dir, name string) string { return filepath.Join(dir, name) }

func Other() int { return 1 }
-- mid/mid.go --
package mid

import "m/base"

func Path(dir string, name base.Name) string { return base.Path(dir, name) }
-- top/top.go --
package top

import (
	"os"

	"m/mid"
)

//rootfix:ignore silences nothing
func Idle() {}

func Save(dir, name string) error { return os.WriteFile(mid.Path(dir, name), nil, 0o644) }
-- lone/lone.go --
package lone

import (
	"os"
	"path/filepath"
)

func Load(dir, name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, name)) }
`

type module struct {
	*testing.T
	dir, cache string
}

func newModule(t *testing.T, archive string) module {
	m := module{t, t.TempDir(), t.TempDir()}
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err == nil {
		err = os.CopyFS(m.dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// edit replaces text in a file, which it creates if need be.
func (m module) edit(name, from, to string) {
	name = filepath.Join(m.dir, name)
	content, _ := os.ReadFile(name)
	if !strings.Contains(string(content), from) {
		m.Fatalf("%s does not hold %q", name, from)
	}
	if err := os.WriteFile(name, []byte(strings.Replace(string(content), from, to, 1)), 0o666); err != nil {
		m.Fatal(err)
	}
}

func (m module) graph(cache string, patterns ...string) *load.Graph {
	if patterns == nil {
		patterns = []string{"./..."}
	}
	g, err := load.List(m.Context(), load.Config{Dir: m.dir, Patterns: patterns})
	if err != nil {
		m.Fatal(err)
	}
	g.Env.GOCACHE = cache
	return g
}

// scan returns the result as text, and how many packages were analysed.
func (m module) scan(cache string, cfg Config) (text string, analysed int) {
	cfg.Progress = func(int, int) { analysed++ }
	r, err := Run(m.Context(), m.graph(cache), cfg)
	if err != nil {
		m.Fatal(err)
	}
	var out strings.Builder
	for _, p := range r.Packages {
		fmt.Fprintln(&out, p.Path, p.Known, p.Below, p.Generated)
		for _, pos := range p.Idle {
			fmt.Fprintln(&out, "idle", r.Position(pos))
		}
		for _, f := range p.Findings {
			fmt.Fprintln(&out, r.Position(f.Pos), r.Position(f.End), f.Level, f.Message(), f.ID())
			for _, related := range f.Related {
				fmt.Fprintln(&out, r.Position(related.Pos), related.Message)
			}
			for _, fix := range f.Fixes {
				fmt.Fprintln(&out, fix.Title, cfg.NoChanges || fix.Change != nil)
			}
		}
	}
	fmt.Fprintln(&out, r.Failures)
	return out.String(), analysed
}

func TestCacheChangesOnlyTheWork(t *testing.T) {
	m := newModule(t, chain)
	cfg := Config{Analyzers: rule.Defaults(), Strategy: rewrite.Auto, Host: rewrite.Command, NoChanges: true}
	last := ""
	for _, step := range []struct {
		what     string
		do       func()
		analysed int
		differs  bool // from the step before
	}{
		{"an empty cache", func() {}, 4, true},
		{"no edit", func() {}, 0, false},
		{"an edit in a body", func() { m.edit("base/base.go", "return 1", "return 2") }, 1, false},
		{"edits at both ends", func() {
			m.edit("base/base.go", "return 2", "return 3")
			m.edit("top/top.go", "func Save", "\nfunc Save")
		}, 3, true},
		{"a new test file", func() { m.edit("lone/lone_test.go", "", "package lone\n") }, 1, false},
		{"wanting the changes", func() { cfg.NoChanges = false }, 2, false},
		{"a protected file", func() {
			cfg.NoChanges = true
			cfg.Protected = func(p *load.Package, _ *load.File) string { return map[string]string{"lone": "it is locked"}[p.Name] }
		}, 1, true},
		{"protection lifted", func() { cfg.Protected = nil }, 1, true},
		{"an excluded file", func() { cfg.Excluded = func(name string) bool { return filepath.Base(name) == "top.go" } }, 1, true},
		{"exclusion lifted", func() { cfg.Excluded = nil }, 1, true},
		{"a changed type", func() { m.edit("base/base.go", "Name = string", "Name = int") }, 1, true},
		{"the type restored", func() { m.edit("base/base.go", "Name = int", "Name = string") }, 0, true},
		{"a changed fact", func() { m.edit("base/base.go", "Join(dir, name)", `Join(dir, "ab")`) }, 3, true},
		{"another go line", func() { m.edit("go.mod", "1.25", "1.22") }, 4, false},
		{"other analyzers", func() { cfg.Analyzers = []string{rule.Write} }, 4, true},
	} {
		step.do()
		got, analysed := m.scan(m.cache, cfg)
		if want, _ := m.scan("off", cfg); got != want {
			t.Fatalf("after %s the cache gives\n%s\nwant\n%s", step.what, got, want)
		}
		if analysed != step.analysed || (got != last) != step.differs {
			t.Errorf("after %s: analysed %d packages, want %d; result:\n%s\nbefore:\n%s", step.what, analysed, step.analysed, got, last)
		}
		last = got
	}
}

func TestWithholdingPlansOnlyThatPackageAgain(t *testing.T) {
	m := newModule(t, chain)
	analysed := 0
	s := New(m.graph("off"), Config{Analyzers: rule.Defaults(), Strategy: rewrite.Auto, Progress: func(int, int) { analysed++ }})
	defer s.Close()
	lone := func(choice Choice) *Finding {
		r, err := s.Scan(t.Context(), choice)
		if err != nil {
			t.Fatal(err)
		}
		return r.Packages[1].Findings[0]
	}
	first := lone(Choice{})
	withheld := lone(Choice{Withheld: map[ID]string{first.ID(): "a test fails"}})
	again := lone(Choice{})
	if len(first.Fixes) != 1 || withheld.Fixes != nil || withheld.NoFix != "a test fails" || len(again.Fixes) != 1 || again.NoFix != "" || analysed != 6 {
		t.Errorf("analysed %d packages, and got %+v, %+v, %+v", analysed, first.Finding, withheld.Finding, again.Finding)
	}
}

func TestLatentFindingWakesAndSleeps(t *testing.T) {
	m := newModule(t, `
-- go.mod --
module m
go 1.25
-- disk/disk.go --
package disk

import (
	"os"
	"path/filepath"
)

type Disk struct{}

func (Disk) Drop(name string) error { return os.Remove(filepath.Join("/srv", name)) }
-- web/web.go --
package web

import "net/http"

func Handle(d interface{ Drop(string) error }, r *http.Request) { d.Drop(r.FormValue("f")) }
`)
	cfg := Config{Analyzers: rule.Defaults(), Strategy: rewrite.Auto, Host: rewrite.Command}
	held, analysed := m.scan(m.cache, cfg)
	if !strings.Contains(held, "[high] os.Remove") || !strings.Contains(held, "os.Root") || analysed != 2 {
		t.Errorf("want a high finding with its fix from 2 analyses, got %d and\n%s", analysed, held)
	}
	// The way of the name leads through another package, and the record is kept all the same.
	listing := cfg
	listing.NoChanges = true
	if got, analysed := m.scan(m.cache, listing); got != held || analysed != 0 {
		t.Errorf("want the same from the cache, got %d analyses and\n%s", analysed, got)
	}
	// A package that is too large to hold is loaded again, with the same result.
	m.edit("disk/large.go", "", "package disk"+strings.Repeat("\n", maxHeldBytes))
	if got, analysed := m.scan("off", cfg); got != held || analysed != 3 {
		t.Errorf("want the same from 3 analyses, got %d and\n%s", analysed, got)
	}
	m.edit("web/web.go", `r.FormValue("f")`, `"index"`)
	if got, _ := m.scan(m.cache, cfg); strings.Contains(got, "os.Remove") || !strings.Contains(got, "m/disk 0 0") {
		t.Errorf("want no finding, got\n%s", got)
	}
}

const served = `
-- go.mod --
module m
go 1.25
-- disk/disk.go --
package disk

import (
	"os"
	"path/filepath"
)

func Get(dir, name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, name)) }

func Drop(dir, name string) error { return os.Remove(filepath.Join(dir, name)) }
-- site/site.go --
package site

import (
	"os"
	"path/filepath"

	"m/disk"
)

func Build(out string) error {
	os.Symlink("../assets", filepath.Join(out, "assets"))
	return disk.Drop(out, "old")
}
`

// verdicts returns "root reason" for each finding.
func (m module) verdicts(g *load.Graph, cfg Config) (string, *Result, error) {
	cfg.Analyzers, cfg.Strategy, cfg.Host = rule.Defaults(), rewrite.Auto, rewrite.Command
	r, err := Run(m.Context(), g, cfg)
	if err != nil {
		return "", nil, err
	}
	var got []string
	for _, p := range r.Packages {
		for _, f := range p.Findings {
			got = append(got, f.Root+" "+f.Why.Code())
		}
	}
	return strings.Join(got, ", "), r, nil
}

func TestRootsAreChosenByName(t *testing.T) {
	m := newModule(t, served)
	for _, c := range []struct {
		cfg  Config
		want string
	}{
		{Config{}, "disk.Get.dir only-read, disk.Drop.dir makes-links"},
		{Config{Only: []string{"disk.Get.dir"}}, "disk.Get.dir only-read"},
		{Config{Confine: []string{"disk.Drop.dir"}}, "disk.Get.dir only-read, disk.Drop.dir chosen"},
		{Config{Confine: []string{"all"}}, "disk.Get.dir chosen, disk.Drop.dir chosen"},
		{Config{ConfineIfPresent: []string{"other.dir", "disk.Get.dir"}}, "disk.Get.dir chosen, disk.Drop.dir makes-links"},
		{Config{Only: []string{"disk.Drp.dir"}}, `unknown root "disk.Drp.dir" (did you mean disk.Drop.dir?)`},
		{Config{Confine: []string{"Get.dir"}}, `unknown root "Get.dir" (did you mean disk.Get.dir?)`},
	} {
		got, _, err := m.verdicts(m.graph(m.cache), c.cfg)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%+v: got %s, want %s", c.cfg, got, c.want)
		}
	}
}

func TestVerdictFollowsAnImporter(t *testing.T) {
	m := newModule(t, served)
	expect := func(g *load.Graph, cfg Config, want string) *Result {
		t.Helper()
		got, r, err := m.verdicts(g, cfg)
		if err != nil || !strings.HasSuffix(got, "disk.Drop.dir "+want) {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
		return r
	}
	elsewhere := map[string]driver.Share{}
	for _, p := range expect(m.graph(m.cache), Config{}, "makes-links").Packages {
		elsewhere[p.Path] = p.Share
	}
	expect(m.graph(m.cache, "./disk"), Config{}, "written")
	expect(m.graph(m.cache, "./disk"), Config{Elsewhere: elsewhere}, "makes-links")
	m.edit("site/site.go", `os.Symlink("../assets", `, "os.Remove(")
	expect(m.graph(m.cache), Config{}, "written")
}

// TestListingPromisesTheFix compares a scan that plans no edits with one that does, cold and from the cache.
func TestListingPromisesTheFix(t *testing.T) {
	for _, archive := range []string{chain, served} {
		m := newModule(t, archive)
		for _, cfg := range []Config{{}, {Level: rule.High}, {Confine: []string{"all"}}} {
			cfg.Analyzers, cfg.Strategy, cfg.Host = rule.Defaults(), rewrite.Auto, rewrite.Command
			fixed, _ := m.scan("off", cfg)
			cfg.NoChanges = true
			if listed, _ := m.scan(m.cache, cfg); listed != fixed {
				t.Errorf("%+v: the listing has\n%s\nand the fix\n%s", cfg, listed, fixed)
			}
		}
	}
}

func TestBaselineMatchesAfterAFix(t *testing.T) {
	m := newModule(t, `
-- go.mod --
module m
go 1.25
-- a.go --
package m

import (
	"os"
	"path/filepath"
)

func Drop(dir, name string) error {
	p := filepath.Join(dir, name)
	removeInRoot(dir, p)
	chmodInRoot(dir, p)
	return drop(dir, p)
}

func removeInRoot(dir, p string) error { return os.Remove(p) }
func chmodInRoot(dir, p string) error  { return os.Chmod(p, 0) }
func drop(dir, p string) error         { return os.Remove(p) }
`)
	// These were recorded before the first call became a helper's, and the last gained its root.
	known, err := baseline.Parse([]byte(`{"rootfixBaseline": 1, "findings": [
{"package":"m","function":"Drop","analyzer":"rootwrite","category":"write","code":"os.Remove(p)"},
{"package":"m","function":"Drop","analyzer":"rootwrite","category":"write","code":"drop(p)"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	_, r, err := m.verdicts(m.graph("off"), Config{Baseline: known})
	if err != nil {
		t.Fatal(err)
	}
	if p := r.Packages[0]; p.Known != 2 || len(p.Findings) != 1 || p.Findings[0].Key.Code != "chmodInRoot(p)" {
		t.Errorf("%d known, and %d new", p.Known, len(p.Findings))
	}
}

// An opened root would put a relative name in the error. The helpers keep the path.
func TestErrorsThatAnImporterReadsKeepTheirPath(t *testing.T) {
	m := newModule(t, chain)
	obstacle := func() string {
		r, err := Run(t.Context(), m.graph(m.cache), Config{Analyzers: rule.Defaults(), Strategy: rewrite.Auto, Host: rewrite.Command, Confine: []string{"all"}})
		if err != nil {
			t.Fatal(err)
		}
		return r.Packages[1].Findings[0].Fixes[0].NotOpened
	}
	if why := obstacle(); why != "" {
		t.Fatalf("lone does not open its root: %s", why)
	}
	m.edit("top/why.go", "", "package top\n\nimport \"os\"\n\nfunc Culprit(err error) string { return err.(*os.PathError).Path }\n")
	if why := obstacle(); !strings.Contains(why, "could tell") {
		t.Errorf("got the obstacle %q, want that the code could tell", why)
	}
}
