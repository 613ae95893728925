package disk

import (
	"io/fs"
	"os"
	"path/filepath"
)

type Tree struct{ Root string }

func (t Tree) Path(name string) string { return filepath.Join(t.Root, name) }

func Under(dir, name string) (string, error) {
	if name == "" {
		return "", fs.ErrInvalid
	}
	return filepath.Join(dir, name), nil
}

func Put(file string, data []byte) error { return os.WriteFile(file, data, 0o600) }

func Get(file string) ([]byte, error) { return os.ReadFile(file) }

func Verify(file string) error {
	_, err := filepath.EvalSymlinks(file)
	return err
}

type Location string

func Locate(dir, name string) Location { return Location(filepath.Join(dir, name)) }

func (l Location) String() string { return string(l) }

type Slot struct{ File string }

func NewSlot(dir, name string) Slot { return Slot{File: filepath.Join(dir, name)} }

func OpenWith(file string, flag int) (*os.File, error) { return open(file, flag|os.O_SYNC) }

func open(file string, flag int) (*os.File, error) { return os.OpenFile(file, flag&^os.O_TRUNC, 0o600) }

func Append(file string, flag int) (*os.File, error) { return open(file, flag|os.O_APPEND) }
