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

func Load(dir, name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(dir, name))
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
	if _, err := Load(dir, "link"); err != nil {
		t.Error(err)
	}
}
`)},
}

func TestMeasure(t *testing.T) {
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
		"| small | 2 | ",
		"| 1 (100%) | 0 | ",
		"| none |\n",
		"| `rootread` | 1 | 0 |\n",
		"| `rootwrite` | 1 | 1 |\n",
		"|--:|---|---|\n| 1 | ",
		"2 of 2 findings",
		"small/small.go:9:21: ",
		"\treturn os.ReadFile(filepath.Join(dir, name))\n",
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
	n := counts{found: 5, fixed: 2, meant: 1, files: 2}
	n.added, n.removed = countLines("--- a/a.go\n+++ b/a.go\n@@ -1,3 +1,4 @@\n a\n-b\n+B\n+B\n c\n--- /dev/null\n+++ b/new.go\n@@ -0,0 +1,3 @@\n+1\n+2\n+3\n")
	var err error
	if n.fixes, err = parseSummary("wrote a.go\nrootfix: fixed 7 findings in 2 files (3 os.Root, 1 resolve, 2 lexical, 1 entry name); 3 not fixed\n"); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	printRow(&out, "twice", n.plus(n), "vet")
	if want := "| twice | 10 | 2 | 4 (50%) | 6 (75%) | 2 | 4 | 2 | 4 | +10 -2 | 2.5 | vet |\n"; out.String() != want {
		t.Errorf("got  %swant %s", &out, want)
	}
}
