package scan

import (
	"context"
	"maps"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/driver"
)

// A Session analyses one package again and again, as an editor changes it.
// It holds the types and facts of the dependencies.
type Session struct {
	first  *Scanner
	target *load.Package
	facts  *factStore
}

// Keep is Run for one package, which was listed with load.Config.Keep. The session is
// nil if the go command found fault with the package: only it can tell when that is mended.
func Keep(ctx context.Context, g *load.Graph, cfg Config) (*Session, *Result, error) {
	named := g.Named()
	if len(named) != 1 || len(named[0].Errors) > 0 {
		result, err := Run(ctx, g, cfg)
		return nil, result, err
	}
	s := &Session{newScanner(g, cfg, openMemory(g, cfg)), named[0], new(factStore)}
	defer s.first.Close()
	if err := s.first.roundInto(ctx, s.facts, map[*load.Package]bool{s.target: true}); err != nil {
		return nil, nil, err
	}
	return s, s.first.result(), nil
}

// SetElsewhere replaces [Config.Elsewhere].
func (s *Session) SetElsewhere(shares map[string]driver.Share) { s.first.cfg.Elsewhere = shares }

// Again analyses the package with other overlay contents, on the terms of [load.Graph.Recheck].
func (s *Session) Again(contents map[string][]byte) *Result {
	g, unit := s.first.graph.Recheck(s.target, contents)
	again := newScanner(g, s.first.cfg, &memory{digests: s.first.memory.digests})
	maps.Copy(again.blocker, s.first.blocker)
	if !again.blocked(unit.Package) {
		facts := &factStore{facts: maps.Clone(s.facts.facts)}
		again.noteFailure(unit, again.analyseNamed(&run{graph: g, unit: unit, facts: facts, results: map[*analysis.Analyzer]any{}}))
	}
	return again.result()
}
