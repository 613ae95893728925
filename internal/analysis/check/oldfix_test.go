package check_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

func TestFirstReleasesHelpers(t *testing.T) {
	text, err := os.ReadFile("testdata/first-release.txtar")
	if err != nil {
		t.Fatal(err)
	}
	reworded := strings.NewReplacer("checkInside", "confine", "checkParentInside", "confineParent").
		Replace(regexp.MustCompile(`(?m)^//.*\n`).ReplaceAllString(string(text), ""))
	// That release confined neither a root that is built from a name, nor a name to an inner directory.
	tooWide := []string{"Caller write", "Inner write", "InnerServed read", "InnerStat read", "InnerWrapped write", "OtherCaller write", "Wide write"}
	for name, test := range map[string]struct {
		archive  string
		strategy rewrite.Strategy
		upgrades []string
	}{
		"as written":     {string(text), rewrite.Auto, []string{"Keep upgrade"}},
		"reworded":       {reworded, rewrite.Auto, []string{"Keep upgrade"}},
		"resolve chosen": {string(text), rewrite.Resolve, nil},
	} {
		t.Run(name, func(t *testing.T) {
			program, err := analyzertest.Load(analyzertest.Parse(test.archive).WithGo("1.25"))
			if err != nil {
				t.Fatal(err)
			}
			findings, err := program.Check(check.Config{Strategy: test.strategy})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, f := range findings {
				// Whether the file system's own check can be upgraded is the planner's affair.
				if f.Function != "checkedFS.Open" || f.Category != check.CategoryUpgrade {
					got = append(got, f.Function+" "+f.Category)
				}
			}
			want := slices.Concat(tooWide, test.upgrades)
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestUpgradeInsideWrapper(t *testing.T) {
	text, err := os.ReadFile("testdata/first-release.txtar")
	if err != nil {
		t.Fatal(err)
	}
	// That caller's fix would confine the wrapper's call, in place of an upgrade.
	program := loadFiles(t, regexp.MustCompile(`(?m)^func InnerWrapped.*$`).ReplaceAllString(string(text), ""))
	if got, _ := outline(t, program, rule.Write); !slices.Contains(got, "removeInside upgrade") {
		t.Errorf("got %q", got)
	}
}

func TestSentenceSilencesNothing(t *testing.T) {
	got, _ := outline(t, loadFiles(t, `
-- a.go --
package m

import (
	"os"
	"path/filepath"
)

// The caller acts after the check, so unlike os.Root it can be raced.
func checkInside(dir, path string) error {
	_, err := filepath.EvalSymlinks(path)
	return err
}

func F(dir, name string) {
	if p := filepath.Join(dir, name); checkInside(dir, p) == nil {
		os.Remove(p)
	}
}
`), rule.Guard)
	if want := []string{"F unchecked"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
