package driver_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

const extendsAndTests = `if n == %d { p = filepath.Join(p, name); if !strings.HasPrefix(p, dir+"/") { return }; os.Remove(p) }`

// branching loads a function that repeats a branch.
func branching(t testing.TB, branch string, count int) *analyzertest.Program {
	var code strings.Builder
	code.WriteString("-- a.go --\npackage m\n\nimport (\"os\"; \"path/filepath\"; \"strings\")\n\n")
	code.WriteString("func F(dir, name string, n int) {\np := filepath.Join(dir, strings.ToLower(name))\n_ = p\n")
	for i := range count {
		fmt.Fprintf(&code, branch+"\n", i)
	}
	program, err := analyzertest.Load(analyzertest.Parse(code.String() + "}\n").WithGo("1.25"))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestTooManyReassignmentsAreAFinding(t *testing.T) {
	findings := raised(t, branching(t, extendsAndTests, 600), rule.Defaults()...)
	if len(findings) != 1 || !strings.Contains(findings[0].Message(), "reassigned so often") {
		t.Errorf("got %d findings, want one that names the limit", len(findings))
	}
}

// BenchmarkBranches analyses one function that reassigns a path on every branch.
// Ten times the branches may cost at most twelve times as much.
func BenchmarkBranches(b *testing.B) {
	for name, branch := range map[string]string{
		"prefix":  extendsAndTests,
		"after":   `if n == %d { p = filepath.Join(dir, name) }; if strings.Contains(p, "..") { return }; os.Remove(p)`,
		"name":    `if n == %d { name = strings.TrimSpace(name) }; if !filepath.IsLocal(name) { return }; os.Remove(filepath.Join(dir, name))`,
		"stat":    `if n == %d { p = filepath.Join(p, name) }; if _, err := os.Lstat(p); err != nil { return }; os.Remove(p)`,
		"resolve": `if n == %d { p, _ = filepath.EvalSymlinks(p) }; if !strings.HasPrefix(p, dir+"/") { return }; os.Remove(p)`,
	} {
		for _, count := range []int{100, 1000} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				program := branching(b, branch, count)
				b.ReportAllocs()
				for b.Loop() {
					if _, err := program.Results(driver.Config{Analyzers: rule.Defaults(), NoEdits: true}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
