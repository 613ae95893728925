package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A slot is a local variable, or a chain of fields (".a.b") of one.
type slot struct {
	v      *types.Var
	fields string
}

// outer returns the slot that holds s.
func (s slot) outer() slot {
	return slot{s.v, s.fields[:strings.LastIndexByte(s.fields, '.')]}
}

type defKind uint8

const (
	defAssign  defKind = iota // Lhs = Rhs, or result Index of Rhs
	defUpdate                 // Lhs op= Rhs
	defParam                  // parameter Index
	defZero                   // declared without a value
	defKey                    // key of a range over Rhs
	defElement                // element of a range over Rhs
	defStore                  // Lhs[i] = Rhs, which leaves the other elements
	defEscape                 // address taken: anything may be stored, at any time
	defPool                   // any of members, which are stores
	defMerge                  // any of members, which reach one block
)

// A Def gives a variable a value.
type Def struct {
	Node     ast.Node // the statement or spec, or the function for a parameter
	Lhs, Rhs ast.Expr
	Index    int

	kind    defKind
	slot    slot
	value   *Value
	members []*Def
}

// IsAssignment reports whether the definition is a plain "=" or ":=" of Rhs or of one of its results.
func (d *Def) IsAssignment() bool { return d.kind == defAssign }

// Defs lists the definitions of a variable, its declaration first.
func (f *Func) Defs(v *types.Var) []*Def { return f.defs[slot{v: v}] }

// OnlyDef returns the assignment that gives the local variable e its one value, or nil.
func (f *Func) OnlyDef(e ast.Expr) *Def {
	if defs := f.Defs(f.Local(e)); len(defs) == 1 && defs[0].IsAssignment() {
		return defs[0]
	}
	return nil
}

func (f *Func) addDef(s slot, d *Def) {
	d.slot = s
	f.defs[s] = append(f.defs[s], d)
}

func (f *Func) slotOf(e ast.Expr) (slot, bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v := f.Local(e)
		return slot{v: v}, v != nil
	case *ast.StarExpr:
		return f.slotOf(e.X)
	case *ast.SelectorExpr:
		if sel := f.Info.Selections[e]; sel != nil && sel.Kind() == types.FieldVal {
			s, ok := f.slotOf(e.X)
			return slot{s.v, s.fields + "." + e.Sel.Name}, ok
		}
	}
	return slot{}, false
}

func (f *Func) define(d Def) {
	target := d.Lhs
	if index, ok := ast.Unparen(target).(*ast.IndexExpr); ok && d.kind != defEscape {
		target, d.kind = index.X, defStore
	}
	if s, ok := f.slotOf(target); ok {
		f.addDef(s, &d)
	}
}

func (f *Func) defineAll(n ast.Node, lhs, rhs []ast.Expr) {
	for i, l := range lhs {
		switch len(rhs) {
		case 0:
			f.define(Def{Node: n, Lhs: l, kind: defZero})
		case len(lhs):
			f.define(Def{Node: n, Lhs: l, Rhs: rhs[i]})
		default:
			f.define(Def{Node: n, Lhs: l, Rhs: rhs[0], Index: i})
		}
	}
}

func (f *Func) indexDefs(n ast.Node) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		if n.Tok == token.ASSIGN || n.Tok == token.DEFINE {
			f.defineAll(n, n.Lhs, n.Rhs)
		} else if len(n.Lhs) == 1 && len(n.Rhs) == 1 {
			f.define(Def{Node: n, Lhs: n.Lhs[0], Rhs: n.Rhs[0], kind: defUpdate})
		}
	case *ast.IncDecStmt:
		f.define(Def{Node: n, Lhs: n.X, kind: defEscape})
	case *ast.ValueSpec:
		var names []ast.Expr
		for _, name := range n.Names {
			names = append(names, name)
		}
		f.defineAll(n, names, n.Values)
	case *ast.RangeStmt:
		if n.Key != nil {
			f.define(Def{Node: n.Key, Lhs: n.Key, Rhs: n.X, kind: defKey})
		}
		if n.Value != nil {
			f.define(Def{Node: n.Value, Lhs: n.Value, Rhs: n.X, kind: defElement})
		}
	case *ast.TypeSwitchStmt:
		f.indexTypeSwitch(n)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			f.define(Def{Node: n, Lhs: n.X, kind: defEscape})
		}
	}
}

func (f *Func) indexTypeSwitch(n *ast.TypeSwitchStmt) {
	if assign, ok := n.Assign.(*ast.AssignStmt); ok && len(assign.Rhs) == 1 {
		for _, clause := range n.Body.List {
			if v, ok := f.Info.Implicits[clause].(*types.Var); ok {
				f.addDef(slot{v: v}, &Def{Node: assign, Rhs: assign.Rhs[0]})
			}
		}
	}
}

// Changes reports whether the variable or field chain e, evaluated at from,
// may have been assigned in this declaration by the time to is evaluated.
func (f *Func) Changes(e ast.Expr, from, to ast.Node) bool {
	s, ok := f.slotOf(e)
	if !ok {
		return false
	}
	for _, d := range f.track(s).defs {
		if d.Node.Pos() > s.v.Pos() && d.kind != defParam && f.MayRunBetween(d.Node, from, to) {
			return true
		}
	}
	return false
}

// MayRunBetween reports whether the effect of n can fall after from and before to.
// It errs towards true.
func (f *Func) MayRunBetween(n, from, to ast.Node) bool {
	if Contains(n, from) && Contains(n, to) && f.Enclosing(from) == f.Enclosing(to) && f.loopAround(to, from) == nil {
		return false
	}
	if owner := f.Enclosing(n); f.hasGoto || owner != nil && !Contains(owner, from) {
		return from != to // a literal may be called at any time
	}
	if n.End() >= from.End() && (n.Pos() < to.Pos() || f.Enclosing(from) != f.Enclosing(to)) {
		return true
	}
	loop := f.loopAround(to, from)
	return loop != nil && Contains(loop, n)
}

// loopAround returns the outermost loop that can repeat n without repeating other.
func (f *Func) loopAround(n, other ast.Node) (loop ast.Node) {
	for p := f.parent[n]; p != nil; p = f.parent[p] {
		if IsLoop(p) && !(Contains(p, other) && f.AlwaysBefore(other, n)) {
			loop = p
		}
	}
	return loop
}

// IsLoop reports whether n is a for statement of either kind.
func IsLoop(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}

// AlwaysBefore reports whether the statement of a, by the nesting of
// statements alone, runs on each way to b.
func (f *Func) AlwaysBefore(a, b ast.Node) bool {
	for ; a != nil; a = f.parent[a] {
		if _, ok := a.(ast.Stmt); ok {
			holder := f.parent[a]
			if _, ok := holder.(*ast.IfStmt); ok && !Contains(holder, b) && holder.(*ast.IfStmt).Init == a {
				continue
			}
			return holder != nil && Contains(holder, b) && a.Pos() <= b.Pos() && !f.hasGoto
		}
	}
	return false
}
