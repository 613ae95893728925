package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// supervisorName, as the name of this program, makes [Serve] take over.
	supervisorName = "rootfix-sandbox"
	// exitUnavailable is the supervisor's status if the system refuses a step of the set-up.
	exitUnavailable = 69
	nobody          = 65534
)

// Run starts a sandbox with some static programs in it, and has the function that
// [Serve] knows by the name service answer a request there. The request and reply travel as gobs.
func Run(ctx context.Context, service string, programs []string, request, reply any) error {
	dir, err := os.MkdirTemp("", "rootfix-sandbox-")
	if err != nil {
		return err
	}
	defer os.Remove(dir) // it is only a mount point
	var files []*os.File
	for _, name := range programs {
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		files = append(files, f)
	}
	var out bytes.Buffer
	var messages capped
	start := func(uid, gid int) (*exec.Cmd, error) {
		cmd := exec.CommandContext(ctx, "/proc/self/exe")
		cmd.Args = []string{supervisorName, service, strconv.Itoa(len(files)), dir}
		cmd.Env = []string{}
		cmd.Stdout, cmd.Stderr, cmd.ExtraFiles, cmd.SysProcAttr = &out, &messages, files, isolation(uid, gid)
		// The pipe stays open. If this process dies, the supervisor sees it close, and ends.
		in, err := cmd.StdinPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err == nil {
			_ = gob.NewEncoder(in).Encode(request) // a failure shows in the supervisor's status
		}
		return cmd, err
	}
	var cmd *exec.Cmd
	if os.Geteuid() == 0 {
		cmd, err = start(nobody, nobody)
	}
	// The root of a container may have no other user to become.
	if cmd == nil || err != nil {
		cmd, err = start(os.Geteuid(), os.Getegid())
	}
	if errors.Is(err, unix.ENOSPC) {
		return &UnavailableError{"this system allows no more user namespaces (see the sysctl user.max_user_namespaces)"}
	} else if err != nil && ctx.Err() == nil {
		return &UnavailableError{fmt.Sprintf("this system allows no user namespace (%v)", errors.Unwrap(err))}
	} else if err == nil {
		err = cmd.Wait()
	}
	message := bytes.TrimSpace(messages.kept.Bytes())
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case cmd.ProcessState.ExitCode() == exitUnavailable:
		return &UnavailableError{fmt.Sprintf("this system restricts user namespaces (%s)", message)}
	case err != nil:
		return fmt.Errorf("the sandbox failed: %w: %.500s", err, message)
	}
	return gob.NewDecoder(&out).Decode(reply)
}

// isolation describes the supervisor's namespaces, whose root is the given user of the machine.
func isolation(uid, gid int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS,
		UidMappings: []syscall.SysProcIDMap{{HostID: uid, Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: gid, Size: 1}},
		// Only a change of user has groups to drop, and only root may allow that.
		GidMappingsEnableSetgroups: uid != os.Geteuid(),
		// These hold in the new namespaces only.
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETUID, unix.CAP_SETGID, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER},
		Setsid:      true, // away from the terminal
	}
}
