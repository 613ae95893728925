package choose

import (
	"cmp"
	"context"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

// A judge says what is wrong with some patches, or returns "".
type judge func(context.Context, []*patch.Patch) (fault string, err error)

// A candidate is a finding with a fix.
type candidate struct {
	*scan.Finding
	pkg string
}

// candidates returns those of the packages in the current plan, each unit together.
func (p *Plan) candidates(packages []*scan.Package) (all []candidate) {
	paths := map[string]bool{}
	for _, pkg := range packages {
		paths[pkg.Path] = true
	}
	for _, pkg := range p.Result.Packages {
		for _, f := range pkg.Findings {
			if paths[pkg.Path] && len(f.Fixes) > 0 {
				all = append(all, candidate{f, pkg.Path})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.pkg, b.pkg), cmp.Compare(a.Fixes[0].Unit, b.Fixes[0].Unit))
	})
	return all
}

// narrow leaves out the fixes of the packages that the judge objects to, and
// returns their number. Past the given number of trials it leaves out whole
// groups. The caller must replan.
//
// The fixes of a file share one Change, so a part of them can be tried only by planning it anew.
func (p *Plan) narrow(ctx context.Context, packages []*scan.Package, trials int, defect bool, judge judge) (int, error) {
	all := p.candidates(packages)
	s := &sifter[candidate]{trials: trials, split: split}
	s.try = func(kept []candidate) (string, error) {
		patches, fault, err := p.patchesWith(ctx, kept, all)
		if err != nil || fault != "" || len(patches) == 0 {
			return fault, err
		}
		return judge(ctx, patches)
	}
	if err := s.run(all); err != nil {
		return 0, err
	}
	for _, r := range s.rejected {
		p.withhold(LeftOut{r.item.Finding, r.item.pkg, r.fault, defect})
	}
	return len(s.rejected), nil
}

// split divides candidates near the middle: between packages if it can, or else between units.
func split(all []candidate) int {
	for _, apart := range []func(a, b candidate) bool{
		func(a, b candidate) bool { return a.pkg != b.pkg },
		func(a, b candidate) bool { return a.Fixes[0].Unit != b.Fixes[0].Unit },
	} {
		for distance := range len(all) {
			for _, i := range []int{len(all)/2 - distance, len(all)/2 + distance} {
				if 0 < i && i < len(all) && apart(all[i-1], all[i]) {
					return i
				}
			}
		}
	}
	return len(all) / 2
}
