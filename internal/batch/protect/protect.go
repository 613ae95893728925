// Package protect says which files a fix must not write.
package protect

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/safefile"
)

// A Guard answers for the files of one graph. It is safe for concurrent use.
type Guard struct {
	graph    *load.Graph
	excluded func(name string) bool
	writing  bool
	linked   func() []fs.FileInfo
	reasons  sync.Map // by name; one answer holds for the whole run
}

// New returns a Guard. A read-only or overlaid file matters only when writing.
func New(graph *load.Graph, excluded func(name string) bool, writing bool) *Guard {
	return &Guard{graph: graph, excluded: excluded, writing: writing, linked: sync.OnceValue(func() []fs.FileInfo { return linkTargets(graph) })}
}

// Source is Reason for a file of a package, in the form that scan.Config takes.
func (g *Guard) Source(p *load.Package, f *load.File) string { return g.Reason(p.Home, f.Name) }

// Reason says why a file of the module at home must not be replaced or created, or returns "".
func (g *Guard) Reason(home, name string) string {
	reason, ok := g.reasons.Load(name)
	if !ok {
		reason, _ = g.reasons.LoadOrStore(name, g.decide(home, name))
	}
	return reason.(string)
}

func (g *Guard) decide(home, name string) string {
	switch {
	case home == "":
		return "the file is outside the main module"
	case g.excluded(name):
		return "the file is excluded"
	case g.writing && g.graph.Overlaid(name):
		return "the file is hidden by the -overlay in GOFLAGS"
	}
	info, err := checkWritable(home, name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, safefile.ErrReadOnly) && !g.writing:
		return ""
	case err != nil:
		return err.Error()
	}
	for _, target := range g.linked() {
		if os.SameFile(info, target) {
			return "another source file is a link to this one"
		}
	}
	return ""
}

func checkWritable(home, filename string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(home)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	name, err := filepath.Rel(home, filename)
	if err != nil {
		return nil, err
	}
	info, err := safefile.Check(root, name)
	if err != nil {
		// os.Root does not export its error for an escape. Any other comes from the system.
		if _, err := root.Stat(name); err != nil && !errors.As(err, new(syscall.Errno)) {
			return nil, errors.New("the file is reached through a link that leaves the module")
		}
	}
	return info, err
}

// linkTargets returns the files that Go files of the main modules link to,
// whether or not their packages are loaded: a fix made for one package could
// break the other that shares the file.
func linkTargets(graph *load.Graph) (targets []fs.FileInfo) {
	for _, home := range graph.Homes() {
		tree := os.DirFS(home)
		// What cannot be read holds no package that builds.
		_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || name == ".":
			case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case entry.Type()&fs.ModeSymlink != 0 && strings.HasSuffix(name, ".go"):
				//rootfix:ignore following the link is the point
				if target, err := fs.Stat(tree, name); err == nil {
					targets = append(targets, target)
				}
			}
			return nil
		})
	}
	return targets
}
