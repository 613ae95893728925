package plan

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// yields reports whether a value can be made a path without leaving it unconfined.
func (m *migration) yields(v value) bool {
	if _, ok := m.under[v.expr]; ok && v.index == 0 || m.fetched[v] != nil {
		return true
	} else if l := m.listOf(v); l != nil {
		return m.lists[l] || m.hasPathType(m.Info.TypeOf(v.expr))
	}
	switch s := m.shapeOf(v); s.kind {
	case variable:
		return m.hasPathType(s.place.Type()) || m.holdsPath(v.expr, s.place)
	case joined:
		return m.builds[v.expr] || m.hasPathType(m.Info.TypeOf(v.expr)) || m.yields(valueOf(s.subject)) && !slices.ContainsFunc(s.parts[1:], m.isClimbing)
	case concatenated:
		return m.builds[v.expr] || s.subject != nil && m.yields(valueOf(s.subject)) && !slices.ContainsFunc(s.pieces, func(p Piece) bool { return symbolic.HasDotDot(p.Text) })
	case derived, copied, element:
		return m.yields(valueOf(s.subject))
	case returned:
		fn, _ := m.ownerOf(s.place)
		return m.hasPathType(s.place.Type()) || m.places[s.place] && m.usesVariant(fn, s.call)
	case matched:
		op, _ := m.operationAt(s.call)
		return m.ops[s.call] && op != nil && op.method == "Glob"
	case pathText:
		return m.hasPathType(m.Info.TypeOf(s.subject))
	case unconfined, confined:
		return m.hasPathType(m.Info.TypeOf(v.expr))
	}
	return false
}

func (m *migration) usesVariant(fn ast.Node, call *ast.CallExpr) bool {
	v := m.variants[fn]
	return v != nil && (v.name == "" || m.calls[call])
}

// holdsPath reports whether a mention of a place has the path type afterwards.
func (m *migration) holdsPath(mention ast.Expr, place *types.Var) bool {
	if own := m.own[place]; own != nil {
		return own.mentions[identOf(mention)]
	}
	return m.places[place]
}

// take makes a value a path, for a user that needs one.
func (m *migration) take(v value) {
	if m.taken[v] || m.lists[m.listOf(v)] || m.Info.Types[v.expr].IsNil() {
		return
	}
	if !m.yields(v) {
		m.wrap(v, m.isRootOfGroup(v.expr))
		return
	}
	s := m.shapeOf(v)
	if root, ok := m.under[v.expr]; ok {
		if root.Expr != nil && m.Info.Defs[identOf(root.Expr)] != nil && (m.places[m.placeOf(root.Expr)] || m.places[m.lastField(m.Info.TypeOf(root.Expr), root.Fields)]) {
			m.refuse("the root of the walk becomes a path itself")
		}
		if root.Parent && m.places[m.placeOf(v.expr)] {
			m.refuse("the variable " + types.ExprString(v.expr) + holdsBoth)
		}
		_, canFail := m.Info.TypeOf(v.expr).(*types.Tuple)
		m.putUnder[v.expr] = len(m.rewrites) // the last rewrite of a node is the one that counts
		m.rewrite(Under{At: at(v.expr), Root: root, OnPath: root.MayBePath && m.yields(valueOf(root.Expr)), CanFail: canFail})
		return // it is built from the text, so it is not taken
	}
	m.taken[v] = true
	if m.cleansAgain(v.expr, s) {
		m.rewrite(Unwrap{at(v.expr), s.subject})
		m.take(valueOf(s.subject))
		return
	}
	switch s.kind {
	case opaque:
		m.callVariant(m.fetched[v])
	case variable:
		if m.needsTwin(s.place) {
			m.readTwin(v.expr, s.place)
		}
	case joined:
		m.join(s)
	case concatenated:
		m.concatenate(v.expr, s)
	case derived:
		if s.method == "Dir" && m.isParent(s.subject) && !m.At(v.expr.Pos()).InLoop(v.expr) {
			if o := m.originFromCallers(s.subject); len(o.names) == 1 && o.fixed == nil {
				m.refuse("the code takes the parent of a parent, which leaves the root for a short name; that may be meant")
			}
		}
		m.rewrite(Derive{at(s.call), s.method, s.method == "Map" || s.method == "Convert"})
		m.take(valueOf(s.subject))
	case copied:
		if place := m.placeOf(s.subject); place != nil && m.needsTwin(place) {
			m.refuse("the path is a rewritten copy of the field " + place.Name())
		}
		m.rewrite(Copy{at(v.expr), s.subject})
	case element:
		m.take(valueOf(s.subject))
	case pathText:
		m.rewrite(Unwrap{at(v.expr), s.subject})
	case unconfined:
		if m.yields(valueOf(s.subject)) {
			m.rewrite(Unwrap{at(v.expr), s.subject})
			m.take(valueOf(s.subject))
		}
	}
}

// cleansAgain reports whether e is Clean, or a Join of one part, of what a Join has cleaned already.
func (p *Planner) cleansAgain(e ast.Expr, s shape) bool {
	call, _ := e.(*ast.CallExpr)
	if call == nil || len(call.Args) != 1 || call.Args[0] != s.subject || p.calleeName(call) != "path/filepath.Clean" && p.calleeName(call) != "path/filepath.Join" {
		return false
	}
	return p.shapeOf(valueOf(s.subject)).kind == joined || p.alwaysJoins(p.At(e.Pos()).Value(s.subject), func([]ast.Expr) bool { return true })
}

// wrap makes a path of a string that no build of the web has made.
func (m *migration) wrap(v value, isRoot bool) {
	if _, isTuple := m.Info.TypeOf(v.expr).(*types.Tuple); isTuple && m.isConversion(v) {
		call := v.expr.(*ast.CallExpr)
		m.rewrite(Derive{at(call), "Convert", true})
		m.wrap(valueOf(call.Args[0]), false)
		return
	} else if isTuple {
		m.refuse("a variable that holds the path is also given one of several results of " + types.ExprString(v.expr))
		return
	}
	text, isConst := m.constant(v.expr)
	// In the header of an if, a for or a switch, a literal would need parentheses.
	stmt, _ := m.Parent(v.expr).(ast.Stmt)
	standsAlone := stmt != nil && slices.Contains(index.Statements(m.Parent(stmt)), stmt)
	m.rewrite(AsPath{at(v.expr), isRoot, isConst && text == "" && standsAlone && !m.FileAt(v.expr.Pos()).HasComment(v.expr.Pos(), v.expr.End())})
}

// isConversion reports whether a value is the first result of a func(string) (string, error), which Convert can call.
func (m *migration) isConversion(v value) bool {
	call, ok := v.expr.(*ast.CallExpr)
	if !ok || v.index != 0 || len(call.Args) != 1 || !effects.Simple(call.Fun) || m.variants[m.bodyOf(call)] != nil || m.ops[call] {
		return false
	}
	sig, _ := m.Info.TypeOf(call.Fun).Underlying().(*types.Signature)
	return sig != nil && sig.Params().Len() == 1 && isString(sig.Params().At(0).Type()) && isStringOrError(sig.Results())
}

func (m *migration) isRootOfGroup(e ast.Expr) bool {
	return m.placeOf(e) != nil && slices.ContainsFunc(m.group, func(a *attempt) bool { return m.isRoot(e, a.origin) })
}

// fill makes paths of all that is stored in a place.
func (m *migration) fill(place *types.Var) {
	if place.IsField() || place.Kind() == types.ResultVar {
		for _, stored := range m.storesTo(place) {
			m.take(stored)
		}
	}
	for _, id := range m.Mentions(place) {
		if grow := m.growthOf(m.Named(id)); grow != nil && m.holdsPath(id, place) {
			if !m.effects.Pure(grow.Lhs[0]) {
				m.refuse("the path is extended in place")
			}
			m.grow(grow)
		}
	}
	if place.IsField() {
		return
	}
	for _, d := range m.At(place.Pos()).Defs(place) {
		if stmt, isAssign := d.Node.(*ast.AssignStmt); d.Lhs == nil || !m.holdsPath(d.Lhs, place) || isAssign && !isAssignment(stmt) {
			continue
		}
		if loop, ok := m.Parent(d.Node).(*ast.RangeStmt); ok && d.Node == d.Lhs {
			if loop.Value != d.Lhs || !m.yields(valueOf(loop.X)) {
				m.refuse("the variable " + place.Name() + " holds both the path and the items of a loop")
			}
		} else if d.Rhs != nil {
			// One branch that is joined and not confined would be a finding of its own.
			if e := ast.Unparen(d.Rhs); m.joinsName(e) {
				m.builds[e] = true
			}
			m.take(value{ast.Unparen(d.Rhs), d.Index})
		}
	}
}

// joinsName reports whether e is a Join that adds a variable name, and no constant "..".
func (p *Planner) joinsName(e ast.Expr) bool {
	s := p.shapeOf(valueOf(e))
	return s.kind == joined && !p.areConstant(s.parts[1:]) && !slices.ContainsFunc(s.parts[1:], p.isClimbing) && !p.isWorkingDir(s.subject)
}

// giveText adds String to every path that nothing has taken.
func (m *migration) giveText() {
	var texts []Rewrite
	give := func(e ast.Expr) {
		v := valueOf(e)
		if i, ok := m.putUnder[v.expr]; ok {
			under := m.rewrites[i].(Under)
			under.OfText = true
			m.rewrites[i] = under
		} else if !m.taken[v] && !m.printsStringer(m.Outermost(e)) {
			texts = append(texts, AsText{at(v.expr)})
		}
	}
	for _, l := range inOrder(m.lists) {
		for _, item := range l.reads {
			if !isPath(m.Info.TypeOf(item)) {
				give(item)
			}
		}
	}
	for _, place := range inOrder(m.retyped()) {
		if m.listIn(place) != nil {
			continue
		}
		for _, id := range m.Mentions(place) {
			use := m.Named(id)
			if index, ok := m.Parent(use).(*ast.IndexExpr); isList(place.Type()) {
				if ok && !m.isAssigned(index) {
					give(index)
				} else if ok {
					m.refuse(keptInList)
				}
			} else if !m.isAssigned(use) && m.holdsPath(id, place) {
				if dir := m.rebasedPlaces[place]; dir != nil && !m.taken[valueOf(use)] {
					m.restoreText(use, dir)
				}
				give(use)
			}
		}
		if place.Kind() != types.ResultVar {
			continue
		}
		if fn, _ := m.ownerOf(place); m.At(fn.Pos()).Signature(fn).Results().Len() == 1 {
			for _, call := range m.variants[fn].calls {
				if !m.discards(valueOf(call)) {
					give(call)
				}
			}
		}
	}
	// These go first, as they are the innermost wraps.
	m.rewrites = append(texts, m.rewrites...)
}
