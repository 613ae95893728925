//go:build linux || darwin

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/tools/gopls/internal/protocol"
)

const (
	// benchFile is in one of the module's largest packages, and imports fmt, os and path/filepath.
	benchFile       = "internal/cache/snapshot.go"
	editsPerSession = 10
)

// benchEdit gives both servers a printf diagnostic to show, and gopls-rootfix fixes to plan.
const benchEdit = `
func BenchSave(dir, name string) error {
	fmt.Printf("%%d", "edit %d")
	return os.WriteFile(filepath.Join(dir, name), nil, 0o644)
}
`

// A contender is a server and its samples, by unit.
type contender struct {
	name, program string
	findsEscapes  bool
	samples       map[string][]float64
	client        *client
}

// BenchmarkAgainstStock runs gopls-rootfix and stock gopls in turn on a copy of
// the gopls module, and reports medians of samples and of ratios. An iteration
// is one session of each: a first load with an empty gopls cache, then edits.
func BenchmarkAgainstStock(b *testing.B) {
	const gopls = "golang.org/x/tools/gopls"
	module, _ := goplsForThisGo()
	dir := b.TempDir()
	if err := os.CopyFS(dir, os.DirFS(strings.TrimSpace(run(b, module, "go", "list", "-m", "-f", "{{.Dir}}", gopls)))); err != nil {
		b.Fatal(err)
	}
	stock := &contender{name: "stock", program: filepath.Join(b.TempDir(), "gopls"), samples: map[string][]float64{}}
	ours := &contender{name: "rootfix", program: server, findsEscapes: true, samples: map[string][]float64{}}
	run(b, dir, "go", "build", "-buildvcs=false", "-o", stock.program)
	// Neither server should pay for downloads or for filling the go command's cache.
	run(b, dir, "go", "list", "-deps", "-test", "-compiled", "./...")
	source, err := os.ReadFile(filepath.Join(dir, benchFile))
	if err != nil {
		b.Fatal(err)
	}

	turns := []*contender{stock, ours}
	for b.Loop() {
		for _, c := range turns {
			start := time.Now()
			// GO_TELEMETRY_CHILD stops stock gopls from starting its telemetry process.
			c.client = connect(b, c.program, dir, nil, "GOPLSCACHE="+b.TempDir(), "GO_TELEMETRY_CHILD=2")
			c.edit(b, source, 0, "load-ms", start)
		}
		for n := range editsPerSession {
			for _, c := range turns {
				c.edit(b, source, n+1, "edit-ms", time.Now())
			}
			slices.Reverse(turns)
		}
		for _, c := range turns {
			c.finish()
		}
		slices.Reverse(turns)
	}

	b.ReportMetric(0, "ns/op")
	for unit := range ours.samples {
		for _, c := range turns {
			b.ReportMetric(median(c.samples[unit]), c.name+"-"+unit)
		}
		measure, _, _ := strings.Cut(unit, "-")
		// Samples taken one after the other met the same load on the machine.
		var ratios []float64
		for i, sample := range ours.samples[unit] {
			ratios = append(ratios, sample/stock.samples[unit][i])
		}
		b.ReportMetric(median(ratios), measure+"-ratio")
	}
}

func (c *contender) edit(b *testing.B, source []byte, n int, unit string, start time.Time) {
	c.client.edit(benchFile, string(source)+fmt.Sprintf(benchEdit, n))
	c.record(unit, time.Since(start).Seconds()*1000)

	shown := c.client.diagnostics(benchFile)
	shows := func(text string) bool {
		return slices.ContainsFunc(shown, func(d protocol.Diagnostic) bool { return strings.Contains(d.Message, text) })
	}
	if !shows(fmt.Sprintf(`"edit %d"`, n)) || shows("os.WriteFile can escape dir") != c.findsEscapes {
		b.Fatalf("%s shows the wrong diagnostics for edit %d: %+v", c.name, n, shown)
	}
}

func (c *contender) finish() {
	c.client.stop()
	state := c.client.cmd.ProcessState
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	c.record("memory-MiB", peak/(1<<20))
	c.record("cpu-s", (state.UserTime() + state.SystemTime()).Seconds())
}

func (c *contender) record(unit string, value float64) {
	c.samples[unit] = append(c.samples[unit], value)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
