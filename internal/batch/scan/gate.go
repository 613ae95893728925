package scan

import (
	"go/token"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/driver"
)

// A fate is what becomes of a finding. Only a planned one reaches the planner,
// so no fix touches the others.
type fate int

const (
	planned  fate = iota
	barred        // reported, with a reason why it has no fix
	known         // in the baseline
	below         // below the level
	excluded      // in an excluded file, or under a root that is not asked for
)

// fateOf decides by the current Config, so that a record made under another can be tested against it.
func (s *Scanner) fateOf(p *load.Package, f *Finding, inBaseline bool) (_ fate, reason string) {
	switch {
	case f.IsDormant():
		return excluded, ""
	case inBaseline:
		return known, ""
	case s.excluded(f.Pos):
		return excluded, ""
	case len(s.cfg.Only) > 0 && f.Category != driver.CategoryInternal && !f.Own.Use.Root.IsAmong(s.cfg.Only):
		return excluded, ""
	case f.Category == driver.CategoryInternal || f.Category == driver.CategoryDirective:
		return planned, "" // these have neither a level nor a fix
	case f.Level < s.cfg.Level:
		return below, ""
	}
	reason = s.withheld[f.ID()]
	if reason == "" && s.cfg.Protected != nil {
		reason = s.cfg.Protected(p, s.files[s.graph.Fset.File(f.Pos).Name()])
	}
	if reason != "" {
		return barred, reason
	}
	return planned, ""
}

func (s *Scanner) excluded(pos token.Pos) bool {
	return s.cfg.Excluded != nil && s.cfg.Excluded(s.graph.Fset.File(pos).Name())
}

// plannedAsWanted reports whether planning p again would give the fixes that its record has.
func (s *Scanner) plannedAsWanted(p *load.Package, r *record) bool {
	for _, e := range r.Entries {
		now := s.ranked(e.Finding)
		fate, _ := s.fateOf(p, now, e.InBaseline)
		if e.Finding.Category != driver.CategoryInternal && e.Withheld != (fate != planned) || now.IsDormant() != e.Finding.IsDormant() {
			return false
		}
		if !e.Withheld && (r.Shared != s.shared[p.Module.Path] || !now.PlansLike(e.Finding.Finding)) {
			return false
		}
	}
	return !s.lacksChanges(r)
}

// lacksChanges reports whether the fixes' edits are wanted, and the record, being from the cache, has none.
func (s *Scanner) lacksChanges(r *record) bool {
	for _, e := range r.Entries {
		if len(e.Finding.Fixes) > 0 && e.Finding.Fixes[0].Change == nil {
			return !s.cfg.NoChanges
		}
	}
	return false
}
