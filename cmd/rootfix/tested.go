package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/rootfix/rootfix/internal/batch/choose"
	"github.com/rootfix/rootfix/internal/batch/gotest"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/report"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/prove"
)

// A trial is the work of -test on a plan.
type trial struct {
	*command
	plan      *choose.Plan
	workspace *load.Workspace
	found     *outcome
}

// run leaves out the fixes that fail a proof or one of the module's tests.
func (t trial) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, t.testTimeout)
	defer cancel()
	err := t.untilSettled(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the tests did not finish in %v; raise -test-timeout, or fix fewer packages at once", t.testTimeout)
	}
	return err
}

// untilSettled takes turns at the tests and the proofs until both have passed the same plan.
// When either leaves a fix out, the others are planned anew.
func (t trial) untilSettled(ctx context.Context) error {
	start := len(t.plan.LeftOut)
	for {
		tested, err := t.runTests(ctx)
		if err != nil {
			return err
		}
		before := len(t.plan.LeftOut)
		proofs, err := t.runProofs(ctx)
		if err != nil {
			return err
		}
		if len(t.plan.LeftOut) == before || count(t.plan.Result).fixes() == 0 {
			t.describeTests(tested)
			t.describeProofs(proofs)
			if n := len(t.plan.LeftOut) - start; n > 0 {
				t.note("-test left out the fixes of %s", plural(n, "finding"))
			}
			return nil
		}
	}
}

func (t trial) runTests(ctx context.Context) (choose.TestReport, error) {
	var progress *report.Progress
	defer func() { progress.Stop() }()
	runner := &gotest.Runner{Config: t.loadConfig(), Env: t.found.graph.Env, Limit: t.testTimeout, Progress: func(done, total int) {
		progress.Set("rootfix: tested %d of %s", done, plural(total, "package"))
	}}
	return t.plan.Test(ctx, runner, t.workspace, func(step string) {
		progress.Stop()
		t.log.Line("rootfix: %s", step)
		progress = t.startProgress("building the tests")
	})
}

func (t trial) runProofs(ctx context.Context) ([]prove.Proof, error) {
	if prove.Unavailable() != nil {
		return nil, nil
	}
	t.log.Line("rootfix: running the proofs")
	progress := t.startProgress("building the proofs")
	defer progress.Stop()
	return t.plan.Prove(ctx, prove.Config{Load: t.loadConfig(), Progress: func(done, total int) {
		progress.Set("rootfix: proved %d of %s", done, plural(total, "package"))
	}})
}

// note says something now, and in the summary.
func (t trial) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	t.log.Line("rootfix: %s", text)
	t.found.testNotes = append(t.found.testNotes, text)
}

func (t trial) describeTests(tested choose.TestReport) {
	noteEach(t, "already failing without the fixes", tested.Failing)
	noteEach(t, "flaky, and so blames no fix", tested.Flaky)
	noteEach(t, "changed, but no test ran in it or in its importers", tested.Untested)
	noteEach(t, "changed, but tests ran only in its importers", tested.TestedAbove)
	if tested.Passed > 0 {
		t.note("tested %s; %s passed without the fixes and with them", plural(tested.Packages, "package"), plural(tested.Passed, "test"))
	}
}

func noteEach[T any](t trial, what string, items []T) {
	const shown = 20
	for _, item := range items[:min(len(items), shown)] {
		t.note("note: %s: %v", what, item)
	}
	if len(items) > shown {
		t.note("note: %s: %d more", what, len(items)-shown)
	}
}

func (t trial) describeProofs(proofs []prove.Proof) {
	if err := prove.Unavailable(); err != nil {
		t.note("note: no proof was run: %v", err)
		return
	}
	t.found.proofs = map[scan.ID]string{}
	for _, proof := range proofs {
		t.found.proofs[proof.Finding.ID()] = proof.String()
	}
	t.note("proofs of %s", describeProofs(proofs))
}
