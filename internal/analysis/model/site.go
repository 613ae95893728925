package model

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// A Site is one path argument of one call.
type Site struct {
	File   *ast.File
	Func   *flow.Func
	Call   *ast.CallExpr
	Callee *types.Func // nil for a function literal
	Op     *catalog.Op // nil if the callee is a helper
	Arg    ast.Expr
	Fields string // the fields of Arg that hold the path, if it is a struct
	Flags  OpenFlags

	Paths []Path // what the argument can be
	Uses  []Use  // what the callee does with it

	unlisted bool
	Advice
	Verdict
	// Otherwise applies if Verdict's rule is off. Only a race leaves room for another.
	Otherwise Verdict

	// Peer is the other path of os.Rename or os.Link, whether or not it breaks a rule.
	Peer *Site
	// Check is the Stat or Lstat that a rootguard finding relies on.
	Check *Site
}

// A Use is one operation on a site's argument, or on a path made from it.
type Use struct {
	Op     *catalog.Op
	Follow bool
	Steps  []Step // from the argument to the path that is used
	Opaque bool   // the argument is not where the path starts

	// Inner holds the calls that make the use, if the helper is in this package and they are few.
	Inner []*Site
}

// A Verdict is the rule that a site breaks.
type Verdict struct {
	Rule     string // "" for none
	Category string
	Level    rule.Level
	Problem  string
	Related  []Related
}

// Related points at where a path was built or checked.
type Related struct {
	Pos, End token.Pos
	Message  string
}

// A Sink is a use that a function makes of its parameters, and leaves to its callers to answer for.
type Sink struct {
	Op      string
	Write   bool
	WriteIf FlagParam
	Follow  bool
	Path    Path
	AsRoot  bool // the function adds names to Path, and answers for those itself
	Told    bool // an opt-in rule reports it in the function itself

	local bool // rests on what this package's callers do, so it is not exported
	sites []*Site
}
