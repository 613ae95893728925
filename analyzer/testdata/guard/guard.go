package guard

import (
	"archive/zip"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

func NeverCompared(dir, name string) {
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return
	}
	os.Create(p) // want unchecked os.Create @p
}

func OnlyRootResolved(dir, name string) {
	top, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return
	}
	p := filepath.Join(top, name)
	if strings.HasPrefix(p, top+"/") {
		os.ReadFile(p) // want unchecked os.ReadFile name
	}
}

func FallsBack(dir, name string) {
	p := filepath.Join(dir, name)
	resolved, err := filepath.EvalSymlinks(p)
	if err != nil {
		resolved = p
	}
	if strings.HasPrefix(resolved, dir+"/") {
		os.Create(resolved) // want unchecked os.Create name
	}
}

func rejectSymlinks(p string) error {
	if strings.Contains(p, "..") {
		return fs.ErrPermission
	}
	return nil
}

func NameOnly(dir, name string) {
	p := filepath.Join(dir, name)
	if rejectSymlinks(p) != nil {
		return
	}
	os.Create(p) // want name-only os.Create name
}

func LstatOfDeepName(dir, name string) {
	p := filepath.Join(dir, name)
	if info, err := os.Lstat(p); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return
	}
	os.Create(p) // want leaf-only os.Create name
}

func LstatOfLeaf(dir, name string) {
	p := filepath.Join(dir, filepath.Base(name))
	if info, err := os.Lstat(p); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return
	}
	os.Create(p) // want race os.Create
}

func ResolvedComparedThenUsed(dir, name string) {
	p := filepath.Join(dir, name)
	resolved, err := filepath.EvalSymlinks(p)
	if err != nil || !strings.HasPrefix(resolved, dir+"/") {
		return
	}
	os.Create(p) // want race os.Create name
}

func CleanOnly(zw *zip.Writer, prefix, rel string) {
	zw.Create(path.Clean(prefix + "/" + rel)) // want clean-only Create prefix
}

func CleanedAndRejected(zw *zip.Writer, prefix, rel string) {
	if name := path.Clean(prefix + "/" + rel); fs.ValidPath(name) {
		zw.Create(name)
	}
}

func Unguarded(dir, name string) {
	os.Create(filepath.Join(dir, name)) // want write dir name
}

func CheckAndUseOnOneRoot(root *os.Root, name string) {
	if info, err := root.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink == 0 {
		root.Create(name)
	}
}

func NothingToGuard(file string) {
	if p, err := filepath.EvalSymlinks(file); err == nil {
		os.Create(p)
	}
}
