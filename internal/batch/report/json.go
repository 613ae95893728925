package report

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

// The types of go vet -json.
type (
	vetDiagnostic struct {
		Category string       `json:"category,omitempty"`
		Posn     string       `json:"posn"`
		End      string       `json:"end"`
		Message  string       `json:"message"`
		Fixes    []vetFix     `json:"suggested_fixes,omitempty"`
		Related  []vetRelated `json:"related,omitempty"`
	}
	vetFix struct {
		Message string    `json:"message"`
		Edits   []vetEdit `json:"edits"`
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
	d := f.Diagnostic()
	out := vetDiagnostic{Category: d.Category, Posn: r.Position(d.Pos).String(), End: r.Position(cmp.Or(d.End, d.Pos)).String(), Message: d.Message}
	for _, fix := range d.SuggestedFixes {
		var edits []vetEdit
		for _, edit := range fix.TextEdits {
			start, end := r.Position(edit.Pos), r.Position(cmp.Or(edit.End, edit.Pos))
			edits = append(edits, vetEdit{start.Filename, start.Offset, end.Offset, string(edit.NewText)})
		}
		out.Fixes = append(out.Fixes, vetFix{fix.Message, edits})
	}
	for _, related := range d.Related {
		out.Related = append(out.Related, vetRelated{r.Position(related.Pos).String(), r.Position(cmp.Or(related.End, related.Pos)).String(), related.Message})
	}
	return out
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
