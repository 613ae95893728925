package prove

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/harness"
)

// A unit is one package with findings. One test binary serves them all.
type unit struct {
	cfg    load.Config
	graph  *load.Graph
	pkg    *load.Package
	proofs []*Proof
	plan   *drive.Plan // nil if the package has errors
	marks  *drive.Marks
	// notRun says why none of its code can be run on this machine, if so.
	notRun error
}

// loadUnits type-checks the packages of the proofs, and plans the way to each finding.
func loadUnits(ctx context.Context, cfg load.Config, proofs []Proof) ([]*unit, error) {
	byPath := map[string]*unit{}
	for i := range proofs {
		p := &proofs[i]
		if byPath[p.Package] == nil {
			byPath[p.Package] = &unit{cfg: cfg}
		}
		p.unit = byPath[p.Package]
		p.unit.proofs = append(p.unit.proofs, p)
	}
	// Files that were named on the command line make a package that nothing can import.
	paths := slices.Sorted(maps.Keys(byPath))
	cfg.Patterns = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "command-line-arguments" })
	if cfg.Tests, cfg.Keep = false, true; len(cfg.Patterns) > 0 {
		if err := planUnits(ctx, cfg, byPath); err != nil {
			return nil, err
		}
	}
	var units []*unit
	for _, path := range paths {
		units = append(units, byPath[path])
	}
	return units, nil
}

func planUnits(ctx context.Context, cfg load.Config, units map[string]*unit) error {
	graph, err := load.List(ctx, cfg)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	checked := map[*load.Package]*drive.Package{}
	err = graph.Check(ctx, func(p *load.Package) bool { return p.Named || p.Home != "" }, func(u *load.Unit) {
		mu.Lock()
		defer mu.Unlock()
		if u.Info != nil && len(u.Errors) == 0 {
			checked[u.Package] = &drive.Package{Types: u.Types, Info: u.Info, Syntax: u.Syntax}
		}
	})
	if err != nil {
		return err
	}
	var all []*drive.Package
	for _, p := range graph.Packages {
		if checked[p] != nil {
			all = append(all, checked[p])
		}
	}
	module := drive.NewModule(graph.Fset, all)
	for _, p := range graph.Named() {
		u := units[p.Path]
		if u == nil || checked[p] == nil {
			continue
		}
		var ranges []drive.Range
		for _, proof := range u.proofs {
			ranges = append(ranges, drive.Range{File: proof.Start.Filename, Start: proof.Start.Offset, End: proof.End.Offset})
		}
		u.graph, u.pkg = graph, p
		u.plan, u.marks = module.Plan(checked[p], ranges)
		for i, proof := range u.proofs {
			proof.site = u.plan.Sites[i]
		}
	}
	return nil
}

// prove fills in the unit's proofs.
func (u *unit) prove(ctx context.Context, fixed map[string][]byte) {
	job := harness.Job{Plan: u.plan, Unusable: map[int]string{}}
	for _, p := range u.proofs {
		job.Claims = append(job.Claims, p.claim(len(fixed) > 0))
	}
	rulings, err := u.rule(ctx, job, fixed)
	for i, p := range u.proofs {
		if err == nil {
			p.Before, p.After, p.escape = rulings[i].Before, rulings[i].After, rulings[i].Escape
		} else if p.Before = (Result{Verdict: Inconclusive, Detail: err.Error()}); job.Claims[i].Fixed {
			p.After = p.Before
		}
	}
}

func (u *unit) rule(ctx context.Context, job harness.Job, fixed map[string][]byte) ([]harness.Ruling, error) {
	if u.plan == nil {
		return nil, errors.New("it is not in a package of the module that builds")
	}
	if u.notRun = u.obstacle(); u.notRun != nil {
		return nil, u.notRun
	}
	dir, err := os.MkdirTemp("", "rootfix-prove-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if !slices.ContainsFunc(job.Claims, func(c harness.Claim) bool { return c.Fixed }) {
		fixed = nil
	}
	overlays, kept := u.marked(fixed)
	job.Kept = kept
	programs, err := u.buildProofs(ctx, dir, overlays, job.Unusable)
	if err != nil {
		return nil, err
	}
	return harness.Prove(ctx, programs, job)
}

// obstacle returns why the package cannot be run in the sandbox, or nil.
func (u *unit) obstacle() error {
	env := u.graph.Env
	switch {
	case env.GOOS != runtime.GOOS || env.GOARCH != runtime.GOARCH:
		return fmt.Errorf("it is built for %s/%s, which this machine does not run", env.GOOS, env.GOARCH)
	case slices.ContainsFunc(u.pkg.Files, func(f *load.File) bool { return f.Cgo }):
		return errors.New("it uses cgo, and the sandbox runs only static programs")
	}
	return Unavailable()
}

// ownTests returns the names of the package's test files.
func (u *unit) ownTests() (names []string) {
	entries, _ := os.ReadDir(u.pkg.Dir) // the build says what is wrong with it
	for _, entry := range entries {
		names = append(names, filepath.Join(u.pkg.Dir, entry.Name()))
	}
	return slices.DeleteFunc(slices.AppendSeq(names, maps.Keys(u.cfg.Overlay)), func(name string) bool {
		return filepath.Dir(name) != u.pkg.Dir || !strings.HasSuffix(name, "_test.go")
	})
}
