package fixed

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
)

// This stands in for the support code. Its bodies would all be findings, were they analysed.
type rootedPath struct {
	dir  string `rootfix:"v1,root"`
	name string
}

func rootedJoin(dir string, names ...string) rootedPath {
	return rootedPath{dir, filepath.Join(names...)}
}
func rootedUnconfined(path string) rootedPath { return rootedPath{name: path} }

func (p rootedPath) String() string                  { return filepath.Join(p.dir, p.name) }
func (p rootedPath) Join(names ...string) rootedPath { return rootedJoin(p.String(), names...) }
func (p rootedPath) Append(text string) rootedPath   { return rootedPath{p.dir, p.name + text} }
func (p rootedPath) Dir() rootedPath                 { return rootedPath{p.dir, filepath.Dir(p.name)} }
func (p rootedPath) Check() error                    { return nil }
func (p rootedPath) CheckParent() error              { return nil }
func (p rootedPath) Remove() error                   { return os.Remove(p.String()) }
func (p rootedPath) ReadFile() ([]byte, error)       { return os.ReadFile(p.String()) }
func (p rootedPath) MkdirAll(perm os.FileMode) error { return os.MkdirAll(p.String(), perm) }
func (p rootedPath) Symlink(target string) error     { return os.Symlink(target, p.String()) }
func (p rootedPath) Rename(to rootedPath) error      { return os.Rename(p.String(), to.String()) }
func (p rootedPath) FS() fs.FS                       { return os.DirFS(p.String()) }
func (p rootedPath) Glob() ([]rootedPath, error)     { return nil, nil }

func (p rootedPath) OpenFile(flag int, perm os.FileMode) (*os.File, error) {
	return os.OpenFile(p.String(), flag, perm)
}
func (p rootedPath) CreateTemp(pattern string) (*os.File, error) {
	return os.CreateTemp(p.String(), pattern)
}
func (p rootedPath) ServeFile(w http.ResponseWriter, r *http.Request) {
	http.ServeFile(w, r, p.String())
}
func (p rootedPath) WalkDir(func(rootedPath, fs.DirEntry, error) error) error { return nil }
