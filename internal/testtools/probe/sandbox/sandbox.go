// Package sandbox runs compiled probe fixtures in a scratch directory and
// reports what they did. It takes over the working directory and counts
// descriptors, so it needs a process of its own.
package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/rootfix/rootfix/internal/testtools/probe/trace"
)

// A Job asks for one program to be run in a suite of scenarios.
type Job struct {
	Program string
	Suite   Suite
	Race    bool
}

// A Report answers a Job.
type Report struct {
	Outcomes   map[string]Outcome // by scenario title
	RaceEscape string             // the evidence, if the racer won
}

// Main reads jobs from standard input and writes one report for each, as JSON.
// The working directory must be empty. Each program is a function of a
// directory and a name, with any results.
func Main(programs map[string]any) {
	if err := serve(programs); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(programs map[string]any) error {
	// A finalizer would hide a leaked descriptor.
	debug.SetGCPercent(-1)
	s, err := open()
	if err != nil {
		return err
	}
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); in.More(); {
		var job Job
		if err := in.Decode(&job); err != nil {
			return err
		}
		report, err := s.do(job, reflect.ValueOf(programs[job.Program]))
		if err != nil {
			return err
		}
		if err := out.Encode(report); err != nil {
			return err
		}
		if err := collect(); err != nil {
			return err
		}
	}
	return nil
}

// collect frees memory, and waits for the finalizers so that none runs during a later call.
func collect() error {
	for range 100 {
		before := trace.OpenDescriptors()
		done := make(chan struct{})
		runtime.SetFinalizer(new([64]byte), func(*[64]byte) { close(done) })
		runtime.GC()
		<-done
		if trace.OpenDescriptors() == before {
			return nil
		}
	}
	return errors.New("the number of descriptors does not settle")
}

type sandbox struct {
	path string
	root *os.Root
	tree tree // what is on disk
}

func open() (*sandbox, error) {
	if entries, err := os.ReadDir("."); err != nil || len(entries) > 0 {
		return nil, cmp.Or(err, errors.New("the working directory is not empty"))
	}
	path, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(path)
	return &sandbox{path: path, root: root}, err
}

func (s *sandbox) do(job Job, program reflect.Value) (report Report, err error) {
	report.Outcomes = map[string]Outcome{}
	for _, scenario := range job.Suite.Scenarios() {
		if report.Outcomes[scenario.Title], err = s.run(program, scenario); err != nil {
			return report, fmt.Errorf("%s: %w", scenario.Title, err)
		}
	}
	if job.Race {
		report.RaceEscape, err = s.race(program)
	}
	return report, err
}

func (s *sandbox) run(program reflect.Value, scenario Scenario) (Outcome, error) {
	before := scenario.tree(s.path)
	if err := plant(s.root, s.tree, before); err != nil {
		return Outcome{}, err
	}
	if err := os.Chdir(cmp.Or(scenario.Cwd, ".")); err != nil {
		return Outcome{}, err
	}
	var recording trace.Recording
	var swapErr error
	if scenario.Swap {
		recording.InWindow = func() {
			swapErr = errors.Join(s.root.RemoveAll("root/sub"), s.root.Symlink("../outside", "root/sub"))
		}
	}
	o := observer{sandbox: s.path}
	descriptors := trace.OpenDescriptors()
	o.call(program, &recording, strings.Replace(scenario.Dir, "$", s.path, 1), scenario.Name)
	if left := trace.OpenDescriptors() - descriptors; left != 0 {
		o.add("descriptors left open: %d", left)
	}
	if counts := recording.Descriptors; len(counts) > 0 {
		o.add("descriptors gained over %d iterations: %d", len(counts), counts[len(counts)-1]-counts[0])
	}
	err := cmp.Or(swapErr, s.rescan(before))
	o.changes(before, s.tree)
	return o.Outcome, err
}

func (s *sandbox) rescan(known tree) (err error) {
	if err := os.Chdir(s.path); err != nil {
		return err
	}
	s.tree, err = scan(known)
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
