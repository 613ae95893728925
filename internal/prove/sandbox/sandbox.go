// Package sandbox runs unknown programs where they cannot harm the machine.
//
// rootfix starts a copy of itself, the supervisor, in new user, mount, network,
// PID, IPC and UTS namespaces. Its only file system is a small one in memory. The
// supervisor starts each program chrooted to [World], in user and PID namespaces
// of its own, with no capabilities. So a program cannot reach the supervisor
// either, and none of its processes outlives it.
package sandbox

import (
	"bytes"
	"time"
)

const (
	// World is the directory, as the supervisor sees it, that is "/" to a program.
	World = "/world"
	// Programs is the read-only folder of World that holds the programs.
	Programs = ".programs"
)

// The limits of one run of a program.
const (
	maxMemory    = 1 << 30
	maxDisk      = 64 << 20
	maxFiles     = 4096
	maxProcesses = 256 // threads count too
	maxOutput    = 1 << 20
)

// An UnavailableError says why nothing can be run on this machine.
type UnavailableError struct{ Reason string }

func (e *UnavailableError) Error() string { return "there is no sandbox: " + e.Reason }

// A Command is one run of a program.
type Command struct {
	Program   int // its index in the call of [Run]
	Args, Env []string
	Dir       string // as the program sees it
	Input     []byte
	Limit     time.Duration
}

// An Exit says how a program ended. Output past the limit is dropped.
type Exit struct {
	Status   int // -1 if a signal ended it
	TimedOut bool
	Spent    time.Duration // of processor time
	Output   []byte        // of standard output and error
	Report   []byte        // what it wrote to descriptor 3
}

// A capped keeps the start of what is written to it.
type capped struct{ kept bytes.Buffer }

func (c *capped) Write(p []byte) (int, error) {
	c.kept.Write(p[:min(len(p), maxOutput-c.kept.Len())])
	return len(p), nil
}
