package symbolic

// A Guard grades a check for symlinks, weakest first.
type Guard uint8

const (
	Unguarded   Guard = iota
	NameOnly          // a function named like a guard, whose body looks at no link
	RootOnly          // a name was added after resolving
	Uncompared        // the result is not compared with the root
	Miscompared       // it is compared in a way that lets an outside path pass
	FailsOpen         // a failed resolution does not stop the call
	LeafOnly          // Lstat, tested for ModeSymlink
	NoFollow          // O_NOFOLLOW
	Dangling          // resolved and compared, but a path that does not exist passes, as a dangling link does
	Verified          // resolved and compared: only a race is left
	Declared          // a directive vouches for it
)

// LooksAtLinks reports whether the guard does anything about links, however badly.
func (g Guard) LooksAtLinks() bool { return g > NameOnly }

// StopsClimbing reports whether the guard compares the path with its root, which stops ".." too.
func (g Guard) StopsClimbing() bool { return g >= Dangling }

// Guard grades the checks that are part of how p was made.
func (p Path) Guard() Guard {
	guard := Unguarded
	for _, s := range p.Steps {
		switch {
		case s.Guard != Unguarded:
			guard = s.Guard
		case s.Taint.Has(Resolved):
			guard = Uncompared
		case guard == LeafOnly && !s.keepsPlace(), guard == Declared && s.Taint.Varies():
			guard = Unguarded
		case guard.LooksAtLinks() && s.Taint.Varies():
			guard = RootOnly
		}
	}
	return guard
}
