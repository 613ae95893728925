package main

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
)

// restOfModule returns what the packages that were not named show about the roots of their module.
// With it, a finding has the same level and verdict whichever packages are named.
func (c *command) restOfModule(ctx context.Context, graph *load.Graph, cfg scan.Config) (map[string]driver.Share, error) {
	whole := c.loadConfig()
	if whole.NamesFiles() { // they make a package of their own, which nothing imports
		return nil, nil
	}
	whole.Patterns = nil
	covered, named := slices.Contains(c.patterns, "./..."), map[string]bool{}
	for _, p := range graph.Named() {
		named[p.Path] = true
		if pattern := filepath.Join(p.Home, "..."); p.Home != "" && !slices.Contains(whole.Patterns, pattern) {
			rel, err := filepath.Rel(c.dir, p.Home)
			whole.Patterns, covered = append(whole.Patterns, pattern), covered && err == nil && filepath.IsLocal(rel)
		}
	}
	if covered || whole.Patterns == nil {
		return nil, nil
	}
	return sharesOf(ctx, whole, named, cfg)
}

// sharesOf analyses the packages of a module, unless all of them are named. One that is broken has no share.
func sharesOf(ctx context.Context, whole load.Config, named map[string]bool, cfg scan.Config) (map[string]driver.Share, error) {
	graph, err := load.List(ctx, whole)
	if err != nil || !slices.ContainsFunc(graph.Named(), func(p *load.Package) bool { return !named[p.Path] }) {
		return nil, err
	}
	cfg.NoChanges, cfg.Only, cfg.Confine, cfg.ConfineIfPresent = true, nil, nil, slices.Concat(cfg.Confine, cfg.ConfineIfPresent)
	result, err := scan.Run(ctx, graph, cfg)
	if err != nil {
		return nil, err
	}
	shares := map[string]driver.Share{}
	for _, p := range result.Packages {
		shares[p.Path] = p.Share
	}
	return shares, nil
}
