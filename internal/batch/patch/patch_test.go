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

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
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

func (x fixture) add(changes ...*rewrite.Change) {
	for _, c := range changes {
		x.pkg.Findings = append(x.pkg.Findings, &scan.Finding{Finding: &driver.Finding{Fixes: []rewrite.Fix{{Strategy: rewrite.Root, Change: c}}}})
	}
}

func (x fixture) patch(changes ...*rewrite.Change) (*Patch, error) {
	x.add(changes...)
	return New(x.fset, os.ReadFile, []*scan.Package{x.pkg})
}

// needing returns a change that needs a line for each call in a file of helpers.
func needing(name string, calls ...string) *rewrite.Change {
	return &rewrite.Change{Helpers: []*rewrite.HelperFile{{Name: name, Calls: calls, Extend: func(old []byte, calls []string) ([]byte, error) {
		return []byte(string(old) + strings.Join(calls, "\n") + "\n"), nil
	}}}}
}

func TestHelperFilesJoinPackagesAndApplyAsADiff(t *testing.T) {
	for _, tool := range [][]string{{"git", "apply"}, {"patch", "-p1"}} {
		dir, fset := t.TempDir(), token.NewFileSet()
		shared, own := filepath.Join(dir, "internal", "new dir", "s.go"), filepath.Join(dir, "own.go")
		write := func(name, content string) {
			if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		write(own, "Had\n")
		var packages []*scan.Package
		for i, need := range []*rewrite.Change{needing(shared, "Open"), needing(own, "Stat"), needing(shared, "Remove"), nil} {
			x, name := newFixture(), filepath.Join(dir, strconv.Itoa(i)+".go")
			x.fset, x.pkg.Home = fset, dir
			write(name, "old\n")
			if need != nil {
				x.add(change(x.file(name, "old\n"), 0, 3, "new", need))
			}
			packages = append(packages, x.pkg)
		}
		groups := Groups(packages)
		if len(groups) != 2 || !slices.Equal(groups[0], []*scan.Package{packages[0], packages[2]}) {
			t.Fatalf("got the groups %v", groups)
		}
		var diffs strings.Builder
		for _, group := range groups {
			p, err := New(fset, os.ReadFile, group)
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range p.Files {
				diff, err := f.Diff(filepath.ToSlash(f.Name[len(dir)+1:]))
				if err != nil {
					t.Fatal(err)
				}
				diffs.WriteString(diff)
			}
		}
		cmd := exec.Command(tool[0], tool[1:]...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(diffs.String())
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s\n%s", tool, err, out, &diffs)
		}
		for name, want := range map[string]string{shared: "Open\nRemove\n", own: "Had\nStat\n", filepath.Join(dir, "2.go"): "new\n"} {
			if got, err := os.ReadFile(name); string(got) != want {
				t.Errorf("%s: %s holds %q (%v), want %q", tool, name, got, err, want)
			}
		}
	}
}

func TestRefusedEdits(t *testing.T) {
	for want, spoil := range map[string]func(fixture, *token.File) *rewrite.Change{
		"conflict":       func(_ fixture, a *token.File) *rewrite.Change { return change(a, 1, 3, "y") },
		"generated file": func(x fixture, _ *token.File) *rewrite.Change { x.pkg.Generated["a.go"] = true; return nil },
		"would write":    func(fixture, *token.File) *rewrite.Change { return needing("/elsewhere/s.go", "Open") },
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
