package fixes_test

import (
	"cmp"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

var update = flag.Bool("update", false, "rewrite the expected text of the forms")

// A form is an archive of testdata/forms: a module, and under want/ the files that rootfix -fix changes.
// If its go.mod is older than Go 1.25, upgraded/ has what a second run changes once the go line is raised.
type form struct {
	name    string
	archive *txtar.Archive
	module  analyzertest.Files
}

func readForms(t *testing.T) (forms []form) {
	archives, err := analyzertest.Read(os.DirFS("testdata/forms"))
	if err != nil || len(archives) == 0 {
		t.Fatalf("got %d forms and error %v", len(archives), err)
	}
	for _, name := range archives.Names() {
		f := form{name, txtar.Parse([]byte(archives[name])), analyzertest.Files{}}
		f.archive.Files = slices.DeleteFunc(f.archive.Files, func(file txtar.File) bool {
			return strings.HasPrefix(file.Name, "want/") || strings.HasPrefix(file.Name, "upgraded/")
		})
		for _, file := range f.archive.Files {
			f.module[file.Name] = string(file.Data)
		}
		forms = append(forms, f)
	}
	return forms
}

func configFor(host rewrite.Host) driver.Config {
	return driver.Config{Analyzers: rule.Defaults(), Strategy: rewrite.Auto, Host: host}
}

// fix checks the static promises, and returns the module as a user of the host would leave it.
func fix(t *testing.T, module analyzertest.Files, cfg driver.Config) analyzertest.Files {
	t.Helper()
	p, err := analyzertest.Load(module)
	if err != nil {
		t.Fatal(err)
	}
	findings, err := p.Verify(cfg)
	if err == nil && cfg.Host.Can().Alternatives {
		p, err = p.FixOneByOne(cfg)
	} else if err == nil {
		p, err = p.Fix(findings...)
	}
	if err != nil {
		t.Fatalf("%s: %v", analyzertest.ConfigName(cfg), err)
	}
	return p.Files
}

var funcName = regexp.MustCompile(`(?m)^func \w+`)

// TestForms shows how each form reads. The probes prove what it does.
func TestForms(t *testing.T) {
	testdata, err := os.OpenRoot("testdata/forms")
	if err != nil {
		t.Fatal(err)
	}
	defer testdata.Close()
	for _, f := range readForms(t) {
		t.Run(f.name, func(t *testing.T) {
			record := func(folder string, before analyzertest.Files) analyzertest.Files {
				after := fix(t, before, configFor(rewrite.Command))
				changed := after.ChangedFrom(before)
				if len(changed) == 0 {
					t.Fatalf("nothing changes for %s", folder)
				}
				for _, name := range changed.Names() {
					text := changed[name]
					if name == "rooted.go" { // only which helpers it has
						text = strings.Join(funcName.FindAllString(text, -1), "\n") + "\n"
					}
					f.archive.Files = append(f.archive.Files, txtar.File{Name: folder + name, Data: []byte(text)})
				}
				return after
			}
			if fixed := record("want/", f.module); f.module["go.mod"] != "" {
				record("upgraded/", fixed.WithGo("1.25"))
			}
			got := txtar.Format(f.archive)
			if *update {
				err = testdata.WriteFile(f.name, got, 0o644)
			}
			if want, readErr := testdata.ReadFile(f.name); cmp.Or(err, readErr) != nil || string(got) != string(want) {
				t.Errorf("the text differs (error %v); if this is right, run with -update:\n%s", cmp.Or(err, readErr), got)
			}
		})
	}
}
