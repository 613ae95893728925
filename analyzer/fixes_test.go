package analyzer_test

import (
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

// TestFixes holds whatever fixes the detection fixtures get to the static promises.
func TestFixes(t *testing.T) {
	if testing.Short() {
		t.Skip("analyses each fixture again after each fix")
	}
	files, err := analyzertest.Read(os.DirFS("testdata"))
	if err != nil {
		t.Fatal(err)
	}
	modules := map[string]analyzertest.Files{}
	for name, text := range files {
		folder := path.Dir(name)
		if parts := strings.Split(folder, "/"); len(parts) > 2 {
			folder = path.Join(parts[:2]...) // with the package that imports it
		}
		// These hold wrong directives, and a second module.
		if strings.HasPrefix(folder, "declared") || strings.HasPrefix(folder, "required") {
			continue
		}
		if modules[folder] == nil {
			modules[folder] = analyzertest.Files{}
		}
		modules[folder][name] = text
	}
	delete(modules, ".")
	// Offering no fix would keep every promise.
	var fixed atomic.Bool
	t.Cleanup(func() {
		if !fixed.Load() {
			t.Error("no finding has a fix")
		}
	})
	for folder, module := range modules {
		for _, strategy := range []rewrite.Strategy{rewrite.Auto, rewrite.Resolve} {
			t.Run(folder+"/"+string(strategy), func(t *testing.T) {
				t.Parallel()
				p, err := analyzertest.Load(module)
				if err != nil {
					t.Fatal(err)
				}
				findings, err := p.Verify(driver.Config{Strategy: strategy, Confine: []string{roots.All}})
				if err != nil {
					t.Fatal(err)
				}
				if slices.ContainsFunc(findings, analyzertest.HasRewrite) {
					fixed.Store(true)
				}
			})
		}
	}
}
