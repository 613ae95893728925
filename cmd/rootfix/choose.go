package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/rootfix/rootfix/internal/batch/choose"
	"github.com/rootfix/rootfix/internal/batch/gotest"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/report"
	"github.com/rootfix/rootfix/internal/batch/verify"
)

// choose returns the fixes to apply or to show, and brings found up to date with them.
func (c *command) choose(ctx context.Context, found *outcome) ([]*patch.Patch, error) {
	plan := choose.New(found.scanner, found.graph, found.Result)
	if err := plan.Avoid(ctx, found.guard.Reason); err != nil {
		return nil, err
	}
	if count(plan.Result).fixes() > 0 {
		if err := c.check(ctx, plan, found); err != nil {
			return nil, err
		}
	}
	found.Result, found.leftOut = plan.Result, plan.LeftOut
	said := map[string]bool{}
	for _, l := range plan.LeftOut {
		if line := fmt.Sprintf("rootfix: a fix in %s is left out: %s", l.Package, l.Reason); l.Defect && !said[line] {
			said[line] = true
			c.log.Line("%s", line)
		}
	}
	return plan.Patches()
}

// check leaves out the fixes that do not compile or fail the audit and, with -test, those that fail a test.
func (c *command) check(ctx context.Context, plan *choose.Plan, found *outcome) error {
	workspace, err := c.verify(ctx, plan, found.graph.Env)
	if err != nil || !c.test {
		return err
	}
	if err := c.runTests(ctx, plan, workspace, found.graph.Env); err != nil {
		return err
	}
	// The tests take long enough for someone to save a file, and may have had the fixes planned anew.
	_, err = c.verify(ctx, plan, found.graph.Env)
	return err
}

// verify checks the fixes against the files as they are now, and returns the packages that it found.
func (c *command) verify(ctx context.Context, plan *choose.Plan, env load.Env) (*load.Workspace, error) {
	progress := c.startProgress("checking the fixes")
	defer progress.Stop()
	workspace, err := load.ListWorkspace(ctx, c.loadConfig())
	if err != nil {
		return nil, err
	}
	return workspace, plan.Verify(ctx, verify.Verifier{Config: c.loadConfig(), Env: env, Workspace: workspace})
}

func (c *command) runTests(ctx context.Context, plan *choose.Plan, workspace *load.Workspace, env load.Env) error {
	ctx, cancel := context.WithTimeout(ctx, c.testTimeout)
	defer cancel()
	var progress *report.Progress
	runner := &gotest.Runner{Config: c.loadConfig(), Env: env, Limit: c.testTimeout, Progress: func(done, total int) {
		progress.Set("rootfix: tested %d of %s", done, plural(total, "package"))
	}}
	before := len(plan.LeftOut)
	tested, err := plan.Test(ctx, runner, workspace, func(step string) {
		progress.Stop()
		c.log.Line("rootfix: %s", step)
		progress = c.startProgress("building the tests")
	})
	progress.Stop()
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the tests did not finish in %v; raise -test-timeout, or fix fewer packages at once", c.testTimeout)
	} else if err != nil {
		return err
	}
	c.noteTests("already failing without the fixes", tested.Failing)
	c.noteTests("flaky, and so blames no fix", tested.Flaky)
	switch leftOut := len(plan.LeftOut) - before; {
	case tested.Packages == 0:
		c.log.Line("rootfix: note: neither the changed packages nor their importers have tests")
	case leftOut > 0:
		c.log.Line("rootfix: tested %s; the fixes of %s are left out", plural(tested.Packages, "package"), plural(leftOut, "finding"))
	default:
		c.log.Line("rootfix: tested %s; %s passed without the fixes and with them", plural(tested.Packages, "package"), plural(tested.Passed, "test"))
	}
	return nil
}

func (c *command) noteTests(what string, tests []gotest.Test) {
	const shown = 20
	for i, test := range tests {
		if i == shown {
			c.log.Line("rootfix: note: %s: %d more", what, len(tests)-i)
			break
		}
		c.log.Line("rootfix: note: %s: %s", what, test)
	}
}
