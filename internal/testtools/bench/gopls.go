package main

import (
	"fmt"
	"strconv"
	"strings"
)

// againstStockGopls runs the language server's own benchmark, and judges its figures.
func (b *bench) againstStockGopls() error {
	out, err := goOutput("lsp", nil, "test", "-run=^$", "-bench=AgainstStock", fmt.Sprintf("-benchtime=%dx", b.runs), "-timeout=60m", ".")
	if err != nil {
		return err
	}
	figures := map[string]float64{}
	fields := strings.Fields(out)
	for i := 1; i < len(fields); i++ {
		if value, err := strconv.ParseFloat(fields[i-1], 64); err == nil {
			figures[fields[i]] = value
		}
	}
	fmt.Printf("\ngopls-rootfix against stock gopls\n")
	for _, row := range []struct {
		what, metric, unit string
		limit              float64
	}{
		{"edit to diagnostics", "edit", "ms", 1.05},
		{"first load", "load", "ms", 1.10},
		{"memory", "memory", "MiB", 1.10},
	} {
		stock, ours, ratio := figures["stock-"+row.metric+"-"+row.unit], figures["rootfix-"+row.metric+"-"+row.unit], figures[row.metric+"-ratio"]
		if stock == 0 || ours == 0 || ratio == 0 {
			return fmt.Errorf("the benchmark gave no figures for %s:\n%s", row.metric, out)
		}
		b.atMost(fmt.Sprintf("%s, %.0f against %.0f %s", row.what, ours, stock, row.unit), ratio, row.limit)
	}
	return nil
}
