package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// mixedLevels returns findings on lines 1 to 4 of a.go. The last is high, and comes from line 9.
func mixedLevels(dir string) *scan.Result {
	r := &scan.Result{Fset: token.NewFileSet()}
	file := r.Fset.AddFile(filepath.Join(dir, "a.go"), -1, 20)
	file.SetLinesForContent(bytes.Repeat([]byte("x\n"), 10))
	on := func(line int, analyzer string, level rule.Level) *scan.Finding {
		pos := file.LineStart(line)
		return &scan.Finding{Finding: &driver.Finding{Analyzer: analyzer, Level: level, Pos: pos, End: pos + 1, Problem: "m[k]"}}
	}
	high := on(4, rule.Read, rule.High)
	high.Related = []analysis.RelatedInformation{{Pos: file.LineStart(9), Message: "from q[0](1)"}, {Pos: file.LineStart(8), Message: "built"}}
	r.Packages = []*scan.Package{
		{Package: &load.Package{Path: "m/a"}, Findings: []*scan.Finding{on(1, rule.Strict, rule.Low), on(2, rule.Write, rule.Medium)}},
		{Package: &load.Package{Path: "m/b"}, Findings: []*scan.Finding{on(3, rule.Read, rule.Medium), high}},
	}
	return r
}

func TestTextListsHighFirstAndNothingTwice(t *testing.T) {
	dir := t.TempDir()
	r := mixedLevels(dir)
	r.Packages[0].Findings = slices.Repeat(r.Packages[0].Findings, 2)
	r.Packages[0].Findings[0].Root = "a.dir"
	const want = `a.go:4:1: [high] m[k] (rootread)
a.go:2:1: [medium] m[k] (rootwrite)
a.go:3:1: [medium] m[k] (rootread)
a.go:1:1: [low] m[k] [root a.dir] (rootstrict)
`
	var out strings.Builder
	if (Text{Out: &out, Dir: dir}).Findings(r); out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestJSONHasTheLevelAndTheFixDetails(t *testing.T) {
	r := mixedLevels(t.TempDir())
	r.Packages[0].Findings[0].Fixes = []rewrite.Fix{{Strategy: rewrite.Resolve, Change: new(rewrite.Change), Unit: 2, Remains: "a", NotRoot: "b", NeedsGo: "1.25"}}
	r.Packages[0].Findings[0].Root = "a.dir"
	var out, compact bytes.Buffer
	if err := JSON(&out, r); err != nil {
		t.Fatal(err)
	}
	if err := json.Compact(&compact, out.Bytes()); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"rootstrict":[{"level":"low","root":"a.dir","verdict":"confine","outcome":"narrowed"`, `"level":"high"`, `"strategy":"resolve","unit":2,"remains":"a","not_root":"b","needs_go":"1.25"`} {
		if !strings.Contains(compact.String(), want) {
			t.Errorf("want %s in %s", want, &compact)
		}
	}
}

func TestSARIFLevelsAndFlows(t *testing.T) {
	type (
		text     struct{ Text string }
		location struct {
			ID               int
			Message          text
			PhysicalLocation struct{ Region struct{ StartLine int } }
		}
	)
	var log struct {
		Runs []struct {
			Tool struct {
				Driver struct {
					Rules []struct {
						ID              string
						FullDescription text
						Properties      map[string]any
					}
				}
			}
			Results []struct {
				RuleID, Level    string
				Message          text
				Properties       map[string]string
				RelatedLocations []location
				CodeFlows        []struct {
					ThreadFlows []struct {
						Locations []struct{ Location location }
					}
				}
			}
		}
	}
	dir := t.TempDir()
	var out bytes.Buffer
	if _, err := SARIF(&out, mixedLevels(dir), dir, "v1"); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &log); err != nil {
		t.Fatal(err)
	}

	var got []string
	for _, r := range log.Runs[0].Tool.Driver.Rules {
		got = append(got, fmt.Sprint(r.ID, " ", r.Properties["security-severity"]))
		// GitHub cuts a longer one.
		if text := r.FullDescription.Text; !strings.HasSuffix(text, ".") || len(text) > 1000 {
			t.Errorf("%s has the full description %q", r.ID, text)
		}
	}
	for _, r := range log.Runs[0].Results {
		got = append(got, strings.Join([]string{r.RuleID, r.Level, r.Properties["level"], r.Properties["security-severity"], r.Message.Text}, " "))
		for _, l := range r.RelatedLocations {
			got = append(got, fmt.Sprint("  related ", l.ID, " on ", l.PhysicalLocation.Region.StartLine))
		}
		for _, flow := range r.CodeFlows {
			for _, step := range flow.ThreadFlows[0].Locations {
				got = append(got, fmt.Sprint("  step on ", step.Location.PhysicalLocation.Region.StartLine, ": ", step.Location.Message.Text))
			}
		}
	}
	const want = `rootwrite 5.5
rootread 8.0
rootslip 5.5
rootguard 5.5
rootstrict 3.0
rootread error high 8.0 \[high\] m\[k\]. See: [from q\[0\](1)](1); [built](2)
  related 1 on 9
  related 2 on 8
  step on 9: from q\[0\](1)
  step on 8: built
  step on 4: the path is used here
rootwrite warning medium 5.5 \[medium\] m\[k\]
rootread note medium 5.5 \[medium\] m\[k\]
rootstrict note low 3.0 \[low\] m\[k\]`
	if got := strings.Join(got, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
