package guards

import (
	"io/fs"
	"os"
	"path/filepath"
)

func RootMethods(root *os.Root, dir, name string) {
	root.WriteFile(filepath.Join(dir, name), nil, 0o600)
	root.Rename(filepath.Join(dir, name), dir+"/"+name)
}

func ResolvedPath(dir, name string) {
	p, _ := filepath.EvalSymlinks(filepath.Join(dir, name))
	os.Create(p) // want unchecked
}

func ResolvedPart(dir, sub, name string) {
	parent, _ := filepath.EvalSymlinks(filepath.Join(dir, sub))
	os.Create(filepath.Join(parent, name)) // want unchecked
}

func ResolvedRoot(dir, name string) {
	dir, _ = filepath.EvalSymlinks(dir)
	os.Create(filepath.Join(dir, name)) // want unchecked
}

func RanOnPath(dir, name string) {
	p := filepath.Join(dir, name)
	if _, err := filepath.EvalSymlinks(p); err != nil {
		return
	}
	os.Create(p) // want unchecked
}

func RanOnDir(dir, name string) {
	p := filepath.Join(dir, name)
	if _, err := filepath.EvalSymlinks(filepath.Dir(p)); err != nil {
		return
	}
	os.Create(p) // want unchecked
}

func resolve(dir, name string) (string, error) {
	return filepath.EvalSymlinks(filepath.Join(dir, name))
}

func verify(p string) error {
	_, err := filepath.EvalSymlinks(p)
	return err
}

var EnsureNoSymlinkPath func(string) error

func claimNoSymlink(string) error { return nil }

func joinWithoutSymlinks(dir, name string) string { return filepath.Join(dir, name) }

func CameFromResolver(dir, name string) {
	if p, err := resolve(dir, name); err == nil {
		os.Create(p) // want unchecked
	}
}

func PassedToResolver(dir, name string) {
	p := filepath.Join(dir, name)
	if verify(p) != nil {
		return
	}
	os.Create(p) // want unchecked
}

func PassedToNamedGuard(dir, name string) {
	p := filepath.Join(dir, name)
	if err := EnsureNoSymlinkPath(p); err != nil {
		return
	}
	os.Create(p) // want name-only
}

func CameFromNamedGuard(dir, name string) {
	os.Create(joinWithoutSymlinks(dir, name)) // want name-only dir name
}

func PassedToGuardInNameOnly(dir, name string) {
	if p := filepath.Join(dir, name); claimNoSymlink(p) == nil {
		os.Create(p) // want name-only dir name
	}
}

func createVerified(p string) {
	if verify(p) == nil {
		os.Create(p)
	}
}

func GuardInsideHelper(dir, name string) { createVerified(filepath.Join(dir, name)) } // want unchecked

func LeafTested(dir, name string) {
	p := filepath.Join(dir, name)
	if info, err := os.Lstat(p); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return
	}
	os.Create(p) // want leaf-only
}

func OnBothBranches(dir, name string, deep bool) {
	p := filepath.Join(dir, name)
	if deep {
		if verify(p) != nil {
			return
		}
	} else if EnsureNoSymlinkPath(p) != nil {
		return
	}
	os.Create(p) // want name-only
}

func OnOneBranch(dir, name string, careful bool) {
	p := filepath.Join(dir, name)
	if careful {
		if verify(p) != nil {
			return
		}
	}
	os.Create(p) // want write dir name
}

func AfterTheSink(dir, name string) error {
	p := filepath.Join(dir, name)
	os.Create(p) // want write dir name
	return verify(p)
}

func OnAnotherPath(dir, name, other string) {
	guarded := filepath.Join(dir, other)
	if _, err := filepath.EvalSymlinks(guarded); err != nil {
		return
	}
	os.Create(guarded)                  // want unchecked
	os.Create(filepath.Join(dir, name)) // want write dir name
}

func OnAnEarlierValue(dir, name, other string) {
	p := filepath.Join(dir, other)
	if verify(p) != nil {
		return
	}
	p = filepath.Join(dir, name)
	os.Create(p) // want write dir name
}

func InAClosureThatMayNotRun(dir, name string) func() error {
	p := filepath.Join(dir, name)
	later := func() error { return verify(p) }
	os.Create(p) // want write dir name
	return later
}

func LstatWithoutModeTest(dir, name string) {
	p := filepath.Join(dir, name)
	if _, err := os.Lstat(p); err == nil { // want read os.Lstat dir name
		return
	}
	os.Create(p) // want write dir name
}
