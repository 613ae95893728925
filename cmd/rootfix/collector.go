package main

import "os"

// newBallast returns memory that, while it is kept alive, makes the collector
// run less often on a small heap and leaves its pace on a large one alone.
// It is never touched, so it never becomes resident.
func newBallast() []byte {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return make([]byte, 80<<20)
}
