package server

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// keptLimit is the number of a module's packages whose dependencies stay in memory.
const keptLimit = 4

// A keptPackage is a package that was edited lately, with the types and facts of its dependencies.
type keptPackage struct {
	dir      string
	loadedAt moment
	depDirs  []string
	session  *scan.Session
	last     analysis
}

type keptPackages struct {
	turn turn           // taken before s.mu
	list []*keptPackage // the latest first
}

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
			m.traces.restore(reports)
			m.replaceReports(found, reports, func(name string) bool { return filepath.Dir(name) == dir })
			m.s.trace("checked", dir, start)
		}
	})
	return nil
}

// analysePackage returns the analysis of a directory as it is now.
func (m *module) analysePackage(ctx context.Context, dir string) (*analysis, error) {
	done, err := m.kept.turn.take(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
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
		k.session.SetElsewhere(snap.shares)
		k.last.Result = k.session.Again(snap.loadConfig(dir).Overlay)
	}
	m.kept.list = slices.Insert(m.kept.list, 0, k)
	m.kept.list = slices.Delete(m.kept.list, min(keptLimit, len(m.kept.list)), len(m.kept.list))
	k.last.snapshot = snap // even with no edit: reopening a file gives the same text a new version
	found := k.last
	return &found, nil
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
			k, edited = other, max(m.editedAt[dir], m.sharesAt) > other.last.at
		}
		return other.dir == dir
	})
	return k, edited
}

func (m *module) loadPackage(ctx context.Context, snap *snapshot, dir string) (*keptPackage, error) {
	loading := snap.loadConfig(dir)
	loading.Keep = true
	g, found, err := m.list(ctx, snap, loading)
	if err != nil {
		return nil, err
	}
	k := &keptPackage{dir: dir, loadedAt: snap.at, last: *found}
	for _, p := range g.Packages {
		if !p.Named && !p.Standard {
			k.depDirs = append(k.depDirs, p.Dir)
		}
	}
	k.session, k.last.Result, err = scan.Keep(ctx, g, found.scanConfig(rewrite.Server))
	return k, err
}
