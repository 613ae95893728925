package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// The fix refuses an absolute link, so one test passes before and fails after.
var module = fstest.MapFS{
	"go.mod": {Data: []byte("module example.com/small\n\ngo 1.23\n")},
	"small.go": {Data: []byte(`package small

import (
	"os"
	"path/filepath"
)

func Save(dir, name string) error {
	return os.WriteFile(filepath.Join(dir, name), nil, 0o600)
}

func Drop(dir, name string) error {
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	return os.Remove(name)
}
`)},
	"small_test.go": {Data: []byte(`package small

import (
	"os"
	"testing"
)

func TestAbsoluteLink(t *testing.T) {
	dir := t.TempDir()
	os.WriteFile(dir+"/file", nil, 0o600)
	os.Symlink(dir+"/file", dir+"/link")
	if err := Save(dir, "link"); err != nil {
		t.Error(err)
	}
}
`)},
}

func TestMeasure(t *testing.T) {
	if testing.Short() {
		t.Skip("builds rootfix")
	}
	rootfix := filepath.Join(t.TempDir(), "rootfix.exe")
	if _, err := (shell{}).output("go", "build", "-o", rootfix, "../../../cmd/rootfix"); err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(t.TempDir(), "small")
	if err := os.CopyFS(dir, module); err != nil {
		t.Fatal(err)
	}
	corpora, err := fromDirectories([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	small, err := corpora[0].copyTo(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r, err := small.measure(rootfix, options{strategy: "auto", leastGo: "1.25.0", tests: true})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	printTable(&out, []*result{r})
	printAnalyzers(&out, []*result{r})
	printReasons(&out, []*result{r})
	printSample(&out, []*result{r}, 5, 1)
	printTests(&out, []*result{r})
	for _, want := range []string{
		"| small | 2 | 1 (50%) | 1 (100%) | 0 | 0 | 1 | 1 | ",
		"| none |\n",
		"| `rootwrite` | 2 | 1 |\n",
		"|--:|---|\n| 1 | ",
		"2 of 2 findings",
		"small/small.go:9:22: ",
		"\treturn os.WriteFile(filepath.Join(dir, name), nil, 0o600)\n",
		"example.com/small TestAbsoluteLink: pass before, fail after\n",
	} {
		if !strings.Contains(out.String(), want) || strings.Contains(out.String(), "none given") {
			t.Fatalf("want %q and a reason in:\n%s", want, &out)
		}
	}
}

func TestVetAllowsOnlyOldComplaints(t *testing.T) {
	const old = "package small\n\nfunc A(x int) { x = x }\n"
	for after, wantErr := range map[string]bool{"\n\n" + old: false, old + "func B(y int) { y = y }\n": true} {
		c := change{&tree{shell: shell{dir: t.TempDir()}, goCommand: "go"}, sources{"a.go": old}, sources{"a.go": after}, []string{"a.go"}}
		if err := os.CopyFS(c.dir, fstest.MapFS{"go.mod": module["go.mod"], "a.go": {Data: []byte(after)}}); err != nil {
			t.Fatal(err)
		}
		if err := c.checkVet(); (err != nil) != wantErr {
			t.Errorf("got error %v for\n%s", err, after)
		}
	}
}

func TestDifferences(t *testing.T) {
	got := differences(verdicts{"gone": "pass", "same": "fail"}, verdicts{"new": "skip", "same": "fail"})
	if want := []string{"gone: pass before, not run after", "new: not run before, skip after"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRow(t *testing.T) {
	n := counts{found: 10, files: 2}
	n.added, n.removed = countLines("--- a/a.go\n+++ b/a.go\n@@ -1,3 +1,4 @@\n a\n-b\n+B\n+B\n c\n--- /dev/null\n+++ b/new.go\n@@ -0,0 +1,3 @@\n+1\n+2\n+3\n")
	var err error
	if n.outcomes, err = parseSummary("wrote a.go\nrootfix: 10 findings in 4 packages (1 high, 7 medium, 2 low); fixed: 5 closed (3 os.Root, 1 resolve, 1 lexical), 2 narrowed, 3 left\n"); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	printRow(&out, "twice", n.plus(n), "vet")
	if want := "| twice | 20 | 10 (50%) | 6 (75%) | 2 | 4 | 6 | 4 | +10 -2 | 0.7 | vet |\n"; out.String() != want {
		t.Errorf("got  %swant %s", &out, want)
	}
}

func TestClosedFindingsMustGo(t *testing.T) {
	r := result{counts: counts{found: 3, outcomes: outcomes{closed: 2}}, remaining: make([]finding, 1)}
	if err := r.checkCount(); err != nil {
		t.Error(err)
	}
	if r.remaining = make([]finding, 2); r.checkCount() == nil {
		t.Error("a finding that was counted as closed may stay")
	}
}
