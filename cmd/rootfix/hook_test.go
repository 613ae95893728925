//go:build unix

package main

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

func TestPreCommitHookOfTheManual(t *testing.T) {
	slow(t)
	for name, folder := range map[string]string{"at the top": ".", "in a subfolder": "services/my störe"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testPreCommitHook(t, folder)
		})
	}
}

func testPreCommitHook(t *testing.T, folder string) {
	_, hook, _ := strings.Cut(readFile(t, "../../docs/ci.md"), "```sh\n#!")
	hook, _, _ = strings.Cut(hook, "```")
	// rootfix fails in the first two modules, so the hook must pass them by.
	files := tree{"tools/go.mod": "module tools\n", "tools/tools.go": "//go:build tools\n\npackage tools\n", "testdata/go.mod": "module broken\n", "testdata/a.go": "not Go"}
	for name, content := range readArchive(t, "testdata/store.txtar") {
		files[path.Join(folder, name)] = content
	}
	dir := files.create(t)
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
	rootfix(t, exitClean, filepath.Join(dir, folder), "-fix")
	if out, err := commit(); err == nil || !strings.Contains(out, "(rootwrite)") || !strings.Contains(out, "in "+folder+"/") {
		t.Errorf("findings are staged, yet: %v\n%s", err, out)
	}
	mustRun(t, dir, "git", "add", ".")
	if out, err := commit(); err != nil {
		t.Errorf("the fixes are staged, yet: %v\n%s", err, out)
	}
}
