package plan

import (
	"go/ast"
	"go/token"
	"go/types"
)

// groups joins the attempts that share a root, or that touch one declaration.
func (p *Planner) groups(attempts []*attempt) (groups [][]*attempt) {
	leader := make([]int, len(attempts))
	var find func(i int) int
	find = func(i int) int {
		if leader[i] != i {
			leader[i] = find(leader[i])
		}
		return leader[i]
	}
	first := map[any]int{}
	for i, a := range attempts {
		leader[i] = i
		// known reports whether an earlier attempt has the key, and then joins the two.
		known := func(key any) bool {
			j, ok := first[key]
			if ok {
				x, y := find(i), find(j)
				leader[max(x, y)] = min(x, y)
			} else {
				first[key] = i
			}
			return ok
		}
		known(a.site.Func.Decl)
		if a.check != nil {
			known(p.DeclAt(a.check.Before.Pos()))
		}
		for _, root := range a.origin.roots {
			known(root)
		}
		if p.oldCheckOf(a.site) != nil || a.oldRoot != nil {
			known(oldChecks{})
		}
		w := newWeb()
		w.visit = func(n *node) bool { return !known(n) }
		a.addTo(w)
		for pos := range p.touched(w, known) {
			known(p.DeclAt(pos))
		}
	}
	position := map[int]int{}
	for i, a := range attempts {
		if find(i) == i {
			position[i], groups = len(groups), append(groups, nil)
		}
		groups[position[find(i)]] = append(groups[position[find(i)]], a)
	}
	return groups
}

// oldChecks is the key of the attempts that may leave an earlier release's helper unused.
type oldChecks struct{}

// touched yields a position in each declaration that a web can change, but for the places that are known.
func (p *Planner) touched(w *web, known func(any) bool) func(func(token.Pos) bool) {
	return func(yield func(token.Pos) bool) {
		var nodes []ast.Node
		for _, exprs := range []map[ast.Expr]bool{w.builds, w.revisited} {
			for e := range exprs {
				nodes = append(nodes, e)
			}
		}
		for call := range w.ops {
			nodes = append(nodes, call)
		}
		for arg := range w.carried {
			nodes = append(nodes, arg)
		}
		for result := range w.fetched {
			nodes = append(nodes, result.expr)
		}
		for place := range w.places {
			if !known(place) {
				nodes = append(nodes, p.dependents(place)...)
			}
		}
		for _, n := range nodes {
			if !yield(n.Pos()) {
				return
			}
		}
	}
}

// dependents returns the code that may change when a place changes its type.
func (p *Planner) dependents(place *types.Var) []ast.Node {
	nodes := []ast.Node{p.DeclAt(place.Pos())}
	switch place.Kind() {
	case types.FieldVar:
		for _, id := range p.Mentions(place) {
			nodes = append(nodes, id)
		}
		for _, stored := range p.storesTo(place) {
			nodes = append(nodes, stored.expr)
		}
	case types.ParamVar, types.ResultVar:
		fn, _ := p.ownerOf(place)
		for _, mention := range p.mentionsOf(fn) {
			nodes = append(nodes, mention)
		}
	}
	return nodes
}
