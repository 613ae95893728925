package server

import (
	"go/token"
	"path/filepath"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/editing"
	"github.com/rootfix/rootfix/internal/printable"
	"github.com/rootfix/rootfix/internal/server/protocol"
)

// An identity follows a finding from one analysis to the next.
// It has no analyzer, which can change with the level.
type identity struct {
	File, Function, Code string
	Nth                  int // among those that are otherwise alike
}

// A finding is a diagnostic, with what the server must remember of it.
type finding struct {
	protocol.Diagnostic
	id      identity
	level   rule.Level
	graded  bool     // it is about a path, and so has a level
	fixable bool     // by an action that fixes all
	crosses bool     // its trace leads through another package
	details []string // for the hover
}

// A report is the findings in one version of a file.
type report struct {
	text     *protocol.Text
	findings []finding
}

// identified yields the findings of a package with their identities.
func (a *analysis) identified(p *scan.Package) func(yield func(identity, *scan.Finding) bool) {
	return func(yield func(identity, *scan.Finding) bool) {
		counts := map[identity]int{}
		for _, f := range p.Findings {
			alike := identity{File: a.Position(f.Pos).Filename, Function: f.Function, Code: f.Key.Code}
			id := alike
			id.Nth = counts[alike]
			counts[alike]++
			if !yield(id, f) {
				return
			}
		}
	}
}

// reports returns the findings by file name.
func (a *analysis) reports() map[string]*report {
	at := locator{a, map[string]*protocol.Text{}}
	reports := map[string]*report{}
	add := func(name string, f finding) {
		if reports[name] == nil {
			reports[name] = &report{text: at.text(name)}
		}
		reports[name].findings = append(reports[name].findings, f)
	}
	for _, p := range a.Packages {
		for id, f := range a.identified(p) {
			add(id.File, at.finding(id, f))
		}
		for _, pos := range p.Idle {
			if start := a.Position(pos); !a.Excludes(start.Filename) {
				add(start.Filename, at.stale(start))
			}
		}
	}
	return reports
}

// A locator turns the positions of an analysis into an editor's.
type locator struct {
	*analysis
	texts map[string]*protocol.Text
}

// text returns nil for a file of a dependency that cannot be read.
func (l locator) text(name string) *protocol.Text {
	if _, ok := l.texts[name]; !ok {
		if content := l.Source(name); content != nil {
			l.texts[name] = l.textOf(name, content)
		} else {
			l.texts[name], _ = l.read(name)
		}
	}
	return l.texts[name]
}

// location goes by lines and columns, which hold in a dependency that was cut down as offsets do not.
func (l locator) location(pos, end token.Pos) (protocol.Location, bool) {
	from, to := l.Position(pos), l.Position(max(pos, end))
	text := l.text(from.Filename)
	if text == nil {
		return protocol.Location{}, false
	}
	return protocol.Location{URI: l.uri(from.Filename), Range: text.Range(text.Column(from.Line, from.Column), text.Column(to.Line, to.Column))}, true
}

func (l locator) finding(id identity, f *scan.Finding) finding {
	where, _ := l.location(f.Pos, f.End)
	found := finding{id: id, level: f.Level, graded: editing.Graded(f.Finding), fixable: editing.FixedInBulk(f.Finding)}
	found.details = editing.Details(f.Finding)
	found.Diagnostic = protocol.Diagnostic{Range: where.Range, Severity: protocol.Information, Code: f.Category, Source: f.Analyzer, Message: f.Message()}
	if editing.Warns(f.Finding) {
		found.Severity = protocol.Warning
	}
	for _, step := range f.Related {
		if where, ok := l.location(step.Pos, step.End); ok {
			found.Related = append(found.Related, protocol.Related{Location: where, Message: printable.Text(step.Message)})
			found.crosses = found.crosses || filepath.Dir(l.Position(step.Pos).Filename) != filepath.Dir(id.File)
		}
	}
	return found
}

func (l locator) stale(start token.Position) finding {
	text := l.text(start.Filename)
	stale := editing.StaleAt(text.Bytes, start.Offset)
	return finding{Diagnostic: protocol.Diagnostic{
		Range: text.Range(stale.Start, stale.End), Severity: protocol.Information, Tags: []int{protocol.TagUnnecessary},
		Code: editing.CategoryStale, Source: "rootfix", Message: editing.StaleMessage,
	}}
}

// movedTo returns the report for another version of its file, without the findings whose code is gone.
func (r *report) movedTo(text *protocol.Text, uri protocol.URI) *report {
	move, moved := protocol.NewMove(r.text, text), &report{text: text}
	for _, f := range r.findings {
		var there bool
		if f.Range, there = move.Range(f.Range); !there {
			continue
		}
		f.Related = slices.Clone(f.Related)
		for i, step := range f.Related {
			if step.Location.URI == uri {
				f.Related[i].Location.Range, _ = move.Range(step.Location.Range)
			}
		}
		moved.findings = append(moved.findings, f)
	}
	return moved
}
