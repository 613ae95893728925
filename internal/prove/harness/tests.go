package harness

import (
	"bytes"
	"context"
	"slices"

	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/sandbox"
	"github.com/rootfix/rootfix/internal/prove/tree"
)

// A TestRun is one written test, in one of the programs.
type TestRun struct {
	Program int
	Name    string
}

// A TestResult says how a written test went.
type TestResult struct {
	Passed bool
	// Caught means that it failed, and printed [Complaint].
	Caught bool
	// Strayed means that it changed or asked for a file outside its temp folder.
	Strayed bool
}

// Complaint is in the message of a written test that sees its escape.
const Complaint = "escape: "

// RunTests runs written tests in a new sandbox.
func RunTests(ctx context.Context, programs []string, runs []TestRun) (results []TestResult, err error) {
	err = sandbox.Run(ctx, testService, programs, runs, &results)
	return results, err
}

func runTests(s *sandbox.Supervisor, runs []TestRun) (results []TestResult, err error) {
	l, err := newLab(s, Job{})
	if err != nil {
		return nil, err
	}
	// The times of these show even a file that is made and removed again.
	files := Scenario{}.completed()
	for name := range files {
		if name != Temp {
			files[name] = secretDir
		}
	}
	for _, run := range runs {
		exit, changes := l.watch(files, nil, sandbox.Command{Program: run.Program, Args: []string{"-test.v", "-test.run=^" + run.Name + "$"}, Limit: 5 * callLimit})
		o := newOutcome()
		o.read(exit)
		results = append(results, TestResult{
			Passed: exit.Status == 0 && bytes.Contains(exit.Output, []byte("--- PASS: "+run.Name)),
			Caught: exit.Status == 1 && bytes.Contains(exit.Output, []byte(Complaint)),
			Strayed: slices.ContainsFunc(changes, func(c change) bool { return c.access != drive.Reads }) ||
				o.uses(func(file string) bool { return !tree.Within(Temp, file) }),
		})
	}
	return results, l.err
}
