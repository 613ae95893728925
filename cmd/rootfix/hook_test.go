//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestPreCommitHookOfTheManual(t *testing.T) {
	t.Parallel()
	_, hook, _ := strings.Cut(readFile(t, "../../docs/ci.md"), "```sh\n#!")
	hook, _, _ = strings.Cut(hook, "```")
	dir := readArchive(t, "testdata/store.txtar").create(t)
	mustRun(t, dir, "git", "init", "-q")
	if err := os.MkdirAll(filepath.Join(dir, ".git/hooks"), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, ".git/hooks/pre-commit"), []byte("#!"+hook), 0o777); err != nil {
		t.Fatal(err)
	}
	commit := func() (string, error) {
		git := exec.Command("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "Add a store")
		git.Dir, git.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		out, err := git.CombinedOutput()
		return string(out), err
	}

	mustRun(t, dir, "git", "add", ".")
	rootfix(t, exitClean, dir, "-fix")
	if out, err := commit(); err == nil || !strings.Contains(out, "(rootwrite)") {
		t.Errorf("findings are staged, yet: %v\n%s", err, out)
	}
	mustRun(t, dir, "git", "add", ".")
	if out, err := commit(); err != nil {
		t.Errorf("the fixes are staged, yet: %v\n%s", err, out)
	}
}
