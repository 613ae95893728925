package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A list is all the slices that are copied to one another. Nothing turns a []string
// into a slice of paths, so they change their type together or not at all:
//
//	var later []string                        =>   var later []rootedPath
//	later = append(later, Join(dest, name))   =>   later = append(later, rootedJoin(dest, name))
type list struct {
	places []*types.Var
	made   []ast.Expr       // the "string" in each literal and each call of make
	items  []value          // all that is put in
	reads  []ast.Expr       // the items that are taken out by index
	loops  []*ast.RangeStmt // those that take the items
	pos    token.Pos        // of the first member that was met
	// fixed means that some code needs it to stay a []string.
	fixed bool
	// signature, if set, says why that is a function's signature.
	signature string
}

func (l *list) obstacle() string {
	if l.signature != "" {
		return "the path is kept in a list, and " + l.signature
	}
	return keptInList
}

// Pos lets inOrder sort lists.
func (l *list) Pos() token.Pos { return l.pos }

const keptInList = "the path is kept in a list that other code needs as strings"

// listOf returns the list that a value is, or nil. The matches of a Glob have their own rules.
func (p *Planner) listOf(v value) *list {
	t := p.Info.TypeOf(v.expr)
	if results, ok := t.(*types.Tuple); ok && v.index < results.Len() {
		t = results.At(v.index).Type()
	}
	if !isList(t) {
		return nil
	}
	switch s := p.shapeOf(v); s.kind {
	case matched, confined:
		return nil
	case variable:
		return p.listIn(s.place)
	}
	if p.listsBy[v] == nil {
		(&listSearch{Planner: p, list: &list{pos: v.expr.Pos()}}).run(v)
	}
	return p.listsBy[v]
}

// listIn is listOf for what a place holds.
func (p *Planner) listIn(place *types.Var) *list {
	if !isList(place.Type()) || p.FileAt(place.Pos()) != nil && p.holdsMatches(place) {
		return nil
	}
	if p.listsBy[place] == nil {
		(&listSearch{Planner: p, list: &list{pos: place.Pos()}}).run(place)
	}
	return p.listsBy[place]
}

// listTaking returns the list that e is put in as an item, or nil.
func (p *Planner) listTaking(e ast.Expr) *list {
	var holder ast.Expr
	switch parent := p.Parent(e).(type) {
	case *ast.CompositeLit:
		holder = parent
	case *ast.CallExpr:
		if p.builtinOf(parent) == "append" {
			holder = parent
		}
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, e); i >= 0 {
			if item, ok := parent.Lhs[i].(*ast.IndexExpr); ok {
				holder = item.X
			}
		}
	}
	if holder == nil {
		return nil
	}
	return p.listOf(valueOf(holder))
}

// holdsMatches reports whether a variable has only the matches of a Glob, which are just counted, indexed and ranged over.
func (p *Planner) holdsMatches(v *types.Var) bool {
	if v.Kind() != types.LocalVar {
		return false
	}
	defs := p.At(v.Pos()).Defs(v)
	if _, isAssigned := defs[0].Node.(*ast.AssignStmt); len(defs) != 1 || !isAssigned {
		return false
	}
	if made := p.shapeOf(valueOf(defs[0].Rhs)); made.kind != matched && made.kind != confined {
		return false
	}
	return !slices.ContainsFunc(p.Mentions(v), func(use *ast.Ident) bool {
		switch parent := p.Parent(use).(type) {
		case *ast.RangeStmt:
			return parent.Tok == token.ASSIGN
		case *ast.CallExpr:
			return p.builtinOf(parent) != "len"
		case *ast.IndexExpr:
			return false
		}
		return true
	})
}

func (p *Planner) builtinOf(call *ast.CallExpr) string {
	if builtin, ok := p.Info.Uses[identOf(call.Fun)].(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

// A listSearch collects a list from its places and values.
type listSearch struct {
	*Planner
	*list
	queue []any
}

func (s *listSearch) run(first any) {
	for s.add(first); len(s.queue) > 0 && !s.fixed; s.queue = s.queue[1:] {
		switch member := s.queue[0].(type) {
		case *types.Var:
			s.visitPlace(member)
		case value:
			if s.fixed = s.obstacleAt(member.expr.Pos()) != ""; !s.fixed {
				s.visitSource(member)
				s.visitUser(member)
			}
		}
	}
}

func (s *listSearch) add(member any) {
	if known := s.listsBy[member]; known == nil {
		s.listsBy[member], s.queue = s.list, append(s.queue, member)
	} else if known != s.list {
		s.fixed = true // only the search of such a list ends early, and leaves members for another to meet
	}
}

func (s *listSearch) addPlace(place *types.Var) {
	if place == nil || !isList(place.Type()) {
		s.fixed = true
	} else {
		s.add(place)
	}
}

func (s *listSearch) visitPlace(v *types.Var) {
	if s.fixed = !s.canRetypeList(v); s.fixed {
		return
	} else if v.Kind() == types.ParamVar || v.Kind() == types.ResultVar {
		s.addCalls(v)
	}
	s.places = append(s.places, v)
	for _, id := range s.Mentions(v) {
		if use := s.Named(id); !s.isAssigned(use) {
			s.add(valueOf(use))
		}
	}
	if v.IsField() || v.Kind() == types.ResultVar {
		for _, stored := range s.storesTo(v) {
			s.add(stored)
		}
	}
	if v.IsField() {
		return
	}
	for _, d := range s.At(v.Pos()).Defs(v) {
		if _, isItem := d.Lhs.(*ast.IndexExpr); d.IsAssignment() && d.Lhs != nil {
			s.add(value{ast.Unparen(d.Rhs), d.Index})
		} else if d.Rhs != nil && !isItem {
			s.fixed = true // a loop or a type switch gives it a value
		}
	}
}

// addCalls adds what the calls of a function give a parameter, or take from a result. No wrapper could convert those.
func (s *listSearch) addCalls(v *types.Var) {
	fn, index := s.ownerOf(v)
	if s.signature = s.obstacleToChanging(fn); s.signature != "" {
		s.fixed = true
		return
	}
	for _, call := range s.callsOf(fn) {
		if v.Kind() == types.ResultVar {
			s.add(value{call, index})
		} else {
			s.add(valueOf(flow.Operands(s.Info, call)[index]))
		}
	}
}

// canRetypeList reports whether the declaration of a place can change. A list cannot have a twin.
func (p *Planner) canRetypeList(v *types.Var) bool {
	if p.obstacleAt(v.Pos()) != "" || p.isAddressed(v) {
		return false
	}
	switch declaration := p.declarationOf(v).(type) {
	case *ast.Field:
		if itemType(declaration.Type) == nil {
			return false
		}
	case *ast.ValueSpec:
		if declaration.Type != nil && itemType(declaration.Type) == nil {
			return false
		}
	}
	return !v.IsField() || !p.needsTwin(v) && p.examineField(v) == ""
}

// itemType returns the T of the type expression []T, or nil.
func itemType(e ast.Expr) ast.Expr {
	if slice, ok := e.(*ast.ArrayType); ok && slice.Len == nil {
		return slice.Elt
	}
	return nil
}

// visitSource adds what a value is made from.
func (s *listSearch) visitSource(v value) {
	switch e := v.expr.(type) {
	case *ast.CompositeLit:
		s.addMade(e.Type)
		s.addItems(e.Elts)
	case *ast.SliceExpr:
		s.add(valueOf(e.X))
	case *ast.CallExpr:
		switch fn := s.bodyOf(e); {
		case s.builtinOf(e) == "make":
			s.addMade(e.Args[0])
		case s.builtinOf(e) == "append" && e.Ellipsis.IsValid():
			s.add(valueOf(e.Args[0]))
			s.add(valueOf(e.Args[1]))
		case s.builtinOf(e) == "append" && !s.takesResults(e):
			s.add(valueOf(e.Args[0]))
			s.addItems(e.Args[1:])
		case fn != nil && !s.isSupport(fn):
			s.addPlace(s.At(fn.Pos()).Signature(fn).Results().At(v.index))
		default:
			s.fixed = true
		}
	default:
		if !s.Info.Types[e].IsNil() {
			s.addPlace(s.placeOf(e))
		}
	}
}

func (s *listSearch) addMade(typ ast.Expr) {
	s.made, s.fixed = append(s.made, itemType(typ)), s.fixed || itemType(typ) == nil
}

func (s *listSearch) addItems(items []ast.Expr) {
	for _, item := range items {
		_, hasKey := item.(*ast.KeyValueExpr)
		s.items, s.fixed = append(s.items, valueOf(item)), s.fixed || hasKey
	}
}

// visitUser adds what takes a value.
func (s *listSearch) visitUser(v value) {
	e := s.Outermost(v.expr)
	switch parent := s.Parent(e).(type) {
	case *ast.BinaryExpr: // with nil
	case *ast.SliceExpr:
		s.add(valueOf(parent))
	case *ast.RangeStmt:
		if s.fixed = s.fixed || parent.Tok == token.ASSIGN; parent.Value != nil && s.placeOf(parent.Value) != nil {
			s.loops = append(s.loops, parent)
		}
	case *ast.IndexExpr:
		s.visitItem(parent)
	case *ast.CallExpr:
		switch builtin := s.builtinOf(parent); {
		case builtin == "len", builtin == "cap", s.calleeName(parent) == "slices.Reverse":
		case builtin == "append":
			s.add(valueOf(parent))
			s.fixed = s.fixed || !isList(s.Info.TypeOf(parent))
		default:
			s.addPlace(s.anyParameterFor(parent, e))
		}
	default:
		if !s.discards(v) {
			s.addPlace(s.takerOf(v))
		}
	}
}

func (s *listSearch) visitItem(item *ast.IndexExpr) {
	e := s.Outermost(item)
	assign, _ := s.Parent(e).(*ast.AssignStmt)
	address, _ := s.Parent(e).(*ast.UnaryExpr)
	switch {
	case !s.isAssigned(e):
		s.reads, s.fixed = append(s.reads, item), s.fixed || address != nil
	case assign != nil && isAssignment(assign) && len(assign.Lhs) == len(assign.Rhs):
		s.items = append(s.items, valueOf(assign.Rhs[slices.Index(assign.Lhs, e)]))
	default:
		s.fixed = true
	}
}

// addTo puts a list in a web.
func (l *list) addTo(w *web) {
	w.lists[l] = true
	for _, place := range l.places {
		w.places[place] = true
	}
}

// fillList makes paths of a list's items.
func (m *migration) fillList(l *list) {
	for _, typ := range l.made {
		if !m.hasPathType(m.Info.TypeOf(typ)) {
			m.rewrite(PathType{at(typ)})
		}
	}
	for _, item := range l.items {
		m.take(item)
	}
}
