package load

import (
	"cmp"
	"context"
	"runtime"
	"slices"
)

// inOrder calls work for each package after its imports, on every core. Of
// the packages that are ready it starts with the one that heads the longest
// chain of source, so that the cores stay busy to the end.
// If ctx ends it returns at once, without waiting for the work under way.
func inOrder(ctx context.Context, packages []*Package, work func(*Package)) error {
	importers, waitingFor := map[*Package][]*Package{}, map[*Package]int{}
	chain := map[*Package]int{} // in bytes
	for _, p := range slices.Backward(packages) {
		chain[p] += p.size()
		for _, dep := range p.Imports {
			chain[dep] = max(chain[dep], chain[p])
			importers[dep] = append(importers[dep], p)
			waitingFor[p]++
		}
	}
	var ready []*Package // the most urgent last
	enqueue := func(p *Package) {
		i, _ := slices.BinarySearchFunc(ready, p, func(a, b *Package) int { return cmp.Compare(chain[a], chain[b]) })
		ready = slices.Insert(ready, i, p)
	}
	for _, p := range packages {
		if waitingFor[p] == 0 {
			enqueue(p)
		}
	}

	finished, idle := make(chan *Package, len(packages)), runtime.GOMAXPROCS(0)
	for range packages {
		for ; idle > 0 && len(ready) > 0; idle-- {
			p := ready[len(ready)-1]
			ready = ready[:len(ready)-1]
			go func() {
				work(p)
				finished <- p
			}()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case done := <-finished:
			idle++
			for _, p := range importers[done] {
				if waitingFor[p]--; waitingFor[p] == 0 {
					enqueue(p)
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
