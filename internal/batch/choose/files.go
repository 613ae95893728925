package choose

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

// planTrials bounds the times that one package is planned to find the fixes that cannot be written.
const planTrials = 100

// minSharing is the number of packages from which one internal package of helpers is less code to review than a copy in each.
const minSharing = 3

// A Protector says why a file of the module at home must not be written, or returns "".
type Protector func(home, name string) string

// Avoid leaves out the fixes that would write a protected file, and those whose edits conflict.
// Where enough packages of a module would each get a file of helpers, it has them share one.
// It is the first step: the later ones keep to the same files, and to the same sharing.
func (p *Plan) Avoid(ctx context.Context, protected Protector) error {
	p.protected = protected
	if err := p.avoid(ctx); err != nil {
		return err
	}
	p.sharing = p.modulesToShare()
	if p.choice.Shared = p.sharing; len(p.sharing) == 0 {
		return nil
	}
	if err := p.replan(ctx); err != nil {
		return err
	}
	// Sharing is only tidier, so it must cost no fix.
	for _, pkg := range p.Result.Packages {
		for _, name := range patch.HelperFiles(pkg) {
			if protected(pkg.Home, name) != "" {
				delete(p.sharing, pkg.Module.Path)
			}
		}
	}
	if err := p.replan(ctx); err != nil {
		return err
	}
	return p.avoid(ctx)
}

func (p *Plan) modulesToShare() map[string]bool {
	count, shared := map[string]int{}, map[string]bool{}
	for _, pkg := range p.Result.Packages {
		if slices.ContainsFunc(patch.HelperFiles(pkg), func(name string) bool {
			_, err := p.graph.ReadFile(name)
			return filepath.Dir(name) == pkg.Dir && errors.Is(err, fs.ErrNotExist)
		}) {
			count[pkg.Module.Path]++
			shared[pkg.Module.Path] = count[pkg.Module.Path] >= minSharing
		}
	}
	maps.DeleteFunc(shared, func(_ string, enough bool) bool { return !enough })
	return shared
}

func (p *Plan) avoid(ctx context.Context) error {
	// Every trial is checked for protected files, and nothing else counts here.
	judge := func(context.Context, []*patch.Patch) (string, error) { return "", nil }
	// Withholding a finding can give a fix to one that had none, so this goes on until nothing is left out.
	for {
		leftOut := 0
		for _, pkg := range p.Result.Packages {
			alone := []*scan.Package{pkg}
			patches, faulty := p.patchesOf(alone)
			if faulty == nil && p.protectedFile(patches) == "" {
				continue
			}
			n, err := p.narrow(ctx, alone, planTrials, faulty != nil, judge)
			if err != nil {
				return err
			}
			leftOut += n
		}
		if leftOut == 0 {
			return nil
		}
		if err := p.replan(ctx); err != nil {
			return err
		}
	}
}

func (p *Plan) protectedFile(patches []*patch.Patch) (fault string) {
	for _, each := range patches {
		for _, f := range each.Files {
			if reason := p.protected(each.Home(), f.Name); reason != "" {
				name, _ := filepath.Rel(each.Home(), f.Name) // both are absolute
				return fmt.Sprintf("it must change %s, but %s", filepath.ToSlash(name), reason)
			}
		}
	}
	return ""
}
