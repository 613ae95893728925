//go:build unix

package tree

import (
	"errors"
	"os"
	"testing"
)

// Anything left over from one scenario would count against the next.
func TestPlantUndoesEveryChange(t *testing.T) {
	t.Chdir(t.TempDir())
	root, err := os.OpenRoot(".")
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	file := Node{Mode: SetuidFile, Text: "text", Time: Planted}
	base := Tree{"a": Directory, "a/file": file, "b": Directory, "b/sub": Directory, "b/link": Symlink("../a")}
	var have Tree
	rescan := func(known Tree) (err error) {
		have, err = Scan(".", known, nil)
		return err
	}
	for name, change := range map[string]func() error{
		"content":      func() error { return os.WriteFile("a/file", nil, 0) },
		"mode":         func() error { return os.Chmod("b/sub", 0o700) },
		"new tree":     func() error { return os.MkdirAll("a/x/y", 0o700) },
		"removed tree": func() error { return os.RemoveAll("b") },
		"type":         func() error { return errors.Join(os.Remove("b/sub"), os.Symlink("../a", "b/sub")) },
		"hard link":    func() error { return os.Link("a/file", "b/new") },
	} {
		if err := errors.Join(Plant(root, have, base), change(), rescan(base)); err != nil {
			t.Fatal(err)
		}
		if len(Differing(have, base)) == 0 {
			t.Errorf("%s: the change is not seen", name)
		}
		if err := errors.Join(Plant(root, have, base), rescan(nil)); err != nil {
			t.Fatal(err)
		}
		if left := Differing(have, base); len(left) > 0 {
			t.Errorf("%s: %q still differ", name, left)
		}
	}
}
