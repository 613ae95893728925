// Package check puts a check of a path before code that takes only a string.
//
//	                            if err := checkInRoot(dir, p); err != nil {
//	return other.Load(p)   =>       return err
//	                            }
//	                            return other.Load(p)
//
// Someone who can write under the root may swap in a link between the two.
package check

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/boundary"
	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/pathflow"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A Mode is what a check refuses, beyond a path whose directories lead out.
type Mode struct {
	Follows     bool // a link in the last element that leads out
	RefusesRoot bool // the boundary itself
}

// Covers reports whether a check of this mode refuses all that one of another does.
func (m Mode) Covers(other Mode) bool {
	return (m.Follows || !other.Follows) && (m.RefusesRoot || !other.RefusesRoot)
}

var helperOf = map[Mode]helpers.Name{
	{true, false}: helpers.Check, {true, true}: helpers.CheckBelow, {false, false}: helpers.CheckEntry, {false, true}: helpers.CheckEntryBelow,
}

// ModeFor returns the check that refuses what would escape at a use and nothing that is honest, or says why there is none.
// Of code that is out of sight, the other uses of the path are the only evidence.
func ModeFor(u *pathflow.Use, b *boundary.Boundary, others []*pathflow.Use, all pathflow.Reach) (Mode, reason.Reason) {
	r := u.Reach
	mayBeRoot := b.MayBeDot && !b.MeansDot
	// A link that points outside is honest for a call that does not follow it, and an escape for one that does.
	isMixed := r.OnLink && (r.Follows || r.Opaque)
	mayNotFollow := r.Opaque && isMeantAsLink(others, all) || r.Follows && all.MakesLinks && u.Kind != pathflow.Operation
	switch {
	case r.AsRoot && !r.Opaque:
		return Mode{Follows: true}, ""
	case r.Extends:
		return Mode{}, reason.AddsNames
	case isMixed || mayNotFollow:
		return Mode{}, reason.LinkOrTarget
	case !r.Opaque:
		return Mode{Follows: r.Follows, RefusesRoot: r.AsFile && r.Writes && mayBeRoot}, ""
	case !mayBeRoot:
		return Mode{Follows: true}, ""
	case all.AsFile && !slices.ContainsFunc(others, takesDirectory):
		return Mode{Follows: true, RefusesRoot: true}, ""
	case u.Kind == pathflow.Store && !all.AsFile, u.Kind == pathflow.Return:
		return Mode{Follows: true}, ""
	}
	// In "git -C p" the root may be honest input, and in "rm -r p" it is not.
	return Mode{}, reason.MayBeRoot
}

// takesDirectory reports whether a use may be there to read or make the directory that a path names.
func takesDirectory(u *pathflow.Use) bool {
	if u.Op == nil {
		return u.Reach.AsRoot
	}
	makes := u.Op.MakesDirs || u.Op.Method == "Mkdir"
	opens := !u.Op.Inspects && (!u.Reach.Writes || u.Op.HasFlags)
	return (opens || makes) && !u.OnParent && !u.Reach.AsFile
}

// isMeantAsLink reports whether the code expects a path to be a link at times, which may point anywhere.
func isMeantAsLink(uses []*pathflow.Use, all pathflow.Reach) bool {
	return all.MakesLinks || slices.ContainsFunc(uses, func(u *pathflow.Use) bool {
		readsLink := u.Reach.OnLink && !u.Reach.Writes
		onlyRemoves := u.Reach.OnLink && !all.Follows && (u.Op == nil || u.Op.Method != "Rename")
		return readsLink || onlyRemoves
	})
}

// Plan returns the step that checks a path just before its statement. call is what takes it there, or nil.
func Plan(env *form.Env, path ast.Expr, call *ast.CallExpr, b *boundary.Boundary, mode Mode) (form.Step, failure.Handler, reason.Reason) {
	f := env.At(path.Pos())
	stmt := failure.StatementOf(f, path)
	crossesGoto := f.HasGoto() && !effects.Simple(path) // a goto may not jump over a new variable
	switch {
	case b.Unclean && !b.Exact:
		return form.Step{}, failure.Handler{}, reason.Uncleaned
	case stmt == nil || !flow.IsText(env.Info.TypeOf(path)) || !env.Effects.RunsFirst(path, stmt) || crossesGoto:
		return form.Step{}, failure.Handler{}, reason.NoPlace
	}
	h, why := failure.For(env.Package.Package, stmt, call)
	// An error that the code logs or passes over must not become the end of the function.
	if h.Func != nil && call != nil && goesOnAfter(f, call, h) {
		why = reason.NoErrorPath
	}
	if why != "" {
		return form.Step{}, h, why
	}
	c := check{stmt, path, b, helperOf[mode], h}
	step := form.Step{At: stmt, Helpers: []helpers.Name{c.helper}, Features: form.FeaturesOf(b), Raced: reason.TakesString, Write: c.write}
	if mode.RefusesRoot {
		step.Effects = []rewrite.Effect{rewrite.RefusesBoundary}
	}
	return step, h, ""
}

// goesOnAfter reports whether the code goes on when a call fails: it passes over the error, or a loop calls a function that reports none.
func goesOnAfter(f *flow.Func, call *ast.CallExpr, h failure.Handler) bool {
	if failure.CanFail(f, call) {
		return h.Response == "" && !failure.Returned(f, call)
	}
	callee := flow.Callee(f.Info, call)
	isStandard := callee == nil || callee.Pkg() == nil || index.InStandardTree(callee.Pkg().Path())
	return !isStandard && f.InLoop(call)
}

type check struct {
	stmt     ast.Stmt
	path     ast.Expr
	boundary *boundary.Boundary
	helper   helpers.Name
	handler  failure.Handler
}

func (c check) write(w *form.Writer) {
	var name string
	var declare func() string
	if !effects.Simple(c.path) {
		name, declare = w.Hoist(c.path, "path", "p", "target")
	}
	w.Wrap(c.stmt, func(stmt string) string {
		var lines []string
		path := name
		if declare != nil {
			lines = append(lines, declare())
		} else {
			path = w.Original(c.path)
		}
		if _, isBasic := types.Unalias(w.Info.TypeOf(c.path)).(*types.Basic); !isBasic {
			path = form.Call("string", path)
		}
		test := w.Expand(form.Call(w.Helper(c.helper), slices.Concat([]string{c.boundary.Root, path}, c.boundary.Inner)...), c.stmt.Pos())
		if c.handler.Skips() {
			return w.Lines(c.stmt, append(lines, form.Block("if "+test+" == nil", stmt)...))
		}
		err, header := form.ErrName(c.handler), "if "+test+" != nil"
		if w.NeedsError(c.handler) {
			header = "if " + err + " := " + test + "; " + err + " != nil"
		}
		lines = append(lines, form.Block(header, w.Handle(c.handler, c.stmt, func() string { return err })...)...)
		return w.Lines(c.stmt, append(lines, stmt))
	})
}
