package plan

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// allowDots marks the paths with which a call is meant to remove or replace the very directory that a name is joined to.
func (m *migration) allowDots() {
	meant := map[ast.Expr]bool{}
	replaces := func(r model.Reach) bool { return mayReplace(r) && r.Suffix == "" }
	for _, a := range m.group {
		if a.site.MeansDot && a.check == nil && slices.ContainsFunc(a.site.Reaches, replaces) {
			meant[ast.Unparen(a.site.Arg)] = true
		}
	}
	// A path with no variable name has no finding, but gets the type all the same.
	for call := range m.ops {
		sink := m.sinkAt(call)
		for _, arg := range sink.Args {
			if arg.Index >= len(call.Args) || !mayReplace(model.Reach{Op: sink.Name, Write: arg.Write, Follow: arg.Follow}) {
				continue
			}
			if path := ast.Unparen(call.Args[arg.Index]); m.endsInDot(path) {
				meant[path] = true
			}
		}
	}
	for _, path := range inOrder(meant) {
		if m.taken[valueOf(path)] {
			m.rewrite(AllowDot{at(path)})
		}
	}
}

// endsInDot reports whether a path comes from a helper that is given a constant "" or "." for its last name.
func (p *Planner) endsInDot(path ast.Expr) bool {
	helper := p.shapeOf(valueOf(path))
	if helper.kind != returned {
		return false
	}
	last := p.placeOf(p.originOf(path).lastName)
	return last != nil && slices.ContainsFunc(helper.call.Args, func(arg ast.Expr) bool {
		text, isConst := p.constant(arg)
		return isConst && symbolic.IsDot(text) && p.parameterFor(helper.call, arg) == last
	})
}
