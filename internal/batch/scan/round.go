package scan

import (
	"context"
	"crypto/sha256"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/batch/load"
)

// round analyses the targets, and the dependencies that they reach and whose facts are not known.
func (s *Scanner) round(ctx context.Context, targets map[*load.Package]bool) error {
	return s.roundInto(ctx, new(factStore), targets)
}

func (s *Scanner) roundInto(ctx context.Context, store *factStore, targets map[*load.Package]bool) error {
	if len(targets) == 0 {
		return nil
	}
	known := s.knownFacts(targets)
	done := 0
	whole := func(p *load.Package) bool { return targets[p] || !p.Named && analysed(p) && known[p] == nil }
	return s.graph.CheckOnly(ctx, func(p *load.Package) bool { return targets[p] }, whole, func(u *load.Unit) {
		if s.blocked(u.Package) {
			return
		}
		r := &run{graph: s.graph, unit: u, facts: store, results: map[*analysis.Analyzer]any{}}
		var err error
		switch {
		case targets[u.Package]:
			err = s.analyseNamed(r)
		case u.Info != nil:
			err = s.analyseDependency(r)
		default:
			store.restore(u.Types, known[u.Package])
		}
		s.noteFailure(u, err)
		if targets[u.Package] && s.cfg.Progress != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			done++
			s.cfg.Progress(done, len(targets))
		}
	})
}

// knownFacts returns the facts of the packages below the targets, as far as they are known.
func (s *Scanner) knownFacts(targets map[*load.Package]bool) map[*load.Package]namedFacts {
	var missing []*load.Package
	below := maps.Clone(targets)
	for _, p := range slices.Backward(s.graph.Packages) {
		if !below[p] {
			continue
		}
		for _, dep := range p.Imports {
			below[dep] = true
		}
		if !p.Named && analysed(p) && s.facts[p] == nil {
			missing = append(missing, p)
		}
	}
	inParallel(missing, func(p *load.Package) {
		facts := s.memory.facts(p)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.facts[p] = facts
	})
	known := maps.Clone(s.facts)
	for p, r := range s.records {
		known[p] = r.Facts
	}
	return known
}

func inParallel[T any](items []T, work func(T)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, item := range items {
		group.Go(func() error { work(item); return nil })
	}
	group.Wait()
}

func (s *Scanner) analyseDependency(r *run) error {
	if _, err := r.result(model.Analyzer); err != nil {
		return err
	}
	facts := r.facts.of(r.unit.Types)
	s.memory.keepFacts(r.unit.Package, facts)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.facts[r.unit.Package] = facts
	return nil
}

func (s *Scanner) analyseNamed(r *run) error {
	p := r.unit.Package
	made, err := s.analyse(r)
	if err != nil {
		return err
	}
	s.hold(r, made)
	own := ownExports(r.unit, made)

	s.mu.Lock()
	made.Imports = s.importsDigest(p)
	exports := sha256.Sum256(slices.Concat(own, made.Imports))
	made.Exports = exports[:]
	if earlier := s.records[p]; earlier != nil {
		made.Exports = earlier.Exports // only its plan is new, and its importers rest on this
	}
	s.records[p] = made
	s.mu.Unlock()

	// A plan that was steered is of no use to the next run, and an unsaved file soon changes.
	overlaid := slices.ContainsFunc(p.Files, func(f *load.File) bool { return s.graph.Overlaid(f.Name) })
	if len(s.withheld) == 0 && !made.Shared && !overlaid {
		s.memory.keepRecord(p, made)
	}
	return nil
}

// noteFailure marks a package as broken if its analysis has failed.
func (s *Scanner) noteFailure(u *load.Unit, err error) {
	if err != nil {
		u.Errors = []load.Error{{Message: err.Error()}}
		s.blocked(u.Package)
	}
}

// blocked reports whether p or one of its dependencies is broken, and notes which.
func (s *Scanner) blocked(p *load.Package) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
		if broken := s.blocker[p.Imports[path]]; broken != nil {
			s.blocker[p] = broken
			return true
		}
	}
	if len(p.Errors) > 0 {
		s.blocker[p] = p
	}
	return len(p.Errors) > 0
}
