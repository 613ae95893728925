package sandbox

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
	"time"
)

// A tree describes files by their slash-separated names in the sandbox.
type tree map[string]node

type node struct {
	mode fs.FileMode
	text string // a file's content or a link's target
	time int64  // of modification, if it was set on purpose
}

const (
	setuidFile = fs.ModeSetuid | 0o755
	planted    = 1_000_000_000 // the time of a file that nothing has written
	longAgo    = 1_500_000_000 // times from here on count as the clock's
)

var directory = node{mode: fs.ModeDir | 0o755}

func symlink(target string) node { return node{mode: fs.ModeSymlink, text: target} }

func (n node) String() string { return fmt.Sprintf("%s %.80q time=%d", n.mode, n.text, n.time) }

// scan reads the working directory, where known was planted.
func scan(known tree) (tree, error) {
	t := tree{}
	return t, filepath.Walk(".", func(name string, info fs.FileInfo, err error) error {
		if err != nil || name == "." {
			return err
		}
		n := node{mode: info.Mode()}
		if when := info.ModTime().Unix(); when < longAgo {
			n.time = when
		}
		switch old := known[name]; {
		case n.mode&fs.ModeSymlink != 0:
			n.mode = fs.ModeSymlink
			n.text, err = os.Readlink(name)
		case n.time == planted && old.time == planted && int64(len(old.text)) == info.Size():
			n.text = old.text
		case n.mode.IsRegular():
			var data []byte
			data, err = os.ReadFile(name)
			n.text = string(data)
		}
		t[name] = n
		return err
	})
}

// differing returns the names at which two trees differ, parents first.
func differing(a, b tree) []string {
	names := map[string]bool{}
	for _, t := range []tree{a, b} {
		for name := range t {
			if a[name] != b[name] {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// plant turns the tree have into want, touching only what differs.
func plant(root *os.Root, have, want tree) error {
	names := differing(have, want)
	for _, name := range slices.Backward(names) {
		if _, exists := have[name]; exists && !(have[name].mode.IsDir() && want[name].mode.IsDir()) {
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
		if n, wanted := want[name]; wanted && n.mode != fs.ModeSymlink {
			when := time.Unix(cmp.Or(n.time, longAgo), 0)
			if err := root.Chtimes(name, when, when); err != nil {
				return err
			}
		}
	}
	return nil
}

func create(root *os.Root, name string, n node) error {
	switch n.mode.Type() {
	case fs.ModeSymlink:
		return root.Symlink(n.text, name)
	case fs.ModeDir:
		return errors.Join(root.MkdirAll(name, 0o700), root.Chmod(name, n.mode))
	}
	return errors.Join(root.WriteFile(name, []byte(n.text), 0o600), root.Chmod(name, n.mode))
}
