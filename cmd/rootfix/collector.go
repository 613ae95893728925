package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// heapFloor is how large the heap may grow whatever is live. Most of a run's
// syntax trees die young, so collecting a small heap often wastes the time.
const heapFloor = 160 << 20

// tuneCollector lets the heap reach heapFloor, and beyond that keeps the
// runtime's default pace. A user's GOGC takes precedence.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		retune(struct{}{})
	}
}

// retune sets the pace for the next collection, and arranges to run after it.
func retune(struct{}) {
	const smallestHeap = 4 << 20 // the runtime's own floor, which GOGC scales
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	size := max(live[0].Value.Uint64(), smallestHeap)
	debug.SetGCPercent(max(int(heapFloor*100/size)-100, 100))
	runtime.AddCleanup(new(*byte), retune, struct{}{})
}
