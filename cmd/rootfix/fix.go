package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/safefile"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/batch/verify"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// refusals holds, by package path, the error that kept a package's fixes from being used.
type refusals map[string]error

func (c *command) refuse(r refusals, p *scan.Package, err error) {
	r[p.Path] = err
	c.log.Line("rootfix: %s not fixed: %v", p.Path, err)
}

// markUnfixed takes the fixes from the findings of refused packages, and gives the reason.
func (r refusals) markUnfixed(result *scan.Result) {
	for _, p := range result.Packages {
		for _, f := range p.Findings {
			if err := r[p.Path]; err != nil && len(f.Fixes) > 0 {
				f.Fixes, f.NoFix = nil, err.Error()
			}
		}
	}
}

func (r refusals) exitCode(found *outcome) int {
	if len(r) > 0 {
		return exitError
	}
	return found.exitCode()
}

func (c *command) makePatches(found *outcome) ([]*patch.Patch, refusals) {
	var patches []*patch.Patch
	refused := refusals{}
	for _, p := range found.Packages {
		if made, err := patch.New(found.Fset, p); err != nil {
			c.refuse(refused, p, err)
		} else if made != nil {
			patches = append(patches, made)
		}
	}
	return patches, refused
}

// applyFixes writes the fixes one package at a time, then lists what is left.
func (c *command) applyFixes(ctx context.Context, found *outcome) (int, error) {
	patches, refused := c.makePatches(found)
	progress := c.startProgress("type-checking the fixes")
	rejected, err := verify.Patches(ctx, c.loadConfig(), found.graph.Env, patches)
	progress.Stop()
	if err != nil {
		c.log.Line("rootfix: no file was written")
		return exitError, err
	}

	files, fixes := 0, map[rewrite.Strategy]int{}
	for _, p := range patches {
		if ctx.Err() != nil {
			break
		}
		err := rejected[p]
		if err == nil {
			var written int
			written, err = c.write(p)
			files += written
		}
		if err != nil {
			c.refuse(refused, p.Package, err)
			continue
		}
		for strategy, n := range p.Fixed {
			fixes[strategy] += n
		}
	}
	fixed := fixes[rewrite.Root] + fixes[rewrite.Resolve] + fixes[rewrite.Entry]
	summary := fmt.Sprintf("fixed %s in %s (%s)", plural(fixed, "finding"), plural(files, "file"), describeFixes(fixes))

	// A second scan gives what is left its new positions, and does not take the fixes on trust.
	if err = ctx.Err(); err == nil && files > 0 {
		found, err = c.scan(ctx, found.known)
	}
	if err != nil {
		c.log.Line("rootfix: %s", summary)
		return exitError, err
	}
	refused.markUnfixed(found.Result)
	if err := c.printFindings(found); err != nil {
		return exitError, err
	}
	left := count(found.Result)
	summary += fmt.Sprintf("; %d not fixed", left.findings)
	if again := left.findings - left.unfixed; again > 0 {
		summary += fmt.Sprintf(", of which another run can fix %d", again)
	}
	return refused.exitCode(found), c.conclude(found, summary)
}

// write replaces a package's files, names those it wrote, and returns their number.
func (c *command) write(p *patch.Patch) (int, error) {
	home := p.Package.Home
	root, err := os.OpenRoot(home)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	var replacements []safefile.Replacement
	for _, f := range p.Files {
		name, err := filepath.Rel(home, f.Name)
		if err != nil {
			return 0, err
		}
		replacements = append(replacements, safefile.Replacement{Name: name, Old: f.Old, New: f.New})
	}
	written, err := safefile.Replace(root, replacements)
	for _, name := range written {
		c.log.Line("wrote %s", c.log.Name(filepath.Join(home, name)))
	}
	return len(written), err
}
