package model

import (
	"go/ast"
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/openflags"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A Site is one path argument of one call, or a path that is stored as a root.
type Site struct {
	File   *ast.File
	Func   *flow.Func
	Call   *ast.CallExpr // nil for a store
	Callee *types.Func   // nil for a store, a conversion or a function value
	Op     *catalog.Op   // nil if the callee is a helper
	Arg    ast.Expr      // the argument, the receiver, or the stored expression
	Fields string        // the fields of Arg that hold the path, if it is a struct
	Target *types.Var    // the field that a store is into
	Flags  openflags.Flags

	Hazards []Hazard
	// IsName means that the argument is a name, which the callee joins to a root of its own.
	IsName bool
	// InRoot means that an os.Root or the callee keeps the argument in an outer directory,
	// but it holds a name that can leave a directory below that.
	InRoot bool

	// Package policy sets these, in its copy of a site.
	Rule, Category string
}

// node returns where the site's path is used.
func (s *Site) node() ast.Node {
	if s.Call == nil {
		return s.Arg
	}
	return s.Call
}

// A Sink is a use that a function makes of its parameters, and leaves to its callers to answer for.
type Sink struct {
	Op      string // empty for code that is out of sight or described by a directive
	Write   bool
	WriteIf openflags.Param
	Follow  bool
	Path    symbolic.Path
	AsRoot  bool           // the function adds variable names to Path, and answers for those itself
	Target  symbolic.Taint // of the link that the operation makes
	Seen    Seen
	Inner   Inner
	Kept    Kept
	Outer   string // spells the directory that an os.Root or a helper keeps the path in

	local bool // rests on what this package's callers do, so it is not exported
}

// Seen says what is already said of a sink where it is.
type Seen uint8

const (
	Unseen  Seen = iota
	Doubted      // it has a hazard that is no escape, so callers add only escapes
	Hidden       // it is an escape in a dependency, so callers add only a stranger's ".."
)

// Inner is set for a sink that is confined to its outermost directory already.
// A name can then still climb out of the directories below that.
type Inner uint8

const (
	anyBoundary Inner = iota
	belowHead         // the path starts with that directory
	belowRoot         // the path is a name in an os.Root
	belowName         // the path is a name that a helper joins to a root, and answers for as a whole
	inHelper          // the path is given to a marked helper, which keeps each boundary that is spelled in it
)

// inRoot reports whether the path is kept in an outer directory already.
func (s Sink) inRoot() bool { return s.Inner != anyBoundary && s.Inner != inHelper }

var unknownOp = new(catalog.Op)

func (s Sink) op() *catalog.Op {
	if op := catalog.Lookup(s.Op); op != nil {
		return op
	}
	return unknownOp
}

// takesRoot reports whether the path becomes the root of further names.
func (s Sink) takesRoot() bool { return s.AsRoot || s.op().Kind == catalog.Root }

// isOfParam reports whether the path starts with a parameter, and not with a field of one.
func (s Sink) isOfParam() bool {
	return s.Path.Head.Kind == symbolic.Parameter && s.Path.Head.Fields == ""
}
