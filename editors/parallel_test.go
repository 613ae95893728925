package editors_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/rootfix/rootfix/editors"
)

// gopls runs all analyzers of a package at once, and they share its model.
// Two that write to it end the process, and the race detector sees any overlap.
func TestAnalyzersRunInParallel(t *testing.T) {
	var source strings.Builder
	source.WriteString("package m\n\nimport (\n\t\"os\"\n\t\"path/filepath\"\n)\n")
	for i := range 100 {
		fmt.Fprintf(&source, `
func Save%d(dir, name string, data []byte) error {
	p := filepath.Join(dir, name)
	if _, err := os.Stat(p); err == nil {
		return os.ErrExist
	}
	return os.WriteFile(p, data, 0o600)
}
`, i)
	}
	analyzers, pkgs := loadPackage(t, source.String())
	messages := func(sequential bool) (all []string) {
		graph, err := checker.Analyze(analyzers, pkgs, &checker.Options{Sequential: sequential})
		if err != nil {
			t.Fatal(err)
		}
		for _, action := range graph.Roots {
			if action.Err != nil {
				t.Fatal(action.Err)
			}
			for _, d := range action.Diagnostics {
				all = append(all, fmt.Sprint(d.Pos, d.Message, len(d.SuggestedFixes)))
			}
		}
		return all
	}
	want := messages(true)
	if len(want) != 200 {
		t.Fatalf("%d findings, want 200", len(want))
	}
	for range 5 {
		if got := messages(false); !slices.Equal(got, want) {
			t.Fatalf("in parallel:\n%s\nin turn:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

// loadPackage returns gopls-rootfix's analyzers, and a package with a file for each source.
func loadPackage(t *testing.T, sources ...string) (analyzers []*analysis.Analyzer, pkgs []*packages.Package) {
	dir, files := t.TempDir(), fstest.MapFS{"go.mod": {Data: []byte("module m\n\ngo 1.25\n")}}
	for i, source := range sources {
		files[fmt.Sprintf("f%d.go", i)] = &fstest.MapFile{Data: []byte(source)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	pkgs, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.LoadAllSyntax | packages.NeedModule}, ".")
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range editors.ByLevel() {
		analyzers = append(analyzers, a.Analyzer)
	}
	return analyzers, pkgs
}
