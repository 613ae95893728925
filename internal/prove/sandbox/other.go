//go:build !linux

package sandbox

import (
	"context"
	"io/fs"
	"runtime"
)

var errSystem = &UnavailableError{"it needs Linux, and this is " + runtime.GOOS}

// A Supervisor exists only on Linux.
type Supervisor struct{}

// Serve does nothing on this system.
func Serve[Request, Reply any](string, func(*Supervisor, Request) (Reply, error)) {}

// Run says that this system has no sandbox.
func Run(ctx context.Context, service string, programs []string, request, reply any) error {
	return errSystem
}

// Exec says that this system has no sandbox.
func (*Supervisor) Exec(Command) (Exit, error) { return Exit{}, errSystem }

// Traces is not needed on this system.
func Traces(fs.FileInfo) (inode, links uint64, accessed int64) { return 0, 0, 0 }
