// Package lock keeps two runs from fixing one module at once. The system holds
// the locks for the process, so one that is killed leaves none behind.
package lock

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const retryDelay = 50 * time.Millisecond

// Dirs locks the directories. It calls waiting before it waits for one.
func Dirs(ctx context.Context, dirs []string, waiting func(dir string)) (unlock func(), err error) {
	// Taken in one order by every run, however it spells them, the locks cannot deadlock.
	var real []string
	for _, dir := range dirs {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return nil, err
		}
		real = append(real, resolved)
	}
	slices.Sort(real)

	var held []*flock.Flock
	unlock = func() {
		for _, l := range held {
			l.Close()
		}
	}
	for _, dir := range slices.Compact(real) {
		l := lockOf(dir)
		free, err := l.TryLock()
		if err == nil && !free {
			waiting(dir)
			_, err = l.TryLockContext(ctx, retryDelay)
		}
		if err != nil {
			unlock()
			return nil, fmt.Errorf("locking %s: %w", dir, err)
		}
		held = append(held, l)
	}
	return unlock, nil
}
