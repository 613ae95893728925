// Package onecall replaces a file call by a helper that makes it through an os.Root.
//
//	os.Remove(s.path(key))   =>   removeInRoot(s.dir, s.path(key))
//
// A line stays one line, errors arrive where they did, and no root outlives the call.
package onecall

import (
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Plan returns the step for a call, given those of its arguments that have a boundary,
// or says why os.Root would not do what the call does. isListing says that the
// path is a constant folder in a tree that is declared a stranger's.
func Plan(env *form.Env, paths []form.Path, isListing bool) (form.Step, reason.Reason) {
	p := paths[0]
	helper := helpers.For(p.Op.Name)
	switch {
	case helper == "":
		return form.Step{}, reason.NoMethod
	case len(paths) != len(p.Op.Args) || !slices.Equal(p.Dirs(), paths[len(paths)-1].Dirs()):
		return form.Step{}, reason.TwoRoots
	case env.Graph.Flags(p.Use).Unusual:
		return form.Step{}, reason.LinkFlags
	case slices.ContainsFunc(paths, changesBoundary):
		return form.Step{}, reason.OnBoundary
	case isNameInspected(env, p) || env.Inspects().Cause:
		return form.Step{}, reason.Inspected
	case p.Op.Inspects && usesResultAnyway(env.At(p.Call.Pos()), p.Call):
		return form.Step{}, reason.Unhandled
	case p.Op.MakesDirs && p.MayBeAbove:
		helper = helpers.MkdirParent
	case isListing && p.Op.Name == "os.ReadDir":
		helper = helpers.List
	}
	step := form.Step{At: p.Call, Helpers: []helpers.Name{helper}, Write: func(w *form.Writer) {
		w.Surround(p.Call, func() string { return w.Expand(w.Helper(helper), p.Call.Pos()) }, []string{p.Root}, p.Inner)
	}}
	for _, each := range paths {
		step.Features |= form.FeaturesOf(each.Boundary)
	}
	if env.Graph.Mode(p.Use).Special {
		step.Features |= helpers.Modes
	}
	if p.Reach.AsFile && p.Reach.Writes && p.MayBeDot {
		step.Effects = []rewrite.Effect{rewrite.RefusesBoundary}
	}
	return step, ""
}

// changesBoundary reports whether the code means a call to act on the boundary itself.
// The helpers read, make and fill that, but they do not remove it or open it as a file.
func changesBoundary(p form.Path) bool {
	reads, makes := !p.Reach.Writes && !p.Op.HasFlags, p.Op.MakesDirs || p.Op.Method == "Mkdir"
	return p.MeansDot && !reads && !makes && p.Op.Kind != catalog.Temp
}

// isNameInspected reports whether code can tell that a file was opened through an os.Root.
// Its name then starts with "./" under the root ".", and early Go 1.25 loses the outer one of two roots.
func isNameInspected(env *form.Env, p form.Path) bool {
	isTemporary := p.Op.Kind == catalog.Temp // whose name nobody can know beforehand
	isAskedFor := p.File.Named || p.File.Leaves && env.Graph.NamesStrayFile()
	mayBeCompared := p.File.Compared || isAskedFor && p.File.Leaves
	return isAskedFor && len(p.Inner) > 0 || mayBeCompared && !isTemporary
}
