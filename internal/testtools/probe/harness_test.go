package probe

import (
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/probe/sandbox"
)

const (
	plainWrite = `return os.WriteFile(filepath.Join(dir, name), nil, 0o666)`
	openRoot   = `root, err := os.OpenRoot(filepath.Clean(dir)); if err != nil { return err }; `
	closeRoot  = `defer root.Close(); `
	rootWrite  = `return root.WriteFile(filepath.Join(".", name), nil, 0o666)`
	goodWrite  = openRoot + closeRoot + rootWrite

	checkThenWrite = openRoot + closeRoot + `
		if _, err := root.Stat(filepath.Join(".", name)); err != nil && !os.IsNotExist(err) { return err }
		time.Sleep(time.Millisecond); ` + plainWrite

	loop    = `for range 3 { trace.Descriptors(); `
	zipping = `var b bytes.Buffer; z := zip.NewWriter(&b); defer func() { z.Close(); trace.Note(b.Bytes()) }(); entry := dir + "/" + name; `
	addFile = `_, err := z.Create(entry); return err`
)

// TestHarness gives the harness fixes that are written by hand, most of them wrong.
func TestHarness(t *testing.T) {
	tests := []struct{ name, before, after, want string }{
		{"correct", plainWrite, goodWrite, ""},
		{"only silenced", plainWrite, `filepath.EvalSymlinks(filepath.Join(dir, name)); ` + plainWrite, "ESCAPES (linked directory"},
		{"lexical check", plainWrite, `if !filepath.IsLocal(filepath.Join(".", name)) { return os.ErrPermission }; ` + plainWrite, "ESCAPES (linked directory"},
		{"check then use", plainWrite, checkThenWrite, "ESCAPES (racer)"},
		{"refuses everything", plainWrite, `return os.ErrPermission`, "INCONCLUSIVE"},
		{"does nothing", plainWrite, `return nil`, "INCONCLUSIVE"},
		{"unrelated failure", plainWrite, `if strings.HasPrefix(name, "link") { return io.ErrShortWrite }; ` + goodWrite, "INCONCLUSIVE"},
		{"panics", plainWrite, `if strings.HasPrefix(name, "link") { panic("bug") }; ` + goodWrite, "INCONCLUSIVE"},
		{"root not cleaned", plainWrite, strings.Replace(goodWrite, "filepath.Clean(dir)", "dir", 1), "differs (empty root"},
		{"name not cleaned", plainWrite, strings.Replace(goodWrite, `filepath.Join(".", name)`, "name", 1), "differs (name /file"},
		{"other mode", plainWrite, strings.Replace(goodWrite, "0o666", "0o400", 1), "-r--------"},
		{"error wrapped", plainWrite, strings.Replace(goodWrite, "return err", `return fmt.Errorf("%w", err)`, 1), "differs (missing root"},
		{"root created", plainWrite, `os.MkdirAll(dir, 0o755); ` + goodWrite, "differs (missing root"},
		{"leak", plainWrite, openRoot + rootWrite, "descriptors left open: 1"},
		{"evaluated twice", `trace.Note(1); ` + plainWrite, `trace.Note(1); trace.Note(1); ` + goodWrite, "note 1 | note 1"},
		{
			"deferred in a loop",
			loop + `if err := os.WriteFile(filepath.Join(dir, name), nil, 0o666); err != nil { return err } }; return nil`,
			loop + openRoot + closeRoot + `if err := root.WriteFile(filepath.Join(".", name), nil, 0o666); err != nil { return err } }; return nil`,
			"gained over 3 iterations: 2",
		},
		{"text comes back", `b, err := os.ReadFile(filepath.Join(dir, name)); trace.Note(b); return err`, "", "ESCAPES (linked directory, file"},
		{"names come back", `l, err := os.ReadDir(filepath.Join(dir, name)); trace.Note(l); return err`, "", "ESCAPES (linked directory, sub"},
		{"leaves no file behind", `p := filepath.Join(dir, name); if err := os.Mkdir(p, 0o700); err != nil { return err }; return os.Remove(p)`, "", "ESCAPES (linked directory, new"},
		{"safe original", goodWrite, "", "proves nothing"},
		{"entry rejected", zipping + addFile, zipping + `if !filepath.IsLocal(entry) { return zip.ErrInsecurePath }; ` + addFile, ""},
		{"entry cleaned", zipping + addFile, zipping + `entry = path.Clean(entry); ` + addFile, "ESCAPES (entry ../up"},
	}
	fixture := func(body string) *Fixture {
		settings := "root=1.25 resolve=always"
		if strings.HasPrefix(body, zipping) {
			settings = "entries"
		}
		fixtures, err := ParseFixtures("-- f.go --\n//probe " + settings + "\nfunc Run(dir, name string) error { " + body + " }\n")
		if err != nil {
			t.Fatal(err)
		}
		return fixtures[0]
	}
	var trials []Trial
	for _, test := range tests {
		before := fixture(test.before)
		after := before
		if test.after != "" {
			after = fixture(test.after)
		}
		rooted := test.after == goodWrite || test.after == checkThenWrite
		trials = append(trials, Trial{before, []Variant{{Files: after.Files, Complete: true, Rooted: rooted}}})
	}
	problems, err := Run(t.Context(), t.TempDir(), trials)
	if err != nil {
		t.Fatal(err)
	}
	for i, test := range tests {
		if got := problems[i]; (got == nil) != (test.want == "") || got != nil && !strings.Contains(got.Error(), test.want) {
			t.Errorf("%s: want problem %q, got: %v", test.name, test.want, got)
		}
	}
}

func TestAllowedFixes(t *testing.T) {
	type fixes = []rewrite.Strategy
	for _, test := range []struct {
		root, resolve, goVersion string
		strategy                 rewrite.Strategy
		want                     fixes
	}{
		{"1.25", Always, "1.25", rewrite.Auto, fixes{rewrite.Root}},
		{"1.25", Always, "1.24", rewrite.Auto, fixes{rewrite.Root, rewrite.Resolve}},
		{"1.24", Always, "1.23", rewrite.Root, fixes{""}},
		{"1.24", Always, "1.25", rewrite.Resolve, fixes{rewrite.Resolve}},
		{Never, Optional, "1.25", rewrite.Auto, fixes{rewrite.Resolve, ""}},
		{Never, Never, "1.25", rewrite.Auto, fixes{""}},
	} {
		f := Fixture{Root: test.root, Resolve: test.resolve}
		if got := f.allowed(setup{goVersion: test.goVersion, strategy: test.strategy}); !slices.Equal(got, test.want) {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

// With an empty root, these paths would lead out of the sandbox.
func TestConcatenationNeverGetsAnEmptyRoot(t *testing.T) {
	for expr, want := range map[string]bool{
		`filepath.Join(dir, name)`:              true,
		`dir + "/" + name`:                      false,
		`fmt.Sprintf("%s/%s", dir, name)`:       false,
		`dir + string(os.PathSeparator) + name`: false,
	} {
		fixtures, err := ParseFixtures("-- f.go --\n//probe root=1.24 resolve=always\nfunc Run(dir, name string) { os.Remove(" + expr + ") }\n")
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.ContainsFunc(fixtures[0].Suite.Scenarios(), func(s sandbox.Scenario) bool { return s.Dir == "" }); got != want {
			t.Errorf("%s: has an empty root: %t, want %t", expr, got, want)
		}
	}
}
