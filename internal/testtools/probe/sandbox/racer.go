package sandbox

import (
	"cmp"
	"runtime"

	"github.com/rootfix/rootfix/internal/prove/tree"
	"github.com/rootfix/rootfix/internal/testtools/probe/trace"
)

// raceRounds is the least number of calls, and of swaps, in one race.
const raceRounds = 40

// race calls the program while its name's parent keeps changing between a directory
// and a link to the outside. It returns the evidence of an escape, if any.
func (s *sandbox) race() (string, error) {
	if err := tree.Plant(s.root, s.tree, s.layout.tree); err != nil {
		return "", err
	}
	root, err := s.root.OpenRoot(s.layout.boundary)
	if err != nil {
		return "", err
	}
	defer root.Close()

	racer := &tree.Racer{Root: root, Name: "swap", Target: "../outside", File: "file"}
	o, names := s.observer(), []string{"swap/file", "swap/new", "swap/sub"}
	// A program that marks its window loses the race for certain, however it is scheduled.
	for _, name := range names {
		racer.Swap(false)
		o.call(s.program, &trace.Recording{InWindow: func() { racer.Swap(true) }}, s.path+"/root", name)
	}

	stop := racer.Start()
	for calls := 0; calls < raceRounds || racer.Swaps() < raceRounds; calls++ {
		o.call(s.program, new(trace.Recording), s.path+"/root", names[calls%len(names)])
		runtime.Gosched()
	}
	stop()

	leak := o.Escape
	err = s.rescan(s.layout.tree)
	o.changes(s.layout.tree, s.tree)
	return cmp.Or(leak, o.Escape), err
}
