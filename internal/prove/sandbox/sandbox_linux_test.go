package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func init() {
	Serve("test", func(s *Supervisor, commands []Command) (exits []Exit, err error) {
		for _, c := range commands {
			exit, err := s.Exec(c)
			if err != nil {
				return nil, err
			}
			exits = append(exits, exit)
		}
		return exits, nil
	})
}

// The program acts only on the file and the listeners that this test makes.
func TestAProgramReachesNothingOfTheMachine(t *testing.T) {
	dir := t.TempDir()
	program, file, socket := filepath.Join(dir, "program"), filepath.Join(dir, "file"), filepath.Join(dir, "socket")
	build := exec.Command("go", "build", "-o", program, "testdata/program.go")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	// Permissions must not be what stops the program.
	if err := errors.Join(os.WriteFile(file, []byte("kept"), 0), os.Chmod(file, 0o666), os.Chmod(dir, 0o777), os.Chmod(filepath.Dir(dir), 0o755)); err != nil {
		t.Fatal(err)
	}
	listen := func(network, address string) string {
		l, err := net.Listen(network, address)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { l.Close() })
		return l.Addr().String()
	}
	// A shell leaves descriptors open like this.
	opened, err := syscall.Open(file, syscall.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(opened)
	const inherited = 200
	if err := syscall.Dup3(opened, inherited, 0); err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(inherited)

	// Each of these works outside the sandbox, which shows that the test can fail.
	reaching := [][]string{
		{"read", file}, {"write", file}, {"write", "../../.." + file}, {"chmod", file}, {"descriptor", fmt.Sprint(inherited)},
		{"dial", "tcp", listen("tcp", "127.0.0.1:0")}, {"dial", "unix", listen("unix", socket)}, {"find", fmt.Sprint(os.Getpid())},
	}
	limited := [][]string{{"memory"}, {"disk", "/big"}, {"chroot", "/"}, {"write", programName(0)}}
	var commands []Command
	for _, args := range append(reaching, limited...) {
		commands = append(commands, Command{Args: args, Limit: time.Minute})
	}
	refused := len(commands)
	commands = append(commands,
		Command{Args: []string{"write", "/own"}, Limit: time.Minute},
		Command{Args: []string{"print"}, Limit: time.Minute},
		Command{Args: []string{"sleep"}, Limit: 100 * time.Millisecond},
		Command{Args: []string{"user"}, Limit: time.Minute})
	var exits []Exit
	if err := Run(t.Context(), "test", []string{program}, commands, &exits); err != nil {
		t.Fatal(err)
	}
	for i, exit := range exits[:refused] {
		if exit.Status != 3 {
			t.Errorf("%q: status %d, want a refusal: %s", commands[i].Args, exit.Status, exit.Output)
		}
	}
	if text, err := os.ReadFile(file); err != nil || string(text) != "kept" {
		t.Errorf("the file holds %q, %v", text, err)
	}
	own, printed, slept, user := exits[refused], exits[refused+1], exits[refused+2], exits[refused+3]
	if own.Status != 0 {
		t.Errorf("a program cannot write its own file: %s", own.Output)
	}
	if len(printed.Output) != maxOutput {
		t.Errorf("%d bytes of output are kept, want %d", len(printed.Output), maxOutput)
	}
	if !slept.TimedOut {
		t.Error("a program outlives its limit")
	}
	if got, want := strings.TrimSpace(string(user.Output)), "false 0"; got != want {
		t.Errorf("being root, and the size of the environment: %q, want %q", got, want)
	}

	for _, args := range reaching {
		cmd := exec.Command(program, args...)
		cmd.Dir = "/"
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%q fails outside the sandbox too: %v: %s", args, err, out)
		}
	}

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if err := Run(ctx, "test", []string{program}, []Command{{Args: []string{"sleep"}, Limit: time.Hour}}, &exits); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an interrupted run gives %v", err)
	}
}

func TestNothingRunsOutsideASandbox(t *testing.T) {
	if _, err := new(Supervisor).Exec(Command{}); err == nil || err.Error() != "not in a sandbox" {
		t.Errorf("got %v", err)
	}
}
