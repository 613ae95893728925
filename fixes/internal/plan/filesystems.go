package plan

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/form/onecall"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// fileSystemOf returns the fs.FS or http.FileSystem that a target reads through, or nil.
func fileSystemOf(info *types.Info, t *Target) ast.Expr {
	if t.Op != nil && t.Op.Kind == catalog.InFS {
		return flow.Operands(info, t.Call)[t.Op.Holder]
	}
	isFS := slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool { return h.Path.Has(symbolic.FS) })
	if typ := info.TypeOf(t.Arg); isFS && t.Fields == "" && (!flow.IsText(typ) || catalog.TypeName(typ) == "net/http.Dir") {
		return t.Arg
	}
	return nil
}

// confineFileSystems replaces the os.DirFS and http.Dir behind some targets. Those that share one share a unit.
func (c *confiner) confineFileSystems(targets []*Target) {
	unitOf := map[*ast.CallExpr]*Unit{}
	var units []*Unit
	for _, t := range targets {
		fsys := fileSystemOf(c.env.Info, t)
		sources := onecall.Sources(&c.env, fsys)
		known := slices.IndexFunc(sources, func(call *ast.CallExpr) bool { return unitOf[call] != nil })
		switch {
		case len(sources) == 0, known >= 0 && slices.ContainsFunc(sources, func(call *ast.CallExpr) bool { return unitOf[call] != unitOf[sources[known]] }):
			c.plan.Declined[t] = reason.OtherFS
			continue
		case c.hasInnerBoundary(t, fsys):
			c.plan.Declined[t] = reason.HiddenDir
			continue
		case known < 0:
			u := &Unit{Names: c.names, Resolve: c.strategy == rewrite.Resolve}
			for _, call := range sources {
				u.Steps, unitOf[call] = append(u.Steps, onecall.FileSystem(&c.env, call)), u
			}
			units = append(units, u)
		}
		u, o := unitOf[sources[0]], Outcome{Target: t, Strategy: rewrite.Root, Boundary: c.env.Resolver.Spell(sources[0].Args[0], sources[0])}
		if u.Resolve {
			o.Strategy = rewrite.Resolve
		}
		u.Outcomes = append(u.Outcomes, o)
	}
	// The analysis would lose sight of a name with a boundary of its own, once its file system is confined.
	for t, why := range c.plan.Declined {
		if fsys := fileSystemOf(c.env.Info, t); fsys != nil && why == reason.HiddenDir {
			for _, call := range onecall.Sources(&c.env, fsys) {
				if u := unitOf[call]; u != nil {
					u.Steps = nil
				}
			}
		}
	}
	for _, u := range units {
		why := reason.HiddenDir
		if u.Steps != nil {
			why = c.admit(u)
		}
		if why == "" {
			c.plan.Units = append(c.plan.Units, u)
			continue
		}
		for _, o := range u.Outcomes {
			c.plan.Declined[o.Target] = why
		}
	}
}

// hasInnerBoundary reports whether a name inside a file system is itself joined to a directory, which confining the whole would not keep it in.
func (c *confiner) hasInnerBoundary(t *Target, fsys ast.Expr) bool {
	if slices.ContainsFunc(stepsOf(t), func(s symbolic.Step) bool { return s.Taint.HidesBoundary() }) {
		return true
	}
	return slices.ContainsFunc(t.Call.Args, func(arg ast.Expr) bool {
		return arg != fsys && flow.IsText(c.env.Info.TypeOf(arg)) && c.env.Resolver.RootOf(arg) != ""
	})
}
