package server

import (
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// traces holds the findings whose level comes from another package. It stands in
// for a package that an analysis does not see, being of one package or meeting half-typed code.
type traces map[identity]finding

// renew takes the traces from a scan of the module. It keeps an old one that leads through a broken package.
func (t traces) renew(reports map[string]*report, broken map[string]bool) {
	maps.DeleteFunc(t, func(_ identity, f finding) bool {
		return !slices.ContainsFunc(f.via, func(dir string) bool { return broken[dir] })
	})
	for _, r := range reports {
		for _, f := range r.findings {
			if len(f.via) > 0 && f.level >= t[f.id].level {
				t[f.id] = f
			}
		}
	}
}

// apply raises the findings that have a trace, and then drops those below the lowest level to show.
func (t traces) apply(reports map[string]*report, lowest rule.Level) {
	for _, r := range reports {
		for i, f := range r.findings {
			if traced, ok := t[f.id]; ok && traced.level > f.level {
				traced.Range = f.Range
				r.findings[i] = traced
			}
		}
		r.findings = slices.DeleteFunc(r.findings, func(f finding) bool { return f.graded && f.level < lowest })
	}
}
