// Package prove shows each escape, and its fix, by running the user's own code in a sandbox.
//
// Package drive finds the calls that lead to a finding, testgen writes them as a test, and
// harness runs that in the sandbox and gives the verdicts. This package builds the test binaries.
package prove

import (
	"context"
	"fmt"
	"go/token"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/harness"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

type (
	// A Verdict says what the runs of one version of the code showed.
	Verdict = harness.Verdict
	// A Result is a verdict, with the input that escaped or the cause.
	Result = harness.Result
)

// The verdicts.
const (
	Escapes      = harness.Escapes
	Contained    = harness.Contained
	Inconclusive = harness.Inconclusive
	Changed      = harness.Changed
)

// Config says how the packages are built.
type Config struct {
	Load     load.Config           // its patterns are not used
	Progress func(done, total int) // of packages; may be nil
}

// A Target is a finding to prove.
type Target struct {
	Finding    *scan.Finding
	Package    string
	Start, End token.Position
}

// Targets returns the findings of a scan that are about a path.
func Targets(r *scan.Result) (targets []Target) {
	for _, p := range r.Packages {
		for _, f := range p.Findings {
			if f.Category != driver.CategoryDirective && f.Category != driver.CategoryInternal {
				targets = append(targets, Target{f, p.Path, r.Position(f.Pos), r.Position(f.End)})
			}
		}
	}
	return targets
}

// fix returns the fix that a batch applies, or nil.
func (t Target) fix() *rewrite.Fix {
	if fixes := t.Finding.Fixes; len(fixes) > 0 && fixes[0].Strategy != rewrite.Ignore {
		return &fixes[0]
	}
	return nil
}

func (t Target) claim(hasFixes bool) harness.Claim {
	why, fix := t.Finding.Why, t.fix()
	return harness.Claim{
		Fixed:      hasFixes && fix != nil,
		Unraceable: fix != nil && fix.Strategy == rewrite.Root && fix.Remains == "",
		Dots:       strings.Contains(t.Finding.Example, ".."),
		Strict:     t.Finding.Threats.StrangersTree || t.Finding.Threats.StrangersLinks || why == roots.Strict,
		Overruled:  why == roots.Declared || why == roots.Chosen,
	}
}

// A Proof is the verdicts on a finding. After has none if the finding has no fix.
type Proof struct {
	Target
	Before, After Result

	unit   *unit
	site   drive.Site
	escape *harness.Escape
}

// String returns both verdicts, and the evidence for them.
func (p Proof) String() string {
	text := string(p.Before.Verdict) + ", then " + string(p.After.Verdict)
	if p.After.Verdict == "" {
		text = string(p.Before.Verdict) + ", with no fix"
	}
	separator := ": "
	if p.Before.Detail != "" {
		text, separator = text+": "+p.Before.Detail, "; "
	}
	if p.After.Detail != "" && p.After.Detail != p.Before.Detail {
		text += separator + "with the fix, " + p.After.Detail
	}
	return text
}

// Fault returns why the fix must not be applied, or "".
func (p Proof) Fault() string {
	switch fix := p.fix(); {
	case p.After.Verdict == Changed:
		return "it changes honest use: " + p.After.Detail
	case p.After.Verdict != Escapes:
	case p.Before.Verdict == Contained:
		return "it opens an escape: " + p.After.Detail
	// A test of the name promises nothing about links, nor a check about races.
	case fix.Strategy == rewrite.Lexical && p.After.Way != harness.ByName, fix.Strategy != rewrite.Root && p.After.Way == harness.ByRace:
	case fix.Remains == "":
		return "it does not close the escape: " + p.After.Detail
	}
	return ""
}

// Unavailable returns why nothing can be run on this machine, or nil.
var Unavailable = sync.OnceValue(func() error {
	_, err := harness.RunTests(context.Background(), nil, []harness.TestRun{})
	return err
})

// Run returns a proof for each target. The overlay fixed holds the files with all the fixes.
// What keeps a finding from being run makes it inconclusive, and is no error.
func Run(ctx context.Context, cfg Config, targets []Target, fixed map[string][]byte) ([]Proof, error) {
	proofs := make([]Proof, len(targets))
	for i, t := range targets {
		proofs[i].Target = t
	}
	units, err := loadUnits(ctx, cfg.Load, proofs)
	if err != nil {
		return nil, fmt.Errorf("reading the packages to prove: %w", err)
	}
	var mu sync.Mutex
	done := -1
	advance := func() {
		mu.Lock()
		defer mu.Unlock()
		if done++; cfg.Progress != nil {
			cfg.Progress(done, len(units))
		}
	}
	advance()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, u := range units {
		group.Go(func() error {
			defer advance()
			u.prove(ctx, fixed)
			return ctx.Err()
		})
	}
	return proofs, group.Wait()
}
