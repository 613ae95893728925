package analyzer_test

import (
	"os"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/rootfix/rootfix/analyzer"
)

// TestBackslashes holds that checks which know only "/" do not count on Windows.
func TestBackslashes(t *testing.T) {
	pkgs, err := packages.Load(&packages.Config{
		Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: "testdata",
		Env: append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0", "GOOS=windows", "GOARCH=amd64"),
	}, "./windows")
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		t.Fatalf("cannot load testdata: %v", err)
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{analyzer.RootSlip}, pkgs, nil)
	if err != nil {
		t.Fatal(err)
	}
	compareFile(t, graph, pkgs[0], pkgs[0].Syntax[0])
}
