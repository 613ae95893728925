package fixes

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A timeline says where in a declaration each kind of effect occurs.
type timeline struct {
	// at is keyed by the innermost branch that never rejoins the code after it, or by nil.
	at    map[timelineKey][]token.Pos
	loops []ast.Node
}

type timelineKey struct {
	branch ast.Node
	effect effect
}

func (fn *function) events() *timeline {
	if fn.timeline != nil {
		return fn.timeline
	}
	t := &timeline{at: map[timelineKey][]token.Pos{}}
	for n := range ast.Preorder(fn.Decl) {
		if flow.IsLoop(n) {
			t.loops = append(t.loops, n)
		}
		own := fn.ownEffect(n)
		if _, isCall := n.(*ast.CallExpr); !isCall {
			own &^= assigns // flow sees the function's own assignments
		}
		for _, e := range []effect{movesDirs, makesLinks, assigns} {
			if own&e != 0 {
				key := timelineKey{fn.deadEnd(n), e}
				t.at[key] = append(t.at[key], n.End()-1)
			}
		}
	}
	for _, positions := range t.at {
		slices.Sort(positions)
	}
	fn.timeline = t
	return t
}

// deadEnd returns the innermost if-branch around n that leaves the function, or nil.
func (fn *function) deadEnd(n ast.Node) ast.Node {
	for n = fn.Parent(n); n != nil && flow.Body(n) == nil; n = fn.Parent(n) {
		if block, ok := n.(*ast.BlockStmt); ok {
			if _, inIf := fn.Parent(block).(*ast.IfStmt); inIf && fn.leavesFunction(block.List) {
				return block
			}
		}
	}
	return nil
}

// occursBetween reports whether an effect may occur from one position up to a node.
// For a node in a loop or a deferred call, that includes what comes after it.
func (fn *function) occursBetween(e effect, from token.Pos, to ast.Node, ignored map[token.Pos]bool) bool {
	end := to.End() - 1
	for n := to; n != nil && n.Pos() > from; n = fn.Parent(n) {
		if _, deferred := n.(*ast.DeferStmt); deferred || flow.Body(n) != nil {
			end = fn.Decl.End()
		} else if flow.IsLoop(n) {
			end = max(end, n.End())
		}
	}
	for branch := fn.deadEnd(to); ; branch = fn.deadEnd(branch) {
		positions := fn.events().at[timelineKey{branch, e}]
		i, _ := slices.BinarySearch(positions, from)
		for ; i < len(positions) && positions[i] < end; i++ {
			if !ignored[positions[i]] {
				return true
			}
		}
		if branch == nil {
			return false
		}
	}
}
