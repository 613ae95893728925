package model

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/trace"
)

// A HazardKind is one thing that can be wrong with a path.
type HazardKind uint8

// An escape is answered for at its site. After any other hazard the use is left to callers too, who may know worse.
const (
	UnderRoot     HazardKind = iota // a variable name under a caller's root, with no guard
	ComposedEntry                   // an archive entry's name is composed from a parameter
	StrangersName                   // a stranger's name can climb, or is the whole path
	StrangersLink                   // a stranger's name lands among links that the stranger chose
	DanglingLink                    // a stranger's name is created behind a guard that lets a dangling link pass
	UnderGlobal                     // a stranger's name under a global root, with no guard
	lastEscape    = UnderGlobal
)

const (
	WeakGuard    HazardKind = lastEscape + 1 + iota // see the path's Guard
	Race                                            // it is used after a plain Stat or Lstat
	CleanedEntry                                    // an entry's name is only cleaned
	OtherRoot                                       // a variable name under any other root
	Rootless                                        // a tree is written below the working directory
	DerivedEntry                                    // an entry's name comes from a parameter in some other way
	FixedName                                       // a fixed name under a root
	WholePath                                       // a parameter or a field is the whole path, which is wrong only if a stranger fills it
)

// IsEscape reports whether the hazard is answered for at its site.
func (k HazardKind) IsEscape() bool { return k <= lastEscape }

// A Hazard is the worst path of one kind that reaches a site.
type Hazard struct {
	Kind    HazardKind
	Op      string // empty for code that is out of sight or described by a directive
	Write   bool
	Creates bool // the call writes through a link at the end, even a dangling one
	OnDir   bool // a name of just ".." does harm
	Path    symbolic.Path
	Check   *ast.CallExpr // the nearest call that looks at the path first
	Linked  bool          // the package makes links whose targets the same stranger chooses
	Inputs  []trace.Node  // where a name that can climb comes from

	inputs []input
	inRoot bool
	inName bool // the site's argument is only a name in the path
}

// Climbers returns those who can lead the path out with "..", or name any file with it.
// Whoever supplies a root may name any, so at the head only a stranger counts.
func (h Hazard) Climbers() symbolic.Choosers {
	if h.Path.Guard().StopsClimbing() {
		return 0
	}
	return h.Path.Climbers(h.OnDir) | h.Path.Anywhere()&symbolic.Stranger
}

// danger ranks hazards of one kind.
func (h Hazard) danger() int {
	switch climbers := h.Climbers(); {
	case climbers&symbolic.Stranger != 0:
		return 3
	case climbers != 0:
		return 2
	case !h.Path.IsClosed():
		return 1
	}
	return 0
}

// kindsOf returns all that is wrong with a path that reaches a sink.
func kindsOf(sink Sink, h Hazard) (kinds []HazardKind) {
	op, p := sink.op(), h.Path
	if p.In != "" || p.Has(symbolic.Temp) || p.IsOpened() && !op.IsArchive() && !sink.takesRoot() || p.Has(symbolic.Enter) && !p.Has(symbolic.FS) {
		return nil
	}
	if op.IsArchive() {
		return entryKinds(p)
	}
	tail, guard, climbers := p.Tail(), p.Guard(), h.Climbers()
	if p.Head.Tree == symbolic.OwnersLinks && climbers == 0 || guard == symbolic.Declared {
		return nil
	}
	// A listed name is a single element, so only a call that follows it can be led out.
	varies := p.IsBuilt() && (tail.Has(symbolic.Variable) || tail.Whole != 0 || tail.Has(symbolic.Listed) && (sink.Follow || p.IsDeep()))
	hasFixedName := p.IsBuilt() && slices.ContainsFunc(p.Steps, func(s step) bool { return s.Adds() && s.Listing == symbolic.NotListed })
	unguarded := !guard.LooksAtLinks()
	passesDangling := h.Creates && (guard == symbolic.Dangling || guard == symbolic.FailsOpen && varies)
	add := func(kind HazardKind, applies bool) {
		if applies {
			kinds = append(kinds, kind)
		}
	}
	add(UnderRoot, unguarded && (varies && p.IsUnderRoot() || hasFixedName && p.Head.Tree == symbolic.StrangersTree))
	add(StrangersName, climbers&symbolic.Stranger != 0)
	add(StrangersLink, h.Linked && varies && !guard.StopsClimbing() && (sink.Follow || !isLeafOfResolved(p)))
	add(DanglingLink, passesDangling && p.Taint().IsStrangers() && p.Head.Tree != symbolic.OwnersLinks)
	add(UnderGlobal, unguarded && varies && p.Head.Kind == symbolic.Global && p.StartsBelowHead() && tail.IsStrangers())

	// Without a Join, only a guard's comparison shows that the path is meant to stay somewhere.
	fenced := !p.IsBuilt() && p.Head.Taint.Varies() && (guard == symbolic.Miscompared || passesDangling)
	add(WeakGuard, (varies || fenced) && guard != symbolic.Unguarded && (guard != symbolic.NoFollow || p.IsDeep()))
	add(OtherRoot, unguarded && varies && p.Head.Text != "/") // nothing lies outside "/"
	// Code that makes the parents of a computed name lays out a tree, whose root is the working directory.
	add(Rootless, unguarded && op.MakesDirs && !p.IsBuilt() && p.Has(symbolic.Dir) && p.Head.Kind == symbolic.Computed && p.Head.Taint.Has(symbolic.Variable))
	add(FixedName, unguarded && hasFixedName && !varies && !tail.Has(symbolic.Listed) && p.Head.Kind != symbolic.Constant && !sink.takesRoot())
	return kinds
}

// isLeafOfResolved reports whether p is a single name in a directory that was resolved inside its root.
func isLeafOfResolved(p path) bool {
	n := len(p.Steps) - 1
	return n > 0 && p.Steps[n].Op == symbolic.Join && !p.Steps[n].Nests() && path{Steps: p.Steps[:n]}.Guard() >= symbolic.Verified
}

func entryKinds(p path) []HazardKind {
	t, steps := p.Taint(), p.Steps
	if n := len(steps); n > 1 && steps[n-1].Const && steps[n-1].Text == "/" {
		steps = steps[:n-1] // marks a directory
	}
	// A string parameter, not a field of one, can bring ".." in.
	fromParam := t.Open[symbolic.Up]&t.Whole != 0 || t.Has(symbolic.FromCaller)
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

// createsOneEntry reports whether a call only ever makes one new entry with a variable name, as
// CreateTemp does: an exclusive create follows no link at the end, and ".." is there already.
func createsOneEntry(sink Sink, p path) bool {
	return sink.op().HasFlags && sink.Write && !sink.Follow && p.Guard() == symbolic.Unguarded &&
		p.IsUnderRoot() && p.Tail().Has(symbolic.Variable) && !p.IsDeep() && p.Anywhere()&symbolic.Stranger == 0
}

// races reports a call that os.Root could make, on a path that a plain Stat or Lstat looked at first.
func races(site *Site, before check, p path) bool {
	return site.Op != nil && site.Op.Method != "" && site.Op.Method != "Stat" && site.Op.Method != "Lstat" && site.Op.Kind != catalog.Root &&
		before.call != nil && p.IsBuilt() && p.Guard() == symbolic.Unguarded && !p.Has(symbolic.Temp) && !p.IsOpened()
}

// A link is made with a target that a stranger chooses.
type link struct {
	target *symbolic.Source
	at     symbolic.Span
}

// noteLinkedTrees marks the escapes of a stranger's names, if the package makes links for the same kind of
// input. An extractor often makes its links in one function, and its files in another.
func (pkg *pkgState) noteLinkedTrees() {
	for _, site := range pkg.Sites {
		for i, h := range site.Hazards {
			if t := h.Path.Tail(); h.Kind.IsEscape() && t.IsStrangers() && t.Nests() && slices.ContainsFunc(pkg.links, func(l link) bool { return l.target.MayBe(t.Source) }) {
				site.Hazards[i].Linked = true
			}
		}
	}
}
