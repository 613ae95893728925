//go:build unix

package server

import "golang.org/x/sys/unix"

// changeTime returns when a file's content or attributes last changed, or 0.
func changeTime(name string) int64 {
	var status unix.Stat_t
	if unix.Stat(name, &status) != nil {
		return 0
	}
	return status.Ctim.Nano()
}
