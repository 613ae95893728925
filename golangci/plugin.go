// Package golangci is the golangci-lint module plug-in named rootfix.
// Importing it registers the plug-in.
package golangci

import (
	"errors"
	"fmt"
	"slices"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/analyzer"
	"github.com/rootfix/rootfix/internal/analysis/rule"
)

func init() { register.Plugin("rootfix", newPlugin) }

// settings mirror the flags of the rootfix command.
type settings struct {
	Enable   []string `json:"enable"`
	Disable  []string `json:"disable"`
	Strategy string   `json:"strategy"`
}

type plugin struct{ analyzers []*analysis.Analyzer }

func newPlugin(raw any) (register.LinterPlugin, error) {
	s, err := register.DecodeSettings[settings](raw)
	if err != nil {
		return nil, fmt.Errorf("%w (valid settings: enable, disable, strategy)", err)
	}
	names, err := rule.Select(s.Enable, s.Disable)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, errors.New("every analyzer is disabled")
	}
	// golangci-lint applies all of a fix's edits to the finding's own file.
	analyzers, err := analyzer.New(analyzer.Config{
		Analyzers: names, NoGuards: slices.Contains(s.Disable, rule.Guard), Strategy: s.Strategy, Host: analyzer.SingleFile,
	})
	if err != nil {
		return nil, err
	}
	for _, a := range analyzers {
		dropRelated(a)
	}
	return plugin{analyzers}, nil
}

// dropRelated strips related information, which golangci-lint would count as
// further issues: ones with no fix, and that hide a finding on the same line.
func dropRelated(a *analysis.Analyzer) {
	run := a.Run
	a.Run = func(pass *analysis.Pass) (any, error) {
		stripped := *pass
		stripped.Report = func(d analysis.Diagnostic) {
			d.Related = nil
			pass.Report(d)
		}
		return run(&stripped)
	}
}

func (p plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) { return p.analyzers, nil }

func (plugin) GetLoadMode() string { return register.LoadModeTypesInfo }
