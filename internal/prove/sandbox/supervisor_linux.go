package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Supervisor starts programs. Only [Serve] makes one, and only inside a sandbox.
type Supervisor struct{ sealed bool }

// Serve must be called from an init function. In a process that [Run] started for
// this service, it seals the sandbox, answers the request and exits. In any other it returns.
func Serve[Request, Reply any](service string, answer func(*Supervisor, Request) (Reply, error)) {
	// Being process 1 shows that the namespaces are new.
	if len(os.Args) != 4 || os.Args[0] != supervisorName || os.Args[1] != service || os.Getpid() != 1 {
		return
	}
	exitOn := func(err error, status int) {
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(status)
		}
	}
	programs, err := strconv.Atoi(os.Args[2])
	exitOn(err, 1)
	exitOn(seal(os.Args[3], programs), exitUnavailable)
	s := &Supervisor{sealed: true}
	// Only a program that is missing gets as far as this error.
	if _, err := s.Exec(Command{Program: programs, Limit: 1 << 40}); !errors.Is(err, fs.ErrNotExist) {
		exitOn(fmt.Errorf("starting a program: %w", err), exitUnavailable)
	}

	var request Request
	exitOn(gob.NewDecoder(os.Stdin).Decode(&request), 1)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	reply, err := answer(s, request)
	exitOn(err, 1)
	exitOn(gob.NewEncoder(os.Stdout).Encode(reply), 1)
	syscall.Exit(0) // os.Exit would run a test binary's hooks
}

// seal leaves the process with nothing of the machine's but its three pipes.
func seal(dir string, programs int) error {
	const restricted = unix.MS_NOSUID | unix.MS_NODEV
	world := path.Base(World)
	mount := func(dir string, flags uintptr, options string) error {
		return os.NewSyscallError("mount", unix.Mount("tmpfs", dir, "tmpfs", restricted|flags, "uid=0,gid=0,mode=755"+options))
	}
	for _, step := range []func() error{
		hideDescriptors,
		func() error {
			return os.NewSyscallError("mount", unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
		},
		func() error { return mount(dir, 0, "") },
		func() error { return os.Chdir(dir) },
		becomeMappedUser,
		func() error { return os.Mkdir(world, 0o755) },
		// A time of access is how a read is seen.
		func() error {
			return mount(world, unix.MS_STRICTATIME|unix.MS_NOEXEC, fmt.Sprintf(",size=%d,nr_inodes=%d", maxDisk, maxFiles))
		},
		func() error { return os.NewSyscallError("pivot_root", unix.PivotRoot(".", ".")) },
		func() error { return os.NewSyscallError("umount", unix.Unmount(".", unix.MNT_DETACH)) },
		func() error { return os.Chdir(World) },
		func() error { return os.Mkdir(Programs, 0o755) },
		func() error { return mount(Programs, 0, "") },
		func() error { return copyPrograms(programs) },
		func() error { return mount(Programs, unix.MS_REMOUNT|unix.MS_RDONLY, "") },
		func() error { return lower(0, unix.RLIMIT_NPROC, maxProcesses) },
		// Unlike 0, this also keeps a dump from a program that the system pipes them to.
		func() error { return lower(0, unix.RLIMIT_CORE, 1) },
		func() error { return lower(0, unix.RLIMIT_FSIZE, maxDisk) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	unix.Umask(0o022)
	return nil
}

// hideDescriptors keeps from the programs whatever rootfix's own parent left open.
func hideDescriptors() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// becomeMappedUser changes the machine's root into nobody. Any other user is mapped already.
func becomeMappedUser() error {
	if os.Geteuid() == 0 {
		return nil
	}
	return errors.Join(syscall.Setgroups(nil), syscall.Setresgid(0, 0, 0), syscall.Setresuid(0, 0, 0))
}

func copyPrograms(count int) error {
	for i := range count {
		from := os.NewFile(uintptr(3+i), "program")
		to, err := os.OpenFile(World+programName(i), os.O_CREATE|os.O_WRONLY, 0o700)
		if err != nil {
			return err
		}
		_, err = io.Copy(to, from)
		if err := errors.Join(err, to.Chmod(0o755), to.Close(), from.Close()); err != nil {
			return err
		}
	}
	return nil
}

func programName(index int) string { return fmt.Sprintf("/%s/%d.test", Programs, index) }

// lower sets a limit of a process, or of this one if pid is 0, unless it is lower already.
func lower(pid, resource int, value uint64) error {
	var limit unix.Rlimit
	if err := unix.Prlimit(0, resource, nil, &limit); err != nil {
		return os.NewSyscallError("prlimit", err)
	}
	value = min(value, limit.Max)
	return os.NewSyscallError("prlimit", unix.Prlimit(pid, resource, &unix.Rlimit{Cur: value, Max: value}, nil))
}

// Exec runs a program to its end. Its error is about the sandbox, not the program.
func (s *Supervisor) Exec(c Command) (Exit, error) {
	if !s.sealed {
		return Exit{}, errors.New("not in a sandbox")
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.Limit)
	defer cancel()
	reports, reporter, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer reports.Close()
	var output, report capped
	cmd := exec.CommandContext(ctx, programName(c.Program), c.Args...)
	cmd.Dir, cmd.Env = path.Join("/", c.Dir), append([]string{}, c.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = bytes.NewReader(c.Input), &output, &output, []*os.File{reporter}
	// The new user namespace maps no user, so the program starts as nobody, without capabilities.
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWPID, Chroot: World, Setsid: true}
	err = cmd.Start()
	reporter.Close()
	if err != nil {
		return Exit{}, err
	}
	// The supervisor itself may need more than this, so it cannot pass the limit down.
	limitErr := lower(cmd.Process.Pid, unix.RLIMIT_DATA, maxMemory)
	if limitErr != nil {
		cancel()
	}
	_, _ = io.Copy(&report, reports) // until the program ends
	_ = cmd.Wait()                   // the status says all
	state := cmd.ProcessState
	return Exit{state.ExitCode(), ctx.Err() != nil, state.UserTime() + state.SystemTime(), output.kept.Bytes(), report.kept.Bytes()}, limitErr
}

// Traces returns what shows that a file of [World] was replaced, linked to or read.
func Traces(info fs.FileInfo) (inode, links uint64, accessed int64) {
	stat := info.Sys().(*syscall.Stat_t)
	accessed, _ = stat.Atim.Unix()
	return stat.Ino, uint64(stat.Nlink), accessed
}
