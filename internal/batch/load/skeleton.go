package load

import (
	"fmt"
	"os"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/cache"
	"github.com/rootfix/rootfix/internal/batch/outline"
)

// A skeleton is a file without its function bodies and the elements of its tables, each part on its
// original line. Finding those takes a scan of every token, and most of a program's tokens are
// in dependencies that never change, so their skeletons are cached.
type skeleton struct {
	Text    []byte
	Outline outline.File
}

// skeletons returns the sources of a package of which only declarations are needed.
func (g *Graph) skeletons(p *Package, store *cache.Cache) (sources []*source) {
	var stored []skeleton
	key, isFixed := g.skeletonKey(p)
	if store == nil || !isFixed {
		return g.sources(p, outline.Scan)
	}
	if store.Get(key, &stored) {
		for i, f := range p.Files {
			sources = append(sources, newSource(p, f, stored[i].Text, stored[i].Outline))
		}
		return sources
	}
	sources = g.sources(p, outline.Scan)
	for _, s := range sources {
		if s.understood() {
			stored = append(stored, s.skeleton())
		}
	}
	if len(stored) == len(p.Files) {
		store.Put(key, stored)
	}
	return sources
}

// skeletonKey returns false unless the package is in Go's own tree or the module cache.
func (g *Graph) skeletonKey(p *Package) (cache.Key, bool) {
	if p.Named || !p.Standard && !inModuleCache(p.Module) {
		return cache.Key{}, false
	}
	var text strings.Builder
	for _, f := range p.Files {
		info, err := os.Stat(f.Name) //rootfix:ignore the go command follows a linked Go file too
		if err != nil || g.Overlaid(f.Name) {
			return cache.Key{}, false
		}
		fmt.Fprintf(&text, "%q %d %d\n", f.Name, info.Size(), info.ModTime().UnixNano())
	}
	return cache.Key{Kind: cache.Skeletons, Text: g.Env.GOVERSION + text.String()}, true
}

func (s *source) skeleton() skeleton {
	text, decls := s.assemble(s.hollow)
	return skeleton{text, outline.File{Header: s.outline.Header, Imports: s.outline.Imports, Decls: decls}}
}
