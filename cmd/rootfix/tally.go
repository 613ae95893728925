package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/report"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/version"
)

var plural = report.Plural

// A tally counts findings by their level and by what their fix does.
type tally struct {
	packages, findings int
	levels             [rule.High + 1]int
	other              int // findings about a directive or a limit, which have no level
	outcomes           [report.Left + 1]int
	closedBy           map[rewrite.Strategy]int
	oldGo              map[string]int // by module directory, the fixes that only its go line keeps from os.Root
}

func count(r *scan.Result) tally {
	t := tally{packages: len(r.Packages), closedBy: map[rewrite.Strategy]int{}, oldGo: map[string]int{}}
	for _, p := range r.Packages {
		for _, f := range p.Findings {
			t.add(p.Home, f)
		}
	}
	return t
}

func (t *tally) add(home string, f *scan.Finding) {
	if t.findings++; f.Category == driver.CategoryDirective || f.Category == driver.CategoryInternal {
		t.other++
	} else {
		t.levels[f.Level]++
	}
	outcome := report.OutcomeOf(f)
	if t.outcomes[outcome]++; outcome == report.Closed {
		t.closedBy[f.Fixes[0].Strategy]++
	}
	if outcome != report.Left && f.Fixes[0].NeedsGo != "" {
		t.oldGo[home]++
	}
}

// fixes is the number of findings that have a fix.
func (t tally) fixes() int { return t.findings - t.outcomes[report.Left] }

// describe returns the summary line. A listing, -diff and -fix differ only in the words of when.
func (t tally) describe(when string) string {
	if t.findings == 0 {
		return "no findings in " + plural(t.packages, "package")
	}
	return fmt.Sprintf("%s in %s (%s); %s: %d closed (%s), %d narrowed, %d left",
		plural(t.findings, "finding"), plural(t.packages, "package"), t.describeLevels(), when,
		t.outcomes[report.Closed], t.describeFixes(), t.outcomes[report.Narrowed], t.outcomes[report.Left])
}

func (t tally) describeLevels() string {
	text := fmt.Sprintf("%d high, %d medium, %d low", t.levels[rule.High], t.levels[rule.Medium], t.levels[rule.Low])
	if t.other > 0 {
		text += fmt.Sprintf(", %d other", t.other)
	}
	return text
}

func (t tally) describeFixes() string {
	text := fmt.Sprintf("%d os.Root, %d resolve", t.closedBy[rewrite.Root], t.closedBy[rewrite.Resolve])
	if n := t.closedBy[rewrite.Lexical]; n > 0 {
		text += fmt.Sprintf(", %d lexical", n)
	}
	if n := t.closedBy[rewrite.Entry]; n > 0 {
		text += fmt.Sprintf(", %d entry name", n)
	}
	return text
}

// describeBelow returns the part of the summary that counts what -level hides.
func (c *command) describeBelow(found *outcome) string {
	below := 0
	for _, p := range found.Packages {
		below += p.Below
	}
	if below == 0 {
		return ""
	}
	return fmt.Sprintf("; %d below level %s", below, c.level)
}

// adviseOnGo says how many of the fixes a newer go line would turn into os.Root, and how to get one.
func (c *command) adviseOnGo(t tally) {
	for _, home := range slices.Sorted(maps.Keys(t.oldGo)) {
		where := ""
		if len(t.oldGo) > 1 || home != c.dir {
			where = " in " + home
		}
		c.log.Line("rootfix: the go line keeps os.Root from the fixes of %s; to raise it, run `go get go@%s`%s, then rootfix -fix",
			plural(t.oldGo[home], "finding"), version.SoundGo, where)
	}
}
