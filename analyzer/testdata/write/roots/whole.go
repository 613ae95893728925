package roots

import (
	"os"
	"path/filepath"
)

func OpenedByHand(dir, name string) {
	root, _ := os.OpenRoot(dir)
	root.Remove(filepath.Join("public", name))
	rel, _ := filepath.Rel(dir, filepath.Join(dir, "public", name))
	root.Remove(rel)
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
