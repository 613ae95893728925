package dep

import (
	"os"
	"path/filepath"
)

type Cache struct{ Dir string }

func (c Cache) Drop(key string) error { return os.Remove(filepath.Join(c.Dir, key)) }

func (c Cache) DropLocal(key string) error {
	if !filepath.IsLocal(key) {
		return os.ErrInvalid
	}
	return c.Drop(key)
}
