package server

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/printable"
	"github.com/rootfix/rootfix/internal/server/protocol"
)

// hover explains the finding at a position. Anywhere else it leaves the answer to gopls.
func (s *server) hover(_ context.Context, p *protocol.DocumentParams) (any, error) {
	name, err := goFile(p)
	if name == "" {
		return nil, err
	}
	_, touched := s.findingsAt(name, protocol.Range{Start: p.Position, End: p.Position})
	for _, f := range touched {
		r, err := rule.Lookup(f.Source)
		if err != nil || !f.graded {
			continue
		}
		markup := protocol.Markup{Kind: "plaintext", Value: explain(f, r, strings.Clone)}
		if s.client.markdown {
			markup = protocol.Markup{Kind: "markdown", Value: explain(f, r, escapeMarkdown)}
		}
		return protocol.Hover{Contents: markup, Range: f.Range}, nil
	}
	return nil, nil
}

// findingsAt returns the findings that a range touches, and their module.
func (s *server) findingsAt(name string, where protocol.Range) (m *module, touched []finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m = s.moduleOf(name); m == nil {
		return nil, nil
	}
	for _, f := range m.findingsIn(name) {
		if f.Range.Touches(where) {
			touched = append(touched, f)
		}
	}
	return m, touched
}

// explain reads well as plain text and as Markdown. Messages quote the user's code, so they go through escape.
func explain(f finding, r rule.Rule, escape func(string) string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s, level %s\n\n", r.Name, f.level)
	for _, detail := range f.details {
		fmt.Fprintf(&text, "%s\n\n", escape(detail))
	}
	for _, step := range f.Related {
		file, _ := step.Location.URI.File() // the server made this URI, or has accepted it
		fmt.Fprintf(&text, "- %s:%d: %s\n", escape(printable.Text(filepath.Base(file))), step.Location.Range.Start.Line+1, escape(step.Message))
	}
	_, section, _ := strings.Cut(r.Doc(), "\n\n")
	return strings.TrimSpace(text.String()) + "\n\n" + section
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>&~|$]")

func escapeMarkdown(text string) string {
	return markdownSyntax.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}
