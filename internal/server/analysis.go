package server

import (
	"bytes"
	"context"
	"maps"
	"os"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/protect"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A snapshot is all that one analysis depends on, apart from the disk.
type snapshot struct {
	view
	*setup
	at     moment
	dir    string // of the module
	shares map[string]driver.Share
}

func (m *module) snapshot(ctx context.Context) (*snapshot, error) {
	m.s.mu.Lock()
	snap := &snapshot{view{maps.Clone(m.s.buffers), m.s.client}, m.setup, m.now, m.dir, m.shares}
	m.s.mu.Unlock()
	if snap.setup != nil {
		return snap, nil
	}
	var err error
	if snap.setup, err = m.readSetup(ctx); err != nil {
		return nil, err
	}
	m.s.mu.Lock()
	defer m.s.mu.Unlock()
	if m.setupAt <= snap.at {
		m.setup = snap.setup
	}
	return snap, nil
}

func (snap *snapshot) loadConfig(pattern string) load.Config {
	cfg := load.Config{Dir: snap.dir, Patterns: []string{pattern}, Tags: snap.Tags, Env: snap.env, Overlay: map[string][]byte{}}
	for name, b := range snap.buffers {
		// The go command refuses an overlay in the module cache.
		if !snap.goEnv.owns(name) {
			cfg.Overlay[name] = b.text.Bytes
		}
	}
	return cfg
}

// unsavedOnly is loadConfig without the buffers that are saved, so that their packages can be cached.
func (snap *snapshot) unsavedOnly(pattern string) load.Config {
	cfg := snap.loadConfig(pattern)
	maps.DeleteFunc(cfg.Overlay, func(name string, content []byte) bool {
		saved, err := os.ReadFile(name)
		return err == nil && bytes.Equal(saved, content)
	})
	return cfg
}

// An analysis is what was found in a snapshot.
type analysis struct {
	*snapshot
	*scan.Result
	env   load.Env
	named []*load.Package // analysed or not
	guard *protect.Guard
}

// list returns the packages, and an analysis of them that has no Result yet.
func (m *module) list(ctx context.Context, snap *snapshot, cfg load.Config) (*load.Graph, *analysis, error) {
	g, err := load.List(ctx, cfg)
	if err != nil {
		return nil, nil, err
	}
	m.watchDependencies(g)
	return g, &analysis{snapshot: snap, env: g.Env, named: g.Named(), guard: protect.New(g, snap.Excludes, false)}, nil
}

// scanConfig uses the last scan's shares for the packages that are not named, or are half-typed.
func (a *analysis) scanConfig(host rewrite.Host) scan.Config {
	return scan.Config{
		Analyzers: a.Analyzers, NoGuards: a.NoGuards, Strategy: a.Strategy, Host: host,
		Level: a.Level, Only: a.Only, ConfineIfPresent: a.Confine, Elsewhere: a.shares,
		Excluded: a.Excludes, Baseline: a.known, Protected: a.guard.Source,
	}
}

// sharesAfter returns the share of each package after a scan of the module. A broken one keeps its last.
func (a *analysis) sharesAfter() map[string]driver.Share {
	shares := map[string]driver.Share{}
	maps.Copy(shares, a.shares)
	for _, p := range a.Packages {
		shares[p.Path] = p.Share
	}
	return shares
}

// listModule is list for every package. It forgets the shares of those that have gone.
func (m *module) listModule(ctx context.Context, snap *snapshot, cfg load.Config) (*load.Graph, *analysis, error) {
	g, found, err := m.list(ctx, snap, cfg)
	if err != nil {
		return nil, nil, err
	}
	kept := map[string]driver.Share{}
	for _, p := range found.named {
		if share, ok := snap.shares[p.Path]; ok && len(p.Files) > 0 {
			kept[p.Path] = share
		}
	}
	found.shares = kept
	return g, found, nil
}

// watchDependencies has the packages watched that come from a workspace or a replacement on disk.
func (m *module) watchDependencies(g *load.Graph) {
	m.s.mu.Lock()
	defer m.s.mu.Unlock()
	for _, p := range g.Packages {
		if local := p.Module.Main || p.Module.Replace != nil && p.Module.Replace.Version == ""; local && p.Home != m.dir {
			m.otherDirs[p.Dir], m.otherFiles[p.Module.GoMod] = true, true
		}
	}
}

// A turn is a lock whose wait can be cancelled.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) (done func(), err error) {
	select {
	case t <- struct{}{}:
		return func() { <-t }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
