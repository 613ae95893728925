package main

import (
	"fmt"

	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A tally counts findings by their fix.
type tally struct {
	findings, unfixed int
	fixes             map[rewrite.Strategy]int
}

func count(r *scan.Result) tally {
	t := tally{fixes: map[rewrite.Strategy]int{}}
	for _, p := range r.Packages {
		for _, f := range p.Findings {
			t.findings++
			if len(f.Fixes) == 0 {
				t.unfixed++
			} else {
				t.fixes[f.Fixes[0].Strategy]++
			}
		}
	}
	return t
}

func describeFindings(found *outcome) string {
	t, packages := count(found.Result), plural(len(found.Packages), "package")
	if t.findings == 0 {
		return "no findings in " + packages
	}
	return fmt.Sprintf("%s in %s; %d fixable (%s), %d not", plural(t.findings, "finding"), packages, t.findings-t.unfixed, describeFixes(t.fixes), t.unfixed)
}

func describeFixes(fixes map[rewrite.Strategy]int) string {
	text := fmt.Sprintf("%d os.Root, %d resolve", fixes[rewrite.Root], fixes[rewrite.Resolve])
	if n := fixes[rewrite.Entry]; n > 0 {
		text += fmt.Sprintf(", %d entry name", n)
	}
	return text
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
