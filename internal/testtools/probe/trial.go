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

// Run compiles all the trials into one binary, runs it in the empty folder
// temp, and returns what is wrong with each trial.
func Run(ctx context.Context, temp string, trials []Trial) ([]error, error) {
	var programs []analyzertest.Files
	var jobs []sandbox.Job
	for _, trial := range trials {
		for _, v := range append([]Variant{{Files: trial.Fixture.Files}}, trial.Variants...) {
			programs = append(programs, v.Files)
			jobs = append(jobs, sandbox.Job{Program: programName(v.Files), Suite: trial.Fixture.Suite, Race: v.Rooted})
		}
	}
	binary, err := build(ctx, temp, programs)
	if err != nil {
		return nil, err
	}
	reports, err := executeInParallel(ctx, binary, temp, jobs)
	if err != nil {
		return nil, err
	}
	var problems []error
	for _, trial := range trials {
		problems = append(problems, trial.judge(reports[0], reports[1:]))
		reports = reports[1+len(trial.Variants):]
	}
	return problems, nil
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

func (t Trial) judge(original sandbox.Report, variants []sandbox.Report) error {
	if !escapes(t.Fixture.Suite, original) {
		return errors.New("the original never escapes, so the fixture proves nothing")
	}
	var errs []error
	for i, v := range t.Variants {
		if err := (comparison{t.Fixture, v, original, variants[i]}).problems(); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w\n%s", v.Title, err, code(v.Files).ChangedFrom(t.Fixture.Files)))
		}
	}
	return errors.Join(errs...)
}
