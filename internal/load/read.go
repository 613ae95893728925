package load

import (
	"context"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rootfix/rootfix/internal/outline"
)

// read sets the Content of the files that must be parsed. It goes from
// importers to their imports, so that all that is wanted of a package is
// known before it is read.
func (g *Graph) read(ctx context.Context, analysed func(*Package) bool) error {
	r := reach{}
	for _, p := range slices.Backward(g.Packages) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if p.Path == "unsafe" || !p.Named && r[p] == nil {
			continue
		}
		p.needed, p.whole = true, p.Named || analysed(p)
		sources := g.readFiles(p)
		if !p.whole {
			r.prune(p, sources)
			continue
		}
		for _, s := range sources {
			outline.Mentions(s.Content, func(m outline.Mention) { r.follow(s, m) })
		}
	}
	return nil
}

func (g *Graph) readFiles(p *Package) []*source {
	sources := make([]*source, len(p.Files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range p.Files {
		group.Go(func() (err error) {
			if f.Content = g.overlay[f.Name]; f.Content == nil {
				f.Content, err = os.ReadFile(f.Name) //rootfix:ignore the compiler follows a linked source file too
			}
			sources[i] = newSource(p, f)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		p.Errors = append(p.Errors, Error{Message: err.Error()})
	}
	return sources
}
