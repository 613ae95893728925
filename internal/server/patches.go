package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/choose"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/batch/verify"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/server/protocol"
)

// patchOf applies the first fix of some findings of a package, if they write no protected file and pass the type check and the audit.
func (a *analysis) patchOf(ctx context.Context, p *scan.Package, findings []*scan.Finding) ([]*patch.Patch, error) {
	read, err := load.Reader(a.loadConfig("./..."), a.env)
	if err != nil {
		return nil, err
	}
	chosen := *p
	chosen.Findings = findings
	made, err := patch.New(a.Fset, read, []*scan.Package{&chosen})
	if err != nil {
		return nil, err
	}
	for _, f := range made.Files {
		if reason := a.guard.Reason(p.Home, f.Name); reason != "" {
			return nil, fmt.Errorf("the fix must change %s, but %s", filepath.Base(f.Name), reason)
		}
	}
	patches := []*patch.Patch{made}
	if !slices.ContainsFunc(findings, rewrites) {
		return patches, nil // it adds at most a comment
	}
	verifier, err := a.verifier(ctx)
	if err != nil {
		return nil, err
	}
	rejected, err := verifier.Patches(ctx, patches)
	return patches, errors.Join(err, rejected[made])
}

func (a *analysis) verifier(ctx context.Context) (verify.Verifier, error) {
	cfg := a.loadConfig("./...")
	workspace, err := load.ListWorkspace(ctx, cfg)
	return verify.Verifier{Config: cfg, Env: a.env, Workspace: workspace}, err
}

// fixAll plans the fixes of a scope as the command would. It scans the whole module, for the levels and verdicts.
func (m *module) fixAll(ctx context.Context, name string, sc scope, host rewrite.Host) (*analysis, []*patch.File, error) {
	done, err := m.s.scanning.take(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer done()
	snap, err := m.snapshot(ctx)
	if err != nil {
		return nil, nil, err
	}
	g, found, err := m.listModule(ctx, snap, snap.loadConfig("./..."))
	if err != nil {
		return nil, nil, err
	}
	cfg := found.scanConfig(host)
	cfg.Excluded = func(other string) bool { return snap.Excludes(other) || !sc.holds(name, other) }
	scanner := scan.New(g, cfg)
	defer scanner.Close()
	if found.Result, err = scanner.Scan(ctx, scan.Choice{}); err != nil {
		return nil, nil, err
	}
	plan := choose.New(scanner, g, found.Result)
	if err := plan.Avoid(ctx, found.guard.Reason); err != nil {
		return nil, nil, err
	}

	patches, err := found.fixPlan(ctx, plan)
	if err != nil {
		return nil, nil, err
	}
	if left := found.leftUndone(plan, name, sc); left != "" {
		m.s.outbox.show(protocol.Warning, "", "%s", left)
	}
	if len(filesOf(patches)) == 0 {
		return nil, nil, fmt.Errorf("nothing in this %s can be fixed", sc)
	}
	return found, filesOf(patches), nil
}

// fixPlan leaves out just the fixes that fail the type check or the audit.
func (a *analysis) fixPlan(ctx context.Context, plan *choose.Plan) ([]*patch.Patch, error) {
	verifier, err := a.verifier(ctx)
	if err != nil {
		return nil, err
	}
	if err := plan.Verify(ctx, verifier); err != nil {
		return nil, err
	}
	return plan.Patches()
}

// leftUndone says what a plan passes over in a scope, or returns "".
func (a *analysis) leftUndone(plan *choose.Plan, name string, sc scope) string {
	var reasons []string
	for _, l := range plan.LeftOut {
		if sc.holds(name, a.Position(l.Finding.Pos).Filename) {
			reasons = append(reasons, fmt.Sprintf("a finding in %s.%s is not fixed: %s", l.Package, l.Finding.Function, l.Reason))
		}
	}
	for _, p := range a.named {
		inScope := slices.ContainsFunc(p.Files, func(f *load.File) bool { return sc.holds(name, f.Name) })
		if i := slices.IndexFunc(plan.Result.Failures, func(f scan.Failure) bool { return f.Path == p.Path }); inScope && i >= 0 {
			reasons = append(reasons, fmt.Sprintf("%s is not fixed: %s", p.Path, describe(plan.Result.Failures[i])))
		}
	}
	switch len(reasons) {
	case 0:
		return ""
	case 1:
		return reasons[0]
	}
	return fmt.Sprintf("%s (and %d more; rootfix -fix lists them)", reasons[0], len(reasons)-1)
}

func rewrites(f *scan.Finding) bool {
	return len(f.Fixes) > 0 && f.Fixes[0].Strategy != rewrite.Ignore
}

func filesOf(patches []*patch.Patch) (files []*patch.File) {
	for _, p := range patches {
		files = append(files, p.Files...)
	}
	return files
}
