package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/baseline"
	"github.com/rootfix/rootfix/internal/batch/choose"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/report"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/version"
)

// listFindings prints the findings, and promises what -fix would do with them.
func (c *command) listFindings(ctx context.Context, known *baseline.Baseline, found *outcome) (code int, err error) {
	// A fix can edit more than its finding's file. Only its edits show that, and they are rarely worth making for a listing.
	if found.nearProtectedFile() {
		if c.format == "text" {
			if found, err = c.scan(ctx, known, true); err != nil {
				return exitError, err
			}
			defer found.scanner.Close()
		}
		plan := choose.New(found.scanner, found.graph, found.Result)
		if err := plan.Avoid(ctx, found.guard.Reason); err != nil {
			return exitError, err
		}
		found.Result = plan.Result
	}
	if err := c.printFindings(found); err != nil {
		return exitError, err
	}
	fixes := count(found.Result)
	return found.exitCode(), c.conclude(found, fixes, fixes.describe("with -fix"))
}

// nearProtectedFile reports whether a package with a fix, or its module's package of helpers, has a file that must not be written.
func (o *outcome) nearProtectedFile() bool {
	for _, p := range o.Packages {
		if !slices.ContainsFunc(p.Findings, func(f *scan.Finding) bool { return len(f.Fixes) > 0 }) {
			continue
		}
		shared := filepath.Join(p.Home, "internal", "rooted", "rooted.go")
		if _, err := os.Lstat(shared); err == nil && o.guard.Reason(p.Home, shared) != "" {
			return true
		}
		if slices.ContainsFunc(p.Files, func(f *load.File) bool { return o.guard.Source(p.Package, f) != "" }) {
			return true
		}
	}
	return false
}

func (c *command) printFindings(found *outcome) error {
	switch c.format {
	case "json":
		return report.JSON(c.stdout, found.Result)
	case "sarif":
		note, err := report.SARIF(c.stdout, found.Result, checkoutOf(c.dir), version.String())
		if note != "" {
			c.log.Line("rootfix: note: %s", note)
		}
		return err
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
