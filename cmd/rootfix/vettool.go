package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/rootfix/rootfix/analyzer"
	"github.com/rootfix/rootfix/internal/config"
)

// calledByGo reports whether the arguments are those that go vet and go fix give their tool.
func calledByGo(args []string) bool {
	if len(args) == 0 {
		return false
	}
	last := args[len(args)-1]
	if len(args) == 1 && (last == "-flags" || last == "-V=full") {
		return true
	}
	return filepath.Base(last) == "vet.cfg"
}

// serveGo analyses one package for go vet or go fix, and exits.
func serveGo(args []string) {
	analyzers, err := selectedAnalyzers(args)
	if err != nil {
		fmt.Fprintln(os.Stderr, "rootfix:", err)
		os.Exit(exitError)
	}
	new(selection).define(flag.CommandLine)
	unitchecker.Main(analyzers...)
}

// selectedAnalyzers reads rootfix's own flags ahead of unitchecker, which
// needs the analyzers before it parses the rest.
func selectedAnalyzers(args []string) ([]*analysis.Analyzer, error) {
	var s selection
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	s.define(flags)
	for i, arg := range args {
		name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !strings.HasPrefix(arg, "-") || flags.Lookup(name) == nil {
			continue
		}
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if err := flags.Set(name, value); err != nil {
			return nil, err
		}
	}
	// go vet caches by its flags and would miss a change to rootfix.toml, so that is not read.
	if err := s.resolve(config.Defaults()); err != nil {
		return nil, err
	}
	return analyzer.New(analyzer.Config{Analyzers: s.analyzers, Strategy: string(s.strategy)})
}
