package analyzertest

import (
	"go/token"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// TestVerifyCatchesBrokenFixes replaces the fix of a real finding.
func TestVerifyCatchesBrokenFixes(t *testing.T) {
	const call = `os.Remove(dir + "/" + name /* why */)`
	source := Complete("func F(dir, name string) error { return "+call+" }", nil)
	p, err := Load(Files{"m.go": source})
	if err != nil {
		t.Fatal(err)
	}
	cfg := driver.Config{Analyzers: rule.Defaults(), Strategy: rewrite.Auto}
	editor := cfg
	editor.Host = rewrite.Editor
	findings, err := p.Check(cfg)
	if err != nil || len(findings) != 1 {
		t.Fatalf("got %d findings and error %v, want one finding", len(findings), err)
	}
	pos := p.Packages[0].Syntax[0].FileStart + token.Pos(strings.Index(source, call))
	for text, want := range map[string]string{
		`os.Remove(name /* why */)`:             "",
		`os.Remove(name)`:                       "is lost",
		`os.Remove(dir + "/" + name) /* why */`: "stays or is new",
		`nil /* why */`:                         "does not compile",
	} {
		edit := analysis.TextEdit{Pos: pos, End: pos + token.Pos(len(call)), NewText: []byte(text)}
		findings[0].NoFix = ""
		findings[0].Fixes = []rewrite.Fix{{Strategy: rewrite.Root, Title: "(+0 lines in m.go)", Change: &rewrite.Change{Edits: []analysis.TextEdit{edit}}}}
		for _, err := range []error{verifier{p, editor, findings}.alone(), verifier{p, cfg, findings}.together()} {
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got error %v, want %q", text, err, want)
			}
		}
	}
}

func TestTitleMustCountLines(t *testing.T) {
	v := verifier{Program: &Program{Files: Files{"a.go": "1\n", "same.go": "1\n"}}}
	edited := &Program{Files: Files{"a.go": "1\n2\n", "same.go": "1\n", "sub/new.go": "1\n2\n"}}
	for title, isTrue := range map[string]bool{
		"Fix (+1 line in a.go, +2 lines in new.go)":  true,
		"Fix (+2 lines in a.go, +2 lines in new.go)": false,
		"Fix (+1 line in a.go)":                      false,
		"Fix":                                        false,
	} {
		if err := v.checkTitle(title, edited); (err == nil) != isTrue {
			t.Errorf("%s: got error %v", title, err)
		}
	}
}
