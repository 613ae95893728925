package probe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A setup is a module's Go version and a host's choices.
type setup struct {
	name      string
	goVersion string
	strategy  rewrite.Strategy
	host      rewrite.Host
	byVerdict bool   // each root gets what its verdict says, rather than being confined
	shared    bool   // the helpers go in a package of their own
	fixedAt   string // the go line at which the module was fixed before
	rare      bool   // only for fixtures of several files
	// Unless a fixture pins it, the outcome is that of the main setup with these words replaced.
	usual map[string]string
}

const mainSetup = "fix"

// The words of an outcome, beside the strategies.
const (
	noFinding = "quiet"
	noFix     = "none"
	remains   = "+stays" // after a strategy: the fix leaves its finding
)

var (
	noRoot    = map[string]string{"root": "resolve", "root" + remains: "resolve" + remains}
	noResolve = map[string]string{"resolve": "lexical" + remains}
	onlyRoot  = map[string]string{"resolve": "root", "lexical" + remains: noFix}
)

var setups = []setup{
	{name: mainSetup, goVersion: "1.25", strategy: rewrite.Auto, host: rewrite.Batch},
	{name: "verdict", goVersion: "1.25", strategy: rewrite.Auto, host: rewrite.Command, byVerdict: true},
	{name: "resolve", goVersion: "1.25", strategy: rewrite.Resolve, host: rewrite.Batch, usual: noRoot},
	{name: "editor", goVersion: "1.25", strategy: rewrite.Auto, host: rewrite.Editor},
	{name: "root", goVersion: "1.25", strategy: rewrite.Root, host: rewrite.Batch, usual: noResolve, rare: true},
	{name: "shared", goVersion: "1.25", strategy: rewrite.Auto, host: rewrite.Command, shared: true, rare: true},
	{name: "single-file", goVersion: "1.25", strategy: rewrite.Auto, host: rewrite.SingleFile, rare: true},
	{name: "go1.23", goVersion: "1.23", strategy: rewrite.Auto, host: rewrite.Batch, usual: noRoot, rare: true},
	{name: "upgraded", goVersion: "1.25", strategy: rewrite.Auto, host: rewrite.Command, fixedAt: "1.23", usual: onlyRoot, rare: true},
}

// suits keeps the setups that mostly move helpers about to the fixtures of
// several files, which include one for each helper.
func (s setup) suits(f *Fixture) bool { return !s.rare || len(code(f.Files)) > 1 }

// variant fixes f in this setup.
func (s setup) variant(f *Fixture) (Variant, error) {
	cfg := driver.Config{Analyzers: rule.Defaults(), Strategy: s.strategy, Host: s.host, ShareHelpers: func(string) bool { return s.shared }}
	if !s.byVerdict && !f.Unconfined {
		cfg.Confine = []string{roots.All}
	}
	if f.Analyzer != "" && !rule.IsDefault(f.Analyzer) {
		cfg.Analyzers = append(cfg.Analyzers, f.Analyzer)
	}
	if s.fixedAt == "" {
		return f.Fixed(f.Files.WithGo(s.goVersion), cfg)
	}
	first, err := f.Fixed(f.Files.WithGo(s.fixedAt), cfg)
	if err != nil {
		return first, err
	}
	second, err := f.Fixed(first.Files.WithGo(s.goVersion), cfg)
	// A check before a call into other code stays a check, on either backend.
	second.Rooted = false
	return second, err
}

// Pins maps the names of setups to outcomes. An outcome lists, in order and
// once each, the kinds of fix that the findings get: "none,root".
type Pins map[string]string

func outcome(words []string) string {
	return cmp.Or(strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), ","), noFinding)
}

// usual returns the outcome that follows from that of the main setup.
func (p Pins) usual(s setup) string {
	words := strings.Split(p[mainSetup], ",")
	for i, word := range words {
		words[i] = cmp.Or(s.usual[word], word)
	}
	return outcome(words)
}

// String gives the shortest settings that state the pins.
func (p Pins) String() string {
	settings := []string{mainSetup + "=" + p[mainSetup]}
	for _, s := range setups {
		if p[s.name] != "" && p[s.name] != p.usual(s) {
			settings = append(settings, s.name+"="+p[s.name])
		}
	}
	return strings.Join(settings, " ")
}
