// Package link adds rootfix to gopls, which has no plug-in hook.
package link

import (
	"fmt"
	"runtime/debug"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/gopls/internal/protocol"
	"golang.org/x/tools/gopls/internal/settings"
	"golang.org/x/tools/gopls/internal/version"

	"github.com/rootfix/rootfix/editors"
)

// Rootfix registers the analyzers and sets the version that gopls reports.
// Call it once, before gopls starts.
func Rootfix() error {
	analyzers := editors.ByLevel()
	for _, a := range append(analyzers, headStart(analyzers)) {
		severity := protocol.SeverityWarning
		if a.Info {
			severity = protocol.SeverityInformation
		}
		// With no action kinds the fixes are quick-fixes only. They change
		// behaviour, so source.fixAll must not apply them on save.
		entry := new(settings.Analyzer)
		err := setFields(entry, map[string]any{"analyzer": a.Analyzer, "nonDefault": !a.Default, "severity": severity})
		if err != nil {
			return fmt.Errorf("cannot add analyzers to gopls %s: %w; see \"Moving to a newer gopls\" in docs/install.md", goplsVersion(), err)
		}
		settings.AllAnalyzers = append(settings.AllAnalyzers, entry)
	}
	// Editors choose features by the gopls version, so that comes first.
	version.VersionOverride = goplsVersion() + "+rootfix." + editors.Version()
	return nil
}

// headStart returns an analyzer that reports nothing, and only requires what the default ones do.
// gopls starts analyzers in the order of their names. Ours come late and are the longest,
// so one core would finish them alone. This name sorts before all of gopls's own.
func headStart(analyzers []editors.Analyzer) editors.Analyzer {
	first := &analysis.Analyzer{
		Name: "HeadStartForRootfix",
		Doc:  "start rootfix's work before that of the other analyzers",
		Run:  func(*analysis.Pass) (any, error) { return nil, nil },
	}
	first.Requires = analyzers[slices.IndexFunc(analyzers, func(a editors.Analyzer) bool { return a.Default })].Analyzer.Requires
	return editors.Analyzer{Analyzer: first, Default: true}
}

func goplsVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == "golang.org/x/tools/gopls" {
				return dep.Version
			}
		}
	}
	return "(unknown)"
}
