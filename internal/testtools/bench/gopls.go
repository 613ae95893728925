package main

import (
	"fmt"
	"strconv"
	"strings"
)

// A serverTarget is the highest ratio of one server's figure to another's, in a benchmark of goplstest.
type serverTarget struct {
	what         string
	server, base string
	figure, unit string
	limit        float64
}

var serverBenchmarks = []struct {
	name, title string
	targets     []serverTarget
}{
	{"Dense", "gopls-rootfix against its analyzers off, in a large package with 180 findings", []serverTarget{
		{"CPU time for an edit", "linked", "off", "cpu", "ms", 1.15},
		{"memory", "linked", "off", "memory", "MiB", 1.2},
	}},
	{"Small", "gopls-rootfix against stock gopls, in a small package", []serverTarget{
		{"edit to diagnostics", "linked", "stock", "edit", "ms", 1.10},
	}},
	{"Large", "Both servers against stock gopls, in a large package", []serverTarget{
		{"gopls-rootfix, edit to diagnostics", "linked", "stock", "edit", "ms", 1.10},
		{"gopls-rootfix, first load", "linked", "stock", "load", "ms", 1.10},
		{"gopls-rootfix, memory", "linked", "stock", "memory", "MiB", 1.10},
		{"rootfix lsp, edit to diagnostics", "beside", "stock", "edit", "ms", 1},
		{"rootfix lsp, first load", "beside", "stock", "load", "ms", 1},
		{"rootfix lsp, memory", "beside", "stock", "memory", "MiB", 0.33},
	}},
}

// servers runs the language servers' own benchmarks, and judges their figures.
func (b *bench) servers() error {
	out, err := goOutput("internal/testtools/goplstest", nil, "test", "-run=^$", "-bench=.", fmt.Sprintf("-benchtime=%dx", b.runs), "-timeout=60m", ".")
	if err != nil {
		return err
	}
	for _, benchmark := range serverBenchmarks {
		fmt.Printf("\n%s\n", benchmark.title)
		figures := figuresOf(out, benchmark.name)
		for _, t := range benchmark.targets {
			figure := func(server, unit string) float64 { return figures[server+"-"+t.figure+"-"+unit] }
			if figure(t.server, "ratio") == 0 {
				return fmt.Errorf("no figure for %s from Benchmark%s:\n%s", t.what, benchmark.name, out)
			}
			b.atMost(fmt.Sprintf("%s, %.0f against %.0f %s", t.what, figure(t.server, t.unit), figure(t.base, t.unit), t.unit), figure(t.server, "ratio"), t.limit)
		}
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
