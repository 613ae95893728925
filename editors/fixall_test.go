package editors_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis/checker"
)

// gopls stores the edits of every action of every finding, after each keystroke.
func TestActionsThatFixAllGrowWithTheFindings(t *testing.T) {
	count := func(files int) (edits, offers int) {
		var sources []string
		for i := range files {
			sources = append(sources, fmt.Sprintf(`package m

import (
	"os"
	"path/filepath"
)

func Drop%d(dir, name string) error { return os.Remove(filepath.Join(dir, name)) }

func Make%[1]d(dir, name string) error { return os.Mkdir(filepath.Join(dir, name), 0o700) }
`, i))
		}
		analyzers, pkgs := loadPackage(t, sources...)
		graph, err := checker.Analyze(analyzers, pkgs, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, action := range graph.Roots {
			for _, d := range action.Diagnostics {
				for _, fix := range d.SuggestedFixes {
					edits += len(fix.TextEdits)
					if strings.HasPrefix(fix.Message, fmt.Sprintf("Fix all %d findings in this package", 2*files)) {
						offers++
					}
				}
			}
		}
		return edits, offers
	}
	few, everywhere := count(10)
	many, once := count(100)
	if everywhere != 20 || once != 1 || many > 10*few {
		t.Errorf("20 findings have %d edits and %d offers to fix the package; 200 have %d and %d", few, everywhere, many, once)
	}
}
