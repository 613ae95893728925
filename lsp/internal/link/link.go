// Package link adds rootfix to gopls, which has no plug-in hook.
package link

import (
	"fmt"
	"runtime/debug"

	"golang.org/x/tools/gopls/internal/protocol"
	"golang.org/x/tools/gopls/internal/settings"
	"golang.org/x/tools/gopls/internal/version"

	"github.com/rootfix/rootfix/editors"
)

// Rootfix registers the analyzers and sets the version that gopls reports.
// Call it once, before gopls starts.
func Rootfix() error {
	for _, a := range editors.ByLevel() {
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
