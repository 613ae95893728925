package report

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// The types of go vet -json, with the level and what is known of a fix added.
type (
	vetDiagnostic struct {
		Category string       `json:"category,omitempty"`
		Level    string       `json:"level"`
		Posn     string       `json:"posn"`
		End      string       `json:"end"`
		Message  string       `json:"message"`
		Fixes    []vetFix     `json:"suggested_fixes,omitempty"`
		Related  []vetRelated `json:"related,omitempty"`
	}
	vetFix struct {
		Message string    `json:"message"`
		Edits   []vetEdit `json:"edits"`
		fixDetails
	}
	// fixDetails is also a fix's property bag in SARIF.
	fixDetails struct {
		Strategy  rewrite.Strategy `json:"strategy"`
		Unit      int              `json:"unit"`
		Remains   string           `json:"remains,omitempty"`
		NotRoot   string           `json:"not_root,omitempty"`
		NeedsGo   string           `json:"needs_go,omitempty"`
		NotOpened string           `json:"not_opened,omitempty"`
	}
	vetEdit struct {
		Filename string `json:"filename"`
		Start    int    `json:"start"`
		End      int    `json:"end"`
		New      string `json:"new"`
	}
	vetRelated struct {
		Posn    string `json:"posn"`
		End     string `json:"end"`
		Message string `json:"message"`
	}
	vetError struct {
		Error string `json:"error"`
	}
)

// JSON writes one object in the shape of go vet -json: by package, then by analyzer.
func JSON(w io.Writer, r *scan.Result) error {
	tree := map[string]any{}
	for _, p := range r.Packages {
		byAnalyzer := map[string][]vetDiagnostic{}
		for _, f := range p.Findings {
			byAnalyzer[f.Analyzer] = append(byAnalyzer[f.Analyzer], asVet(r, f))
			tree[p.Path] = byAnalyzer
		}
	}
	for _, failure := range r.Failures {
		tree[failure.Path] = map[string]vetError{"rootfix": {joinErrors(failure.Errors)}}
	}
	return encode(w, tree)
}

func asVet(r *scan.Result, f *scan.Finding) vetDiagnostic {
	out := vetDiagnostic{
		Category: f.Category,
		Level:    f.Level.String(),
		Posn:     r.Position(f.Pos).String(),
		End:      r.Position(cmp.Or(f.End, f.Pos)).String(),
		Message:  f.Message(),
	}
	for _, fix := range f.Fixes {
		var edits []vetEdit
		for _, edit := range rewrite.Edits(fix.Change) {
			start, end := r.Position(edit.Pos), r.Position(cmp.Or(edit.End, edit.Pos))
			edits = append(edits, vetEdit{start.Filename, start.Offset, end.Offset, string(edit.NewText)})
		}
		out.Fixes = append(out.Fixes, vetFix{fix.Title, edits, detailsOf(fix)})
	}
	for _, related := range f.Related {
		out.Related = append(out.Related, vetRelated{r.Position(related.Pos).String(), r.Position(cmp.Or(related.End, related.Pos)).String(), related.Message})
	}
	return out
}

func detailsOf(fix rewrite.Fix) fixDetails {
	return fixDetails{fix.Strategy, fix.Unit, fix.Remains, fix.NotRoot, fix.NeedsGo, fix.NotOpened}
}

func joinErrors(errs []load.Error) string {
	var lines []string
	for _, e := range errs[:min(len(errs), maxErrors)] {
		if e.Position.IsValid() {
			e.Message = e.Position.String() + ": " + e.Message
		}
		lines = append(lines, e.Message)
	}
	return strings.Join(lines, "\n")
}

func encode(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "\t")
	return encoder.Encode(value)
}
