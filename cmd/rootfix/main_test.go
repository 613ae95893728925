package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"
)

// TestMain puts this binary on PATH as rootfix.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rootfix": main})
}

func TestScripts(t *testing.T) {
	names := []string{"GOCACHE", "GOMODCACHE", "GOROOT"}
	values := strings.Split(mustRun(t, ".", "go", append([]string{"env"}, names...)...), "\n")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			for i, name := range names {
				env.Setenv(name, values[i])
			}
			env.Setenv("ROOTFIX", executable(t))
			env.Setenv("GOPROXY", "off")
			env.Setenv("GOTOOLCHAIN", "local")
			env.Setenv("GOFLAGS", "-buildvcs=false")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// slow skips a test under -short, and otherwise runs it in parallel.
func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	t.Parallel()
}

func executable(t *testing.T) string {
	path, err := exec.LookPath("rootfix")
	if err != nil {
		t.Error(err)
	}
	return path
}

// exits is the script command "exits CODE,... PROGRAM ARGS...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if !slices.Contains(strings.Split(args[0], ","), strconv.Itoa(code)) {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func TestUsageAndManualNameEveryFlag(t *testing.T) {
	manual := readFile(t, "../../docs/cli.md")
	new(options).flagSet().VisitAll(func(f *flag.Flag) {
		if !strings.Contains(usage, "\n  -"+f.Name+" ") {
			t.Errorf("usage.txt does not list -%s", f.Name)
		}
		if !strings.Contains(manual, "| `-"+f.Name) {
			t.Errorf("docs/cli.md does not list -%s", f.Name)
		}
	})
}

type output struct{ stdout, stderr string }

// rootfix runs the command in this process, and checks its exit code.
func rootfix(t *testing.T, wantCode int, dir string, args ...string) output {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := run(context.Background(), append([]string{"-C", dir}, args...), &stdout, &stderr)
	if code != wantCode {
		t.Fatalf("rootfix %s: exit code %d, want %d\n%s%s", strings.Join(args, " "), code, wantCode, &stdout, &stderr)
	}
	return output{stdout.String(), stderr.String()}
}

func mustRun(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}

// A tree is file contents by slash-separated name.
type tree map[string]string

func readArchive(t *testing.T, name string) tree {
	t.Helper()
	files := tree{}
	for _, f := range txtar.Parse([]byte(readFile(t, name))).Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

// create writes the files to a new directory.
func (files tree) create(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my módule")
	for name, content := range files {
		writeFile(t, filepath.Join(dir, name), content)
	}
	return dir
}

func readTree(t *testing.T, dir string) tree {
	t.Helper()
	files := tree{}
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[filepath.ToSlash(path[len(dir)+1:])] = readFile(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func writeFile(t *testing.T, name, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func wantContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
