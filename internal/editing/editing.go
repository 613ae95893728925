// Package editing decides what both language servers show: how severe a
// finding looks, what its fixes are called, and what becomes of a stale directive.
package editing

import (
	"fmt"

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

// Verdict says what was decided about a finding's root, and why. It is "" if the finding has no root.
func Verdict(f *driver.Finding) string {
	if f.Root == "" {
		return ""
	}
	text := fmt.Sprintf("Root %s: %s", f.Root, f.Verdict)
	if why := f.Why.String(); why != "" {
		text += ", because " + why
	}
	return printable.Text(text)
}

// Details returns what is known of a finding about a path, a line for each fact. Unlike its message, none is cut short.
func Details(f *driver.Finding) []string {
	var lines []string
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+printable.Text(text))
		}
	}
	add("", f.Problem)
	add("", Verdict(f))
	add("The name comes from ", f.Source)
	add("A name that escapes: ", f.Example)
	add("The code's own test does not stop it: ", f.Flaw)
	add("No fix: ", f.NoFix)
	if len(f.Fixes) > 0 {
		add("The finding stays after the fix: ", f.Fixes[0].Remains)
		add("Caution: ", f.Fixes[0].Caution)
		add("Not os.Root: ", f.Fixes[0].NotRoot)
	}
	return lines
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
