package editors

import (
	"cmp"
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
// gopls has one severity and one default for each analyzer, but finds its switch by
// name. So each name comes twice, once for its warnings and once for the rest. That of
// rootguard comes twice more, for the guards that do not hold: like the command, gopls
// then reports those unless it is switched off, and the races only if it is switched on.
func ByLevel() []Analyzer {
	// gopls runs only what the analyzers that are on require, so the many findings
	// of the opt-in ones are planned only for those who have opted in.
	defaults := driver.New(driver.Config{Analyzers: rule.Defaults(), Strategy: rewrite.Auto, Host: rewrite.Editor, Together: true})
	every := driver.New(driver.Config{Strategy: rewrite.Auto, Host: rewrite.Editor})
	every.Name = "rooteveryfinding"
	all := newFixAll(defaults)
	var analyzers []Analyzer
	add := func(r rule.Rule, isDefault bool, findings *analysis.Analyzer, warn, inform func(*analysis.Pass) (any, error)) {
		requires := slices.Compact([]*analysis.Analyzer{findings, defaults, all})
		analyzers = append(analyzers,
			Analyzer{Analyzer: &analysis.Analyzer{Name: r.Name, Doc: r.Doc(), Requires: requires, Run: warn}, Default: isDefault},
			Analyzer{Analyzer: &analysis.Analyzer{Name: r.Name, Doc: r.Doc(), Requires: requires, Run: inform}, Default: isDefault, Info: true})
	}
	for _, r := range rule.All {
		link := publishExplanation(r)
		// gopls tells analyzers of one name apart by the line on which Run is declared.
		if always := (reporter{r.Name, link, defaults, all, nil}); r.Default || r.Name == rule.Guard {
			add(r, true, defaults,
				func(pass *analysis.Pass) (any, error) { always.report(pass, true); return nil, nil },
				func(pass *analysis.Pass) (any, error) { always.report(pass, false); return nil, nil })
		}
		if optIn := (reporter{r.Name, link, every, all, defaults}); !r.Default {
			add(r, false, every,
				func(pass *analysis.Pass) (any, error) { optIn.report(pass, true); return nil, nil },
				func(pass *analysis.Pass) (any, error) { optIn.report(pass, false); return nil, nil })
		}
	}
	return analyzers
}

// noLink resolves to no address, whereas gopls takes "" for "#category".
const noLink = "#"

// A reporter reports the findings of one rule.
type reporter struct {
	name, link       string
	findings, fixAll *analysis.Analyzer
	defaults         *analysis.Analyzer // set if findings is of the opt-in rules
}

func (r reporter) report(pass *analysis.Pass, warnings bool) {
	result := pass.ResultOf[r.findings].(*driver.Result)
	wider := pass.ResultOf[r.fixAll].(fixAll)
	endings := newEndings(pass)
	for _, f := range result.Findings {
		if f.Analyzer != r.name || editing.Warns(f) != warnings || r.shown(pass, f) {
			continue
		}
		d := f.Diagnostic()
		for i, fix := range f.Fixes {
			d.SuggestedFixes[i].Message = editing.Title(fix)
		}
		if d.URL = noLink; editing.Graded(f) {
			d.URL = r.link
		}
		// gopls's hover cannot be added to, but editors show this where they show the diagnostic.
		if verdict := editing.Verdict(f); verdict != "" {
			d.Related = append(d.Related, analysis.RelatedInformation{Pos: f.Pos, End: f.End, Message: verdict})
		}
		if at := slices.IndexFunc(f.Fixes, isIgnore); at >= 0 {
			d.SuggestedFixes = slices.Insert(d.SuggestedFixes, at, wider[f]...)
		} else {
			d.SuggestedFixes = append(d.SuggestedFixes, wider[f]...)
		}
		for i, fix := range d.SuggestedFixes {
			d.SuggestedFixes[i].TextEdits = endings.avoid(fix.TextEdits)
		}
		pass.Report(d)
	}
	if r.name == rule.Write && !warnings {
		for _, pos := range result.Idle {
			reportStale(pass, pos)
		}
	}
}

// shown reports whether the default analyzers have a finding in the place of an opt-in one.
func (r reporter) shown(pass *analysis.Pass, f *driver.Finding) bool {
	if r.defaults == nil {
		return false
	}
	_, found := slices.BinarySearchFunc(pass.ResultOf[r.defaults].(*driver.Result).Findings, f.Pos, func(other *driver.Finding, pos token.Pos) int {
		return cmp.Compare(other.Pos, pos)
	})
	return found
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
