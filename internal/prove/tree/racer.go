package tree

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Racer keeps changing a directory into a link and back, to get in between a check and its call.
type Racer struct {
	Root   *os.Root // the parent of the directory
	Name   string
	Target string // of the link
	File   string // is made in the directory
	// Pause is how long each state lasts. A racer that sleeps also gets its turn on a busy machine.
	Pause time.Duration

	swaps atomic.Int64
}

// Start swaps until stop is called.
func (r *Racer) Start() (stop func()) {
	var (
		stopped atomic.Bool
		running sync.WaitGroup
	)
	running.Go(func() {
		for !stopped.Load() {
			r.Swap(r.swaps.Add(1)%2 == 0)
			time.Sleep(r.Pause)
			runtime.Gosched()
		}
	})
	return func() {
		stopped.Store(true)
		running.Wait()
	}
}

// Swaps counts the swaps since Start.
func (r *Racer) Swaps() int { return int(r.swaps.Load()) }

// Swap puts the link or the directory in place. It ignores errors, since the program changes the same files.
func (r *Racer) Swap(toLink bool) {
	_ = r.Root.RemoveAll(r.Name)
	if toLink {
		_ = r.Root.Symlink(r.Target, r.Name)
		return
	}
	_ = r.Root.Mkdir(r.Name, 0o755)
	// Opening what the program has put there could block.
	if f, err := r.Root.OpenFile(r.Name+"/"+r.File, os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		f.Close()
	}
}
