package main

import (
	"os"
	"runtime/debug"
)

// tuneCollector lets garbage grow to 112 MiB plus half the live heap. Against
// the default, that is faster on a small heap and leaner on a large one. The
// caller must keep the ballast alive; it is never touched, so never resident.
func tuneCollector() (ballast []byte) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	debug.SetGCPercent(50)
	return make([]byte, 2*112<<20)
}
