package fixes_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/fixes"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

// TestReasons requires that something gives each reason. That is the file of its name
// in testdata/reasons.txtar, or for what no source text can cause, a function of staged.
func TestReasons(t *testing.T) {
	text, err := os.ReadFile("testdata/reasons.txtar")
	if err != nil {
		t.Fatal(err)
	}
	archive, reasons := analyzertest.Parse(string(text)), declaredReasons(t)
	for _, file := range archive.Names() {
		if name, _, _ := strings.Cut(strings.TrimSuffix(file, ".go"), "/"); reasons[name] == "" {
			t.Errorf("%s is about no reason", file)
		}
	}
	for name, sentence := range reasons {
		t.Run(name, func(t *testing.T) {
			var got []string
			if stage := staged[name]; stage != nil {
				got = stage(t)
			} else if archive[name+".go"] != "" {
				module, cfg := exampleOf(t, archive, name)
				got = reasonsOf(t, module, cfg)
			}
			if !slices.Contains(got, sentence) {
				t.Errorf("want %q, got %q", sentence, got)
			}
		})
	}
}

// TestDeclines holds further shapes whose fix would be wrong.
func TestDeclines(t *testing.T) {
	for name, test := range map[string]struct{ source, want string }{
		"the base of a path may be a dot": {`//with verdicts
func Find(to, src string) ([]os.DirEntry, error) { return os.ReadDir(filepath.Join(to, filepath.Base(src))) }`, `".." may be meant`},
		"a deferred call needs what comes later": {`type count int

func (c *count) done() { _ = 1 / *c }

func Shrink(dir, name string) error {
	var c count
	defer c.done()
	os.Chdir(filepath.Join(dir, name))
	c++
	return nil
}`, "no check fits"},
		"a literal closes a file": {`func Shrink(f *os.File, dir, name string) error {
	clean := func() { f.Close() }
	p := filepath.Join(dir, name)
	if os.Truncate(p, 0) != nil {
		clean()
		return fs.ErrInvalid
	}
	clean()
	return nil
}`, "an early return would skip"},
		"a callee builds the name through a pointer": {`//with verdicts
var prefix = new(string)

func locate(dir, name string) string { return filepath.Join(dir, strings.TrimPrefix(name, *prefix)) }

func Load(dir, name string) ([]byte, error) {
	return os.ReadFile(locate(dir, name))
}`, "the name cannot be tested here"},
	} {
		t.Run(name, func(t *testing.T) {
			module, cfg := exampleOf(t, analyzertest.Files{"case.go": test.source}, "case")
			got := reasonsOf(t, module, cfg)
			if !slices.ContainsFunc(got, func(reason string) bool { return strings.HasPrefix(reason, test.want) }) {
				t.Errorf("want %q, got %q", test.want, got)
			}
		})
	}
}

func declaredReasons(t *testing.T) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), "internal/reason/reason.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	reasons := map[string]string{}
	for n := range ast.Preorder(file) {
		if spec, ok := n.(*ast.ValueSpec); ok {
			if reasons[spec.Names[0].Name], err = strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value); err != nil {
				t.Fatal(err)
			}
		}
	}
	return reasons
}

// exampleOf returns the module of NAME.go and NAME/*. A first line "//with SETTING ..." changes how it is fixed.
func exampleOf(t *testing.T, archive analyzertest.Files, name string) (analyzertest.Files, driver.Config) {
	module, cfg, source := analyzertest.Files{}, confining(rewrite.Batch), archive[name+".go"]
	if rest, ok := strings.CutPrefix(source, "//with "); ok {
		var settings string
		settings, source, _ = strings.Cut(rest, "\n")
		for setting := range strings.FieldsSeq(settings) {
			switch version, isVersion := strings.CutPrefix(setting, "go"); {
			case isVersion:
				module = module.WithGo(version)
			case setting == "verdicts":
				cfg.Confine = nil
			case setting == "single-file":
				cfg.Host = rewrite.SingleFile
			case setting == "any-analyzer":
				cfg.Analyzers = nil
			default:
				t.Fatalf("unknown setting %q", setting)
			}
		}
	}
	module["m.go"] = analyzertest.Complete(source, nil)
	for file, source := range archive {
		if file, ok := strings.CutPrefix(file, name+"/"); ok {
			module[file] = analyzertest.Complete(source, nil)
		}
	}
	return module, cfg
}

func confining(host rewrite.Host) driver.Config {
	cfg := configFor(host)
	cfg.Confine = []string{roots.All}
	return cfg
}

// reasonsOf accepts code that does not compile, which some reasons are about.
func reasonsOf(t *testing.T, module analyzertest.Files, cfg driver.Config) []string {
	p, err := analyzertest.Load(module)
	if err != nil {
		t.Log(err)
	}
	return reasonsIn(t, p, cfg)
}

func reasonsIn(t *testing.T, p *analyzertest.Program, cfg driver.Config) (reasons []string) {
	findings, err := p.Check(cfg)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range findings {
		reasons = append(reasons, f.NoFix)
		for _, fix := range f.Fixes {
			reasons = append(reasons, fix.Remains, fix.NotRoot)
		}
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}

var drop = analyzertest.Complete("func Drop(dir, name string) { os.Remove(filepath.Join(dir, name)) }", nil)

func load(t *testing.T, module analyzertest.Files) *analyzertest.Program {
	p, err := analyzertest.Load(module)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

var staged = map[string]func(*testing.T) []string{
	"Unreadable": func(t *testing.T) []string {
		p := load(t, analyzertest.Files{"m.go": drop})
		p.Files["m.go"] = "package m\n"
		return reasonsIn(t, p, confining(rewrite.Batch))
	},
	"Symlink": func(t *testing.T) []string {
		t.Chdir(t.TempDir())
		if err := os.Symlink(filepath.Join("..", "m.go"), "m.go"); err != nil {
			t.Fatal(err)
		}
		return reasonsOf(t, analyzertest.Files{"m.go": drop}, confining(rewrite.Batch))
	},
	"EditedHelper": func(t *testing.T) []string {
		module := fix(t, analyzertest.Files{"m.go": drop}, confining(rewrite.Command))
		module["rooted.go"] = strings.ReplaceAll(module["rooted.go"], "escapes from parent", "leads out")
		module["more.go"] = analyzertest.Complete("func Erase(dir, user, name string) { os.Remove(filepath.Join(dir, user, name)) }", nil)
		return reasonsOf(t, module, confining(rewrite.Command))
	},
	"TooMany": func(t *testing.T) []string {
		source := fmt.Sprintf("func Drop(dir, name string) {\np := filepath.Join(dir, name)\n%s}", strings.Repeat("os.Remove(p)\n", 70))
		return reasonsOf(t, analyzertest.Files{"m.go": analyzertest.Complete(source, nil)}, confining(rewrite.Editor))
	},
	// A panic while planning is contained: here a target that has no argument causes it.
	"Failed": func(t *testing.T) (reasons []string) {
		_, err := load(t, analyzertest.Files{"m.go": drop}).Run(&analysis.Analyzer{
			Name: "broken", Doc: "plan a broken target", Requires: []*analysis.Analyzer{model.Analyzer},
			Run: func(pass *analysis.Pass) (any, error) {
				pkg := pass.ResultOf[model.Analyzer].(*model.Package)
				site := *pkg.Sites[0]
				site.Arg = nil
				outcomes, failures := fixes.Plan(pass, pkg, []rewrite.Target{{Site: &site, Verdict: rule.Confine}}, rewrite.Options{})
				if len(failures) != 1 {
					t.Errorf("got failures %v, want one", failures)
				}
				reasons = append(reasons, outcomes[&site].NoFix)
				return nil, nil
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		return reasons
	},
}
