package load

import (
	"context"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// read sets the Content of the files that must be parsed. It goes from
// importers to their imports, so that all that is wanted of a package is
// known before it is read.
func (g *Graph) read(ctx context.Context, depth Depth) error {
	r := newReach(depth)
	for _, p := range slices.Backward(g.Packages) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if p.Path == "unsafe" || !p.Named && r.wanted[p] == nil {
			continue
		}
		p.needed = true
		sources := make([]*source, len(p.Files))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, f := range p.Files {
			group.Go(func() (err error) {
				if f.Content = g.overlay[f.Name]; f.Content == nil {
					f.Content, err = os.ReadFile(f.Name)
				}
				sources[i] = newSource(p, f)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			p.Errors = append(p.Errors, Error{Message: err.Error()})
		}
		r.prune(p, sources)
	}
	return nil
}
