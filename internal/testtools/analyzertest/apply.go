package analyzertest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/stdversion"

	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Fix applies the first fix of each finding that has one. See Apply.
func (p *Program) Fix(findings ...*driver.Finding) (*Program, error) {
	var changes []*rewrite.Change
	for _, f := range findings {
		if len(f.Fixes) > 0 {
			changes = append(changes, f.Fixes[0].Change)
		}
	}
	return p.Change(changes...)
}

// Change is Apply for changes, which may also create or extend files of helpers.
func (p *Program) Change(changes ...*rewrite.Change) (*Program, error) {
	whole, err := rewrite.Files(p.readFile, changes...)
	if err != nil {
		return nil, err
	}
	return p.Apply(rewrite.Edits(changes...), whole...)
}

// Apply returns the edited program. It fails if Edit does, if the result does
// not type-check, or if it uses API that is newer than its file's Go version.
// The error then includes the edited source.
func (p *Program) Apply(edits []analysis.TextEdit, whole ...rewrite.File) (*Program, error) {
	files, err := p.Edit(edits)
	if err != nil {
		return nil, err
	}
	for _, f := range whole {
		files[f.Name] = string(f.New)
	}
	edited, err := Load(files)
	if err == nil {
		err = edited.TooNew()
	}
	if err != nil {
		return nil, fmt.Errorf("edited code does not compile: %w\n%s", err, files.ChangedFrom(p.Files))
	}
	return edited, nil
}

// Edit returns the edited files. Identical edits are merged, as drivers do, and
// insertions at one position keep their order. Edits that overlap or nest are an error.
func (p *Program) Edit(edits []analysis.TextEdit) (Files, error) {
	byFile := map[string][]splice{}
	for _, e := range edits {
		end := cmp.Or(e.End, e.Pos)
		from, to := p.Position(e.Pos), p.Position(end)
		if _, ok := p.Files[from.Filename]; !ok || from.Filename != to.Filename || end < e.Pos {
			return nil, fmt.Errorf("edit %q has the invalid range %s to %s", e.NewText, from, to)
		}
		s := splice{from.Offset, to.Offset, string(e.NewText)}
		if !slices.Contains(byFile[from.Filename], s) {
			byFile[from.Filename] = append(byFile[from.Filename], s)
		}
	}
	files := maps.Clone(p.Files)
	for name, splices := range byFile {
		text, err := applySplices(files[name], splices)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files[name] = text
	}
	return files, nil
}

type splice struct {
	start, end int
	text       string
}

func applySplices(text string, splices []splice) (string, error) {
	slices.SortStableFunc(splices, func(a, b splice) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	var b strings.Builder
	var last splice
	for _, s := range splices {
		if s.start < last.end {
			return "", fmt.Errorf("edits overlap on line %d: %q to %q, and %q to %q", 1+strings.Count(text[:s.start], "\n"),
				text[last.start:last.end], last.text, text[s.start:s.end], s.text)
		}
		b.WriteString(text[last.end:s.start])
		b.WriteString(s.text)
		last = s
	}
	b.WriteString(text[last.end:])
	return b.String(), nil
}

// TooNew reports uses of the standard library that the file's Go version lacks.
// The type checker accepts those.
func (p *Program) TooNew() error {
	actions, err := p.Run(stdversion.Analyzer)
	for _, action := range actions {
		for _, d := range action.Diagnostics {
			err = errors.Join(err, fmt.Errorf("%s: %s", p.Position(d.Pos), d.Message))
		}
	}
	return err
}
