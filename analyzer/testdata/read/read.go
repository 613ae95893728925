package read

import (
	"io/fs"
	"io/ioutil"
	"net/http"
	"os"
	"path/filepath"
)

func Each(dir, name string, w http.ResponseWriter, r *http.Request, walk filepath.WalkFunc, walkDir fs.WalkDirFunc) {
	p := filepath.Join(dir, name)
	os.Open(p)                     // want read os.Open dir name @p built:-1
	os.OpenFile(p, os.O_RDONLY, 0) // want read os.OpenFile dir name
	os.ReadFile(p)                 // want read os.ReadFile dir name
	os.ReadDir(p)                  // want read os.ReadDir dir name
	os.Stat(p)                     // want read os.Stat dir name
	os.Lstat(p)                    // want read os.Lstat dir name
	os.Readlink(p)                 // want read os.Readlink dir name
	ioutil.ReadFile(p)             // want read ioutil.ReadFile dir name
	ioutil.ReadDir(p)              // want read ioutil.ReadDir dir name
	os.Rename(p, "to")             // want write os.Rename dir name @p
	os.Link(p, "to")               // want read os.Link dir name @p
	filepath.Walk(p, walk)         // want read filepath.Walk dir name
	filepath.WalkDir(p, walkDir)   // want read filepath.WalkDir dir name
	http.ServeFile(w, r, p)        // want read http.ServeFile dir name @p
	flags := os.O_RDONLY
	os.OpenFile(p, flags, 0) // want read os.OpenFile dir name
}

func BothArguments(dir, old, name string) {
	from, to := filepath.Join(dir, old), filepath.Join(dir, name)
	os.Rename(from, to) // want write dir old @from; write dir name @to
}

func FileSystems(dir, name string) {
	fs.ReadFile(os.DirFS(dir), name) // want read dir name
	os.DirFS(dir).Open(name)         // want read dir name
	http.Dir(dir).Open(name)         // want read dir name
	fsys := os.DirFS(dir)
	fs.ReadDir(fsys, name) // want read dir name
	fs.Stat(fsys, name)    // want read dir name
}

func QuietFileSystems(dir, name string, given fs.FS, root *os.Root) {
	fs.ReadFile(os.DirFS(dir), "index")
	fs.ReadFile(os.DirFS("/srv"), name)
	fs.ReadFile(given, name)
	fs.ReadFile(root.FS(), filepath.Join(dir, name))
	os.OpenInRoot(dir, filepath.Join(dir, name))
}

func WalkCallback(dir string) error {
	return filepath.WalkDir(dir, func(p string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		_, err = os.ReadFile(p) // want read os.ReadFile dir @p
		return err
	})
}

func WalkRegular(dir string) error {
	return filepath.Walk(dir, func(p string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			_, err = os.ReadFile(p)
		}
		return err
	})
}

func WalkWithoutFollowing(dir string) error {
	return filepath.WalkDir(dir, func(p string, d fs.DirEntry, err error) error {
		os.Lstat(p)
		if d.IsDir() {
			os.ReadDir(p)
		}
		return os.Remove(p)
	})
}

func WalkConstantRoot() error {
	return filepath.WalkDir("/srv", func(p string, _ fs.DirEntry, _ error) error {
		_, err := os.ReadFile(p)
		return err
	})
}

func LeafGuard(dir, name string) {
	p := filepath.Join(dir, name)
	info, err := os.Lstat(p)
	if err != nil || info.Mode()&os.ModeSymlink != 0 {
		return
	}
	os.ReadFile(p) // want leaf-only
}

func load(file string) ([]byte, error) { return os.ReadFile(file) }

func rewrite(file string) error {
	data, err := load(file)
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}

func Helpers(dir, name string) {
	load(filepath.Join(dir, name))    // want read load dir name
	rewrite(filepath.Join(dir, name)) // want write rewrite dir name
}

func SameSilences(dir, name string) {
	os.ReadFile(filepath.Join(dir, "index"))
	os.ReadFile(filepath.Join("/srv", name))
	if p, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil {
		os.ReadFile(p) // want unchecked
	}
}
