package boundary

import (
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A level is a directory that the next name must stay in: the pieces before end, and the start of a constant.
type level struct {
	end   int
	extra string
	name  int // the name's first variable piece
}

// levels divides a shape at its boundaries, the root first. In a stranger's tree, constants are names too.
func (s shape) levels(strangersTree bool) (levels []level, why reason.Reason) {
	if s.fault != "" {
		return nil, s.fault
	}
	var next level   // where the element under way starts
	taken := false   // the element has a name already, or lies beside one
	oneName := false // no further boundary holds
	parents := 0
	for i, p := range s.pieces {
		if p.joined {
			next, taken = level{end: i}, false
		}
		startsStrangersPart := strangersTree && len(levels) == 0 && (p.kind == fixed || symbolic.HasName(p.value))
		isName := i > 0 && (p.kind == variable || startsStrangersPart)
		continuesName := taken || oneName || len(levels) > 0 && (p.isWalked || s.followsShard(i))
		switch {
		case p.kind == parent:
			if parents++; parents > 1 {
				return nil, reason.Guess
			}
			oneName = true
		case p.kind == constant && symbolic.HasDotDot(p.value) && len(levels) > 0:
			return nil, reason.Guess
		case isName && taken && s.isGluedOn(i):
			return nil, reason.Sibling
		case !isName || continuesName:
		case next == level{} && p.hasSlash:
			levels, taken = append(levels, level{i, "/", i}), true
		case p.kind == constant && !p.joined && symbolic.StartsWithSeparator(p.value):
			levels, taken = append(levels, level{i, p.value[:1], i}), true
		case next == level{} && s.pieces[0].kind == constant:
			return nil, reason.NoRoot
		case next == level{}:
			return nil, reason.Sibling
		default:
			next.name = i
			levels, taken = append(levels, next), true
		}
		oneName = oneName || p.isDir && i > 0
		if cut := lastSeparator(p.value); cut >= 0 {
			next, taken = level{end: i, extra: p.value[:cut+1]}, false
		}
	}
	if len(levels) > 0 && levels[0].end == 0 && strings.Trim(levels[0].extra, symbolic.Separators) == "" {
		return nil, reason.NoRoot // nothing lies outside "/"
	}
	return levels, ""
}

// isGluedOn reports whether a name is added straight to a finished path, as in base + name.
// Whether base ends in a separator, and so is a boundary, cannot be told.
func (s shape) isGluedOn(i int) bool {
	p, before := s.pieces[i], s.pieces[i-1]
	return !p.joined && p.added.expr != nil && before.kind == variable && before.added != p.added
}

// hasSuffixAfter reports whether later code adds to the very element that piece i ends.
func (s shape) hasSuffixAfter(i int) bool {
	if i+1 == len(s.pieces) {
		return false
	}
	next := s.pieces[i+1]
	return !next.joined && !symbolic.StartsWithSeparator(next.value) && next.added != s.pieces[i].added
}

// addsDirectoryLater reports whether a separator is spelled inside a name, or the path is joined in several steps.
func (s shape) addsDirectoryLater() bool {
	for i, p := range s.pieces[1:] {
		if !p.joined && lastSeparator(p.value) >= 0 || p.joined && i > 0 && p.added != s.pieces[i].added {
			return true
		}
	}
	return false
}

func (s shape) followsShard(i int) bool {
	for _, p := range slices.Backward(s.pieces[:i]) {
		if p.kind != constant || symbolic.HasName(p.value) {
			return p.isShard
		}
	}
	return false
}
