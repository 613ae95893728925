package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/report"
)

// checkSummaryName fails early if -summary cannot be written, or looks like a package that was taken for its value.
func (o *options) checkSummaryName() error {
	if o.summary == "" || isStream(o.summary) {
		return nil
	}
	base := filepath.Base(o.summary)
	if slices.Contains([]string{".go", ".mod", ".sum", ".work", ".toml"}, filepath.Ext(base)) || base == "..." {
		return fmt.Errorf("-summary=%s: name a file for Markdown, such as summary.md", base)
	}
	if _, err := readOutput(o.summary); err != nil {
		return fmt.Errorf("-summary: %w", err)
	}
	return nil
}

// isStream reports whether a name is one like /dev/stdout, which is written to and not replaced.
func isStream(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode()&(fs.ModeCharDevice|fs.ModeNamedPipe) != 0
}

// writeSummary writes the account of the fixes in found, if -summary asks for it.
func (c *command) writeSummary(found *outcome) (err error) {
	if c.summary == "" {
		return nil
	}
	text := report.Summary{Result: found.Result, Dir: c.dir, Proofs: found.proofs, Notes: found.testNotes}.Markdown()
	if isStream(c.summary) {
		err = errors.Join(c.stdout.Flush(), os.WriteFile(c.summary, text, 0o666))
	} else if old, readErr := readOutput(c.summary); readErr != nil {
		err = readErr
	} else {
		err = writeOutput(c.summary, old, text)
	}
	if err != nil {
		return fmt.Errorf("summary not written: %w", err)
	}
	return nil
}
