package probe

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
	"github.com/rootfix/rootfix/internal/testtools/probe/sandbox"
)

// A Trial is a fixture with the variants to compare it with.
type Trial struct {
	Fixture  *Fixture
	Variants []Variant
}

// ErrProvesNothing is the problem of a fixture that no scenario leads out of its boundary.
var ErrProvesNothing = errors.New("the original never escapes, so the fixture proves nothing")

// Run compiles all the trials into one binary, runs it in the empty folder
// temp, and returns what is wrong with each trial.
func Run(ctx context.Context, temp string, trials []Trial) ([]error, error) {
	var programs []analyzertest.Files
	var jobs []sandbox.Job
	for _, trial := range trials {
		programs, jobs = append(programs, trial.programs()...), append(jobs, trial.jobs()...)
	}
	binary, err := build(ctx, temp, programs)
	if err != nil {
		return nil, err
	}
	reports, err := executeInParallel(ctx, binary, temp, jobs)
	if err != nil {
		return nil, err
	}
	problems, err := detectRaces(ctx, temp, trials)
	if err != nil {
		return nil, err
	}
	for i, trial := range trials {
		problems[i] = errors.Join(trial.judge(reports[0], reports[1:]), problems[i])
		reports = reports[1+len(trial.Variants):]
	}
	return problems, nil
}

// programs and jobs list the original first.
func (t Trial) programs() []analyzertest.Files {
	programs := []analyzertest.Files{t.Fixture.Files}
	for _, v := range t.Variants {
		programs = append(programs, v.Files)
	}
	return programs
}

func (t Trial) jobs() []sandbox.Job {
	var jobs []sandbox.Job
	for _, v := range append([]Variant{{Title: "original", Files: t.Fixture.Files}}, t.Variants...) {
		jobs = append(jobs, sandbox.Job{Title: t.Fixture.Name + ", " + v.Title, Program: programName(v.Files), Suite: t.Fixture.Suite, Racer: v.Rooted})
	}
	return jobs
}

func executeInParallel(ctx context.Context, binary, temp string, jobs []sandbox.Job) ([]sandbox.Report, error) {
	shares := slices.Collect(slices.Chunk(jobs, len(jobs)/runtime.GOMAXPROCS(0)+1))
	reports, errs := make([][]sandbox.Report, len(shares)), make([]error, len(shares))
	var workers sync.WaitGroup
	for i, share := range shares {
		workers.Go(func() { reports[i], errs[i] = execute(ctx, binary, temp, share) })
	}
	workers.Wait()
	return slices.Concat(reports...), errors.Join(errs...)
}

// detectRaces runs the trials that ask for it under the race detector. Each
// program gets its own process, whose failure is then that program's.
func detectRaces(ctx context.Context, temp string, trials []Trial) ([]error, error) {
	problems := make([]error, len(trials))
	var programs []analyzertest.Files
	for _, trial := range trials {
		if trial.Fixture.Race {
			programs = append(programs, trial.programs()...)
		}
	}
	if programs == nil {
		return problems, nil
	}
	binary, err := build(ctx, temp, programs, "-race")
	if err != nil {
		return nil, err
	}
	for i, trial := range trials {
		if !trial.Fixture.Race {
			continue
		}
		for _, job := range trial.jobs() {
			job.Brief, job.Racer = true, false
			if _, err := execute(ctx, binary, temp, []sandbox.Job{job}); err != nil {
				problems[i] = fmt.Errorf("%s, under the race detector: %w", job.Title, err)
				break
			}
		}
	}
	return problems, nil
}

func (t Trial) judge(original sandbox.Report, variants []sandbox.Report) error {
	var errs []error
	var seen []string // one fault tends to show in every variant
	for i, v := range t.Variants {
		if err := (comparison{t.Fixture, v, original, variants[i]}).problems(); err != nil && !slices.Contains(seen, err.Error()) {
			seen = append(seen, err.Error())
			errs = append(errs, fmt.Errorf("%s: %w\n%s", v.Title, err, code(v.Files).ChangedFrom(t.Fixture.Files).WithoutHelpers()))
		}
	}
	if errs == nil && !escapes(t.Fixture.Suite, original) {
		return ErrProvesNothing
	}
	return errors.Join(errs...)
}
