// Package tree makes the files that a probe starts from, and sees what a program did to them.
package tree

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Tree describes files by their slash-separated names below some directory.
type Tree map[string]Node

// A Node is a file, a directory or a link.
type Node struct {
	Mode fs.FileMode
	Text string // a file's content or a link's target
	Time int64  // of modification, if it was set on purpose
}

const (
	// Planted is the time of a file that nothing has written. On a directory it
	// shows a file that was made and removed again.
	Planted = 1_000_000_000
	// LongAgo is the time of a node that has none. Times from here on count as the clock's.
	LongAgo = 1_500_000_000
	// SetuidFile is a mode that shows a Chown, which clears the bit even if the owner stays.
	SetuidFile = fs.ModeSetuid | 0o755
)

// Directory is an ordinary directory.
var Directory = Node{Mode: fs.ModeDir | 0o755}

// Symlink returns a link to target.
func Symlink(target string) Node { return Node{Mode: fs.ModeSymlink, Text: target} }

func (n Node) String() string { return fmt.Sprintf("%s %.80q time=%d", n.Mode, n.Text, n.Time) }

// Within reports whether name is dir, or below it.
func Within(dir, name string) bool {
	return name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// Remove takes out dir and all below it.
func (t Tree) Remove(dir string) {
	maps.DeleteFunc(t, func(name string, _ Node) bool { return Within(dir, name) })
}

// Scan reads dir, where known was planted. If see is not nil, it is shown each
// file as it was before Scan read it, and may skip a directory with [fs.SkipDir].
func Scan(dir string, known Tree, see func(name string, info fs.FileInfo) error) (Tree, error) {
	t := Tree{}
	return t, filepath.Walk(dir, func(file string, info fs.FileInfo, err error) error {
		if err != nil || file == dir {
			return err
		}
		name, err := filepath.Rel(dir, file)
		if name = filepath.ToSlash(name); err == nil && see != nil {
			err = see(name, info)
		}
		if err != nil {
			return err
		}
		n := Node{Mode: info.Mode()}
		if when := info.ModTime().Unix(); when < LongAgo {
			n.Time = when
		}
		switch old := known[name]; {
		case n.Mode&fs.ModeSymlink != 0:
			n.Mode = fs.ModeSymlink
			n.Text, err = os.Readlink(file)
		case n.Time == Planted && old.Time == Planted && int64(len(old.Text)) == info.Size():
			n.Text = old.Text
		case n.Mode.IsRegular():
			var data []byte
			data, err = os.ReadFile(file) //rootfix:ignore the walk has just found a regular file, and the program has ended
			n.Text = string(data)
		}
		t[name] = n
		return err
	})
}

// Differing returns the names at which two trees differ, parents first.
func Differing(a, b Tree) []string {
	names := map[string]bool{}
	for _, t := range []Tree{a, b} {
		for name := range t {
			if a[name] != b[name] {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Plant turns the tree have into want, touching only what differs.
func Plant(root *os.Root, have, want Tree) error {
	names := Differing(have, want)
	for _, name := range slices.Backward(names) {
		if _, exists := have[name]; exists && !(have[name].Mode.IsDir() && want[name].Mode.IsDir()) {
			if err := root.Remove(name); err != nil {
				return err
			}
		}
	}
	for _, name := range names {
		if n, wanted := want[name]; wanted {
			if err := create(root, name, n); err != nil {
				return err
			}
		}
	}
	// Times come last, since making a file changes that of its directory.
	for _, name := range names {
		names = append(names, path.Dir(name))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if n, wanted := want[name]; wanted && n.Mode != fs.ModeSymlink {
			when := time.Unix(cmp.Or(n.Time, LongAgo), 0)
			if err := root.Chtimes(name, when, when); err != nil {
				return err
			}
		}
	}
	return nil
}

func create(root *os.Root, name string, n Node) error {
	switch n.Mode.Type() {
	case fs.ModeSymlink:
		return root.Symlink(n.Text, name)
	case fs.ModeDir:
		return errors.Join(root.MkdirAll(name, 0o700), root.Chmod(name, n.Mode))
	}
	return errors.Join(root.WriteFile(name, []byte(n.Text), 0o600), root.Chmod(name, n.Mode))
}
