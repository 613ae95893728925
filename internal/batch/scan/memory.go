package scan

import (
	"crypto/sha256"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/cache"
	"github.com/rootfix/rootfix/internal/batch/load"
)

// A memory is the cache, as one scan sees it. It holds the records of named
// packages, and the facts of the other packages.
type memory struct {
	cache    *cache.Cache // nil if it cannot be opened
	digests  map[*load.Package]load.Digest
	helpers  map[string][]byte // by module directory, a digest of its shared helpers
	settings []byte            // a digest of the part of Config that plannedAsWanted does not test
	// partial holds the packages that depend on one of the user's that is not named. A run on some packages
	// scans the whole module first, and the two records of such a package must not replace each other.
	partial map[*load.Package]bool
}

func openMemory(g *load.Graph, cfg Config) *memory {
	opened := make(chan *cache.Cache)
	go func() {
		c, _ := cache.Open(g.Env.GOCACHE) // the cache only saves time
		opened <- c
	}()
	settings := sha256.New()
	fmt.Fprintf(settings, "%t %q %t %q %d\n", cfg.Analyzers == nil, cfg.Analyzers, cfg.NoGuards, cfg.Strategy, cfg.Host)
	if cfg.Baseline != nil {
		settings.Write(cfg.Baseline.Format())
	}
	helpers := map[string][]byte{}
	for _, home := range g.Homes() {
		helpers[home] = g.DirDigest(filepath.Join(home, "internal", "rooted"))
	}
	partial := map[*load.Package]bool{}
	for _, p := range g.Packages {
		for _, dep := range p.Imports {
			partial[p] = partial[p] || partial[dep] || dep.Module.Main && !dep.Named
		}
	}
	return &memory{digests: g.Digests(analysed), helpers: helpers, settings: settings.Sum(nil), partial: partial, cache: <-opened}
}

func (m *memory) close() {
	if m.cache != nil {
		m.cache.Close()
	}
}

// factsKey has the directory, since a fact may name a file.
func (m *memory) factsKey(p *load.Package) cache.Key {
	return cache.Key{Kind: cache.Facts, Text: fmt.Sprintf("%x %q", m.digests[p].Deep, p.Dir)}
}

// facts returns those of a dependency, or nil if they are not known.
func (m *memory) facts(p *load.Package) namedFacts {
	facts := namedFacts{}
	if m.cache == nil || !m.cache.Get(m.factsKey(p), &facts) {
		return nil
	}
	return facts
}

func (m *memory) keepFacts(p *load.Package, facts namedFacts) {
	switch {
	case m.cache == nil:
	case len(facts) == 0:
		m.cache.Put(m.factsKey(p), nil)
	default:
		m.cache.Put(m.factsKey(p), facts)
	}
}

// recordKey leaves out the imports: what counts of them is known only once they are analysed.
func (m *memory) recordKey(p *load.Package) cache.Key {
	return cache.Key{Kind: cache.Results, Text: fmt.Sprintf("%x %x %q %q %t", m.digests[p].Own, m.settings, p.Dir, p.Home, m.partial[p])}
}

// record returns the last record made from p's source, or nil. It may rest on other imports.
func (m *memory) record(fset *token.FileSet, p *load.Package) *record {
	r := new(record)
	if m.cache == nil || !m.cache.Get(m.recordKey(p), r) {
		return nil
	}
	r.moveTo(fset, p)
	return r
}

// keepRecord leaves out the changes of fixes, which hold functions, and the steps in other packages, which each scan adds.
func (m *memory) keepRecord(p *load.Package, r *record) {
	stored := *r
	stored.Entries = slices.Clone(r.Entries)
	for i, e := range stored.Entries {
		f := e.Finding.clone()
		f.Fixes, f.Related = slices.Clone(f.Fixes), f.Own.Related
		for j := range f.Fixes {
			f.Fixes[j].Change = nil
		}
		stored.Entries[i].Finding = f
	}
	if m.cache != nil && stored.selfContained(p) {
		m.cache.Put(m.recordKey(p), &stored)
	}
}
