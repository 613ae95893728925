package main

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// sources maps the names of Go files in a module to their text.
type sources map[string]string

func readSources(dir string) (sources, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	all := sources{}
	return all, fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() || !strings.HasSuffix(name, ".go") {
			return err
		}
		data, err := root.ReadFile(name)
		all[name] = string(data)
		return err
	})
}

// changedFrom returns the names of the files that differ from those in old.
func (s sources) changedFrom(old sources) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return s[name] == old[name] })
}

// write puts the named files in dir. It removes those that s lacks.
func (s sources) write(dir string, names []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if text, ok := s[name]; ok {
			err = errors.Join(err, root.WriteFile(name, []byte(text), 0o644))
		} else {
			err = errors.Join(err, root.Remove(name))
		}
	}
	return err
}

func packagesOf(names []string) []string {
	var patterns []string
	for _, name := range names {
		patterns = append(patterns, "./"+path.Dir(name))
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}
