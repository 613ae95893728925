package server

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

// keptLimit is the number of a module's packages whose dependencies stay in memory.
const keptLimit = 4

// A keptPackage is a package that was edited lately, with the types and facts of its dependencies.
type keptPackage struct {
	dir      string
	loadedAt moment
	depDirs  []string
	session  *scan.Session
	last     *analysis
}

type keptPackages struct {
	turn chan struct{}  // a lock whose wait can be cancelled; it is taken before s.mu
	list []*keptPackage // the latest first
}

func newKeptPackages() keptPackages { return keptPackages{turn: make(chan struct{}, 1)} }

// checkPackage brings the findings of one directory up to date.
func (m *module) checkPackage(ctx context.Context, dir string) error {
	start := time.Now()
	found, err := m.analysePackage(ctx, dir)
	if err != nil {
		return err
	}
	reports := found.reports()
	m.unlessCancelled(ctx, func() {
		// After a later edit, another check follows.
		if !slices.Contains(m.queue, dir) {
			m.raise(reports, found.Level)
			m.replaceReports(found, reports, func(name string) bool { return filepath.Dir(name) == dir })
			m.s.trace("checked", dir, start)
		}
	})
	return nil
}

// analysePackage returns the analysis of a directory as it is now, with the findings of every level.
func (m *module) analysePackage(ctx context.Context, dir string) (*analysis, error) {
	select {
	case m.kept.turn <- struct{}{}:
		defer func() { <-m.kept.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	snap, err := m.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	k, edited := m.takeKept(dir)
	switch {
	case k == nil || edited && k.session == nil:
		if k, err = m.loadPackage(ctx, snap, dir); err != nil {
			return nil, err
		}
	case edited:
		k.last = &analysis{snap, k.session.Again(snap.loadConfig(dir).Overlay), k.last.env, k.last.named}
	}
	m.kept.list = slices.Insert(m.kept.list, 0, k)
	m.kept.list = slices.Delete(m.kept.list, min(keptLimit, len(m.kept.list)), len(m.kept.list))
	// Reopening a file gives the same text a new version.
	return &analysis{snap, k.last.Result, k.last.env, k.last.named}, nil
}

// takeKept drops the packages that must be loaded anew, and takes that of dir from the rest.
func (m *module) takeKept(dir string) (k *keptPackage, edited bool) {
	m.s.mu.Lock()
	defer m.s.mu.Unlock()
	m.kept.list = slices.DeleteFunc(m.kept.list, func(other *keptPackage) bool {
		since := func(dir string) bool { return m.editedAt[dir] > other.loadedAt }
		if m.setupAt > other.loadedAt || m.relistAt[other.dir] > other.loadedAt || slices.ContainsFunc(other.depDirs, since) {
			return true
		}
		if other.dir == dir {
			k, edited = other, m.editedAt[dir] > other.last.at
		}
		return other.dir == dir
	})
	return k, edited
}

func (m *module) loadPackage(ctx context.Context, snap *snapshot, dir string) (*keptPackage, error) {
	loading := snap.loadConfig(dir)
	loading.Keep = true
	g, err := load.List(ctx, loading)
	if err != nil {
		return nil, err
	}
	m.watchDependencies(g)
	k := &keptPackage{dir: dir, loadedAt: snap.at}
	for _, p := range g.Packages {
		if !p.Named && !p.Standard {
			k.depDirs = append(k.depDirs, p.Dir)
		}
	}
	cfg := snap.scanConfig(g, m.s.client.host())
	cfg.Level = rule.Low // a caller in another package may raise a finding
	session, result, err := scan.Keep(ctx, g, cfg)
	k.session, k.last = session, &analysis{snap, result, g.Env, g.Named()}
	return k, err
}
