// Package drivertest runs real analysis drivers on one small module.
package drivertest

import (
	"bytes"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

//go:embed app.txtar
var archive []byte

// Build compiles a main package and returns the executable.
func Build(t *testing.T, pkg string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("builds a driver, which analyses the standard library")
	}
	// Windows needs the suffix, and other systems ignore it.
	program := filepath.Join(t.TempDir(), "driver.exe")
	if out, err := exec.Command("go", "build", "-o", program, pkg).CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", pkg, err, out)
	}
	return program
}

// An App is a copy of the module in app.txtar.
type App struct {
	Dir   string
	t     *testing.T
	files []txtar.File
}

// NewApp writes the module to a temporary directory.
func NewApp(t *testing.T) *App {
	t.Helper()
	parsed := txtar.Parse(archive)
	a := &App{Dir: t.TempDir(), t: t, files: parsed.Files}
	tree, err := txtar.FS(parsed)
	if err == nil {
		err = os.CopyFS(a.Dir, tree)
	}
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// Run runs a program in the module, checks its exit status and returns its output.
func (a *App) Run(status int, program string, args ...string) string {
	a.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = a.Dir
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		a.t.Fatalf("%s: got %v, want exit status %d\n%s\n%s", cmd, err, status, out, a.Source())
	}
	return string(out)
}

// reported matches the line of a finding, and not the indented related information.
var reported = regexp.MustCompile(`(?m)(\w+\.go:\d+):\d+: \S`)

// WantFindings checks that output reports exactly the lines marked for the analyzers.
func (a *App) WantFindings(output string, analyzers ...string) {
	a.t.Helper()
	var got, want []string
	for _, m := range reported.FindAllStringSubmatch(output, -1) {
		got = append(got, m[1])
	}
	for _, f := range a.files {
		for i, line := range strings.Split(string(f.Data), "\n") {
			if _, mark, _ := strings.Cut(line, " // "); slices.Contains(analyzers, strings.TrimSpace(mark)) {
				want = append(want, fmt.Sprintf("%s:%d", filepath.Base(f.Name), i+1))
			}
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		a.t.Errorf("findings at %v, want %v\n%s", got, want, output)
	}
}

// WantFixed checks that the module holds the given code, compiles, works as
// before, stays inside its root, and still has the calls that directives silence.
func (a *App) WantFixed(code ...string) {
	a.t.Helper()
	source := a.Source()
	for _, want := range append(code,
		"key\n\treturn os.Remove(filepath.Join(s.BaseDir, key))",
		"error {\n\treturn os.Mkdir(filepath.Join(s.BaseDir, key), 0o755) //nolint",
	) {
		if !strings.Contains(source, want) {
			a.t.Errorf("want %q in:\n%s", want, source)
		}
	}
	a.Run(0, "go", "test", "-vet=all", "./...")
}

// Source returns the text of the files that hold findings.
func (a *App) Source() string {
	a.t.Helper()
	root, err := os.OpenRoot(a.Dir)
	if err != nil {
		a.t.Fatal(err)
	}
	defer root.Close()
	var source []byte
	for _, f := range a.files {
		if bytes.Contains(f.Data, []byte(" // root")) {
			data, err := fs.ReadFile(root.FS(), f.Name)
			if err != nil {
				a.t.Fatal(err)
			}
			source = append(source, data...)
		}
	}
	return string(source)
}
