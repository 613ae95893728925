package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/token"
	"io"
	"strings"
	"unicode"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/printable"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// The types of go vet -json, with the level, the root and what is known of a fix added.
type (
	vetDiagnostic struct {
		Category string `json:"category,omitempty"`
		Level    string `json:"level"`
		rootDetails
		Posn    string       `json:"posn"`
		End     string       `json:"end"`
		Message string       `json:"message"`
		Fixes   []vetFix     `json:"suggested_fixes,omitempty"`
		Related []vetRelated `json:"related,omitempty"`
	}
	rootDetails struct {
		Root    string `json:"root,omitempty"`
		Verdict string `json:"verdict,omitempty"`
		Why     string `json:"why,omitempty"`
		Outcome string `json:"outcome"`
		NoFix   string `json:"no_fix,omitempty"`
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
		// EditsAt holds the positions of the earlier findings whose fixes list the rest of this one's edits.
		EditsAt []string `json:"edits_at,omitempty"`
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
	tree, lister := map[string]any{}, editLister{}
	for _, p := range r.Packages {
		byAnalyzer := map[string][]vetDiagnostic{}
		for _, f := range p.Findings {
			byAnalyzer[f.Analyzer] = append(byAnalyzer[f.Analyzer], asVet(r, f, lister))
			tree[p.Path] = byAnalyzer
		}
	}
	for _, failure := range r.Failures {
		tree[failure.Path] = map[string]vetError{"rootfix": {joinErrors(failure.Errors)}}
	}
	return Encode(w, tree)
}

func asVet(r *scan.Result, f *scan.Finding, lister editLister) vetDiagnostic {
	out := vetDiagnostic{
		Category:    f.Category,
		Level:       f.Level.String(),
		Posn:        r.Position(f.Pos).String(),
		End:         r.Position(cmp.Or(f.End, f.Pos)).String(),
		Message:     printable.Text(f.Message()),
		rootDetails: rootDetailsOf(f),
	}
	for _, fix := range f.Fixes {
		listed, rest := lister.list(f, fix)
		edits := []vetEdit{}
		for _, edit := range listed {
			start, end := r.Position(edit.Pos), r.Position(cmp.Or(edit.End, edit.Pos))
			edits = append(edits, vetEdit{start.Filename, start.Offset, end.Offset, string(edit.NewText)})
		}
		out.Fixes = append(out.Fixes, vetFix{printable.Text(fix.Title), edits, detailsOf(fix, rest, r.Position)})
	}
	for _, related := range f.Related {
		out.Related = append(out.Related, vetRelated{r.Position(related.Pos).String(), r.Position(cmp.Or(related.End, related.Pos)).String(), printable.Text(related.Message)})
	}
	return out
}

func rootDetailsOf(f *scan.Finding) rootDetails {
	details := rootDetails{Root: f.Root, Outcome: OutcomeOf(f).String(), NoFix: printable.Text(f.NoFix)}
	if f.Root != "" {
		details.Verdict, details.Why = f.Verdict.String(), f.Why.Code()
	}
	return details
}

func detailsOf(fix rewrite.Fix, rest []*scan.Finding, position func(token.Pos) token.Position) fixDetails {
	details := fixDetails{fix.Strategy, fix.Unit, printable.Text(fix.Remains), printable.Text(fix.NotRoot), fix.NeedsGo, printable.Text(fix.NotOpened), nil}
	for _, f := range rest {
		details.EditsAt = append(details.EditsAt, position(f.Pos).String())
	}
	return details
}

func joinErrors(errs []load.Error) string {
	var lines []string
	for _, e := range errs[:min(len(errs), maxErrors)] {
		if e.Position.IsValid() {
			e.Message = e.Position.String() + ": " + e.Message
		}
		lines = append(lines, printable.Text(e.Message))
	}
	return strings.Join(lines, "\n")
}

// Encode writes a value as indented JSON that is safe to print.
func Encode(w io.Writer, value any) error {
	text, err := json.MarshalIndent(value, "", "\t")
	if err == nil {
		_, err = io.WriteString(w, escapeControls.Replace(string(text))+"\n")
	}
	return err
}

// escapeControls spells as JSON escapes the control characters that encoding/json leaves as they are. Edits
// and file names must decode to the exact text, and must still not act on a terminal that shows the document.
var escapeControls = func() *strings.Replacer {
	var pairs []string
	for _, span := range append([]unicode.Range16{{Lo: 0x7f, Hi: 0x9f, Stride: 1}}, unicode.Bidi_Control.R16...) {
		for r := span.Lo; r <= span.Hi; r += span.Stride {
			pairs = append(pairs, string(rune(r)), fmt.Sprintf(`\u%04x`, r))
		}
	}
	return strings.NewReplacer(pairs...)
}()
