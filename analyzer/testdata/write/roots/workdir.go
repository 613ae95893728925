package roots

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

func resolveName(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func InWorkingDir(dir, name string) error { return os.Remove(resolveName(dir, name)) }

func MeantToStayInside(dir, name string) error {
	p := resolveName(dir, name)
	if !strings.HasPrefix(p, dir) {
		return errors.New("outside")
	}
	return os.Remove(p) // want write dir name
}

func OwnBranch(dir, name string) error {
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	return os.Remove(name) // want write dir name
}
