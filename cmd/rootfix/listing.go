package main

import (
	"context"
	"fmt"

	"github.com/rootfix/rootfix/internal/batch/cache"
	"github.com/rootfix/rootfix/internal/batch/load"
)

// listAndScan lists the packages and scans them. Listing is half of a short
// run, and seldom says anything new. So the scan starts meanwhile on the last
// run's listing, and counts only if the go command then prints the very same.
func listAndScan(ctx context.Context, cfg load.Config, scan func(context.Context, *load.Graph) (*outcome, error)) (*outcome, error) {
	query := load.Ask(ctx, cfg)
	scanListing := func(ctx context.Context, listing load.Listing) (*outcome, error) {
		graph, err := query.Graph(listing)
		if err != nil {
			return nil, err
		}
		return scan(ctx, graph)
	}

	env, _ := query.Env() // Listing reports its error
	key := cache.Key{Kind: cache.Listing, Text: fmt.Sprintf("%q %q %q %q", cfg.Dir, cfg.Patterns, cfg.BuildFlags(), env)}
	var last load.Listing
	store, err := cache.Open(env.GOCACHE)
	if err == nil {
		defer store.Close()
	}
	early := make(chan *outcome, 1)
	earlyCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	if store != nil && store.Get(key, &last) {
		go func() {
			found, _ := scanListing(earlyCtx, last) // an error that matters comes again
			early <- found
		}()
	} else {
		early <- nil
	}

	listing, err := query.Listing()
	holds := err == nil && listing == last
	if !holds {
		cancel()
	}
	if found := <-early; found != nil {
		// A package may have failed only for want of files that the go command has since fetched.
		if holds && len(found.Failures) == 0 {
			return found, nil
		}
		found.scanner.Close()
	}
	if err != nil {
		return nil, err
	}
	if !holds && store != nil {
		store.Put(key, listing)
	}
	return scanListing(ctx, listing)
}
