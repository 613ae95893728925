package fixes_test

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

// Every host writes the same code, apart from where the helpers go. For an editor,
// fix also requires that each title says how many lines it adds.
func TestHostsAgree(t *testing.T) {
	shared := configFor(rewrite.Command)
	shared.ShareHelpers = func(string) bool { return true }
	for _, f := range readForms(t) {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			want := declarations(t, fix(t, f.module, configFor(rewrite.Command)))
			if got := declarations(t, fix(t, f.module, shared)); got != want {
				t.Errorf("with a shared package:\n%s\nwant:\n%s", got, want)
			}
			for _, host := range []rewrite.Host{rewrite.Batch, rewrite.SingleFile, rewrite.Editor, rewrite.Server, rewrite.EditorBatch} {
				// gopls cannot see every caller, so there a function gains no parameter.
				mayDiffer := !host.Can().Fresh && f.name == "private-function.txtar"
				if got := declarations(t, fix(t, f.module, configFor(host))); got != want && !mayDiffer {
					t.Errorf("%s:\n%s\nwant:\n%s", analyzertest.ConfigName(configFor(host)), got, want)
				}
			}
		})
	}
}

var exportedHelper = regexp.MustCompile(`(\brooted\.)?\b[A-Z]\w*(In|Below)Root\b`)

// declarations returns the sorted declarations of a module, helpers included, as if all were in one package.
func declarations(t *testing.T, module analyzertest.Files) string {
	var texts []string
	for name, text := range module {
		if !strings.HasSuffix(name, ".go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			source := text[decl.Pos()-file.FileStart : decl.End()-file.FileStart]
			if gen, ok := decl.(*ast.GenDecl); ok && gen.Tok == token.IMPORT {
				continue
			}
			source = exportedHelper.ReplaceAllStringFunc(source, func(name string) string {
				return helpers.Style{Family: "Root"}.Spell(helpers.Name(strings.TrimPrefix(name, "rooted.")))
			})
			texts = append(texts, source)
		}
	}
	slices.Sort(texts)
	return strings.Join(texts, "\n")
}

// A file as people save it gets the same fix as a clean one, and keeps its own ways.
func TestFilesAsSaved(t *testing.T) {
	const licence = "// Copyright 2020 The Example Authors.\n// Licensed under the MIT licence.\n\n"
	ways := map[string]func(string) string{
		"CRLF":         func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":          func(text string) string { return "\ufeff" + text },
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"licence":      func(text string) string { return licence + text },
	}
	for _, f := range readForms(t) {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			for _, host := range []rewrite.Host{rewrite.Batch, rewrite.Editor} {
				clean := fix(t, f.module, configFor(host))
				for name, text := range clean.ChangedFrom(f.module) {
					if formatted, err := format.Source([]byte(text)); err != nil || string(formatted) != text {
						t.Errorf("%s is not gofmt-clean:\n%s", name, text)
					}
				}
				for way, save := range ways {
					if got, want := fix(t, saved(f.module, save), configFor(host)), saved(clean, save); !maps.Equal(got, want) {
						t.Errorf("%s: got\n%q\nwant\n%q", way, got.ChangedFrom(want), want.ChangedFrom(got))
					}
				}
			}
			module := saved(saved(f.module, ways["licence"]), ways["BOM and CRLF"])
			if text, ok := fix(t, module, configFor(rewrite.Command))["rooted.go"]; ok && !strings.HasPrefix(strings.ReplaceAll(text, "\r", ""), licence+"package ") {
				t.Errorf("the new file lacks its neighbours' licence:\n%q", text)
			}
		})
	}
}

func saved(module analyzertest.Files, save func(string) string) analyzertest.Files {
	module = maps.Clone(module)
	for name, text := range module {
		if strings.HasSuffix(name, ".go") {
			module[name] = save(text)
		}
	}
	return module
}
