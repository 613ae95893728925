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
	"go.mod": {Data: []byte("module example.com/small\n\ngo 1.25\n")},
	"small.go": {Data: []byte(`package small

import (
	"os"
	"path/filepath"
)

func Load(dir, name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(dir, name))
}

func Stage(dir, name string) (string, error) {
	return os.MkdirTemp(filepath.Join(dir, name), "")
}

func Fill(dir, name string) error {
	return os.CopyFS(filepath.Join(dir, name), nil)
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
	small := &tree{shell: shell{dir: t.TempDir()}, name: "small", version: "v1", goCommand: "go", original: t.TempDir()}
	for _, dir := range []string{small.dir, small.original} {
		if err := os.CopyFS(dir, module); err != nil {
			t.Fatal(err)
		}
	}
	r, err := small.measure(rootfix, options{strategy: "auto", tests: true})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	printTable(&out, []*result{r})
	printReasons(&out, []*result{r})
	printSample(&out, []*result{r}, 5, 1)
	printTests(&out, []*result{r})
	for _, want := range []string{
		"| small v1 | 3 | 1 (33%) | 1 | 0 | 1 | 2 (66%) | 1 |\n",
		"| `rootwrite` | 2 | 0 (0%) | 1 | 0 | 1 | 1 (50%) |  |\n",
		"|--:|---|\n| 1 | ",
		"3 of 3 findings",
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
