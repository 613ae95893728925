package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/aymanbagabas/go-udiff"
)

// byPackage reads the objects that go vet -json prints, one for each package.
func byPackage(t *testing.T, stream string) map[string]any {
	t.Helper()
	all := map[string]any{}
	for decoder := json.NewDecoder(strings.NewReader(stream)); ; {
		if err := decoder.Decode(&all); err == io.EOF {
			return all
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, stream)
		}
	}
}

// facts flattens decoded JSON to sorted lines, without the fields that go vet lacks. go vet repeats
// edits where rootfix refers to them, so an edit counts once, whichever findings list it.
func facts(value any) []string {
	additions := []string{"level", "root", "verdict", "why", "outcome", "no_fix", "strategy", "unit", "remains", "not_root", "not_opened", "needs_go", "edits_at"}
	lines := map[string]bool{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch value := value.(type) {
		case []any:
			for i, each := range value {
				if strings.HasSuffix(path, " edits") {
					lines[fmt.Sprint("edit ", each)] = true
				} else {
					visit(fmt.Sprint(path, " ", i), each)
				}
			}
		case map[string]any:
			for name, each := range value {
				if !slices.Contains(additions, name) {
					visit(path+" "+name, each)
				}
			}
		default:
			lines[fmt.Sprint(path, " ", value)] = true
		}
	}
	visit("", value)
	return slices.Sorted(maps.Keys(lines))
}

// Under go vet every dependency is analysed in full, and here only in part.
// So each package is also checked alone, with the others as dependencies:
// twice, since the second run takes their facts from the cache.
func TestFindingsAndFixesEqualThoseUnderGoVet(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../analyzer/testdata")); err != nil {
		t.Fatal(err)
	}
	for name, content := range readArchive(t, "testdata/facts.txtar") {
		writeFile(t, filepath.Join(dir, "reach", name), strings.ReplaceAll(content, "MODULE", modulePath(t, dir)))
	}
	const enable = "-enable=rootguard,rootstrict"
	want := byPackage(t, mustRun(t, dir, "go", "vet", "-vettool="+executable(t), "-json", enable, "./..."))
	if len(want) < 10 {
		t.Fatalf("go vet has findings in only %d packages", len(want))
	}
	compare := func(pattern string, want map[string]any) {
		got := byPackage(t, rootfix(t, exitFindings, dir, "-format=json", enable, pattern).stdout)
		if diff := udiff.Unified("go vet", "rootfix", strings.Join(facts(want), "\n"), strings.Join(facts(got), "\n")); diff != "" {
			t.Errorf("rootfix %s:\n%s", pattern, diff)
		}
	}
	for path, findings := range want {
		for range 2 {
			compare(path, map[string]any{path: findings})
		}
	}
	if !t.Failed() {
		compare("./...", want)
	}
}

func modulePath(t *testing.T, dir string) string {
	return strings.Fields(readFile(t, filepath.Join(dir, "go.mod")))[1]
}

type (
	sarifLog struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []sarifResult
		}
	}
	sarifResult struct {
		RuleID, Level               string
		RuleIndex                   int
		Locations, RelatedLocations []struct {
			PhysicalLocation struct {
				ArtifactLocation struct{ URI string }
				Region           sarifRegion
			}
		}
		PartialFingerprints map[string]string
		Fixes               []struct {
			ArtifactChanges []struct {
				ArtifactLocation struct{ URI string }
				Replacements     []struct {
					DeletedRegion   sarifRegion
					InsertedContent struct{ Text string }
				}
			}
		}
	}
	sarifRegion struct{ StartLine, StartColumn, EndLine, EndColumn int }
)

// split cuts text at the region's two ends.
func (r sarifRegion) split(text string) (before, within, after string) {
	offset := func(line, column int) int {
		lines := strings.SplitAfter(text, "\n")
		units := utf16.Encode([]rune(lines[line-1]))[:column-1]
		return len(strings.Join(lines[:line-1], "") + string(utf16.Decode(units)))
	}
	start, end := offset(r.StartLine, r.StartColumn), offset(r.EndLine, r.EndColumn)
	return text[:start], text[start:end], text[end:]
}

func sarifOf(t *testing.T, dir string) []sarifResult {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if code := run(t.Context(), []string{"-C", dir, "-format=sarif"}, &stdout, &stderr); code == exitError {
		t.Fatal(&stderr)
	}
	var log sarifLog
	if err := json.Unmarshal(stdout.Bytes(), &log); err != nil || log.Version != "2.1.0" {
		t.Fatalf("version %q, %v", log.Version, err)
	}
	for _, r := range log.Runs[0].Results {
		if id := log.Runs[0].Tool.Driver.Rules[r.RuleIndex].ID; id != r.RuleID {
			t.Errorf("a result of %s points at the rule %s", r.RuleID, id)
		}
	}
	return log.Runs[0].Results
}

func TestSARIF(t *testing.T) {
	slow(t)
	store := readArchive(t, "testdata/store.txtar").with(replacing("\treturn os.", "\t/* 😀 */ return os."))
	files := tree{".git/HEAD": ""}
	for name, content := range store {
		files["go/"+name] = content
	}
	results := sarifOf(t, filepath.Join(files.create(t), "go"))

	var got, fingerprints []string
	for _, r := range results {
		at, built := r.Locations[0].PhysicalLocation, r.RelatedLocations[0].PhysicalLocation
		_, code, _ := at.Region.split(files[at.ArtifactLocation.URI])
		_, origin, _ := built.Region.split(files[built.ArtifactLocation.URI])
		got = append(got, strings.Join([]string{r.RuleID, r.Level, at.ArtifactLocation.URI, code, origin}, " | "))
		fingerprints = append(fingerprints, r.PartialFingerprints["primaryLocationLineHash"])
		if released := r.PartialFingerprints["rootfix/v1"]; released != r.PartialFingerprints["primaryLocationLineHash"] {
			t.Errorf("the fingerprint under rootfix/v1 is %q", released)
		}

		// Each fix, applied by itself as a SARIF viewer would, removes findings.
		fixed := maps.Clone(files)
		for _, change := range r.Fixes[0].ArtifactChanges {
			for _, replacement := range slices.Backward(change.Replacements) {
				before, _, after := replacement.DeletedRegion.split(fixed[change.ArtifactLocation.URI])
				fixed[change.ArtifactLocation.URI] = before + replacement.InsertedContent.Text + after
			}
		}
		var left strings.Builder
		if status := run(t.Context(), []string{"-C", filepath.Join(fixed.create(t), "go")}, &left, io.Discard); status == exitError || strings.Count(left.String(), "\n") >= len(results) {
			t.Errorf("the fix for %s leaves status %d and:\n%s", code, status, &left)
		}
	}
	want := []string{
		`rootread | note | go/load.go | dir + "/" + key | dir + "/" + key`,
		`rootwrite | warning | go/load.go | dir+"/"+key | dir+"/"+key`,
		`rootwrite | warning | go/save.go | filepath.Dir(p) | filepath.Join(s.BaseDir, key)`,
		`rootwrite | warning | go/save.go | p | filepath.Join(s.BaseDir, key)`,
		`rootwrite | warning | go/save.go | filepath.Join(s.BaseDir, key) | filepath.Join(s.BaseDir, key)`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}

	if distinct := slices.Compact(slices.Sorted(slices.Values(fingerprints))); len(distinct) != len(results) {
		t.Errorf("fingerprints repeat: %v", fingerprints)
	}
	for i, r := range sarifOf(t, store.with(replacing("\nfunc ", "\n\n// moved\nfunc ")).create(t)) {
		if r.PartialFingerprints["primaryLocationLineHash"] != fingerprints[i] {
			t.Errorf("the fingerprint of result %d changed when its line and checkout moved", i)
		}
	}
}

func TestRootfixFindsNothingInRootfix(t *testing.T) {
	slow(t)
	if out := rootfix(t, exitClean, "../..", "./..."); strings.Count(out.stderr, "\n") != 1 {
		t.Errorf("want only a summary, got:\n%s", out.stderr)
	}
}
