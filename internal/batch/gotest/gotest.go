// Package gotest runs go test on files that are not written yet.
package gotest

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rootfix/rootfix/internal/batch/load"
)

// A Scope selects tests.
type Scope struct {
	Packages []string
	Names    []string // of top-level tests; nil for all
}

// PackagesOf selects all the tests of the tests' packages.
func PackagesOf(tests []Test) (s Scope) {
	for _, t := range tests {
		s.Packages = append(s.Packages, t.Package)
	}
	slices.Sort(s.Packages)
	s.Packages = slices.Compact(s.Packages)
	return s
}

// Only selects as little as it can beyond the tests.
func Only(tests []Test) Scope {
	s := PackagesOf(tests)
	for _, t := range tests {
		if t.Name == "" {
			return PackagesOf(tests)
		}
		top, _, _ := strings.Cut(t.Name, "/")
		s.Names = append(s.Names, top)
	}
	return s
}

func (s Scope) coveredBy(names []string) bool {
	return s.Names != nil && !slices.ContainsFunc(s.Names, func(name string) bool { return !slices.Contains(names, name) })
}

// A Runner runs tests in the configuration that packages were loaded with.
type Runner struct {
	Config load.Config
	Env    load.Env
	// Limit is the time for all runs together. The caller enforces it; here it sets the time for one package.
	Limit    time.Duration
	Progress func(done, total int) // of packages; may be nil

	usual map[string]time.Duration // the longest that each package took to run to its end
}

// Run returns a result for every test in the scope, with the overlay's files in place of those on disk.
// A test that crashes its package does not hide the others: they are run again without it.
func (r *Runner) Run(ctx context.Context, scope Scope, overlay map[string][]byte) (Results, error) {
	// Never empty, or the go command would take GOFLAGS from its settings file again.
	cfg, flags := r.Config, r.Env.OverlayFlags()+" -count=1"
	if cfg.Overlay = overlay; len(overlay) > 0 {
		flag, remove, err := load.OverlayFlag(cfg, r.Env)
		if err != nil {
			return nil, err
		}
		defer remove()
		// In GOFLAGS it also reaches a test that builds the program to run it.
		flags += ` "` + flag + `"`
	}
	binaries, err := r.goTest(ctx, flags, scope, nil)
	if err != nil {
		return nil, err
	}
	results := Results{}
	for _, path := range scope.Packages {
		var done []string
		for b := binaries[path]; ; {
			b.conclude(path)
			earlier := len(done)
			for test := range b.results {
				if test.Name != "" && !strings.Contains(test.Name, "/") {
					done = append(done, test.Name)
				}
			}
			maps.Copy(results, b.results)
			if !b.crashed() || len(done) == earlier || scope.coveredBy(done) {
				break
			}
			rest, err := r.goTest(ctx, flags, Scope{[]string{path}, scope.Names}, done)
			if err != nil {
				return nil, err
			}
			b = rest[path]
		}
	}
	return results, nil
}

// timeout is the time for one package. It is short once the packages' usual
// times are known, so that a fix that makes a test hang can be found within the limit.
func (r *Runner) timeout(packages []string) time.Duration {
	first, longest := r.Limit/3, time.Duration(0)
	for _, path := range packages {
		usual, known := r.usual[path]
		if !known {
			return first
		}
		longest = max(longest, usual)
	}
	return min(first, 3*longest+max(r.Limit/120, 2*time.Second))
}

func (r *Runner) goTest(ctx context.Context, flags string, scope Scope, skip []string) (map[string]*binary, error) {
	args := append([]string{"test", "-json", "-failfast=false", "-timeout=" + r.timeout(scope.Packages).String()}, r.Config.BuildFlags()...)
	if scope.Names != nil {
		args = append(args, "-run="+exactly(scope.Names))
	}
	if skip != nil {
		args = append(args, "-skip="+exactly(skip))
	}
	done := 0
	progress := func() {
		if r.Progress != nil {
			r.Progress(done, len(scope.Packages))
		}
	}
	progress()
	out := newTranscript(scope.Packages, func() { done++; progress() })
	var messages bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", append(args, scope.Packages...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.Config.Dir, out, &messages
	cmd.Env = slices.Concat(cmd.Environ(), r.Config.Env, []string{"GOFLAGS=" + strings.TrimSpace(flags)})
	switch err := runWithChildren(ctx, cmd); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && out.events == 0:
		return nil, fmt.Errorf("go test: %w\n%s", err, bytes.TrimSpace(messages.Bytes()))
	}
	if r.usual == nil {
		r.usual = map[string]time.Duration{}
	}
	for path, b := range out.binaries {
		if !b.timedOut {
			r.usual[path] = max(r.usual[path], b.elapsed)
		}
	}
	return out.binaries, nil
}

func exactly(names []string) string {
	var quoted []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		quoted = append(quoted, regexp.QuoteMeta(name))
	}
	return "^(" + strings.Join(quoted, "|") + ")$"
}
