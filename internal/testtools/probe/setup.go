package probe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A setup is a module's Go version and a host's choices.
type setup struct {
	name      string
	goVersion string
	strategy  rewrite.Strategy
	host      rewrite.Host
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
	noResolve = map[string]string{"resolve": noFix, "resolve" + remains: noFix}
)

var setups = []setup{
	{mainSetup, "1.25", rewrite.Auto, rewrite.Batch, nil},
	{"root", "1.25", rewrite.Root, rewrite.Batch, noResolve},
	{"resolve", "1.25", rewrite.Resolve, rewrite.Batch, noRoot},
	{"single-file", "1.25", rewrite.Auto, rewrite.SingleFile, nil},
	{"editor", "1.25", rewrite.Auto, rewrite.Editor, nil},
	{"go1.24", "1.24", rewrite.Auto, rewrite.Batch, noRoot},
	{"go1.23", "1.23", rewrite.Auto, rewrite.Batch, noRoot},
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
