//go:build unix

package protect

import "golang.org/x/sys/unix"

// mayWrite reports whether this process may add files to a directory that exists.
func mayWrite(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }
