package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// printTable writes Markdown, for the docs. The share of os.Root leaves out the tests of names.
func printTable(w io.Writer, results []*result) {
	fmt.Fprintln(w, "| | Findings | Closed | os.Root | Resolve | Narrowed | Left | Files | Lines | Added for each | Failed checks |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|")
	var all counts
	for _, r := range results {
		printRow(w, strings.TrimSpace(r.name+" "+r.version), r.counts, cmp.Or(strings.Join(r.failed, ", "), "none"))
		all = all.plus(r.counts)
	}
	printRow(w, "**all**", all, "")
}

func printRow(w io.Writer, label string, c counts, failed string) {
	each := ""
	if fixed := c.closed + c.narrowed; fixed > 0 {
		each = fmt.Sprintf("%.1f", float64(c.added)/float64(fixed))
	}
	fmt.Fprintf(w, "| %s | %d | %s | %s | %d | %d | %d | %d | +%d -%d | %s | %s |\n",
		label, c.found, share(c.closed, c.found), share(c.root, c.root+c.resolve), c.resolve, c.narrowed, c.left, c.files, c.added, c.removed, each, failed)
}

func share(n, of int) string {
	if of == 0 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%d (%d%%)", n, 100*n/of)
}

func printAnalyzers(w io.Writer, results []*result) {
	found, left := map[string]int{}, map[string]int{}
	for _, r := range results {
		for _, f := range r.findings {
			found[f.analyzer]++
		}
		for _, f := range r.remaining {
			left[f.analyzer]++
		}
	}
	fmt.Fprintln(w, "\n| Analyzer | Findings | Remain |\n|---|--:|--:|")
	for _, name := range rule.Names() {
		if found[name]+left[name] > 0 {
			fmt.Fprintf(w, "| `%s` | %d | %d |\n", name, found[name], left[name])
		}
	}
}

func printReasons(w io.Writer, results []*result) {
	count := map[string]int{}
	for _, r := range results {
		for _, f := range r.remaining {
			count[cmp.Or(f.NoFix, "(none given)")]++
		}
	}
	if len(count) == 0 {
		return
	}
	fmt.Fprintln(w, "\n| Remain | Reason |\n|--:|---|")
	for _, reason := range slices.SortedFunc(maps.Keys(count), func(a, b string) int { return cmp.Or(count[b]-count[a], cmp.Compare(a, b)) }) {
		fmt.Fprintf(w, "| %d | %s |\n", count[reason], reason)
	}
}

// printSample gives positions in the original code.
func printSample(w io.Writer, results []*result, size int, seed uint64) {
	var all []string
	for _, r := range results {
		for _, f := range r.findings {
			all = append(all, fmt.Sprintf("%s/%s: %s (%s)\n\t%s", r.name, f.Posn, f.Message, f.analyzer, f.source))
		}
	}
	chosen := rand.New(rand.NewPCG(seed, 0)).Perm(len(all))[:max(0, min(size, len(all)))]
	if len(chosen) > 0 {
		fmt.Fprintf(w, "\n%d of %d findings, seed %d:\n", len(chosen), len(all), seed)
	}
	slices.Sort(chosen)
	for _, i := range chosen {
		fmt.Fprintln(w, all[i])
	}
}

func printTests(w io.Writer, results []*result) {
	for _, r := range results {
		fmt.Fprintf(w, "\n%s: %d of %d test results differ\n", r.name, len(r.testChanges), r.testsRun)
		for _, line := range r.testChanges {
			fmt.Fprintln(w, "\t"+line)
		}
	}
}
