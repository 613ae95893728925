package guards

import (
	"io/fs"
	"os"
	"path/filepath"
)

func InALoopThatMayNotRun(dir, name string, n int) {
	p := filepath.Join(dir, name)
	for range n {
		if verify(p) != nil {
			return
		}
	}
	os.Create(p) // want write dir name
}

func ShortCircuited(dir, name string, careful bool) {
	p := filepath.Join(dir, name)
	if careful && verify(p) != nil {
		return
	}
	os.Create(p) // want write dir name
}

func Deferred(dir, name string) {
	p := filepath.Join(dir, name)
	defer verify(p)
	os.Create(p) // want write dir name
}

func JumpedOver(dir, name string, hurry bool) {
	p := filepath.Join(dir, name)
	if hurry {
		goto create
	}
	if verify(p) != nil {
		return
	}
create:
	os.Create(p) // want write dir name
}

func NameChangesAfterwards(dir, name, other string) {
	if verify(filepath.Join(dir, name)) != nil {
		return
	}
	os.Create(filepath.Join(dir, name)) // want unchecked
	name = other
	os.Create(filepath.Join(dir, name)) // want write dir name
}

func verifyFirst(first, second string) error {
	println(second)
	return verify(first)
}

func OtherArgumentOfResolver(dir, name, other string) {
	p := filepath.Join(dir, name)
	if verifyFirst(other, p) != nil {
		return
	}
	os.Create(p) // want write dir name
}

func ModeOfAnotherPath(dir, name, other string) {
	if info, err := os.Lstat(other); err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return
	}
	os.Create(filepath.Join(dir, name)) // want write dir name
}

// Stat follows the link, so its mode never shows one.
func StatInsteadOfLstat(dir, name string) {
	p := filepath.Join(dir, name)
	if info, err := os.Stat(p); err != nil || info.Mode()&fs.ModeSymlink != 0 { // want read os.Stat
		return
	}
	os.Create(p) // want write dir name
}

func SymlinkCallIsNoGuard(dir, name string) {
	p := filepath.Join(dir, name)
	os.Symlink("target", p) // want write os.Symlink dir name
	os.Chmod(p, 0o600)      // want write os.Chmod dir name
}
