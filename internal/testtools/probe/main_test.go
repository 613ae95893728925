package probe

import (
	"runtime/debug"
	"testing"
)

// The tests type-check thousands of short-lived programs on a small heap.
func TestMain(m *testing.M) {
	debug.SetGCPercent(800)
	m.Run()
}
