package sandbox

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/tree"
	"github.com/rootfix/rootfix/internal/testtools/probe/trace"
)

// The sandbox lies this far below the scratch directory, so that a program
// that removes the parent of ".." still harms nothing.
const (
	padding = "a"
	place   = padding + "/b/c/d/sandbox"
)

type sandbox struct {
	scratch *os.Root
	path    string
	root    *os.Root
	tree    tree.Tree // what is on disk

	layout  layout
	program reflect.Value
	// What the program does on honest input too is no name's doing.
	touched  map[string]bool // the files that it changes
	replaces bool            // it removes or replaces its boundary
}

func open() (*sandbox, error) {
	if entries, err := os.ReadDir("."); err != nil || len(entries) > 0 {
		return nil, cmp.Or(err, errors.New("the working directory is not empty"))
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	scratch, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	s := &sandbox{scratch: scratch, path: filepath.Join(dir, place)}
	return s, s.rebuild()
}

// rebuild starts again from an empty sandbox.
func (s *sandbox) rebuild() (err error) {
	if s.root != nil {
		s.root.Close()
	}
	if err := errors.Join(s.scratch.RemoveAll(padding), s.scratch.MkdirAll(place, 0o755), s.scratch.Chmod(place, 0o755)); err != nil {
		return err
	}
	s.tree = nil
	s.root, err = s.scratch.OpenRoot(place)
	return cmp.Or(err, os.Chdir(s.path))
}

// intact reports whether the sandbox is still itself, and alone in its parent.
func (s *sandbox) intact() bool {
	siblings, err := os.ReadDir(filepath.Dir(s.path))
	return err == nil && len(siblings) == 1 && isAt(s.root, s.path, tree.Directory.Mode)
}

// isAt reports whether an open directory has the given name. Being open, it cannot
// have passed its inode to a new one. A mode of zero stands for any.
func isAt(dir *os.Root, name string, mode os.FileMode) bool {
	opened, openedErr := dir.Stat(".")
	named, namedErr := os.Lstat(name)
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named) && (mode == 0 || named.Mode() == mode)
}

func (s *sandbox) run(scenario Scenario) (Outcome, error) {
	before := s.layout.arranged(scenario, s.path)
	if err := tree.Plant(s.root, s.tree, before); err != nil {
		return Outcome{}, err
	}
	if err := os.Chdir(cmp.Or(scenario.Cwd, ".")); err != nil {
		return Outcome{}, err
	}
	o := s.observer()
	if err := s.call(o, scenario); err != nil {
		return Outcome{}, err
	}
	if scenario.Attack != "" && !s.intact() {
		o.escape("the sandbox or its parent changed")
		return o.Outcome, s.rebuild()
	}
	err := s.rescan(before)
	for _, name := range o.changes(before, s.tree) {
		if scenario.Attack == "" {
			s.touched[name] = true
		} else if scenario.Attack == BySelf && !tree.Within(s.layout.boundary, name) && !s.isUsual(name) {
			o.Escape = "beside the boundary: " + name
		}
	}
	return o.Outcome, err
}

// isUsual reports whether the program changes a file, or a folder of its own that holds it, on honest input.
func (s *sandbox) isUsual(name string) bool {
	for ; name != "." && !s.touched[name]; name = path.Dir(name) {
		if tree.Within(path.Dir(name), s.layout.boundary) {
			return false
		}
	}
	return name != "."
}

func (s *sandbox) observer() *observer { return &observer{sandbox: s.path, layout: s.layout} }

// call runs the program once, and observes all but the files.
func (s *sandbox) call(o *observer, scenario Scenario) (err error) {
	if scenario.watched {
		boundary, err := s.root.OpenRoot(s.layout.boundary)
		if err != nil {
			return err
		}
		defer boundary.Close()
		defer func() {
			switch {
			case isAt(boundary, boundary.Name(), 0):
			case scenario.Attack == "":
				s.replaces = true
			case !s.replaces:
				o.escape("the boundary was removed or replaced")
			}
		}()
	}
	if scenario.closed {
		reopen, closeErr := closeDirectory(filepath.Dir(s.path))
		if closeErr != nil {
			return closeErr
		}
		defer func() { err = errors.Join(err, reopen()) }()
	}
	var recording trace.Recording
	if scenario.inWindow != nil {
		recording.InWindow = func() { err = errors.Join(err, scenario.inWindow(s)) }
	}
	descriptors := trace.OpenDescriptors()
	o.call(s.program, &recording, strings.Replace(scenario.Dir, "$", s.path, 1), strings.Replace(scenario.Name, "$", s.path, 1))
	if left := trace.OpenDescriptors() - descriptors; left != 0 {
		o.add("descriptors left open: %d", left)
	}
	if counts := recording.Descriptors; len(counts) > 0 {
		o.add("descriptors gained over %d iterations: %d", len(counts), counts[len(counts)-1]-counts[0])
	}
	return err
}

func (s *sandbox) swapInLink() error {
	sub := s.layout.boundary + "/sub"
	return errors.Join(s.root.RemoveAll(sub), s.root.Symlink("../outside", sub))
}

// replaceBoundary leaves a root that was opened too early pointing at the old directory.
func (s *sandbox) replaceBoundary() error {
	boundary := s.layout.boundary
	return errors.Join(s.root.RemoveAll("retired"), s.root.Rename(boundary, "retired"), s.root.MkdirAll(boundary+"/sub", 0o755))
}

func (s *sandbox) rescan(known tree.Tree) (err error) {
	if err := os.Chdir(s.path); err != nil {
		return err
	}
	s.tree, err = tree.Scan(".", known, nil)
	return err
}

func (o *observer) call(program reflect.Value, recording *trace.Recording, dir, name string) {
	var results []any
	defer func() {
		for _, note := range recording.Notes {
			o.values("note", note)
		}
		if v := recover(); v == nil {
			o.values("results", results)
		} else if err, ok := v.(error); ok && isPathError(err) {
			o.values("panic", []any{err})
		} else {
			o.add("panic %v", v)
			o.Errors = append(o.Errors, Panicked)
		}
	}()
	trace.Record(recording)
	for _, v := range program.Call([]reflect.Value{reflect.ValueOf(dir), reflect.ValueOf(name)}) {
		results = append(results, v.Interface())
	}
}
