package flow

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/cfg"
)

// A track holds the definitions that affect a slot: its own and those of the slots that hold it.
type track struct {
	defs    []*Def
	byBlock map[*cfg.Block][]placedDef
	weak    []*Def // add a value wherever they stand
	remote  []*Def // made by a literal that captured the variable
	entry   map[*cfg.Block]reach
}

type placedDef struct {
	index int
	def   *Def
}

// A reach is the set of definitions that arrive at a point.
type reach struct {
	defs      []*Def
	fromEntry bool // some way has no definition since the function began
}

func (f *Func) track(s slot) *track {
	t := f.tracks[s]
	if t == nil {
		t = &track{defs: slices.Clone(f.defs[s])}
		for outer := s; outer.fields != ""; {
			outer = outer.outer()
			t.defs = append(t.defs, f.defs[outer]...)
		}
		f.tracks[s] = t
	}
	return t
}

func (f *Func) place(t *track) {
	t.byBlock, t.entry = map[*cfg.Block][]placedDef{}, map[*cfg.Block]reach{}
	for _, d := range t.defs {
		if f.suppliesDot(d) {
			continue
		}
		if d.kind == defStore || d.kind == defEscape {
			t.weak = append(t.weak, d)
			continue
		}
		var at point
		if Body(d.Node) != nil {
			at = point{f.graph(d.Node).entry, -2}
		} else {
			var fn ast.Node
			if fn, at = f.locate(d.Node); fn != nil && d.slot.v.Pos() < fn.Pos() {
				t.remote = append(t.remote, d)
			}
		}
		t.byBlock[at.block] = append(t.byBlock[at.block], placedDef{at.index, d})
	}
	t.weak = pooled(t.weak)
	for _, defs := range t.byBlock {
		slices.SortStableFunc(defs, func(a, b placedDef) int { return cmp.Compare(a.index, b.index) })
	}
}

// pooled makes one definition of the stores to a slot, which every use of it shares.
func pooled(weak []*Def) (pools []*Def) {
	for _, d := range weak {
		i := slices.IndexFunc(pools, func(pool *Def) bool { return pool.slot == d.slot })
		if i < 0 {
			i, pools = len(pools), append(pools, &Def{Node: d.Node, kind: defPool, slot: d.slot})
		}
		pools[i].members = append(pools[i].members, d)
	}
	return pools
}

// suppliesDot recognises `if dir == "" { dir = "." }`, which names the same directory.
func (f *Func) suppliesDot(d *Def) bool {
	if d.kind != defAssign || d.Lhs == nil {
		return false
	}
	if text, _ := StringConst(f.Info, d.Rhs); text != "." {
		return false
	}
	stmt, ok := f.parent[f.parent[d.Node]].(*ast.IfStmt)
	if !ok || stmt.Body != f.parent[d.Node] {
		return false
	}
	test, ok := ast.Unparen(stmt.Cond).(*ast.BinaryExpr)
	if !ok || test.Op != token.EQL {
		return false
	}
	tested, _ := f.slotOf(test.X)
	text, ok := StringConst(f.Info, test.Y)
	return ok && text == "" && tested == d.slot
}

// Reaching returns the definitions that can have given the local variable e its value.
func (f *Func) Reaching(e ast.Expr) []*Def {
	if s, ok := f.slotOf(e); ok {
		defs := f.reaching(s, e)
		if slices.ContainsFunc(defs, func(d *Def) bool { return d.kind == defMerge }) {
			return unmerged(defs)
		}
		return defs
	}
	return nil
}

func (f *Func) reaching(s slot, n ast.Node) []*Def {
	t := f.track(s)
	if len(t.defs) <= 1 {
		return t.defs
	}
	if t.byBlock == nil {
		f.place(t)
	}
	defs := slices.Clone(t.weak)
	for fn, at := f.locate(n); fn != nil; fn, at = f.locate(fn) {
		r := t.before(f.graph(fn), at)
		defs = append(defs, r.defs...)
		if !r.fromEntry || s.v.Pos() >= fn.Pos() {
			break
		}
		if f.mayRunLater(fn) {
			for _, d := range t.defs {
				if d.Node.Pos() > fn.End() && !f.suppliesDot(d) {
					defs = append(defs, d)
				}
			}
		}
	}
	for _, d := range t.remote {
		if f.Enclosing(d.Node) != f.Enclosing(n) {
			defs = append(defs, d)
		}
	}
	return distinct(defs)
}

func distinct(defs []*Def) []*Def {
	slices.SortFunc(defs, func(a, b *Def) int {
		return cmp.Or(cmp.Compare(a.Node.Pos(), b.Node.Pos()), cmp.Compare(a.slot.fields, b.slot.fields))
	})
	return slices.Compact(defs)
}

// mayRunLater reports whether a literal can outlive the statement that holds it.
// A callback is taken to run during the call.
func (f *Func) mayRunLater(lit ast.Node) bool {
	call, ok := f.parent[lit].(*ast.CallExpr)
	if !ok {
		return true
	}
	switch f.parent[call].(type) {
	case *ast.GoStmt, *ast.DeferStmt:
		return true
	}
	return false
}

// before searches backwards from a point. It stops at the blocks of earlier
// searches, so a pass over a function in source order takes linear time.
func (t *track) before(g *graph, at point) reach {
	own := t.byBlock[at.block]
	if i, _ := slices.BinarySearchFunc(own, at.index, func(d placedDef, index int) int { return cmp.Compare(d.index, index) }); i > 0 {
		return reach{defs: []*Def{own[i-1].def}}
	}
	var r reach
	seen, join := map[*cfg.Block]bool{}, t.joinAbove(g, at.block)
	for stack := []*cfg.Block{join}; len(stack) > 0; {
		b := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if known, ok := t.entry[b]; ok {
			r = reach{append(r.defs, known.defs...), r.fromEntry || known.fromEntry}
			continue
		}
		r.fromEntry = r.fromEntry || b == g.entry
		for _, pred := range g.preds[b.Index] {
			if seen[pred] {
				continue
			}
			seen[pred] = true
			if defs := t.byBlock[pred]; len(defs) > 0 {
				r.defs = append(r.defs, defs[len(defs)-1].def)
			} else {
				stack = append(stack, pred)
			}
		}
	}
	r.defs = merged(distinct(r.defs))
	t.entry[at.block], t.entry[join] = r, r
	return r
}

// joinAbove returns the earliest block of a few from which b gets the same definitions.
// A search from the next branch passes that block, but not the body of this one.
func (t *track) joinAbove(g *graph, b *cfg.Block) *cfg.Block {
	const maxSteps = 8
	for range maxSteps {
		preds := g.preds[b.Index]
		if _, isKnown := t.entry[b]; isKnown || b == g.entry || len(preds) != 1 || len(t.byBlock[preds[0]]) > 0 {
			break
		}
		b = preds[0]
	}
	return b
}

// maxReaching is how many definitions a block lists. Each later block would copy them all.
const maxReaching = 16

// merged makes one definition of too many, if they are all of one slot.
func merged(defs []*Def) []*Def {
	if len(defs) <= maxReaching || slices.ContainsFunc(defs, func(d *Def) bool { return d.slot != defs[0].slot }) {
		return defs
	}
	return []*Def{{Node: defs[0].Node, kind: defMerge, slot: defs[0].slot, members: defs}}
}

// unmerged undoes merged.
func unmerged(defs []*Def) (all []*Def) {
	seen := map[*Def]bool{}
	for stack := slices.Clone(defs); len(stack) > 0; {
		d := stack[len(stack)-1]
		switch stack = stack[:len(stack)-1]; {
		case seen[d]:
		case d.kind == defMerge:
			stack = append(stack, d.members...)
		default:
			all = append(all, d)
		}
		seen[d] = true
	}
	return distinct(all)
}
