// Package safefile replaces files so that each is always wholly old or wholly
// new, and so that a set of them is too, even after the process is killed.
package safefile

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Why a file is not replaced.
var (
	ErrChanged  = errors.New("the file has changed since it was read")
	ErrReadOnly = errors.New("the file is read-only")
	ErrLink     = errors.New("the file is a symbolic link")
	ErrSpecial  = errors.New("the file is not a regular file")
)

// A Dir is the part of *os.Root that this package uses.
type Dir interface {
	Lstat(name string) (fs.FileInfo, error)
	ReadFile(name string) ([]byte, error)
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Mkdir(name string, perm fs.FileMode) error
	Rename(oldname, newname string) error
	Remove(name string) error
}

// Check returns the reason why a file cannot be replaced, if there is one.
func Check(dir Dir, name string) (fs.FileInfo, error) {
	info, err := dir.Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, ErrLink
	case !info.Mode().IsRegular():
		return nil, ErrSpecial
	case info.Mode()&0o200 == 0:
		return nil, ErrReadOnly // a rename would succeed, against the owner's wish
	}
	return info, nil
}

// Replace gives one file new content, if it still has the old. A nil old means that it must not exist yet.
func Replace(dir Dir, name string, old, content []byte) (err error) {
	var like fs.FileInfo
	if old != nil {
		if like, err = Check(dir, name); err != nil {
			return failure(name, err)
		}
	}
	temp := filepath.Join(filepath.Dir(name), ".rootfix-"+rand.Text()[:10]+".tmp")
	defer dir.Remove(temp)
	if err := write(dir, temp, content, like); err != nil {
		return failure(name, err)
	}
	return swap(dir, temp, name, old)
}

// swap renames temp to name, if name still holds the expected content.
func swap(dir Dir, temp, name string, expected []byte) error {
	err := holds(dir, name, expected)
	if err == nil {
		err = dir.Rename(temp, name)
	}
	return failure(name, err)
}

// holds checks the content of a file or, if expected is nil, that there is none.
func holds(dir Dir, name string, expected []byte) error {
	if expected == nil {
		if _, err := dir.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return cmp.Or(err, fs.ErrExist)
		}
		return nil
	}
	content, err := dir.ReadFile(name)
	if err == nil && !bytes.Equal(content, expected) {
		return ErrChanged
	}
	return err
}

// failure names the file rather than its temporary copy. It passes nil through.
func failure(name string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", filepath.Base(name), err)
}

// write makes a new file, with like's mode and owner.
func write(dir Dir, name string, content []byte, like fs.FileInfo) error {
	perm := fs.FileMode(0o666)
	if like != nil {
		perm = like.Mode().Perm()
	}
	f, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err == nil && like != nil {
		copyOwner(f, like)
		err = f.Chmod(like.Mode()) // the umask has narrowed it
	}
	if err == nil {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}
