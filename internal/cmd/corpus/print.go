package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
)

// printTable writes Markdown, for the docs.
func printTable(w io.Writer, results []*result) {
	fmt.Fprintln(w, "| Corpus | Version | Findings | os.Root | Resolve | Entry name | No fix | Fixed | Files changed |")
	fmt.Fprintln(w, "|---|---|--:|--:|--:|--:|--:|--:|--:|")
	total := &result{name: "all"}
	for _, r := range results {
		printRow(w, r)
		total.findings = append(total.findings, r.findings...)
		total.fixes.root += r.fixes.root
		total.fixes.resolve += r.fixes.resolve
		total.fixes.entry += r.fixes.entry
		total.files += r.files
	}
	printRow(w, total)
}

func printRow(w io.Writer, r *result) {
	found, fixed := len(r.findings), r.fixes.root+r.fixes.resolve+r.fixes.entry
	share := func(n int) string {
		if found == 0 {
			return "0"
		}
		return fmt.Sprintf("%d (%d%%)", n, 100*n/found)
	}
	fmt.Fprintf(w, "| %s | %s | %d | %s | %d | %d | %d | %s | %d |\n",
		r.name, r.version, found, share(r.fixes.root), r.fixes.resolve, r.fixes.entry, found-fixed, share(fixed), r.files)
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
