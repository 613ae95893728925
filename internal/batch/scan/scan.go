// Package scan runs rootfix's analyzers over a loaded package graph. It
// analyses only the packages whose results the cache does not hold.
package scan

import (
	"bytes"
	"context"
	"math/big"
	"sync"

	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/baseline"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Config says what to look for. Its functions are called from several goroutines.
type Config struct {
	Analyzers []string
	NoGuards  bool // as in [driver.Config]
	Strategy  rewrite.Strategy
	Host      rewrite.Host
	// NoChanges allows a fix to come without its Change, and so from the cache.
	NoChanges bool
	// Level is the lowest level that is reported and fixed.
	Level rule.Level
	// Only, if set, names the roots whose findings are reported and fixed.
	Only []string
	// Confine names the roots to confine whatever their verdicts, or holds [roots.All].
	// So does ConfineIfPresent, in which a root that these packages lack is no error.
	Confine, ConfineIfPresent []string
	// Elsewhere holds the shares of the module's other packages by import path, as an earlier scan gave them.
	Elsewhere map[string]driver.Share
	// Excluded, if set, reports whether the findings of a file are left out.
	Excluded func(filename string) bool
	// Baseline, if set, holds findings to leave out.
	Baseline *baseline.Baseline
	// Protected, if set, says why a file must not be rewritten, or returns "".
	Protected func(*load.Package, *load.File) string
	Progress  func(done, total int)
}

// A Choice steers the planning of fixes.
type Choice struct {
	Withheld map[ID]string   // findings to leave without a fix, and why
	Shared   map[string]bool // the modules that keep their helpers in one package
}

// A Scanner holds the results for one graph, so that fixes can be planned
// again at the cost of only the packages concerned.
type Scanner struct {
	cfg    Config
	graph  *load.Graph
	files  map[string]*load.File // of the named packages
	memory *memory

	withheld map[ID]string
	shared   map[string]bool
	module   *driver.Module // nil until every package has a record

	mu       sync.Mutex                      // guards the rest during a round
	recalled map[*load.Package]*record       // from the cache, and not yet known to hold
	records  map[*load.Package]*record       // known to hold
	facts    map[*load.Package]namedFacts    // of the dependencies that were analysed, now or before
	blocker  map[*load.Package]*load.Package // the broken package that each one is or depends on
	held     []heldRun
	wants    wants
}

// Run analyses the named packages of g. Its error is as for [Scanner.Scan].
func Run(ctx context.Context, g *load.Graph, cfg Config) (*Result, error) {
	s := New(g, cfg)
	defer s.Close()
	return s.Scan(ctx, Choice{})
}

func newScanner(g *load.Graph, cfg Config, m *memory) *Scanner {
	s := &Scanner{
		cfg: cfg, graph: g, files: map[string]*load.File{}, memory: m,
		recalled: map[*load.Package]*record{}, records: map[*load.Package]*record{},
		facts: map[*load.Package]namedFacts{}, blocker: map[*load.Package]*load.Package{},
		wants: wants{map[string]int{}, map[*load.Package]*big.Int{}},
	}
	for _, p := range g.Named() {
		for _, f := range p.Files {
			s.files[f.Name] = f
		}
	}
	return s
}

// New reads the packages, and what the cache holds about them.
func New(g *load.Graph, cfg Config) *Scanner {
	s := newScanner(g, cfg, openMemory(g, cfg))
	inParallel(g.Named(), func(p *load.Package) {
		r := s.memory.record(g.Fset, p)
		if r != nil && bytes.Equal(r.Surroundings, s.surroundings(p)) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.recalled[p] = r
		}
	})
	return s
}

// Close releases the cache.
func (s *Scanner) Close() { s.memory.close() }

// Scan returns the findings, with fixes planned as chosen. Its error is ctx's or
// a [*roots.UnknownError], and after one the Scanner must not be used again.
func (s *Scanner) Scan(ctx context.Context, choice Choice) (*Result, error) {
	s.withheld, s.shared = choice.Withheld, choice.Shared
	// The first round bets that an edit leaves its importers' records good. The second takes all that is left.
	for _, hopeful := range []bool{true, false} {
		s.confirm()
		if err := s.round(ctx, s.stale(hopeful)); err != nil {
			return nil, err
		}
	}
	s.confirm()
	// Only now are all callers known, and with them the levels and verdicts that decide what is fixed.
	if s.module == nil {
		s.module = s.join()
		if err := s.checkRoots(); err != nil {
			return nil, err
		}
		s.replanHeld()
	}
	again := map[*load.Package]bool{}
	for p, r := range s.records {
		if s.blocker[p] == nil && !s.plannedAsWanted(p, r) {
			again[p] = true
		}
	}
	if err := s.round(ctx, again); err != nil {
		return nil, err
	}
	return s.result(), ctx.Err()
}

// confirm keeps or drops each recalled record whose imports are settled.
func (s *Scanner) confirm() {
	for _, p := range s.graph.Packages {
		r := s.recalled[p]
		if s.blocked(p) || r == nil || s.records[p] != nil {
			continue
		}
		if imports := s.importsDigest(p); imports != nil {
			if bytes.Equal(imports, r.Imports) {
				s.records[p] = r
			}
			delete(s.recalled, p)
		}
	}
}

// stale returns the packages to analyse next. A hopeful round leaves out
// those whose recalled record may yet hold, unless their facts are needed.
func (s *Scanner) stale(hopeful bool) map[*load.Package]bool {
	targets, needed := map[*load.Package]bool{}, map[*load.Package]bool{}
	for i := len(s.graph.Packages) - 1; i >= 0; i-- {
		p := s.graph.Packages[i]
		switch r, recalled := s.records[p], s.recalled[p]; {
		case !p.Named || s.blocker[p] != nil:
		case r != nil && !s.lacksChanges(r):
		case r == nil && recalled != nil && hopeful && !needed[p] && !s.lacksChanges(recalled):
		default:
			targets[p], needed[p] = true, true
		}
		for _, dep := range p.Imports {
			needed[dep] = needed[dep] || needed[p]
		}
	}
	return targets
}

// analysed reports whether the model looks at p. Such a package is needed
// whole: what a field or variable can hold depends on every store to it.
func analysed(p *load.Package) bool {
	return p.Named || !p.Standard || !index.InStandardTree(p.Path)
}
