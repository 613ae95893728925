package load

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"runtime"
	"sync"

	"github.com/rootfix/rootfix/internal/batch/cache"
	"github.com/rootfix/rootfix/internal/batch/outline"
)

// read sets the text of the files that must be parsed. A package waits for
// its importers, so that all that is wanted of it is known before it is read.
func (g *Graph) read(ctx context.Context, analysed func(*Package) bool) error {
	wanted, importers := reach{}, map[*Package]*sync.WaitGroup{}
	for _, p := range g.Packages {
		wanted[p], importers[p] = map[string]bool{}, new(sync.WaitGroup)
		for _, dep := range p.Imports {
			importers[dep].Add(1)
		}
	}
	store, err := cache.Open(g.Env.GOCACHE)
	if err == nil { // it only saves time
		defer store.Close()
	}
	var mu sync.Mutex
	var running sync.WaitGroup
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, p := range g.Packages {
		running.Go(func() {
			importers[p].Wait()
			slots <- struct{}{}
			var uses reach
			if ctx.Err() == nil && p.Path != "unsafe" && (p.target || len(wanted[p]) > 0) {
				p.needed, p.whole = true, p.target || analysed(p)
				uses = g.readPackage(p, wanted[p], store)
			} else {
				p.release()
			}
			<-slots
			mu.Lock()
			defer mu.Unlock()
			for _, dep := range p.Imports {
				maps.Copy(wanted[dep], uses[dep])
				importers[dep].Done()
			}
		})
	}
	running.Wait()
	return ctx.Err()
}

// readFile sets f.Content, unless it is set.
func (g *Graph) readFile(f *File) error {
	if f.Content != nil {
		return nil
	}
	content, err := g.ReadFile(f.Name)
	if err != nil {
		return err
	}
	// What is learnt from these bytes is cached under the digest.
	if f.digest != nil && !bytes.Equal(f.digest, digestOf(content)) {
		return fmt.Errorf("%s changed while rootfix was running", f.Name)
	}
	f.Content = content
	return nil
}

func (p *Package) release() {
	for _, f := range p.Files {
		if f.text = nil; !p.Named {
			f.Content = nil
		}
	}
}

// readPackage returns the names that what it keeps of p uses in p's imports.
func (g *Graph) readPackage(p *Package, wanted map[string]bool, store *cache.Cache) reach {
	uses := reach{}
	if !p.whole {
		uses.prune(g.skeletons(p, store), wanted)
		return uses
	}
	if g.keep && p.target {
		for _, dep := range p.Imports {
			uses.want(dep, everything)
		}
	}
	for _, s := range g.sources(p, outline.Header) {
		outline.Mentions(s.content, func(m outline.Mention) { uses.follow(s, m) })
	}
	return uses
}

// sources reads the files of a package.
func (g *Graph) sources(p *Package, scan func([]byte) outline.File) (sources []*source) {
	for _, f := range p.Files {
		if err := g.readFile(f); err != nil {
			if !p.faulty {
				p.Errors = append(p.Errors, Error{Message: err.Error()})
			}
			continue
		}
		f.text = f.Content
		sources = append(sources, newSource(p, f, f.Content, scan(f.Content)))
	}
	return sources
}
