// Package protect says which files a fix must not write.
package protect

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	onDisk   bool
	linked   func() []fs.FileInfo
	reasons  sync.Map // by name; one answer holds for the whole run
}

// Writable reports whether files can be added to some main module of a graph.
// They cannot in a checkout that is read-only as a whole, as a mount in CI may be.
func Writable(graph *load.Graph) bool { return slices.ContainsFunc(graph.Homes(), mayWrite) }

// New returns a Guard. Permissions and overlays count only if onDisk: if rootfix itself is to write
// the files, or promises to. An editor can save a file that rootfix could not.
func New(graph *load.Graph, excluded func(name string) bool, onDisk bool) *Guard {
	return &Guard{graph: graph, excluded: excluded, onDisk: onDisk, linked: sync.OnceValue(func() []fs.FileInfo { return linkTargets(graph) })}
}

// Source is Reason for a file of a package, in the form that scan.Config takes.
//
//rootfix:ignore it only looks at the file and its folders, wherever the go command has found them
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
	case g.onDisk && g.graph.Overlaid(name):
		return "the file is hidden by the -overlay in GOFLAGS"
	}
	info, err := checkWritable(home, name)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case missing && inNestedModule(home, name):
		return "the file would belong to another module"
	case (missing || err == nil) && g.onDisk && !mayWrite(existingDir(name)):
		return "the file's folder is read-only"
	case missing, errors.Is(err, safefile.ErrReadOnly) && !g.onDisk:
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

// inNestedModule reports whether a go.mod lies between a file and the module at home.
func inNestedModule(home, name string) bool {
	for dir := filepath.Dir(name); len(dir) > len(home); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return true
		}
	}
	return false
}

// existingDir returns the directory of a file, or the one in which that would be made.
func existingDir(name string) string {
	for dir := filepath.Dir(name); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			return dir
		}
	}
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
