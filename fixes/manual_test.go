package fixes_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

var example = regexp.MustCompile("(?s)(?:<!-- ([^>]*) -->\n)?```diff\n(.*?)```")

// TestManual checks that each diff in the manual is what the tool writes, apart from
// imports and support code. A comment just above one may hold settings.
func TestManual(t *testing.T) {
	for _, page := range []string{"../README.md", "../docs/fixes.md", "../docs/design.md"} {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		examples := example.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1)
		if len(examples) == 0 {
			t.Errorf("%s has no examples", page)
		}
		for _, e := range examples {
			before, after := side(e[2], '+'), side(e[2], '-')
			goVersion, cfg := parseSettings(t, e[1])
			program, err := analyzertest.Load(analyzertest.Files{"a.go": analyzertest.Complete(before, nil)}.WithGo(goVersion))
			if err != nil {
				t.Fatalf("%s: %v\n%s", page, err, before)
			}
			findings, err := program.Verify(cfg)
			if err != nil {
				t.Fatal(err)
			}
			fixed, err := program.Fix(findings...)
			if err != nil {
				t.Fatal(err)
			}
			if got := fixed.Files["a.go"]; before == after || !strings.HasSuffix(got, "\n\n"+after) {
				t.Errorf("%s shows\n%s\nbut the fix writes\n%s", page, after, got)
			}
		}
	}
}

// side returns a diff without the lines of one sign.
func side(diff string, without byte) (text string) {
	for line := range strings.Lines(diff) {
		if line == "\n" {
			text += line
		} else if line[0] != without {
			text += line[1:]
		}
	}
	return text
}
