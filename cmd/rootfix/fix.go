package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/choose"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/report"
	"github.com/rootfix/rootfix/internal/batch/safefile"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

// applyFixes writes the chosen fixes one patch at a time, then lists what is left.
func (c *command) applyFixes(ctx context.Context, found *outcome) (int, error) {
	patches, err := c.choose(ctx, found)
	if err != nil {
		return c.stopped(err)
	}
	files := 0
	for _, p := range patches {
		if ctx.Err() != nil {
			withdraw(p, "rootfix was interrupted")
		} else if err := c.write(p, found.graph.Env); err != nil {
			for _, pkg := range p.Packages {
				c.log.Line("rootfix: %s not fixed: %v", pkg.Path, err)
			}
			found.leftOut = append(found.leftOut, withdraw(p, err.Error())...)
		} else {
			files += len(p.Files)
		}
	}
	applied := count(found.Result)
	summary := applied.describe("wrote " + plural(files, "file"))

	if err = cmp.Or(c.writeSummary(found), ctx.Err()); err == nil && (files > 0 || c.format != "text") {
		if found, err = c.scanAgain(ctx, found); err == nil {
			defer found.scanner.Close()
		}
	}
	if err != nil {
		c.log.Line("rootfix: %s", summary)
		return exitError, err
	}
	if err := c.printFindings(found); err != nil {
		return exitError, err
	}
	left := count(found.Result)
	if left.findings != applied.findings-applied.outcomes[report.Closed] {
		summary += "; the fixed code has " + plural(left.findings, "finding")
	}
	if again := left.outcomes[report.Closed]; again > 0 {
		summary += fmt.Sprintf("; another run can close %d", again)
	}
	return found.exitCode(), c.conclude(found, applied, summary)
}

// scanAgain gives what is left its new positions, and does not take the fixes on trust.
func (c *command) scanAgain(ctx context.Context, before *outcome) (*outcome, error) {
	found, err := c.scan(ctx, before.known, false)
	if err == nil {
		found.leftOut = before.leftOut
		markLeftOut(found.Result, found.leftOut)
	}
	return found, err
}

// write applies a patch, and names its files.
func (c *command) write(p *patch.Patch, env load.Env) error {
	module, err := safefile.Open(p.Home(), env.GOCACHE)
	if err != nil {
		return err
	}
	defer module.Close()
	var replacements []safefile.Replacement
	for _, f := range p.Files {
		name, err := filepath.Rel(p.Home(), f.Name)
		if err != nil {
			return err
		}
		replacements = append(replacements, safefile.Replacement{Name: name, Old: f.Old, New: f.New})
	}
	if err := module.Apply(replacements); err != nil {
		return err
	}
	for _, f := range p.Files {
		c.log.Line("wrote %s", c.log.Name(f.Name))
	}
	return nil
}

// withdraw takes the fixes of a patch that was not written from their findings, and returns those.
func withdraw(p *patch.Patch, reason string) (leftOut []choose.LeftOut) {
	for _, pkg := range p.Packages {
		for _, f := range pkg.Findings {
			if len(f.Fixes) > 0 {
				f.Fixes, f.NoFix = nil, reason
				leftOut = append(leftOut, choose.LeftOut{Finding: f, Package: pkg.Path, Reason: reason, Defect: true})
			}
		}
	}
	return leftOut
}

// markLeftOut takes the fix from each finding that was left out before the
// files changed, and gives the reason. The other fixes may have rewritten its
// code, so failing its key a finding is known by its function.
func markLeftOut(result *scan.Result, leftOut []choose.LeftOut) {
	type function struct{ pkg, name string }
	byFunction := map[function][]choose.LeftOut{}
	for _, l := range leftOut {
		key := function{l.Package, l.Finding.Function}
		byFunction[key] = append(byFunction[key], l)
	}
	for _, p := range result.Packages {
		for _, f := range p.Findings {
			same := byFunction[function{p.Path, f.Function}]
			if len(f.Fixes) == 0 || len(same) == 0 {
				continue
			}
			i := max(0, slices.IndexFunc(same, func(l choose.LeftOut) bool { return l.Finding.Key == f.Key }))
			f.Fixes, f.NoFix = nil, same[i].Reason
		}
	}
}
