package editors

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// fixAll holds, for each finding, the actions that fix its whole file or package.
type fixAll map[*driver.Finding][]analysis.SuggestedFix

// editBudget bounds the edits in all copies of a package's action, and in those of its files' actions.
// gopls stores a copy with each finding that offers it, which would grow with the square of the findings.
const editBudget = 2000

// newFixAll returns an analyzer whose result is the fixAll for the result of findings.
// It cannot know which analyzers the user has on, so it fixes what the default ones find.
func newFixAll(findings *analysis.Analyzer) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       "rootfixall",
		Doc:        "merge the fixes of each file, and of the package",
		Requires:   []*analysis.Analyzer{findings},
		ResultType: reflect.TypeFor[fixAll](),
		Run: func(pass *analysis.Pass) (any, error) {
			all, actions := pass.ResultOf[findings].(*driver.Result).Findings, fixAll{}
			actions.fill(pass.Fset, slices.DeleteFunc(slices.Clone(all), func(f *driver.Finding) bool { return f.Together == nil }))
			return actions, nil
		},
	}
}

func units(findings []*driver.Finding) int {
	seen := map[int]bool{}
	for _, f := range findings {
		seen[f.Together.Unit] = true
	}
	return len(seen)
}

// fill offers each scope that has more to fix than the one inside it.
func (actions fixAll) fill(fset *token.FileSet, planned []*driver.Finding) {
	plannedIn, inPackage := byFile(fset, planned), units(planned)
	for file, here := range plannedIn {
		if units(here) > 1 {
			// A batch cannot edit a file without applying all of its fixes, which the title would not say.
			wholeFile := merge("file", here)
			if !slices.ContainsFunc(wholeFile.TextEdits, func(e analysis.TextEdit) bool {
				other := fset.File(e.Pos)
				return other != file && plannedIn[other] != nil
			}) {
				actions.offer(fset, wholeFile, here, editBudget*len(here)/len(planned))
			}
		}
	}
	if len(plannedIn) > 1 {
		partial := map[*token.File]bool{}
		for file, here := range plannedIn {
			partial[file] = units(here) < inPackage
		}
		offering := slices.DeleteFunc(slices.Clone(planned), func(f *driver.Finding) bool { return !partial[fset.File(f.Pos)] })
		actions.offer(fset, merge("package", planned), offering, editBudget)
	}
}

// offer gives an action to the findings. If so many copies are over the budget, it goes to
// each analyzer's first in each file, and if those are too, to each analyzer's first of all.
func (actions fixAll) offer(fset *token.FileSet, action analysis.SuggestedFix, findings []*driver.Finding, budget int) {
	type group struct {
		analyzer string
		file     *token.File
	}
	for _, byFile := range []bool{true, false} {
		if len(findings)*len(action.TextEdits) <= budget {
			break
		}
		seen := map[group]bool{}
		findings = slices.DeleteFunc(slices.Clone(findings), func(f *driver.Finding) bool {
			g := group{analyzer: f.Analyzer}
			if byFile {
				g.file = fset.File(f.Pos)
			}
			isLater := seen[g]
			seen[g] = true
			return isLater
		})
	}
	for _, f := range findings {
		actions[f] = append(actions[f], action)
	}
}

func byFile(fset *token.FileSet, findings []*driver.Finding) map[*token.File][]*driver.Finding {
	files := map[*token.File][]*driver.Finding{}
	for _, f := range findings {
		file := fset.File(f.Pos)
		files[file] = append(files[file], f)
	}
	return files
}

// merge names the analyzers in the title, since the user may have switched one of them off.
func merge(scope string, findings []*driver.Finding) analysis.SuggestedFix {
	var changes []*rewrite.Change
	for _, f := range findings {
		changes = append(changes, f.Together.Change)
	}
	names := slices.DeleteFunc(rule.Names(), func(name string) bool {
		return !slices.ContainsFunc(findings, func(f *driver.Finding) bool { return f.Analyzer == name })
	})
	// A batch host merges identical edits, and an editor would apply both.
	edits := slices.CompactFunc(rewrite.Edits(changes...), func(a, b analysis.TextEdit) bool {
		return a.Pos == b.Pos && a.End == b.End && slices.Equal(a.NewText, b.NewText)
	})
	return analysis.SuggestedFix{Message: fmt.Sprintf("Fix all %d findings in this %s (%s)", len(findings), scope, strings.Join(names, ", ")), TextEdits: edits}
}
