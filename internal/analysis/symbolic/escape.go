package symbolic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Anywhere returns those who can make p name any file, because their text leads it.
func (p Path) Anywhere() Choosers { return p.Head.Taint.Open[Up] | p.Taint().Open[Absolute] }

// Climbers returns those who can lead p out of a boundary with "..".
// onDir says that the call does harm to a directory, so that ".." at the very end counts.
func (p Path) Climbers(onDir bool) (who Choosers) {
	for i := range p.Steps {
		who |= p.ClimbersAt(i, onDir)
	}
	return who
}

// ClimbersAt is Climbers for step i alone.
func (p Path) ClimbersAt(i int, onDir bool) Choosers {
	s := p.Steps[i]
	if s.Taint.Open[Dots] == 0 {
		return s.Taint.Open[Up]
	}
	// A name of just ".." climbs only as an element of its own, with something left to reach.
	starts := s.Child || Path{Head: p.Head, Steps: p.Steps[:i]}.EndsInSeparator()
	ends := onDir
	if next := slices.IndexFunc(p.Steps[i+1:], Step.Adds); next >= 0 {
		ends = p.Steps[i+1+next].Child
	}
	if starts && ends {
		return s.Taint.Who(Climbing)
	}
	return s.Taint.Open[Up]
}

// IsClosed reports whether each variable name is a listed entry or a single
// element that cannot be "..", so that only a planted link gets out.
func (p Path) IsClosed() bool {
	return !slices.ContainsFunc(p.Steps, func(s Step) bool {
		return s.Taint.Who(Climbing) != 0 || s.Taint.Nests() && !s.Taint.Has(Listed)
	})
}

// Hostile returns the index of the step that is most to blame, or -1 if none adds text.
// Of equals it is the last, whose boundary names the others.
func (p Path) Hostile(onDir bool) int {
	hostile, worst := -1, 0
	for i, s := range p.Steps {
		if !s.Adds() {
			continue
		}
		blame := 1
		switch climbers := p.ClimbersAt(i, onDir); {
		case climbers&Stranger != 0:
			blame = 6
		case climbers != 0:
			blame = 5
		case s.Taint.IsStrangers():
			blame = 4
		case s.Taint.Varies():
			blame = 3
		case !s.IsSeparator():
			blame = 2
		}
		if blame >= worst {
			hostile, worst = i, blame
		}
	}
	return hostile
}

// Name spells the text that step i adds.
func (p Path) Name(i int) string {
	switch {
	case i < 0:
		return p.Spelling()
	case p.Steps[i].Const:
		return strconv.Quote(p.Steps[i].Text)
	}
	return cmp.Or(p.Steps[i].Text, "a name that the helper adds")
}

// Boundary spells the directory that step i is joined to, as in s.dir/public.
func (p Path) Boundary(i int) string {
	start := i
	for start > 0 && !p.Steps[start].Child {
		start--
	}
	p.Steps = p.Steps[:max(start, 0)]
	if text := strings.TrimRight(p.Spelling(), Separators); text != "" {
		return text
	}
	return p.Spelling()
}

// Spelling writes p for a message.
func (p Path) Spelling() string {
	text, constant := p.Head.Text, p.Head.Kind == Constant
	for _, s := range p.Steps {
		switch {
		case s.Op == Dir:
			text, constant = "Dir("+text+")", false
		case s.Adds() && s.Child:
			text = strings.TrimRight(text, Separators) + "/" + strings.TrimLeft(s.Text, Separators)
		case s.Adds() && !s.Const && !EndsInSeparator(text):
			text += "+" + s.Text
		case s.Adds():
			text += s.Text
		}
		constant = constant && (s.Const || !s.Adds())
	}
	if constant {
		return strconv.Quote(text)
	}
	return text
}

// HasInnerClimber reports whether a name in p can climb out of a directory that p spells before it.
// Beside a file, or after a constant "..", climbing is meant.
func (p Path) HasInnerClimber() bool {
	below := false
	for i, s := range p.Steps {
		if s.Op == Dir || s.Const && HasDotDot(s.Text) {
			return false
		}
		below = below || s.Child && (i > 0 || p.Head.Kind != Constant || HasName(p.Head.Text))
		if below && s.Taint.Open[Up] != 0 {
			return true
		}
	}
	return false
}

// LastName returns the directory of p, if all that varies in p is one last element which cannot be "..".
// A call that does not follow that element stays in the directory. dots says that ".." does no harm either.
func (p Path) LastName(dots bool) (dir Path, ok bool) {
	if !p.HasVariableName() || p.IsDeep() || !dots && p.Climbers(true) != 0 {
		return Path{}, false
	}
	start := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Taint.Varies() })
	for start > 0 && !p.Steps[start].Child {
		start--
	}
	p.Steps = p.Steps[:start]
	return p, true
}
