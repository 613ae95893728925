package analyzer_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

var example = regexp.MustCompile(`(?s)Before:\n\n(.*?)\n\nAfter:\n\n(.*?)\n\n`)

// TestManualExamples checks that each analyzer reports its "Before", and writes its "After".
func TestManualExamples(t *testing.T) {
	for _, r := range rule.All {
		t.Run(r.Name, func(t *testing.T) {
			code := example.FindStringSubmatch(r.Doc())
			if code == nil {
				t.Fatal("no example")
			}
			imports := `"os"; "path/filepath"`
			if strings.Contains(code[1], "http.") {
				imports += `; "net/http"`
			}
			before := "package m\n\nimport (\n\t" + strings.ReplaceAll(imports, "; ", "\n\t") + "\n)\n\n" +
				strings.ReplaceAll(strings.ReplaceAll("\n"+code[1], "\n    ", "\n"), "    ", "\t")[1:] + "\n"
			program, err := analyzertest.Load(analyzertest.Files{"a.go": before}.WithGo("1.25"))
			if err != nil {
				t.Fatal(err)
			}
			findings, err := program.Check(driver.Config{})
			if err != nil || len(findings) != 1 || findings[0].Analyzer != r.Name {
				t.Fatalf("got %s, %v", program.Describe(findings...), err)
			}
			fixed, err := program.Fix(findings...)
			if err != nil {
				t.Fatal(err)
			}
			words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
			if got := fixed.Files["a.go"]; !strings.Contains(words(got), words(code[2])) {
				t.Errorf("the fix writes:\n%s", got)
			}
		})
	}
}
