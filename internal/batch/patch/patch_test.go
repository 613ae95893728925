package patch

import (
	"go/token"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

type fixture struct {
	fset *token.FileSet
	pkg  *scan.Package
}

func newFixture() fixture {
	return fixture{token.NewFileSet(), &scan.Package{Package: &load.Package{Home: "/m"}, Generated: map[string]bool{}}}
}

func (x fixture) file(name, content string) *token.File {
	x.pkg.Files = append(x.pkg.Files, &load.File{Name: name, Content: []byte(content)})
	return x.fset.AddFile(name, -1, len(content))
}

func change(in *token.File, start, end int, text string, requires ...*rewrite.Change) *rewrite.Change {
	return &rewrite.Change{Edits: []analysis.TextEdit{{Pos: in.Pos(start), End: in.Pos(end), NewText: []byte(text)}}, Requires: requires}
}

func (x fixture) patch(changes ...*rewrite.Change) (*Patch, error) {
	for _, c := range changes {
		x.pkg.Findings = append(x.pkg.Findings, &scan.Finding{Finding: &check.Finding{Fixes: []rewrite.Fix{{Strategy: rewrite.Root, Change: c}}}})
	}
	return New(x.fset, x.pkg)
}

func TestHelperIsWrittenFirst(t *testing.T) {
	x := newFixture()
	a, b, c := x.file("a.go", "a"), x.file("b.go", "b"), x.file("c.go", "c")
	helper := change(b, 1, 1, " helper")
	group := &rewrite.Change{Requires: []*rewrite.Change{helper}}
	p, err := x.patch(change(a, 0, 1, "A", group), change(b, 0, 1, "B", helper), change(c, 0, 1, "C", helper))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range p.Files {
		got = append(got, string(f.New))
	}
	if want := []string{"B helper", "A", "C"}; !slices.Equal(got, want) || p.Fixed[rewrite.Root] != 3 {
		t.Errorf("got %q and %v, want %q and three fixes", got, p.Fixed, want)
	}
}

func TestRefusedEdits(t *testing.T) {
	for want, spoil := range map[string]func(fixture, *token.File) *rewrite.Change{
		"conflict":       func(_ fixture, a *token.File) *rewrite.Change { return change(a, 1, 3, "y") },
		"generated file": func(x fixture, _ *token.File) *rewrite.Change { x.pkg.Generated["a.go"] = true; return nil },
		"cgo file":       func(x fixture, _ *token.File) *rewrite.Change { x.pkg.Files[0].Cgo = true; return nil },
		"main module":    func(x fixture, _ *token.File) *rewrite.Change { x.pkg.Home = ""; return nil },
		"outside the package": func(x fixture, _ *token.File) *rewrite.Change {
			return change(x.fset.AddFile("dep.go", -1, 1), 0, 1, "")
		},
	} {
		x := newFixture()
		a := x.file("a.go", "abc")
		changes := []*rewrite.Change{change(a, 0, 2, "x")}
		if other := spoil(x, a); other != nil {
			changes = append(changes, other)
		}
		if _, err := x.patch(changes...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func TestGitAppliesDiffsOfRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(pieces int) (s string) {
		for range pieces {
			s += []string{"a", "b", "\n", "\n", "\r\n", "-- ", "\\"}[random.IntN(7)]
		}
		return s
	}
	x, dir := newFixture(), t.TempDir()
	var changes []*rewrite.Change
	for i := range 300 {
		name := strconv.Itoa(i) + []string{".go", " b.go", "é.go"}[i%3]
		old := "package p\n" + text(random.IntN(120))
		if err := os.WriteFile(filepath.Join(dir, name), []byte(old), 0o666); err != nil {
			t.Fatal(err)
		}
		in := x.file(name, old)
		for start := 1 + random.IntN(9); start <= len(old); start += 1 + random.IntN(1+i%50) {
			end := min(start+random.IntN(4), len(old))
			changes = append(changes, change(in, start, end, text(random.IntN(4))))
			start = end
		}
	}
	p, err := x.patch(changes...)
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, f := range p.Files {
		diff, err := f.Diff(f.Name)
		if err != nil {
			t.Fatal(err)
		}
		all.WriteString(diff)
	}
	git := exec.Command("git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin = dir, strings.NewReader(all.String())
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s", err, out)
	}
	for _, f := range p.Files {
		if got, err := os.ReadFile(filepath.Join(dir, f.Name)); string(got) != string(f.New) {
			t.Errorf("%s: got %q (%v), want %q", f.Name, got, err, f.New)
		}
	}
}

func TestDiffKeepsUntouchedLinesAsContext(t *testing.T) {
	x := newFixture()
	a := x.file("a.go", "one\n\ttwo\nthree\n")
	p, err := x.patch(change(a, 5, 5, "new\n\t"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := p.Files[0].Diff("a\"\n.go")
	want := `--- "a/a\042\012.go"` + "\n" + `+++ "b/a\042\012.go"` + "\n@@ -1,3 +1,4 @@\n one\n+\tnew\n \ttwo\n three\n"
	if got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
