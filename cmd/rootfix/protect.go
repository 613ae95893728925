package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/safefile"
)

// protector returns a function that says why a file must not be rewritten,
// or "" if it may be. A read-only file matters only when writing.
func protector(graph *load.Graph, writing bool) func(*load.Package, *load.File) string {
	shared := sync.OnceValue(func() []fs.FileInfo { return linkTargets(graph) })
	return func(p *load.Package, f *load.File) string {
		if p.Home == "" {
			return "the file is outside the main module"
		}
		info, err := checkWritable(p.Home, f.Name)
		switch {
		case errors.Is(err, safefile.ErrReadOnly) && !writing:
			return ""
		case err != nil:
			return err.Error()
		}
		for _, target := range shared() {
			if os.SameFile(info, target) {
				return "another source file is a link to this one"
			}
		}
		return ""
	}
}

func checkWritable(home, filename string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(home)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	name, err := filepath.Rel(home, filename)
	if err != nil {
		return nil, err
	}
	info, err := safefile.Check(root, name)
	if err != nil {
		// The file was readable a moment ago, so a refusal is the Root's own.
		if _, err := root.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, errors.New("the file is reached through a link that leaves the module")
		}
	}
	return info, err
}

// linkTargets returns the files that the main module's source files link to.
// A fix made for one package could break the other that shares the file.
func linkTargets(graph *load.Graph) []fs.FileInfo {
	var targets []fs.FileInfo
	for _, p := range graph.Packages {
		if p.Home == "" {
			continue
		}
		for _, f := range p.Files {
			if link, err := os.Lstat(f.Name); err != nil || link.Mode()&fs.ModeSymlink == 0 {
				continue
			}
			if target, err := os.Stat(f.Name); err == nil {
				targets = append(targets, target)
			}
		}
	}
	return targets
}
