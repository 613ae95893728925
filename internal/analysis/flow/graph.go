package flow

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"golang.org/x/tools/go/cfg"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// A graph is the control flow of one function declaration or literal.
type graph struct {
	entry *cfg.Block
	preds [][]*cfg.Block
	where map[ast.Node]point
	tests []ast.Expr

	searches search
}

// A point is a node's place in a graph.
type point struct {
	block *cfg.Block
	index int
}

func (f *Func) graph(fn ast.Node) *graph {
	if g := f.graphs[fn]; g != nil {
		return g
	}
	blocks := cfg.New(Body(fn), func(call *ast.CallExpr) bool { return !f.Halts(call) }).Blocks
	g := &graph{entry: blocks[0], preds: make([][]*cfg.Block, len(blocks)), where: map[ast.Node]point{}}
	for _, b := range blocks {
		for i, n := range b.Nodes {
			g.where[n] = point{b, i}
		}
		if !b.Live {
			continue
		}
		for _, succ := range b.Succs {
			g.preds[succ.Index] = append(g.preds[succ.Index], b)
		}
		if cond := f.condition(b); cond != nil {
			g.tests = append(g.tests, cond)
		}
	}
	slices.SortFunc(g.tests, func(a, b ast.Expr) int { return cmp.Compare(a.Pos(), b.Pos()) })
	f.graphs[fn] = g
	return g
}

// condition returns the boolean, or the case of a switch, that sends a block to its first successor.
func (f *Func) condition(b *cfg.Block) ast.Expr {
	if len(b.Succs) != 2 || len(b.Nodes) == 0 {
		return nil
	}
	e, _ := b.Nodes[len(b.Nodes)-1].(ast.Expr)
	switch f.parent[e].(type) {
	case *ast.IfStmt, *ast.ForStmt, *ast.CaseClause:
		return e
	}
	return nil
}

// Conditions lists the expressions that a function's own statements branch on, in source order.
func (f *Func) Conditions(fn ast.Node) []ast.Expr { return f.graph(fn).tests }

// locate returns the function that runs n and n's place in it. Parameters and
// nodes that the graph does not hold are placed before the first statement.
func (f *Func) locate(n ast.Node) (fn ast.Node, at point) {
	if fn = f.Enclosing(n); fn == nil {
		return nil, point{}
	}
	g := f.graph(fn)
	for ; n != fn; n = f.parent[n] {
		if at, ok := g.where[n]; ok {
			return fn, at
		}
	}
	return fn, point{g.entry, -1}
}

// Halts reports whether a call is of panic, or of a library function that never returns.
func Halts(info *types.Info, call *ast.CallExpr) bool {
	switch callee := typeutil.Callee(info, call).(type) {
	case *types.Builtin:
		return callee.Name() == "panic"
	case *types.Func:
		return callee.Signature().Results().Len() == 0 && catalog.Describe(catalog.Name(callee), "").Role == catalog.Halts
	}
	return false
}

// Halts is like the function [Halts], and also asks [Func.NeverReturns].
func (f *Func) Halts(call *ast.CallExpr) bool {
	if Halts(f.Info, call) {
		return true
	}
	callee := Callee(f.Info, call)
	return callee != nil && f.NeverReturns != nil && f.NeverReturns(callee)
}

// Near thins out a list in source order to its first items and those just
// before n, which keeps the work linear when one value is tested many times.
func Near[T any](list []T, n ast.Node, node func(T) ast.Node) []T {
	const keep = 32
	if len(list) <= 2*keep {
		return list
	}
	before := sort.Search(len(list), func(i int) bool { return node(list[i]).Pos() >= n.End() })
	if before <= 2*keep {
		return list[:before]
	}
	return slices.Concat(list[:keep], list[before-keep:before])
}

// A Gate is a node that control passes, or one outcome of a condition.
type Gate struct {
	Node    ast.Node
	Branch  bool // Node is a condition, and only Outcome counts
	Outcome bool
}

// GateOf returns the gate that shows that e was evaluated before at. The right
// operand of && or || may be skipped, so only one outcome of its condition shows that.
func (f *Func) GateOf(e ast.Expr, at ast.Node) (gate Gate, ok bool) {
	gate.Node = e
	for n := ast.Node(e); !Contains(n, at); n = f.parent[n] {
		logic, _ := f.parent[n].(*ast.BinaryExpr)
		isLogic := logic != nil && (logic.Op == token.LAND || logic.Op == token.LOR)
		switch p := f.parent[n].(type) {
		case *ast.ParenExpr:
		case *ast.UnaryExpr:
			gate.Outcome = gate.Outcome != (p.Op == token.NOT)
		case ast.Expr:
			if gate.Branch && (!isLogic || gate.Outcome != (logic.Op == token.LAND)) {
				return Gate{}, false
			}
			if isLogic && logic.Y == n {
				gate.Branch, gate.Outcome = true, logic.Op == token.LAND
			}
		default:
			if !gate.Branch {
				return Gate{Node: e}, true
			}
			gate.Node = n
			fn, at := f.locate(n)
			return gate, fn != nil && f.condition(at.block) == n
		}
	}
	return Gate{Node: e}, !Contains(e, at)
}

// Passes reports whether every way to n goes through one of the gates.
// The gates should be in source order. The ways to a function literal start with those to where it is written.
func (f *Func) Passes(n ast.Node, gates []Gate) bool {
	gates = Near(gates, n, func(g Gate) ast.Node { return g.Node })
	return len(gates) > 0 && f.PassesSince(nil, n, gates)
}

// PassesSince is [Func.Passes] for the ways that come from start, which may be a function's body, or for all if it is nil.
func (f *Func) PassesSince(start, n ast.Node, gates []Gate) bool {
	for {
		fn, at := f.locate(n)
		if fn == nil {
			return false
		}
		if start == ast.Node(Body(fn)) {
			return f.passesWithin(fn, nil, n, at, gates)
		} else if start != nil && f.Enclosing(start) == fn {
			return f.passesWithin(fn, start, n, at, gates)
		} else if f.passesWithin(fn, nil, n, at, gates) {
			return true
		}
		n = fn
	}
}

func (f *Func) passesWithin(fn, start, n ast.Node, at point, gates []Gate) bool {
	type edge struct{ from, to *cfg.Block }
	closedBlocks, closedEdges := map[*cfg.Block]bool{}, map[edge]bool{}
	earliest := n.Pos()
	for _, gate := range gates {
		owner, p := f.locate(gate.Node)
		if owner != fn {
			continue
		}
		earliest = min(earliest, gate.Node.Pos())
		switch {
		case gate.Branch && len(p.block.Succs) == 2:
			to := p.block.Succs[1]
			if gate.Outcome {
				to = p.block.Succs[0]
			}
			closedEdges[edge{p.block, to}] = true
		case gate.Branch:
		case p.block == at.block && (p.index < at.index || p.index == at.index && gate.Node.End() <= n.Pos()):
			return true
		default:
			closedBlocks[p.block] = true
		}
	}
	g := f.graph(fn)
	origin := g.entry
	if start != nil {
		_, p := f.locate(start)
		origin, earliest = p.block, start.Pos()
	}
	known := f.searchFor(fn, start, gates).passes
	seen := map[*cfg.Block]bool{at.block: true}
	for stack := []*cfg.Block{at.block}; len(stack) > 0; {
		b := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		passes, isKnown := known[b]
		// Without a goto, code above every gate is reached without passing one.
		isAbove := !f.hasGoto && len(b.Nodes) > 0 && b.Nodes[0].Pos() <= earliest && !f.InLoop(b.Nodes[0])
		if b == origin || isAbove && start == nil || isKnown && !passes {
			known[at.block] = false
			return false
		} else if isAbove || isKnown {
			continue // start does not lead here, or only through a gate
		}
		for _, pred := range g.preds[b.Index] {
			if !seen[pred] && !closedBlocks[pred] && !closedEdges[edge{pred, b}] {
				seen[pred] = true
				stack = append(stack, pred)
			}
		}
	}
	known[at.block] = true
	return at.block.Live
}

// A search holds the answers for one list of gates. Later searches stop at its
// blocks, so that asking at one place after another takes linear time.
type search struct {
	passes map[*cfg.Block]bool
	longer map[Gate]*search // for the lists with one more gate
}

func (f *Func) searchFor(fn, start ast.Node, gates []Gate) *search {
	s := &f.graph(fn).searches
	for _, gate := range slices.Concat([]Gate{{Node: start}}, gates) {
		if s.longer[gate] == nil {
			if s.longer == nil {
				s.longer = map[Gate]*search{}
			}
			s.longer[gate] = new(search)
		}
		s = s.longer[gate]
	}
	if s.passes == nil {
		s.passes = map[*cfg.Block]bool{}
	}
	return s
}

// Precedes reports whether n can run before at with no run of barrier in between.
// It errs towards true where the three are not in one function.
func (f *Func) Precedes(n, at, barrier ast.Node) bool {
	fn, start := f.locate(at)
	owner, target := f.locate(n)
	other, stop := f.locate(barrier)
	if fn == nil || owner != fn || other != fn {
		return true
	}
	seen := map[*cfg.Block]bool{}
	for stack := []point{start}; len(stack) > 0; {
		p := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		meets := func(q point) bool { return q.block == p.block && q.index < p.index }
		if meets(target) && (!meets(stop) || stop.index < target.index) {
			return true
		}
		for _, pred := range f.graph(fn).preds[p.block.Index] {
			if !meets(stop) && !seen[pred] {
				seen[pred], stack = true, append(stack, point{pred, len(pred.Nodes)})
			}
		}
	}
	return false
}

// InLoop reports whether n lies in a loop of its own function.
func (f *Func) InLoop(n ast.Node) bool {
	for ; n != nil && Body(n) == nil; n = f.parent[n] {
		if IsLoop(n) {
			return true
		}
	}
	return false
}
