package plan

import (
	"go/ast"

	"github.com/rootfix/rootfix/internal/analysis/model"
)

// throughConstructors returns a node for the calls that give a built path to a function of this package, which keeps
// it, or a path below it, in the field that a site uses. It returns nil if there are none. The search back from the
// field ends at the parameter, and the call has no finding of its own, since it touches no file:
//
//	s := newStore(filepath.Join(root, name)) // &store{index: filepath.Join(dir, "index")}
//	s.save()
func (p *Planner) throughConstructors(site *model.Site) *node {
	holder, fields := site.Arg, site.Fields
	if sel, ok := ast.Unparen(holder).(*ast.SelectorExpr); ok && fields == "" {
		holder, fields = sel.X, "."+sel.Sel.Name
	}
	field := p.lastField(p.Info.TypeOf(holder), fields)
	if field == nil || field.Pkg() != p.Pass.Pkg {
		return nil
	}
	var adds []func(*web)
	for _, in := range p.entrances(holder, fields, map[ast.Expr]bool{}) {
		if in.constructor == nil || !p.originOf(in.path).hasNames() {
			continue
		}
		param := p.parameterFor(in.constructor, in.path)
		if param == nil {
			continue
		}
		built, used := p.backward.explore(source{value: valueOf(in.path)}), p.forward.explore(param)
		if len(built.loose)+len(used.loose) == 0 && p.operationsFrom(used).places[field.Origin()] {
			adds = append(adds, built.collect, used.collect, func(w *web) { w.calls[in.constructor], w.entered[param] = true, true })
		}
	}
	if adds == nil {
		return nil
	}
	return &node{reaches: true, adds: adds}
}
