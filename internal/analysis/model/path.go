package model

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A Path is one way in which a string can have been made: a head, then steps.
// Its exported fields travel in facts; the others hold only within a package.
type Path struct {
	Head  Origin
	Steps []Step
	In    string // the fields (".a.b") that hold the string, if the value is a struct
}

// An OriginKind says where a head comes from.
type OriginKind uint8

const (
	computed  OriginKind = iota
	literal              // a struct literal, whose fields are listed beside it
	constant             // Text
	parameter            // Param, then Fields
	global               // Pkg.Var, then Fields
)

// An Origin is the leading part of a path.
type Origin struct {
	Kind              OriginKind
	Param             int
	Pkg, PkgName, Var string
	Named             bool // its type is not plain string
	Fields            string
	Inexact           bool   // an element of what the fields above name
	Text              string // the constant, or how the source spells the head
	IsRoot            bool   // by the default rules
	Taint             Taint

	field *types.Var // the field it was read from
}

// A StepOp is something done to a path.
type StepOp uint8

const (
	Join     StepOp = iota // add an element, and clean
	Append                 // add text
	Dir                    // drop the last element
	Clean                  // clean
	Abs                    // make absolute
	Resolve                // resolve links
	Checked                // a guard saw the path as it stands
	Temp                   // add the random name of a new file
	Optional               // the helper that built the path also takes an absolute one in its place
	FS                     // open as a file system
	Unwrap                 // the support code's String: nothing before it is confined any more
	Bypass                 // the support code's Unconfined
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
	Confined bool  // the support code keeps what is added inside the directory before it

	base  *Anchor     // the path before this step
	at    ast.Node    // where this function takes the step
	from  token.Pos   // where a helper of this package takes it
	entry *flow.Value // the directory entry whose name is added
}

func (s Step) adds() bool { return s.Op == Join || s.Op == Append || s.Op == Temp }

// keepsPlace reports whether the path names the same file after the step.
func (s Step) keepsPlace() bool { return !s.adds() && s.Op != Dir }

func (s Step) nests() bool {
	return s.Taint.nests() || s.Const && strings.ContainsAny(strings.Trim(s.Text, separators), separators)
}

// IsWithinElement reports whether the step adds fixed or listed text without a separator.
func (s Step) IsWithinElement() bool {
	return (s.Op == Join || s.Op == Append && !s.Child) && !s.Taint.has(anything) && s.Taint.Params == 0 &&
		!s.climbsByDesign() && !(s.Const && strings.ContainsAny(s.Text, separators))
}

func (s Step) climbsByDesign() bool {
	return s.Const && slices.Contains(strings.FieldsFunc(s.Text, isSeparator), "..")
}

const separators = `/\`

func isSeparator(r rune) bool { return r == '/' || r == '\\' }

func endsInSeparator(s string) bool { return s != "" && isSeparator(rune(s[len(s)-1])) }

// Beyond these sizes paths are merged: findings stay, detail goes.
const (
	maxSteps        = 24
	maxAlternatives = 24
)

// then returns p followed by a step.
func (p Path) then(s Step) Path {
	if s.Op == Unwrap {
		p.Steps = slices.Clone(p.Steps)
		for i := range p.Steps {
			p.Steps[i].Confined = false
		}
	}
	if n := len(p.Steps); s.Op == Dir && n > 0 {
		if last := p.Steps[n-1]; last.Op == Join && !last.nests() && !last.climbsByDesign() && (!last.Const || last.Text != "") {
			p.Steps = append(slices.Clip(p.Steps[:n-1]), Step{Op: Clean, base: last.base, at: s.at})
			return p
		}
	}
	p.Steps = append(slices.Clip(p.Steps), s)
	if len(p.Steps) > maxSteps {
		return p.folded()
	}
	return p
}

// folded returns p with all its steps summed up in one.
func (p Path) folded() Path {
	if len(p.Steps) == 0 {
		return p
	}
	sum := Step{Op: Append, Child: p.startsBelowHead(), Text: p.Name(), Taint: p.tail().with(nested), at: p.Steps[0].at}
	sum.Confined = p.isConfined() && !p.exposed().tail().varies()
	if !slices.ContainsFunc(p.Steps, Step.climbsByDesign) {
		sum.base = p.Steps[0].base
	}
	return p.summed(sum)
}

// summed returns p with one step for all that it adds. What keeps p from being reported stays.
func (p Path) summed(sum Step) Path {
	guard, optional := p.guard(), p.has(Optional)
	if p.Steps = []Step{sum}; guard != unguarded {
		p.Steps = append(p.Steps, Step{Op: Checked, Guard: guard})
	}
	if optional {
		p.Steps = append(p.Steps, Step{Op: Optional})
	}
	return p
}

func (p Path) has(op StepOp) bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Op == op })
}

// tail describes all that was added to the head.
func (p Path) tail() (t Taint) {
	for _, s := range p.Steps {
		t = t.plus(s.Taint)
	}
	return t
}

func (p Path) taint() Taint { return p.Head.Taint.plus(p.tail()) }

// built reports whether p names something inside a directory.
func (p Path) built() bool {
	child := false
	for _, s := range p.Steps {
		if child = child || s.Child; child && s.adds() && (!s.Const || strings.Trim(s.Text, separators+".") != "") {
			return true
		}
	}
	return false
}

func (p Path) startsBelowHead() bool {
	i := slices.IndexFunc(p.Steps, func(s Step) bool { return !s.keepsPlace() })
	return i >= 0 && p.Steps[i].Child
}

func (p Path) underRoot() bool { return p.Head.IsRoot && p.startsBelowHead() && !p.has(Optional) }

// deep reports whether a variable part can be a directory on the way to the leaf.
func (p Path) deep() bool {
	varies := false
	for _, s := range p.Steps {
		if s.Taint.nests() || varies && (s.Child || s.nests()) {
			return true
		}
		varies = varies || s.Taint.varies()
	}
	return false
}

// IsEmpty reports whether p is the empty string, which helpers return with an error.
func (p Path) IsEmpty() bool {
	return p.Head.Kind == constant && p.Head.Text == "" && !slices.ContainsFunc(p.Steps, Step.adds)
}

// IsClean reports whether filepath.Clean would leave p as it is.
func (p Path) IsClean() bool {
	for _, s := range slices.Backward(p.Steps) {
		if s.Op == Append && (!s.Const || s.Child || strings.ContainsAny(s.Text, separators)) {
			return false
		}
		if s.Op != Append && s.Op != Checked && s.Op != Optional && s.Op != Bypass {
			return true
		}
	}
	return false
}

// EndsInDir reports whether p is the parent of another path.
func (p Path) EndsInDir() bool {
	for _, s := range slices.Backward(p.Steps) {
		if !s.keepsPlace() {
			return s.Op == Dir
		}
	}
	return false
}

// Root is how a message names the root.
func (p Path) Root() string {
	if p.Head.Kind == constant {
		return fmt.Sprintf("%q", p.Head.Text)
	}
	return p.Head.Text
}

// Name is how a message names the part below the root: the first that can
// climb, or else the first that varies, or else the last.
func (p Path) Name() string {
	name, rank := "", 0
	for _, s := range p.Steps {
		switch {
		case !s.adds():
		case s.Taint.has(climbs):
			return s.Text
		case s.Taint.varies() && rank < 1:
			name, rank = s.Text, 1
		case rank == 0 && s.Const:
			name = fmt.Sprintf("%q", s.Text)
		case rank == 0:
			name = s.Text
		}
	}
	return cmp.Or(name, "a name that the helper adds")
}

// mapTaints returns p with f applied to the head and to every step.
func (p Path) mapTaints(f func(Taint) Taint) Path {
	p.Head.Taint = f(p.Head.Taint)
	p.Steps = slices.Clone(p.Steps)
	for i := range p.Steps {
		p.Steps[i].Taint = f(p.Steps[i].Taint)
	}
	return p
}

// portable returns p without what holds only inside its function.
func (p Path) portable() Path {
	p.Steps = slices.Clone(p.Steps)
	for i := range p.Steps {
		s := &p.Steps[i]
		if s.at != nil && !s.from.IsValid() {
			s.from = s.at.Pos()
		}
		s.base, s.at, s.entry = nil, nil, nil
	}
	return p
}
