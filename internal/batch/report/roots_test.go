package report

import (
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// twoRoots is mixedLevels with one finding of each outcome under a.dir, and the low one under b.dir.
func twoRoots(dir string) *scan.Result {
	r := mixedLevels(dir)
	all := ranked(r)
	for i, f := range all {
		f.Occurrence = i
		f.Root, f.Why, f.Key.Code = "a.dir", roots.StrangersNames, "os.Open(p)"
	}
	all[0].Source, all[0].Example, all[1].Flaw = "a request", "../x", "it cannot see a link"
	all[0].Fixes = []rewrite.Fix{{Strategy: rewrite.Root, Effects: []rewrite.Effect{rewrite.RefusesLinks}}}
	all[1].NoFix = "return an error"
	all[2].Fixes = []rewrite.Fix{{Strategy: rewrite.Resolve, Remains: "tar adds names", Effects: []rewrite.Effect{rewrite.RefusesLinks, rewrite.CanBeRaced}}}
	all[3].Root, all[3].Why, all[3].Verdict, all[3].NoFix = "b.dir", roots.Operator, rule.Leave, "it is meant"
	return r
}

func TestTerminalShowsEachRootOnce(t *testing.T) {
	dir := t.TempDir()
	var out strings.Builder
	Text{Out: &out, Dir: dir, Style: Style{Terminal: true}}.Findings(twoRoots(dir))
	want := `[high] a.dir (3 findings)
  verdict    confine: ` + roots.StrangersNames.String() + `
  name from  a request
             a.go:9:1: from q[0](1)
             a.go:8:1: built
  escapes    "../x"
  its test   it cannot see a link
  -fix       closes with os.Root
    a.go:4:1: [high] m[k] (rootread)
  -fix       narrows with a check before the call; tar adds names
    a.go:3:1: [medium] m[k] (rootread)
  no fix     return an error
    a.go:2:1: [medium] m[k] (rootwrite)

[low] b.dir (1 finding)
  verdict    leave: ` + roots.Operator.String() + `
  no fix     it is meant
    a.go:1:1: [low] m[k] (rootstrict)

`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestSummaryAccountsForEachFinding(t *testing.T) {
	dir := t.TempDir()
	r := twoRoots(dir)
	text := string(Summary{Result: r, Dir: dir, Proofs: map[scan.ID]string{ranked(r)[0].ID(): "ESCAPES, then CONTAINED"}}.Markdown())
	for _, want := range []string{
		"4 findings: 1 closed, 1 narrowed, 2 left",
		"### `a.dir` (high)\n\nVerdict: **confine**, as " + roots.StrangersNames.String(),
		"- **1 closed** with os.Root\n  - `a.go:4`: `os.Open(p)`. Proof: `ESCAPES, then CONTAINED`\n",
		"- **1 narrowed** with a check before the call: tar adds names\n",
		"- **1 left**: it is meant\n",
		string(rewrite.CanBeRaced) + "\n\n- `a.go:3`: `os.Open(p)`\n\n",
		"### Changes in behaviour\n\n- " + string(rewrite.RefusesLinks) + " Under `a.dir`.\n",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
	if strings.Contains(text, string(rewrite.RefusesDots)) {
		t.Errorf("an effect that no fix has is listed:\n%s", text)
	}
}
