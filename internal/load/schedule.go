package load

import (
	"cmp"
	"runtime"
	"slices"
)

// inOrder calls work for each package after its imports, on every core. Of
// the packages that are ready it starts with the one that heads the longest
// chain of source, so that the cores stay busy to the end.
func inOrder(packages []*Package, work func(*Package)) {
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

	finished, idle := make(chan *Package), runtime.GOMAXPROCS(0)
	for range packages {
		for ; idle > 0 && len(ready) > 0; idle-- {
			p := ready[len(ready)-1]
			ready = ready[:len(ready)-1]
			go func() {
				work(p)
				finished <- p
			}()
		}
		for _, p := range importers[<-finished] {
			if waitingFor[p]--; waitingFor[p] == 0 {
				enqueue(p)
			}
		}
		idle++
	}
}

// size is the number of bytes that are to be parsed.
func (p *Package) size() (size int) {
	for _, f := range p.Files {
		size += len(f.Content)
	}
	return size
}
