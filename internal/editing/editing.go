// Package editing decides what both language servers show: how severe a
// finding looks, what its fixes are called, and what becomes of a stale directive.
package editing

import (
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/printable"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Graded reports whether a finding is about a path, so that its level means something.
func Graded(f *driver.Finding) bool {
	return f.Category != driver.CategoryDirective && f.Category != driver.CategoryInternal
}

// Warns reports whether a finding is shown as a warning rather than as information.
func Warns(f *driver.Finding) bool {
	if !Graded(f) || f.Level == rule.High {
		return true
	}
	r, _ := rule.Lookup(f.Analyzer)
	return f.Level == rule.Medium && !r.Info
}

// Title is a fix's title with any reason to think twice, since a menu shows nothing else.
func Title(fix rewrite.Fix) string {
	title := fix.Title
	switch {
	case fix.Caution != "":
		title += "; caution: " + fix.Caution
	case fix.Remains != "":
		title += "; the finding stays"
	}
	return printable.Text(title)
}

// FixedInBulk reports whether an action that fixes all would fix a finding: its first fix is one that a batch applies.
func FixedInBulk(f *driver.Finding) bool {
	return len(f.Fixes) > 0 && f.Fixes[0].Strategy != rewrite.Ignore && f.Fixes[0].Caution == ""
}
