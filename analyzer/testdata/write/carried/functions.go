// Package carried holds the ways in which a path gets from its Join to a call.
package carried

import (
	"iter"
	"os"
	"path/filepath"
	"slices"

	"example.com/m/write/carried/lib"
)

func unlink(p string) error { return os.Remove(p) }

func ThroughClosure(dir, name string) {
	defer func(p string) { unlink(p) }(filepath.Join(dir, name)) // want write dir name
	later := func(p string) { unlink(p) }
	later(filepath.Join(dir, name)) // want write later dir name
	later(filepath.Join(dir, "index"))
}

type Shelf struct {
	dir   string
	names []string
	drop  func(string) error
}

func (s *Shelf) at(name string) string { return filepath.Join(s.dir, name) }
func (s *Shelf) unlink(p string) error { return os.Remove(p) }
func (s *Shelf) Init()                 { s.drop = s.unlink }

func (s *Shelf) MethodValues(verb, name string) {
	at, verbs := s.at, map[string]func(string) error{"rm": s.unlink}
	verbs[verb](at(name)) // want write s.dir name
}

func (s *Shelf) HeldMethod(name string) {
	s.drop(s.at(name)) // want write s.drop s.dir name
	s.drop(s.at("index"))
}

func (s *Shelf) Paths() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, name := range s.names {
			yield(s.at(name))
		}
	}
}

func (s *Shelf) All(yield func(string) bool) {
	for _, name := range s.names {
		yield(s.at(name))
	}
}

func (s *Shelf) Iterators() {
	for p := range s.Paths() {
		os.Remove(p) // want write s.dir
	}
	for p := range s.All {
		os.Remove(p) // want write s.dir
	}
	for _, p := range convert(s.names, s.at) {
		os.Remove(p) // want write s.dir
	}
	paths := convert(s.names, func(name string) string { return s.at(name) })
	slices.ContainsFunc(paths, func(p string) bool { return os.Remove(p) == nil }) // want write s.dir
}

func convert[T, U any](list []T, f func(T) U) (out []U) {
	for _, v := range list {
		out = append(out, f(v))
	}
	return out
}

func twice[T any](f func(T) error, v T) { f(v); f(v) }

func list(dir string, visit func(string)) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		visit(filepath.Join(dir, e.Name()))
	}
}

func Callbacks(dir, name string, names []string) {
	twice(os.RemoveAll, filepath.Join(dir, name)) // want write twice os.RemoveAll dir name
	lib.Each(dir, names, os.Remove)               // want write lib.Each os.Remove dir
	lib.Each(dir, names, func(string) error { return nil })
	list(dir, func(p string) { os.Create(p) }) // want write list planted
	list(dir, func(p string) { os.Remove(p) })
}

func both(dir, name string) (string, string) { return "draft", filepath.Join(dir, name) }

func AllArguments(dir, name string) { os.Rename(both(dir, name)) } // want write dir name

func first(p string, n int) {
	second(p, n)
	unlink(p)
}

func second(p string, n int) {
	if n > 0 {
		first(p, n-1)
	}
}

func OnCycle(dir, name string) { second(filepath.Join(dir, name), 1) } // want write second dir name

func InTempDir(dir, user, name string) {
	tmp, _ := os.MkdirTemp(filepath.Join(dir, user), "") // want write dir user
	os.Create(filepath.Join(tmp, name))                  // want write name
	os.RemoveAll(tmp)
}
