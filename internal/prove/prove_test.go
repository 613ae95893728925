//go:build linux

package prove

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/prove/harness"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A fixture is a module whose findings and fixes are written by hand, so that neither the analysis nor the planner is tested here.
type fixture struct {
	cfg     Config
	fixed   map[string][]byte
	targets []Target
	want    []string
}

func loadFixture(t *testing.T, name string) *fixture {
	t.Helper()
	if testing.Short() {
		t.Skip("it builds test binaries")
	}
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	f := &fixture{cfg: Config{Load: load.Config{Dir: dir}}, fixed: map[string][]byte{}}
	for _, file := range archive.Files {
		if rest, ok := strings.CutPrefix(file.Name, "fixed/"); ok {
			f.fixed[filepath.Join(dir, rest)] = file.Data
			continue
		}
		write(t, filepath.Join(dir, file.Name), file.Data)
		if strings.HasSuffix(file.Name, ".go") {
			f.addTargets(t, filepath.Join(dir, file.Name), path.Join("example.com", name, path.Dir(file.Name)))
		}
	}
	for _, target := range f.targets {
		if len(f.fixed) > 0 {
			target.Finding.Fixes = []rewrite.Fix{{Strategy: rewrite.Root}}
		}
	}
	return f
}

func write(t *testing.T, name string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) addTargets(t *testing.T, name, pkg string) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	comments := map[token.Pos]string{}
	for _, group := range file.Comments {
		if text, ok := strings.CutPrefix(group.List[0].Text, "/* "); ok {
			comments[group.End()+1] = strings.TrimSuffix(text, " */")
		}
	}
	for n := range ast.Preorder(file) {
		if want, ok := comments[n.Pos()]; ok {
			delete(comments, n.Pos())
			f.want = append(f.want, want)
			f.targets = append(f.targets, Target{&scan.Finding{Finding: new(driver.Finding)}, pkg, fset.Position(n.Pos()), fset.Position(n.End())})
		}
	}
}

func (f *fixture) prove(t *testing.T) []Proof {
	t.Helper()
	proofs, err := Run(t.Context(), f.cfg, f.targets, f.fixed)
	if err != nil || len(proofs) == 0 {
		t.Fatalf("%d proofs, %v", len(proofs), err)
	}
	for i, p := range proofs {
		if pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(f.want[i]), `\*`, ".*"); !regexp.MustCompile(pattern).MatchString(p.String()) {
			t.Errorf("line %d:\n got %s\nwant %s", p.Start.Line, p, f.want[i])
		}
	}
	return proofs
}

func TestEachWayIsDrivenAndKeptAsATest(t *testing.T) {
	f := loadFixture(t, "ways")
	proofs := f.prove(t)
	for _, p := range proofs {
		if fault := p.Fault(); fault != "" {
			t.Errorf("line %d: a right fix is left out: %s", p.Start.Line, fault)
		}
	}

	files, err := Tests(t.Context(), f.cfg, proofs, f.fixed)
	if err != nil {
		t.Fatal(err)
	}
	tests := 0
	for _, file := range files {
		tests += file.Tests
		write(t, file.Name, file.New)
	}
	// Query would also remove a file of the machine, and so gets none.
	if tests != len(proofs)-1 {
		t.Errorf("%d tests for %d proofs", tests, len(proofs))
	}
	if again, err := Tests(t.Context(), f.cfg, proofs, f.fixed); len(again) > 0 || err != nil {
		t.Errorf("a second run writes %d files, %v", len(again), err)
	}

	write(t, filepath.Join(f.cfg.Load.Dir, "a_test.go"), []byte("package ways\n"))
	if out := goTest(f); strings.Count(out, "--- FAIL") != tests || strings.Count(out, harness.Complaint) != tests {
		t.Errorf("not every test fails before the fix:\n%s", out)
	}
	for name, source := range maps.All(f.fixed) {
		write(t, name, source)
	}
	if out := goTest(f); strings.Count(out, "--- PASS") != tests {
		t.Errorf("not every test passes after the fix:\n%s", out)
	}
}

func goTest(f *fixture) string {
	cmd := exec.Command("go", "test", "-v", ".")
	cmd.Dir = f.cfg.Load.Dir
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func TestWrongFixesAreCaught(t *testing.T) {
	for _, p := range loadFixture(t, "wrong").prove(t) {
		if (p.Fault() == "") != (p.After.Verdict == Inconclusive) {
			t.Errorf("line %d: the fault is %q for %s", p.Start.Line, p.Fault(), p)
		}
	}
}

func TestDoubtIsNeitherEscapeNorContainment(t *testing.T) { loadFixture(t, "doubts").prove(t) }

func TestWhereNothingCanRunTheTestsSaySo(t *testing.T) {
	f := loadFixture(t, "ways")
	f.cfg.Load.Env = []string{"GOOS=freebsd"}
	f.targets, f.want = f.targets[:1], []string{"INCONCLUSIVE, then INCONCLUSIVE: it is built for freebsd"}
	files, err := Tests(t.Context(), f.cfg, f.prove(t), f.fixed)
	if err != nil || len(files) != 2 {
		t.Fatalf("%d files, %v", len(files), err)
	}
	for _, want := range []string{`t.Skip("rootfix could not run this test, since it is built for freebsd`, `Param(filepath.Join(tmp, "dir0/root"), "../outside/name1", `} {
		if !strings.Contains(string(files[0].New), want) {
			t.Errorf("the test lacks %s:\n%s", want, files[0].New)
		}
	}
}

func TestOnlyABrokenClaimIsAFault(t *testing.T) {
	for _, c := range []struct {
		fix    rewrite.Fix
		before Verdict
		way    harness.Way
		fault  bool
	}{
		{rewrite.Fix{Strategy: rewrite.Root}, Escapes, harness.ByRace, true},
		{rewrite.Fix{Strategy: rewrite.Resolve}, Escapes, harness.ByRace, false},
		{rewrite.Fix{Strategy: rewrite.Resolve}, Escapes, harness.ByLink, true},
		{rewrite.Fix{Strategy: rewrite.Lexical}, Escapes, harness.ByLink, false},
		{rewrite.Fix{Strategy: rewrite.Lexical}, Escapes, harness.ByName, true},
		{rewrite.Fix{Strategy: rewrite.Root, Remains: "a tenant"}, Escapes, harness.ByName, false},
		{rewrite.Fix{Strategy: rewrite.Root, Remains: "a tenant"}, Contained, harness.ByName, true},
	} {
		p := Proof{Before: Result{Verdict: c.before}, After: Result{Verdict: Escapes, Way: c.way}}
		p.Finding = &scan.Finding{Finding: &driver.Finding{Fixes: []rewrite.Fix{c.fix}}}
		if got := p.Fault(); (got != "") != c.fault {
			t.Errorf("%+v: the fault is %q", c, got)
		}
	}
}
