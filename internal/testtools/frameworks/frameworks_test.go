// Package frameworks runs rootfix on code written against real third-party
// modules. It is a module of its own so that rootfix does not require them.
//
// In fixtures, "// want LEVEL" marks the one finding of a line, and other lines
// have none. The build tag keeps the fixtures from rootfix's check of itself.
package frameworks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const tags = "-tags=fixtures"

func TestFrameworks(t *testing.T) {
	rootfix := filepath.Join(t.TempDir(), "rootfix.exe")
	run(t, "../../..", 0, "go", "build", "-o", rootfix, "./cmd/rootfix")
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(dir, os.DirFS(".")); err != nil {
		t.Fatal(err)
	}

	t.Run("findings", func(t *testing.T) {
		got, want := levels(t, dir, run(t, dir, 1, rootfix, tags, "-format=json", "./fixtures/...")), marks(t)
		lines := slices.AppendSeq(slices.Collect(maps.Keys(got)), maps.Keys(want))
		slices.Sort(lines)
		for _, line := range slices.Compact(lines) {
			if !slices.Equal(got[line], want[line]) {
				t.Errorf("%s: got %v, want %v", line, got[line], want[line])
			}
		}
	})
	t.Run("fixes", func(t *testing.T) {
		// With -trimpath, the build cache serves a copy in a new directory.
		run(t, dir, 0, "go", "test", "-trimpath", "-vet=off", tags, "./fixtures/served")
		// Some findings have no fix, such as those behind afero.
		run(t, dir, 1, rootfix, tags, "-fix", "./fixtures/...")
		run(t, dir, 0, "go", "build", "-trimpath", tags, "./...")
		run(t, dir, 0, "go", "test", "-trimpath", "-vet=off", tags, "./fixtures/served", "-fixed")
	})
}

// run returns the standard output of a command that must exit with the given code.
func run(t *testing.T, dir string, code int, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%s: %v, want %d\n%s%s", cmd, cmd.ProcessState, code, out, &stderr)
	}
	return out
}

// levels returns the levels in rootfix's JSON, by "file:line".
func levels(t *testing.T, dir string, output []byte) map[string][]string {
	var packages map[string]map[string][]struct{ Posn, Level string }
	if err := json.Unmarshal(output, &packages); err != nil {
		t.Fatal(err)
	}
	found := map[string][]string{}
	for _, analyzers := range packages {
		for _, findings := range analyzers {
			for _, f := range findings {
				line := filepath.ToSlash(f.Posn[len(dir)+1 : strings.LastIndex(f.Posn, ":")])
				found[line] = append(found[line], f.Level)
			}
		}
	}
	return found
}

var mark = regexp.MustCompile(`// want (\w+)`)

// marks returns the levels that the fixtures ask for, by "file:line".
func marks(t *testing.T) map[string][]string {
	wanted, module := map[string][]string{}, os.DirFS(".")
	err := fs.WalkDir(module, "fixtures", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(module, name)
		for i, line := range strings.Split(string(content), "\n") {
			if m := mark.FindStringSubmatch(line); m != nil {
				wanted[fmt.Sprintf("%s:%d", name, i+1)] = m[1:]
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return wanted
}
