package fixes_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

var store = analyzertest.Files{
	"a.go": analyzertest.Complete(`
type Store struct{ dir string }

func (s *Store) Load(key string) ([]byte, error) { return os.ReadFile(filepath.Join(s.dir, "blobs", key)) }

func Touch(dir, name string) error { return os.Chmod(filepath.Join(dir, name), 0o600) }`, nil),
	"b.go": analyzertest.Complete(`
func (s *Store) Drop(key string) error { return os.RemoveAll(filepath.Join(s.dir, "blobs", key)) }

func Clear(dir, name string) error { return os.Truncate(filepath.Join(dir, name), 0) }`, nil),
}

func load(t *testing.T, files analyzertest.Files) *analyzertest.Program {
	t.Helper()
	program, err := analyzertest.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func findingsOf(t *testing.T, p *analyzertest.Program, host rewrite.Host, strategy rewrite.Strategy) []*check.Finding {
	t.Helper()
	findings, err := p.Verify(check.Config{Analyzers: rule.Defaults(), Strategy: strategy, Host: host})
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

func fix(t *testing.T, p *analyzertest.Program, findings ...*check.Finding) *analyzertest.Program {
	t.Helper()
	fixed, err := p.Fix(findings...)
	if err != nil {
		t.Fatal(err)
	}
	return fixed
}

func TestTitles(t *testing.T) {
	var got []string
	for _, f := range findingsOf(t, load(t, store), rewrite.Editor, rewrite.Auto)[:2] {
		got = append(got, f.Fixes[0].Title, f.Fixes[1].Title)
	}
	want := []string{
		"Open the root with os.Root: stay in s.dir/blobs (all 2 calls of Store, in 2 files)",
		"Resolve symlinks and check the path (can be raced): stay in s.dir/blobs (all 2 calls of Store, in 2 files)",
		"Open the root with os.Root: stay in dir",
		"Resolve symlinks and check the path (can be raced): stay in dir",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// TestAnyOrder fixes one finding at a time, as in an editor, and must end with the lines of a batch.
func TestAnyOrder(t *testing.T) {
	code := func(p *analyzertest.Program) []string {
		lines := strings.Split(strings.Join(slices.Collect(maps.Values(p.Files)), "\n"), "\n")
		lines = slices.DeleteFunc(lines, func(line string) bool { // imports depend on where the support code is
			return slices.Contains([]string{"", "package m", "import (", ")"}, line) || strings.HasPrefix(line, "\t\"") || strings.HasPrefix(line, "import ")
		})
		return slices.Sorted(slices.Values(lines))
	}
	start := load(t, store)
	want := code(fix(t, start, findingsOf(t, start, rewrite.Command, rewrite.Auto)...))
	for _, host := range []rewrite.Host{rewrite.Editor, rewrite.Server} {
		for first := range 4 {
			p := start
			for findings := findingsOf(t, p, host, rewrite.Auto); len(findings) > 0; findings = findingsOf(t, p, host, rewrite.Auto) {
				p = fix(t, p, findings[first%len(findings)])
			}
			if !slices.Equal(code(p), want) {
				t.Errorf("starting with finding %d gives\n%s", first, p.Files)
			}
		}
	}
}

// TestUpgrade raises the go line after a fix. Only the support code may change.
func TestUpgrade(t *testing.T) {
	for _, host := range []rewrite.Host{rewrite.Command, rewrite.Batch, rewrite.Editor} {
		old := load(t, store.WithGo("1.23"))
		old = fix(t, old, findingsOf(t, old, rewrite.Batch, rewrite.Auto)...)
		if host == rewrite.Command {
			old = load(t, store.WithGo("1.23"))
			old = fix(t, old, findingsOf(t, old, host, rewrite.Auto)...)
		}
		raised := load(t, old.Files.WithGo("1.25"))
		if findings := findingsOf(t, raised, host, rewrite.Resolve); len(findings) > 0 {
			t.Errorf("the resolve strategy reports %s", raised.Describe(findings...))
		}
		findings := findingsOf(t, raised, host, rewrite.Auto)
		if len(findings) != 1 || findings[0].Category != check.CategoryUpgrade {
			t.Fatalf("got %s", raised.Describe(findings...))
		}
		upgraded := fix(t, raised, findings...)
		if text := upgraded.Files.String(); strings.Contains(text, "EvalSymlinks") || !strings.Contains(text, "os.OpenRoot") || upgraded.Files["b.go"] != old.Files["b.go"] {
			t.Errorf("the upgrade gives\n%s", text)
		}
	}
}

// TestChosenResolveStays checks that code which the user chose is replaced only on request.
func TestChosenResolveStays(t *testing.T) {
	start := load(t, store)
	chosen := fix(t, start, findingsOf(t, start, rewrite.Command, rewrite.Resolve)...)
	if findings := findingsOf(t, chosen, rewrite.Command, rewrite.Auto); len(findings) > 0 {
		t.Errorf("got %s", chosen.Describe(findings...))
	}
	upgraded := fix(t, chosen, findingsOf(t, chosen, rewrite.Command, rewrite.Root)...)
	if text := upgraded.Files.String(); strings.Contains(text, "EvalSymlinks") {
		t.Errorf("-strategy=root gives\n%s", text)
	}
}
