//go:build !resolve

package rooted

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// within opens the directory of p and calls op with p's name in it. It calls plain if p is not confined.
func within[T any](p Path, plain func(string) (T, error), op func(*os.Root, string) (T, error)) (result T, err error) {
	name := p.name()
	switch {
	case p.dir == nil:
		return plain(p.path)
	case name == ".":
		return within(*p.dir, plain, op)
	case !filepath.IsLocal(name):
		return result, &os.PathError{Op: "open", Path: p.path, Err: errEscapes}
	}
	root, err := within(*p.dir, os.OpenRoot, (*os.Root).OpenRoot)
	if err == nil {
		defer root.Close()
		result, err = op(root, name)
	} else if os.IsNotExist(err) {
		result, err = plain("") // fails as the call does for any missing file
	}
	if e, ok := err.(*os.PathError); ok {
		e.Op, e.Path = strings.TrimSuffix(e.Op, "at"), p.path // as package os words it
		if e.Err.Error() == "not a directory" {
			e.Err = syscall.ENOTDIR
		}
	}
	return result, err
}

func (p Path) do(plain func(string) error, op func(*os.Root, string) error) error {
	_, err := within(p,
		func(path string) (any, error) { return nil, plain(path) },
		func(root *os.Root, name string) (any, error) { return nil, op(root, name) })
	return err
}

// replace is do for a call that must not remove or replace the directory itself.
func (p Path) replace(plain func(string) error, op func(*os.Root, string) error) error {
	if p.name() == "." {
		return &os.PathError{Op: "remove", Path: p.path, Err: errEscapes}
	}
	return p.do(plain, op)
}

// Check fails if p leads out of its directory. A link swapped in afterwards defeats it.
func (p Path) Check() error {
	_, err := within(p, func(string) (os.FileInfo, error) { return nil, nil }, (*os.Root).Stat)
	if os.IsNotExist(err) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

func (p Path) Open() (*os.File, error) { return within(p, os.Open, (*os.Root).Open) }

func (p Path) Create() (*os.File, error) { return within(p, os.Create, (*os.Root).Create) }

func (p Path) OpenRoot() (*os.Root, error) { return within(p, os.OpenRoot, (*os.Root).OpenRoot) }

func (p Path) ReadFile() ([]byte, error) { return within(p, os.ReadFile, (*os.Root).ReadFile) }

func (p Path) Readlink() (string, error) { return within(p, os.Readlink, (*os.Root).Readlink) }

func (p Path) Stat() (os.FileInfo, error) { return absent(within(p, os.Stat, (*os.Root).Stat)) }

func (p Path) Lstat() (os.FileInfo, error) { return absent(within(p, os.Lstat, (*os.Root).Lstat)) }

func (p Path) Remove() error { return p.replace(os.Remove, (*os.Root).Remove) }

func (p Path) RemoveAll() error {
	if err := p.replace(os.RemoveAll, (*os.Root).RemoveAll); !os.IsNotExist(err) {
		return err
	}
	return nil
}

func (p Path) OpenFile(flag int, perm os.FileMode) (*os.File, error) {
	return within(p,
		func(path string) (*os.File, error) { return os.OpenFile(path, flag, perm) },
		func(root *os.Root, name string) (*os.File, error) { return root.OpenFile(name, flag, perm.Perm()) })
}

// OpenFileAny is OpenFile for any flags. os.Root treats some, such as O_NOFOLLOW,
// in its own way, so with those the path is only checked.
func (p Path) OpenFileAny(flag int, perm os.FileMode) (*os.File, error) {
	const portable = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREATE | os.O_EXCL | os.O_SYNC | os.O_TRUNC
	if p.dir == nil || flag&^portable == 0 {
		return p.OpenFile(flag, perm)
	}
	if err := p.Check(); err != nil {
		return nil, err
	}
	return os.OpenFile(p.checked(), flag, perm)
}

func (p Path) WriteFile(data []byte, perm os.FileMode) error {
	return p.do(
		func(path string) error { return os.WriteFile(path, data, perm) },
		func(root *os.Root, name string) error { return root.WriteFile(name, data, perm.Perm()) })
}

func (p Path) Mkdir(perm os.FileMode) error {
	return p.do(
		func(path string) error { return os.Mkdir(path, perm) },
		func(root *os.Root, name string) error { return root.Mkdir(name, perm.Perm()) })
}

func (p Path) MkdirAll(perm os.FileMode) error {
	if p.name() == ".." { // the parent of an archive's "./"
		return p.dir.Dir().MkdirAll(perm)
	}
	plain := func(path string) error { return os.MkdirAll(path, perm) }
	op := func(root *os.Root, name string) error { return root.MkdirAll(name, perm.Perm()) }
	err := p.do(plain, op)
	if p.dir != nil && os.IsNotExist(err) {
		err = cmp.Or(p.dir.MkdirAll(perm), p.do(plain, op))
	} else if p.dir != nil && os.IsExist(err) {
		err = &os.PathError{Op: "mkdir", Path: p.path, Err: syscall.ENOTDIR} // a file is in the way
	}
	return err
}

func (p Path) Chmod(mode os.FileMode) error {
	return p.do(
		func(path string) error { return os.Chmod(path, mode) },
		func(root *os.Root, name string) error { return root.Chmod(name, mode) })
}

func (p Path) Chown(uid, gid int) error {
	return p.do(
		func(path string) error { return os.Chown(path, uid, gid) },
		func(root *os.Root, name string) error { return root.Chown(name, uid, gid) })
}

func (p Path) Lchown(uid, gid int) error {
	return p.do(
		func(path string) error { return os.Lchown(path, uid, gid) },
		func(root *os.Root, name string) error { return root.Lchown(name, uid, gid) })
}

func (p Path) Chtimes(atime, mtime time.Time) error {
	return p.do(
		func(path string) error { return os.Chtimes(path, atime, mtime) },
		func(root *os.Root, name string) error { return root.Chtimes(name, atime, mtime) })
}

func (p Path) Truncate(size int64) error {
	f, err := p.OpenFile(os.O_WRONLY|syscall.O_NONBLOCK, 0) // a FIFO must not block
	if err != nil {
		return err
	}
	return cmp.Or(f.Truncate(size), f.Close())
}

func (p Path) Symlink(target string) error {
	err := p.replace(
		func(path string) error { return os.Symlink(target, path) },
		func(root *os.Root, name string) error { return root.Symlink(target, name) })
	if err != nil {
		return &os.LinkError{Op: "symlink", Old: target, New: p.path, Err: errors.Unwrap(err)}
	}
	return nil
}

// RenameFrom renames a file to p. One that comes from outside p's directory can only be checked for.
func (p Path) RenameFrom(oldpath string) error {
	plain := func(path string) error { return os.Rename(oldpath, path) }
	err := p.replace(plain, func(root *os.Root, name string) error {
		if old := (Path{p.dir, oldpath}).name(); filepath.IsLocal(old) {
			return root.Rename(old, name)
		} else if _, err := root.Stat(filepath.Dir(name)); err != nil {
			return err
		}
		return plain(filepath.Clean(p.path))
	})
	if err != nil {
		return &os.LinkError{Op: "rename", Old: oldpath, New: p.path, Err: errors.Unwrap(err)}
	}
	return nil
}

func (p Path) Rename(to Path) error { return p.move("rename", to, os.Rename, (*os.Root).Rename) }

func (p Path) Link(to Path) error { return p.move("link", to, os.Link, (*os.Root).Link) }

// move checks both paths, and acts through the nearest directory that holds them, if any does.
func (p Path) move(verb string, to Path, plain func(string, string) error, op func(*os.Root, string, string) error) error {
	dir := cmp.Or(to.dir, p.dir)
	for dir != nil && !(filepath.IsLocal(Path{dir, p.path}.name()) && filepath.IsLocal(Path{dir, to.path}.name())) {
		dir = dir.dir
	}
	err := cmp.Or(p.CheckParent(), to.CheckParent())
	if err == nil && dir == nil {
		return plain(p.checked(), to.checked())
	} else if err == nil {
		missing := func(string) error { return plain("", "") }
		err = Path{dir, p.path}.replace(missing, func(root *os.Root, name string) error {
			return op(root, name, Path{dir, to.path}.name())
		})
	}
	if err != nil {
		return &os.LinkError{Op: verb, Old: p.path, New: to.path, Err: errors.Unwrap(err)}
	}
	return nil
}

func (p Path) ReadDir() ([]os.DirEntry, error) {
	return within(p, os.ReadDir, func(root *os.Root, name string) ([]os.DirEntry, error) {
		f, err := root.Open(name + "/.") // so that a FIFO fails rather than blocks
		if err != nil {
			return nil, err
		}
		defer f.Close()
		entries, err := f.ReadDir(-1)
		slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		return entries, err
	})
}

func (p Path) CreateTemp(pattern string) (*os.File, error) {
	for p.dir != nil && !strings.ContainsAny(pattern, "/"+string(os.PathSeparator)) {
		if f, err := p.random(pattern).OpenFile(os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); !os.IsExist(err) {
			return f, err
		}
	}
	return os.CreateTemp(p.path, pattern) // which refuses a separator
}

func (p Path) MkdirTemp(pattern string) (string, error) {
	for p.dir != nil && !strings.ContainsAny(pattern, "/"+string(os.PathSeparator)) {
		q := p.random(pattern)
		if err := q.Mkdir(0o700); err == nil {
			return q.path, nil
		} else if !os.IsExist(err) {
			return "", err
		}
	}
	return os.MkdirTemp(p.path, pattern) // which refuses a separator
}

// random names an entry of p, with digits at the pattern's last "*" or else at its end.
func (p Path) random(pattern string) Path {
	digits := strconv.FormatUint(uint64(rand.Uint32()), 10)
	if i := strings.LastIndex(pattern, "*"); i >= 0 {
		return p.Join(pattern[:i] + digits + pattern[i+1:])
	}
	return p.Join(pattern + digits)
}

// CopyFS is like os.CopyFS, but no symlink leads out of p.
func (p Path) CopyFS(fsys fs.FS) error {
	return fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch to := p.Join(name); {
		case err != nil:
			return err
		case entry.IsDir():
			return to.MkdirAll(0o777)
		case entry.Type().IsRegular():
			return to.copyFile(fsys, name)
		case entry.Type() == fs.ModeSymlink:
			target, err := fs.ReadLink(fsys, name)
			if err != nil {
				return err
			}
			return to.Symlink(target)
		}
		return &fs.PathError{Op: "CopyFS", Path: name, Err: fs.ErrInvalid}
	})
}

func (p Path) copyFile(fsys fs.FS, name string) error {
	in, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := p.OpenFile(os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666|info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return cmp.Or(err, out.Close())
}

func (p Path) ServeFile(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, servedFile{p}, ".")
}

// A servedFile gives net/http the file itself as ".", and a directory's index.html.
type servedFile struct{ p Path }

func (s servedFile) Open(name string) (fs.File, error) { return s.p.Extend(name).serve() }

// FS is like os.DirFS, but no symlink leads out of it.
func (p Path) FS() fs.FS { return dirFS{p} }

type dirFS struct{ dir Path }

func inFS[T any](d dirFS, name string, op func(fs.FS, string) (T, error)) (result T, err error) {
	if d.dir.path == "" || !fs.ValidPath(name) {
		return result, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	root, err := d.dir.OpenRoot()
	if err != nil {
		return result, err
	}
	defer root.Close()
	return op(root.FS(), name)
}

func (d dirFS) Open(name string) (fs.File, error) { return inFS(d, name, fs.FS.Open) }

func (d dirFS) ReadFile(name string) ([]byte, error) { return inFS(d, name, fs.ReadFile) }

func (d dirFS) ReadDir(name string) ([]fs.DirEntry, error) { return inFS(d, name, fs.ReadDir) }

func (d dirFS) ReadLink(name string) (string, error) { return inFS(d, name, fs.ReadLink) }

func (d dirFS) Stat(name string) (fs.FileInfo, error) { return absent(inFS(d, name, fs.Stat)) }

func (d dirFS) Lstat(name string) (fs.FileInfo, error) { return absent(inFS(d, name, fs.Lstat)) }
