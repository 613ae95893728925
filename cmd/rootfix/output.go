package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rootfix/rootfix/internal/batch/safefile"
)

// readOutput returns the content of a file that a flag asks rootfix to write, or nil if it is yet to be made.
// It is an error if the file cannot be replaced, as a link that came with the checkout cannot.
func readOutput(path string) ([]byte, error) {
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	name := filepath.Base(path)
	if _, err := safefile.Check(dir, name); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return dir.ReadFile(name)
}

// writeOutput replaces the content that readOutput returned, whole or not at all.
func writeOutput(path string, old, content []byte) error {
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return safefile.Replace(dir, filepath.Base(path), old, content)
}
