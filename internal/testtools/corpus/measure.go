package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A result is what rootfix did to one corpus.
type result struct {
	name, version string
	findings      []finding
	files         int
	reasons       map[string]int // of the findings left after the fix
	testsRun      int
	testChanges   []string
}

type finding struct {
	Posn, Message    string
	Fixes            []struct{ Message string } `json:"suggested_fixes"`
	analyzer, source string
}

type fixCounts struct{ root, resolve, entry int }

// countFixes tells the fixes apart by their titles.
func countFixes(findings []finding) (n fixCounts) {
	for _, f := range findings {
		switch {
		case len(f.Fixes) == 0:
		case strings.Contains(f.Fixes[0].Message, "os.Root"):
			n.root++
		case strings.Contains(f.Fixes[0].Message, "entry name"):
			n.entry++
		default:
			n.resolve++
		}
	}
	return n
}

// measure may return a result together with the error of a check that failed.
func (t *tree) measure(rootfix string, opts options) (*result, error) {
	strategy := "-strategy=" + opts.strategy
	before, err := readSources(t.original)
	if err != nil {
		return nil, err
	}
	r := &result{name: t.name, version: t.version, reasons: map[string]int{}}
	log.Printf("%s: fixing", t.name)
	text, _, _, err := t.run(rootfix, strategy, "-format=json", "./...")
	if err != nil {
		return nil, err
	}
	if r.findings, err = t.parseFindings(text, before); err != nil {
		return nil, err
	}
	if err := t.saveDiff(rootfix, strategy); err != nil {
		return nil, err
	}
	left, summary, _, err := t.run(rootfix, strategy, "-fix", "./...")
	if err != nil {
		return nil, err
	}
	if applied, err := parseSummary(summary); err != nil {
		return nil, err
	} else if offered := countFixes(r.findings); applied != offered {
		return nil, fmt.Errorf("offered the fixes %+v but applied %+v:\n%s", offered, applied, summary)
	}
	for line := range strings.Lines(left) {
		r.reasons[reasonOf(line)]++
	}
	after, err := readSources(t.dir)
	if err != nil {
		return nil, err
	}
	c := change{t, before, after, after.changedFrom(before)}
	if r.files = len(c.names); r.files == 0 {
		return r, nil
	}

	log.Printf("%s: checking %d changed files", t.name, r.files)
	if err := errors.Join(c.checkSecondRun(rootfix, strategy), c.checkBuild(), c.checkVet()); err != nil {
		return r, err
	}
	if opts.tests {
		log.Printf("%s: testing before and after", t.name)
		r.testsRun, r.testChanges, err = c.compareTests(opts.long)
	}
	return r, err
}

func (t *tree) parseFindings(text string, files sources) ([]finding, error) {
	var byPackage map[string]map[string][]finding
	if err := json.Unmarshal([]byte(text), &byPackage); err != nil {
		return nil, fmt.Errorf("reading the findings: %w", err)
	}
	var all []finding
	for _, byAnalyzer := range byPackage {
		for analyzer, findings := range byAnalyzer {
			for _, f := range findings {
				f.analyzer = analyzer
				f.Posn = filepath.ToSlash(strings.TrimPrefix(f.Posn, t.dir+string(filepath.Separator)))
				f.source = files.lineAt(f.Posn)
				all = append(all, f)
			}
		}
	}
	slices.SortFunc(all, func(a, b finding) int { return cmp.Compare(a.Posn, b.Posn) })
	return all, nil
}

func (s sources) lineAt(position string) string {
	name, rest, _ := strings.Cut(position, ":")
	number, _, _ := strings.Cut(rest, ":")
	lines := strings.Split(s[name], "\n")
	if n, err := strconv.Atoi(number); err == nil && 0 < n && n <= len(lines) {
		return strings.TrimSpace(lines[n-1])
	}
	return ""
}

func (t *tree) saveDiff(rootfix, strategy string) error {
	diff, _, _, err := t.run(rootfix, strategy, "-diff", "./...")
	if err != nil {
		return err
	}
	work, err := os.OpenRoot(filepath.Dir(rootfix))
	if err != nil {
		return err
	}
	defer work.Close()
	return work.WriteFile(t.name+".diff", []byte(diff), 0o644)
}

var fixSummary = regexp.MustCompile(`\((\d+) os\.Root, (\d+) resolve(?:, (\d+) entry name)?\)|no findings`)

func parseSummary(summary string) (fixCounts, error) {
	match := fixSummary.FindStringSubmatch(summary)
	if match == nil {
		return fixCounts{}, fmt.Errorf("no counts in the summary %q", summary)
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // a count that is left out is zero
		return n
	}
	return fixCounts{number(match[1]), number(match[2]), number(match[3])}, nil
}

var noFix = regexp.MustCompile(`; no fix: (.*) \(\w+\)\s*$`)

func reasonOf(line string) string {
	if match := noFix.FindStringSubmatch(line); match != nil {
		return match[1]
	}
	return "(none given)"
}
