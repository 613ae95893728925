package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/boundary"
	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/form/check"
	"github.com/rootfix/rootfix/fixes/internal/pathflow"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A confiner plans the fixes that stop links as well as "..".
type confiner struct {
	*Planner
	strategy rewrite.Strategy
	plan     *Plan
	names    *form.Names
	targetOf map[ast.Expr]*Target // those that are to be confined
	spared   map[ast.Expr]bool    // the paths of the package's other targets
	handed   map[*types.Var]bool  // whether a parameter may be given its boundary
}

// Confine plans the confining of some targets, whatever their verdicts.
func (p *Planner) Confine(targets []*Target, strategy rewrite.Strategy) *Plan {
	c := &confiner{
		Planner: p, strategy: strategy, plan: newPlan(), names: form.NewNames(p.env.Package, nil),
		targetOf: map[ast.Expr]*Target{}, spared: map[ast.Expr]bool{}, handed: map[*types.Var]bool{},
	}
	var paths, fileSystems []*Target
	for _, t := range targets {
		if why := c.whyNotConfined(t); why != "" {
			c.plan.Declined[t] = why
		} else if fileSystemOf(p.env.Info, t) != nil {
			fileSystems = append(fileSystems, t)
		} else {
			paths, c.targetOf[t.Arg] = append(paths, t), t
		}
	}
	for _, t := range p.targets {
		c.spared[t.Arg] = c.targetOf[t.Arg] == nil
	}
	covers := c.withoutDeadEnds(c.coverAll(paths))
	c.adoptKept(covers, targets)
	c.tidy(covers)
	c.confineFileSystems(fileSystems)
	return c.plan
}

// whyNotConfined rules out the targets whose argument is not a path under a root.
func (c *confiner) whyNotConfined(t *Target) reason.Reason {
	switch {
	case t.Op != nil && t.Op.IsArchive() || isEntry(t) || isWhole(t):
		return reason.NoRoot
	case t.Call != nil && !pathflow.HasItsOperands(t.Func, t.Call):
		return reason.SyntaxErrors
	case t.IsName || t.InRoot:
		return reason.HiddenDir
	case t.Op != nil && t.Op.Kind == catalog.Virtual:
		return reason.OtherFS
	case t.Fields != "" || fileSystemOf(c.env.Info, t) == nil && !flow.IsText(c.env.Info.TypeOf(t.Arg)) && t.Op == nil:
		return reason.KeptPath
	}
	return ""
}

// isLeft reports whether a use must stay as it is: its finding is silenced, or is not to be confined.
func (c *confiner) isLeft(u *pathflow.Use) bool {
	return c.spared[u.Expr] || u.Call != nil && c.opts.Withheld[u.Call] && c.targetOf[u.Expr] == nil
}

// maxRounds bounds the tries with ever fewer handed boundaries. The last has none.
const maxRounds = 4

// coverAll returns the groups whose uses can all be covered. Handing a boundary to a private function is tried first,
// and where that fails the group is planned again with a check before the call.
func (c *confiner) coverAll(targets []*Target) (covers []*cover) {
	for round := 1; len(targets) > 0; round++ {
		handsOver := func(param *types.Var) bool {
			if _, ok := c.handed[param]; !ok {
				c.handed[param] = c.canGainParameter(param)
			}
			return c.handed[param] && round < maxRounds
		}
		var again []*Target
		for _, g := range c.groups(targets, handsOver) {
			cover := c.newCover(g)
			why, failed := cover.run()
			if why == "" {
				if why = c.admit(cover.unit()); why != "" {
					failed = g.params
				}
			}
			switch {
			case why == "":
				covers = append(covers, cover)
				c.names.Adopt(cover.env.Names)
			case len(failed) > 0:
				for _, param := range failed {
					c.handed[param] = false
				}
				again = append(again, g.targets...)
			default:
				c.decline(g.targets, why)
			}
		}
		slices.SortFunc(again, func(a, b *Target) int { return cmp.Compare(a.Arg.Pos(), b.Arg.Pos()) })
		targets = again
	}
	slices.SortFunc(covers, func(a, b *cover) int { return cmp.Compare(a.group.targets[0].Arg.Pos(), b.group.targets[0].Arg.Pos()) })
	return covers
}

func (c *confiner) decline(targets []*Target, why reason.Reason) {
	for _, t := range targets {
		c.plan.Declined[t] = why
	}
}

func (c *confiner) newCover(g *group) *cover {
	env := c.env
	env.Names = form.NewNames(env.Package, c.names)
	made := &cover{
		confiner: c, group: g, env: &env, strangersTree: c.isStrangersTree(g.targets),
		proofs:  proofs{map[pathIn][]proof{}, map[*ast.CallExpr]pathIn{}},
		checked: map[ast.Expr]check.Mode{},
		reaches: map[*pathflow.Web]pathflow.Reach{}, raced: map[*pathflow.Use]reason.Reason{}, boundaries: map[*pathflow.Use]*boundary.Boundary{},
	}
	if made.handover = made.newHandover(); len(g.params) > 0 {
		facts := c.facts
		facts.Inherited = made.handover.boundaryOf
		env.Resolver = boundary.New(env.Package.Package, env.Effects, facts)
	}
	return made
}

// isStrangersTree reports whether the constant folders of some paths may be a stranger's links.
// Where only the program makes such links, that holds unless it makes them below those same constants.
func (c *confiner) isStrangersTree(targets []*Target) bool {
	if slices.ContainsFunc(targets, func(t *Target) bool { return t.StrangersTree }) {
		return true
	}
	i := slices.IndexFunc(targets, func(t *Target) bool { return t.StrangersLinks })
	return i >= 0 && !slices.ContainsFunc(c.Planner.targets, func(link *Target) bool {
		if link.Op == nil || !link.Op.Symlink || link.Root != targets[i].Root {
			return false
		}
		b, _ := c.env.Resolver.At(link.Arg, link.Call, false)
		return b != nil && b.HasConstants
	})
}

// unit returns the cover's steps with what they do for each target.
func (c *cover) unit() *Unit {
	u := &Unit{Steps: c.steps, Names: c.names, Resolve: c.strategy == rewrite.Resolve}
	// A check that no finding stands for counts against them all.
	var unclaimed reason.Reason
	for _, use := range c.uses {
		if c.targetOf[use.Expr] == nil {
			unclaimed = cmp.Or(unclaimed, c.raced[use])
		}
	}
	for _, t := range c.group.targets {
		use := c.env.Graph.UseOf(t.Arg)
		o := Outcome{Target: t, Strategy: rewrite.Root, NotRoot: cmp.Or(c.raced[use], unclaimed)}
		if b := c.boundaries[use]; b != nil {
			o.Boundary = b.Dirs()[len(b.Inner)]
		}
		if o.NotRoot != "" || u.Resolve {
			o.Strategy = rewrite.Resolve
		}
		u.Outcomes = append(u.Outcomes, o)
	}
	for _, t := range c.kept {
		u.Outcomes = append(u.Outcomes, Outcome{Target: t, Strategy: rewrite.Resolve, NotRoot: reason.TakesString})
	}
	return u
}

// byStrangers reports whether a stranger chooses the names of all of a cover's targets.
func (c *cover) byStrangers() bool {
	return !slices.ContainsFunc(c.group.targets, func(t *Target) bool {
		return !hasSource(t, func(*symbolic.Source) bool { return true })
	})
}

// addsFixedName reports whether a path becomes the root of a constant name that no finding of the callee stands for, as in fill(p, "index").
func (c *cover) addsFixedName(u *pathflow.Use) bool {
	isConstant := func(arg ast.Expr) bool { _, ok := flow.StringConst(c.env.Info, arg); return ok }
	if !u.Reach.AsRoot || u.Param == nil || !slices.ContainsFunc(u.Call.Args, isConstant) {
		return false
	}
	callee := c.env.At(u.Param.Pos())
	return !slices.ContainsFunc(callee.Calls, func(call *ast.CallExpr) bool {
		return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return c.targetOf[arg] != nil })
	})
}
