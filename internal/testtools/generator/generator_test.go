package generator

import (
	"flag"
	"fmt"
	"go/format"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed")
	seeds     = flag.Uint64("seeds", 20, "how many modules to generate")
)

func load(t testing.TB, seed uint64) (Module, *analyzertest.Program) {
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
	var found, fixed atomic.Int64
	t.Run("seed", func(t *testing.T) {
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				m, p := load(t, seed)
				for _, cfg := range analyzertest.Configs() {
					if _, err := p.Verify(cfg); err != nil {
						t.Fatalf("%s: %v\noriginal:\n%s", analyzertest.ConfigName(cfg), err, withoutShared(m.Files))
					}
				}
				findings := checkLayout(t, m)
				for _, function := range m.Functions {
					if !slices.ContainsFunc(findings, func(f *check.Finding) bool { return f.Function == function }) {
						t.Errorf("no finding in %s\n%s", function, withoutShared(m.Files))
					}
				}
				for _, f := range findings {
					found.Add(1)
					if analyzertest.HasRewrite(f) {
						fixed.Add(1)
					} else {
						t.Log(p.Describe(f))
					}
				}
			})
		}
	})
	// Offering no fix would keep every promise.
	if found.Load() >= 100 && fixed.Load()*10 < found.Load()*9 {
		t.Errorf("%d of %d findings have a fix, want 90%%", fixed.Load(), found.Load())
	}
}

// checkLayout requires the fixed code to be gofmt-clean, and the same with CRLF line ends.
func checkLayout(t *testing.T, m Module) []*check.Finding {
	fix := func(files analyzertest.Files) ([]*check.Finding, analyzertest.Files) {
		p, err := analyzertest.Load(files)
		if err != nil {
			t.Fatal(err)
		}
		findings, err := p.Check(check.Config{Analyzers: rule.Defaults(), Strategy: rewrite.Auto})
		if err != nil {
			t.Fatal(err)
		}
		if p, err = p.Fix(findings...); err != nil {
			t.Fatal(err)
		}
		return findings, p.Files
	}
	findings, fixed := fix(m.Files)
	_, fixedCRLF := fix(withCRLF(m.Files))
	for name, text := range fixed.ChangedFrom(m.Files) {
		if formatted, err := format.Source([]byte(text)); err != nil || string(formatted) != text {
			t.Errorf("%s is not gofmt-clean after the fix: %s", name, firstDifference(text, string(formatted)))
		}
		if want := withCRLF(fixed)[name]; fixedCRLF[name] != want {
			t.Errorf("%s is fixed differently with CRLF: %s", name, firstDifference(fixedCRLF[name], want))
		}
	}
	return findings
}

func withCRLF(files analyzertest.Files) analyzertest.Files {
	converted := analyzertest.Files{}
	for name, text := range files {
		converted[name] = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return converted
}

func withoutShared(files analyzertest.Files) analyzertest.Files {
	files = maps.Clone(files)
	delete(files, "shared.go")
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
