package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

func TestEveryKeyHoweverTheFileIsSaved(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, FileName)
	text := "# ours\nenable = ['rootguard']\ndisable = [\n  # noisy\n  \"rootread\",\n]\nstrategy = 'root'\n\"level\"='high'\nbaseline = 'ci/known.json'\ntags = ['a', 'b']\nconfine = ['p.T.dir']\nexclude = []"
	want := &Settings{
		File: name, Analyzers: []string{rule.Write, rule.Slip, rule.Guard}, Strategy: rewrite.Root, Level: rule.High,
		Baseline: filepath.Join(dir, "ci", "known.json"), Tags: []string{"a", "b"}, Confine: []string{"p.T.dir"},
	}
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		if got, err := Parse(name, []byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", saved, got, err)
		}
	}
}

func TestFaultsHaveTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nlevle = 'high'":                 `f:2: unknown key "levle"`,
		"Level = 'high'":                   `f:1: unknown key "Level"`,
		"\n\n[rootfix]\nlevel = 'high'":    `f:3: unknown table "rootfix"`,
		"level.x = 'high'":                 `f:1: unknown key "level.x"`,
		"\nlevel = 'severe'":               `f:2: unknown level "severe"`,
		"\nlevel = high":                   `f:2: `,
		"\nlevel = 3":                      `f:2: level must be a string`,
		"level = 'low'\nlevel = 'high'":    `f:2: `,
		"strategy = ''":                    `f:1: strategy has an empty value`,
		"strategy = 'lexical'":             `f:1: unknown strategy`,
		"enable = 'rootguard'":             `f:1: enable must be a list`,
		"enable = [1]":                     `f:1: enable must be a list`,
		"enable = [\n'rootguard',\n'nil']": `f:3: unknown analyzer "nil"`,
		"exclude = ['a',\n'[']":            `f:2: exclude: "[" is not a valid pattern`,
		"exclude = ['../a']":               `f:1: exclude: "../a" is not a path below`,
		"exclude = ['./...']":              `f:1: exclude: "./..." is not a path below`,
		`exclude = ['a\b']`:                `f:1: exclude: "a\\b" has a backslash`,
		"exclude = ['!a']":                 `f:1: exclude: "!a" cannot be negated`,
		"tags = ['a,b']":                   `f:1: tags: "a,b" is not one tag`,
		"confine = ['a,b']":                `f:1: confine: "a,b" is not one root`,
		"\xff\xfel\x00":                    `f:1: the file is in UTF-16`,
		"\ndisable = ['rootread', 'rootwrite', 'rootslip']": `f:2: disable leaves no analyzer`,
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestExcludes(t *testing.T) {
	dir := t.TempDir()
	s, err := Parse(filepath.Join(dir, FileName), []byte(`exclude = ["*_gen.go", "mocks/", "./tools/...", "/top", "a/**/old.go"]`))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		"x_gen.go": true, "p/x_gen.go": true, "../x_gen.go": false, "gen.go": false,
		"p/mocks/q/m.go": true, "mocks.go": false,
		"tools/t/t.go": true, "p/tools/t.go": false, "toolset/t.go": false,
		"top/t.go": true, "p/top/t.go": false,
		"a/old.go": true, "a/b/c/old.go": true, "b/a/old.go": false,
	} {
		if got := s.Excludes(filepath.Join(dir, name)); got != want {
			t.Errorf("%s: excluded: %v", name, got)
		}
	}
}

func TestFindPrefersTheModuleToTheWorkspace(t *testing.T) {
	dir := t.TempDir()
	tree := fstest.MapFS{}
	for _, name := range []string{"go.work", FileName, "a/go.mod", "a/" + FileName, "a/p/" + FileName, "b/go.mod"} {
		tree[name] = new(fstest.MapFile)
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ gowork, from, want string }{
		{"", "a/p", filepath.Join(dir, "a", FileName)},
		{"", "b", filepath.Join(dir, FileName)},
		{"", ".", filepath.Join(dir, FileName)},
		{"off", "b", ""},
	} {
		t.Setenv("GOWORK", c.gowork)
		if s, err := Find(filepath.Join(dir, c.from)); err != nil || s.File != c.want {
			t.Errorf("%+v: got %+v, %v", c, s, err)
		}
	}
}
