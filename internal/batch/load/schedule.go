package load

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
)

// A task is the check of a package, or its visit.
type task struct {
	work       func()
	urgency    int
	waitingFor int
	holds      int // 1 for a check, which keeps syntax in memory, and -1 for a visit, which frees it
	next       []*task
}

func (t *task) follow(earlier *task) {
	earlier.next = append(earlier.next, t)
	t.waitingFor++
}

// inOrder checks each package after its imports, and visits it after theirs.
// A check does not wait for visits, so even one chain of packages uses two cores.
// If ctx ends it returns at once, without waiting for the work under way.
func inOrder(ctx context.Context, packages []*Package, check func(*Package) *Unit, visit func(*Unit)) error {
	chain := map[*Package]int{} // the bytes in the longest chain of source that a package heads
	for _, p := range slices.Backward(packages) {
		chain[p] += p.size()
		for _, dep := range p.Imports {
			chain[dep] = max(chain[dep], chain[p])
		}
	}
	var tasks []*task
	checks, visits := map[*Package]*task{}, map[*Package]*task{}
	for _, p := range packages {
		var u *Unit
		// The longest chain starts first, so that the cores stay busy to the end.
		checks[p] = &task{work: func() { u = check(p) }, urgency: chain[p], holds: 1}
		// A visit goes before any check, since it frees the package's syntax.
		visits[p] = &task{work: func() { visit(u); u = nil }, urgency: math.MaxInt/2 + chain[p], holds: -1}
		visits[p].follow(checks[p])
		for _, dep := range p.Imports {
			checks[p].follow(checks[dep])
			visits[p].follow(visits[dep])
		}
		tasks = append(tasks, checks[p], visits[p])
	}
	return runTasks(ctx, tasks)
}

// runTasks runs the tasks on every core, starting with the most urgent of those that are ready.
func runTasks(ctx context.Context, tasks []*task) error {
	var ready []*task // the most urgent last
	enqueue := func(t *task) {
		i, _ := slices.BinarySearchFunc(ready, t, func(a, b *task) int { return cmp.Compare(a.urgency, b.urgency) })
		ready = slices.Insert(ready, i, t)
	}
	for _, t := range tasks {
		if t.waitingFor == 0 {
			enqueue(t)
		}
	}

	finished, idle := make(chan *task, len(tasks)), runtime.GOMAXPROCS(0)
	// Checks must not run far ahead of a slow visit. The earliest package that is held can always be visited, so this never blocks for good.
	room := idle + 1
	for range tasks {
		for ; idle > 0 && len(ready) > 0 && ready[len(ready)-1].holds <= room; idle-- {
			t := ready[len(ready)-1]
			ready, room = ready[:len(ready)-1], room-max(t.holds, 0)
			go func() {
				t.work()
				finished <- t
			}()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case done := <-finished:
			idle, room = idle+1, room-min(done.holds, 0)
			for _, t := range done.next {
				if t.waitingFor--; t.waitingFor == 0 {
					enqueue(t)
				}
			}
		}
	}
	return nil
}

// size is the number of bytes that are to be parsed.
func (p *Package) size() (size int) {
	for _, f := range p.Files {
		size += len(f.text)
	}
	return size
}
