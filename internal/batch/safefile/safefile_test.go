package safefile

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

var names = []string{"a.go", "new/dir/support.go", "sub/b.go", "c.go"}

const (
	allOld = "old - old old"
	allNew = "new new new new"
)

func setUp(t *testing.T) (*os.Root, []Replacement) {
	root, err := os.OpenRoot(t.TempDir())
	must(t, err)
	t.Cleanup(func() { root.Close() })
	must(t, root.Mkdir("sub", 0o777))
	var files []Replacement
	for _, name := range names {
		f := Replacement{Name: name, New: []byte("new")}
		if !strings.HasPrefix(name, "new/") {
			f.Old = []byte("old")
			must(t, root.WriteFile(name, f.Old, 0o666))
		}
		files = append(files, f)
	}
	return root, files
}

// in returns a module whose journal lies among its files, so that one Dir sees every step.
func in(dir Dir) *Module { return &Module{Files: dir, State: dir, Journal: ".rootfix-journal"} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// contents returns the files' contents, with "-" for a missing one.
func contents(root *os.Root) string {
	var all []string
	for _, name := range names {
		content, err := root.ReadFile(name)
		if err != nil {
			content = []byte("-")
		}
		all = append(all, string(content))
	}
	return strings.Join(all, " ")
}

func wantTidy(t *testing.T, root *os.Root, want string) {
	t.Helper()
	if got := contents(root); got != want {
		t.Errorf("the files hold %q, want %q", got, want)
	}
	must(t, fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if strings.Contains(name, ".rootfix") || name == "new" && strings.Contains(want, "-") {
			t.Errorf("left behind: %s", name)
		}
		return err
	}))
}

// A watchedDir calls before ahead of each operation that changes or reads a file.
type watchedDir struct {
	*os.Root
	before func(op, name string) error
}

func (d watchedDir) ReadFile(name string) ([]byte, error) {
	if err := d.before("read", name); err != nil {
		return nil, err
	}
	return d.Root.ReadFile(name)
}

func (d watchedDir) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	if flag&os.O_WRONLY != 0 && d.before("write", name) != nil {
		flag &^= os.O_WRONLY // the file appears, and writing to it fails
	}
	return d.Root.OpenFile(name, flag, perm)
}

func (d watchedDir) Mkdir(name string, perm fs.FileMode) error {
	if err := d.before("mkdir", name); err != nil {
		return err
	}
	return d.Root.Mkdir(name, perm)
}

func (d watchedDir) Rename(from, to string) error {
	if err := d.before("rename", to); err != nil {
		return err
	}
	return d.Root.Rename(from, to)
}

func (d watchedDir) Remove(name string) error {
	_ = d.before("remove", name) // it can be the last step, but needs no space
	return d.Root.Remove(name)
}

// killed runs work on root, and stops it dead ahead of the first step that last accepts.
func killed(root *os.Root, last func(op, name string) bool, work func(Dir)) bool {
	stopped := make(chan bool)
	go func() {
		work(watchedDir{root, func(op, name string) error {
			if last(op, name) {
				stopped <- true
				select {} // unlike a panic, this runs no deferred call
			}
			return nil
		}})
		stopped <- false
	}()
	return <-stopped
}

func nth(n int) func(op, name string) bool {
	return func(string, string) bool { n--; return n == 0 }
}

func TestAnErrorAtAnyStepLeavesAllOrNothing(t *testing.T) {
	for step := 1; ; step++ {
		root, files := setUp(t)
		fails, failed := nth(step), false
		err := in(watchedDir{root, func(op, name string) error {
			if fails(op, name) {
				failed = true
				return syscall.ENOSPC
			}
			return nil
		}}).Apply(files)
		if err == nil {
			_, err := in(root).Recover() // only tidying can have failed
			must(t, err)
			wantTidy(t, root, allNew)
		} else if wantTidy(t, root, allOld); strings.Contains(err.Error(), ".tmp") {
			t.Errorf("step %d: %v", step, err)
		}
		if !failed {
			if err != nil || step < 20 {
				t.Errorf("after %d steps: %v", step, err)
			}
			return
		}
	}
}

func TestAKillAtAnyStepIsRecoveredEvenIfRecoveryIsKilled(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	mixed := 0
	for step := 1; ; step++ {
		for second := 1; ; second++ {
			root, files := setUp(t)
			if !killed(root, nth(step), func(dir Dir) { _ = in(dir).Apply(files) }) {
				if mixed == 0 {
					t.Error("no kill left the files mixed")
				}
				return
			}
			want, atKill := allOld, contents(root)
			if atKill == allNew {
				want = allNew
			} else if atKill != allOld {
				if mixed++; !in(root).Pending() {
					t.Errorf("step %d: the files hold %q, and there is no journal", step, atKill)
				}
			}
			again := want != atKill && killed(root, nth(second), func(dir Dir) { _, _ = in(dir).Recover() })
			_, err := in(root).Recover()
			must(t, err)
			if wantTidy(t, root, want); !again {
				break
			}
		}
	}
}

func TestRecoveryKeepsEditsMadeAfterTheKill(t *testing.T) {
	for edited, want := range map[string]string{
		"a.go":               "mine new new new",
		"new/dir/support.go": "new mine new new",
		"c.go":               "old - old mine",
		"a.go c.go":          "mine new old mine",
	} {
		root, files := setUp(t)
		killed(root, func(op, name string) bool { return op == "rename" && name == "sub/b.go" }, func(dir Dir) { _ = in(dir).Apply(files) })
		for name := range strings.FieldsSeq(edited) {
			must(t, root.WriteFile(name, []byte("mine"), 0o666))
		}
		recovery, err := in(root).Recover()
		if edited != "a.go c.go" {
			if wantTidy(t, root, want); err != nil || recovery.Completed != strings.Contains(want, "new") {
				t.Errorf("%s edited: %+v, %v", edited, recovery, err)
			}
		} else if err == nil || !strings.Contains(err.Error(), "a.go and c.go changed") || contents(root) != want || in(root).Apply(files) == nil {
			t.Errorf("both edited: the files hold %q; %v", contents(root), err)
		}
	}
}

func TestDamagedJournalIsAnError(t *testing.T) {
	for _, journal := range []string{`{"Files":[`, `{}`} {
		root, _ := setUp(t)
		must(t, root.WriteFile(in(root).Journal, []byte(journal), 0o666))
		if _, err := in(root).Recover(); err == nil || contents(root) != allOld {
			t.Errorf("%s: the files hold %q; %v", journal, contents(root), err)
		}
	}
}

func TestFailedUndoIsLeftToRecover(t *testing.T) {
	root, files := setUp(t)
	renames := 0
	err := in(watchedDir{root, func(op, _ string) error {
		if op == "rename" {
			if renames++; renames > 4 {
				return syscall.EIO
			}
		}
		return nil
	}}).Apply(files)
	if !errors.Is(err, syscall.EIO) || contents(root) != "new new new old" {
		t.Errorf("the files hold %q; %v", contents(root), err)
	}
	_, err = in(root).Recover()
	must(t, err)
	wantTidy(t, root, allOld)
}

func TestEditDuringApplySurvives(t *testing.T) {
	for name, want := range map[string]string{"c.go": "old - old mine", "new/dir/support.go": "old mine old old"} {
		root, files := setUp(t)
		err := in(watchedDir{root, func(op, _ string) error {
			if op == "rename" {
				return root.WriteFile(name, []byte("mine"), 0o666)
			}
			return nil
		}}).Apply(files)
		if !errors.Is(err, ErrChanged) && !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: got error %v", name, err)
		}
		wantTidy(t, root, want)
	}
}

func TestRefusals(t *testing.T) {
	for want, prepare := range map[error]func(*os.Root) error{
		ErrReadOnly: func(root *os.Root) error { return root.Chmod("c.go", 0o444) },
		ErrLink: func(root *os.Root) error {
			return errors.Join(root.Rename("c.go", "d.go"), root.Symlink("d.go", "c.go"))
		},
	} {
		root, files := setUp(t)
		must(t, prepare(root))
		if err := in(root).Apply(files); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if err := Replace(root, "c.go", []byte("old"), []byte("new")); !errors.Is(err, want) {
			t.Errorf("alone: got %v, want %v", err, want)
		}
		wantTidy(t, root, allOld)
	}
}

func TestModeIsKept(t *testing.T) {
	root, files := setUp(t)
	modes := map[string]fs.FileMode{"a.go": 0o600, "sub/b.go": 0o777, "c.go": 0o664}
	for name, mode := range modes {
		must(t, root.Chmod(name, mode))
	}
	must(t, in(root).Apply(files))
	for name, mode := range modes {
		info, err := root.Stat(name)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode() != mode {
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), mode)
		}
	}
}
