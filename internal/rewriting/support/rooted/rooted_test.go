package rooted

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// newTree makes home/ann and home/bob in a new working directory, beside a secret.
func newTree(t *testing.T) {
	t.Chdir(t.TempDir())
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
	}
	err := os.CopyFS(".", fstest.MapFS{
		"secret": file("SECRET"), "home/bob/file": file("SECRET"), "staged": file("staged"),
		"home/ann/file": file("one"), "home/ann/sub/file": file("two"), "home/ann/sub/deep/file": file("three"),
		"home/ann/alias": link("file"), "home/ann/subalias": link("sub"),
		"home/ann/out": link("../bob"), "home/ann/leak": link("../../secret"), "home/ann/dangling": link("../bob/new"),
	})
	if err != nil {
		t.Fatal(err)
	}
}

func snapshot(t *testing.T) map[string]string {
	files := map[string]string{}
	err := filepath.Walk(".", func(name string, info os.FileInfo, err error) error {
		if err == nil {
			data, _ := os.ReadFile(name)
			if files[name] = info.Mode().String(); info.Mode().IsRegular() {
				files[name] += string(data)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func described(info os.FileInfo, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return info.Mode(), nil
}

// walker records a walk, and skips the rest of a directory at "deep".
func walker(seen *[]string) filepath.WalkFunc {
	return func(path string, _ os.FileInfo, err error) error {
		if *seen = append(*seen, path); err == nil && filepath.Base(path) == "deep" {
			return filepath.SkipDir
		}
		return err
	}
}

// operations pairs each method with the call that it replaces.
var operations = map[string]struct {
	plain  func(string) (any, error)
	rooted func(Path) (any, error)
}{
	"ReadFile": {
		func(s string) (any, error) { data, err := os.ReadFile(s); return string(data), err },
		func(p Path) (any, error) { data, err := p.ReadFile(); return string(data), err }},
	"ReadDir":    {func(s string) (any, error) { return os.ReadDir(s) }, func(p Path) (any, error) { return p.ReadDir() }},
	"Stat":       {func(s string) (any, error) { return described(os.Stat(s)) }, func(p Path) (any, error) { return described(p.Stat()) }},
	"Lstat":      {func(s string) (any, error) { return described(os.Lstat(s)) }, func(p Path) (any, error) { return described(p.Lstat()) }},
	"WriteFile":  {func(s string) (any, error) { return nil, os.WriteFile(s, nil, 0o40600) }, func(p Path) (any, error) { return nil, p.WriteFile(nil, 0o40600) }},
	"Mkdir":      {func(s string) (any, error) { return nil, os.Mkdir(s, 0o700) }, func(p Path) (any, error) { return nil, p.Mkdir(0o700) }},
	"MkdirAll":   {func(s string) (any, error) { return nil, os.MkdirAll(s, 0o700) }, func(p Path) (any, error) { return nil, p.MkdirAll(0o700) }},
	"Chmod":      {func(s string) (any, error) { return nil, os.Chmod(s, 0o700) }, func(p Path) (any, error) { return nil, p.Chmod(0o700) }},
	"Truncate":   {func(s string) (any, error) { return nil, os.Truncate(s, 1) }, func(p Path) (any, error) { return nil, p.Truncate(1) }},
	"Remove":     {func(s string) (any, error) { return nil, os.Remove(s) }, func(p Path) (any, error) { return nil, p.Remove() }},
	"RemoveAll":  {func(s string) (any, error) { return nil, os.RemoveAll(s) }, func(p Path) (any, error) { return nil, p.RemoveAll() }},
	"Symlink":    {func(s string) (any, error) { return nil, os.Symlink("x", s) }, func(p Path) (any, error) { return nil, p.Symlink("x") }},
	"RenameFrom": {func(s string) (any, error) { return nil, os.Rename("staged", s) }, func(p Path) (any, error) { return nil, p.RenameFrom("staged") }},
	"Rename": {
		func(s string) (any, error) { return nil, os.Rename(s, "home/ann/moved") },
		func(p Path) (any, error) { return nil, p.Rename(Join("home", "ann", "moved")) }},
	"Walk": {
		func(s string) (any, error) {
			var seen []string
			err := filepath.Walk(s, walker(&seen))
			return seen, err
		},
		func(p Path) (any, error) { var seen []string; err := p.WalkStrings(walker(&seen)); return seen, err }},
}

func TestHonestNames(t *testing.T) {
	for verb, op := range operations {
		for _, name := range []string{"file", "sub", "new", "/sub//file", "sub/../new", "missing/new", "file/below", "alias", "subalias/file", "../ann/file"} {
			run := func(do func() (any, error)) string {
				newTree(t)
				result, err := do()
				var link *os.LinkError
				return fmt.Sprint(result, err == nil, os.IsNotExist(err), os.IsExist(err), errors.As(err, &link), snapshot(t))
			}
			want := run(func() (any, error) { return op.plain(filepath.Join("home", "ann", name)) })
			if got := run(func() (any, error) { return op.rooted(Join("home", "ann", name)) }); got != want {
				t.Errorf("%s of %q:\ngot  %s\nwant %s", verb, name, got, want)
			}
		}
	}
}

func TestHostileNames(t *testing.T) {
	paths := []Path{Join("home", "..", "secret"), Join("home", "ann/out/..", "../../secret"), Join("home", "ann").Join("").Append(".tmp"), Under("home/ann", "home/ann/out/../../bob/file")}
	for _, name := range []string{"..", "../bob/file", "../../secret", "out/file", "out/new", "leak", "dangling"} {
		paths = append(paths, Join("home", "ann", name), Join("home").Nest(Join("ann", name)))
	}
	outside := func(t *testing.T) map[string]string {
		files := snapshot(t)
		maps.DeleteFunc(files, func(name, _ string) bool {
			return strings.HasPrefix(filepath.ToSlash(name), "home/ann/") || name == "staged"
		})
		return files
	}
	for verb, op := range operations {
		for _, p := range paths {
			newTree(t)
			before := outside(t)
			result, _ := op.rooted(p)
			if after := outside(t); !maps.Equal(before, after) || strings.Contains(fmt.Sprint(result), "SECRET") {
				t.Errorf("%s of %s escapes: %v\n%v", verb, p, result, after)
			}
		}
	}
}

func TestBoundaryStays(t *testing.T) {
	for _, name := range []string{"", ".", "sub/.."} {
		newTree(t)
		p := Join("home", "ann", name)
		for verb, err := range map[string]error{"RemoveAll": p.RemoveAll(), "Rename": p.Rename(Unconfined("gone")), "Symlink": Join("new", name).Symlink("home"), "CheckFile": p.CheckFile()} {
			if err == nil {
				t.Errorf("%s of %q succeeds", verb, name)
			}
		}
		if _, err := p.Stat(); err != nil {
			t.Errorf("Stat of %q: %v", name, err)
		}
		if err := p.CheckLeaf(); err != nil {
			t.Errorf("CheckLeaf of %q: %v", name, err)
		}
	}
}

func TestRefusedIsAbsent(t *testing.T) {
	newTree(t)
	for _, name := range []string{"leak", "out/file", "../bob"} {
		p := Join("home", "ann", name)
		if _, err := p.Stat(); !os.IsNotExist(err) {
			t.Errorf("Stat of %s: %v", p, err)
		}
		if _, err := p.ReadFile(); err == nil || os.IsNotExist(err) || os.IsExist(err) || p.Check() == nil {
			t.Errorf("ReadFile of %s: %v", p, err)
		}
	}
}

func TestMissingRoot(t *testing.T) {
	newTree(t)
	p := Join("no/such", "user", "a/b")
	if _, err := p.Open(); !os.IsNotExist(err) {
		t.Errorf("Open: %v", err)
	}
	if err := errors.Join(p.RemoveAll(), p.Check(), p.MkdirAll(0o700)); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat("no/such/user/a/b"); err != nil {
		t.Error(err)
	}
}

func TestFS(t *testing.T) {
	newTree(t)
	if err := fstest.TestFS(Join("home", "ann", "sub").FS(), "file", "deep/file"); err != nil {
		t.Error(err)
	}
	if data, err := fs.ReadFile(Join("home", "ann").FS(), "leak"); err == nil {
		t.Errorf("read %q", data)
	}
}
