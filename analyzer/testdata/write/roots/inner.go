package roots

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

func put(dir, key string) error {
	return os.WriteFile(filepath.Join(dir, key), nil, 0o600) // want write dir key
}

func HandedToHelper(top, tenant, key string) {
	put(filepath.Join(top, tenant), key) // want write put top tenant
	put(filepath.Join(top, "shared"), key)
}

func Opened(top, tenant, name string) {
	os.OpenRoot(filepath.Join(top, tenant))                    // want write os.OpenRoot top tenant
	os.OpenInRoot(filepath.Join(top, tenant), name)            // want read os.OpenInRoot top tenant
	fs.ReadFile(os.DirFS(filepath.Join(top, tenant)), "index") // want read os.DirFS top tenant
	_ = http.Dir(filepath.Join(top, tenant))                   // want read http.Dir top tenant
	os.OpenRoot(filepath.Join(top, "shared"))
}

type Shelf struct{ dir string }

func (s *Shelf) Drop(key string) error {
	return os.Remove(filepath.Join(s.dir, key)) // want write s.dir key
}

func newShelf(dir string) *Shelf { return &Shelf{dir} }

func Stored(top, tenant string) []*Shelf {
	return []*Shelf{
		{dir: filepath.Join(top, tenant)},    // want write top tenant @filepath.Join(top,tenant)
		newShelf(filepath.Join(top, tenant)), // want write newShelf top tenant
		newShelf(top),
	}
}

type Sender interface{ Send(file string) error }

func relay(to Sender, file string) { to.Send(file + ".part") }

func measure(file string) int { return len(file) }

func OtherUses(top, name string, to Sender, log func(...any)) {
	p := filepath.Join(top, name)
	os.Remove(p)                                     // want write top name
	os.Remove(p[:len(p)-1])                          // want write top name
	os.Remove(strings.Replace(p, ".md", ".html", 1)) // want write top name
	to.Send(p)                                       // want write to.Send top name
	log(p)
	relay(to, p) // want write relay top name
	measure(p)
	matches, _ := filepath.Glob(filepath.Join(p, "*")) // want read filepath.Glob top name
	for _, match := range matches {
		os.Remove(match) // want write top name
	}
}

func OnlyOutOfSight(top, name string, to Sender) { to.Send(filepath.Join(top, name)) }
