package main

import (
	"context"
	"fmt"
	goversion "go/version"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/rootfix/rootfix/internal/batch/baseline"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/report"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/version"
)

// progressDelay is how long a step runs before a terminal shows its progress.
const progressDelay = 700 * time.Millisecond

// An outcome is what one scan of the patterns found.
type outcome struct {
	*scan.Result
	graph *load.Graph
	known *baseline.Baseline // nil without -baseline
}

func (o *outcome) failed() bool { return len(o.Failures) > 0 || len(o.graph.Unmatched) > 0 }

func (o *outcome) exitCode() int {
	switch {
	case o.failed():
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
	found, err := c.scan(ctx, known)
	switch {
	case err != nil:
		if c.fix {
			c.log.Line("rootfix: no file was written")
		}
		return exitError, err
	case c.writeBaseline != "":
		return c.recordBaseline(found)
	case c.diff:
		return c.showDiff(found)
	case c.fix:
		return c.applyFixes(ctx, found)
	}
	if err := c.printFindings(found); err != nil {
		return exitError, err
	}
	return found.exitCode(), c.conclude(found, describeFindings(found))
}

func (c *command) loadConfig() load.Config {
	return load.Config{Dir: c.dir, Patterns: c.patterns, Tags: c.tags}
}

func (c *command) scan(ctx context.Context, known *baseline.Baseline) (*outcome, error) {
	progress := c.startProgress("listing packages")
	defer progress.Stop()
	graph, err := load.List(ctx, c.loadConfig())
	if err != nil {
		return nil, err
	}
	progress.Set("rootfix: reading packages")
	result, err := scan.Run(ctx, graph, scan.Config{
		Analyzers: c.analyzers,
		Strategy:  c.strategy,
		NoChanges: !c.fix && !c.diff && c.format == "text",
		Level:     c.level,
		Excluded:  c.settings.Excludes,
		Baseline:  known,
		Protected: protector(graph, c.fix && !c.diff),
		Progress:  func(done, total int) { progress.Set("rootfix: analysed %d of %d packages", done, total) },
	})
	return &outcome{result, graph, known}, err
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

func (c *command) printFindings(found *outcome) error {
	switch c.format {
	case "json":
		return report.JSON(c.stdout, found.Result)
	case "sarif":
		return report.SARIF(c.stdout, found.Result, checkoutOf(c.dir), version.String())
	}
	c.out.Findings(found.Result)
	return nil
}

// checkoutOf returns the top of the Git checkout that holds dir, which is
// where code scanning services resolve file names, or else dir itself.
func checkoutOf(dir string) string {
	for top := dir; ; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
		if top == filepath.Dir(top) {
			return dir
		}
	}
}

// conclude writes the notes and errors of a scan, then the summary.
func (c *command) conclude(found *outcome, summary string) error {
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
	c.log.Line("rootfix: %s", summary+c.describeBaseline(found))
	return nil
}
