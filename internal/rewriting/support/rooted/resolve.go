//go:build resolve

package rooted

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Check fails if p leads out of its directory. Every method checks and then acts,
// so a link swapped in between defeats it. os.Root, from Go 1.25, has no such gap.
func (p Path) Check() error {
	if p.dir == nil {
		return nil
	}
	name := p.name()
	if name == "" || strings.HasPrefix(filepath.ToSlash(name)+"/", "../") {
		return &os.PathError{Op: "open", Path: p.path, Err: errEscapes}
	}
	for ; name != "."; name = filepath.Dir(name) {
		link := filepath.Join(p.dir.path, name)
		if _, err := os.Readlink(link); err != nil {
			continue
		}
		target, err := filepath.EvalSymlinks(link)
		if missing, ok := err.(*os.PathError); ok && os.IsNotExist(err) {
			target, err = missing.Path, nil // as far as a dangling link gets
		}
		if err != nil {
			return &os.PathError{Op: "open", Path: p.path, Err: cause(err)}
		} else if !p.dir.holds(target) {
			return &os.PathError{Op: "open", Path: p.path, Err: errEscapes}
		}
	}
	return p.dir.Check()
}

// holds reports whether a path without symlinks is p or lies inside it.
func (p Path) holds(path string) bool {
	top, _ := os.Stat(p.path)
	for ; ; path = filepath.Dir(path) {
		if info, _ := os.Stat(path); os.SameFile(info, top) {
			return true
		}
		// A link that EvalSymlinks left is a Windows junction, which may lead anywhere.
		if _, err := os.Readlink(path); err == nil || filepath.Base(path) == ".." || path == filepath.Dir(path) {
			return false
		}
	}
}

func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}

// do calls op with the path as it was checked, unless the check failed.
func (p Path) do(check error, op func(string) error) error {
	if check != nil {
		return check
	}
	return op(p.checked())
}

// checkLink is Check for a call that does not follow a link at the end.
func (p Path) checkLink() error {
	if p.name() == "." {
		return p.dir.checkLink()
	}
	return p.CheckParent()
}

func (p Path) Open() (f *os.File, err error) {
	err = p.do(p.Check(), func(path string) error { f, err = os.Open(path); return err })
	return f, err
}

func (p Path) Create() (f *os.File, err error) {
	err = p.do(p.Check(), func(path string) error { f, err = os.Create(path); return err })
	return f, err
}

func (p Path) OpenFile(flag int, perm os.FileMode) (f *os.File, err error) {
	check := p.Check
	if flag&os.O_CREATE != 0 && flag&os.O_EXCL != 0 {
		check = p.checkLink
	}
	err = p.do(check(), func(path string) error { f, err = os.OpenFile(path, flag, perm); return err })
	return f, err
}

func (p Path) OpenRoot() (root *os.Root, err error) {
	err = p.do(p.Check(), func(path string) error { root, err = os.OpenRoot(path); return err })
	return root, err
}

func (p Path) ReadFile() (data []byte, err error) {
	err = p.do(p.Check(), func(path string) error { data, err = os.ReadFile(path); return err })
	return data, err
}

func (p Path) ReadDir() (entries []os.DirEntry, err error) {
	err = p.do(p.Check(), func(path string) error { entries, err = os.ReadDir(path); return err })
	return entries, err
}

func (p Path) Readlink() (target string, err error) {
	err = p.do(p.checkLink(), func(path string) error { target, err = os.Readlink(path); return err })
	return target, err
}

func (p Path) Stat() (info os.FileInfo, err error) {
	err = p.do(p.Check(), func(path string) error { info, err = os.Stat(path); return err })
	return absent(info, err)
}

func (p Path) Lstat() (info os.FileInfo, err error) {
	err = p.do(p.checkLink(), func(path string) error { info, err = os.Lstat(path); return err })
	return absent(info, err)
}

func (p Path) Remove() error { return p.do(p.CheckParent(), os.Remove) }

func (p Path) RemoveAll() error {
	if err := p.do(p.CheckParent(), os.RemoveAll); !os.IsNotExist(err) {
		return err
	}
	return nil
}

func (p Path) WriteFile(data []byte, perm os.FileMode) error {
	return p.do(p.Check(), func(path string) error { return os.WriteFile(path, data, perm) })
}

func (p Path) Mkdir(perm os.FileMode) error {
	return p.do(p.checkLink(), func(path string) error { return os.Mkdir(path, perm) })
}

func (p Path) MkdirAll(perm os.FileMode) error {
	if p.name() == ".." { // the parent of an archive's "./"
		return p.dir.Dir().MkdirAll(perm)
	}
	return p.do(p.Check(), func(path string) error { return os.MkdirAll(path, perm) })
}

func (p Path) Chmod(mode os.FileMode) error {
	return p.do(p.Check(), func(path string) error { return os.Chmod(path, mode) })
}

func (p Path) Chown(uid, gid int) error {
	return p.do(p.Check(), func(path string) error { return os.Chown(path, uid, gid) })
}

func (p Path) Lchown(uid, gid int) error {
	return p.do(p.checkLink(), func(path string) error { return os.Lchown(path, uid, gid) })
}

func (p Path) Chtimes(atime, mtime time.Time) error {
	return p.do(p.Check(), func(path string) error { return os.Chtimes(path, atime, mtime) })
}

func (p Path) Truncate(size int64) error {
	return p.do(p.Check(), func(path string) error { return os.Truncate(path, size) })
}

func (p Path) Symlink(target string) error { return Path{path: target}.move("symlink", p, os.Symlink) }

func (p Path) Rename(to Path) error { return p.move("rename", to, os.Rename) }

func (p Path) RenameFrom(oldpath string) error { return Path{path: oldpath}.Rename(p) }

func (p Path) Link(to Path) error { return p.move("link", to, os.Link) }

func (p Path) move(verb string, to Path, op func(string, string) error) error {
	err := p.do(p.CheckParent(), func(from string) error {
		return to.do(to.CheckParent(), func(path string) error { return op(from, path) })
	})
	if err != nil {
		return &os.LinkError{Op: verb, Old: p.path, New: to.path, Err: cause(err)}
	}
	return nil
}

func (p Path) CreateTemp(pattern string) (f *os.File, err error) {
	err = p.do(p.Check(), func(path string) error { f, err = os.CreateTemp(path, pattern); return err })
	return f, err
}

func (p Path) MkdirTemp(pattern string) (name string, err error) {
	err = p.do(p.Check(), func(path string) error { name, err = os.MkdirTemp(path, pattern); return err })
	return name, err
}

func (p Path) OpenFileAny(flag int, perm os.FileMode) (*os.File, error) {
	return p.OpenFile(flag, perm)
}

func (p Path) ServeFile(w http.ResponseWriter, r *http.Request) {
	serve := func(path string) error { http.ServeFile(w, r, path); return nil }
	if p.do(p.Extend("index.html").Check(), serve) != nil { // which checks p on the way
		http.NotFound(w, r)
	}
}

// FS is like os.DirFS, but no symlink leads out of it.
func (p Path) FS() fs.FS { return dirFS{p} }

type dirFS struct{ dir Path }

func (d dirFS) at(name string, do func(Path) error) error {
	if d.dir.path == "" || !fs.ValidPath(name) {
		return &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	err := do(d.dir.Join(name))
	if e, ok := err.(*fs.PathError); ok {
		e.Path = name
	}
	return err
}

func (d dirFS) Open(name string) (fs.File, error) {
	var f *os.File
	if err := d.at(name, func(p Path) (err error) { f, err = p.Open(); return }); err != nil {
		return nil, err
	}
	return f, nil
}

func (d dirFS) ReadFile(name string) (data []byte, err error) {
	err = d.at(name, func(p Path) error { data, err = p.ReadFile(); return err })
	return data, err
}

func (d dirFS) ReadDir(name string) (entries []fs.DirEntry, err error) {
	err = d.at(name, func(p Path) error { entries, err = p.ReadDir(); return err })
	return entries, err
}

func (d dirFS) Stat(name string) (info fs.FileInfo, err error) {
	err = d.at(name, func(p Path) error { info, err = p.Stat(); return err })
	return info, err
}

func (d dirFS) Lstat(name string) (info fs.FileInfo, err error) {
	err = d.at(name, func(p Path) error { info, err = p.Lstat(); return err })
	return info, err
}

func (d dirFS) ReadLink(name string) (target string, err error) {
	err = d.at(name, func(p Path) error { target, err = p.Readlink(); return err })
	return target, err
}
