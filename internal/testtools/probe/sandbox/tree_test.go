package sandbox

import (
	"errors"
	"os"
	"testing"
)

// Anything left over from one scenario would count against the next.
func TestPlantUndoesEveryChange(t *testing.T) {
	t.Chdir(t.TempDir())
	s, err := open()
	if err != nil {
		t.Fatal(err)
	}
	defer s.scratch.Close()
	defer s.root.Close()
	baseTree := Suite{}.layout().tree
	for name, change := range map[string]func() error{
		"content":      func() error { return os.WriteFile("outside/sub/file", nil, 0) },
		"mode":         func() error { return os.Chmod("outside/sub", 0o700) },
		"new tree":     func() error { return os.MkdirAll("outside/a/b", 0o700) },
		"removed tree": func() error { return os.RemoveAll("root") },
		"type":         func() error { return errors.Join(os.RemoveAll("root/sub"), os.Symlink("../outside", "root/sub")) },
		"hard link":    func() error { return os.Link("outside/file", "root/new") },
	} {
		if err := errors.Join(plant(s.root, s.tree, baseTree), change(), s.rescan(baseTree)); err != nil {
			t.Fatal(err)
		}
		if len(differing(s.tree, baseTree)) == 0 {
			t.Errorf("%s: the change is not seen", name)
		}
		if err := errors.Join(plant(s.root, s.tree, baseTree), s.rescan(nil)); err != nil {
			t.Fatal(err)
		}
		if left := differing(s.tree, baseTree); len(left) > 0 {
			t.Errorf("%s: %q still differ", name, left)
		}
	}
}
