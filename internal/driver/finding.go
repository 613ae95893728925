// Package driver turns the path model of a package into findings with fixes.
// Every host gets its findings from here.
package driver

import (
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/trace"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Config says what a host wants.
type Config struct {
	// Analyzers names the rules that are on. Nil means that the host
	// decides later, so every rule's findings are returned.
	Analyzers []string
	Strategy  rewrite.Strategy
	Host      rewrite.Host
	// ShareSupport, if set, reports whether a module keeps its support code in one internal package.
	ShareSupport func(modulePath string) bool
	// NoEdits asks only which fix each finding gets.
	NoEdits bool
	// Preview, if set, is shown all of a package's findings about paths before Known is asked about the first.
	Preview func(pass *analysis.Pass, findings []*Finding)
	// Known, if set, is called once for each finding of a package, in source
	// order, before fixes are planned. A finding it accepts is neither
	// returned nor rewritten.
	Known func(pass *analysis.Pass, f *Finding) bool
	// Latent asks for the findings too that hold only if [Raise] makes them high.
	// Known must accept the others of them, or they are fixed.
	Latent bool
}

// Categories of findings that are about rootfix's input rather than a path.
const (
	CategoryDirective = "directive" // a directive that lacks its reason, or is misspelt or misplaced
	CategoryInternal  = "internal"  // a function that could not be analysed
)

// A Finding is one reported path argument.
type Finding struct {
	Analyzer string
	Category string
	Level    rule.Level
	Pos, End token.Pos
	Function string // "Save" or "Store.Save"
	Problem  string // holds no position and does not depend on the fixes
	Related  []analysis.RelatedInformation
	Latent   bool   // see [Config.Latent]
	Root     string // the name of its root
	Verdict  rule.Verdict

	Fixes []rewrite.Fix // at most one, except in an editor
	NoFix string        // why Fixes holds no rewrite
}

// IsDormant reports whether the finding is latent, and no stranger's name has reached it.
func (f *Finding) IsDormant() bool { return f.Latent && f.Level != rule.High }

// Message is the problem, followed by the reason if there is no fix, or only a lesser one.
func (f *Finding) Message() string {
	switch {
	case f.NoFix != "":
		return f.Problem + "; no fix: " + f.NoFix
	case len(f.Fixes) > 0 && f.Fixes[0].Remains != "":
		return f.Problem + "; it stays after the fix: " + f.Fixes[0].Remains
	case len(f.Fixes) > 0 && f.Fixes[0].Caution != "":
		return f.Problem + "; " + f.Fixes[0].Caution
	case len(f.Fixes) > 0 && f.Fixes[0].Strategy == rewrite.Resolve && f.Fixes[0].NotRoot != "":
		return f.Problem + "; not os.Root: " + f.Fixes[0].NotRoot
	}
	return f.Problem
}

// Diagnostic returns the finding in the form that analysis drivers take.
func (f *Finding) Diagnostic() analysis.Diagnostic {
	d := analysis.Diagnostic{Pos: f.Pos, End: f.End, Category: f.Category, Message: f.Message(), Related: f.Related}
	for _, fix := range f.Fixes {
		d.SuggestedFixes = append(d.SuggestedFixes, analysis.SuggestedFix{Message: fix.Title, TextEdits: rewrite.Edits(fix.Change)})
	}
	return d
}

// A Result is what one package yields.
type Result struct {
	Findings []*Finding // in source order
	// Idle holds the ignore directives that silence no finding of any rule.
	Idle []token.Pos
	// Trace is the package's share of the ways that strangers' names take. See [Raise].
	Trace trace.Share
}
