package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/baseline"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
)

// readBaseline returns nil without -baseline.
func (c *command) readBaseline() (*baseline.Baseline, error) {
	if c.baseline == "" {
		return nil, nil
	}
	var known *baseline.Baseline
	content, err := os.ReadFile(c.baseline)
	if err != nil {
		err = errors.Unwrap(err)
	} else {
		known, err = baseline.Parse(content)
	}
	if err != nil {
		return nil, fmt.Errorf("baseline %s: %w", c.log.Name(c.baseline), err)
	}
	return known, nil
}

// recordBaseline writes every finding to the file, except those that say
// code was not analysed: they are printed instead.
func (c *command) recordBaseline(found *outcome) (int, error) {
	name := c.log.Name(c.writeBaseline)
	if found.failed() {
		return exitError, c.conclude(found, tally{}, name+" not written, since it would be incomplete")
	}
	var keys []baseline.Key
	for _, p := range found.Packages {
		p.Findings = slices.DeleteFunc(p.Findings, func(f *scan.Finding) bool {
			if f.Category != driver.CategoryInternal {
				keys = append(keys, f.Key)
			}
			return f.Category != driver.CategoryInternal
		})
	}
	if err := saveBaseline(c.writeBaseline, baseline.New(keys).Format()); err != nil {
		return exitError, fmt.Errorf("baseline not written: %w", err)
	}
	c.out.Findings(found.Result)
	return found.exitCode(), c.conclude(found, tally{}, fmt.Sprintf("recorded %s in %s", plural(len(keys), "finding"), name))
}

func saveBaseline(path string, content []byte) error {
	old, err := readOutput(path)
	if err != nil {
		return err
	}
	if len(old) > 0 && !baseline.Resembles(old) {
		return fmt.Errorf("%s exists and is not a baseline", filepath.Base(path))
	}
	return writeOutput(path, old, content)
}

// describeBaseline returns the end of the summary: how many findings were
// known, and how many that this run should have met again are gone.
func (c *command) describeBaseline(found *outcome) string {
	if found.known == nil {
		return ""
	}
	analysed := map[string]bool{}
	matched, expected := 0, 0
	for _, p := range found.Packages {
		analysed[p.Path] = true
		matched += p.Known
	}
	for _, key := range found.known.Keys() {
		if analysed[key.Package] && slices.Contains(c.analyzers, key.Analyzer) {
			expected++
		}
	}
	text := fmt.Sprintf("; %d known from the baseline", matched)
	if expected > matched && c.only == nil { // an entry does not say what its root is
		text += fmt.Sprintf(", %d no longer found", expected-matched)
	}
	return text
}
