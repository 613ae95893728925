package plan

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

const handedOn = "the helper hands the path on to code that takes a string"

// planHandover confines the uses of the parameter or field that gets the path, or else checks the path first.
func (p *Planner) planHandover(a *attempt, place *types.Var) string {
	site := a.site
	used := p.forward.explore(place)
	if len(used.loose) > 0 && !used.reaches {
		return used.loose[0].reason
	}
	if !used.reaches {
		return p.planCheck(a, cmp.Or(p.obstacleToRetyping(place), handedOn))
	}
	// Half a fix is no fix, so what cannot all be confined is checked as a whole.
	if missed := p.missedCall(site, used); missed != "" && len(used.loose) == 0 {
		return p.planCheck(a, "the helper also hands the path to "+missed+" as a string")
	}
	if site.AlsoOutOfSight {
		if reason := p.planCheck(a, handedOn); reason != "" {
			return reason
		}
	} else if site.Call != nil && site.Fields == "" && p.returnsToDroppedWalk(site.Call) && slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return r.Follow }) {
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

// missedCall names a function that the model sees a site's path reach, and that a forward node does not, or returns "".
func (p *Planner) missedCall(site *model.Site, used *node) string {
	reached := p.operationsFrom(used)
	for _, r := range site.Reaches {
		if r.Op != "" && !reached.names[r.Op] {
			return r.Op
		}
	}
	for _, end := range site.Ends {
		call := p.callAt(end)
		if call != nil && !reached.calls[call] && !p.isWithheld(call) && p.oldRoots[call] == nil && catalog.SupportCall(flow.Callee(p.Info, call)) == "" {
			return types.ExprString(call.Fun)
		}
	}
	return ""
}

// operations holds the calls that a forward node reaches, what the catalog names them, and the places on the way.
type operations struct {
	calls  map[*ast.CallExpr]bool
	names  map[string]bool
	places map[*types.Var]bool
}

func (p *Planner) operationsFrom(n *node) operations {
	return remember(p, "operations", n, func() operations {
		w := newWeb()
		n.collect(w)
		reached := operations{w.ops, map[string]bool{}, w.places}
		for call := range w.ops {
			reached.names[p.sinkAt(call).Name] = true
		}
		for arg, variant := range w.carried {
			for _, r := range p.foreign.Reaches[arg] {
				reached.calls[variant.call], reached.names[r.Op] = true, true
			}
		}
		return reached
	})
}

// callAt returns the call that fills a span, or nil.
func (p *Planner) callAt(span symbolic.Span) *ast.CallExpr {
	f := p.At(span.Pos)
	if f == nil {
		return nil
	}
	return remember(p, "spans", f, func() map[symbolic.Span]*ast.CallExpr {
		calls := map[symbolic.Span]*ast.CallExpr{}
		for _, call := range f.Calls {
			calls[symbolic.Span{Pos: call.Pos(), End: call.End()}] = call
		}
		return calls
	})[span]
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
			if !holdsName || inner.IsName && inner.Arg.Pos() <= a.site.Arg.Pos() { // so that a cycle of helpers can have a fix
				continue
			}
			own := p.attemptInside(inner, request)
			if own == nil || own.starts == nil || own.check != nil || own.ifInside != nil || own.notRoot != "" || own.remains != "" {
				return false
			}
			starts, a.origin = append(starts, own.starts...), own.origin
		}
	}
	a.starts = starts
	return starts != nil
}

// attemptInside is attempt for a helper's site, which many callers may need. A site that needs itself gets nil.
func (p *Planner) attemptInside(site *model.Site, request Request) *attempt {
	const question = "attempt inside"
	key := [3]any{site, request.Strategy, request.Regardless}
	return remember(p, question, key, func() *attempt {
		p.answers[[2]any{question, key}] = (*attempt)(nil)
		a, _ := p.attempt(site, request)
		return a
	})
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
		if isName := call != nil && p.shapeOf(valueOf(call)).kind == joined && call.Args[0] != use; !isName && !p.isOnlyLookedAt(use) {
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

// isOnlyLookedAt reports whether a use of some text compares it, looks it up or prints it, and so leads to no file.
func (p *Planner) isOnlyLookedAt(use ast.Expr) bool {
	switch parent := p.Parent(use).(type) {
	case *ast.BinaryExpr:
		return parent.Op != token.ADD
	case *ast.IndexExpr:
		return !p.isAssigned(parent)
	case *ast.CallExpr:
		result, isBasic := p.Info.TypeOf(parent).(*types.Basic)
		isTest := isBasic && result.Info()&types.IsString == 0 && (p.builtinOf(parent) == "len" || strings.HasPrefix(p.calleeName(parent), "strings."))
		return isTest || p.isMessage(parent)
	}
	return false
}
