package analysis_test

import (
	"go/build"
	"os"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages of this folder. Each may import only those before it.
var layers = strings.Fields(`catalog directive rule naming symbolic flow typekind index openflags texttest sources guards trace model policy roots`)

// leaves are the only other packages of the module that they may import. These import none.
var leaves = []string{"docs", "internal/rewriting/source"}

func TestLayers(t *testing.T) {
	const module = "github.com/rootfix/rootfix/"
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		layer := slices.Index(layers, entry.Name())
		if layer < 0 {
			t.Errorf("%s has no place in layers", entry.Name())
			continue
		}
		pkg, err := build.ImportDir(entry.Name(), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, imported := range pkg.Imports {
			name, ok := strings.CutPrefix(imported, module)
			if ok && !slices.Contains(leaves, name) && !slices.Contains(layers[:layer], strings.TrimPrefix(name, "internal/analysis/")) {
				t.Errorf("%s imports %s, which does not come before it", entry.Name(), name)
			}
		}
	}
}
