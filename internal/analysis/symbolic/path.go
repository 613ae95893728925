// Package symbolic describes a string by how it was made: a head, then steps,
// each with what is known of its text. It is plain data with pure functions,
// and knows nothing of syntax, types or rules.
package symbolic

import (
	"slices"
	"strings"
)

// A Path is one way in which a string can have been made.
type Path struct {
	Head  Origin
	Steps []Step
	In    string // the fields (".a.b") that hold the string, if the value is a struct
}

// An OriginKind says where a head comes from.
type OriginKind uint8

const (
	Computed  OriginKind = iota
	Literal              // a struct literal, whose fields are listed beside it
	Constant             // Text
	Parameter            // Param, then Fields
	Global               // Var, then Fields
)

// A Tree says whose files lie under a root, as a directive declares it.
type Tree uint8

const (
	AnyonesTree   Tree = iota
	OwnersLinks        // its links are meant, so only ".." counts
	StrangersTree      // even a fixed name in it may be a link
)

// An Origin is the leading part of a path.
type Origin struct {
	Kind    OriginKind
	Param   int
	Var     string // "import/path.Name"
	Fields  string
	Inexact bool   // an element of what the fields above name
	Text    string // the constant, or how the source spells the head
	IsRoot  bool   // a caller's root: a parameter, or a field that is named or declared as one
	Tree    Tree
	// TakenAsClean means that a prefix test has closed the parameter's ways to climb, which holds only for a cleaned path.
	TakenAsClean bool
	// IsFenced means that a path built from it was tested to lie inside some directory. That closed its ways, and no test of its own.
	IsFenced bool
	Taint    Taint
	Field    FieldID // the field, or the package's own variable, that the head is
}

// A StepOp is something done to a path.
type StepOp uint8

const (
	Join       StepOp = iota // add an element, and clean
	Append                   // add text
	Temp                     // add the random name of a new file
	Dir                      // drop the last element
	Clean                    // clean
	Abs                      // make absolute
	Resolve                  // resolve links
	Checked                  // a guard saw the path as it stands
	WorkingDir               // the helper that built the path also takes an absolute one in its place
	FS                       // open as a file system
	Enter                    // what follows is a name inside the path, if that turns out to be a file system
	Opened                   // a file was opened with the path, and has been asked for its name
)

// A Listing says how a name was found in the very directory that it is joined to.
type Listing uint8

const (
	NotListed Listing = iota
	Flat
	Walked
)

// A Step extends or transforms a path.
type Step struct {
	Op       StepOp
	Child    bool   // starts a new element
	Const    bool   // Text is the added text itself
	Text     string // otherwise, how the source spells it
	Param    int    // 1 + the parameter that is added whole, or 0
	Taint    Taint
	Guard    Guard // for Resolve and Checked
	Listing  Listing
	Resolves bool // for FS: it keeps links inside when it opens a file

	// These hold only within a function, or within a package.
	At    Span // where the function takes the step
	Inner Span // where a helper of the package takes it
	Value int  // the function's number for the added value, or 0
	Entry int  // the function's identity of the directory entry whose name is added, or 0
}

// Adds reports whether the step adds text.
func (s Step) Adds() bool { return s.Op == Join || s.Op == Append || s.Op == Temp }

// keepsPlace reports whether the path names the same file after the step.
func (s Step) keepsPlace() bool { return !s.Adds() && s.Op != Dir }

// Nests reports whether the step may add several elements.
func (s Step) Nests() bool {
	return s.Taint.Nests() || s.Const && strings.ContainsAny(strings.Trim(s.Text, Separators), Separators)
}

// IsSeparator reports whether the step adds nothing but separators.
func (s Step) IsSeparator() bool { return s.Const && s.Child && strings.Trim(s.Text, Separators) == "" }

// Separators holds the separators of every system.
const Separators = `/\`

// StartsWithSeparator reports whether text does.
func StartsWithSeparator(text string) bool { return strings.IndexAny(text, Separators) == 0 }

// EndsInSeparator reports whether text does.
func EndsInSeparator(text string) bool { return text != "" && StartsWithSeparator(text[len(text)-1:]) }

// HasName reports whether constant text holds more than separators and dots.
func HasName(text string) bool { return strings.Trim(text, Separators+".") != "" }

// IsDot reports whether constant text, such as "" or "./", stands for the directory that it is joined to.
func IsDot(text string) bool { return !HasName(text) && !strings.Contains(text, "..") }

// HasDotDot reports whether constant text has ".." as an element.
func HasDotDot(text string) bool {
	return slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(Separators, r) }), "..")
}

// Text returns the path that is a constant.
func Text(constant string) Path { return Path{Head: Origin{Kind: Constant, Text: constant}} }

// Then returns p followed by a step.
func (p Path) Then(s Step) Path {
	if s.Guard == Declared { // any other guard closes ".." only by a test that is proved to
		p = p.Closed(Leaving)
	}
	n := len(p.Steps)
	if s.Op == Dir && n > 0 && p.Steps[n-1].joinsOneElement() {
		p.Steps = append(slices.Clip(p.Steps[:n-1]), Step{Op: Clean, At: s.At})
		return p
	}
	p.Steps = append(slices.Clip(p.Steps), s)
	if len(p.Steps) > MaxSteps {
		return p.Folded()
	}
	return p
}

// ThenAll returns p followed by the steps.
func (p Path) ThenAll(steps []Step) Path {
	for _, s := range steps {
		p = p.Then(s)
	}
	return p
}

func (s Step) joinsOneElement() bool {
	return s.Op == Join && !s.Nests() && !(s.Const && (s.Text == "" || HasDotDot(s.Text)))
}

// MapSteps returns p with f applied to every step.
func (p Path) MapSteps(f func(Step) Step) Path {
	steps, shared := slices.Clip(p.Steps), true
	for i, s := range p.Steps {
		if mapped := f(s); mapped != s {
			if shared {
				steps, shared = slices.Clone(steps), false // most calls change nothing, and need no copy
			}
			steps[i] = mapped
		}
	}
	p.Steps = steps
	return p
}

// MapTaints returns p with f applied to the head and to every step.
func (p Path) MapTaints(f func(Taint) Taint) Path {
	p.Head.Taint = f(p.Head.Taint)
	return p.MapSteps(func(s Step) Step {
		s.Taint = f(s.Taint)
		return s
	})
}

// Closed returns p once a check has ruled out the ways.
func (p Path) Closed(ways Ways) Path {
	return p.MapTaints(func(t Taint) Taint { return t.Closed(ways) })
}

// Has reports whether p has a step of the kind.
func (p Path) Has(op StepOp) bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Op == op })
}

// Tail describes all that was added to the head.
func (p Path) Tail() (t Taint) {
	for _, s := range p.Steps {
		t = t.Plus(s.Taint)
	}
	return t
}

// Taint describes the whole of p as text.
func (p Path) Taint() Taint {
	if len(p.Steps) == 0 {
		return p.Head.Taint
	}
	tail := p.Tail()
	// Only the first part can make a path absolute.
	switch {
	case p.IsAtTop():
		tail.Open[Absolute] = tail.Open[Slash]
	case p.Head.Kind != Constant || p.Head.Text != "":
		tail.Open[Absolute] = 0
	}
	t := p.Head.Taint.Plus(tail)
	switch {
	case p.StartsBelowHead():
		// A ".." that was a whole name is now one element among others.
		t.Open[Up] |= p.Head.Taint.Open[Dots] | p.Climbers(false)
	case p.isOneLongerName():
		t.Open[Dots] = 0
	}
	return t
}

// isOneLongerName reports whether constant text is glued to p's variable parts, which then cannot be just "..".
func (p Path) isOneLongerName() bool {
	isGlue := func(text string) bool { return strings.Trim(text, ".") != "" }
	if slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Child || s.Const && s.Nests() || s.Const && EndsInSeparator(s.Text) }) {
		return false
	}
	return p.Head.Kind == Constant && isGlue(p.Head.Text) || slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Const && isGlue(s.Text) })
}

// IsAtTop reports whether p is "/" followed at once by a variable name.
func (p Path) IsAtTop() bool {
	i := slices.IndexFunc(p.Steps, Step.Adds)
	return p.Head.Kind == Constant && p.Head.Text == "/" && i >= 0 && !p.Steps[i].Const
}

// IsBuilt reports whether p names something inside a directory.
func (p Path) IsBuilt() bool {
	child := false
	for _, s := range p.Steps {
		child = child || s.Child
		if child && s.Adds() && (!s.Const || HasName(s.Text)) {
			return true
		}
	}
	return false
}

// Elements counts the steps that start an element.
func (p Path) Elements() (n int) {
	for _, s := range p.Steps {
		if s.Child && s.Adds() {
			n++
		}
	}
	return n
}

// HasVariableName reports whether p is built, and not only of fixed names.
func (p Path) HasVariableName() bool { return p.IsBuilt() && p.Tail().Varies() }

// StartsBelowHead reports whether the first text that p adds goes inside its
// head, or inside the head's directory, rather than onto the head's own name.
func (p Path) StartsBelowHead() bool {
	i := slices.IndexFunc(p.Steps, Step.Adds)
	return i >= 0 && p.Steps[i].Child
}

// IsUnderRoot reports whether p is built inside a caller's root.
func (p Path) IsUnderRoot() bool {
	return p.Head.IsRoot && p.StartsBelowHead() && !(p.Has(WorkingDir) && p.isBesideHead()) && !p.isSibling()
}

// isBesideHead reports whether the names go into the directory of the head. p must have one.
func (p Path) isBesideHead() bool {
	return Path{Steps: p.Steps[:slices.IndexFunc(p.Steps, Step.Adds)]}.Has(Dir)
}

// isSibling recognises Join(Dir(file), Base(file)+".tmp"): the caller chose
// the directory and the name together, so neither confines the other.
func (p Path) isSibling() bool {
	tail := p.Tail()
	return p.isBesideHead() && !tail.Nests() && tail.By&^p.Head.Taint.By == 0 && !tail.Has(Listed)
}

// IsDeep reports whether a variable part can be a directory on the way to the leaf.
func (p Path) IsDeep() bool {
	varies := false
	for _, s := range p.Steps {
		if s.Taint.Nests() || varies && (s.Child || s.Nests()) {
			return true
		}
		varies = varies || s.Taint.Varies()
	}
	return false
}

// IsEmpty reports whether p is the empty string, which helpers return with an error.
func (p Path) IsEmpty() bool {
	return p.Head.Kind == Constant && p.Head.Text == "" && !slices.ContainsFunc(p.Steps, Step.Adds)
}

// IsClean reports whether filepath.Clean would leave p as it is.
func (p Path) IsClean() bool {
	for _, s := range slices.Backward(p.Steps) {
		switch s.Op {
		case Append:
			if !s.Const || s.Child || strings.ContainsAny(s.Text, Separators) {
				return false
			}
		case Checked, WorkingDir, Opened:
		default:
			return true
		}
	}
	return false
}

// EndsInSeparator reports whether p is known to.
func (p Path) EndsInSeparator() bool {
	if n := len(p.Steps); n > 0 {
		last := p.Steps[n-1]
		return last.Op == Append && last.Const && EndsInSeparator(last.Text)
	}
	return p.Head.Kind == Constant && EndsInSeparator(p.Head.Text)
}

// IsOpened reports whether p is the path of an open file, or leads to it. The call that opened it answers for that.
func (p Path) IsOpened() bool {
	for _, s := range slices.Backward(p.Steps) {
		if s.Op == Opened || s.Adds() {
			return s.Op == Opened
		}
	}
	return false
}

// Portable returns p without what holds only inside its function.
func (p Path) Portable() Path {
	return p.MapSteps(func(s Step) Step {
		if !s.Inner.IsValid() {
			s.Inner = s.At
		}
		s.At, s.Value, s.Entry = Span{}, 0, 0
		return s
	})
}

// Exported returns p without what holds only inside its package.
func (p Path) Exported() Path {
	p.Head.Field = 0
	return p.Portable().MapTaints(Taint.Exported).MapSteps(func(s Step) Step {
		s.Inner = Span{}
		return s
	})
}

// IsTemporary reports whether p is a random name that a call has just made, with no variable name below it.
func (p Path) IsTemporary() bool {
	i := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Op == Temp })
	return i >= 0 && !Path{Steps: p.Steps[i:]}.Tail().Varies()
}
