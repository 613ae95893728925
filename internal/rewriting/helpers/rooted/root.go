//go:build !resolve

package rooted

import (
	"errors"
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

//rootfix:helper runs op through an os.Root, so that neither ".." nor a symlink leads path out of dir.
func inRoot(dir, path string, op func(root *os.Root, name string) error, inner ...string) error {
	name, err := nameInRoot(dir, path, inner...)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Clean(dir))
	//+inner
	for i := 0; i < len(inner) && err == nil; i++ {
		defer root.Close()
		next, _ := nameInRoot(dir, inner[i], inner[:i]...) // tested above
		root, err = root.OpenRoot(next)
	}
	//-inner
	if err == nil {
		defer root.Close()
		err = op(root, name)
	}
	if e, ok := err.(*os.PathError); ok {
		e.Op, e.Path = strings.TrimSuffix(e.Op, "at"), path
	}
	return err
}

//rootfix:helper is inRoot for a read. Of dir itself, which may be a file or a link, it makes the plain call.
func readInRoot[T any](dir, path string, plain func(string) (T, error), read func(*os.Root, string) (T, error), inner ...string) (result T, err error) {
	//+inner
	if n := len(inner) - 1; n >= 0 && filepath.Clean(path) == filepath.Clean(inner[n]) {
		return readInRoot(dir, path, plain, read, inner[:n]...)
	}
	//-inner
	if name, _ := nameInRoot(dir, path, inner...); name == "." {
		return plain(path)
	}
	err = inRoot(dir, path, func(root *os.Root, name string) error { result, err = read(root, name); return err }, inner...)
	return result, err
}

//rootfix:helper is the work of the checks. A path that names no file passes.
func lookInRoot(dir, path string, follow, allowDir bool, inner ...string) error {
	plain, stat := os.Lstat, (*os.Root).Lstat
	if follow {
		plain, stat = os.Stat, (*os.Root).Stat
	}
	if name, _ := nameInRoot(dir, path, inner...); !allowDir && filepath.Clean(name) == "." && name != "" {
		return &os.PathError{Op: "open", Path: path, Err: errors.New("path is its own root")}
	}
	if _, err := readInRoot(dir, path, plain, stat, inner...); err != nil && !os.IsNotExist(err) && !strings.HasSuffix(err.Error(), "not a directory") {
		return err
	}
	return nil
}

//rootfix:helper notes which of name and its parents are missing. Its result gives those the mode bits that os.Root does not take.
func keepModeInRoot(root *os.Root, name string, bits os.FileMode) func(*error) {
	var missing []string
	for ; bits != 0 && name != "."; name = filepath.Dir(name) {
		if _, err := root.Stat(name); os.IsNotExist(err) {
			missing = append(missing, name)
		}
	}
	return func(err *error) {
		for _, name := range missing {
			if info, statErr := root.Stat(name); statErr == nil && *err == nil {
				*err = root.Chmod(name, info.Mode()|bits)
			}
		}
	}
}

//rootfix:helper is os.Open, confined to dir.
func OpenInRoot(dir, path string, inner ...string) (*os.File, error) {
	return readInRoot(dir, path, os.Open, (*os.Root).Open, inner...)
}

//rootfix:helper is os.ReadFile, confined to dir.
func ReadFileInRoot(dir, path string, inner ...string) ([]byte, error) {
	return readInRoot(dir, path, os.ReadFile, (*os.Root).ReadFile, inner...)
}

//rootfix:helper is os.Stat, confined to dir.
func StatInRoot(dir, path string, inner ...string) (os.FileInfo, error) {
	return readInRoot(dir, path, os.Stat, (*os.Root).Stat, inner...)
}

//rootfix:helper is os.Lstat, confined to dir.
func LstatInRoot(dir, path string, inner ...string) (os.FileInfo, error) {
	return readInRoot(dir, path, os.Lstat, (*os.Root).Lstat, inner...)
}

//rootfix:helper is os.Readlink, confined to dir.
func ReadlinkInRoot(dir, path string, inner ...string) (string, error) {
	return readInRoot(dir, path, os.Readlink, (*os.Root).Readlink, inner...)
}

//rootfix:helper is os.ReadDir, confined to dir.
func ReadDirInRoot(dir, path string, inner ...string) ([]os.DirEntry, error) {
	return readInRoot(dir, path, os.ReadDir, func(root *os.Root, name string) ([]os.DirEntry, error) {
		f, err := root.Open(name + "/.") // opening a pipe would block
		if err != nil {
			return nil, err
		}
		defer f.Close()
		entries, err := f.ReadDir(-1)
		slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		return entries, err
	}, inner...)
}

//rootfix:helper is os.OpenFile, confined to dir.
func OpenFileInRoot(dir, path string, flag int, perm os.FileMode, inner ...string) (f *os.File, err error) {
	err = inRoot(dir, path, func(root *os.Root, name string) (err error) {
		//+modes
		defer keepModeInRoot(root, name, perm&(os.ModeSetuid|os.ModeSetgid|os.ModeSticky))(&err)
		//-modes
		f, err = root.OpenFile(name, flag, perm.Perm())
		return err
	}, inner...)
	return f, err
}

//rootfix:helper is os.Create, confined to dir.
func CreateInRoot(dir, path string, inner ...string) (*os.File, error) {
	return OpenFileInRoot(dir, path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o666, inner...)
}

//rootfix:helper is os.WriteFile, confined to dir.
func WriteFileInRoot(dir, path string, data []byte, perm os.FileMode, inner ...string) error {
	return inRoot(dir, path, func(root *os.Root, name string) (err error) {
		//+modes
		defer keepModeInRoot(root, name, perm&(os.ModeSetuid|os.ModeSetgid|os.ModeSticky))(&err)
		//-modes
		return root.WriteFile(name, data, perm.Perm())
	}, inner...)
}

//rootfix:helper is os.CreateTemp, confined to dir.
func CreateTempInRoot(dir, path, pattern string, inner ...string) (f *os.File, err error) {
	before, after := pattern, ""
	if i := strings.LastIndex(pattern, "*"); i >= 0 {
		before, after = pattern[:i], pattern[i+1:]
	}
	if strings.Contains(filepath.ToSlash(pattern), "/") {
		return os.CreateTemp(path, pattern) // which refuses it
	}
	for err = os.ErrExist; os.IsExist(err); {
		name := before + strconv.FormatUint(uint64(rand.Uint32()), 10) + after
		f, err = OpenFileInRoot(dir, filepath.Join(path, name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600, inner...)
	}
	return f, err
}

//rootfix:helper is os.Mkdir, confined to dir.
func MkdirInRoot(dir, path string, perm os.FileMode, inner ...string) error {
	if name, _ := nameInRoot(dir, path, inner...); name == "." {
		//+inner
		if n := len(inner) - 1; n >= 0 {
			return MkdirInRoot(dir, path, perm, inner[:n]...)
		}
		//-inner
		return os.Mkdir(path, perm)
	}
	return inRoot(dir, path, func(root *os.Root, name string) (err error) {
		//+modes
		defer keepModeInRoot(root, name, perm&os.ModeSticky)(&err)
		//-modes
		return root.Mkdir(name, perm.Perm())
	}, inner...)
}

//rootfix:helper is os.MkdirAll, confined to dir, which it makes if need be.
func MkdirAllInRoot(dir, path string, perm os.FileMode, inner ...string) error {
	mkdirAll := func(root *os.Root, name string) (err error) {
		//+modes
		defer keepModeInRoot(root, name, perm&os.ModeSticky)(&err)
		//-modes
		if err = root.MkdirAll(name, perm.Perm()); os.IsExist(err) {
			return &os.PathError{Op: "mkdir", Err: syscall.ENOTDIR} // as os.MkdirAll says it
		}
		return err
	}
	if err := inRoot(dir, path, mkdirAll, inner...); !os.IsNotExist(err) {
		return err
	}
	if err := os.MkdirAll(filepath.Clean(dir), perm); err != nil {
		return err
	}
	//+inner
	if n := len(inner) - 1; n >= 0 {
		if err := MkdirAllInRoot(dir, inner[n], perm, inner[:n]...); err != nil {
			return err
		}
	}
	//-inner
	return inRoot(dir, path, mkdirAll, inner...)
}

//rootfix:helper is os.Remove, confined to dir.
func RemoveInRoot(dir, path string, inner ...string) error {
	return inRoot(dir, path, (*os.Root).Remove, inner...)
}

//rootfix:helper is os.RemoveAll, confined to dir.
func RemoveAllInRoot(dir, path string, inner ...string) error {
	if err := inRoot(dir, path, (*os.Root).RemoveAll, inner...); !os.IsNotExist(err) {
		return err
	}
	return nil
}

//rootfix:helper is os.Rename, confined to dir.
func RenameInRoot(dir, oldpath, newpath string, inner ...string) error {
	oldname, err := nameInRoot(dir, oldpath, inner...)
	if err == nil {
		err = inRoot(dir, newpath, func(root *os.Root, name string) error { return root.Rename(oldname, name) }, inner...)
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: oldpath, New: newpath, Err: errors.Unwrap(err)}
	}
	return nil
}

//rootfix:helper is os.Link, confined to dir.
func LinkInRoot(dir, oldpath, newpath string, inner ...string) error {
	oldname, err := nameInRoot(dir, oldpath, inner...)
	if err == nil {
		err = inRoot(dir, newpath, func(root *os.Root, name string) error { return root.Link(oldname, name) }, inner...)
	}
	if err != nil {
		return &os.LinkError{Op: "link", Old: oldpath, New: newpath, Err: errors.Unwrap(err)}
	}
	return nil
}

//rootfix:helper is os.Symlink, with the link confined to dir. Its target is stored as it is.
func SymlinkInRoot(dir, target, path string, inner ...string) error {
	err := inRoot(dir, path, func(root *os.Root, name string) error { return root.Symlink(filepath.FromSlash(target), name) }, inner...)
	if err != nil {
		return &os.LinkError{Op: "symlink", Old: target, New: path, Err: errors.Unwrap(err)}
	}
	return nil
}

//rootfix:helper is os.Chmod, confined to dir.
func ChmodInRoot(dir, path string, mode os.FileMode, inner ...string) error {
	return inRoot(dir, path, func(root *os.Root, name string) error { return root.Chmod(name, mode) }, inner...)
}

//rootfix:helper is os.Chown, confined to dir.
func ChownInRoot(dir, path string, uid, gid int, inner ...string) error {
	return inRoot(dir, path, func(root *os.Root, name string) error { return root.Chown(name, uid, gid) }, inner...)
}

//rootfix:helper is os.Lchown, confined to dir.
func LchownInRoot(dir, path string, uid, gid int, inner ...string) error {
	return inRoot(dir, path, func(root *os.Root, name string) error { return root.Lchown(name, uid, gid) }, inner...)
}

//rootfix:helper is os.Chtimes, confined to dir.
func ChtimesInRoot(dir, path string, atime, mtime time.Time, inner ...string) error {
	return inRoot(dir, path, func(root *os.Root, name string) error { return root.Chtimes(name, atime, mtime) }, inner...)
}

//rootfix:helper is http.ServeFile, confined to dir.
func ServeFileInRoot(dir string, w http.ResponseWriter, r *http.Request, path string, inner ...string) {
	err := inRoot(dir, path, func(root *os.Root, name string) (err error) {
		if parent := filepath.Dir(name); !fs.ValidPath(filepath.ToSlash(parent)) { // an fs.FS takes only UTF-8
			if root, err = root.OpenRoot(parent); err != nil {
				return err
			}
			defer root.Close()
			name = filepath.Base(name)
		}
		http.ServeFileFS(w, r, root.FS(), filepath.ToSlash(filepath.Join("/", name)))
		return nil
	}, inner...)
	if err != nil {
		http.NotFound(w, r)
	}
}
