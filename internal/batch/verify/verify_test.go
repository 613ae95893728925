package verify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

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
		patches = append(patches, &patch.Patch{Packages: []*scan.Package{{Package: p}}, Files: edits[p.Name]})
	}
	rejected, err := verifier(t, cfg, g).Patches(context.Background(), patches)
	if err != nil || len(patches) != len(cases) {
		t.Fatalf("checked %d of %d packages: %v", len(patches), len(cases), err)
	}
	for _, p := range patches {
		got, want := rejected[p], cases[p.Packages[0].Name].want
		if (got == nil) != (want == "") || got != nil && !strings.Contains(got.Error(), want) {
			t.Errorf("%s: got error %v, want %q", p.Packages[0].Name, got, want)
		}
	}
}

func verifier(t *testing.T, cfg load.Config, g *load.Graph) Verifier {
	workspace, err := load.ListWorkspace(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return Verifier{cfg, g.Env, workspace}
}

// module writes the files, and loads only the package in a.
func module(t *testing.T, files map[string]string) (load.Config, *load.Graph) {
	tree, dir := fstest.MapFS{"go.mod": {Data: []byte("module m\ngo 1.25\n")}}, t.TempDir()
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	cfg := load.Config{Dir: dir, Patterns: []string{"./a"}}
	g, err := load.List(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return cfg, g
}

func TestImportersAndNewPackages(t *testing.T) {
	const old = "package a\ntype T struct{ p string }\n"
	cfg, g := module(t, map[string]string{
		"a/a.go":      old,
		"b/b.go":      "package b\nimport \"m/a\"\nvar V a.T\n",
		"c/c_test.go": "package c\nimport \"m/b\"\nvar _ = b.V == b.V\n",
		"d/d.go":      "package d\nimport \"m/a\"\nvar broken int = a.T{}\n",
	})
	for support, want := range map[string]string{
		"type Path struct{ s string }":               "with rootfix's rewrite the type of T.p would change",
		"type Path struct{ s []string }":             "the importer m/c would not compile: c_test.go",
		"type Path string; func (Path) M() { no() }": "the fixed package would not compile: s.go: undefined: no",
	} {
		p := &patch.Patch{Packages: []*scan.Package{{Package: g.Named()[0]}}, Files: []*patch.File{
			{Name: filepath.Join(cfg.Dir, "a", "a.go"), Old: []byte(old), New: []byte("package a\nimport \"m/internal/s\"\ntype T struct{ p s.Path }\n")},
			{Name: filepath.Join(cfg.Dir, "internal", "s", "s.go"), New: []byte("package s\n" + support)},
		}}
		rejected, err := verifier(t, cfg, g).Patches(t.Context(), []*patch.Patch{p})
		if got := rejected[p]; err != nil || (got == nil) != (want == "") || got != nil && !strings.HasPrefix(got.Error(), want) {
			t.Errorf("%s: got %v (%v), want %q", support, got, err, want)
		}
	}
}

func TestManyTagsNeedFewConfigurations(t *testing.T) {
	files := map[string]string{"a/a.go": "package a\n"}
	for i := range 100 {
		files[fmt.Sprintf("a/f%d.go", i)] = fmt.Sprintf("//go:build t%d\n\npackage a\nfunc f%[1]d() {}\n", i)
	}
	cfg, g := module(t, files)
	p := &patch.Patch{Packages: []*scan.Package{{Package: g.Named()[0]}}, Files: []*patch.File{
		{Name: filepath.Join(cfg.Dir, "a", "a.go"), Old: []byte("package a\n"), New: []byte("package a\nfunc f77() {}\n")},
	}}
	if n := len(configurationsOf(g.Named()[0], p.Files, os.ReadFile, currentConfiguration(cfg, g.Env))); n > maxApart+1 {
		t.Errorf("%d configurations", n)
	}
	rejected, err := verifier(t, cfg, g).Patches(t.Context(), []*patch.Patch{p})
	if rejected[p] == nil || !strings.Contains(rejected[p].Error(), "f77 redeclared") {
		t.Errorf("got %v (%v)", rejected[p], err)
	}
}
