package model

import (
	"go/ast"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Advice is what the planning of fixes needs to know of a site, beyond its syntax.
type Advice struct {
	// Climbs means that a name can still hold "..", or be absolute, at the call.
	Climbs bool
	// NoRoot means that the name is the whole path.
	NoRoot bool
	// IsName means that the argument is a name, which the callee joins to a root of its own.
	IsName bool
	// Names then holds each argument that a stranger can climb with. It is nil if the callee mixes several in one name.
	Names []ast.Expr
	// InRoot means that the argument is kept in an outer directory, by an os.Root or
	// by the callee, but holds a name that can leave a directory below that.
	InRoot bool
	// WholePath then means that the argument starts from that outer directory, and so is no mere name in it.
	WholePath bool
	// FromElsewhere means that the whole path is made by code that reaches the site only through a field, a callback or an interface.
	FromElsewhere bool
	// WholeName means that it is the callee, which joins the argument to a root as one name.
	WholeName bool
	// Bounded locates each name that holds a boundary of its own, as "public/"+name or a result of Rel can.
	// The finding stays while one is confined as a whole. A span is not valid if the name is in another package.
	Bounded []symbolic.Span
	// BuiltAt locates the step that adds the one variable name of each of the argument's paths. It is nil
	// if one has no such name or several, or is changed in a way that its root is not.
	BuiltAt []symbolic.Span
	// Listed means that every variable name comes from a flat listing (not a walk) of its own directory.
	Listed bool
	// OwnersLinks means that a directive says the links under this root are meant.
	OwnersLinks bool
	// StrangersTarget means that the call makes a link whose target a stranger chooses.
	StrangersTarget bool
	// MayBeRoot means that the name comes from a walk or from Rel, so "." is honest input.
	MayBeRoot bool
	// MeansDot means that the path ends in a name to which the code gives the value "" or "." on purpose.
	MeansDot bool
	// FromArchive means that the name is an archive entry's, so "./" is honest input and hostile too.
	FromArchive bool
	// FromRPC means that the path starts with what another program has asked for.
	FromRPC bool
	// HandedOut means that the argument goes, as it is, to another program.
	HandedOut bool
	// AlsoOutOfSight means that the callee is a helper which hands the argument to code that is out of sight.
	AlsoOutOfSight bool
	// Dangling means that a guard has resolved the path, and only a link at its end whose target is missing gets past.
	Dangling bool
	// OldCheck is the call of a check from an earlier release's fix, such as
	// checkInside, that is all that guards the site.
	OldCheck *ast.CallExpr
	// WideCheck is such a call, where a name can still climb out of an inner directory.
	WideCheck *ast.CallExpr
	// Reaches lists what the callee does with the argument. It is empty if
	// all of that is out of sight, and ends in one without an Op if some is.
	Reaches []Reach
	// Ends locates the calls of this package that make those operations, or hand the path to a package that does.
	Ends []symbolic.Span
	// Foreign is set if a function of another package builds the path.
	Foreign *ForeignPath
}

// A Reach is one operation on a site's argument, or on a path made from it.
type Reach struct {
	Op            string // as the catalog names it
	Write, Follow bool
	Suffix        string // constant text that the callee adds, such as ".tmp" or "/data"
	AddsNames     bool   // the callee adds variable names below the argument
	AsRoot        bool   // it takes the argument as a root, and so has findings of its own for those
	AsItIs        bool   // the operation gets the argument unchanged
	Moved         bool   // it may get another path in its place, as for Sink.Moved
}
