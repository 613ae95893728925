package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rootfix/rootfix/internal/batch/cache"
)

// again runs rootfix with all that its last run left in the cache.
func (b *bench) again(name, dir string, args ...string) subject {
	return subject{name: name, dir: dir, exit: 1, args: append([]string{b.rootfix}, args...), env: []string{"GOCACHE=" + b.cache()}}
}

// cache is the benchmark's own build cache, from which it may remove entries.
func (b *bench) cache() string { return filepath.Join(b.work, "cache") }

// afresh has every named package analysed. The facts of dependencies, and the go command's index, stay cached.
func (b *bench) afresh(name, dir string, args ...string) subject {
	s := b.again(name, dir, args...)
	s.prepare = func() error {
		root, err := os.OpenRoot(b.work)
		if err != nil {
			return err
		}
		defer root.Close()
		entries, err := fs.Glob(root.FS(), "cache/*/*"+string(cache.Results))
		for _, entry := range entries {
			err = errors.Join(err, root.Remove(entry))
		}
		return err
	}
	return s
}

// afterEdit changes one file of a module whose results are cached, by a new comment at its end.
func (b *bench) afterEdit(name, dir, file string) subject {
	s, edits := b.again(name, dir, "./..."), 0
	s.prepare = func() error {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer root.Close()
		content, err := root.ReadFile(file)
		if err != nil {
			return err
		}
		edits++
		return root.WriteFile(file, fmt.Appendf(content, "\n// Edit %d.\n", edits), 0o666)
	}
	return s
}

// cold runs rootfix with an empty build cache.
func (b *bench) cold(name, dir string) subject {
	s, empty := b.again(name, dir, "./..."), filepath.Join(b.work, "empty")
	s.env, s.prepare = []string{"GOCACHE=" + empty}, func() error { return os.RemoveAll(empty) }
	return s
}
