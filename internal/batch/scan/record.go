package scan

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/ast"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/driver"
)

// A record is all that the analysis of a named package yields, and what it rests on.
// The cache keeps its exported fields.
type record struct {
	// Imports stands for all that the analysis saw of other packages, and
	// Exports for all that their analyses can see of this one. An edit inside
	// a function that changes no fact leaves Exports, and so the importers, as they were.
	Imports, Exports []byte
	// Surroundings stands for the files outside the build that the planner reads.
	Surroundings []byte
	Shared       bool // the planner was told to share helpers

	Facts     namedFacts
	Entries   []entry       // every finding, in source order
	Result    driver.Result // less its Findings
	Generated map[string]bool
	Bases     []int // the position at which each file starts
}

// An entry is a finding, with the level and the verdict that it was planned under.
type entry struct {
	Finding    *Finding
	InBaseline bool
	Withheld   bool // from the planner
}

// analyse makes the record of a named package.
func (s *Scanner) analyse(r *run) (*record, error) {
	p := r.unit.Package
	made := &record{Surroundings: s.surroundings(p), Shared: s.shared[p.Module.Path], Generated: map[string]bool{}}
	sieve, seen := newSieve(&s.cfg, s.graph.Fset, r.unit), map[*driver.Finding]bool{}
	withhold := func(_ *analysis.Pass, f *driver.Finding) bool {
		e := entry{InBaseline: sieve.inBaseline(f), Finding: sieve.identify(f)}
		fate, _ := s.fateOf(p, e.Finding, e.InBaseline)
		e.Withheld = fate != planned
		made.Entries, seen[f] = append(made.Entries, e), true
		return e.Withheld
	}
	if len(r.unit.Syntax) > 0 {
		result, err := r.result(driver.New(driver.Config{
			Analyzers: s.cfg.Analyzers, Strategy: s.cfg.Strategy, Host: s.cfg.Host, Preview: sieve.preview, Known: withhold, Latent: true,
			NoGuards: s.cfg.NoGuards, NoEdits: s.cfg.NoChanges, Wanted: s.wanted(p), Survey: &r.survey,
			Module:       func(own driver.Share) *driver.Module { return s.moduleFor(p, own) },
			ShareHelpers: func(module string) bool { return s.shared[module] },
		}))
		if err != nil {
			return nil, err
		}
		made.Result = *result.(*driver.Result)
	}
	for _, f := range made.Result.Findings {
		if !seen[f] {
			made.Entries = append(made.Entries, entry{Finding: sieve.identify(f)})
		}
	}
	made.Result.Findings = nil
	slices.SortStableFunc(made.Entries, func(a, b entry) int { return cmp.Compare(a.Finding.Pos, b.Finding.Pos) })
	for _, file := range r.unit.Syntax {
		made.Bases = append(made.Bases, int(file.FileStart))
		if ast.IsGenerated(file) {
			made.Generated[s.graph.Fset.File(file.FileStart).Name()] = true
		}
	}
	made.Facts = r.facts.of(r.unit.Types)
	return made, nil
}

// surroundings covers the rest of the package's directory, and those where its module may share helpers.
func (s *Scanner) surroundings(p *load.Package) []byte {
	return slices.Concat(s.graph.DirDigest(p.Dir, p.Files...), s.memory.helpers[p.Home])
}

// importsDigest returns nil while a named import has no record. Any other
// package is analysed only as far as it is needed, so its source must stand for it.
func (s *Scanner) importsDigest(p *load.Package) []byte {
	hash := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
		dep := p.Imports[path]
		digest := s.memory.digests[dep].Deep
		if dep.Named {
			if s.records[dep] == nil {
				return nil
			}
			digest = s.records[dep].Exports
		}
		fmt.Fprintf(hash, "%q %x\n", path, digest)
		if !dep.Named {
			fmt.Fprintf(hash, "%q\n", s.cfg.Elsewhere[dep.Path].Roots.Open)
		}
	}
	return hash.Sum(nil)
}

// ownExports stands for the declarations and facts of a package, and for what it wants to know of its importers.
func ownExports(u *load.Unit, r *record) []byte {
	hash := sha256.New()
	hash.Write(u.DeclarationsDigest())
	// Unlike gob, JSON writes equal maps alike.
	if json.NewEncoder(hash).Encode([]any{r.Facts, slices.Sorted(slices.Values(r.Result.Share.Roots.Open))}) != nil {
		hash.Write([]byte(rand.Text())) // so the importers are analysed again
	}
	return hash.Sum(nil)
}
