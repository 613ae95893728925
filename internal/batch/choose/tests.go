package choose

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/gotest"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

// repeats is how many more times a test must pass without the fixes, and fail with them, to count against them.
const repeats = 2

// A TestReport says what the tests could not tell.
type TestReport struct {
	Packages int // that have tests
	Passed   int // tests that pass without the fixes and with those that are left
	Failing  []gotest.Test
	Flaky    []gotest.Test
	// Untested holds the changed packages for which no test passed, and TestedAbove those with only their importers' tests.
	Untested, TestedAbove []string
}

// A tester is the state of one call of Test.
type tester struct {
	*Plan
	runner        *gotest.Runner
	step          func(string)
	before, after gotest.Results
	report        TestReport
}

// Test leaves out the fixes that make a passing test fail, in the changed packages
// or in those that depend on them. It calls step before each part of the work.
func (p *Plan) Test(ctx context.Context, runner *gotest.Runner, workspace *load.Workspace, step func(string)) (TestReport, error) {
	t := &tester{Plan: p, runner: runner, step: step}
	if err := t.run(ctx, workspace); err != nil {
		return t.report, err
	}
	passed := t.after.PassedAsIn(t.before)
	for _, n := range passed {
		t.report.Passed += n
	}
	for _, pkg := range p.Result.Packages {
		switch {
		case passed[pkg.Path] > 0 || !slices.ContainsFunc(pkg.Findings, func(f *scan.Finding) bool { return len(f.Fixes) > 0 }):
		case slices.ContainsFunc(workspace.Affected([]string{pkg.Dir}), func(m *load.Member) bool { return passed[m.ImportPath] > 0 }):
			t.report.TestedAbove = append(t.report.TestedAbove, pkg.Path)
		default:
			t.report.Untested = append(t.report.Untested, pkg.Path)
		}
	}
	return t.report, nil
}

func (t *tester) run(ctx context.Context, workspace *load.Workspace) error {
	patches, err := t.Patches()
	all := scopeOf(workspace, patches)
	if t.report.Packages = len(all.Packages); err != nil || len(all.Packages) == 0 {
		return err
	}
	t.step("running the tests without the fixes")
	if t.before, err = t.runner.Run(ctx, all, nil); err != nil {
		return err
	}
	t.report.Failing = t.before.Failed()

	for len(patches) > 0 {
		t.step("running the tests with the fixes")
		if t.after, err = t.runner.Run(ctx, all, overlayOf(patches)); err != nil {
			return err
		}
		broken := slices.DeleteFunc(t.after.BrokenSince(t.before), func(test gotest.Test) bool { return slices.Contains(t.report.Flaky, test) })
		if len(broken) == 0 {
			break
		}
		if leftOut, err := t.blame(ctx, patches, broken); err != nil || leftOut == 0 {
			return err
		}
		if err := t.replan(ctx); err != nil {
			return err
		}
		if patches, err = t.Patches(); err != nil {
			return err
		}
	}
	return nil
}

func scopeOf(workspace *load.Workspace, patches []*patch.Patch) (scope gotest.Scope) {
	var dirs []string
	for _, p := range patches {
		dirs = append(dirs, p.Dirs()...)
	}
	for _, m := range workspace.Affected(dirs) {
		if len(m.TestGoFiles)+len(m.XTestGoFiles) > 0 {
			scope.Packages = append(scope.Packages, m.ImportPath)
		}
	}
	return scope
}

func overlayOf(patches []*patch.Patch) map[string][]byte {
	overlay := map[string][]byte{}
	for _, p := range patches {
		for _, f := range p.Files {
			overlay[f.Name] = f.New
		}
	}
	return overlay
}

// blame leaves out the fixes that break some of the tests. If it leaves out none, all the tests are flaky.
func (t *tester) blame(ctx context.Context, patches []*patch.Patch, broken []gotest.Test) (leftOut int, err error) {
	t.step("checking whether " + gotest.Describe(broken) + " fails by chance")
	// Running a test alone is quick. But it may rely on the others, so only its whole package shows it to be flaky.
	alone, unsure, err := t.steady(ctx, patches, broken, gotest.Only)
	if err != nil {
		return 0, err
	}
	amongOthers, flaky, err := t.steady(ctx, patches, unsure, gotest.PackagesOf)
	if err != nil {
		return 0, err
	}
	t.report.Flaky = append(t.report.Flaky, flaky...)
	for _, c := range []struct {
		tests []gotest.Test
		scope func([]gotest.Test) gotest.Scope
	}{{alone, gotest.Only}, {amongOthers, gotest.PackagesOf}} {
		if len(c.tests) == 0 {
			continue
		}
		t.step("finding the fixes that break " + gotest.Describe(c.tests))
		leftOut, err := t.narrow(ctx, t.Result.Packages, math.MaxInt, false, t.judge(c.tests, c.scope))
		if err != nil || leftOut > 0 {
			return leftOut, err
		}
		t.report.Flaky = append(t.report.Flaky, c.tests...) // they have passed with every fix after all
	}
	return 0, nil
}

// steady parts the tests that always pass without the patches and fail with them from the rest.
// The runs take turns, so that a fault that passes, such as a busy port, is not taken for the patches'.
func (t *tester) steady(ctx context.Context, patches []*patch.Patch, tests []gotest.Test, scope func([]gotest.Test) gotest.Scope) (steady, rest []gotest.Test, err error) {
	steady = slices.Clone(tests)
	for i := 0; i < 2*repeats && len(steady) > 0; i++ {
		// With, without, without, with: a test that alternates does not keep step.
		fixed := i%4 == 0 || i%4 == 3
		var overlay map[string][]byte
		if fixed {
			overlay = overlayOf(patches)
		}
		results, err := t.runner.Run(ctx, scope(steady), overlay)
		if err != nil {
			return nil, nil, err
		}
		steady = slices.DeleteFunc(steady, func(test gotest.Test) bool {
			return fixed && !results.Fails(test) || !fixed && !results.Passes(test)
		})
	}
	return steady, slices.DeleteFunc(slices.Clone(tests), func(test gotest.Test) bool { return slices.Contains(steady, test) }), nil
}

// judge objects to patches with which one of the tests fails twice running.
func (t *tester) judge(tests []gotest.Test, scope func([]gotest.Test) gotest.Scope) judge {
	return func(ctx context.Context, patches []*patch.Patch) (string, error) {
		failing := slices.Clone(tests)
		for range 2 {
			results, err := t.runner.Run(ctx, scope(failing), overlayOf(patches))
			if failing = slices.DeleteFunc(failing, func(test gotest.Test) bool { return !results.Fails(test) }); err != nil || len(failing) == 0 {
				return "", err
			}
		}
		return fmt.Sprintf("it makes %s fail", gotest.Describe(failing)), nil
	}
}
