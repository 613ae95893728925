// Package driver turns the path model of a package into findings with fixes.
// Every host gets its findings from here.
package driver

import (
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/trace"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Config says what a host wants.
type Config struct {
	// Analyzers names the rules that are on. Nil means that the host
	// decides later, so every rule's findings are returned.
	Analyzers []string
	// NoGuards leaves out the guards that do not hold. Otherwise rootslip reports
	// them while rootguard is off, but for those that can only be raced.
	NoGuards bool
	Strategy rewrite.Strategy
	Host     rewrite.Host
	// ShareHelpers, if set, reports whether a module keeps its helpers in one internal package.
	ShareHelpers func(modulePath string) bool
	// NoEdits asks only which fix each finding gets.
	NoEdits bool
	// Together asks an editor's plan for [Finding.Together] too.
	Together bool
	// Confine names the roots to confine whatever their verdicts, or holds [roots.All].
	Confine []string
	// Wanted is set by a host that joins the shares of several packages.
	Wanted roots.Wanted
	// Survey, if set, is filled by the first run over a package, so that the next need only plan again.
	Survey *Survey
	// Module, if set, returns all that the host knows, given the package's own share.
	Module func(own Share) *Module
	// Preview, if set, is shown all of a package's findings about paths before Known is asked about the first.
	Preview func(pass *analysis.Pass, findings []*Finding)
	// Known, if set, is called once for each finding of a package, in source
	// order, before fixes are planned. A finding it accepts is neither
	// returned nor rewritten.
	Known func(pass *analysis.Pass, f *Finding) bool
	// Latent asks for the findings too that hold only if a [Module] makes them high.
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
	// Reporter is the analyzer that is on, and that a host reports the finding with. It
	// differs from Analyzer for a guard that does not hold, while rootguard is off.
	Reporter string
	Category string
	Pos, End token.Pos
	Function string // "Save" or "Store.Save"
	Latent   bool   // see [Config.Latent]

	// A [Module] works these out from Own.
	Level   rule.Level
	Problem string // holds no position and does not depend on the fixes
	Related []analysis.RelatedInformation
	Source  string // who chooses the name, such as "a request (r.URL.Path)", or ""
	Root    string // the name of its root, or "" for a finding that is not about a path
	Why     roots.Reason
	Verdict rule.Verdict // for this finding: reads may get a milder one than writes
	Threats Threats

	Example string // a name that gets out, such as "../x", or ""
	Flaw    string // why the code's own test does not stop it, or "" if it has none
	Own     Own

	Fixes    []rewrite.Fix // at most one, except in an editor
	NoFix    string        // why Fixes holds no rewrite
	Together *rewrite.Fix  // as in [rewrite.Outcome]
}

// Threats are what the planner is told besides the verdict. See [rewrite.Target].
type Threats struct {
	Hostile, DotsMeant, StrangersTree, StrangersLinks, GetsLinks, MayHoldOwnLinks, ErrorsInspected bool
}

// Own is what a finding's own package shows.
type Own struct {
	Level           rule.Level
	Problem, Source string
	Related         []analysis.RelatedInformation

	Use    roots.Use
	Key    trace.Key
	Writes bool
	Climbs bool // a stranger's name arrives able to hold ".."
	Strict bool // rootstrict is on for it
}

// IsDormant reports whether the finding is latent, and no stranger's name has reached it.
func (f *Finding) IsDormant() bool { return f.Latent && f.Level != rule.High }

// A Result is what one package yields.
type Result struct {
	Findings []*Finding // in source order
	// Idle holds the ignore directives that silence no finding of any rule.
	Idle []token.Pos
	// Silenced holds the paths that break some rule, but that a directive covers or whose rule is off. It is nil under NoEdits.
	Silenced []token.Pos
	Share    Share
}
