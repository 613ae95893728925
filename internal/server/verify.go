package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/batch/verify"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// apply returns the files after one fix, if they pass the type check.
func (a *analysis) apply(ctx context.Context, p *scan.Package, f *scan.Finding, fix rewrite.Fix) ([]rewrite.File, error) {
	alone, inner := *p, *f.Finding
	inner.Fixes = []rewrite.Fix{fix}
	alone.Findings = []*scan.Finding{{Finding: &inner}}
	files, refused, err := a.verified(ctx, []*scan.Package{&alone})
	return files, errors.Join(err, refused)
}

// fixAll returns the files after all the fixes in a scope, less those of packages that fail the type check.
func (m *module) fixAll(ctx context.Context, name string, sc scope) (*analysis, []rewrite.File, error) {
	snap, err := m.snapshot(ctx)
	if err != nil {
		return nil, nil, err
	}
	found, err := m.analyse(ctx, snap, snap.batchHost())
	if err != nil {
		return nil, nil, err
	}
	for _, p := range found.Packages {
		for _, f := range p.Findings {
			if !sc.holds(name, found.Position(f.Pos).Filename) {
				f.Fixes = nil
			}
		}
	}
	files, refused, err := found.verified(ctx, found.Packages)
	if err == nil && len(files) == 0 {
		err = errors.Join(fmt.Errorf("nothing in this %s can be fixed", sc), refused)
	}
	return found, files, err
}

func (a *analysis) verified(ctx context.Context, packages []*scan.Package) (files []rewrite.File, refused, err error) {
	cfg := a.loadConfig("./...")
	read, err := load.Reader(cfg, a.env)
	if err != nil {
		return nil, nil, err
	}
	var patches []*patch.Patch
	for _, group := range patch.Groups(packages) {
		if made, err := patch.New(a.Fset, read, group); err != nil {
			refused = errors.Join(refused, err)
		} else {
			patches = append(patches, made)
		}
	}
	workspace, err := load.ListWorkspace(ctx, cfg)
	if err != nil {
		return nil, nil, err
	}
	rejected, err := verify.Verifier{Config: cfg, Env: a.env, Workspace: workspace}.Patches(ctx, patches)
	for _, p := range patches {
		if refused = errors.Join(refused, rejected[p]); rejected[p] == nil {
			for _, f := range p.Files {
				files = append(files, rewrite.File{Name: f.Name, Old: f.Old, New: f.New})
			}
		}
	}
	return files, refused, err
}
