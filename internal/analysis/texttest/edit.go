package texttest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// An Edit says what rewriting text does to its ways. The zero Edit leaves them as they are.
type Edit struct {
	Closes symbolic.Ways
	// Frees means that a ".." which was part of an element can become one: " .." is trimmed.
	Frees bool
	// MakesDots means that dots can come to stand together: ".-." loses its dash, or "%2e" is replaced.
	MakesDots bool
	// MakesSeparators means that an element can be split: ".._x" has its "_" replaced.
	MakesSeparators bool
}

// Apply returns t after the edit. Text that has lost both its dots and its separators is taken
// to be of a strict form, such as a UUID, in which the edit finds nothing to work with.
func (e Edit) Apply(t symbolic.Taint) symbolic.Taint {
	if e.MakesDots {
		t.Open[symbolic.DotPair] |= t.Open[symbolic.Slash]
	}
	if e.MakesSeparators {
		t.Open[symbolic.Slash] |= t.Open[symbolic.DotPair]
	}
	if e.Reopens() {
		t = t.Respelled()
	}
	return t.Closed(e.Closes)
}

// Reopens reports whether the edit can undo an earlier test.
func (e Edit) Reopens() bool { return e.Frees || e.MakesDots || e.MakesSeparators }

// Replace describes replacing every old text by its new one. pairs are as for [strings.NewReplacer].
func (s Separators) Replace(pairs ...string) (e Edit) {
	var olds, news []string
	for pair := range slices.Chunk(pairs[:len(pairs)&^1], 2) {
		olds, news = append(olds, pair[0]), append(news, pair[1])
		e = s.putting(e, pair[1])
		// Dropping ".." leaves at most one dot of each run, and no two runs meet.
		if len(pairs) == 2 && pair[0] == ".." && pair[1] == "" {
			return Edit{Closes: symbolic.Dotted}
		}
	}
	puts := strings.Join(news, "")
	e.Closes = s.without(func(r rune) bool { return slices.Contains(olds, string(r)) && !strings.ContainsRune(puts, r) })
	if slices.Contains(olds, "..") && !e.MakesDots {
		e.Closes |= symbolic.Dotted
	}
	return e
}

// ReplaceMatches describes replacing every match of a pattern.
func (s Separators) ReplaceMatches(pattern, with string) Edit {
	if _, err := regexp.Compile(pattern); err != nil || strings.Contains(with, "$") {
		return Edit{Frees: true}
	}
	e := s.putting(Edit{}, with)
	// An empty match would be replaced, and the character after it kept.
	if re := regexp.MustCompile(pattern); re.MatchString("") && re.FindString("./") == "" {
		return e
	}
	e.Closes = s.without(func(r rune) bool { return !strings.ContainsRune(with, r) && findsAnywhere(pattern, string(r)) })
	if !e.MakesDots && findsAnywhere(pattern, "..") {
		e.Closes |= symbolic.Dotted
	}
	return e
}

// putting adds to e what follows from text being put in the place of other text.
func (s Separators) putting(e Edit, text string) Edit {
	e.MakesDots = e.MakesDots || text == "" || strings.HasPrefix(text, ".") || strings.HasSuffix(text, ".") || strings.Contains(text, "..")
	e.MakesSeparators = e.MakesSeparators || strings.ContainsAny(text, string(s))
	return e
}
