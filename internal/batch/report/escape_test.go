package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

func TestUsersTextCannotActOnADisplay(t *testing.T) {
	const controls = "\x1b\u202e\u2066\u009b\r"
	r := sharing(2, 1)
	for _, f := range r.Packages[0].Findings {
		f.Problem, f.Root, f.Source, f.Example, f.Flaw, f.Key.Code, f.Related[0].Message = controls, controls, controls, controls, controls, controls, controls
		f.Fixes[0].Title, f.Fixes[0].Remains, f.Fixes[0].Change.Edits[0].NewText = controls, controls, []byte(controls)
	}
	r.Failures = []scan.Failure{{Path: controls, Errors: []load.Error{{Message: controls}}}}

	var piped, terminal strings.Builder
	Text{Out: &piped}.Findings(r)
	Text{Out: &piped}.Failures(r)
	Text{Out: &terminal, Style: Style{Terminal: true}}.Findings(r)
	for name, text := range map[string]string{
		"text": piped.String(), "terminal": terminal.String(), "json": written(t, "json", r), "sarif": written(t, "sarif", r),
		"markdown": string(Summary{Result: r, Notes: []string{controls}}.Markdown()),
	} {
		if strings.ContainsAny(text, controls) || !strings.Contains(text, "202e") {
			t.Errorf("%s: %q", name, text)
		}
	}

	// Decoded, a message is still safe to show, and an edit is exact.
	var log struct {
		Runs []struct {
			Results []struct {
				Message struct{ Text string }
				Fixes   []struct {
					ArtifactChanges []struct {
						Replacements []struct{ InsertedContent struct{ Text string } }
					}
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(written(t, "sarif", r)), &log); err != nil {
		t.Fatal(err)
	}
	first := log.Runs[0].Results[0]
	if edit := first.Fixes[0].ArtifactChanges[0].Replacements[0].InsertedContent.Text; strings.ContainsAny(first.Message.Text, controls) || edit != controls {
		t.Errorf("the message is %q, and the edit %q", first.Message.Text, edit)
	}
}

func TestMarkdownQuotesWhatCouldBeMarkup(t *testing.T) {
	for text, want := range map[string]string{
		"no fix: s.dir is set (twice), see os.Root": "no fix: s.dir is set (twice), see os.Root",
		`m["<img src=x>"] and *p`:                   "`m[\"<img` `src=x>\"]` and `*p`",
		"ask @someone about #1":                     "ask `@someone` about `#1`",
		`get("https://example.com")`:                "`get(\"https://example.com\")`",
		"Join(`a``b`)":                              "``` Join(`a``b`) ```",
		"a\n# b":                                    "`a\\n#` b",
	} {
		if got := prose(text); got != want {
			t.Errorf("prose(%q) = %q, want %q", text, got, want)
		}
	}
}
