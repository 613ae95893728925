//go:build !unix

package gotest

import (
	"context"
	"os/exec"
	"time"
)

// runWithChildren ends only the go command when ctx ends. The tests get the
// console's interrupt themselves, or else end at their own timeout.
func runWithChildren(_ context.Context, cmd *exec.Cmd) error {
	cmd.WaitDelay = 2 * time.Second
	return cmd.Run()
}
