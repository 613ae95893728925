package prove

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/rootfix/rootfix/internal/prove/harness"
	"github.com/rootfix/rootfix/internal/prove/testgen"
)

// A File is a test file to write.
type File struct {
	Name     string
	Old, New []byte // Old is nil if the file is new
	Tests    int    // that New adds
}

// Tests returns the files that keep the proofs as tests. Each test has been run in the sandbox: it
// failed, stayed in its temp folder, and passed with a fix that contains its escape. Where nothing
// can be run the tests are guesses, which say so and skip.
func Tests(ctx context.Context, cfg Config, proofs []Proof, fixed map[string][]byte) (files []File, err error) {
	var units []*unit
	byUnit := map[*unit][]Proof{}
	for _, p := range proofs {
		if p.unit == nil || p.unit.plan == nil || p.unit.pkg.Home == "" {
			continue
		}
		if byUnit[p.unit] == nil {
			units = append(units, p.unit)
		}
		byUnit[p.unit] = append(byUnit[p.unit], p)
	}
	for i, u := range units {
		if cfg.Progress != nil {
			cfg.Progress(i, len(units))
		}
		some, err := u.tests(ctx, byUnit[u], fixed)
		if err != nil {
			return nil, err
		}
		files = append(files, some...)
	}
	return files, nil
}

// A candidate is a test that has yet to be tried.
type candidate struct {
	testgen.Test
	closed bool // the fix contains its escape, so it must pass then
}

func (u *unit) tests(ctx context.Context, proofs []Proof, fixed map[string][]byte) ([]File, error) {
	var candidates []candidate
	for _, p := range proofs {
		c := candidate{testgen.Test{Escape: p.escape, Detail: "Before its fix, " + p.Before.Detail}, p.After.Verdict == Contained}
		if u.notRun != nil {
			c.Escape, c.NotRun = harness.Guess(u.plan, p.site), u.notRun.Error()
		}
		if c.Escape == nil {
			continue
		}
		if c.Drive = u.plan.Drives[c.Escape.Drive]; u.notRun != nil {
			c.Detail = c.Drive.Function + ` must refuse a name with "..". The root and the name are guesses`
		}
		// One call may show several findings.
		same := func(other candidate) bool { return other.Escape.Same(c.Escape) }
		if c.CanBeWritten() && !slices.ContainsFunc(candidates, same) {
			candidates = append(candidates, c)
		}
	}
	suite, err := u.suite()
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	// The tests are tried in a package that has no others, and then written among those that it has.
	alone := suite
	alone.Sources = maps.Clone(suite.Sources)
	for _, name := range u.ownTests() {
		delete(alone.Sources, name)
	}
	if candidates, err = u.try(ctx, alone, candidates, fixed); err != nil {
		return nil, err
	}
	written, names, err := suite.Write(testsOf(candidates))
	var files []File
	for _, name := range slices.Sorted(maps.Keys(written)) {
		f := File{Name: name, Old: suite.Sources[name], New: written[name]}
		for i, c := range candidates {
			if names[i] != "" && c.File() == name {
				f.Tests++
			}
		}
		files = append(files, f)
	}
	return files, err
}

func testsOf(candidates []candidate) (tests []testgen.Test) {
	for _, c := range candidates {
		tests = append(tests, c.Test)
	}
	return tests
}

func (u *unit) suite() (s testgen.Suite, err error) {
	s = testgen.Suite{Package: u.pkg.Name, Sources: map[string][]byte{}, Names: map[string]string{}}
	for _, p := range u.graph.Packages {
		s.Names[p.Path] = p.Name
	}
	for _, f := range u.pkg.Files {
		s.Sources[f.Name] = f.Content
	}
	for _, name := range u.ownTests() {
		if s.Sources[name], err = u.graph.ReadFile(name); err != nil {
			return s, err
		}
	}
	return s, nil
}

// try returns the candidates that compile and, where they can be run, do what they should.
func (u *unit) try(ctx context.Context, suite testgen.Suite, candidates []candidate, fixed map[string][]byte) ([]candidate, error) {
	dir, err := os.MkdirTemp("", "rootfix-prove-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	files, names, err := suite.Write(testsOf(candidates))
	if err != nil {
		return nil, err
	}
	// The marks show a call outside the temp folder even if it found nothing there to harm.
	overlays, _ := u.marked(fixed)
	var programs []string
	for i := 0; i < len(overlays) && err == nil; i++ {
		maps.Copy(overlays[i], files)
		programs = append(programs, filepath.Join(dir, strconv.Itoa(i)))
		err = u.build(ctx, programs[i], overlays[i])
	}
	if _, refused := errors.AsType[*buildError](err); refused && ctx.Err() == nil {
		if len(candidates) == 1 {
			return nil, nil
		}
		// Halving finds the tests that are to blame.
		first, firstErr := u.try(ctx, suite, candidates[:len(candidates)/2], fixed)
		second, secondErr := u.try(ctx, suite, candidates[len(candidates)/2:], fixed)
		return slices.Concat(first, second), errors.Join(firstErr, secondErr)
	} else if err != nil || u.notRun != nil {
		return candidates, errors.Join(ctx.Err(), err)
	}

	var runs []harness.TestRun
	for _, name := range names {
		for program := range programs {
			runs = append(runs, harness.TestRun{Program: program, Name: name})
		}
	}
	results, err := harness.RunTests(ctx, programs, runs)
	if err != nil {
		return nil, err
	}
	var kept []candidate
	for i, c := range candidates {
		before, after := results[i*len(programs)], results[(i+1)*len(programs)-1]
		if before.Caught && !before.Strayed && !after.Strayed && (after.Passed || after.Caught && !c.closed) {
			kept = append(kept, c)
		}
	}
	return kept, nil
}
