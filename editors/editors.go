// Package editors gives gopls-rootfix what it needs from rootfix. That server
// has a module path under gopls's, so it cannot import rootfix's internal packages.
//
// The directories beside this file hold the settings for each editor.
package editors

import (
	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/analyzer"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/version"
)

// An Analyzer is one of rootfix's analyzers, and how an editor treats it.
type Analyzer struct {
	Analyzer *analysis.Analyzer
	Default  bool // runs unless switched off
	Info     bool // shown as information, not as a warning
}

// Analyzers returns every analyzer, set up to offer each alternative fix.
func Analyzers() ([]Analyzer, error) {
	all, err := analyzer.New(analyzer.Config{Host: analyzer.Editor})
	if err != nil {
		return nil, err
	}
	var analyzers []Analyzer
	for _, a := range all {
		r, err := rule.Lookup(a.Name)
		if err != nil {
			return nil, err
		}
		analyzers = append(analyzers, Analyzer{Analyzer: a, Default: r.Default, Info: r.Info})
	}
	return analyzers, nil
}

// Version returns rootfix's version.
func Version() string { return version.String() }
