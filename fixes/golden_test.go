package fixes_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

var update = flag.Bool("update", false, "rewrite the expected files")

// TestGolden pins how the fixes read; internal/testtools/probe proves what they do.
// An archive holds a module, then "fixed/NAME" for each file that changes, and "declined"
// for the findings with no fix or a lesser one. Of a new file, only the declared names are kept.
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
	goVersion, cfg := parseSettings(t, string(archive.Comment))
	out, files := &txtar.Archive{Comment: archive.Comment}, analyzertest.Files{}
	for _, f := range archive.Files {
		if !strings.HasPrefix(f.Name, "fixed/") && f.Name != "declined" {
			out.Files, files[f.Name] = append(out.Files, f), string(f.Data)
		}
	}
	program, err := analyzertest.Load(files.WithGo(goVersion))
	if err != nil {
		t.Fatal(err)
	}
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
		text := changed[name]
		if _, existed := files[name]; !existed {
			text = strings.Join(declaration.FindAllString(text, -1), "\n") + "\n"
		}
		out.Files = append(out.Files, txtar.File{Name: "fixed/" + name, Data: []byte(text)})
	}
	var declined string
	for _, f := range findings {
		if reason, ok := strings.CutPrefix(f.Message(), f.Problem+"; "); ok {
			declined += f.Function + ": " + reason + "\n"
		}
	}
	if declined != "" {
		out.Files = append(out.Files, txtar.File{Name: "declined", Data: []byte(declined)})
	}
	return out
}

var declaration = regexp.MustCompile(`(?m)^(func (\(.*?\) )?|type |var )\w+`)

var (
	hosts    = map[string]rewrite.Host{"command": rewrite.Command, "batch": rewrite.Batch, "single-file": rewrite.SingleFile, "editor": rewrite.Editor}
	backends = map[string]catalog.Backend{"root": catalog.OnRoot, "resolve": catalog.OnResolve, "oldgo": catalog.OnOldGo}
)

// parseSettings reads go=, strategy=, host= and enable= from some words. With enable=any the host does not say.
func parseSettings(t *testing.T, words string) (goVersion string, cfg check.Config) {
	settings := map[string]string{"go": "1.25", "strategy": "auto", "host": "command"}
	for _, word := range strings.Fields(words) {
		if key, value, ok := strings.Cut(word, "="); ok {
			settings[key] = value
		}
	}
	cfg = check.Config{Strategy: rewrite.Strategy(settings["strategy"]), Host: hosts[settings["host"]]}
	if settings["enable"] != "any" {
		var err error
		if cfg.Analyzers, err = rule.Select(strings.Fields(settings["enable"]), nil); err != nil {
			t.Fatal(err)
		}
	}
	return settings["go"], cfg
}
