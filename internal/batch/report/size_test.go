package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/token"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// sharing returns n findings with an edit each. Runs of perChange findings share a change, and all need one helper.
func sharing(n, perChange int) *scan.Result {
	r := &scan.Result{Fset: token.NewFileSet(), Packages: []*scan.Package{{Package: &load.Package{Path: "m"}}}}
	file := r.Fset.AddFile("/m/a.go", -1, n+1)
	helper := &rewrite.Change{Edits: []analysis.TextEdit{{Pos: file.Pos(n), NewText: []byte("HELPER")}}}
	noise := rand.New(rand.NewPCG(1, 2))
	var change *rewrite.Change
	for i := range n {
		if i%perChange == 0 {
			change = &rewrite.Change{Requires: []*rewrite.Change{helper}}
		}
		change.Edits = append(change.Edits, analysis.TextEdit{Pos: file.Pos(i), NewText: fmt.Appendf(nil, "EDIT%d;", i)})
		r.Packages[0].Findings = append(r.Packages[0].Findings, &scan.Finding{Finding: &driver.Finding{
			Analyzer: rule.Write, Pos: file.Pos(i), Problem: fmt.Sprint(noise.Uint64()), Fixes: []rewrite.Fix{{Change: change}},
			Related: []analysis.RelatedInformation{{Pos: file.Pos(i), Message: "built"}},
		}})
	}
	return r
}

var formats = map[string]func(io.Writer, *scan.Result) error{
	"json":  JSON,
	"sarif": func(w io.Writer, r *scan.Result) error { _, err := SARIF(w, r, "/m", "v1"); return err },
}

func written(t *testing.T, format string, r *scan.Result) string {
	t.Helper()
	var out bytes.Buffer
	if err := formats[format](&out, r); err != nil || !json.Valid(out.Bytes()) {
		t.Fatalf("%v in:\n%s", err, &out)
	}
	return out.String()
}

func TestEditsGrowWithTheFindings(t *testing.T) {
	for format := range formats {
		small, large := written(t, format, sharing(30, 30)), written(t, format, sharing(300, 300))
		if len(large) > 12*len(small) {
			t.Errorf("%s: 30 findings take %d bytes, and 300 take %d", format, len(small), len(large))
		}
		for i := range 300 {
			if n := strings.Count(large, fmt.Sprintf("EDIT%d;", i)); n != 1 {
				t.Fatalf("%s: edit %d is listed %d times", format, i, n)
			}
		}
		if n := strings.Count(large, `"edits_at"`); n != 299 {
			t.Errorf("%s: %d findings say where their edits are", format, n)
		}
	}
}

func TestSmallFixesAreWhole(t *testing.T) {
	for format := range formats {
		text := written(t, format, sharing(40, 4))
		if strings.Count(text, "HELPER") != 40 || strings.Count(text, "EDIT7;") != 4 || strings.Contains(text, "edits_at") {
			t.Errorf("%s: a fix cannot be applied by itself:\n%s", format, text)
		}
	}
}

func TestSARIFSaysWhatItLeavesOut(t *testing.T) {
	r := sharing(400, 1)
	write := func(w io.Writer, p portion) error { return writeLog(w, locator{r, "/m"}, p, "v1") }
	size := func(p portion) int {
		var out bytes.Buffer
		if err := write(&out, p); err != nil {
			t.Fatal(err)
		}
		return gzipSize(out.Bytes())
	}
	all := ranked(r)
	whole, bare := size(portion{findings: all, total: 400}), size(portion{all, 400, true, true})
	for want, l := range map[string]limits{
		"":                                 {400, whole},
		"the last 1 of 400 findings":       {399, 2 * whole},
		"out the fixes;":                   {400, whole - 1},
		"and the related locations;":       {400, bare},
		"and the last 200 of 400 findings": {400, bare - 1},
	} {
		var out bytes.Buffer
		note, err := l.fit(&out, all, write)
		if err != nil || !strings.Contains(note, want) || (note == "") != (want == "") || !strings.Contains(out.String(), want) {
			t.Errorf("%+v: the note is %q (%v), want %q", l, note, err, want)
		}
		if gzipSize(out.Bytes()) > l.gzipBytes || strings.Count(out.String(), `"ruleId"`) > l.results {
			t.Errorf("%+v: the log is over the limits", l)
		}
	}
}
