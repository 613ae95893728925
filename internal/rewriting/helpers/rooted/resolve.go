//go:build resolve

package rooted

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

//rootfix:helper is the work of the checks: it resolves path with filepath.EvalSymlinks, and compares the result with dir.
func lookInRoot(dir, path string, follow, allowDir bool, inner ...string) error {
	name, err := nameInRoot(dir, path, inner...)
	if err != nil {
		return err
	}
	if filepath.Clean(name) == "." && !allowDir {
		return &os.PathError{Op: "open", Path: path, Err: errors.New("path is its own root")}
	}
	//+inner
	if n := len(inner) - 1; n >= 0 {
		if err := lookInRoot(dir, inner[n], follow || name != ".", true, inner[:n]...); err != nil {
			return err
		}
		dir = inner[n]
	}
	//-inner
	if name == "." {
		return nil
	}
	parent, last := filepath.Split(path)
	if follow || last == "" || last == "." || last == ".." {
		parent = path
	}
	realDir, realPath := resolveInRoot(filepath.Clean(dir), 255), resolveInRoot(parent, 255)
	if filepath.IsAbs(realDir) != filepath.IsAbs(realPath) || strings.HasPrefix(realDir, "..") {
		wd, _ := os.Getwd() // filepath.Abs would take a leading ".." from the name of a linked directory
		for _, p := range []*string{&realDir, &realPath} {
			if !filepath.IsAbs(*p) && *p != "" {
				*p = filepath.Join(resolveInRoot(wd, 255), *p)
			}
		}
	}
	if _, err := nameInRoot(realDir, realPath); err != nil || realDir == "" || realPath == "" {
		return &os.PathError{Op: "open", Path: path, Err: errors.New("path escapes from parent")}
	}
	return nil
}

//rootfix:helper follows the links of path as far as it exists, dangling ones too. It returns "" if they do not end.
func resolveInRoot(path string, links int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return resolved
	}
	parent, last := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if last == "" {
		return filepath.Clean(path)
	}
	if parent = resolveInRoot(parent, links); parent == "" || links == 0 {
		return ""
	}
	target, err := os.Readlink(filepath.Join(parent, last))
	if err != nil {
		return filepath.Join(parent, last)
	}
	if !filepath.IsAbs(target) {
		target = parent + string(filepath.Separator) + target
	}
	return resolveInRoot(target, links-1)
}

//rootfix:helper is os.Open, after a check that can be raced.
func OpenInRoot(dir, path string, inner ...string) (*os.File, error) {
	if err := lookInRoot(dir, path, true, true, inner...); err != nil {
		return nil, err
	}
	return os.Open(path)
}

//rootfix:helper is os.ReadFile, after a check that can be raced.
func ReadFileInRoot(dir, path string, inner ...string) ([]byte, error) {
	if err := lookInRoot(dir, path, true, true, inner...); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

//rootfix:helper is os.Stat, after a check that can be raced.
func StatInRoot(dir, path string, inner ...string) (os.FileInfo, error) {
	if err := lookInRoot(dir, path, true, true, inner...); err != nil {
		return nil, err
	}
	return os.Stat(path)
}

//rootfix:helper is os.Lstat, after a check that can be raced.
func LstatInRoot(dir, path string, inner ...string) (os.FileInfo, error) {
	if err := lookInRoot(dir, path, false, true, inner...); err != nil {
		return nil, err
	}
	return os.Lstat(path)
}

//rootfix:helper is os.Readlink, after a check that can be raced.
func ReadlinkInRoot(dir, path string, inner ...string) (string, error) {
	if err := lookInRoot(dir, path, false, true, inner...); err != nil {
		return "", err
	}
	return os.Readlink(path)
}

//rootfix:helper is os.ReadDir, after a check that can be raced.
func ReadDirInRoot(dir, path string, inner ...string) ([]os.DirEntry, error) {
	if err := lookInRoot(dir, path, true, true, inner...); err != nil {
		return nil, err
	}
	return os.ReadDir(path)
}

//rootfix:helper is os.OpenFile, after a check that can be raced.
func OpenFileInRoot(dir, path string, flag int, perm os.FileMode, inner ...string) (*os.File, error) {
	if err := lookInRoot(dir, path, flag&os.O_EXCL == 0, flag&os.O_CREATE == 0, inner...); err != nil {
		return nil, err
	}
	return os.OpenFile(path, flag, perm)
}

//rootfix:helper is os.Create, after a check that can be raced.
func CreateInRoot(dir, path string, inner ...string) (*os.File, error) {
	if err := lookInRoot(dir, path, true, false, inner...); err != nil {
		return nil, err
	}
	return os.Create(path)
}

//rootfix:helper is os.WriteFile, after a check that can be raced.
func WriteFileInRoot(dir, path string, data []byte, perm os.FileMode, inner ...string) error {
	if err := lookInRoot(dir, path, true, false, inner...); err != nil {
		return err
	}
	return os.WriteFile(path, data, perm)
}

//rootfix:helper is os.CreateTemp, after a check that can be raced.
func CreateTempInRoot(dir, path, pattern string, inner ...string) (*os.File, error) {
	if err := lookInRoot(dir, path, true, true, inner...); err != nil {
		return nil, err
	}
	return os.CreateTemp(path, pattern)
}

//rootfix:helper is os.Mkdir, after a check that can be raced.
func MkdirInRoot(dir, path string, perm os.FileMode, inner ...string) error {
	if err := lookInRoot(dir, path, false, true, inner...); err != nil {
		return err
	}
	return os.Mkdir(path, perm)
}

//rootfix:helper is os.MkdirAll, after a check that can be raced.
func MkdirAllInRoot(dir, path string, perm os.FileMode, inner ...string) error {
	if err := lookInRoot(dir, path, true, true, inner...); err != nil {
		return err
	}
	return os.MkdirAll(path, perm)
}

//rootfix:helper is os.Remove, after a check that can be raced.
func RemoveInRoot(dir, path string, inner ...string) error {
	if err := lookInRoot(dir, path, false, false, inner...); err != nil {
		return err
	}
	return os.Remove(path)
}

//rootfix:helper is os.RemoveAll, after a check that can be raced.
func RemoveAllInRoot(dir, path string, inner ...string) error {
	if err := lookInRoot(dir, path, false, false, inner...); err != nil {
		return err
	}
	return os.RemoveAll(path)
}

//rootfix:helper is os.Rename, after a check that can be raced.
func RenameInRoot(dir, oldpath, newpath string, inner ...string) error {
	for _, path := range []string{oldpath, newpath} {
		if err := lookInRoot(dir, path, false, false, inner...); err != nil {
			return &os.LinkError{Op: "rename", Old: oldpath, New: newpath, Err: errors.Unwrap(err)}
		}
	}
	return os.Rename(oldpath, newpath)
}

//rootfix:helper is os.Link, after a check that can be raced.
func LinkInRoot(dir, oldpath, newpath string, inner ...string) error {
	for _, path := range []string{oldpath, newpath} {
		if err := lookInRoot(dir, path, false, false, inner...); err != nil {
			return &os.LinkError{Op: "link", Old: oldpath, New: newpath, Err: errors.Unwrap(err)}
		}
	}
	return os.Link(oldpath, newpath)
}

//rootfix:helper is os.Symlink, after a check that can be raced.
func SymlinkInRoot(dir, target, path string, inner ...string) error {
	if err := lookInRoot(dir, path, false, false, inner...); err != nil {
		return &os.LinkError{Op: "symlink", Old: target, New: path, Err: errors.Unwrap(err)}
	}
	return os.Symlink(target, path)
}

//rootfix:helper is os.Chmod, after a check that can be raced.
func ChmodInRoot(dir, path string, mode os.FileMode, inner ...string) error {
	if err := lookInRoot(dir, path, true, true, inner...); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}

//rootfix:helper is os.Chown, after a check that can be raced.
func ChownInRoot(dir, path string, uid, gid int, inner ...string) error {
	if err := lookInRoot(dir, path, true, true, inner...); err != nil {
		return err
	}
	return os.Chown(path, uid, gid)
}

//rootfix:helper is os.Lchown, after a check that can be raced.
func LchownInRoot(dir, path string, uid, gid int, inner ...string) error {
	if err := lookInRoot(dir, path, false, true, inner...); err != nil {
		return err
	}
	return os.Lchown(path, uid, gid)
}

//rootfix:helper is os.Chtimes, after a check that can be raced.
func ChtimesInRoot(dir, path string, atime, mtime time.Time, inner ...string) error {
	if err := lookInRoot(dir, path, true, true, inner...); err != nil {
		return err
	}
	return os.Chtimes(path, atime, mtime)
}

//rootfix:helper is http.ServeFile, after a check that can be raced.
func ServeFileInRoot(dir string, w http.ResponseWriter, r *http.Request, path string, inner ...string) {
	for _, served := range []string{path, path + "/index.html"} {
		if lookInRoot(dir, served, true, true, inner...) != nil {
			http.NotFound(w, r)
			return
		}
	}
	http.ServeFile(w, r, path)
}
