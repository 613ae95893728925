package generator

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
	"github.com/rootfix/rootfix/internal/testtools/probe"
)

// FuzzSource analyses and fixes a mutated file, beside the package that probe fixtures import.
// The choices seed up to three mutations and pick the host and the Go version.
func FuzzSource(f *testing.F) {
	for i, source := range seedSources(f) {
		if !testing.Short() || i%20 == 0 {
			f.Add(source, uint64(i))
		}
	}
	f.Fuzz(func(t *testing.T, source string, choices uint64) {
		files, cfg := mutant(source, choices)
		if err := survives(files, cfg); err != nil {
			t.Fatalf("%s: %v\n%s", analyzertest.ConfigName(cfg), err, files)
		}
	})
}

func mutant(source string, choices uint64) (analyzertest.Files, driver.Config) {
	r := rand.New(rand.NewPCG(choices, 0))
	for range r.IntN(4) {
		source = Mutate(source, r)
	}
	configs := analyzertest.Configs()
	cfg := configs[r.IntN(len(configs))]
	version := []string{"1.23", "1.24", "1.25"}[r.IntN(3)]
	return analyzertest.Files{"m.go": source, "trace/trace.go": probe.TraceSource}.WithGo(version), cfg
}

func survives(files analyzertest.Files, cfg driver.Config) error {
	p, typeErr := analyzertest.Load(files)
	findings, err := p.Check(cfg)
	if err != nil {
		return err
	}
	compiles := typeErr == nil && p.TooNew() == nil
	for _, found := range findings {
		if err := p.WellFormed(cfg, found); err != nil {
			return fmt.Errorf("%s: %w", p.Describe(found), err)
		}
		for _, fix := range found.Fixes {
			if compiles {
				_, err = p.Change(fix.Change)
			} else {
				_, err = p.Edit(rewrite.Edits(fix.Change))
			}
			if err != nil {
				return fmt.Errorf("%s: its %s fix: %w", p.Describe(found), fix.Strategy, err)
			}
		}
	}
	if compiles && !cfg.Host.Can().Alternatives {
		if _, err := p.Fix(findings...); err != nil {
			return fmt.Errorf("all fixes together: %w", err)
		}
	}
	return nil
}

// seedSources returns the detection fixtures, the probe fixtures and some generated files.
func seedSources(t testing.TB) []string {
	var sources []string
	for _, dir := range []string{"../../../analyzer/testdata", "../probe/testdata"} {
		files, err := analyzertest.Read(os.DirFS(dir))
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range files.Names() {
			if strings.HasSuffix(name, ".go") {
				sources = append(sources, files[name])
			} else if strings.HasSuffix(name, ".txtar") {
				fixtures, err := probe.ParseFixtures(files[name])
				if err != nil {
					t.Fatal(err)
				}
				for _, f := range fixtures {
					sources = append(sources, f.Files["run.go"])
				}
			}
		}
	}
	for seed := range uint64(40) {
		if m, _ := load(t, seed); m.Files["a.go"] != "" {
			_, functions, _ := strings.Cut(m.Files["a.go"], "\nfunc ")
			_, shared, _ := strings.Cut(m.Files["shared.go"], "\n)\n")
			m.Add("one.go", "func "+functions+shared)
			sources = append(sources, m.Files["one.go"])
		}
	}
	return sources
}

// The fuzzer tests little unless it gets both kinds of input.
func TestMutantsAreWellTypedAndIllTyped(t *testing.T) {
	if testing.Short() {
		t.Skip("type-checks a mutant of each fixture")
	}
	r := rand.New(rand.NewPCG(1, 0))
	var wellTyped []bool
	for _, source := range seedSources(t) {
		if mutated := Mutate(source, r); mutated != source {
			_, err := analyzertest.Load(analyzertest.Files{"m.go": mutated, "trace/trace.go": probe.TraceSource})
			wellTyped = append(wellTyped, err == nil)
		}
	}
	total := len(wellTyped)
	if good := len(slices.DeleteFunc(wellTyped, func(ok bool) bool { return !ok })); total == 0 || good < total/5 || good > total*4/5 {
		t.Errorf("%d of %d mutants are well-typed", good, total)
	}
}

// An editor sees each call while its arguments are still being typed.
func TestUnfinishedCalls(t *testing.T) {
	for _, call := range []string{"WriteFile(PATH, nil)", "Mkdir(PATH)", "MkdirAll(PATH)", "OpenFile(PATH)", "Rename(PATH)", "Link(PATH)", "Symlink(PATH)", "Chmod(PATH)"} {
		source := "func Run(dir, name string) error { return os." + strings.Replace(call, "PATH", "filepath.Join(dir, name)", 1) + " }"
		for _, strategy := range []rewrite.Strategy{rewrite.Auto, rewrite.Resolve} {
			if err := survives(analyzertest.Files{"m.go": analyzertest.Complete(source, nil)}, driver.Config{Strategy: strategy, Host: rewrite.Editor}); err != nil {
				t.Errorf("%s: %v", call, err)
			}
		}
	}
}
