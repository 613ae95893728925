package main

import (
	"context"
	"fmt"

	"github.com/rootfix/rootfix/internal/batch/choose"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/patch"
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

// check leaves out the fixes that do not compile or fail the audit and, with -test, those that fail a test or a proof.
func (c *command) check(ctx context.Context, plan *choose.Plan, found *outcome) error {
	workspace, err := c.verify(ctx, plan, found.graph.Env)
	if err != nil || !c.test {
		return err
	}
	if err := (trial{c, plan, workspace, found}).run(ctx); err != nil {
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
