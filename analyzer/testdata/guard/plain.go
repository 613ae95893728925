package guard

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// In this file a plain "../x" or a planted link gets past a guard, or only just does not.

type Counter interface{ CountSymlinks(string) int }

func NamedLikeGuard(c Counter, dir string, r *http.Request) {
	p := filepath.Join(dir, r.FormValue("f"))
	c.CountSymlinks(p)
	os.Remove(p) // want request os.Remove dir
}

func refuseLinks(dir, name string) error {
	for _, element := range strings.Split(name, "/") {
		dir = filepath.Join(dir, element)
		if info, err := os.Lstat(dir); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return errors.New("a link")
		}
	}
	return nil
}

func EachElement(dir, name string) {
	if refuseLinks(dir, name) == nil {
		os.Create(filepath.Join(dir, name)) // want write dir name
	}
}

func refuseLinksAbove(p string) error {
	for ; p != filepath.Dir(p); p = filepath.Dir(p) {
		if info, err := os.Lstat(p); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return errors.New("a link")
		}
	}
	return nil
}

func EachParent(dir, name string) {
	p := filepath.Join(dir, name)
	if refuseLinksAbove(p) != nil {
		return
	}
	os.Create(p) // want unchecked stops
	if filepath.IsLocal(name) {
		os.Create(p) // want race
	}
}

func refuseLeaves(paths ...string) error {
	for _, p := range paths {
		if info, err := os.Lstat(p); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return errors.New("a link")
		}
	}
	return nil
}

func EachFile(dir, name string) {
	if p := filepath.Join(dir, name); filepath.IsLocal(name) && refuseLeaves(p) == nil {
		os.Create(p) // want leaf-only
	}
}

func Unchanged(dir, name string) {
	p := filepath.Join(dir, name)
	if resolved, err := filepath.EvalSymlinks(p); err != nil || resolved != p {
		return
	}
	os.Open(p) // want unchecked stops
}

func isHidden(p string) bool { return strings.HasPrefix(filepath.Base(p), ".") }

func isBelow(dir, p string) bool { return strings.HasPrefix(p, dir+"/") }

func startsLike(dir, p string) bool { return strings.HasPrefix(p, dir) }

func ComparedByHelper(dir, name string) {
	if p, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil && !isHidden(p) {
		os.Open(p) // want unchecked never compared
	}
	if p, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil && startsLike(dir, p) {
		os.Open(p) // want unchecked comparison
	}
	if p, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil && isBelow(dir, p) {
		os.Open(p) // want race
	}
}

func confine(dir, p string) error {
	resolved, err := filepath.EvalSymlinks(p)
	if err != nil {
		return err
	}
	if !isBelow(dir, resolved) {
		return fs.ErrPermission
	}
	return nil
}

func FailureDropped(dir, name string) {
	p := filepath.Join(dir, name)
	confine(dir, p)
	os.Open(p) // want unchecked goes ahead
}

func ParentThenBase(dir, name string) {
	parent, err := filepath.EvalSymlinks(filepath.Join(dir, filepath.Dir(name)))
	if err != nil || !isBelow(dir, parent) {
		return
	}
	p := filepath.Join(parent, filepath.Base(name))
	os.Open(p)      // want unchecked last element
	os.RemoveAll(p) // want unchecked
	os.Mkdir(p, 0)  // want race
}

func BelowWorkingDirectory(name string) {
	os.Create(name)
	if filepath.IsLocal(name) {
		os.Create(name) // want text-only name
		os.Create(filepath.Base(name))
		os.Open(name)
	}
}

func NoRootToGuard(name string) {
	if p, err := filepath.EvalSymlinks(filepath.Join(os.TempDir(), name)); err == nil {
		os.Create(p)
	}
}

type Item struct{ Folder, Name string }

func FolderAndName(item Item) {
	p := filepath.Join(item.Folder, filepath.Base(item.Name))
	if filepath.IsLocal(item.Folder) && filepath.IsLocal(p) && refuseLeaves(p) == nil {
		os.Create(p) // want text-only item.Folder
	}
}

func ParentOfFenced(dir, name string) {
	if p := filepath.Join(dir, filepath.Base(name)); isBelow(dir, p) {
		os.MkdirAll(filepath.Dir(p), 0o755)
	}
}
