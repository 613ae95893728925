package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/report"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/prove"
)

// runProofs is "rootfix prove".
func (c *command) runProofs(ctx context.Context) (int, error) {
	known, err := c.readBaseline()
	if err != nil {
		return exitError, err
	}
	found, err := c.scan(ctx, known, true)
	if err != nil {
		return exitError, err
	}
	defer found.scanner.Close()
	patches, err := c.choose(ctx, found)
	if err != nil {
		return exitError, err
	}
	fixed := map[string][]byte{}
	for _, p := range patches {
		for _, f := range p.Files {
			fixed[f.Name] = f.New
		}
	}

	progress := c.startProgress("building the proofs")
	cfg := prove.Config{Load: c.loadConfig(), Progress: func(done, total int) {
		progress.Set("rootfix: proved %d of %s", done, plural(total, "package"))
	}}
	proofs, err := prove.Run(ctx, cfg, prove.Targets(found.Result), fixed)
	progress.Stop()
	if err == nil {
		err = c.printProofs(proofs)
	}
	if err == nil && c.proveWrite {
		err = c.keepProofs(ctx, found, proofs, fixed)
	}
	if err != nil {
		return exitError, err
	}
	if err := c.conclude(found, tally{}, describeProofs(proofs)); err != nil || found.failed() {
		return exitError, err
	}
	if slices.ContainsFunc(proofs, func(p prove.Proof) bool {
		return p.Before.Verdict == prove.Escapes || p.After.Verdict == prove.Escapes || p.After.Verdict == prove.Changed
	}) {
		return exitFindings, nil
	}
	return exitClean, nil
}

// The JSON form of a proof.
type (
	proofRecord struct {
		Posn     string        `json:"posn"`
		Package  string        `json:"package"`
		Analyzer string        `json:"analyzer"`
		Level    string        `json:"level"`
		Root     string        `json:"root"`
		Before   *resultRecord `json:"before"`
		After    *resultRecord `json:"after,omitempty"`
		Fault    string        `json:"fault,omitempty"`
	}
	resultRecord struct {
		Verdict prove.Verdict `json:"verdict"`
		Detail  string        `json:"detail,omitempty"`
	}
)

func (c *command) printProofs(proofs []prove.Proof) error {
	records := []proofRecord{}
	record := func(r prove.Result) *resultRecord {
		if r.Verdict == "" {
			return nil
		}
		return &resultRecord{r.Verdict, r.Detail}
	}
	for _, p := range proofs {
		if f := p.Finding; c.format == "json" {
			records = append(records, proofRecord{p.Start.String(), p.Package, f.Analyzer, f.Level.String(), f.Root, record(p.Before), record(p.After), p.Fault()})
		} else {
			// A part of it may be the text of a panic.
			c.out.Line("%s:%d:%d: %s", c.out.Name(p.Start.Filename), p.Start.Line, p.Start.Column, strings.ReplaceAll(p.String(), "\n", " "))
		}
	}
	if c.format == "json" {
		if err := report.Encode(c.stdout, records); err != nil {
			return err
		}
	}
	return c.stdout.Flush()
}

func describeProofs(proofs []prove.Proof) string {
	if len(proofs) == 0 {
		return "no findings to prove"
	}
	tell := func(result func(prove.Proof) prove.Result) string {
		var parts []string
		for _, verdict := range []prove.Verdict{prove.Escapes, prove.Contained, prove.Changed, prove.Inconclusive} {
			if n := len(slices.DeleteFunc(slices.Clone(proofs), func(p prove.Proof) bool { return result(p).Verdict != verdict })); n > 0 {
				parts = append(parts, fmt.Sprint(n, " ", verdict))
			}
		}
		return strings.Join(parts, ", ")
	}
	text := plural(len(proofs), "finding") + ": " + tell(func(p prove.Proof) prove.Result { return p.Before })
	if after := tell(func(p prove.Proof) prove.Result { return p.After }); after != "" {
		text += "; with the fixes: " + after
	}
	return text
}

// keepProofs writes the tests of each package, all or none.
func (c *command) keepProofs(ctx context.Context, found *outcome, proofs []prove.Proof, fixed map[string][]byte) error {
	progress := c.startProgress("trying the tests")
	files, err := prove.Tests(ctx, prove.Config{Load: c.loadConfig()}, proofs, fixed)
	progress.Stop()
	if err != nil {
		return err
	} else if len(files) == 0 {
		c.log.Line("rootfix: no new test to write")
		return nil
	}
	unlock, err := c.lockModules(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	tests := 0
	for _, pkg := range found.Packages {
		p := &patch.Patch{Packages: []*scan.Package{pkg}}
		for _, f := range files {
			if filepath.Dir(f.Name) == pkg.Dir {
				p.Files, tests = append(p.Files, &patch.File{Name: f.Name, Old: f.Old, New: f.New}), tests+f.Tests
			}
		}
		if len(p.Files) > 0 {
			if err := c.write(p, found.graph.Env); err != nil {
				return err
			}
		}
	}
	c.log.Line("rootfix: added %s", plural(tests, "test"))
	return nil
}
