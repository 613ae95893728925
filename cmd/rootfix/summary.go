package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/version"
)

// A tally counts findings by their level and by their fix.
type tally struct {
	findings int
	levels   [rule.High + 1]int
	other    int                      // findings about a directive or a limit, which have no level
	fixes    map[rewrite.Strategy]int // of the fixes that end their finding
	narrowed int                      // findings that stay after their fix
	oldGo    map[string]int           // by module directory, the fixes that only its go line keeps from os.Root
}

func count(r *scan.Result) (t tally) {
	t.add(r.Packages...)
	return t
}

func (t *tally) add(packages ...*scan.Package) {
	if t.fixes == nil {
		t.fixes, t.oldGo = map[rewrite.Strategy]int{}, map[string]int{}
	}
	for _, p := range packages {
		for _, f := range p.Findings {
			if t.findings++; f.Category == driver.CategoryDirective || f.Category == driver.CategoryInternal {
				t.other++
			} else {
				t.levels[f.Level]++
			}
			if len(f.Fixes) > 0 {
				t.addFix(p.Home, f.Fixes[0])
			}
		}
	}
}

func (t *tally) addFix(home string, fix rewrite.Fix) {
	if fix.Remains != "" {
		t.narrowed++
	} else {
		t.fixes[fix.Strategy]++
	}
	if fix.NeedsGo != "" {
		t.oldGo[home]++
	}
}

func (t tally) fixed() (n int) {
	for _, each := range t.fixes {
		n += each
	}
	return n
}

func describeFindings(found *outcome) string {
	t, packages := count(found.Result), plural(len(found.Packages), "package")
	if t.findings == 0 {
		return "no findings in " + packages
	}
	text := fmt.Sprintf("%s in %s (%s); %d fixable (%s), ", plural(t.findings, "finding"), packages, t.describeLevels(), t.fixed(), t.describeFixes())
	if t.narrowed > 0 {
		text += fmt.Sprintf("%d in part, ", t.narrowed)
	}
	return text + fmt.Sprintf("%d not", t.findings-t.fixed()-t.narrowed)
}

func (t tally) describeLevels() string {
	text := fmt.Sprintf("%d high, %d medium, %d low", t.levels[rule.High], t.levels[rule.Medium], t.levels[rule.Low])
	if t.other > 0 {
		text += fmt.Sprintf(", %d other", t.other)
	}
	return text
}

func (t tally) describeFixes() string {
	text := fmt.Sprintf("%d os.Root, %d resolve", t.fixes[rewrite.Root], t.fixes[rewrite.Resolve])
	if n := t.fixes[rewrite.Lexical]; n > 0 {
		text += fmt.Sprintf(", %d lexical", n)
	}
	if n := t.fixes[rewrite.Entry]; n > 0 {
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
		old, where := t.oldGo[home], ""
		if len(t.oldGo) > 1 || home != c.dir {
			where = " in " + home
		}
		c.log.Line("rootfix: the go line keeps os.Root from the fixes of %s; to raise it, run `go get go@%s`%s, then rootfix -fix",
			plural(old, "finding"), version.SoundGo, where)
	}
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
