//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// onTerminal runs rootfix with a pseudo-terminal for its outputs.
func onTerminal(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	cmd := exec.Command("rootfix", args...)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "TERM=xterm", "NO_COLOR="), env...)
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	screen, _ := io.ReadAll(terminal) // Linux reports the end as an error
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitFindings {
		t.Fatalf("%v\n%s", cmd.ProcessState, screen)
	}
	return strings.ReplaceAll(string(screen), "\r\n", "\n")
}

func TestTerminal(t *testing.T) {
	t.Parallel()
	dir := tree{"go.mod": "module m\ngo 1.25\n", "a.go": `package m

import (
	"os"
	"path/filepath"
)

func Remove(dir, name string) error {
	p := filepath.Join(dir, name)
	/* 日本 */ return os.Remove(p) // ` + "\x1b[2J" + `
}
`}.create(t)

	t.Run("caret", func(t *testing.T) {
		wantContains(t, onTerminal(t, dir, []string{"NO_COLOR=1"}), `
        /* 日本 */ return os.Remove(p) // \x1b[2J
                                    ^
`)
	})
	t.Run("coloured diff", func(t *testing.T) {
		screen := onTerminal(t, dir, nil, "-diff")
		wantContains(t, screen, "\x1b[31m-", "\x1b[32m+", "\x1b[36m@@")
		if strings.Contains(screen, "\x1b[2J") {
			t.Error("source text reached the terminal as a control sequence")
		}
	})
	for _, setting := range []string{"NO_COLOR=1", "TERM=dumb"} {
		t.Run(setting, func(t *testing.T) {
			if screen := onTerminal(t, dir, []string{setting}, "-diff"); strings.Contains(screen, "\x1b") {
				t.Errorf("coloured output: %q", screen)
			}
		})
	}
	t.Run("piped", func(t *testing.T) {
		if out := rootfix(t, exitFindings, dir); strings.Count(out.stdout, "\n") != 1 || strings.ContainsAny(out.stdout+out.stderr, "\x1b\r") {
			t.Errorf("want one plain line, got %q and %q", out.stdout, out.stderr)
		}
	})
}
