package plan

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// A probe is a read whose failure is an answer, and does not stop the work:
//
//	if _, err := os.Stat(p); err == nil {
//		return fs.ErrExist
//	}
//	return os.WriteFile(p, data, 0o600)
//
// To confine the Stat alone would make things worse: it would refuse a file outside, and the write would replace that.

// withoutDeadEnds declines the groups with a probe that may lead on to a write that has no fix.
func (c *confiner) withoutDeadEnds(covers []*cover) []*cover {
	for {
		open := newOpenWrites(c.Planner, c.plan.Declined)
		unfixed := map[string]bool{}
		for t := range c.plan.Declined {
			unfixed[t.Root] = unfixed[t.Root] || !onlyInspects(t)
		}
		kept := slices.DeleteFunc(slices.Clone(covers), func(each *cover) bool {
			leadsOn := slices.ContainsFunc(each.probes, func(probe *ast.CallExpr) bool { return open.follow(probe, each.group.targets[0].Root) })
			// To refuse a Stat while the same files can still be read or written would break things and close nothing.
			isIdle := unfixed[each.group.targets[0].Root] && !slices.ContainsFunc(each.group.targets, func(t *Target) bool { return !onlyInspects(t) })
			if leadsOn = leadsOn || isIdle; leadsOn {
				c.decline(each.group.targets, reason.LeadsOn)
			}
			return leadsOn
		})
		if len(kept) == len(covers) {
			return kept
		}
		covers = kept
	}
}

// isTolerated reports whether a target is a read that the code can do without, and the only use of its path.
// To return for a name such as ".." would end work that had gone on, which only a stranger's name is worth.
func isTolerated(t *Target) bool {
	hasOtherUses := len(t.Func.Uses(t.Func.Local(t.Arg))) > 1
	return !t.Hostile && !writes(t) && !hasOtherUses && t.Call != nil && failure.GoesOn(t.Func, t.Call)
}

func onlyInspects(t *Target) bool {
	return !slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool { return catalog.Lookup(h.Op) == nil || !catalog.Lookup(h.Op).Inspects })
}

// openWrites holds the functions whose probes may lead on to a write that gets no fix.
type openWrites struct {
	*Planner
	near map[ast.Decl]bool // that of the write, and those that it calls
	// underRoot holds its callers, and what they call. Those count only for a probe under the same root.
	underRoot map[rootIn]bool
}

type rootIn struct {
	root string
	decl ast.Decl
}

func newOpenWrites(p *Planner, declined map[*Target]reason.Reason) openWrites {
	open, seen := openWrites{p, map[ast.Decl]bool{}, map[rootIn]bool{}}, map[rootIn]bool{}
	for t := range declined {
		if !writes(t) || isEntry(t) || seen[rootIn{t.Root, t.Func.Decl}] {
			continue
		}
		seen[rootIn{t.Root, t.Func.Decl}] = true
		for _, decl := range p.withCallees(t.Func) {
			open.near[decl] = true
		}
		fn, ok := t.Func.Decl.(*ast.FuncDecl)
		if !ok {
			continue
		}
		for _, mention := range p.env.Mentions(p.env.Info.Defs[fn.Name]) {
			for _, decl := range p.withCallees(p.env.At(mention.Pos())) {
				open.underRoot[rootIn{t.Root, decl}] = true
			}
		}
	}
	return open
}

// withCallees returns a declaration and those of the package's functions that it calls.
func (p *Planner) withCallees(f *flow.Func) []ast.Decl {
	if p.callees[f] == nil {
		p.callees[f] = []ast.Decl{f.Decl}
		for _, call := range f.Calls {
			if decl := p.env.DeclOf(flow.Callee(p.env.Info, call)); decl != nil {
				p.callees[f] = append(p.callees[f], decl)
			}
		}
	}
	return p.callees[f]
}

func (w openWrites) follow(probe ast.Node, root string) bool {
	decl := w.env.DeclAt(probe.Pos())
	return w.near[decl] || w.underRoot[rootIn{root, decl}]
}

// hasStrayWrite reports whether the function of a probe writes to a path that no fix covers and that may be the probe's own,
// having come by a way that the graph takes for harmless, such as through a message.
func (c *cover) hasStrayWrite() bool {
	seen := map[*flow.Func]bool{}
	return slices.ContainsFunc(c.probes, func(probe *ast.CallExpr) bool {
		f := c.env.At(probe.Pos())
		if seen[f] {
			return false
		}
		seen[f] = true
		return slices.ContainsFunc(f.Calls, func(call *ast.CallExpr) bool {
			op, operands := catalog.Lookup(catalog.Name(flow.Callee(f.Info, call))), flow.Operands(f.Info, call)
			return op != nil && !op.IsArchive() && call.Pos() > probe.Pos() && slices.ContainsFunc(op.Args, func(arg catalog.Arg) bool {
				return arg.Write && arg.Index < len(operands) && c.isStray(f, operands[arg.Index])
			})
		})
	})
}

func (c *cover) isStray(f *flow.Func, path ast.Expr) (stray bool) {
	if c.targetOf[path] != nil || c.webOf[c.env.Graph.UseOf(path)] != nil {
		return false
	}
	// A path that is made only of constants, parameters and temporary names is some other file's.
	flow.Walk(f.Value(path), map[*flow.Value]bool{}, func(v *flow.Value) bool {
		does := catalog.Describe(catalog.Name(v.Func), "")
		isPlain := does.Transfer == catalog.JoinsPath || does.Transfer == catalog.TakesDir || does.Transfer == catalog.NamesFile || does.Transfer == catalog.Formats
		switch {
		case v.Expr != nil && c.env.Graph.Holds(v.Expr), v.Kind == flow.Unknown, v.Kind == flow.Element:
			stray = true
		case v.Kind == flow.Call && !isPlain:
			stray = stray || catalog.Lookup(catalog.Name(v.Func)) == nil && does.Transfer != catalog.Fixed && c.env.DeclOf(v.Func) == nil
			return false
		}
		return !stray
	})
	return stray
}
