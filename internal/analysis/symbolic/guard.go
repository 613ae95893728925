package symbolic

// A Guard grades a check for symlinks, weakest first.
type Guard uint8

const (
	Unguarded   Guard = iota
	NameOnly          // only the name of a function says that it is a guard
	RootOnly          // a name was added after resolving
	Uncompared        // the result is not compared with the root
	Miscompared       // it is compared in a way that lets an outside path pass
	FailsOpen         // a failure does not stop the call
	LeafOnly          // Lstat, tested for ModeSymlink
	NoFollow          // O_NOFOLLOW
	Linkless          // no element is a link, but nothing was compared with the root
	ParentOnly        // the directory is resolved and compared, and the last element may be any link
	Dangling          // resolved and compared, but a path that does not exist passes, as a dangling link does
	Verified          // resolved and compared: only a race is left
	Declared          // a directive vouches for it
)

// LooksAtLinks reports whether the guard does anything about links, however badly.
func (g Guard) LooksAtLinks() bool { return g > NameOnly }

// IsSound reports whether the code's own test is right about all that it looks at.
func (g Guard) IsSound() bool { return Linkless <= g && g < Declared }

// StopsClimbing reports whether the guard compares the path with its root, and so is meant to stop ".." too.
func (g Guard) StopsClimbing() bool { return g >= ParentOnly }

// Guard grades the checks that are part of how p was made.
func (p Path) Guard() Guard {
	guard := Unguarded
	for _, s := range p.Steps {
		guard = guard.after(s)
	}
	return guard
}

// after returns what is left of a path's guard once it has taken a step.
func (g Guard) after(s Step) Guard {
	switch {
	case s.Guard != Unguarded:
		return s.Guard
	case s.Taint.Has(Resolved):
		return Uncompared
	case s.keepsPlace():
		return g
	case g == LeafOnly:
		return Unguarded
	case g == ParentOnly && s.Op == Dir:
		return Verified
	case g == ParentOnly && (s.Child || s.Nests()):
		return RootOnly // the last element is now a directory on the way
	case g == Unguarded, g == ParentOnly, !s.Taint.Varies():
		return g
	case g == NameOnly, g == Declared:
		return Unguarded
	case g >= Linkless && !s.Nests():
		return ParentOnly
	}
	return RootOnly
}
