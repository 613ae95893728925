package model

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// patternOf returns the source of a regular expression, compiled or not.
func (b *body) patternOf(v *flow.Value) (string, bool) {
	if v = b.pkg.initial(v); b.about(v).does.Role == catalog.Compiles && len(v.Args) == 1 {
		v = b.pkg.initial(v.Args[0])
	}
	return v.Text()
}

// closedByMatch returns the ways that are closed to text which a pattern matches, or which it does not.
func closedByMatch(pattern string, matches, windows bool) (closed symbolic.Ways) {
	if matches {
		re, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil || !isAnchored(re, syntax.OpBeginText) || !isAnchored(re, syntax.OpEndText) {
			return 0
		}
		return symbolic.AllWays &^ admitted(re, windows)
	}
	// A pattern that refuses is tried on each way, in every position.
	re, err := regexp.Compile(pattern)
	finds := func(probes ...string) bool {
		return err == nil && !slices.ContainsFunc(probes, func(probe string) bool { return !re.MatchString(probe) })
	}
	if finds("..", "../a", "a/..", "a/../b") {
		closed |= symbolic.Climbing
	}
	if finds("/", "/a", "a/", "a/b") && (!windows || finds(`a\b`)) {
		closed |= symbolic.Nesting
	}
	return closed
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
func admitted(re *syntax.Regexp, windows bool) (ways symbolic.Ways) {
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
			if inst.MatchRune('.') {
				if r.dots > 0 {
					ways |= symbolic.DotPair.Set()
				}
				work = append(work, reading{inst.Out, true, r.nested, min(r.dots+1, 3), r.ordinary})
			}
			if inst.MatchRune('/') || windows && inst.MatchRune('\\') {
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

// group describes m[i], if m holds the groups of a known pattern.
func (ev *evaluator) group(v *flow.Value) (taint, bool) {
	match := v.Args[0].Plain()
	if len(v.Args) != 2 || ev.about(match).does.Transfer != catalog.Groups || len(match.Args) != 2 {
		return taint{}, false
	}
	pattern, known := ev.patternOf(match.Args[0])
	re, err := syntax.Parse(pattern, syntax.Perl)
	if !known || err != nil {
		return taint{}, false
	}
	group := findGroup(re, int(runeOf(v.Args[1].Plain().Const)))
	if group == nil {
		return taint{}, false
	}
	ways := admitted(group, ev.pkg.windows)
	if ways&symbolic.Climbing == 0 && isFixedPattern(group) {
		return taint{}, true
	}
	return ev.taint(match.Args[1]).Part().Closed(symbolic.AllWays &^ ways), true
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
