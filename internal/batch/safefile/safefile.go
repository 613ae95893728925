// Package safefile replaces files so that each is always wholly old or wholly
// new, and so that an error leaves a set of them as it was.
package safefile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	Rename(oldname, newname string) error
	Remove(name string) error
}

// A Replacement gives a file new content.
type Replacement struct {
	Name     string // within the Dir
	Old, New []byte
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

// Replace makes the replacements in order. If one fails it undoes the others.
// It returns the names of the files that have their new content: all, none,
// or those that could not be undone.
func Replace(dir Dir, files []Replacement) (written []string, err error) {
	temps := &temps{dir: dir}
	defer temps.removeAll()

	// All that needs disk space comes first, including the means to undo.
	fresh, backups := make([]string, len(files)), make([]string, len(files))
	for i, f := range files {
		info, err := Check(dir, f.Name)
		if err == nil {
			fresh[i], err = temps.write(f.Name, f.New, info)
		}
		if err == nil && i < len(files)-1 {
			backups[i], err = temps.write(f.Name, f.Old, info)
		}
		if err == nil {
			err = holds(dir, f.Name, f.Old)
		}
		if err != nil {
			return nil, failure(f.Name, err)
		}
	}
	for _, f := range files {
		if err = swap(dir, fresh[len(written)], f.Name, f.Old); err != nil {
			break
		}
		written = append(written, f.Name)
	}
	if err == nil {
		return written, nil
	}
	for i, f := range slices.Backward(files[:len(written)]) {
		// An earlier file stays new while a later one may need it.
		if undoErr := swap(dir, backups[i], f.Name, f.New); undoErr != nil {
			return written[:i+1], fmt.Errorf("%w; then restoring %w", err, undoErr)
		}
	}
	return nil, err
}

// Create makes a file that does not exist yet.
func Create(dir Dir, name string, content []byte) error {
	temps := &temps{dir: dir}
	defer temps.removeAll()
	temp, err := temps.write(name, content, nil)
	if err == nil {
		err = dir.Rename(temp, name)
	}
	if err != nil {
		return failure(name, err)
	}
	return nil
}

// swap renames temp to name, if name still holds the expected content.
func swap(dir Dir, temp, name string, expected []byte) error {
	err := holds(dir, name, expected)
	if err == nil {
		err = dir.Rename(temp, name)
	}
	if err != nil {
		return failure(name, err)
	}
	return nil
}

func holds(dir Dir, name string, expected []byte) error {
	content, err := dir.ReadFile(name)
	if err == nil && !bytes.Equal(content, expected) {
		return ErrChanged
	}
	return err
}

// failure names the file rather than its temporary copy.
func failure(name string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", filepath.Base(name), err)
}

// temps are the temporary files of one operation.
type temps struct {
	dir   Dir
	names []string
}

// write stores content beside the named file, with like's mode and owner.
// The go command ignores the temporary name, should a kill leave it behind.
func (t *temps) write(beside string, content []byte, like fs.FileInfo) (name string, err error) {
	name = filepath.Join(filepath.Dir(beside), ".rootfix-"+rand.Text()[:10]+".tmp")
	perm := fs.FileMode(0o666)
	if like != nil {
		perm = like.Mode().Perm()
	}
	f, err := t.dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return "", err
	}
	t.names = append(t.names, name)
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
	return name, err
}

func (t *temps) removeAll() {
	for _, name := range t.names {
		_ = t.dir.Remove(name) // most have been renamed
	}
}
