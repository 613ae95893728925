package safefile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A Module is a directory of Go files, and the place outside it where the journal of a change is kept.
//
// Recovery moves files on a journal's word. So the journal is never in the module, where
// it could have come with a stranger's checkout.
type Module struct {
	Files   Dir
	State   Dir
	Journal string // within State

	roots []*os.Root
}

// Open opens the module at home. Its journal is in Go's build cache, which is the user's own and is
// writable wherever go works. The go command trims and cleans only that directory's subdirectories.
func Open(home, goCache string) (*Module, error) {
	real, err := filepath.EvalSymlinks(home)
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(goCache) {
		return nil, errors.New("GOCACHE is off, and rootfix keeps the journal of a change there")
	}
	if err := os.MkdirAll(goCache, 0o777); err != nil {
		return nil, err
	}
	state, err := os.OpenRoot(goCache)
	if err != nil {
		return nil, err
	}
	files, err := os.OpenRoot(real)
	if err != nil {
		state.Close()
		return nil, err
	}
	name := fmt.Sprintf("rootfix-journal-%.16x", sha256.Sum256([]byte(real)))
	return &Module{Files: files, State: state, Journal: name, roots: []*os.Root{files, state}}, nil
}

// Close releases what Open holds.
func (m *Module) Close() {
	for _, root := range m.roots {
		root.Close()
	}
}

// draft is the journal's other name, and a rename moves it between the two. Under this one the files are
// all old or all new, and only temporary files are left to remove. Under Journal they may be mixed,
// and both texts of each are on disk.
func (m *Module) draft() string { return m.Journal + ".draft" }
