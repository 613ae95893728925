package goplstest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rootfix/rootfix/editors"
	"github.com/rootfix/rootfix/internal/server/protocol"
	"github.com/rootfix/rootfix/internal/testtools/lsptest"
)

var otherBuild = flag.String("server", "", "measure this `command` in place of a new build of gopls-rootfix")

// An editing is what a session does, in a copy of the gopls module.
type editing struct {
	file  string // imports fmt, os and path/filepath
	edits int
	alone bool // its package is all of gopls's workspace, or the time that the importers take would hide the analyzers'
	warm  bool // gopls's cache is filled first, or the first load would set the peak of memory
}

// benchEdit gives gopls a printf diagnostic to show, and rootfix a finding with fixes to plan.
const benchEdit = `
func BenchSave(dir, name%[1]d string) error {
	fmt.Printf("%%d", "edit %[1]d")
	return os.WriteFile(filepath.Join(dir, name%[1]d), nil, 0o644)
}
`

const (
	largeFile = "internal/cache/snapshot.go"      // in one of the module's largest packages
	smallFile = "internal/filecache/filecache.go" // in a small package that is full of file paths
)

// BenchmarkLarge compares both servers with stock gopls.
func BenchmarkLarge(b *testing.B) {
	editing{file: largeFile, edits: 8}.measure(b, copyOfGopls(b), stockGopls(b), goplsRootfix(b), rootfixLSP(b))
}

// BenchmarkSmall compares gopls-rootfix with stock gopls where an edit costs gopls least.
func BenchmarkSmall(b *testing.B) {
	editing{file: smallFile, edits: 200, alone: true}.measure(b, copyOfGopls(b), stockGopls(b), goplsRootfix(b))
}

// BenchmarkDense compares gopls-rootfix with itself, its analyzers off, in a large package with 180 findings.
func BenchmarkDense(b *testing.B) {
	const copies, findings = 20, 180
	dir := copyOfGopls(b)
	text, err := os.ReadFile("testdata/dense.go.txt")
	if err != nil {
		b.Fatal(err)
	}
	files := lsptest.New(b, filepath.Join(dir, filepath.Dir(largeFile)))
	for i := range copies {
		files.Write(fmt.Sprintf("dense%d.go", i), strings.ReplaceAll(string(text), "NN", strconv.Itoa(i)))
	}
	on, off, analyses := goplsRootfix(b), goplsRootfix(b), object{"HeadStartForRootfix": false}
	for _, a := range editors.ByLevel() {
		analyses[a.Analyzer.Name] = false
	}
	off.name, off.escape, off.settings = "off", false, object{"analyses": analyses}
	editing{file: largeFile, edits: 20, alone: true, warm: true}.measure(b, dir, off, on)

	shown := 0
	for i := range copies {
		shown += len(on.client.findings(fmt.Sprintf("%s/dense%d.go", filepath.Dir(largeFile), i)))
	}
	if shown != findings {
		b.Errorf("%d findings in the added files, want %d", shown, findings)
	}
}

// A contender is a server and its samples, by unit.
type contender struct {
	name          string
	command       []string
	settings      object
	gopls, escape bool // which of the edit's two diagnostics it shows

	cache   string
	edits   int // no two are alike, or gopls would answer from its cache
	client  *client
	samples map[string][]float64
}

func goplsRootfix(b *testing.B) *contender {
	command := strings.Fields(*otherBuild)
	if len(command) == 0 {
		command = []string{server(b)}
	}
	return &contender{name: "linked", command: command, gopls: true, escape: true}
}

func rootfixLSP(b *testing.B) *contender {
	program := filepath.Join(b.TempDir(), "rootfix")
	run(b, checkout, "go", "build", "-buildvcs=false", "-o", program, "./cmd/rootfix")
	return &contender{name: "beside", command: []string{program, "lsp"}, escape: true}
}

const goplsModule = "golang.org/x/tools/gopls"

func stockGopls(b *testing.B) *contender {
	module, _ := goplsForThisGo()
	program := filepath.Join(b.TempDir(), "gopls")
	run(b, module, "go", "build", "-buildvcs=false", "-o", program, goplsModule)
	return &contender{name: "stock", command: []string{program}, gopls: true}
}

func copyOfGopls(b *testing.B) string {
	module, _ := goplsForThisGo()
	dir := b.TempDir()
	if err := os.CopyFS(dir, os.DirFS(strings.TrimSpace(run(b, module, "go", "list", "-m", "-f", "{{.Dir}}", goplsModule)))); err != nil {
		b.Fatal(err)
	}
	// gopls indexes the module cache in the background, at a cost that depends on the
	// machine's other projects. With the dependencies vendored, it can be given an empty one.
	run(b, dir, "go", "mod", "vendor")
	// No server should pay for filling the go command's cache.
	run(b, dir, "go", "list", "-deps", "-test", "-compiled", "./...")
	return dir
}

// measure reports each server's medians as NAME-WHAT-UNIT, and those of its ratios to base as NAME-WHAT-ratio.
// An iteration is one session of each server: a first load, then edits by turns.
func (e editing) measure(b *testing.B, dir string, base *contender, others ...*contender) {
	turns := append([]*contender{base}, others...)
	for _, c := range turns {
		if c.samples = map[string][]float64{}; e.warm {
			c.load(b, dir, e)
			c.client.Stop()
			clear(c.samples)
		}
	}
	for b.Loop() {
		before := map[*contender]time.Duration{}
		for _, c := range turns {
			c.load(b, dir, e)
			before[c] = c.cpuTime()
		}
		for range e.edits {
			for _, c := range turns {
				c.edit(b, e.file, "edit-ms", time.Now())
			}
			slices.Reverse(turns)
		}
		for _, c := range turns {
			c.record("cpu-ms", (c.cpuTime()-before[c]).Seconds()*1000/float64(e.edits))
			c.client.Stop()
			c.record("memory-MiB", float64(c.client.Cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
		}
		slices.Reverse(turns)
	}

	b.ReportMetric(0, "ns/op")
	for unit, baseline := range base.samples {
		b.ReportMetric(median(baseline), base.name+"-"+unit)
		what, _, _ := strings.Cut(unit, "-")
		for _, c := range others {
			// Samples taken one after the other met the same load on the machine.
			var ratios []float64
			for i, sample := range c.samples[unit] {
				ratios = append(ratios, sample/baseline[i])
			}
			b.ReportMetric(median(c.samples[unit]), c.name+"-"+unit)
			b.ReportMetric(median(ratios), c.name+"-"+what+"-ratio")
		}
	}
}

func (c *contender) load(b *testing.B, dir string, e editing) {
	c.client = newClient(b, dir, c.settings)
	if e.alone {
		maps.Copy(c.client.Settings, object{"directoryFilters": []string{"-", "+" + filepath.Dir(e.file)}})
	}
	if c.cache == "" || !e.warm {
		c.cache = b.TempDir()
	}
	if c.gopls {
		// GO_TELEMETRY_CHILD stops stock gopls from starting its telemetry process.
		c.client.Env = append(withHome(b, b.TempDir()), "GOMODCACHE="+b.TempDir(), "GOPLSCACHE="+c.cache, "GO_TELEMETRY_CHILD=2")
	} else {
		c.client.Env = []string{"GOCACHE=" + c.cache} // where rootfix keeps its own cache
	}
	start := time.Now()
	c.client.Start(c.command[0], c.command[1:]...)
	c.edit(b, e.file, "load-ms", start)
}

// edit records when the edit's diagnostics arrive. It returns only when the
// server has finished all its work, which would slow the other's turn.
func (c *contender) edit(b *testing.B, file, unit string, start time.Time) {
	source, err := os.ReadFile(c.client.Path(file))
	c.client.Check(err)
	c.edits++
	var took time.Duration
	c.client.With(func(h *lsptest.Heard) {
		h.OnPublish = func(shown []protocol.Diagnostic) {
			shows := func(source, format string) bool {
				return slices.ContainsFunc(shown, func(d protocol.Diagnostic) bool {
					return d.Source == source && strings.Contains(d.Message, fmt.Sprintf(format, c.edits))
				})
			}
			if took == 0 && shows("printf", `"edit %d"`) == c.gopls && shows("rootwrite", "name%d") == c.escape {
				took = time.Since(start)
			}
		}
	})
	c.client.edit(file, string(source)+fmt.Sprintf(benchEdit, c.edits))
	c.client.With(func(h *lsptest.Heard) { h.OnPublish = nil })
	if took == 0 {
		b.Fatalf("%s shows the wrong diagnostics for edit %d: %+v", c.name, c.edits, c.client.Diagnostics(file))
	}
	c.record(unit, took.Seconds()*1000)
}

// cpuTime returns what the server has used so far, in user and system mode.
func (c *contender) cpuTime() time.Duration {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", c.client.Cmd.Process.Pid))
	c.client.Check(err)
	// proc_pid_stat(5): after the name come the state, ten other fields, utime and stime.
	fields := strings.Fields(string(status[strings.LastIndexByte(string(status), ')')+1:]))
	var user, system time.Duration
	_, err = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	c.client.Check(err)
	return (user + system) * time.Second / 100
}

func (c *contender) record(unit string, value float64) {
	c.samples[unit] = append(c.samples[unit], value)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
