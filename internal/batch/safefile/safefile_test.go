package safefile

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
)

var names = []string{"helper.go", "sub/a.go", "b.go"}

func setUp(t *testing.T) (*os.Root, []Replacement) {
	root, err := os.OpenRoot(t.TempDir())
	must(t, err)
	t.Cleanup(func() { root.Close() })
	must(t, root.Mkdir("sub", 0o777))
	var files []Replacement
	for _, name := range names {
		must(t, root.WriteFile(name, []byte("old"), 0o666))
		files = append(files, Replacement{name, []byte("old"), []byte("new")})
	}
	return root, files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// state returns the files' contents, as in "new old old".
func state(t *testing.T, root *os.Root) string {
	t.Helper()
	var contents []string
	for _, name := range names {
		content, err := root.ReadFile(name)
		must(t, err)
		contents = append(contents, string(content))
	}
	return strings.Join(contents, " ")
}

func wantState(t *testing.T, root *os.Root, want string) {
	t.Helper()
	if got := state(t, root); got != want {
		t.Errorf("the files hold %q, want %q", got, want)
	}
	for _, pattern := range []string{".*", "sub/.*"} {
		if left, _ := fs.Glob(root.FS(), pattern); left != nil {
			t.Errorf("left behind: %v", left)
		}
	}
}

// A watchedDir calls before ahead of each operation that can fail.
type watchedDir struct {
	*os.Root
	before func(op string) error
}

func (d watchedDir) ReadFile(name string) ([]byte, error) {
	if err := d.before("read"); err != nil {
		return nil, err
	}
	return d.Root.ReadFile(name)
}

func (d watchedDir) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	if d.before("write") != nil {
		flag &^= os.O_WRONLY // the file appears, and writing to it fails
	}
	return d.Root.OpenFile(name, flag, perm)
}

func (d watchedDir) Rename(from, to string) error {
	if err := d.before("rename"); err != nil {
		return err
	}
	return d.Root.Rename(from, to)
}

// A kill can come before any operation, and an error from any.
func TestEveryStepCanFailOrBeTheLast(t *testing.T) {
	safe := []string{"old old old", "new old old", "new new old", "new new new"}
	for failing := 1; ; failing++ {
		root, files := setUp(t)
		step := 0
		written, err := Replace(watchedDir{root, func(op string) error {
			if got := state(t, root); !slices.Contains(safe, got) {
				t.Errorf("before step %d (%s) the files hold %q", step+1, op, got)
			}
			if step++; step == failing {
				return syscall.ENOSPC
			}
			return nil
		}}, files)
		if step < failing {
			if err != nil || !slices.Equal(written, names) || failing < 10 {
				t.Errorf("after %d steps: wrote %v, %v", step, written, err)
			}
			wantState(t, root, "new new new")
			return
		}
		if err == nil || written != nil || strings.Contains(err.Error(), ".tmp") {
			t.Errorf("failing step %d: wrote %v, %v", failing, written, err)
		}
		wantState(t, root, "old old old")
	}
}

func TestFailedUndoSaysWhatIsWritten(t *testing.T) {
	root, files := setUp(t)
	renames := 0
	written, err := Replace(watchedDir{root, func(op string) error {
		if op == "rename" {
			if renames++; renames > 2 {
				return syscall.EIO
			}
		}
		return nil
	}}, files)
	if !errors.Is(err, syscall.EIO) || !slices.Equal(written, names[:2]) {
		t.Errorf("wrote %v, %v", written, err)
	}
	wantState(t, root, "new new old")
}

func TestEditDuringReplaceSurvives(t *testing.T) {
	root, files := setUp(t)
	_, err := Replace(watchedDir{root, func(op string) error {
		if op == "rename" {
			return root.WriteFile("b.go", []byte("mine"), 0o666)
		}
		return nil
	}}, files)
	if !errors.Is(err, ErrChanged) || !strings.Contains(err.Error(), "b.go") {
		t.Errorf("got error %v", err)
	}
	wantState(t, root, "old old mine")
}

func TestRefusals(t *testing.T) {
	for want, prepare := range map[error]func(*os.Root) error{
		ErrReadOnly: func(root *os.Root) error { return root.Chmod("b.go", 0o444) },
		ErrLink: func(root *os.Root) error {
			return errors.Join(root.Rename("b.go", "c.go"), root.Symlink("c.go", "b.go"))
		},
	} {
		root, files := setUp(t)
		must(t, prepare(root))
		if written, err := Replace(root, files); !errors.Is(err, want) || written != nil {
			t.Errorf("wrote %v, %v; want %v", written, err, want)
		}
		wantState(t, root, "old old old")
	}
}

func TestModeIsKept(t *testing.T) {
	root, files := setUp(t)
	modes := []fs.FileMode{0o600, 0o777, 0o664}
	if runtime.GOOS == "windows" {
		modes = []fs.FileMode{0o666, 0o666, 0o666}
	}
	for i, name := range names {
		must(t, root.Chmod(name, modes[i]))
	}
	_, err := Replace(root, files)
	must(t, err)
	for i, name := range names {
		info, err := root.Stat(name)
		must(t, err)
		if info.Mode() != modes[i] {
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), modes[i])
		}
	}
}
