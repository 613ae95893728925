package main

import (
	"context"
	"fmt"
	goversion "go/version"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/rootfix/rootfix/internal/batch/baseline"
	"github.com/rootfix/rootfix/internal/batch/choose"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/protect"
	"github.com/rootfix/rootfix/internal/batch/report"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/config"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// progressDelay is how long a step runs before a terminal shows its progress.
const progressDelay = 700 * time.Millisecond

// An outcome is what one scan of the patterns found.
type outcome struct {
	*scan.Result
	graph   *load.Graph
	scanner *scan.Scanner
	guard   *protect.Guard
	known   *baseline.Baseline // nil without a baseline
	leftOut []choose.LeftOut

	// These are what -test found.
	proofs    map[scan.ID]string
	testNotes []string
}

func (o *outcome) failed() bool { return len(o.Failures) > 0 || len(o.graph.Unmatched) > 0 }

func (o *outcome) exitCode() int {
	switch {
	case o.failed(), slices.ContainsFunc(o.leftOut, func(l choose.LeftOut) bool { return l.Defect }):
		return exitError
	case count(o.Result).findings > 0:
		return exitFindings
	}
	return exitClean
}

func (c *command) analyse(ctx context.Context) (int, error) {
	known, err := c.readBaseline()
	if err != nil {
		return exitError, err
	}
	if driver := os.Getenv("GOPACKAGESDRIVER"); driver != "" && driver != "off" {
		c.log.Line("rootfix: note: GOPACKAGESDRIVER is not used; the packages are those that the go command finds")
	}
	if c.writes() {
		unlock, err := c.lockModules(ctx)
		if err != nil {
			return c.stopped(err)
		}
		defer unlock()
	}
	found, err := c.scan(ctx, known, c.fix || c.diff)
	if err != nil {
		return c.stopped(err)
	}
	defer found.scanner.Close()
	c.noteOtherSettings(found.graph)
	if !c.writes() {
		c.noteHalfWritten(found.graph)
	}
	switch {
	case c.writeBaseline != "":
		return c.recordBaseline(found)
	case c.diff:
		return c.showDiff(ctx, found)
	case c.fix:
		return c.applyFixes(ctx, found)
	}
	return c.listFindings(ctx, known, found)
}

// stopped ends a run that has failed before it wrote anything.
func (c *command) stopped(err error) (int, error) {
	if c.writes() {
		c.log.Line("rootfix: no file was written")
	}
	return exitError, err
}

// noteOtherSettings points out a module of the workspace whose own file this run does not follow.
func (c *command) noteOtherSettings(graph *load.Graph) {
	said := map[string]bool{"": true, filepath.Dir(c.settings.File): true}
	for _, p := range graph.Named() {
		if said[p.Home] || c.configName != "" {
			continue
		}
		said[p.Home] = true
		name := filepath.Join(p.Home, config.FileName)
		if _, err := os.Lstat(name); err == nil {
			c.log.Line("rootfix: note: %s is read only when rootfix runs in that module", c.log.Name(name))
		}
	}
}

func (c *command) loadConfig() load.Config {
	return load.Config{Dir: c.dir, Patterns: c.patterns, Tags: c.tags}
}

// scan analyses the patterns. The caller must close the outcome's scanner.
func (c *command) scan(ctx context.Context, known *baseline.Baseline, forPatches bool) (*outcome, error) {
	progress := c.startProgress("listing packages")
	defer progress.Stop()
	return listAndScan(ctx, c.loadConfig(), func(ctx context.Context, graph *load.Graph) (*outcome, error) {
		return c.scanGraph(ctx, graph, known, forPatches, progress)
	})
}

func (c *command) scanGraph(ctx context.Context, graph *load.Graph, known *baseline.Baseline, forPatches bool, progress *report.Progress) (_ *outcome, err error) {
	// JSON and SARIF cannot create a file, and files named on the command line would not see one.
	host := rewrite.Command
	if c.format != "text" && !forPatches || c.loadConfig().NamesFiles() {
		host = rewrite.Batch
	}
	progress.Set("rootfix: reading packages")
	// A listing and a diff promise what -fix would do, unless they can only be meant for another copy of the code.
	guard := protect.New(graph, c.settings.Excludes, c.writes() || protect.Writable(graph))
	found := &outcome{graph: graph, known: known, guard: guard}
	cfg := scan.Config{
		Analyzers: c.analyzers,
		NoGuards:  c.noGuards,
		Strategy:  c.strategy,
		Host:      host,
		NoChanges: !forPatches && c.format == "text",
		Level:     c.level,
		Only:      c.only,
		Confine:   c.confine,
		Excluded:  c.settings.Excludes,
		Baseline:  known,
		Protected: found.guard.Source,
		Progress:  func(done, total int) { progress.Set("rootfix: analysed %d of %d packages", done, total) },
	}
	// The file of a workspace may name roots of modules that this run does not see.
	if slices.Contains(graph.Homes(), filepath.Dir(c.settings.File)) && !c.loadConfig().NamesFiles() {
		cfg.Confine = slices.Concat(cfg.Confine, c.settings.Confine)
	} else {
		cfg.ConfineIfPresent = c.settings.Confine
	}
	if cfg.Elsewhere, err = c.restOfModule(ctx, graph, cfg); err != nil {
		return nil, err
	}
	found.scanner = scan.New(graph, cfg)
	if found.Result, err = found.scanner.Scan(ctx, scan.Choice{}); err != nil {
		found.scanner.Close()
		return nil, err
	}
	return found, nil
}

// startProgress returns nil unless stderr is a terminal.
func (c *command) startProgress(status string) *report.Progress {
	if !c.log.Style.Terminal {
		return nil
	}
	progress := report.StartProgress(c.log.Out, progressDelay)
	progress.Set("rootfix: %s", status)
	return progress
}

// conclude writes the notes and errors of a scan, then the summary.
func (c *command) conclude(found *outcome, fixes tally, summary string) error {
	if err := c.stdout.Flush(); err != nil {
		return err
	}
	c.log.IdleDirectives(found.Result)
	c.log.Failures(found.Result)
	for _, pattern := range found.graph.Unmatched {
		c.log.Line("rootfix: pattern %s matched no packages", pattern)
	}
	built, local := goversion.Lang(runtime.Version()), goversion.Lang(found.graph.Env.GOVERSION)
	if len(found.Failures) > 0 && built != "" && goversion.Compare(built, local) < 0 {
		c.log.Line("rootfix: this rootfix was built with %s; rebuild it with %s to analyse newer code", built, local)
	}
	if skipped := len(found.graph.Named()) - len(found.Packages); skipped > 0 {
		summary += fmt.Sprintf("; %s not analysed", plural(skipped, "package"))
	}
	c.adviseOnGo(fixes)
	c.log.Line("rootfix: %s", summary+c.describeBelow(found)+c.describeBaseline(found))
	return nil
}
