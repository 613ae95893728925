// Package analyzer provides rootfix's analyzers, which find file paths that
// are confined to a directory only lexically and rewrite them to use os.Root.
//
// The variables suit drivers that apply fixes in bulk, such as multichecker.
// Use [New] to choose a strategy or another kind of host.
package analyzer

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

var standard = driver.New(driver.Config{Strategy: rewrite.Auto})

// The analyzers that rootfix runs by default.
//
// RootSlip also reports a guard that leaves an escape open with no race. If RootGuard runs too, just one of them does.
var (
	RootWrite = reporter(rule.Write, standard) // writes under a caller's root, and archive entry names
	RootRead  = reporter(rule.Read, standard)  // reads under a caller's root
	RootSlip  = sharingGuards(rule.Slip)       // request and archive names under any root
)

// The analyzers that rootfix runs on request.
var (
	RootGuard  = sharingGuards(rule.Guard)       // guards that do not hold, races included
	RootStrict = reporter(rule.Strict, standard) // any root, and fixed names
)

// A Host is a way of applying fixes.
type Host int

const (
	// Batch gives a finding at most one fix. Fixes never conflict, and may
	// edit any file of their package.
	Batch Host = iota
	// SingleFile is like Batch, but a fix edits only its finding's file.
	SingleFile
	// Editor gives a finding every alternative, each complete by itself.
	Editor
)

var hosts = map[Host]rewrite.Host{Batch: rewrite.Batch, SingleFile: rewrite.SingleFile, Editor: rewrite.Editor}

// Config configures [New]. The zero value gives all five analyzers, with the
// fixes of the package's variables.
type Config struct {
	// Analyzers names the analyzers that the host will run. If it is empty,
	// New returns all five, and the host may run any of them.
	Analyzers []string
	// Strategy is "auto" (or empty), "root" or "resolve".
	Strategy string
	Host     Host
	// NoGuards leaves out the guards that do not hold, which rootslip reports while rootguard is off.
	NoGuards bool
}

// New returns analyzers that share one model and whose fixes fit together.
func New(cfg Config) ([]*analysis.Analyzer, error) {
	strategy, err := rewrite.ParseStrategy(cfg.Strategy)
	if err != nil {
		return nil, err
	}
	host, ok := hosts[cfg.Host]
	if !ok {
		return nil, fmt.Errorf("unknown host %d", cfg.Host)
	}
	var chosen []string
	for _, name := range cfg.Analyzers {
		if _, err := rule.Lookup(name); err != nil {
			return nil, err
		}
		chosen = append(chosen, name)
	}
	findings := driver.New(driver.Config{Analyzers: chosen, Strategy: strategy, Host: host, NoGuards: cfg.NoGuards})
	var analyzers []*analysis.Analyzer
	for _, name := range rule.Names() {
		if chosen == nil || slices.Contains(chosen, name) {
			analyzers = append(analyzers, reporter(name, findings))
		}
	}
	return analyzers, nil
}

// reporter returns the analyzer that reports one rule's share of the findings.
func reporter(name string, findings *analysis.Analyzer) *analysis.Analyzer {
	r, _ := rule.Lookup(name)
	return &analysis.Analyzer{
		Name:     name,
		Doc:      r.Doc(),
		Requires: []*analysis.Analyzer{findings},
		Run: func(pass *analysis.Pass) (any, error) {
			for _, f := range pass.ResultOf[findings].(*driver.Result).Findings {
				if f.Reporter == name {
					pass.Report(f.Diagnostic())
				}
			}
			return nil, nil
		},
	}
}

// firstToRun gives the analyzers of a package one sync.Once. None of them can tell which others the host runs.
var firstToRun = &analysis.Analyzer{
	Name:       "rootonce",
	Doc:        "let one of rootslip and rootguard report the findings that they share",
	Run:        func(*analysis.Pass) (any, error) { return new(sync.Once), nil },
	ResultType: reflect.TypeFor[*sync.Once](),
}

// sharingGuards is like reporter, but rootguard's findings other than races go to whichever such analyzer runs first.
func sharingGuards(name string) *analysis.Analyzer {
	a := reporter(name, standard)
	a.Requires = append(a.Requires, firstToRun)
	a.Run = func(pass *analysis.Pass) (any, error) {
		isFirst := false
		pass.ResultOf[firstToRun].(*sync.Once).Do(func() { isFirst = true })
		for _, f := range pass.ResultOf[standard].(*driver.Result).Findings {
			if isShared := f.Analyzer == rule.Guard && f.Category != "race"; isShared && isFirst || !isShared && f.Analyzer == name {
				pass.Report(f.Diagnostic())
			}
		}
		return nil, nil
	}
	return a
}
