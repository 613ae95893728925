package roots

import (
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

func resolveName(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func AbsolutePasses(dir, name string) error { return os.Remove(resolveName(dir, name)) } // want write dir name

func BesideFile(file, include string) error {
	return os.Remove(resolveName(filepath.Dir(file), include))
}

func InWorkingDir(name string) error {
	wd, _ := os.Getwd()
	return os.Remove(resolveName(wd, name))
}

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

type replacement struct{ Target string }

func replacementDir(dir string, lookup func() replacement) string {
	target := lookup().Target
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return target
}

func NameFromElsewhere(dir string, lookup func() replacement) error {
	return os.Remove(replacementDir(dir, lookup)) // want write dir target
}

func relativeOnly(dir string, lookup func() replacement) string {
	target := lookup().Target
	if filepath.IsAbs(target) {
		return filepath.Join(dir, "default")
	}
	return filepath.Join(dir, target)
}

func AbsoluteNotPassedOn(dir string, lookup func() replacement) error {
	return os.Remove(relativeOnly(dir, lookup)) // want write dir target
}

func expand(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		u, _ := user.Current()
		return filepath.Join(u.HomeDir, rest)
	}
	return name
}

func UnderTilde(name string) error { return os.Remove(expand(name)) }

func InSomeonesHome(login, name string) error {
	u, _ := user.Lookup(login)
	return os.Remove(filepath.Join(u.HomeDir, name)) // want write u.HomeDir name
}
