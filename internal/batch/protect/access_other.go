//go:build !unix

package protect

// mayWrite cannot tell without trying, so here a write fails later, and only for its own change.
func mayWrite(string) bool { return true }
