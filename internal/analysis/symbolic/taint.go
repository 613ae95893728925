package symbolic

import (
	"go/token"
	"iter"
	"math/bits"
	"strings"
)

// Choosers is a set of those who decide what some text is: the parameters of
// the declaration under analysis, a stranger, and code that is out of sight.
type Choosers uint64

const (
	Stranger Choosers = 1 << 63
	Unknown  Choosers = 1 << 62

	// These stand beside Unknown, for text that was kept or made outside the program. A stranger may have had a say in it.
	Program    Choosers = 1 << 61
	Database   Choosers = 1 << 60
	RootedFile Choosers = 1 << 59 // a file under a caller's root
	Route      Choosers = 1 << 58 // a stranger, but only by an option of a router that is out of sight
	Stored              = Program | Database | RootedFile | Route

	// MaxParams is how many parameters of a declaration are told apart.
	MaxParams = 58
)

// Param returns the set of one parameter. It is empty past [MaxParams].
func Param(index int) Choosers {
	if index < 0 || index >= MaxParams {
		return 0
	}
	return 1 << index
}

// OnlyParams returns c without those who are no parameter.
func (c Choosers) OnlyParams() Choosers { return c &^ (Stranger | Unknown | Stored) }

// Params yields the index of each parameter in c, in order.
func (c Choosers) Params() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := c.OnlyParams(); rest != 0; {
			index := bits.TrailingZeros64(uint64(rest))
			if !yield(index) {
				return
			}
			rest &^= Param(index)
		}
	}
}

// A Way is something that text can do to a path. Checks close ways one by one.
type Way uint8

const (
	Up       Way = iota // climb with a ".." among other elements
	Dots                // be exactly ".."
	Absolute            // start at the top of the file system
	DotPair             // hold ".." anywhere, which trimming can turn into an element
	Slash               // hold a separator
	Escape              // hold a "%", which a later call may decode
	NumWays
)

// Ways is a set of ways.
type Ways uint8

const (
	Climbing Ways = 1<<Up | 1<<Dots                // what cleaning below "/" closes
	Leaving  Ways = Climbing | 1<<Absolute         // what filepath.IsLocal closes
	Dotted   Ways = Climbing | 1<<DotPair          // what a test for ".." closes
	Nesting  Ways = 1<<Up | 1<<Absolute | 1<<Slash // what a test for separators closes
	AllWays  Ways = 1<<NumWays - 1
)

// Set returns the set of just w.
func (w Way) Set() Ways { return 1 << w }

// Has reports whether w is in the set.
func (s Ways) Has(w Way) bool { return s&w.Set() != 0 }

// Traits are what is known of text, whoever chooses it.
type Traits uint8

const (
	Variable   Traits = 1 << iota // not one of the fixed kinds of name
	Listed                        // the name of a directory entry
	FromCaller                    // a string parameter that callers can fill with ".."
	Relative                      // comes from filepath.Rel or a walk, so "." is honest
	Resolved                      // comes from filepath.EvalSymlinks
	Bounded                       // holds a variable name together with the directory that it was joined to
)

// A Span is a range of source in the package under analysis. Facts hold none.
type Span struct{ Pos, End token.Pos }

// IsValid reports whether the span is set.
func (s Span) IsValid() bool { return s.Pos.IsValid() }

// A Source is where a stranger's text enters the program.
type Source struct {
	Kind    string // as a message says it: "a request"
	Text    string // how the code spells it
	At      Span
	Format  string // the package that reads it, if it is an archive's and that is known
	URLPath bool   // the path of a request's URL, not yet decoded again
}

// MayBe reports whether s and t can be parts of the same input.
func (s *Source) MayBe(t *Source) bool {
	return s.Kind == t.Kind && (s.Format == t.Format || s.Format == "" || t.Format == "")
}

// A FieldID stands for a struct field within one package's analysis. Zero is none.
type FieldID int32

// A Taint describes text. The zero Taint is a fixed name.
type Taint struct {
	Traits Traits
	Whole  Choosers          // the parameters that are part of the text as they are, so it is fixed if they are
	By     Choosers          // who has a say in it
	Open   [NumWays]Choosers // who can still use each way
	Source *Source           // set if By holds the stranger
	Member string            // the fields (".a.b") of a struct parameter that the text was read from, if By has no other parameter
	Field  FieldID           // a field that the text was read from
}

// ChosenBy returns variable text with every way open.
func ChosenBy(who Choosers) Taint {
	return Taint{Traits: Variable, By: who}.Opened(AllWays)
}

// Anything is text of which nothing is known.
func Anything() Taint { return ChosenBy(Unknown) }

// From returns a stranger's text.
func From(source Source) Taint {
	t := ChosenBy(Stranger)
	t.Source = &source
	return t
}

// OfParam returns the text of a string parameter.
func OfParam(index int) Taint {
	if Param(index) == 0 {
		return Anything()
	}
	return Taint{Whole: Param(index), By: Param(index)}.Opened(AllWays)
}

// Has reports whether t has any of the traits.
func (t Taint) Has(traits Traits) bool { return t.Traits&traits != 0 }

// With returns t with more traits.
func (t Taint) With(traits Traits) Taint {
	t.Traits |= traits
	return t
}

// Varies reports whether t may be other than a fixed name.
func (t Taint) Varies() bool { return t.Has(Variable|Listed) || t.Whole != 0 }

// Nests reports whether t may be several elements.
func (t Taint) Nests() bool { return t.Open[Slash] != 0 }

// HidesBoundary reports whether t holds a name that can leave a directory inside t, which confining t as a whole does not stop.
// Rel has cleaned the ".." away, so no test of its result helps.
func (t Taint) HidesBoundary() bool { return t.Has(Bounded) && (t.Open[Up] != 0 || t.Has(Relative)) }

// InnerClimbers returns those who can climb inside t. A test that t stays in its root still lets "public/../private" through.
func (t Taint) InnerClimbers() Choosers { return t.Open[Up] | t.Open[DotPair]&t.Open[Slash] }

// IsStrangers reports whether a stranger has a say in t.
func (t Taint) IsStrangers() bool { return t.By&Stranger != 0 }

// ClosedWays returns the ways that nobody can use.
func (t Taint) ClosedWays() (closed Ways) {
	for w := range NumWays {
		if t.Open[w] == 0 {
			closed |= w.Set()
		}
	}
	return closed
}

// Who returns those who can use any of the ways.
func (t Taint) Who(ways Ways) (who Choosers) {
	for w := range NumWays {
		if ways.Has(w) {
			who |= t.Open[w]
		}
	}
	return who
}

// Plus describes text that is made of, or is either of, t and u.
func (t Taint) Plus(u Taint) Taint {
	if u.Source != nil && (t.Source == nil || u.danger() > t.danger()) {
		t.Source = u.Source
	}
	if t.Field == 0 || u.Field != 0 && t.Open[Up] == 0 {
		t.Field = u.Field
	}
	switch own, added := t.By.OnlyParams(), u.By.OnlyParams(); {
	case own == 0:
		t.Member = u.Member
	case added != 0 && own != added:
		t.Member = ""
	case added != 0:
		t.Member = commonFields(t.Member, u.Member)
	}
	t.Traits, t.Whole, t.By = t.Traits|u.Traits, t.Whole|u.Whole, t.By|u.By
	for w := range NumWays {
		t.Open[w] |= u.Open[w]
	}
	return t
}

// commonFields returns the longest chain of fields that a and b both start with.
func commonFields(a, b string) string {
	for a != b && !strings.HasPrefix(b, a+".") && a != "" {
		a = a[:strings.LastIndexByte(a, '.')]
	}
	return a
}

// danger ranks a taint with a source, so that a sum keeps the source that matters most.
func (t Taint) danger() int {
	switch {
	case t.Open[Up]&Stranger == 0:
		return 0
	case t.Source.URLPath:
		return 1
	}
	return 2
}

// Closed returns t once a check has ruled out the ways.
func (t Taint) Closed(ways Ways) Taint {
	for w := range NumWays {
		if ways.Has(w) {
			t.Open[w] = 0
		}
	}
	return t
}

// Opened returns t with the ways open to all who have a say in it.
func (t Taint) Opened(ways Ways) Taint {
	for w := range NumWays {
		if ways.Has(w) {
			t.Open[w] |= t.By
		}
	}
	return t
}

// Nested returns variable t once it may have been given a separator.
func (t Taint) Nested() Taint {
	if t.Varies() && !t.Nests() {
		t.Open[Slash] = Unknown
	}
	return t
}

// LimitedTo keeps only the ways that are open in limit too.
func (t Taint) LimitedTo(limit Taint) Taint {
	for w := range NumWays {
		t.Open[w] &= limit.Open[w]
	}
	return t
}

// Decoded returns t after unescaping, which undoes every check.
func (t Taint) Decoded() Taint {
	if t.Source != nil && t.Source.URLPath {
		source := *t.Source
		source.URLPath = false
		t.Source = &source
	}
	return t.Opened(AllWays)
}

// Unescaped returns t once it is taken for a part of a URL. Whoever can write a "%" can then write anything.
func (t Taint) Unescaped() Taint {
	for w := range NumWays {
		t.Open[w] |= t.Open[Escape]
	}
	return t
}

// Respelled returns t after characters were dropped or turned into
// separators. That makes an element of a ".." that was part of one.
func (t Taint) Respelled() Taint {
	t.Open[Dots] |= t.Open[DotPair]
	t.Open[Up] |= t.Open[DotPair] & t.Open[Slash]
	return t
}

// Element returns the last element of t, which may still be "..".
func (t Taint) Element() Taint {
	if t.Whole != 0 {
		t.Traits, t.Whole = t.Traits|Variable, 0
	}
	t.Traits &^= Bounded
	t.Open[Dots] |= t.Open[Up]
	return t.Closed(Nesting)
}

// Part returns some text that is read out of t, such as a field.
func (t Taint) Part() Taint {
	if t.By == 0 {
		return Anything()
	}
	t.Traits, t.Whole = Variable, 0
	return t
}

// Given restates t in a caller's terms. arg describes what it passes for a parameter.
func (t Taint) Given(arg func(param int) Taint) Taint {
	out := t.Without(t.By.OnlyParams())
	for param := range t.By.Params() {
		given := arg(param)
		if t.Whole&Param(param) == 0 {
			given.Traits, given.Whole = 0, 0
		}
		for w := range NumWays {
			if t.Open[w]&Param(param) == 0 {
				given.Open[w] = 0
			}
		}
		out = out.Plus(given)
	}
	return out
}

// Without returns t with the given choosers left out.
func (t Taint) Without(who Choosers) Taint {
	if t.Whole, t.By = t.Whole&^who, t.By&^who; t.By.OnlyParams() == 0 {
		t.Member = ""
	}
	for w := range NumWays {
		t.Open[w] &^= who
	}
	return t
}

// Detached returns t as seen from outside its function, where the parameters mean nothing.
func (t Taint) Detached() Taint {
	t = t.Given(func(int) Taint { return Anything() })
	t.Traits &^= FromCaller
	return t
}

// Exported returns t without what holds only inside its package.
func (t Taint) Exported() Taint {
	if t.Field = 0; t.Source != nil {
		source := *t.Source
		source.At = Span{}
		t.Source = &source
	}
	return t
}
