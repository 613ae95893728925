package gotest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Test is a test, subtest or example. With no Name it is the rest of its
// package's run: the build, vet, init and TestMain.
type Test struct{ Package, Name string }

func (t Test) String() string {
	if t.Name == "" {
		return "the tests of " + t.Package
	}
	return t.Name + " in " + t.Package
}

// parent returns the test that runs t, which for a top-level test has no Name.
func (t Test) parent() Test {
	return Test{t.Package, t.Name[:max(0, strings.LastIndex(t.Name, "/"))]}
}

// Describe names the first few of some tests.
func Describe(tests []Test) string {
	const shown = 3
	var names []string
	for _, t := range tests[:min(len(tests), shown)] {
		names = append(names, t.String())
	}
	if len(tests) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(tests)-shown)
	}
	return strings.Join(names, ", ")
}

// Results holds the last action of each test that ran: "pass", "fail" or "skip".
type Results map[Test]string

// Passes reports whether the test ran and passed.
func (r Results) Passes(t Test) bool { return r[t] == "pass" }

// Fails reports whether the test failed, or did not run because what runs it failed.
func (r Results) Fails(t Test) bool {
	for r[t] == "" && t.Name != "" {
		t = t.parent()
	}
	return r[t] == "fail"
}

// Failed returns the tests that failed, less those that have a failed subtest.
func (r Results) Failed() (failed []Test) {
	explained := map[Test]bool{}
	for t, action := range r {
		for ; action == "fail" && t.Name != ""; t = t.parent() {
			explained[t.parent()] = true
		}
	}
	for t, action := range r {
		if action == "fail" && !explained[t] {
			failed = append(failed, t)
		}
	}
	return sorted(failed)
}

// BrokenSince returns the tests that passed before and fail now.
func (r Results) BrokenSince(before Results) (broken []Test) {
	for _, t := range r.Failed() {
		// A subtest's name may differ from run to run.
		for before[t] == "" && strings.Contains(t.Name, "/") {
			t = t.parent()
		}
		if before.Passes(t) {
			broken = append(broken, t)
		}
	}
	return slices.Compact(sorted(broken))
}

// PassedAsIn counts the top-level tests that pass in both results, by package.
func (r Results) PassedAsIn(before Results) map[string]int {
	passed := map[string]int{}
	for t := range r {
		if t.Name != "" && !strings.Contains(t.Name, "/") && r.Passes(t) && before.Passes(t) {
			passed[t.Package]++
		}
	}
	return passed
}

func sorted(tests []Test) []Test {
	slices.SortFunc(tests, func(a, b Test) int { return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Name, b.Name)) })
	return tests
}
