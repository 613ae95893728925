//go:build unix

package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// unprivileged runs rootfix as a user to whom permissions apply, and returns both outputs together.
func unprivileged(t *testing.T, dir string, args ...string) string {
	t.Helper()
	home := filepath.Dir(dir)
	cmd := exec.Command(filepath.Join(home, "rootfix"), args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "HOME="+home, "GOCACHE="+filepath.Join(home, "cache"), "GOPATH="+filepath.Join(home, "go"), "GOMODCACHE=", "TMPDIR="+home)
	err := os.WriteFile(cmd.Path, []byte(readFile(t, executable(t))), 0o755)
	if os.Getuid() == 0 {
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		err = errors.Join(err, os.Chmod(filepath.Dir(home), 0o755), filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Chown(path, nobody, nobody))
		}))
	}
	if err != nil {
		t.Fatal(err)
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != exitFindings {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func lockFolder(t *testing.T, dir string) {
	t.Helper()
	if err := os.Chmod(dir, 0o555); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.Chmod(dir, 0o755) })
}

// This is not parallel: a process that another test forks could hold the new copy of the program open for writing.
func TestReadOnlyFolderCostsOnlyItsOwnFixes(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	files := copies(t, 4)
	delete(files, "internal/go.mod")
	dir := files.create(t)
	lockFolder(t, filepath.Join(dir, "p1"))
	const counts = ": 15 closed"
	wantContains(t, unprivileged(t, dir, "./..."), counts)
	out := unprivileged(t, dir, "-fix", "./...")
	wantContains(t, out, counts, "wrote internal/rooted/rooted.go")
	for line := range strings.Lines(out) {
		if strings.Contains(line, "read-only") != strings.HasPrefix(line, "p1/") {
			t.Errorf("only the findings of p1 should be blamed on its folder: %s", line)
		}
	}
	mustRun(t, dir, "go", "build", "./...")
}

func TestReadOnlyCheckoutStillGetsADiff(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	dir := readArchive(t, "testdata/store.txtar").create(t)
	lockFolder(t, dir)
	wantContains(t, unprivileged(t, dir, "-diff"), "--- a/save.go", "5 closed")
	wantContains(t, unprivileged(t, dir, "-fix"), "wrote 0 files: 0 closed", "folder is read-only")
}
