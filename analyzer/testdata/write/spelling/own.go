package spelling

import (
	"os"
	"path/filepath"
)

type fake struct{}

func (fake) Remove(string) error { return nil }

func (fake) Join(a, b string) string { return "fixed" }

func OwnOS(dir, name string) error {
	var os fake
	return os.Remove(filepath.Join(dir, name))
}

func OwnJoin(dir, name string) error {
	var filepath fake
	return os.Remove(filepath.Join(dir, name))
}
