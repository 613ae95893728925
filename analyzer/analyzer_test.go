package analyzer_test

import (
	"cmp"
	"go/ast"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/rootfix/rootfix/analyzer"
)

// TestFindings compares the findings in each folder of testdata with its want comments.
func TestFindings(t *testing.T) {
	pkgs, err := packages.Load(&packages.Config{
		Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: "testdata", Tests: true,
		Env: append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0"),
	}, "./...")
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		t.Fatalf("cannot load testdata: %v", err)
	}
	defaults := []*analysis.Analyzer{analyzer.RootWrite, analyzer.RootRead, analyzer.RootSlip}
	for folder, analyzers := range map[string][]*analysis.Analyzer{
		"write":    defaults,
		"read":     defaults,
		"slip":     defaults,
		"declared": defaults,
		"required": defaults,
		"guard":    append(defaults, analyzer.RootGuard),
		"strict":   append(defaults, analyzer.RootGuard, analyzer.RootStrict),
	} {
		t.Run(folder, func(t *testing.T) {
			chosen := slices.DeleteFunc(slices.Clone(pkgs), func(pkg *packages.Package) bool {
				return !strings.HasPrefix(pkg.PkgPath, "example.com/m/"+folder) || strings.HasSuffix(pkg.ID, ".test")
			})
			if len(chosen) == 0 {
				t.Fatal("no packages")
			}
			graph, err := checker.Analyze(analyzers, chosen, &checker.Options{SanityCheck: true})
			if err != nil {
				t.Fatal(err)
			}
			for _, pkg := range chosen {
				for _, file := range pkg.Syntax {
					compareFile(t, graph, pkg, file)
				}
			}
		})
	}
}

func compareFile(t *testing.T, graph *checker.Graph, pkg *packages.Package, file *ast.File) {
	tokens := pkg.Fset.File(file.Pos())
	source, err := os.ReadFile(tokens.Name())
	if err != nil {
		t.Fatal(err)
	}
	byLine := map[int][]reported{}
	for _, action := range graph.Roots {
		if action.Err != nil {
			t.Fatalf("%s: %v", action, action.Err)
		}
		for _, d := range action.Diagnostics {
			if action.Package == pkg && pkg.Fset.File(d.Pos) == tokens {
				text := string(source[tokens.Offset(d.Pos):tokens.Offset(max(d.Pos, d.End))])
				byLine[tokens.Line(d.Pos)] = append(byLine[tokens.Line(d.Pos)], reported{d, action.Analyzer.Name, pkg.Fset, text})
			}
		}
	}
	_, name, _ := strings.Cut(filepath.ToSlash(tokens.Name()), "/analyzer/testdata/")
	for i, line := range strings.Split(string(source), "\n") {
		wants, got := wantsOn(line), byLine[i+1]
		slices.SortFunc(got, func(a, b reported) int { return cmp.Compare(a.Pos, b.Pos) })
		for j := range max(len(wants), len(got)) {
			if j >= len(got) {
				t.Errorf("%s:%d: missing finding: %s", name, i+1, strings.TrimSpace(line))
			} else if j >= len(wants) {
				t.Errorf("%s:%d: unexpected %s finding: %s", name, i+1, got[j].Category, got[j].Message)
			} else if err := wants[j].mismatch(got[j]); err != nil {
				t.Errorf("%s:%d: %v: %s", name, i+1, err, got[j].Message)
			}
		}
	}
}

func TestNew(t *testing.T) {
	for name, test := range map[string]struct {
		cfg           analyzer.Config
		want, wantErr string
	}{
		"zero":             {want: "rootwrite rootread rootslip rootguard rootstrict"},
		"chosen":           {cfg: analyzer.Config{Analyzers: []string{"rootguard", "rootwrite"}, Strategy: "resolve", Host: analyzer.Editor}, want: "rootwrite rootguard"},
		"unknown analyzer": {cfg: analyzer.Config{Analyzers: []string{"rootwrit"}}, wantErr: "rootstrict"},
		"unknown strategy": {cfg: analyzer.Config{Strategy: "entry"}, wantErr: "resolve"},
		"unknown host":     {cfg: analyzer.Config{Host: -1}, wantErr: "host"},
	} {
		t.Run(name, func(t *testing.T) {
			analyzers, err := analyzer.New(test.cfg)
			if test.wantErr != "" {
				if err == nil || !strings.Contains(err.Error(), test.wantErr) {
					t.Errorf("got error %v, want one that names %s", err, test.wantErr)
				}
				return
			}
			if err = cmp.Or(err, analysis.Validate(analyzers)); err != nil {
				t.Fatal(err)
			}
			var names []string
			for _, a := range analyzers {
				names = append(names, a.Name)
			}
			if got := strings.Join(names, " "); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}
