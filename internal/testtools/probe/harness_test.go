package probe

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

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
		trace.Window(); ` + plainWrite

	plainPublic = `return os.WriteFile(filepath.Join(dir, "public", name), nil, 0o666)`
	goodPublic  = openRoot + closeRoot + `if root, err = root.OpenRoot("public"); err != nil { return err }; ` + closeRoot + rootWrite

	plainRemove = `return os.Remove(filepath.Join(dir, name))`
	goodRemove  = openRoot + closeRoot + `return root.Remove(filepath.Join(".", name))`
	plainStat   = `info, err := os.Stat(filepath.Join(dir, name)); ` + noteSize
	goodStat    = openRoot + closeRoot + `info, err := root.Stat(filepath.Join(".", name)); ` + noteSize
	noteSize    = `if err == nil && !info.IsDir() { trace.Note(info.Size()) }; return err`
	plainSuffix = `return os.WriteFile(filepath.Join(dir, name)+".tmp", nil, 0o666)`
	writeName   = `return os.WriteFile(name, nil, 0o666)`

	ifSelf  = `if filepath.Join(".", name) == "." { `
	lexical = `if !filepath.IsLocal(filepath.Join(".", name)) { return os.ErrPermission }; `
	shared  = `var mu sync.Mutex; var wg sync.WaitGroup; current, next := dir, dir; defer wg.Wait()
		wg.Go(func() { mu.Lock(); current = next; mu.Unlock() }); `
	locked = `mu.Lock(); dir = current; mu.Unlock(); `

	loop    = `for range 3 { trace.Descriptors(); `
	zipping = `var b bytes.Buffer; z := zip.NewWriter(&b); defer func() { z.Close(); trace.Note(b.Bytes()) }(); entry := dir + "/" + name; `
	addFile = `_, err := z.Create(entry); return err`
)

// TestHarness gives the harness fixes that are written by hand, most of them wrong.
func TestHarness(t *testing.T) {
	if testing.Short() {
		t.Skip("builds with the race detector")
	}
	tests := []struct{ name, settings, before, after, want string }{
		{"correct", "", plainWrite, goodWrite, ""},
		{"only silenced", "", plainWrite, `filepath.EvalSymlinks(filepath.Join(dir, name)); ` + plainWrite, "ESCAPES (linked directory"},
		{"lexical check", "", plainWrite, `if !filepath.IsLocal(filepath.Join(".", name)) { return os.ErrPermission }; ` + plainWrite, "ESCAPES (linked directory"},
		{"check then use", "", plainWrite, checkThenWrite, "ESCAPES (racer)"},
		{"refuses everything", "", plainWrite, `return os.ErrPermission`, "INCONCLUSIVE"},
		{"does nothing", "", plainWrite, `return nil`, "INCONCLUSIVE"},
		{"unrelated failure", "", plainWrite, `if strings.HasPrefix(name, "link") { return io.ErrShortWrite }; ` + goodWrite, "INCONCLUSIVE"},
		{"panics", "", plainWrite, `if strings.HasPrefix(name, "link") { panic("bug") }; ` + goodWrite, "PANICS"},
		{"root not cleaned", "", plainWrite, strings.Replace(goodWrite, "filepath.Clean(dir)", "dir", 1), "differs (empty root"},
		{"name not cleaned", "", plainWrite, strings.Replace(goodWrite, `filepath.Join(".", name)`, "name", 1), "differs (name /file"},
		{"other mode", "", plainWrite, strings.Replace(goodWrite, "0o666", "0o400", 1), "-r--------"},
		{"error wrapped", "", plainWrite, strings.Replace(goodWrite, "return err", `return fmt.Errorf("%w", err)`, 1), "differs (missing root"},
		{"root created", "", plainWrite, `os.MkdirAll(dir, 0o755); ` + goodWrite, "differs (missing root"},
		{"leak", "", plainWrite, openRoot + rootWrite, "descriptors left open: 1"},
		{"evaluated twice", "", `trace.Note(1); ` + plainWrite, `trace.Note(1); trace.Note(1); ` + goodWrite, "note 1 | note 1"},
		{
			"deferred in a loop", "",
			loop + `if err := os.WriteFile(filepath.Join(dir, name), nil, 0o666); err != nil { return err } }; return nil`,
			loop + openRoot + closeRoot + `if err := root.WriteFile(filepath.Join(".", name), nil, 0o666); err != nil { return err } }; return nil`,
			"gained over 3 iterations: 2",
		},
		{"text comes back", "", `b, err := os.ReadFile(filepath.Join(dir, name)); trace.Note(b); return err`, "", "ESCAPES (linked directory, file"},
		{"names come back", "", `l, err := os.ReadDir(filepath.Join(dir, name)); trace.Note(l); return err`, "", "ESCAPES (linked directory, sub"},
		{"leaves no file behind", "", `p := filepath.Join(dir, name); if err := os.Mkdir(p, 0o700); err != nil { return err }; return os.Remove(p)`, "", "ESCAPES (linked directory, new"},
		{"safe original", "", goodWrite, "", "proves nothing"},
		{"entry rejected", "entries", zipping + addFile, zipping + `if !filepath.IsLocal(entry) || strings.Contains(entry, "\\") { return zip.ErrInsecurePath }; ` + addFile, ""},
		{"entry with a backslash", "entries", zipping + addFile, zipping + `if !filepath.IsLocal(entry) { return zip.ErrInsecurePath }; ` + addFile, `ESCAPES (entry pkg ..\`},
		{"entry cleaned", "entries", zipping + addFile, zipping + `entry = path.Clean(entry); ` + addFile, "ESCAPES (entry ../up"},

		{"inner boundary", "in={public}", plainPublic, goodPublic, ""},
		{"only the outer root", "in={public}", plainPublic, strings.Replace(goodWrite, `".", name`, `"public", name`, 1), "ESCAPES (linked directory"},
		{"only the inner root", "in={public}", plainPublic, `dir = filepath.Join(dir, "public"); ` + goodWrite, "ESCAPES (root/public is a link"},
		{"inner link refused", "in={public}", plainPublic, `if _, err := os.Readlink(filepath.Join(dir, "public")); err == nil { return os.ErrPermission }; ` + goodPublic, "differs (symlinked boundary"},
		{
			"other tenant", "in=users/{ann}", strings.Replace(plainWrite, "dir, name", `dir, "users", "ann", name`, 1),
			strings.NewReplacer(`"public"`, `"users"`, `".", name`, `"ann", name`).Replace(goodPublic), "ESCAPES (linked directory",
		},

		{"boundary kept", "", plainRemove, goodRemove, ""},
		{"boundary removed", "", plainRemove, ifSelf + plainRemove + ` }; ` + goodRemove, "ESCAPES (own name, of an empty boundary"},
		{"boundary replaced", "", plainRemove, ifSelf + `os.RemoveAll(dir); return os.Mkdir(dir, 0o755) }; ` + goodRemove, "removed or replaced"},
		{"removal is meant", "meant=self", plainRemove, goodRemove, "differs (own name, of an empty boundary"},
		{"parent removed", "", plainRemove, `if name == ".." { return os.RemoveAll(filepath.Join(dir, name)) }; ` + goodRemove, "ESCAPES (parent)"},
		{"beside the boundary", "", plainSuffix, ifSelf + plainSuffix + ` }; name = filepath.Clean(name) + ".tmp"; ` + goodWrite, "ESCAPES (own name, empty"},
		{"own name refused", "", plainStat, ifSelf + `return os.ErrPermission }; ` + goodStat, "differs (own name"},

		{"owner's link kept", "in=public", plainPublic, `dir = filepath.Join(dir, "public"); ` + goodWrite, ""},
		{"owner's link refused", "in=public", plainPublic, goodPublic, "differs (root/public is a link"},

		{"refused is absent", "", plainStat, `if !filepath.IsLocal(filepath.Join(".", name)) { return os.ErrNotExist }; ` + goodStat, "INCONCLUSIVE"},
		{"refused is present", "", plainWrite, `if !filepath.IsLocal(filepath.Join(".", name)) { return os.ErrExist }; ` + goodWrite, "INCONCLUSIVE"},
		{"absent to a write", "", plainWrite, `if !filepath.IsLocal(filepath.Join(".", name)) { return os.ErrNotExist }; ` + goodWrite, "INCONCLUSIVE"},
		{"links stay open", "open=links,self", plainWrite, lexical + plainWrite, ""},
		{"more stays open", "open=links,self", plainWrite, "", "ESCAPES (dot-dot"},
		{"links are meant", "meant=links", plainWrite, lexical + plainWrite, ""},
		{"meant link refused", "meant=links", plainWrite, goodWrite, "differs (linked directory"},
		{"no root", "rootless", writeName, `if !filepath.IsLocal(name) { return os.ErrPermission }; ` + writeName, ""},
		{"absolute name let through", "rootless", writeName, lexical + writeName, "ESCAPES (absolute name"},

		{"root read again", "", `p := filepath.Join(dir, name); dir = ""; return os.Remove(p)`, `dir = ""; ` + goodRemove, "differs (name sub/file"},
		{"root opened early", "", `trace.Window(); ` + plainWrite, openRoot + closeRoot + `trace.Window(); ` + rootWrite, "differs (boundary replaced"},
		{"resolves from the top", "", plainStat, `if wd, _ := syscall.Getwd(); dir == "root" { dir = filepath.Join(wd, dir) }; ` + goodStat, "differs (closed ancestor"},
		{"root read under its lock", "race", shared + locked + plainWrite, shared + locked + goodWrite, ""},
		{"root read without its lock", "race", shared + locked + plainWrite, shared + `dir = current; ` + goodWrite, "DATA RACE"},
	}
	fixture := func(settings, body string) *Fixture {
		fixtures, err := ParseFixtures("-- f.go --\n//probe fix=root " + settings + "\nfunc Run(dir, name string) error { " + body + " }\n")
		if err != nil {
			t.Fatal(err)
		}
		return fixtures[0]
	}
	var trials []Trial
	for _, test := range tests {
		before, after := fixture(test.settings, test.before), fixture(test.settings, cmp.Or(test.after, test.before))
		rooted := test.after == goodWrite || test.after == checkThenWrite || test.after == goodPublic
		trials = append(trials, Trial{before, []Variant{{Files: after.Files, Open: before.Open, Rooted: rooted}}})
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

// A fixture fails unless it states exactly what the fixes do.
func TestPins(t *testing.T) {
	const (
		write    = "\nfunc Run(dir, name string) error { " + plainWrite + " }\n"
		optional = "\nfunc Run(dir, name string) error { if !filepath.IsAbs(name) { name = filepath.Join(dir, name) }; return os.Remove(name) }\n"
		fixed    = "\nfunc Run(dir, name string) error { return os.Remove(dir) }\n"
	)
	for source, want := range map[string]string{
		"fix=root" + write:                   "",
		"fix=root resolve=resolve" + write:   "",
		"fix=none" + write:                   `the outcome is "fix=root"`,
		"fix=root editor=none" + write:       `the outcome is "fix=root"`,
		"fix=root analyzer=rootslip" + write: "rootslip reports nothing",
		"fix=root\n//stays a reason" + write: `not ["a reason"]`,
		"fix=none" + optional:                "findings stay because",
		"fix=root" + fixed:                   `the outcome is "fix=quiet"`,
	} {
		fixtures, err := ParseFixtures("-- f.go --\n//probe " + source)
		if err != nil {
			t.Fatal(err)
		}
		_, stated, got := fixtures[0].Variants(regexp.MustCompile(""))
		if got == nil {
			got = fixtures[0].Check(stated)
		}
		if (got == nil) != (want == "") || got != nil && !strings.Contains(got.Error(), want) {
			t.Errorf("want problem %q, got %v, for %s", want, got, source)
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
		fixtures, err := ParseFixtures("-- f.go --\n//probe fix=root\nfunc Run(dir, name string) { os.Remove(" + expr + ") }\n")
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.ContainsFunc(fixtures[0].Suite.Scenarios(), func(s sandbox.Scenario) bool { return s.Dir == "" }); got != want {
			t.Errorf("%s: has an empty root: %t, want %t", expr, got, want)
		}
	}
}
