// Package analyzer provides rootfix's analyzers, which find file paths that
// are confined to a directory only lexically and rewrite them to use os.Root.
//
// The variables suit drivers that apply fixes in bulk, such as multichecker.
// Use [New] to choose a strategy or another kind of host.
package analyzer

import (
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

var standard = driver.New(driver.Config{Strategy: rewrite.Auto})

// The analyzers that rootfix runs by default.
var (
	RootWrite = reporter(rule.Write, standard) // writes under a caller's root, and archive entry names
	RootRead  = reporter(rule.Read, standard)  // reads under a caller's root
	RootSlip  = reporter(rule.Slip, standard)  // request and archive names under any root
)

// The analyzers that rootfix runs on request.
var (
	RootGuard  = reporter(rule.Guard, standard)  // guards that do not hold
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
	findings := driver.New(driver.Config{Analyzers: chosen, Strategy: strategy, Host: host})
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
				if f.Analyzer == name {
					pass.Report(f.Diagnostic())
				}
			}
			return nil, nil
		},
	}
}
