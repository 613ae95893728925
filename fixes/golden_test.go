package fixes_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

var update = flag.Bool("update", false, "rewrite the expected files")

// TestGolden pins how the fixes read; internal/testtools/probe proves what they do.
// An archive holds a module, then "fixed/NAME" for each file that changes and
// "declined" for the findings without a fix. Its comment may set go=, strategy= and enable=.
func TestGolden(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			got := txtar.Format(fixed(t, archive))
			if *update {
				err = os.WriteFile(name, got, 0o644)
			} else if want := txtar.Format(archive); string(got) != string(want) {
				t.Errorf("the result differs; run with -update to see how:\n%s", got)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func fixed(t *testing.T, archive *txtar.Archive) *txtar.Archive {
	settings := map[string]string{"go": "1.25", "strategy": "auto"}
	for _, word := range strings.Fields(string(archive.Comment)) {
		if key, value, ok := strings.Cut(word, "="); ok {
			settings[key] = value
		}
	}
	out, files := &txtar.Archive{Comment: archive.Comment}, analyzertest.Files{}
	for _, f := range archive.Files {
		if !strings.HasPrefix(f.Name, "fixed/") && f.Name != "declined" {
			out.Files, files[f.Name] = append(out.Files, f), string(f.Data)
		}
	}
	program, err := analyzertest.Load(files.WithGo(settings["go"]))
	if err != nil {
		t.Fatal(err)
	}
	enabled, err := rule.Select(strings.Fields(settings["enable"]), nil)
	if err != nil {
		t.Fatal(err)
	}
	cfg := check.Config{Analyzers: enabled, Strategy: rewrite.Strategy(settings["strategy"])}
	for _, other := range analyzertest.Configs() {
		if _, err := program.Verify(other); err != nil {
			t.Errorf("%s: %v", analyzertest.ConfigName(other), err)
		}
	}
	findings, err := program.Verify(cfg)
	if err != nil {
		t.Fatal(err)
	}
	result, err := program.Fix(findings...)
	if err != nil {
		t.Fatal(err)
	}
	changed := result.Files.ChangedFrom(program.Files)
	for _, name := range changed.Names() {
		out.Files = append(out.Files, txtar.File{Name: "fixed/" + name, Data: []byte(changed[name])})
	}
	var declined string
	for _, f := range findings {
		if f.NoFix != "" {
			declined += f.Function + ": " + f.NoFix + "\n"
		}
	}
	if declined != "" {
		out.Files = append(out.Files, txtar.File{Name: "declined", Data: []byte(declined)})
	}
	return out
}
