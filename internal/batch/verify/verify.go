// Package verify type-checks patched packages before they are written: with
// their tests, and in their other build configurations.
package verify

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/patch"
)

// A job is one type check of some patched packages.
type job struct {
	config   configuration
	patterns []string
	patches  []*patch.Patch
}

// Patches returns, for each patch that adds an error to its package, the first
// such error. The packages were loaded with cfg, in env.
func Patches(ctx context.Context, cfg load.Config, env load.Env, patches []*patch.Patch) (map[*patch.Patch]error, error) {
	base := currentConfiguration(cfg, env)
	rejected := map[*patch.Patch]error{}
	for _, j := range plan(base, cfg.Patterns, patches) {
		broken, err := j.newErrors(ctx, cfg.Dir)
		if err != nil {
			return nil, fmt.Errorf("checking the fixes%s: %w", j.config.differenceFrom(base), err)
		}
		for _, p := range j.patches {
			if e, ok := broken[p.Package.Dir]; ok && rejected[p] == nil {
				rejected[p] = fmt.Errorf("the fixed package would not compile%s: %s", j.config.differenceFrom(base), describe(e))
			}
		}
	}
	return rejected, nil
}

// plan groups the packages by configuration, so that they share their dependencies.
func plan(base configuration, patterns []string, patches []*patch.Patch) []*job {
	var jobs []*job
	byConfig := map[configuration]*job{}
	for _, p := range patches {
		if p.Package.Path == "command-line-arguments" {
			// The named files may be ones that their directory's package excludes.
			jobs = append(jobs, &job{base, patterns, []*patch.Patch{p}})
		}
		for _, config := range configurationsOf(p, base) {
			j := byConfig[config]
			if j == nil {
				j = &job{config: config}
				byConfig[config] = j
				jobs = append(jobs, j)
			}
			j.patterns, j.patches = append(j.patterns, p.Package.Dir), append(j.patches, p)
		}
	}
	return jobs
}

// newErrors returns, by directory, an error that only the patched package has.
// A broken test, or a platform that never built, does not stop a fix.
func (j *job) newErrors(ctx context.Context, dir string) (map[string]load.Error, error) {
	cfg := load.Config{Dir: dir, Patterns: j.patterns, Tags: j.config.tagList(), Env: j.config.environment(), Tests: true, Overlay: map[string][]byte{}}
	for _, p := range j.patches {
		for _, f := range p.Files {
			cfg.Overlay[f.Name] = f.New
		}
	}
	after, err := errorsByDir(ctx, cfg)
	if err != nil || len(after) == 0 {
		return nil, err
	}
	for _, p := range j.patches {
		for _, f := range p.Files {
			cfg.Overlay[f.Name] = f.Old
		}
	}
	if !strings.HasSuffix(j.patterns[0], ".go") {
		cfg.Patterns = slices.Sorted(maps.Keys(after))
	}
	before, err := errorsByDir(ctx, cfg)
	if err != nil {
		return nil, err
	}
	added := map[string]load.Error{}
	for dir, errs := range after {
		old := map[string]int{}
		for _, e := range before[dir] {
			old[describe(e)]++
		}
		for _, e := range errs {
			if old[describe(e)]--; old[describe(e)] < 0 {
				added[dir] = e
				break
			}
		}
	}
	return added, nil
}

func errorsByDir(ctx context.Context, cfg load.Config) (map[string][]load.Error, error) {
	g, err := load.List(ctx, cfg)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	errs := map[string][]load.Error{}
	err = g.Check(ctx, func(*load.Package) bool { return false }, func(u *load.Unit) {
		if u.Named && len(u.Errors) > 0 {
			mu.Lock()
			defer mu.Unlock()
			errs[u.Dir] = append(errs[u.Dir], u.Errors...)
		}
	})
	if err != nil {
		return nil, err
	}
	return errs, nil
}

// describe leaves out line numbers, which a patch changes.
func describe(e load.Error) string {
	message := lineAndColumn.ReplaceAllString(strings.Join(strings.Fields(e.Message), " "), ".go")
	if e.Position.Filename == "" {
		return message
	}
	return filepath.Base(e.Position.Filename) + ": " + message
}

var lineAndColumn = regexp.MustCompile(`\.go:\d+(:\d+)?`)
