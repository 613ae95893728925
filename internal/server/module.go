package server

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/config"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/server/protocol"
)

// pause is how long the files must rest before the whole module is scanned.
const pause = 500 * time.Millisecond

// A moment orders the changes that a module has seen.
type moment int

// A module is the unit of settings and of analysis. One goroutine keeps its findings up to date.
type module struct {
	s    *server
	dir  string
	stop context.CancelFunc
	wake chan struct{}
	// scanned is closed once the first scan has ended, and with it the verdicts are the module's.
	scanned      chan struct{}
	endFirstScan func()

	// These are guarded by s.mu.
	now        moment
	setupAt    moment            // the last change to go.mod, the settings or the like
	editedAt   map[string]moment // by directory, the last change to a source file
	relistAt   map[string]moment // by directory, the last change that the go command must see
	setup      *setup            // nil until it is read
	queue      []string          // the directories to check
	stale      bool              // the last scan of the module is out of date
	cancelScan context.CancelFunc
	otherDirs  map[string]bool // of the user's packages outside dir that it imports
	otherFiles map[string]bool // that settings come from
	reports    map[string]*report
	traces     traces
	shares     map[string]driver.Share // what each package shows of levels and verdicts, by import path; replaced, never changed
	sharesAt   moment
	faulty     string // the settings file that shows an error

	kept keptPackages

	diskMu sync.Mutex // guards stamps, and is taken before s.mu
	stamps stamps
}

func startModule(s *server, dir string) *module {
	ctx, stop := context.WithCancel(s.ctx)
	m := &module{
		s: s, dir: dir, stop: stop, wake: make(chan struct{}, 1), scanned: make(chan struct{}), kept: keptPackages{turn: newTurn()},
		stale: true, cancelScan: func() {},
		editedAt: map[string]moment{}, relistAt: map[string]moment{},
		otherDirs: map[string]bool{}, otherFiles: map[string]bool{},
		reports: map[string]*report{}, traces: traces{},
	}
	s.working.Go(func() { poll(ctx, m.lookAtDisk) })
	m.endFirstScan = sync.OnceFunc(func() { close(m.scanned) })
	s.working.Go(func() {
		defer m.endFirstScan()
		m.lookAtDisk()
		m.run(ctx)
	})
	return m
}

// sourceChanged notes a change to a Go file of any module.
func (m *module) sourceChanged(name string, relist bool) {
	dir := filepath.Dir(name)
	// Until a scan has ended, it is not known which other directories matter.
	matters := within(m.dir, dir) || m.otherDirs[dir] || m.stale
	m.now++
	m.editedAt[dir] = m.now
	if relist {
		m.relistAt[dir] = m.now
	}
	if matters && !isTest(name) {
		m.outdate()
	}
}

func (m *module) setupChanged() {
	m.now++
	m.setupAt, m.setup = m.now, nil
	m.outdate()
}

func (m *module) outdate() {
	m.stale = true
	m.cancelScan()
	signal(m.wake)
}

// enqueue asks for the package in a directory to be checked.
func (m *module) enqueue(dir string) {
	if !slices.Contains(m.queue, dir) {
		m.queue = append(m.queue, dir)
	}
	signal(m.wake)
}

func (m *module) run(ctx context.Context) {
	for ctx.Err() == nil {
		if dir, ok := m.dequeue(); ok {
			m.tell(ctx, survive(func() error { return m.checkPackage(ctx, dir) }))
			continue
		}
		select {
		case <-ctx.Done():
		case <-m.wake:
		case <-m.afterPause():
			m.tell(ctx, survive(func() error { return m.scanModule(ctx) }))
		}
	}
}

func (m *module) dequeue() (dir string, ok bool) {
	m.s.mu.Lock()
	defer m.s.mu.Unlock()
	if len(m.queue) == 0 {
		return "", false
	}
	dir, m.queue = m.queue[0], m.queue[1:]
	return dir, true
}

// afterPause returns a channel that never delivers if no scan is due.
func (m *module) afterPause() <-chan time.Time {
	m.s.mu.Lock()
	defer m.s.mu.Unlock()
	if !m.stale {
		return nil
	}
	return time.After(pause)
}

// tell says why the module could not be analysed.
func (m *module) tell(ctx context.Context, err error) {
	if errors.Is(err, context.Canceled) {
		return
	}
	fault, _ := errors.AsType[*config.Error](err)
	m.unlessCancelled(ctx, func() { m.showFault(fault) })
	switch {
	case err == nil:
		m.s.outbox.settle(m.dir)
	case errors.Is(err, errNotTheUsers):
		m.s.outbox.log(m.dir, "%s is not analysed: %v", m.dir, err)
	default:
		m.s.outbox.show(protocol.Error, m.dir, "%s is not analysed: %v", m.dir, err)
	}
}

// scanModule brings every finding of the module up to date. A change cancels it, and asks for another.
func (m *module) scanModule(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m.s.mu.Lock()
	m.cancelScan = cancel
	m.s.mu.Unlock()
	// A scan that fails is not tried again until something changes.
	defer m.unlessCancelled(ctx, func() {
		m.stale = false
		m.endFirstScan()
	})

	done, err := m.s.scanning.take(ctx)
	if err != nil {
		return err
	}
	defer done()
	start := time.Now()
	snap, err := m.snapshot(ctx)
	if err != nil {
		return err
	}
	g, found, err := m.listModule(ctx, snap, snap.unsavedOnly("./..."))
	if err != nil {
		return err
	}
	if found.Result, err = m.scanAll(ctx, g, found); err != nil {
		return err
	}
	reports := found.reports()
	m.unlessCancelled(ctx, func() {
		m.now++
		m.traces, m.shares, m.sharesAt = tracesOf(reports), found.sharesAfter(), m.now
		m.replaceReports(found, reports, func(string) bool { return true })
		m.s.trace("scanned", m.dir, start)
	})
	return nil
}

// scanAll only warns of an unknown root to confine, since the user may be renaming it.
func (m *module) scanAll(ctx context.Context, g *load.Graph, found *analysis) (*scan.Result, error) {
	cfg := found.scanConfig(rewrite.Server)
	cfg.NoChanges = true // a fix is planned again when it is asked for
	strict := cfg
	strict.Confine, strict.ConfineIfPresent = cfg.ConfineIfPresent, nil
	result, err := scan.Run(ctx, g, strict)
	topic := "confine in " + m.dir
	if unknown, ok := errors.AsType[*roots.UnknownError](err); ok && slices.Contains(strict.Confine, unknown.Name) {
		m.s.outbox.show(protocol.Warning, topic, "%s: %v", topic, unknown)
		return scan.Run(ctx, g, cfg)
	}
	return result, err
}

// unlessCancelled runs update under the lock. Changes cancel under it too, so none can come between.
func (m *module) unlessCancelled(ctx context.Context, update func()) {
	m.s.mu.Lock()
	defer m.s.mu.Unlock()
	if ctx.Err() == nil {
		update()
	}
}
