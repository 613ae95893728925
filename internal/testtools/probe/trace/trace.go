// Package trace lets a probe fixture expose what its results do not show.
package trace

import (
	"os"
	"sync"
)

// A Recording holds what one call of a fixture traced.
type Recording struct {
	Notes       [][]any
	Descriptors []int
	// InWindow, if set, runs at each call of Window.
	InWindow func()
}

var (
	mu      sync.Mutex
	current = new(Recording)
)

// Record directs later calls to r.
func Record(r *Recording) {
	mu.Lock()
	defer mu.Unlock()
	current = r
}

// Note records an event. A fix must keep the events and their order.
func Note(values ...any) {
	mu.Lock()
	defer mu.Unlock()
	current.Notes = append(current.Notes, values)
}

// Descriptors marks one iteration of a loop. A fix must not make the number
// of open descriptors grow from one to the next.
func Descriptors() {
	mu.Lock()
	defer mu.Unlock()
	current.Descriptors = append(current.Descriptors, OpenDescriptors())
}

// Window marks the moment between a check and a use, when a scenario may swap in a link.
func Window() {
	mu.Lock()
	defer mu.Unlock()
	if current.InWindow != nil {
		current.InWindow()
	}
}

// OpenDescriptors counts the descriptors of this process.
func OpenDescriptors() int {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		panic(err)
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	if err != nil {
		panic(err)
	}
	return len(names)
}
