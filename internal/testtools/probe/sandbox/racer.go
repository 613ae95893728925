package sandbox

import (
	"cmp"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/rootfix/rootfix/internal/testtools/probe/trace"
)

// raceRounds is the least number of calls, and of swaps, in one race.
const raceRounds = 40

// race calls the program while its name's parent keeps changing between a directory
// and a link to the outside. It returns the evidence of an escape, if any.
func (s *sandbox) race() (string, error) {
	if err := plant(s.root, s.tree, s.layout.tree); err != nil {
		return "", err
	}
	root, err := s.root.OpenRoot(s.layout.boundary)
	if err != nil {
		return "", err
	}
	defer root.Close()

	o, names := s.observer(), []string{"swap/file", "swap/new", "swap/sub"}
	// A program that marks its window loses the race for certain, however it is scheduled.
	for _, name := range names {
		swap(root, false)
		o.call(s.program, &trace.Recording{InWindow: func() { swap(root, true) }}, s.path+"/root", name)
	}

	var (
		swaps atomic.Int64
		stop  atomic.Bool
		racer sync.WaitGroup
	)
	racer.Go(func() {
		for !stop.Load() {
			swap(root, swaps.Add(1)%2 == 0)
			runtime.Gosched()
		}
	})
	for calls := 0; calls < raceRounds || swaps.Load() < raceRounds; calls++ {
		o.call(s.program, new(trace.Recording), s.path+"/root", names[calls%len(names)])
		runtime.Gosched()
	}
	stop.Store(true)
	racer.Wait()

	leak := o.Escape
	err = s.rescan(s.layout.tree)
	o.changes(s.layout.tree, s.tree)
	return cmp.Or(leak, o.Escape), err
}

// swap ignores errors, since the program changes the same files.
func swap(root *os.Root, toLink bool) {
	_ = root.RemoveAll("swap")
	if toLink {
		_ = root.Symlink("../outside", "swap")
		return
	}
	_ = root.Mkdir("swap", 0o755)
	// Opening what the program has put there could block.
	if f, err := root.OpenFile("swap/file", os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		f.Close()
	}
}
