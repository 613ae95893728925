package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// printTable writes Markdown, for the docs: a row for each corpus, then for each analyzer.
func printTable(w io.Writer, results []*result) {
	fmt.Fprintln(w, "| | Findings | os.Root | Resolve | Entry name | No fix | Fixed | Files changed |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|--:|")
	var all []finding
	byAnalyzer, files := map[string][]finding{}, 0
	for _, r := range results {
		printRow(w, r.name+" "+r.version, r.findings, strconv.Itoa(r.files))
		all, files = append(all, r.findings...), files+r.files
	}
	for _, f := range all {
		byAnalyzer[f.analyzer] = append(byAnalyzer[f.analyzer], f)
	}
	printRow(w, "**all**", all, strconv.Itoa(files))
	for _, name := range rule.Names() {
		if findings := byAnalyzer[name]; len(findings) > 0 {
			printRow(w, "`"+name+"`", findings, "")
		}
	}
}

func printRow(w io.Writer, label string, findings []finding, files string) {
	fixes := countFixes(findings)
	found, fixed := len(findings), fixes.root+fixes.resolve+fixes.entry
	share := func(n int) string {
		if found == 0 {
			return "0"
		}
		return fmt.Sprintf("%d (%d%%)", n, 100*n/found)
	}
	fmt.Fprintf(w, "| %s | %d | %s | %d | %d | %d | %s | %s |\n",
		label, found, share(fixes.root), fixes.resolve, fixes.entry, found-fixed, share(fixed), files)
}

func printReasons(w io.Writer, results []*result) {
	count := map[string]int{}
	for _, r := range results {
		for reason, n := range r.reasons {
			count[reason] += n
		}
	}
	if len(count) == 0 {
		return
	}
	fmt.Fprintln(w, "\n| Findings | Reason for no fix |\n|--:|---|")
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
