package model

import (
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// An exposure is a path as one sink meets it. Its methods name the conditions of the hazards.
type exposure struct {
	Hazard // with no Kind yet
	sink   Sink
	guard  symbolic.Guard
}

// kindsOf returns all that is wrong with a path that reaches a sink.
func kindsOf(sink Sink, h Hazard) (kinds []HazardKind) {
	e := exposure{h, sink, h.Path.Guard()}
	switch {
	case e.isAnsweredElsewhere():
		return nil
	case sink.op().IsArchive():
		return entryKinds(e.Path)
	case e.guard == symbolic.Declared, e.Path.Head.Tree == symbolic.OwnersLinks && e.Climbers() == 0:
		return nil
	}
	if dir, ok := e.Path.LastName(e.createsExclusively()); ok && !sink.Follow {
		e.Path = dir
	}
	p, unguarded, holds := e.Path, e.guard == symbolic.Unguarded, e.guardHolds()
	varies, isRooted := e.hasVariableName(), e.isUnderRoot()
	isWeak := !unguarded && !holds
	add := func(kind HazardKind, applies bool) {
		if applies {
			kinds = append(kinds, kind)
		}
	}
	add(UnderRoot, unguarded && isRooted)
	add(StrangersName, e.Climbers()&symbolic.Stranger != 0)
	add(StrangersLink, e.Linked && varies && !holds)
	add(DanglingLink, e.createsThroughLink() && p.Taint().IsStrangers())
	add(UnderGlobal, unguarded && e.isStrangersUnderGlobal())
	add(WeakGuard, isWeak && !e.isTestedAsText() && (isRooted || e.isStrangersUnderGlobal()))
	add(TextOnly, !holds && e.isTestedAsText())
	add(WeakFence, isWeak && !isRooted && e.isFenced())
	add(StoredName, e.StoredClimbers() != 0)
	add(Race, holds && varies && e.guard != symbolic.NoFollow)
	add(OtherRoot, !holds && varies && p.Head.Text != "/") // nothing lies outside "/"
	add(Rootless, unguarded && e.laysOutTree())
	add(FixedName, unguarded && !varies && e.hasOnlyFixedNames())
	return kinds
}

// isAnsweredElsewhere reports whether the path is none that this call can lead out: it is still inside a struct,
// is a name in a file system that is of unknown origin or confines it, or is that of a file which another call has opened or made.
func (e exposure) isAnsweredElsewhere() bool {
	p := e.Path
	isReopened := p.IsOpened() && !e.sink.op().IsArchive() && !e.sink.takesRoot()
	inUnknownFS := p.Has(symbolic.Enter) && !p.Has(symbolic.FS)
	isResolved := e.sink.op().Resolved && slices.ContainsFunc(p.Steps, func(s step) bool { return s.Resolves })
	return isResolved || p.In != "" || p.IsTemporary() || isReopened || inUnknownFS
}

// createsExclusively reports whether the call is an open that only ever makes a new entry. ".." is there already.
func (e exposure) createsExclusively() bool {
	return e.sink.op().HasFlags && e.sink.Write && e.guard == symbolic.Unguarded
}

// hasVariableName reports whether a name that is not fixed can lead the call out.
// A listed name is a single element, so that takes a call which follows it.
func (e exposure) hasVariableName() bool {
	tail := e.Path.Tail()
	followsListed := tail.Has(symbolic.Listed) && (e.sink.Follow || e.Path.IsDeep())
	return e.Path.IsBuilt() && (tail.Has(symbolic.Variable) || tail.Whole != 0 || followsListed)
}

func (e exposure) hasUnlistedName() bool {
	return e.Path.IsBuilt() && slices.ContainsFunc(e.Path.Steps, func(s step) bool { return s.Adds() && s.Listing == symbolic.NotListed })
}

func (e exposure) hasOnlyFixedNames() bool {
	return e.hasUnlistedName() && !e.Path.Tail().Has(symbolic.Listed) && e.Path.Head.Kind != symbolic.Constant && !e.sink.takesRoot()
}

// isUnderRoot reports whether the path is one that rootwrite and rootread are about.
func (e exposure) isUnderRoot() bool {
	return e.hasVariableName() && e.Path.IsUnderRoot() || e.hasUnlistedName() && e.Path.Head.Tree == symbolic.StrangersTree
}

func (e exposure) isStrangersUnderGlobal() bool {
	return e.hasVariableName() && e.Path.Head.Kind == symbolic.Global && e.Path.StartsBelowHead() && e.Path.Tail().IsStrangers()
}

// guardHolds reports whether only a race gets past the guard.
func (e exposure) guardHolds() bool {
	if e.Climbers() != 0 {
		return false
	}
	switch e.guard {
	case symbolic.LeafOnly, symbolic.NoFollow:
		return !e.Path.IsDeep() && !e.isTestedAsText() && (e.Path.IsBuilt() || !e.Path.Head.Taint.Nests())
	case symbolic.ParentOnly:
		return !e.sink.Follow
	case symbolic.Dangling:
		return !e.Creates
	}
	return e.guard >= symbolic.Linkless
}

// createsThroughLink reports whether the call writes through a link at the end, which its guard has let pass.
func (e exposure) createsThroughLink() bool {
	passes := e.guard == symbolic.Dangling || e.guard == symbolic.ParentOnly || e.guard == symbolic.FailsOpen && e.hasVariableName()
	return e.Creates && passes
}

// isFenced reports whether a comparison with a root shows that a variable path is meant to stay somewhere.
func (e exposure) isFenced() bool {
	compares := e.guard == symbolic.Miscompared || e.guard.StopsClimbing()
	if e.Path.IsBuilt() {
		return e.hasVariableName() && (compares || e.guard == symbolic.FailsOpen)
	}
	return compares && e.Path.Head.Taint.Varies()
}

// isTestedAsText recognises a write to a path with directories, which only a test of its text keeps in place:
//
//	if filepath.IsLocal(name) {
//		os.Create(name)
//	}
func (e exposure) isTestedAsText() bool {
	head := e.Path.Head.Taint
	isOnDisk := e.sink.Inner == anyBoundary && e.sink.op().Kind != catalog.Virtual && !e.Path.Has(symbolic.FS)
	hasDirectories := head.Varies() && head.Nests() && !head.Has(symbolic.Listed|symbolic.Relative)
	return e.tested && e.Write && isOnDisk && hasDirectories && !e.sink.takesRoot()
}

// laysOutTree reports whether the call makes the parents of a computed name, whose root is then the working directory.
func (e exposure) laysOutTree() bool {
	isComputed := e.Path.Head.Kind == symbolic.Computed && e.Path.Head.Taint.Has(symbolic.Variable)
	return e.sink.op().MakesDirs && isComputed && !e.Path.IsBuilt() && e.Path.Has(symbolic.Dir)
}

func entryKinds(p path) []HazardKind {
	t, steps := p.Taint(), p.Steps
	if n := len(steps); n > 1 && steps[n-1].Const && steps[n-1].Text == "/" {
		steps = steps[:n-1] // marks a directory
	}
	// A string parameter, not a field of one, can bring ".." in, and so can stored text.
	fromParam := t.Open[symbolic.Up]&(t.Whole|symbolic.Stored) != 0 || t.Has(symbolic.FromCaller)
	switch {
	case fromParam && len(steps) > 0 && steps[len(steps)-1].Op == symbolic.Clean:
		return []HazardKind{CleanedEntry}
	case fromParam && slices.ContainsFunc(steps, step.Adds):
		return []HazardKind{ComposedEntry}
	case t.Open[symbolic.Up].OnlyParams() != 0:
		return []HazardKind{DerivedEntry}
	}
	return nil
}

// races reports a call that os.Root could make, on a path that a plain Stat or Lstat looked at first.
func races(site *Site, before check, p path) bool {
	if site.Op == nil || before.call == nil {
		return false
	}
	onlyLooks := site.Op.Method == "Stat" || site.Op.Method == "Lstat"
	isUse := site.Op.Method != "" && site.Op.Kind != catalog.Root && !onlyLooks
	return isUse && p.IsBuilt() && p.Guard() == symbolic.Unguarded && !p.IsTemporary() && !p.IsOpened()
}
