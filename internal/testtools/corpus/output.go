package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A finding is one diagnostic of rootfix's JSON.
type finding struct {
	Posn, Message    string
	NoFix            string `json:"no_fix"`
	analyzer, source string
}

// scan returns the tree's files and findings as they are now.
func (t *tree) scan(rootfix, strategy string) (sources, []finding, error) {
	files, err := readSources(t.dir)
	if err != nil {
		return nil, nil, err
	}
	text, _, _, err := t.run(rootfix, strategy, "-format=json", "./...")
	if err != nil {
		return nil, nil, err
	}
	findings, err := t.parseFindings(text, files)
	return files, findings, err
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

// outcomes holds the figures of rootfix's summary line.
type outcomes struct{ closed, root, resolve, narrowed, left int }

var (
	summaryLine = regexp.MustCompile(`(?m)^rootfix: (\d+ findings? in .* \d+ left|no findings)`)
	figure      = regexp.MustCompile(`(\d+) (closed|os\.Root|resolve|narrowed|left)\b`)
)

// parseSummary reads what a run of -fix did.
func parseSummary(stderr string) (outcomes, error) {
	summary := summaryLine.FindString(stderr)
	if summary == "" {
		return outcomes{}, fmt.Errorf("no counts in the summary %q", stderr)
	}
	n := map[string]int{}
	for _, match := range figure.FindAllStringSubmatch(summary, -1) {
		n[match[2]], _ = strconv.Atoi(match[1]) // the pattern admits only digits
	}
	return outcomes{n["closed"], n["os.Root"], n["resolve"], n["narrowed"], n["left"]}, nil
}

// countLines counts the lines that a unified diff of Go files adds and removes.
func countLines(diff string) (added, removed int) {
	count := func(start string) int { return strings.Count("\n"+diff, "\n"+start) }
	return count("+") - count("+++ "), count("-") - count("--- ")
}
