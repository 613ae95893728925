package model

import (
	"go/ast"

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
	WeakGuard                       // a variable name under a caller's root, behind a guard that does not hold; see the path's Guard
	TextOnly                        // a write to a whole path that is tested only as text
	lastEscape    = TextOnly
)

const (
	WeakFence    HazardKind = lastEscape + 1 + iota // any other path, behind a comparison with a root that does not hold
	StoredName                                      // a name from a program, a database or a file can climb, or one from a file is the whole path
	Race                                            // it is checked and then used, and no more is wrong with the check
	CleanedEntry                                    // an entry's name is only cleaned
	OtherRoot                                       // a variable name under any other root
	Rootless                                        // a tree is written below the working directory
	DerivedEntry                                    // an entry's name comes from a parameter in some other way
	FixedName                                       // a fixed name under a root
	WholePath                                       // a parameter or a field is the whole path, which is wrong only if a stranger fills it
)

// IsEscape reports whether the hazard is answered for at its site.
func (k HazardKind) IsEscape() bool { return k <= lastEscape }

// IsRaised reports whether a stranger's name that arrives by plain calls makes the hazard high.
// For the other kinds, such a name is reported at the first of those calls.
func (k HazardKind) IsRaised() bool { return k == UnderRoot || k == WeakGuard }

// A Hazard is the worst path of one kind that reaches a site.
type Hazard struct {
	Kind    HazardKind
	Op      string // empty for code that is out of sight or described by a directive
	Write   bool
	Creates bool // the call writes through a link at the end, even a dangling one
	OnDir   bool // a name of just ".." does harm
	Later   bool // the callee only keeps the path, for a later call of Op
	Path    symbolic.Path
	Check   *ast.CallExpr // the nearest call that looks at the path first
	Linked  bool          // the package makes links whose targets the same stranger chooses
	Inputs  []trace.Node  // where a name that can climb comes from

	inputs  []input
	inRoot  bool
	tested  bool // a test, not what callers pass, has shown that the head cannot leave its directory
	follows bool // the call follows a link in the last element
	inName  bool // the site's argument is only a name in the path
}

// Climbers returns those who can lead the path out with "..", or name any file with it.
// Whoever supplies a root may name any, so at the head only a stranger counts.
func (h Hazard) Climbers() symbolic.Choosers {
	return h.Path.Climbers(h.OnDir) | h.Path.Anywhere()&symbolic.Stranger
}

// StoredClimbers is Climbers for text from outside the program. A whole path counts only if it is
// decoded from a file under a root and then written: programs print, and databases keep, paths on purpose.
func (h Hazard) StoredClimbers() symbolic.Choosers {
	switch {
	case h.Path.IsBuilt() && h.Path.Head.Text != "/":
		return h.Path.Climbers(h.OnDir) & symbolic.Stored
	case h.Write && len(h.Path.Steps) == 0 && (h.Creates || !h.follows):
		return h.Path.Anywhere() & symbolic.RootedFile
	}
	return 0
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
