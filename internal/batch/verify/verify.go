// Package verify type-checks patched packages before they are written: with
// their tests, in their other build configurations, and with their importers. Then it audits them.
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

// A Verifier checks patches to the packages that were loaded with Config, in Env.
type Verifier struct {
	Config    load.Config
	Env       load.Env
	Workspace *load.Workspace
}

// Patches returns, for each patch that may have added an error to a package, the first such error.
// An error in an importer that is not patched itself counts against every patch below it.
// The error for a patch that compiles but fails the audit is an [*AuditError].
func (v Verifier) Patches(ctx context.Context, patches []*patch.Patch) (map[*patch.Patch]error, error) {
	base := currentConfiguration(v.Config, v.Env)
	rejected := map[*patch.Patch]error{}
	read, err := load.Reader(v.Config, v.Env)
	if err != nil {
		return nil, err
	}
	for _, j := range v.plan(base, read, patches) {
		broken, err := j.newErrors(ctx, v.Config)
		if err != nil {
			return nil, fmt.Errorf("checking the fixes%s: %w", j.config.differenceFrom(base), err)
		}
		reject := func(p *patch.Patch, what, dir string) {
			if e, ok := broken[dir]; ok && rejected[p] == nil {
				rejected[p] = fmt.Errorf("%s would not compile%s: %s", what, j.config.differenceFrom(base), describe(e))
			}
		}
		for _, p := range j.patches {
			for _, dir := range p.Dirs() {
				reject(p, "the fixed package", dir)
			}
		}
		// While a patched package is broken, an importer's errors may only follow from that.
		if len(broken) > 0 && len(rejected) == 0 {
			for _, p := range j.patches {
				for _, importer := range v.Workspace.Affected(p.Dirs()) {
					reject(p, "the importer "+importer.ImportPath, importer.Dir)
				}
			}
		}
	}
	if sound := slices.DeleteFunc(slices.Clone(patches), func(p *patch.Patch) bool { return rejected[p] != nil }); len(sound) > 0 {
		err = v.audit(ctx, sound, rejected)
	}
	return rejected, err
}

// overlay returns cfg's overlay with the files of the patches as they will be, or as they were.
func overlay(cfg load.Config, patches []*patch.Patch, patched bool) map[string][]byte {
	files := map[string][]byte{}
	maps.Copy(files, cfg.Overlay)
	for _, p := range patches {
		for _, f := range p.Files {
			if patched {
				files[f.Name] = f.New
			} else if f.Old != nil {
				files[f.Name] = f.Old
			}
		}
	}
	return files
}

// plan groups the packages by configuration, so that they share their dependencies.
func (v Verifier) plan(base configuration, read func(string) ([]byte, error), patches []*patch.Patch) []*job {
	var jobs []*job
	byConfig := map[configuration]*job{}
	for _, p := range patches {
		dirs, files := p.Dirs(), map[string][]*patch.File{}
		for _, f := range p.Files {
			files[filepath.Dir(f.Name)] = append(files[filepath.Dir(f.Name)], f)
		}
		for _, pkg := range p.Packages {
			if pkg.Path == "command-line-arguments" {
				// The named files may be ones that their directory's package excludes.
				jobs = append(jobs, &job{base, v.Config.Patterns, []*patch.Patch{p}})
			}
			for _, config := range configurationsOf(pkg.Package, files[pkg.Dir], read, base) {
				j := byConfig[config]
				if j == nil {
					j = &job{config: config}
					byConfig[config], jobs = j, append(jobs, j)
				}
				if j.patterns = append(j.patterns, pkg.Dir); len(j.patches) == 0 || j.patches[len(j.patches)-1] != p {
					j.patches = append(j.patches, p)
				}
			}
		}
		byConfig[base].patterns = append(byConfig[base].patterns, dirs...)
	}
	if j := byConfig[base]; j != nil {
		for _, importer := range v.Workspace.Affected(j.patterns) {
			j.patterns = append(j.patterns, importer.Dir)
		}
		slices.Sort(j.patterns)
		j.patterns = slices.Compact(j.patterns)
	}
	return jobs
}

// newErrors returns, by directory, an error that only the patched package has.
// A broken test, or a platform that never built, does not stop a fix.
func (j *job) newErrors(ctx context.Context, loaded load.Config) (map[string]load.Error, error) {
	cfg := load.Config{
		Dir: loaded.Dir, Patterns: j.patterns, Tags: j.config.tagList(), Tests: true,
		Env: slices.Concat(loaded.Env, j.config.environment()), Overlay: overlay(loaded, j.patches, true),
	}
	after, err := errorsByDir(ctx, cfg)
	if err != nil || len(after) == 0 {
		return nil, err
	}
	cfg.Overlay = overlay(loaded, j.patches, false)
	if !cfg.NamesFiles() {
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
