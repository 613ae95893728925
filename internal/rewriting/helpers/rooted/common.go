// Package rooted holds the helpers that fixes copy into a user's module.
//
// Each takes the directory that a path must stay in, then the arguments of the
// call that it replaces, then any inner directories that it must stay in too.
// root.go rests on os.Root, and resolve.go on filepath.EvalSymlinks. This file
// and resolve.go must compile with Go 1.16.
//
// A helper runs from its directive to the next. The lines between //+NAME and
// //-NAME are copied only for code that needs that feature.
package rooted

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

//rootfix:helper returns the name of path below dir, or an error if it lies outside.
func nameInRoot(dir, path string, inner ...string) (string, error) {
	//+inner
	for _, next := range inner {
		if _, err := nameInRoot(dir, next); err != nil {
			return "", err
		}
		dir = next
	}
	//-inner
	//+absolute
	if filepath.IsAbs(path) {
		dir, _ = filepath.Abs(dir) // if that fails, so does Rel
	}
	//-absolute
	name, err := filepath.Rel(dir, path)
	if err != nil || strings.HasPrefix(filepath.ToSlash(name)+"/", "../") {
		return "", &os.PathError{Op: "open", Path: path, Err: errors.New("path escapes from parent")}
	}
	//+unclean
	if rest := strings.TrimPrefix(path, dir); strings.HasSuffix(filepath.ToSlash(dir), "/") && rest != path && strings.Contains(rest, "..") {
		name = "./" + rest // cleaning link/../x would name another file
	}
	//-unclean
	return name, nil
}

//rootfix:helper refuses a path that leads out of dir. The caller's use of it can still be raced.
//rootfix:guard path
func CheckInRoot(dir, path string, inner ...string) error {
	return lookInRoot(dir, path, true, true, inner...)
}

//rootfix:helper refuses a path that leads out of dir, or is dir. The caller's use of it can still be raced.
//rootfix:guard path
func CheckBelowRoot(dir, path string, inner ...string) error {
	return lookInRoot(dir, path, true, false, inner...)
}

//rootfix:helper refuses a path whose parent leads out of dir. The caller's use of it can still be raced.
//rootfix:guard path
func CheckEntryInRoot(dir, path string, inner ...string) error {
	return lookInRoot(dir, path, false, true, inner...)
}

//rootfix:helper refuses a path whose parent leads out of dir, or that is dir. The caller's use of it can still be raced.
//rootfix:guard path
func CheckEntryBelowRoot(dir, path string, inner ...string) error {
	return lookInRoot(dir, path, false, false, inner...)
}

//rootfix:helper is os.DirFS for a tree whose links must not lead out.
func FSInRoot(dir string) fs.FS { return treeInRoot(dir) }

type treeInRoot string

func (dir treeInRoot) path(name string) string {
	if dir == "" || !fs.ValidPath(name) || filepath.ToSlash(name) != name {
		return "\x00" // no file has this name
	}
	return filepath.Join(string(dir), name)
}

func (dir treeInRoot) Open(name string) (fs.File, error) {
	f, err := OpenInRoot(string(dir), dir.path(name))
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (dir treeInRoot) Stat(name string) (fs.FileInfo, error) {
	return StatInRoot(string(dir), dir.path(name))
}

func (dir treeInRoot) Lstat(name string) (fs.FileInfo, error) {
	return LstatInRoot(string(dir), dir.path(name))
}

func (dir treeInRoot) ReadLink(name string) (string, error) {
	return ReadlinkInRoot(string(dir), dir.path(name))
}

//rootfix:helper is http.Dir for a tree whose links must not lead out.
func DirInRoot(dir string) http.FileSystem { return servedInRoot(filepath.Clean(dir)) }

type servedInRoot string

func (dir servedInRoot) Open(name string) (http.File, error) {
	if filepath.ToSlash(name) != name {
		return nil, os.ErrInvalid
	}
	f, err := OpenInRoot(string(dir), filepath.Join(string(dir), filepath.Clean("/"+name)))
	if err == nil {
		return f, nil
	} else if strings.HasSuffix(err.Error(), "not a directory") {
		err = os.ErrNotExist
	}
	return nil, err
}

//rootfix:helper is MkdirAllInRoot for the parent of a file, which lies above dir if the file is dir itself.
func MkdirParentInRoot(dir, path string, perm os.FileMode, inner ...string) error {
	//+inner
	if n := len(inner) - 1; n >= 0 {
		if filepath.Clean(path) == filepath.Dir(filepath.Clean(inner[n])) {
			return MkdirParentInRoot(dir, path, perm, inner[:n]...)
		}
		return MkdirAllInRoot(dir, path, perm, inner...)
	}
	//-inner
	if filepath.Clean(path) == filepath.Dir(filepath.Clean(dir)) {
		return os.MkdirAll(path, perm)
	}
	return MkdirAllInRoot(dir, path, perm)
}

//rootfix:helper is ReadDirInRoot, except that a folder which is a link leading out reads as missing.
func ListInRoot(dir, path string, inner ...string) ([]os.DirEntry, error) {
	entries, err := ReadDirInRoot(dir, path, inner...)
	if info, _ := LstatInRoot(dir, path, inner...); err != nil && info != nil && info.Mode()&os.ModeSymlink != 0 {
		return nil, &os.PathError{Op: "open", Path: path, Err: os.ErrNotExist}
	}
	return entries, err
}
