package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/report"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

// showDiff prints the fixes on stdout, and the findings that would stay on stderr.
func (c *command) showDiff(ctx context.Context, found *outcome) (int, error) {
	patches, err := c.choose(ctx, found)
	if err != nil {
		return exitError, err
	}
	var files []*patch.File
	for _, p := range patches {
		files = append(files, p.Files...)
	}
	slices.SortFunc(files, func(a, b *patch.File) int { return strings.Compare(a.Name, b.Name) })

	base := diffBase(c.dir, files)
	for _, f := range files {
		name, err := filepath.Rel(base, f.Name)
		if err != nil {
			return exitError, err
		}
		diff, err := f.Diff(filepath.ToSlash(name))
		if err != nil {
			return exitError, err
		}
		c.out.Diff(diff)
	}
	if err := c.stdout.Flush(); err != nil {
		return exitError, err
	}

	if err := c.writeSummary(found); err != nil {
		return exitError, err
	}
	fixes, code := count(found.Result), found.exitCode()
	for _, p := range found.Packages {
		p.Findings = slices.DeleteFunc(p.Findings, func(f *scan.Finding) bool { return report.OutcomeOf(f) == report.Closed })
	}
	c.log.Findings(found.Result)
	if base != c.dir {
		c.log.Line("rootfix: apply this diff in %s", base)
	}
	return code, c.conclude(found, fixes, fixes.describe("with this diff"))
}

// diffBase returns dir, or its nearest parent that holds all the files,
// since git apply refuses a name with "..".
func diffBase(dir string, files []*patch.File) string {
	for _, f := range files {
		for dir != filepath.Dir(dir) {
			if rel, err := filepath.Rel(dir, f.Name); err == nil && filepath.IsLocal(rel) {
				break
			}
			dir = filepath.Dir(dir)
		}
	}
	return dir
}
