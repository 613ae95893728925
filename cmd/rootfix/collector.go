package main

import "os"

// ballast makes the collector run less often on a small heap, and leaves its
// pace on a large one alone. It is never touched, so it takes no real memory.
var ballast []byte

func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 80<<20)
	}
}
