// Package scan runs rootfix's analyzers over a loaded package graph.
package scan

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/baseline"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Config says what to look for.
type Config struct {
	Analyzers []string
	Strategy  rewrite.Strategy
	Host      rewrite.Host
	// Level is the lowest level that is reported and fixed.
	Level rule.Level
	// Excluded, if set, reports whether the findings of a file are left out.
	Excluded func(filename string) bool
	// Baseline, if set, holds findings to leave out.
	Baseline *baseline.Baseline
	// Protected, if set, says why a file must not be rewritten, or returns "".
	// It and Progress are called from several goroutines.
	Protected func(*load.Package, *load.File) string
	Progress  func(done, total int)
}

// A Result is what a scan found.
type Result struct {
	Fset     *token.FileSet
	Packages []*Package // the named ones that were analysed, by path
	Failures []Failure  // by path

	sources map[string][]byte
}

// A Package is an analysed package.
type Package struct {
	*load.Package
	Findings  []*Finding // in source order
	Idle      []token.Pos
	Known     int             // findings that the baseline holds
	Below     int             // findings below the level
	Generated map[string]bool // by file name
}

// A Finding is a finding with what identifies it across runs.
type Finding struct {
	*check.Finding
	Key        baseline.Key
	Occurrence int // counts earlier findings with the same Key, known ones included
}

// A Failure is a package that could not be analysed.
type Failure struct {
	Path   string
	Errors []load.Error
}

// Source returns the analysed bytes of a file of a named package, or nil.
func (r *Result) Source(filename string) []byte { return r.sources[filename] }

// Position returns where pos is in the file itself, whatever //line directives say.
func (r *Result) Position(pos token.Pos) token.Position { return r.Fset.PositionFor(pos, false) }

// A scanner is the state that the packages of one scan share.
type scanner struct {
	Config
	graph    *load.Graph
	analyzer *analysis.Analyzer
	facts    factStore
	memory   *memory

	mu      sync.Mutex
	result  *Result
	gates   map[*types.Package]*gate
	blocker map[*load.Package]*load.Package // the broken package that each one is or depends on
}

// Run analyses the named packages of g. Its error is ctx's.
func Run(ctx context.Context, g *load.Graph, cfg Config) (*Result, error) {
	s := &scanner{
		Config: cfg, graph: g, memory: recall(g),
		result:  &Result{Fset: g.Fset, sources: map[string][]byte{}},
		gates:   map[*types.Package]*gate{},
		blocker: map[*load.Package]*load.Package{},
	}
	s.analyzer = check.New(check.Config{Analyzers: cfg.Analyzers, Strategy: cfg.Strategy, Host: cfg.Host, Known: s.withhold})
	defer s.memory.close()
	done, total := 0, len(g.Named())
	whole := func(p *load.Package) bool { return analysed(p) && !s.memory.knows(p) }
	err := g.Check(ctx, whole, func(u *load.Unit) {
		s.visit(u)
		if u.Named && cfg.Progress != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			done++
			cfg.Progress(done, total)
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(s.result.Packages, func(a, b *Package) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortFunc(s.result.Failures, func(a, b Failure) int { return cmp.Compare(a.Path, b.Path) })
	return s.result, nil
}

// analysed reports whether the model looks at p. Such a package is needed
// whole: what a field or variable can hold depends on every store to it.
func analysed(p *load.Package) bool {
	return p.Named || !p.Standard || !model.InStandardTree(p.Path)
}

func (s *scanner) visit(u *load.Unit) {
	if s.blocked(u.Package) {
		return
	}
	r := &run{graph: s.graph, unit: u, facts: &s.facts, results: map[*analysis.Analyzer]any{}}
	var err error
	switch {
	case u.Named:
		err = s.analyse(r)
	case s.memory.knows(u.Package):
		s.memory.restore(u, &s.facts)
	case u.Info != nil:
		if err = r.exportFacts(s.analyzer); err == nil {
			s.memory.learn(u, &s.facts)
		}
	}
	if err != nil {
		u.Errors = []load.Error{{Message: err.Error()}}
		s.blocked(u.Package)
	}
}

// blocked reports whether p or one of its dependencies is broken, and records the failure.
func (s *scanner) blocked(p *load.Package) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
		if broken := s.blocker[p.Imports[path]]; broken != nil {
			s.blocker[p] = broken
			if p.Named {
				// Its own errors probably follow from the other's.
				cause := load.Error{Message: fmt.Sprintf("not analysed: it depends on %s, which has errors", broken.Path)}
				s.result.Failures = append(s.result.Failures, Failure{p.Path, []load.Error{cause}})
			}
			return true
		}
	}
	if len(p.Errors) > 0 {
		s.blocker[p] = p
		s.result.Failures = append(s.result.Failures, Failure{p.Path, p.Errors})
	}
	return len(p.Errors) > 0
}

func (s *scanner) analyse(r *run) error {
	gate := newGate(&s.Config, s.graph.Fset, r.unit)
	found := new(check.Result)
	if len(r.unit.Syntax) > 0 {
		s.mu.Lock()
		s.gates[r.unit.Types] = gate
		s.mu.Unlock()
		result, err := r.result(s.analyzer)
		s.mu.Lock()
		delete(s.gates, r.unit.Types)
		s.mu.Unlock()
		if err != nil {
			return err
		}
		found = result.(*check.Result)
	}
	p := gate.finish(found)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.result.Packages = append(s.result.Packages, p)
	for _, f := range p.Files {
		s.result.sources[f.Name] = f.Content
	}
	return nil
}

// withhold reports whether a finding must be kept from the planning of fixes.
func (s *scanner) withhold(pass *analysis.Pass, f *check.Finding) bool {
	s.mu.Lock()
	gate := s.gates[pass.Pkg]
	s.mu.Unlock()
	return gate.withhold(f)
}
