package verify

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

const helper = "func helper() {}\n"

// Each case is a package. A file's value is its declarations, after a build
// constraint if it has one; what follows "=>" replaces them in the patch.
var cases = map[string]struct {
	files map[string]string
	want  string // in the error; empty if the patch is good
}{
	"good":       {map[string]string{"a.go": "=>import \"archive/tar\"\nvar _ tar.Header\n" + helper, "a_plan9.go": "", "a_test.go": "var _ = 1"}, ""},
	"typo":       {map[string]string{"a.go": "=>var _ = nothing"}, "would not compile: a.go: undefined: nothing"},
	"syntax":     {map[string]string{"a.go": "=>func {"}, "a.go: expected"},
	"unused":     {map[string]string{"a.go": "=>import \"os\""}, "imported and not used"},
	"test":       {map[string]string{"a.go": "=>" + helper, "a_test.go": helper}, "helper redeclared"},
	"external":   {map[string]string{"a.go": "func helper() {}=>func helper(int) {}", "export_test.go": "var Helper = helper", "x_test.go": "import \"m/external\"\nfunc init() { external.Helper() }"}, "x_test.go: not enough arguments"},
	"otheros":    {map[string]string{"a.go": "=>" + helper, "a_plan9.go": helper}, "GOOS=plan9"},
	"tagged":     {map[string]string{"a.go": "=>" + helper, "b_test.go": "//go:build slow && !fast\n" + helper}, "with -tags=slow"},
	"missing":    {map[string]string{"a.go": "=>var _ = helper", "b.go": "//go:build !lite\n=>" + helper}, "with -tags=lite: a.go: undefined: helper"},
	"apart":      {map[string]string{"a.go": "//go:build !plan9\n=>" + helper, "a_plan9.go": helper}, ""},
	"ignored":    {map[string]string{"a.go": "=>" + helper, "gen.go": "//go:build ignore\n" + helper}, ""},
	"brokentest": {map[string]string{"a.go": "=>" + helper, "a_test.go": "import \"m/absent\"\nvar _ int = \"\""}, ""},
	"neverbuilt": {map[string]string{"a.go": "var _ = unixOnly=>\n\nvar _ = unixOnly", "b.go": "//go:build !plan9\nvar unixOnly int", "c_plan9.go": ""}, ""},
	"stillworse": {map[string]string{"a.go": "=>" + helper, "a_test.go": "var _ int = \"\"\n" + helper}, "helper redeclared"},
}

func TestPatches(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string) {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write(filepath.Join(dir, "go.mod"), "module m\ngo 1.25\n")
	edits := map[string][]*patch.File{}
	for pkg, c := range cases {
		for name, text := range c.files {
			header := "package " + pkg + "\n"
			if name == "x_test.go" {
				header = "package " + pkg + "_test\n"
			}
			if strings.HasPrefix(text, "//go:build") {
				line, rest, _ := strings.Cut(text, "\n")
				header, text = line+"\n\n"+header, rest
			}
			name = filepath.Join(dir, pkg, name)
			before, after, edited := strings.Cut(text, "=>")
			write(name, header+before)
			if edited {
				edits[pkg] = append(edits[pkg], &patch.File{Name: name, Old: []byte(header + before), New: []byte(header + after)})
			}
		}
	}

	cfg := load.Config{Dir: dir, Patterns: []string{"./..."}}
	g, err := load.List(context.Background(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	var patches []*patch.Patch
	for _, p := range g.Named() {
		patches = append(patches, &patch.Patch{Package: &scan.Package{Package: p}, Files: edits[p.Name]})
	}
	rejected, err := Patches(context.Background(), cfg, g.Env, patches)
	if err != nil || len(patches) != len(cases) {
		t.Fatalf("checked %d of %d packages: %v", len(patches), len(cases), err)
	}
	for _, p := range patches {
		got, want := rejected[p], cases[p.Package.Name].want
		if (got == nil) != (want == "") || got != nil && !strings.Contains(got.Error(), want) {
			t.Errorf("%s: got error %v, want %q", p.Package.Name, got, want)
		}
	}
}
