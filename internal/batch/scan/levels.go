package scan

import (
	"cmp"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/trace"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/driver"
)

// raise returns the findings whose level a caller in another named package raises.
func (s *Scanner) raise() map[ID]*driver.Finding {
	named := s.graph.Named()
	slices.SortFunc(named, func(a, b *load.Package) int { return cmp.Compare(a.Path, b.Path) })
	var shares []trace.Share
	var before []*Finding
	var after []*driver.Finding
	for _, p := range named {
		if r := s.records[p]; r != nil && s.blocker[p] == nil {
			shares = append(shares, r.Result.Trace)
			for _, e := range r.Entries {
				before, after = append(before, e.Finding), append(after, e.Finding.clone().Finding)
			}
		}
	}
	s.addFilesOf(trace.Solve(shares...))
	driver.Raise(s.graph.Fset, after, shares)
	raised := map[ID]*driver.Finding{}
	for i, f := range before {
		if after[i].Level != f.Level {
			raised[f.ID()] = after[i]
		}
	}
	return raised
}

// addFilesOf puts the steps' files last in the file set, where driver.Raise
// takes them. A cached package's file may be missing there, or cut down.
func (s *Scanner) addFilesOf(rises map[trace.Key]trace.Rise) {
	added := map[*load.File]bool{}
	for _, rise := range rises {
		for _, step := range rise.Steps {
			if f := s.files[step.Start.Filename]; f != nil && !added[f] {
				added[f] = true
				addFile(s.graph.Fset, f)
			}
		}
	}
}

// ranked returns a copy of a finding, with the level that it has among all the named packages.
func (s *Scanner) ranked(f *Finding) *Finding {
	f = f.clone()
	if raised := s.raised[f.ID()]; raised != nil {
		f.Level, f.Problem, f.Related = raised.Level, raised.Problem, raised.Related
	}
	return f
}
