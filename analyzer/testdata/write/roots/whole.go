package roots

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
)

func OpenedByFirstRelease(dir, owner, name string) {
	root, _ := os.OpenRoot(filepath.Clean(dir))
	root.Remove(filepath.Join(".", name))
	root.Remove(filepath.Join(".", name, "index"))
	root.Remove(filepath.Join(".", "public", "index"))
	root.Remove(filepath.Join(".", "public", name)) // want write dir/public name
	root.Remove(filepath.Join(".", owner, name))    // want write dir/owner name
	root.Open(filepath.Join(".", "public/"+name))   // want read dir/public name
	p := filepath.Join(".", "public", name)
	root.Remove(p + ".tmp")                    // want write dir/public name
	fs.ReadDir(root.FS(), filepath.ToSlash(p)) // want read dir/public name
}

func OpenedByHand(dir, name string) {
	root, _ := os.OpenRoot(dir)
	root.Remove(filepath.Join("public", name))
	rel, _ := filepath.Rel(dir, filepath.Join(dir, "public", name))
	root.Remove(rel)
}

func removeUnder(dir, path string) error {
	name, _ := filepath.Rel(dir, path)
	root, _ := os.OpenRoot(filepath.Clean(dir))
	return root.Remove(name)
}

func HelperOfFirstRelease(dir, name string) {
	removeUnder(dir, filepath.Join(dir, name))
	removeUnder(dir, filepath.Join(dir, "public", name)) // want write removeUnder dir/public name
}

func dropKey(dir, key string) { os.Remove(filepath.Join(dir, key)) } // want write dir key

func KeyWithDirectory(dir, name string) {
	dropKey(dir, name)
	dropKey(dir, name+"/index")
	dropKey(dir, "public/"+name) // want write dropKey dir/public name
	if filepath.IsLocal(name) {
		dropKey(dir, "public/"+name)
	}
}

func create(dir, name string) *os.File {
	f, _ := os.Create(filepath.Join(dir, name)) // want write dir name
	return f
}

func dropBackup(f *os.File) { os.Remove(f.Name() + ".bak") }

func ByFileName(dir, name string) {
	f := create(dir, name)
	os.Remove(f.Name())
	os.Chmod(filepath.Dir(f.Name()), 0o700)
	os.Remove(f.Name() + ".tmp") // want write dir name
	dropBackup(f)                // want write dropBackup dir name
}

type suffixed struct{ dir, suffix string }

type codec struct{ extension string }

func newCodec(kind string) codec { return codec{"." + kind} }

func NewSuffixed(dir string, packed bool) suffixed {
	suffix := ".raw"
	if packed {
		suffix = newCodec("zst").extension
	}
	return suffixed{dir, suffix}
}

func (s suffixed) DropIndex() { os.Remove(filepath.Join(s.dir, "index"+s.suffix)) }

type rootFS string

func (dir rootFS) Open(name string) (fs.File, error) { return os.OpenInRoot(string(dir), name) }

func serveFileUnder(dir string, w http.ResponseWriter, r *http.Request, path string) {
	name, err := filepath.Rel(dir, path)
	if err != nil || !filepath.IsLocal(name) {
		return
	}
	http.ServeFileFS(w, r, rootFS(filepath.Clean(dir)), filepath.ToSlash(name))
}

func ServedByFirstRelease(home, name string, w http.ResponseWriter, r *http.Request) {
	serveFileUnder(home, w, r, filepath.Join(home, name))
	serveFileUnder(home, w, r, filepath.Join(home, "www", name)) // want read home/www name
	dropKey(home, "addons/"+name)                                // want write home/addons name
}
