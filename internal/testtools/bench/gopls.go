package main

import (
	"fmt"
	"strconv"
	"strings"
)

// serverTargets holds, for the benchmarks in goplstest, the highest ratio to stock gopls.
var serverTargets = []struct {
	benchmark, what, metric, unit string
	limit                         float64
}{
	{"AgainstStock/large", "gopls-rootfix, edit to diagnostics", "edit", "ms", 1.05},
	{"AgainstStock/small", "gopls-rootfix, the same in a small package", "edit", "ms", 1.05},
	{"AgainstStock/large", "gopls-rootfix, first load", "load", "ms", 1.10},
	{"AgainstStock/large", "gopls-rootfix, memory", "memory", "MiB", 1.10},
	{"BesideStock/large", "rootfix lsp, edit to diagnostics", "edit", "ms", 1},
	{"BesideStock/small", "rootfix lsp, the same in a small package", "edit", "ms", 1},
	{"BesideStock/large", "rootfix lsp, first load", "load", "ms", 1},
	{"BesideStock/large", "rootfix lsp, memory", "memory", "MiB", 0.33},
}

// againstStockGopls runs the language servers' own benchmarks, and judges their figures.
func (b *bench) againstStockGopls() error {
	out, err := goOutput("internal/testtools/goplstest", nil, "test", "-run=^$", "-bench=Stock", fmt.Sprintf("-benchtime=%dx", b.runs), "-timeout=60m", ".")
	if err != nil {
		return err
	}
	fmt.Printf("\nthe language servers against stock gopls\n")
	for _, row := range serverTargets {
		figures := figuresOf(out, row.benchmark)
		stock, ours, ratio := figures["stock-"+row.metric+"-"+row.unit], figures["rootfix-"+row.metric+"-"+row.unit], figures[row.metric+"-ratio"]
		if stock == 0 || ours == 0 || ratio == 0 {
			return fmt.Errorf("the benchmark gave no figures for %s:\n%s", row.what, out)
		}
		b.atMost(fmt.Sprintf("%s, %.0f against %.0f %s", row.what, ours, stock, row.unit), ratio, row.limit)
	}
	return nil
}

// figuresOf returns a benchmark's figures by unit.
func figuresOf(out, benchmark string) map[string]float64 {
	figures := map[string]float64{}
	for line := range strings.Lines(out) {
		if !strings.HasPrefix(line, "Benchmark"+benchmark) {
			continue
		}
		fields := strings.Fields(line)
		for i := 1; i < len(fields); i++ {
			if value, err := strconv.ParseFloat(fields[i-1], 64); err == nil {
				figures[fields[i]] = value
			}
		}
	}
	return figures
}
