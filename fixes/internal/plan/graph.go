package plan

import (
	"go/ast"
	"slices"
)

// A graph is explored on demand, and knows for each node whether a goal can be reached from it.
type graph[K comparable] struct {
	nodes  map[K]*node
	expand func(K, *node)
	queue  []K
}

// A node is one step of a path's way through the package.
type node struct {
	next, previous []*node
	sides          []*node // next nodes that the step works without

	reaches bool
	// adds puts the step in a web.
	adds []func(*web)
	// loose holds a few of the nodes at which a way from here ends without a goal.
	loose []looseEnd
	// grows says how much the ways from here add to a path. Only passages set it.
	grows growth
}

// A looseEnd is where a path comes from, or goes to, something that cannot be confined.
type looseEnd struct {
	at     ast.Node
	reason string
}

// maxLoose keeps the work linear when many ways meet.
const maxLoose = 4

func newGraph[K comparable](expand func(K, *node)) *graph[K] {
	return &graph[K]{nodes: map[K]*node{}, expand: expand}
}

// explore returns a key's node, with all that can be reached from it expanded.
func (g *graph[K]) explore(key K) *node {
	n := g.node(key)
	for len(g.queue) > 0 {
		key := g.queue[len(g.queue)-1]
		g.queue = g.queue[:len(g.queue)-1]
		g.expand(key, g.nodes[key])
	}
	return n
}

func (g *graph[K]) node(key K) *node {
	if g.nodes[key] == nil {
		g.nodes[key], g.queue = &node{}, append(g.queue, key)
	}
	return g.nodes[key]
}

// step adds a node after n that has no key, and returns it.
func (n *node) step(add func(*web)) *node {
	next := &node{adds: []func(*web){add}}
	n.link(next)
	return next
}

func (n *node) link(next *node) {
	n.next, next.previous = append(n.next, next), append(next.previous, n)
	n.learn(next.reaches, next.grows, next.loose...)
}

func (n *node) add(f func(*web)) { n.adds = append(n.adds, f) }

func (n *node) isGoal() { n.learn(true, addsEnding) }

func (n *node) endsAt(at ast.Node, reason string) { n.learn(false, addsEnding, looseEnd{at, reason}) }

// learn tells n, and all that lead to it, what lies ahead.
func (n *node) learn(reaches bool, grows growth, loose ...looseEnd) {
	for stack := []*node{n}; len(stack) > 0; {
		n, stack = stack[len(stack)-1], stack[:len(stack)-1]
		changed := reaches && !n.reaches || grows > n.grows
		n.reaches, n.grows = n.reaches || reaches, max(n.grows, grows)
		for _, end := range loose {
			if len(n.loose) < maxLoose && !slices.Contains(n.loose, end) {
				n.loose, changed = append(n.loose, end), true
			}
		}
		if changed {
			stack = append(stack, n.previous...)
		}
	}
}

// collect adds to w every step on a way from n to a goal.
func (n *node) collect(w *web) {
	for stack := []*node{n}; len(stack) > 0; {
		n, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if n.reaches && w.visit(n) {
			for _, add := range n.adds {
				add(w)
			}
			stack = append(append(stack, n.next...), n.sides...)
		}
	}
}
