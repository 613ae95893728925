package generator

import (
	"errors"
	"flag"
	"fmt"
	"go/format"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
	"github.com/rootfix/rootfix/internal/testtools/probe"
)

const defaultSeeds = 20

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed")
	seeds     = flag.Uint64("seeds", defaultSeeds, "how many modules to generate")
)

func load(t testing.TB, seed uint64) (*probe.Fixture, *analyzertest.Program) {
	t.Helper()
	m, err := Generate(seed)
	if err != nil {
		t.Fatal(err)
	}
	p, err := analyzertest.Load(m.Files)
	if err != nil {
		t.Fatalf("the generated code is wrong: %v\n%s", err, m.Files)
	}
	return m, p
}

func TestSeedsAreStableAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(200) {
		m, _ := load(t, seed)
		again, err := Generate(seed)
		if err != nil || !maps.Equal(m.Files, again.Files) || seen[m.Files.String()] {
			t.Fatalf("seed %d varies or repeats another (error %v)", seed, err)
		}
		seen[m.Files.String()] = true
	}
}

func TestFixes(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles and runs each module")
	}
	trials := make([]probe.Trial, *seeds)
	t.Run("static", func(t *testing.T) {
		for i := range trials {
			seed := *firstSeed + uint64(i)
			m, _ := load(t, seed)
			trials[i].Fixture = m
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				trials[i].Variants = variants(t, m)
				checkLayout(t, m)
			})
		}
	})
	problems, err := probe.Run(t.Context(), t.TempDir(), trials)
	if err != nil {
		t.Fatal(err)
	}
	proved := 0
	for i, trial := range trials {
		if err := problems[i]; err != nil && !errors.Is(err, probe.ErrProvesNothing) {
			t.Errorf("%s: %v\noriginal:\n%s", trial.Fixture.Name, err, functionsOf(trial.Fixture))
		} else if err == nil && slices.ContainsFunc(trial.Variants, func(v probe.Variant) bool { return len(v.Open) == 0 }) {
			proved++
		}
	}
	// No rate is asked for, since declining is always right. But a run that proves no fix has tested nothing.
	t.Logf("%d of %d modules escape before and have no finding after", proved, len(trials))
	if proved == 0 && len(trials) >= defaultSeeds {
		t.Error("no module is proved")
	}
}

// variants checks the static promises in every configuration. It returns the
// results with the default analyzers, to be run.
func variants(t *testing.T, m *probe.Fixture) (all []probe.Variant) {
	for _, cfg := range analyzertest.Configs() {
		v, err := m.Fixed(m.Files, cfg)
		if err != nil {
			t.Fatalf("%s: %v\noriginal:\n%s", v.Title, err, functionsOf(m))
		}
		if cfg.Analyzers != nil {
			all = probe.AddVariant(all, v)
		}
	}
	return all
}

// checkLayout requires the fixed code to be gofmt-clean, and the same with CRLF line ends.
func checkLayout(t *testing.T, m *probe.Fixture) {
	fix := func(files analyzertest.Files) analyzertest.Files {
		p, err := analyzertest.Load(files)
		if err != nil {
			t.Fatal(err)
		}
		findings, err := p.Check(driver.Config{Analyzers: rule.Defaults(), Strategy: rewrite.Auto, Confine: []string{roots.All}})
		if err != nil {
			t.Fatal(err)
		}
		if p, err = p.Fix(findings...); err != nil {
			t.Fatal(err)
		}
		return p.Files
	}
	fixed, fixedCRLF := fix(m.Files), fix(withCRLF(m.Files))
	for name, text := range fixed.ChangedFrom(m.Files) {
		if formatted, err := format.Source([]byte(text)); err != nil || string(formatted) != text {
			t.Errorf("%s is not gofmt-clean after the fix: %s", name, firstDifference(text, string(formatted)))
		}
		if want := withCRLF(fixed)[name]; fixedCRLF[name] != want {
			t.Errorf("%s is fixed differently with CRLF: %s", name, firstDifference(fixedCRLF[name], want))
		}
	}
}

func withCRLF(files analyzertest.Files) analyzertest.Files {
	converted := analyzertest.Files{}
	for name, text := range files {
		converted[name] = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return converted
}

func functionsOf(m *probe.Fixture) analyzertest.Files {
	files := maps.Clone(m.Files)
	maps.DeleteFunc(files, func(name, _ string) bool { return name != "a.go" && name != "b.go" && name != "go.mod" })
	return files
}

func firstDifference(got, want string) string {
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	i = strings.LastIndexByte(got[:i], '\n') + 1
	return fmt.Sprintf("\ngot  %.160q\nwant %.160q", got[i:], want[i:])
}
