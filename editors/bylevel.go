package editors

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/editing"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// ByLevel is [Analyzers] with all that gopls-rootfix shows: severities that
// follow a finding's level, actions that fix a whole file or package, stale
// directives, and links to the explanations, which it writes to the user's cache.
//
// gopls has one severity for each analyzer, but finds its switch by name. So
// each name comes twice, once for its warnings and once for the rest.
func ByLevel() []Analyzer {
	// gopls runs only what the analyzers that are on require, so the many findings
	// of the opt-in ones are planned only for those who have opted in.
	defaults := driver.New(driver.Config{Analyzers: rule.Defaults(), Strategy: rewrite.Auto, Host: rewrite.Editor})
	every := driver.New(driver.Config{Strategy: rewrite.Auto, Host: rewrite.Editor})
	every.Name = "rooteveryfinding"
	all := newFixAll(defaults)
	var analyzers []Analyzer
	for _, r := range rule.All {
		half := reporter{r.Name, publishExplanation(r), every, all}
		if r.Default {
			half.findings = defaults
		}
		// gopls tells analyzers of one name apart by the line on which Run is declared.
		warn := func(pass *analysis.Pass) (any, error) { half.report(pass, true); return nil, nil }
		inform := func(pass *analysis.Pass) (any, error) { half.report(pass, false); return nil, nil }
		requires := []*analysis.Analyzer{half.findings, all}
		analyzers = append(analyzers,
			Analyzer{Analyzer: &analysis.Analyzer{Name: r.Name, Doc: r.Doc(), Requires: requires, Run: warn}, Default: r.Default},
			Analyzer{Analyzer: &analysis.Analyzer{Name: r.Name, Doc: r.Doc(), Requires: requires, Run: inform}, Default: r.Default, Info: true})
	}
	return analyzers
}

// noLink resolves to no address, whereas gopls takes "" for "#category".
const noLink = "#"

// A reporter reports the findings of one rule.
type reporter struct {
	name, link       string
	findings, fixAll *analysis.Analyzer
}

func (r reporter) report(pass *analysis.Pass, warnings bool) {
	result := pass.ResultOf[r.findings].(*driver.Result)
	wider := pass.ResultOf[r.fixAll].(fixAll)
	for _, f := range result.Findings {
		if f.Analyzer != r.name || editing.Warns(f) != warnings {
			continue
		}
		d := f.Diagnostic()
		for i, fix := range f.Fixes {
			d.SuggestedFixes[i].Message = editing.Title(fix)
		}
		if d.URL = noLink; editing.Graded(f) {
			d.URL = r.link
		}
		if at := slices.IndexFunc(f.Fixes, isIgnore); at >= 0 {
			d.SuggestedFixes = slices.Insert(d.SuggestedFixes, at, wider[f]...)
		} else {
			d.SuggestedFixes = append(d.SuggestedFixes, wider[f]...)
		}
		for i, fix := range d.SuggestedFixes {
			d.SuggestedFixes[i].TextEdits = beforeLastLineEnding(pass, fix.TextEdits)
		}
		pass.Report(d)
	}
	if r.name == rule.Write && !warnings {
		for _, pos := range result.Idle {
			reportStale(pass, pos)
		}
	}
}

func isIgnore(fix rewrite.Fix) bool { return fix.Strategy == rewrite.Ignore }

func reportStale(pass *analysis.Pass, pos token.Pos) {
	file := pass.Fset.File(pos)
	text, err := pass.ReadFile(file.Name())
	if err != nil || len(text) != file.Size() {
		return // cgo made this file
	}
	stale := editing.StaleAt(text, file.Offset(pos))
	d := analysis.Diagnostic{Pos: pos, End: file.Pos(stale.End), Category: editing.CategoryStale, Message: editing.StaleMessage, URL: noLink}
	if stale.Removable() {
		removal := analysis.TextEdit{Pos: file.Pos(stale.RemoveStart), End: file.Pos(stale.RemoveEnd)}
		d.SuggestedFixes = []analysis.SuggestedFix{{Message: editing.RemoveTitle, TextEdits: []analysis.TextEdit{removal}}}
	}
	pass.Report(d)
}
