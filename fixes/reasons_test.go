package fixes_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/rewriting/support"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

// TestReasons checks why a finding gets no fix, or a lesser one. Each top-level
// file of the archive is a package whose first line is "//reason SETTINGS: text".
// Files named NAME/... join NAME.go. Every reason in the planner must be given by one.
func TestReasons(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/reasons/reasons.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var given []string
	for _, top := range archive.Files {
		name, isTop := strings.CutSuffix(top.Name, ".go")
		if !isTop || strings.Contains(name, "/") {
			continue
		}
		first, source, _ := strings.Cut(string(top.Data), "\n")
		settings, want, _ := strings.Cut(strings.TrimPrefix(first, "//reason"), ": ")
		files := analyzertest.Files{"a.go": analyzertest.Complete(source, nil)}
		for _, f := range archive.Files {
			if inner, ok := strings.CutPrefix(f.Name, name+"/"); ok {
				if files[inner] = string(f.Data); strings.HasSuffix(inner, ".go") {
					files[inner] = fileText(t, files[inner])
				}
			}
		}
		t.Run(name, func(t *testing.T) {
			reasons := reasonsFor(t, files, settings)
			given = append(given, reasons...)
			if !slices.ContainsFunc(reasons, func(reason string) bool { return strings.Contains(reason, want) }) {
				t.Errorf("got %q, want %q", reasons, want)
			}
		})
	}
	// These need a host that misbehaves, and have tests in package check.
	given = append(given, "planning it failed", "the file cannot be read as it was parsed")
	for _, phrase := range plannerPhrases(t) {
		if !t.Failed() && !slices.ContainsFunc(given, func(reason string) bool { return strings.Contains(reason, phrase) }) {
			defer t.Errorf("no fixture gives the reason %q", phrase)
		}
	}
}

// fileText completes a fixture's file. "//support PACKAGE PREFIX BACKEND CALL..." stands for
// support code, in which each further line "OLD => NEW" makes a replacement.
func fileText(t *testing.T, source string) string {
	first, edits, _ := strings.Cut(source, "\n")
	words := strings.Fields(first)
	if len(words) == 0 || words[0] != "//support" {
		return analyzertest.Complete(source, nil)
	}
	file := support.File{Package: words[1], Style: support.Style{Prefix: strings.Trim(words[2], "-"), Backend: backends[words[3]]}}
	text, err := file.Extend(nil, append(words[4:], "Join"))
	if err != nil {
		t.Fatal(err)
	}
	for edit := range strings.Lines(edits) {
		old, replacement, _ := strings.Cut(strings.TrimSpace(edit), " => ")
		text = []byte(strings.Replace(string(text), old, strings.ReplaceAll(replacement, `\n`, "\n"), 1))
	}
	return string(text)
}

func reasonsFor(t *testing.T, files analyzertest.Files, settings string) (reasons []string) {
	goVersion, cfg := parseSettings(t, settings)
	if files["go.mod"] == "" {
		files = files.WithGo(goVersion)
	}
	program, err := analyzertest.Load(files)
	broken := strings.Contains(settings, "broken")
	if err != nil && !broken {
		t.Fatal(err)
	}
	var findings []*check.Finding
	if broken {
		findings, err = program.Check(cfg)
	} else {
		findings, err = program.Verify(cfg)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range findings {
		reasons = append(reasons, f.NoFix)
		for _, fix := range f.Fixes {
			reasons = append(reasons, fix.Remains, fix.NotRoot, fix.Caution, fix.NotOpened)
		}
	}
	return slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" })
}

// plannerPhrases returns the strings of the planner that read as prose, cut at any verb of a format.
func plannerPhrases(t *testing.T) (phrases []string) {
	for _, pattern := range []string{"plan.go", "internal/plan/*.go", "internal/index/*.go", "internal/failure/*.go"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, text, 0)
			if err != nil {
				t.Fatal(err)
			}
			ast.Inspect(file, func(n ast.Node) bool {
				if call, ok := n.(*ast.CallExpr); ok {
					// A list of words, or text that is searched for.
					if sel, ok := call.Fun.(*ast.SelectorExpr); ok && (sel.Sel.Name == "Fields" || sel.Sel.Name == "Contains") {
						return false
					}
				}
				if lit, ok := n.(*ast.BasicLit); ok && lit.Kind == token.STRING {
					phrase, _ := strconv.Unquote(lit.Value)
					if phrase, _, _ = strings.Cut(phrase, "%"); len(strings.Fields(phrase)) >= 3 && !strings.HasPrefix(phrase, "//") {
						phrases = append(phrases, phrase)
					}
				}
				return true
			})
		}
	}
	if len(phrases) == 0 {
		t.Fatal("the planner has no reasons")
	}
	return phrases
}
