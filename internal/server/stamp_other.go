//go:build !unix && !windows

package server

// changeTime returns 0, since this system keeps no such time.
func changeTime(string) int64 { return 0 }
