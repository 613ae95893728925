// Package texttest works out what a test or an edit of text lets through: a
// regular expression, a loop over characters, a replacement. Each answer is the
// set of ways that are proved closed, so what it does not understand closes none.
package texttest

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Separators holds the characters that separate a path's elements on one system.
type Separators string

const (
	Unix    Separators = "/"
	Windows Separators = `/\`
)

// all reports whether test holds for each separator.
func (s Separators) all(test func(rune) bool) bool {
	return !strings.ContainsFunc(string(s), func(r rune) bool { return !test(r) })
}

// without returns the ways that are closed to text which has none of the characters that lacks picks.
func (s Separators) without(lacks func(rune) bool) (closed symbolic.Ways) {
	if lacks('.') {
		closed |= symbolic.Dotted
	}
	if lacks('%') {
		closed |= symbolic.Escape.Set()
	}
	if s.all(lacks) {
		closed |= symbolic.Nesting
	}
	return closed
}

// Matched returns the ways that are closed to text which a pattern matches.
func (s Separators) Matched(pattern string) symbolic.Ways {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || !isAnchored(re, syntax.OpBeginText) || !isAnchored(re, syntax.OpEndText) {
		return 0
	}
	return symbolic.AllWays &^ s.admitted(re)
}

// Unmatched returns the ways that are closed to text in which a pattern finds nothing.
func (s Separators) Unmatched(pattern string) symbolic.Ways {
	closed := s.without(func(r rune) bool { return findsAnywhere(pattern, string(r)) })
	if closed.Has(symbolic.DotPair) || findsAnywhere(pattern, "..") {
		return closed | symbolic.Dotted
	}
	findsElement := finds(pattern, edge, "..", edge) && s.all(func(a rune) bool {
		return finds(pattern, edge, ".."+string(a), anything) && finds(pattern, anything, string(a)+"..", edge) &&
			s.all(func(b rune) bool { return findsAnywhere(pattern, string(a)+".."+string(b)) })
	})
	if findsElement {
		closed |= symbolic.Climbing
	}
	return closed
}

// These are what can stand beside a match, as far as ^, $ and \b can tell.
var (
	edge     = []string{""}
	anything = []string{"", "a", "-", "\n"}
)

func findsAnywhere(pattern, text string) bool { return finds(pattern, anything, text, anything) }

// finds reports whether a pattern has a match within text, whichever of the neighbours stand around that.
func finds(pattern string, before []string, text string, after []string) bool {
	for _, b := range before {
		for _, a := range after {
			// The dots use up the neighbours, so that the match cannot.
			re, err := regexp.Compile(strings.Repeat("(?s:.)", len(b)) + "(?:" + pattern + ")" + strings.Repeat("(?s:.)", len(a)))
			if err != nil || !re.MatchString(b+text+a) {
				return false
			}
		}
	}
	return true
}

// isAnchored reports whether every match starts, or ends, with the anchor.
func isAnchored(re *syntax.Regexp, anchor syntax.Op) bool {
	switch re.Op {
	case syntax.OpConcat, syntax.OpCapture:
		if anchor == syntax.OpBeginText {
			return isAnchored(re.Sub[0], anchor)
		}
		return isAnchored(re.Sub[len(re.Sub)-1], anchor)
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !isAnchored(sub, anchor) })
	}
	return re.Op == anchor
}

// A reading is where a pattern's program is, and what the text so far ends in.
type reading struct {
	pc       uint32
	started  bool
	nested   bool // there was a separator
	dots     int  // at the end, up to 3
	ordinary bool // the element has something other than dots
}

// admitted returns the ways that some text of a pattern can use. It runs the
// pattern's program on three kinds of character: a dot, a separator and any other.
func (s Separators) admitted(re *syntax.Regexp) (ways symbolic.Ways) {
	prog, err := syntax.Compile(re.Simplify())
	if err != nil {
		return symbolic.AllWays
	}
	seen := map[reading]bool{}
	for work := []reading{{pc: uint32(prog.Start)}}; len(work) > 0; {
		r := work[len(work)-1]
		if work = work[:len(work)-1]; seen[r] {
			continue
		}
		seen[r] = true
		inst := &prog.Inst[r.pc]
		isDotDot := r.dots == 2 && !r.ordinary
		next := r
		next.pc = inst.Out
		switch inst.Op {
		case syntax.InstFail:
		case syntax.InstMatch:
			if isDotDot && r.nested {
				ways |= symbolic.Up.Set()
			} else if isDotDot {
				ways |= symbolic.Dots.Set()
			}
		case syntax.InstAlt, syntax.InstAltMatch:
			r.pc = inst.Arg
			work = append(work, next, r)
		case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
			work = append(work, next)
		default:
			if inst.MatchRune('%') {
				ways |= symbolic.Escape.Set()
			}
			if inst.MatchRune('.') {
				if r.dots > 0 {
					ways |= symbolic.DotPair.Set()
				}
				work = append(work, reading{inst.Out, true, r.nested, min(r.dots+1, 3), r.ordinary})
			}
			if strings.ContainsFunc(string(s), inst.MatchRune) {
				if ways |= symbolic.Slash.Set(); !r.started {
					ways |= symbolic.Absolute.Set()
				}
				if isDotDot {
					ways |= symbolic.Up.Set()
				}
				work = append(work, reading{pc: inst.Out, started: true, nested: true})
			}
			if len(inst.Rune) != 1 || !strings.ContainsRune("./", inst.Rune[0]) {
				work = append(work, reading{pc: inst.Out, started: true, nested: r.nested, ordinary: true})
			}
		}
	}
	return ways
}

// Group returns the ways that are closed to a group of a pattern, and whether it is
// a fixed name: only constants, numbers and hex digests. ok is false if there is no such group.
func (s Separators) Group(pattern string, number int) (closed symbolic.Ways, fixed, ok bool) {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0, false, false
	}
	group := findGroup(re, number)
	if group == nil {
		return 0, false, false
	}
	ways := s.admitted(group)
	return symbolic.AllWays &^ ways, ways&symbolic.Climbing == 0 && isFixedPattern(group), true
}

func findGroup(re *syntax.Regexp, number int) *syntax.Regexp {
	if re.Op == syntax.OpCapture && re.Cap == number {
		return re
	}
	for _, sub := range re.Sub {
		if group := findGroup(sub, number); group != nil {
			return group
		}
	}
	return nil
}

// isFixedPattern reports whether a pattern admits only constants, numbers and hex digests.
func isFixedPattern(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			within := func(low, high rune) bool { return low <= bounds[0] && bounds[1] <= high }
			if !within('0', '9') && !within('a', 'f') && !within('A', 'F') {
				return false
			}
		}
	}
	return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !isFixedPattern(sub) })
}
