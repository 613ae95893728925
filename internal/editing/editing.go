// Package editing decides what both language servers show: how severe a
// finding looks, and what becomes of a stale directive.
package editing

import (
	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// Graded reports whether a finding is about a path, so that its level means something.
func Graded(f *check.Finding) bool {
	return f.Category != check.CategoryDirective && f.Category != check.CategoryInternal
}

// Warns reports whether a finding is shown as a warning rather than as information.
func Warns(f *check.Finding) bool {
	if !Graded(f) || f.Level == rule.High {
		return true
	}
	r, _ := rule.Lookup(f.Analyzer)
	return f.Level == rule.Medium && !r.Info
}
