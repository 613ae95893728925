package fixes_test

import (
	"go/parser"
	"go/token"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

// layers lists the packages of internal. Each may import only those of earlier rows, so no form knows another.
var layers = [][]string{
	{"reason"},
	{"files", "effects", "pathflow", "failure"},
	{"edit"},
	{"boundary", "home"},
	{"form"},
	{"form/check", "form/nametest", "form/onecall", "form/open"},
	{"plan"},
}

func TestLayers(t *testing.T) {
	const module = "github.com/rootfix/rootfix/"
	layerOf := func(pkg string) int {
		return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, pkg) })
	}
	files, err := analyzertest.Read(os.DirFS("internal"))
	if err != nil || len(files) == 0 {
		t.Fatalf("got %d files and error %v", len(files), err)
	}
	for name, text := range files {
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		own := layerOf(path.Dir(name))
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil || own < 0 {
			t.Errorf("%s is in no layer, or does not parse: %v", name, err)
			continue
		}
		for _, spec := range file.Imports {
			imported, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			pkg, isLayer := strings.CutPrefix(imported, "fixes/internal/")
			isBelow := strings.HasPrefix(imported, "internal/analysis/") || strings.HasPrefix(imported, "internal/rewriting/") || imported == "internal/printable"
			if isLayer && layerOf(pkg) >= own || isOurs && !isLayer && !isBelow {
				t.Errorf("%s must not import %s", name, imported)
			}
		}
	}
}
