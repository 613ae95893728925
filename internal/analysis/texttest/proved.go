package texttest

import (
	"iter"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Proved is what tests have shown of some text: the ways that they close, and
// the properties below, which close a way only together.
type Proved uint16

const (
	// Inside marks a test that compares a path with its root, the only kind
	// that still sees anything once Join has worked the ".." into the path.
	Inside Proved = 1 << (iota + Proved(symbolic.NumWays))

	Local       // joined to a directory, it stays there, though it may be "a/../b"
	CleansLocal // cleaning leaves no "..", though it may be "/../b"
	Tidy        // cleaning would resolve no ".." in it
	Rooted      // it starts at the top
	Prefixed    // it starts with a directory and a separator
	NoLeadingUp // it does not start with "../"
	NoSlash
	NoBackslash

	Everything Proved = 1<<(iota+Proved(symbolic.NumWays)) - 1
)

const (
	up       = Proved(1 << symbolic.Up)
	absolute = Proved(1 << symbolic.Absolute)
	climbing = Proved(symbolic.Climbing)

	// StaysInside is proved of a path that lies below its root.
	StaysInside = Inside | Proved(symbolic.Leaving)
)

// Closing returns the proof that the ways are closed.
func Closing(ways symbolic.Ways) Proved { return Proved(ways) }

// Has reports whether all of q is in p.
func (p Proved) Has(q Proved) bool { return p&q == q }

// implications holds what follows from what. One pass in this order finds it all.
var implications = []struct{ given, follows Proved }{
	{NoSlash | NoBackslash, Proved(symbolic.Nesting)},
	{1 << symbolic.Slash, NoSlash | NoBackslash},
	{Prefixed, absolute},
	{Local, CleansLocal},
	{CleansLocal | absolute, Local},
	{Tidy | NoLeadingUp, up},
	{Tidy | Rooted, climbing},
	{Tidy | CleansLocal, climbing},
	{climbing, Tidy | Local | CleansLocal},
	{up, NoLeadingUp},
	{Tidy | Prefixed, StaysInside | Local | CleansLocal | NoLeadingUp},
}

// Implied returns p with all that follows from it.
func (p Proved) Implied() Proved {
	for _, rule := range implications {
		if p.Has(rule.given) {
			p |= rule.follows
		}
	}
	return p
}

// LeavesPrefix reports whether text was tested to start with a directory, and can climb out of that: "conf/../key".
func (p Proved) LeavesPrefix() bool { return p.Implied()&(Prefixed|Tidy) == Prefixed }

// Closed returns the ways that are closed to the text.
func (p Proved) Closed() symbolic.Ways {
	if p = p.Implied(); p.Has(Local) && !p.LeavesPrefix() {
		p |= climbing
	}
	return symbolic.Ways(p) & symbolic.AllWays
}

// AfterClean returns what holds of the text once it is cleaned.
func (p Proved) AfterClean() Proved {
	if p = p.Implied(); !p.Has(Tidy) {
		p &^= Prefixed | NoLeadingUp // cleaning may bring a ".." to the front
	}
	return (p | Tidy).Implied()
}

// BeforeClean returns what holds of text, given that p holds of it once it is cleaned.
func (p Proved) BeforeClean() Proved {
	if p = (p | Tidy).Implied(); p.Has(Inside) {
		return p
	}
	return (p & (absolute | Rooted | CleansLocal)).Implied()
}

// Absent returns what is proved of text that lacks a substring or, if anyOf is set, each of its characters.
func (s Separators) Absent(text string, anyOf bool) (p Proved) {
	lacks := func(r rune) bool { return text == string(r) || anyOf && strings.ContainsRune(text, r) }
	p = Closing(s.without(lacks))
	switch {
	case text == "..":
		p |= Closing(symbolic.Dotted)
	case text == "../" && s == Unix && !anyOf:
		p |= up
	case s == Windows && lacks('/'):
		p |= NoSlash
	case s == Windows && lacks('\\'):
		p |= NoBackslash
	}
	return p.Implied()
}

// Prefix returns what is proved of text that starts with a constant, or that does not.
func (s Separators) Prefix(prefix string, starts bool) (p Proved) {
	switch {
	case starts && symbolic.HasDotDot(prefix):
		return 0
	case starts && symbolic.HasName(prefix) && symbolic.EndsInSeparator(prefix):
		p = Prefixed
	case !starts && prefix == "/":
		return absolute
	case !starts && (prefix == ".." || prefix == "."):
		return NoLeadingUp | 1<<symbolic.Dots
	case !starts && (prefix == "../" || prefix == `..\` && s == Windows):
		return NoLeadingUp // ".." itself passes
	}
	if starts && symbolic.StartsWithSeparator(prefix) {
		p |= Rooted
	}
	return p
}

// Each yields the members of p, one at a time.
func (p Proved) Each() iter.Seq[Proved] {
	return func(yield func(Proved) bool) {
		for rest := p; rest != 0 && yield(rest&-rest); rest &= rest - 1 {
		}
	}
}
