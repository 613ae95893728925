package roots

import "slices"

// A graph joins the edges of several packages. Nodes are numbered as they are met.
type graph struct {
	number  map[Node]int
	nodes   []Node
	out, in [][]arc
}

type arc struct {
	other int
	kind  EdgeKind
}

func (g *graph) id(n Node) int {
	id, ok := g.number[n]
	if !ok {
		id = len(g.nodes)
		g.number[n], g.nodes, g.out, g.in = id, append(g.nodes, n), append(g.out, nil), append(g.in, nil)
	}
	return id
}

func newGraph(all []Evidence) *graph {
	g := &graph{number: map[Node]int{}}
	addUse := func(u Use) {
		g.id(u.Root)
		for _, name := range u.Names {
			g.id(name)
		}
	}
	for _, e := range all {
		for _, edge := range e.Edges {
			from, to := g.id(edge.From), g.id(edge.To)
			g.out[from], g.in[to] = append(g.out[from], arc{to, edge.Kind}), append(g.in[to], arc{from, edge.Kind})
		}
		for _, f := range e.Facts {
			g.id(f.Root)
		}
		for _, u := range e.Uses {
			addUse(u)
		}
		for _, l := range e.Links {
			addUse(l.Use)
		}
	}
	return g
}

// spread adds each node's bits of mask to the nodes that arcs of the given kinds lead to, until nothing changes.
// A node is visited again only when it gains a bit, so the work is linear.
func spread[T ~uint8 | ~uint32](arcs [][]arc, bits []T, mask T, kinds ...EdgeKind) {
	var work []int
	for id, has := range bits {
		if has&mask != 0 {
			work = append(work, id)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, a := range arcs[work[0]] {
			if gained := bits[work[0]] & mask &^ bits[a.other]; gained != 0 && slices.Contains(kinds, a.kind) {
				bits[a.other] |= gained
				work = append(work, a.other)
			}
		}
	}
}

// isHandedOn reports whether the node gets its directory from another.
func (g *graph) isHandedOn(id int) bool {
	return slices.ContainsFunc(g.in[id], func(a arc) bool { return a.kind == same && a.other != id })
}
