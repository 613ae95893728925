package texttest

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// texts returns every text of up to n of the characters.
func texts(characters string, n int) []string {
	all := []string{""}
	for i := 0; len(all[i]) < n; i++ {
		for _, c := range characters {
			all = append(all, all[i]+string(c))
		}
	}
	return all
}

// uses returns the ways that one text takes.
func uses(text string) (ways symbolic.Ways) {
	for way, taken := range map[symbolic.Way]bool{
		symbolic.Up:       text != ".." && slices.Contains(strings.Split(text, "/"), ".."),
		symbolic.Dots:     text == "..",
		symbolic.Absolute: path.IsAbs(text),
		symbolic.DotPair:  strings.Contains(text, ".."),
		symbolic.Escape:   strings.Contains(text, "%"),
		symbolic.Slash:    strings.Contains(text, "/"),
	} {
		if taken {
			ways |= way.Set()
		}
	}
	return ways
}

func TestPatterns(t *testing.T) {
	for _, test := range []struct {
		pattern            string
		matched, unmatched symbolic.Ways
	}{
		{`^[a-z]+$`, symbolic.AllWays, 0},
		{`^[\w.%]+$`, symbolic.Nesting, 0},
		{`^\w[\w.]*$`, symbolic.AllWays &^ symbolic.DotPair.Set(), 0},
		{`(?m)^a+$`, 0, 0},
		{`^a|b$`, 0, 0},
		{`[^a-z]`, 0, symbolic.AllWays},
		{`\.\.`, 0, symbolic.Dotted},
		{`(^|/)\.\.(/|$)`, 0, symbolic.Climbing},
		{`^\.\.|\.\.$|a/\.\.`, 0, 0},
		{`\b/`, 0, 0},
		{`(`, 0, 0},
	} {
		matched, unmatched := Unix.Matched(test.pattern), Unix.Unmatched(test.pattern)
		if matched != test.matched || unmatched != test.unmatched {
			t.Errorf("%s closes %05b and %05b, want %05b and %05b", test.pattern, matched, unmatched, test.matched, test.unmatched)
		}
		re, err := regexp.Compile(test.pattern)
		if err != nil {
			continue
		}
		for _, text := range texts("./a%\n", 5) {
			if re.MatchString(text) && uses(text)&matched != 0 || !re.MatchString(text) && uses(text)&unmatched != 0 {
				t.Errorf("%s lets %q through", test.pattern, text)
			}
		}
	}
	if Windows.Unmatched(`/`) != 0 || Windows.Unmatched(`[/\\]`) != symbolic.Nesting {
		t.Error("on Windows a pattern must find both separators")
	}
}

func TestReplacements(t *testing.T) {
	for _, test := range []struct {
		pairs []string
		want  symbolic.Ways
	}{
		{[]string{"..", ""}, symbolic.Dotted},
		{[]string{"..", "_", "/", "_"}, symbolic.Dotted | symbolic.Nesting},
		{[]string{"..", "", "~", ""}, 0},
		{[]string{"..", "", "/", ""}, symbolic.Nesting},
		{[]string{"..", "."}, 0},
		{[]string{"../", ""}, 0},
		{[]string{"/", "_", "~", "/"}, 0},
		{[]string{".", "/"}, symbolic.Dotted},
	} {
		closed := Unix.Replace(test.pairs...).Closes
		if closed != test.want {
			t.Errorf("%q closes %05b, want %05b", test.pairs, closed, test.want)
		}
		replacer := strings.NewReplacer(test.pairs...)
		for _, text := range texts("./~a", 6) {
			if got := replacer.Replace(text); uses(got)&closed != 0 {
				t.Errorf("%q turns %q into %q", test.pairs, text, got)
			}
		}
	}
}

// TestConclusions runs each choice of tests on real text. Whatever passes them all must stay where they are said to keep it.
func TestConclusions(t *testing.T) {
	climbs := func(text string) bool { return slices.Contains(strings.Split(path.Join(".", text), "/"), "..") }
	tests := []struct {
		proved Proved
		passes func(string) bool
	}{
		{Local, func(s string) bool { return !climbs(s) }},
		{Tidy, func(s string) bool { return path.Clean(s) == s }},
		{Unix.Prefix("/", true), path.IsAbs},
		{Unix.Prefix("/", false), func(s string) bool { return !path.IsAbs(s) }},
		{Unix.Prefix("..", false), func(s string) bool { return !strings.HasPrefix(s, "..") }},
		{Unix.Prefix("a/", true), func(s string) bool { return strings.HasPrefix(s, "a/") }},
		{Unix.Absent("..", false).BeforeClean(), func(s string) bool { return !strings.Contains(path.Clean(s), "..") }},
	}
	all, conclusive := texts("./a", 7), 0
	for choice := range 1 << len(tests) {
		var proved Proved
		passed := slices.Clone(all)
		for i, test := range tests {
			if choice&(1<<i) != 0 {
				proved |= test.proved
				passed = slices.DeleteFunc(passed, func(s string) bool { return !test.passes(s) })
			}
		}
		asIs, cleaned := proved.Closed()&symbolic.Climbing == symbolic.Climbing, proved.AfterClean().Closed()&symbolic.Climbing == symbolic.Climbing
		if asIs {
			conclusive++
		}
		for _, s := range passed {
			leavesPrefix := proved.Has(Prefixed) && climbs(strings.TrimPrefix(s, "a/"))
			if asIs && (climbs(s) || leavesPrefix) || cleaned && climbs(path.Clean(s)) {
				t.Fatalf("%q passes the tests %07b", s, choice)
			}
		}
	}
	if conclusive < 1<<len(tests)/2 {
		t.Errorf("only %d choices prove anything", conclusive)
	}
}
