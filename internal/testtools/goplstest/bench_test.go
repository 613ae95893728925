//go:build linux || darwin

package goplstest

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

	"github.com/rootfix/rootfix/internal/server/protocol"
	"github.com/rootfix/rootfix/internal/testtools/lsptest"
)

// An editing is what a session does. Its file imports fmt, os and path/filepath.
type editing struct {
	name, file string
	edits      int
	settings   object
}

// large edits one of the module's largest packages.
var large = editing{"large", "internal/cache/snapshot.go", 10, nil}

// small edits a small package that is full of file paths. It is all of gopls's
// workspace, or the time that its importers take would hide the analyzers'.
func small(edits int) editing {
	return editing{"small", "internal/filecache/filecache.go", edits, object{"directoryFilters": []string{"-", "+internal/filecache"}}}
}

// benchEdit gives gopls a printf diagnostic to show, and rootfix a finding with fixes to plan.
const benchEdit = `
func BenchSave(dir, name%[1]d string) error {
	fmt.Printf("%%d", "edit %[1]d")
	return os.WriteFile(filepath.Join(dir, name%[1]d), nil, 0o644)
}
`

// A contender is a server and its samples, by unit.
type contender struct {
	name          string
	command       []string
	gopls, escape bool // which of the edit's two diagnostics it shows
	samples       map[string][]float64
	client        *client
}

// BenchmarkAgainstStock compares gopls-rootfix with stock gopls.
func BenchmarkAgainstStock(b *testing.B) {
	ours := contender{name: "rootfix", command: []string{server(b)}, gopls: true, escape: true}
	compare(b, ours, large, small(200))
}

// BenchmarkBesideStock compares rootfix lsp with stock gopls.
func BenchmarkBesideStock(b *testing.B) {
	program := filepath.Join(b.TempDir(), "rootfix")
	run(b, checkout, "go", "build", "-buildvcs=false", "-o", program, "./cmd/rootfix")
	compare(b, contender{name: "rootfix", command: []string{program, "lsp"}, escape: true}, large, small(10))
}

// compare runs a server and stock gopls on a copy of the gopls module.
func compare(b *testing.B, ours contender, cases ...editing) {
	const gopls = "golang.org/x/tools/gopls"
	module, _ := goplsForThisGo()
	dir := b.TempDir()
	if err := os.CopyFS(dir, os.DirFS(strings.TrimSpace(run(b, module, "go", "list", "-m", "-f", "{{.Dir}}", gopls)))); err != nil {
		b.Fatal(err)
	}
	stock := contender{name: "stock", command: []string{filepath.Join(b.TempDir(), "gopls")}, gopls: true}
	run(b, module, "go", "build", "-buildvcs=false", "-o", stock.command[0], gopls)
	// gopls indexes the module cache in the background, at a cost that depends on the
	// machine's other projects. With the dependencies vendored, it can be given an empty one.
	run(b, dir, "go", "mod", "vendor")
	// Neither server should pay for filling the go command's cache.
	run(b, dir, "go", "list", "-deps", "-test", "-compiled", "./...")
	for _, e := range cases {
		b.Run(e.name, func(b *testing.B) { e.measure(b, dir, stock, ours) })
	}
}

// measure reports medians of samples and of ratios. An iteration is one session
// of each server: a first load with an empty cache, then edits by turns.
func (e editing) measure(b *testing.B, dir string, stock, ours contender) {
	stock.samples, ours.samples = map[string][]float64{}, map[string][]float64{}
	turns := []*contender{&stock, &ours}
	for b.Loop() {
		for _, c := range turns {
			c.load(b, dir, e)
		}
		for n := range e.edits {
			for _, c := range turns {
				c.edit(b, e.file, n+1, "edit-ms", time.Now())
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

func (c *contender) load(b *testing.B, dir string, e editing) {
	c.client = newClient(b, dir, e.settings)
	if c.gopls {
		// GO_TELEMETRY_CHILD stops stock gopls from starting its telemetry process.
		c.client.Env = append(withHome(b, b.TempDir()), "GOMODCACHE="+b.TempDir(), "GOPLSCACHE="+b.TempDir(), "GO_TELEMETRY_CHILD=2")
	} else {
		c.client.Env = []string{"GOCACHE=" + b.TempDir()} // where rootfix keeps its own cache
	}
	start := time.Now()
	c.client.Start(c.command[0], c.command[1:]...)
	c.edit(b, e.file, 0, "load-ms", start)
}

// edit records when the edit's diagnostics arrive. It returns only when the
// server has finished all its work, which would slow the other's turn.
func (c *contender) edit(b *testing.B, file string, n int, unit string, start time.Time) {
	source, err := os.ReadFile(c.client.Path(file))
	c.client.Check(err)
	var took time.Duration
	c.client.With(func(h *lsptest.Heard) {
		h.OnPublish = func(shown []protocol.Diagnostic) {
			shows := func(parts ...string) bool {
				return slices.ContainsFunc(shown, func(d protocol.Diagnostic) bool {
					return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(d.Message, part) })
				})
			}
			if took == 0 && shows(fmt.Sprintf(`"edit %d"`, n)) == c.gopls && shows("can escape", fmt.Sprintf("name%d", n)) == c.escape {
				took = time.Since(start)
			}
		}
	})
	c.client.edit(file, string(source)+fmt.Sprintf(benchEdit, n))
	c.client.With(func(h *lsptest.Heard) { h.OnPublish = nil })
	if took == 0 {
		b.Fatalf("%s shows the wrong diagnostics for edit %d: %+v", c.name, n, c.client.Diagnostics(file))
	}
	c.record(unit, took.Seconds()*1000)
}

func (c *contender) finish() {
	c.client.Stop()
	state := c.client.Cmd.ProcessState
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
