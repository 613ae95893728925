//go:build unix

package gotest

import (
	"context"
	"os/exec"
	"syscall"
	"time"
)

// runWithChildren runs cmd in a process group of its own, so that the tests end with it when ctx does.
func runWithChildren(ctx context.Context, cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// An interrupt comes first, which lets the go command remove its temporary files.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	cmd.WaitDelay = 2 * time.Second
	err := cmd.Run()
	if ctx.Err() != nil && cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group may be gone
	}
	return err
}
