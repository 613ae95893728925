package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// planHandover confines the uses of the parameter or field that gets the path, or else checks the path first.
func (p *Planner) planHandover(a *attempt, place *types.Var) string {
	site := a.site
	used := p.forward.explore(place)
	if len(used.loose) > 0 && !used.reaches {
		return used.loose[0].reason
	}
	if !used.reaches {
		return p.planCheck(a, cmp.Or(p.obstacleToRetyping(place), "the helper hands the path on to code that takes a string"))
	}
	// Half a fix is no fix, so what cannot all be confined is checked as a whole.
	isMissed := func(r model.Reach) bool { return !p.operationsFrom(used)[r.Op] }
	if i := slices.IndexFunc(site.Reaches, isMissed); i >= 0 && len(used.loose) == 0 {
		return p.planCheck(a, "the helper also hands the path to "+site.Reaches[i].Op+" as a string")
	}
	if site.Call != nil && site.Fields == "" && p.returnsToDroppedWalk(site.Call) && slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return r.Follow }) {
		if a.check = p.skipOf(site.Call, site.Arg); a.check == nil {
			return droppedWalk
		}
	}
	a.starts = append(a.starts, used)
	if !place.IsField() {
		a.include(func(w *web) { w.calls[site.Call], w.entered[place] = true, true })
	}
	if len(used.loose) > 0 {
		a.remains = used.loose[0].reason
	}
	return ""
}

// operationsFrom returns the names of the operations that a forward node reaches.
func (p *Planner) operationsFrom(n *node) map[string]bool {
	if n.operations == nil {
		w := newWeb()
		n.collect(w)
		n.operations = map[string]bool{}
		for call := range w.ops {
			n.operations[p.sinkAt(call).Name] = true
		}
	}
	return n.operations
}

func (p *Planner) outOfSight(site *model.Site) string {
	switch {
	case site.Call == nil:
		return "the directory is stored where a path cannot be"
	case site.Callee == nil || site.Callee.Signature().Recv() != nil && types.IsInterface(site.Callee.Signature().Recv().Type()):
		return types.ExprString(site.Call.Fun) + " is an interface method or a function value, and takes a string"
	case site.Callee.Pkg() != p.Pass.Pkg:
		return types.ExprString(site.Call.Fun) + " is in another package, and takes a string"
	}
	return types.ExprString(site.Call.Fun) + " does not take the path as one string"
}

// planInsideHelper confines the paths that a helper of the package builds from
// a site's argument, which only opt-in rules report there. It reports whether it can.
func (p *Planner) planInsideHelper(a *attempt, request Request) bool {
	param := p.parameterFor(a.site.Call, p.Outermost(a.site.Arg))
	if param == nil || p.DeclAt(param.Pos()) == a.site.Func.Decl {
		return false
	}
	f := p.At(param.Pos())
	var starts []*node
	for _, call := range f.Calls {
		for _, inner := range p.reported[call] {
			holdsName := false
			flow.Walk(f.Value(inner.Arg), map[*flow.Value]bool{}, func(v *flow.Value) bool {
				holdsName = holdsName || v.Var == param
				return true
			})
			if !holdsName || inner.IsName && inner.Arg.Pos() <= a.site.Arg.Pos() { // which ends a cycle of helpers
				continue
			}
			own, _ := p.attempt(inner, request)
			if own == nil || own.starts == nil || own.check != nil || own.ifInside != nil || own.notRoot != "" || own.remains != "" {
				return false
			}
			starts, a.origin = append(starts, own.starts...), own.origin
		}
	}
	a.starts = starts
	return starts != nil
}

// planNested lets a helper take a name that holds a directory, such as "public/"+id, as a
// path, so that each part keeps its boundary when the helper joins it to its root. It reports whether it can.
func (p *Planner) planNested(a *attempt, request Request) bool {
	site := a.site
	param := p.parameterFor(site.Call, p.Outermost(site.Arg))
	if param == nil || p.obstacleToRetyping(param) != "" || len(p.At(param.Pos()).Defs(param)) > 1 {
		return false
	}
	// Any other use that leads to a file would get the name as a whole.
	for _, use := range p.Mentions(param) {
		call, _ := p.Parent(use).(*ast.CallExpr)
		if call == nil || !p.isMessage(call) && (p.shapeOf(valueOf(call)).kind != joined || call.Args[0] == use) {
			return false
		}
	}
	built := p.backward.explore(source{value: valueOf(site.Arg), role: relative})
	if !built.reaches || !p.planInsideHelper(a, request) {
		return false
	}
	a.starts, a.nests = append(a.starts, built), true
	a.include(func(w *web) {
		w.calls[site.Call], w.places[param], w.entered[param], w.nested[param] = true, true, true, true
	})
	return true
}
