package read

import (
	"io/fs"
	"os"
	"path/filepath"
)

type indexer struct{ root string }

func (x *indexer) visit(path string, d fs.DirEntry, err error) error {
	if d.Type().IsRegular() {
		os.ReadFile(path)
	}
	_, err = os.ReadFile(path) // want read x.root path
	return err
}

func (x *indexer) Run() error { return filepath.WalkDir(x.root, x.visit) }

func packer() filepath.WalkFunc {
	return func(path string, info fs.FileInfo, err error) error {
		_, err = os.Open(path) // want read top path
		return err
	}
}

func Pack(top string) error { return filepath.Walk(top, packer()) }

func loadFrom(fsys fs.FS, name string) ([]byte, error) { return fs.ReadFile(fsys, name) }

func ThroughHelper(top, name string, other fs.FS) {
	loadFrom(os.DirFS(top), name) // want read loadFrom top name
	loadFrom(os.DirFS(top), "index")
	loadFrom(other, name)
}

func ThroughSub(top, name string) {
	sub, _ := fs.Sub(os.DirFS(top), "pages")
	fs.ReadFile(sub, name) // want read top name
}

func WalkedFileSystem(top string) error {
	fsys := os.DirFS(top)
	return fs.WalkDir(fsys, ".", func(path string, d fs.DirEntry, err error) error {
		if d.Type().IsRegular() {
			fs.ReadFile(fsys, path)
		}
		_, err = fs.ReadFile(fsys, path) // want read top path
		return err
	})
}

func eachName(top string, names []string, visit func(string)) {
	for _, name := range names {
		visit(filepath.Join(top, name)) // want read visit top name
	}
}

func eachEntry(top string, visit func(string, fs.DirEntry)) {
	entries, _ := os.ReadDir(top)
	for _, entry := range entries {
		visit(filepath.Join(top, entry.Name()), entry)
	}
}

func eachLabel(top, name string, show func(string)) { show(filepath.Join(top, name)) }

func Callbacks(top string, names []string) {
	eachName(top, names, func(file string) { os.ReadFile(file) })
	eachEntry(top, func(file string, entry fs.DirEntry) {
		if entry.Type().IsRegular() {
			os.ReadFile(file)
		}
	})
	eachLabel(top, names[0], func(file string) { println(file) })
}
