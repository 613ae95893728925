package main

import (
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// server is the executable under test: the one that make install builds with this Go.
var server string

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "gopls-rootfix")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server = filepath.Join(dir, executable("gopls-rootfix"))
	module, _ := goplsForThisGo()
	if out, err := exec.Command("go", "build", "-C", module, "-buildvcs=false", "-o", server).CombinedOutput(); err != nil {
		return fmt.Errorf("building the server: %v\n%s", err, out)
	}
	// The tests share a cache, so the standard library is analysed once.
	if err := os.Setenv("GOPLSCACHE", filepath.Join(dir, "cache")); err != nil {
		return err
	}
	if m.Run() != 0 {
		return fmt.Errorf("tests failed with %s", runtime.Version())
	}
	return nil
}

func goplsForThisGo() (module, version string) {
	if slices.Contains(build.Default.ReleaseTags, "go1.27") {
		return "go1.27", "v0.24.0"
	}
	return ".", "v0.23.0"
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// newModule writes the files, with a go.mod if they have none, and returns their directory.
func newModule(t testing.TB, files map[string]string) string {
	t.Helper()
	tree := fstest.MapFS{"go.mod": {Data: []byte("module example.com/m\n\ngo 1.25\n")}}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func run(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return string(out)
}
