package load

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Digests returns, for each package, a digest that changes with its source,
// with that of all it depends on, and with the build configuration. The Go
// version stands for the source of a package that included rejects.
//
// Check then parses the very bytes that were digested.
func (g *Graph) Digests(included func(*Package) bool) map[*Package][]byte {
	own := make([][]byte, len(g.Packages))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range g.Packages {
		if included(p) {
			group.Go(func() error { own[i] = g.sourceDigest(p); return nil })
		}
	}
	group.Wait()

	digests := map[*Package][]byte{}
	for i, p := range g.Packages {
		hash := sha256.New()
		fmt.Fprintf(hash, "%q %x\n", []string{g.Env.GOVERSION, g.Env.GOOS, g.Env.GOARCH, p.Path, p.Module.Path, p.Module.GoVersion}, own[i])
		for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
			fmt.Fprintf(hash, "%q %x\n", path, digests[p.Imports[path]])
		}
		digests[p] = hash.Sum(nil)
	}
	return digests
}

func (g *Graph) sourceDigest(p *Package) []byte {
	hash := sha256.New()
	for _, f := range p.Files {
		err := g.readFile(f) // reported when the package is read for checking
		fmt.Fprintf(hash, "%q %d %t\n", filepath.Base(f.Name), len(f.Content), err == nil)
		hash.Write(f.Content)
	}
	return hash.Sum(nil)
}
