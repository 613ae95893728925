package scan

import (
	"go/token"
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/driver"
)

// join returns what the named packages show together, with those elsewhere.
func (s *Scanner) join() *driver.Module {
	shares := map[string]driver.Share{}
	for p, r := range s.records {
		if s.blocker[p] == nil {
			shares[p.Path] = r.Result.Share
		}
	}
	return s.newModule(s.cfg.Elsewhere, shares)
}

// moduleFor returns what is known while p is planned. Until all named packages
// are analysed that leaves the others out, which most often comes to the same.
func (s *Scanner) moduleFor(p *load.Package, own driver.Share) *driver.Module {
	if s.module != nil {
		return s.module
	}
	elsewhere := s.cfg.Elsewhere
	if len(s.files) > len(p.Files) {
		elsewhere = nil // joining the module for each of many packages would take quadratic time
	}
	return s.newModule(elsewhere, map[string]driver.Share{p.Path: own})
}

func (s *Scanner) newModule(elsewhere, named map[string]driver.Share) *driver.Module {
	byPath := map[string]driver.Share{}
	maps.Copy(byPath, elsewhere)
	maps.Copy(byPath, named)
	var shares []driver.Share
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		shares = append(shares, byPath[path])
	}
	return driver.NewModule(shares, slices.Concat(s.cfg.Confine, s.cfg.ConfineIfPresent), s.fileNamed)
}

// fileNamed adds a file of a named package to the file set, where a cached package's may be missing or cut down.
func (s *Scanner) fileNamed(name string) *token.File {
	if f := s.files[name]; f != nil {
		return addFile(s.graph.Fset, f)
	}
	return nil
}

// checkRoots reports a name in the Config that is no root's. A package with errors may hold any.
func (s *Scanner) checkRoots() error {
	names := slices.Concat(s.cfg.Only, slices.DeleteFunc(slices.Clone(s.cfg.Confine), func(name string) bool { return name == roots.All }))
	if len(names) == 0 || len(s.blocker) > 0 {
		return nil
	}
	reported := map[roots.Node]bool{}
	for _, r := range s.records {
		for _, e := range r.Entries {
			if f := s.ranked(e.Finding); f.Root != "" && !f.IsDormant() {
				reported[f.Own.Use.Root] = true
			}
		}
	}
	return s.module.Check(names, slices.Sorted(maps.Keys(reported)))
}

// ranked returns a copy of a finding, with the level and the verdict that it has among all the named packages.
func (s *Scanner) ranked(f *Finding) *Finding {
	f = f.clone()
	if s.module != nil {
		s.module.Apply(f.Finding)
	}
	return f
}
