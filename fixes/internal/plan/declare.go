package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A separation gives a path a variable of its own, where the code reuses that of its name:
//
//	name = filepath.Join(dir, name)
type separation struct {
	before   ast.Stmt            // nil if there is no new variable after all
	mentions map[*ast.Ident]bool // those that get the new name
	// inherits means that the old value can still be there after the statement.
	inherits bool
}

const holdsBoth = " holds both the path and other text; give the path its own"

func (m *migration) separateVariables() {
	m.own = map[*types.Var]*separation{}
	for _, v := range inOrder(m.retyped()) {
		if v.IsField() || v.Kind() == types.ResultVar || m.entered[v] || m.listIn(v) != nil {
			continue
		}
		first := m.At(v.Pos()).Defs(v)[0]
		_, inLoop := m.Parent(first.Node).(*ast.RangeStmt)
		must := v.Kind() != types.LocalVar || first.Lhs == nil || inLoop && !m.defs[first] && !m.yields(valueOf(first.Rhs)) || !m.defs[first] && m.isOneOfSeveral(first)
		// One of several results cannot be made a path, so it has to stay in the old variable.
		should := slices.ContainsFunc(m.At(v.Pos()).Defs(v), m.isOtherResult)
		// A variable that starts as some other text reads better as two.
		if !must && !should && (m.defs[first] || inLoop || first.Rhs == nil || m.isConstant(first.Rhs) || m.places[m.placeOf(first.Rhs)] || m.isRootOfGroup(first.Rhs)) {
			continue
		}
		if s := m.separationOf(v); s != nil && (must || should || !s.inherits) {
			m.own[v] = s
		} else if must {
			m.refuse("the variable " + v.Name() + holdsBoth)
		}
	}
}

// isOtherResult reports whether a definition is one of several results that stays text.
func (m *migration) isOtherResult(d *flow.Def) bool {
	return !m.defs[d] && m.isOneOfSeveral(d) && !m.isConversion(value{ast.Unparen(d.Rhs), d.Index})
}

func (m *migration) isOneOfSeveral(d *flow.Def) bool {
	if d.Rhs == nil {
		return false
	}
	_, ok := m.Info.TypeOf(d.Rhs).(*types.Tuple)
	return ok
}

// separationOf gives v's first path, and all that follows, a new variable, if that is possible.
func (m *migration) separationOf(v *types.Var) *separation {
	f := m.At(v.Pos())
	defs := f.Defs(v)
	i := slices.IndexFunc(defs[1:], func(d *flow.Def) bool { return m.defs[d] })
	if i < 0 || !m.canDeclareAt(f.Decl) {
		return nil
	}
	// The outermost statement after v's declaration runs once for each v, and all later uses are in its
	// scope. An inner one serves where that also gives v one of several results, which cannot be a path.
	var before ast.Stmt
	for n := defs[i+1].Node; n != nil && n.Pos() > v.Pos(); n = f.Parent(n) {
		stmt, ok := n.(ast.Stmt)
		if !ok || !slices.Contains(index.Statements(f.Parent(n)), stmt) {
			continue
		}
		if before != nil && f.InLoop(before) == f.InLoop(defs[0].Node) && f.Enclosing(before) == f.Enclosing(stmt) && slices.ContainsFunc(defs, func(d *flow.Def) bool {
			return m.isOtherResult(d) && stmt.Pos() <= d.Node.Pos() && d.Node.Pos() < before.Pos()
		}) {
			break
		}
		before = stmt
	}
	if before == nil {
		return nil
	}
	return m.separationAt(v, before)
}

// separationAt moves all that happens to v from a statement on to a new variable, if that is possible.
func (m *migration) separationAt(v *types.Var, before ast.Stmt) *separation {
	f := m.At(v.Pos())
	defs, s := f.Defs(v), &separation{before: before, mentions: map[*ast.Ident]bool{}}
	moved := func(d *flow.Def) bool { return d != defs[0] && d.Node.Pos() >= s.before.Pos() }
	isRead, isNewRead := false, false
	for _, use := range f.Uses(v) {
		// The flow graph sets a loop's variables once, so it lets an assignment reach the next turn.
		reaching := slices.DeleteFunc(slices.Clone(f.Reaching(use)), func(d *flow.Def) bool {
			return d.Node == s.before && use.Pos() < s.before.End() && f.Enclosing(use) == f.Enclosing(s.before)
		})
		assign, _ := f.Parent(use).(*ast.AssignStmt)
		stores := m.isAssigned(use) && assign != nil && isAssignment(assign)
		switch inside := use.Pos() >= s.before.Pos() && use.Pos() < f.Parent(s.before).End(); {
		case inside && stores:
			s.mentions[use] = true
		case inside && (slices.ContainsFunc(reaching, moved) || m.isAssigned(use)):
			s.mentions[use], isNewRead = true, isNewRead || !m.isAssigned(use)
			s.inherits = s.inherits || slices.ContainsFunc(reaching, func(d *flow.Def) bool { return !moved(d) })
		case slices.ContainsFunc(reaching, moved) || use.Pos() >= s.before.Pos() && stores:
			return nil
		default:
			isRead = isRead || !stores
		}
	}
	if !isNewRead {
		return &separation{} // nothing reads the path, so the variable only gets its text
	} else if !isRead && !s.inherits && v.Kind() == types.LocalVar {
		return nil // the old variable would be unused
	}
	return s
}

// declare changes the declarations of the places.
func (m *migration) declare() {
	retypes := map[ast.Node][]bool{}
	for _, v := range inOrder(m.retyped()) {
		if s := m.own[v]; s != nil {
			if s.before != nil {
				m.declareOwn(v, s)
			}
			continue
		}
		var names []*ast.Ident
		declaration := m.declarationOf(v)
		switch d := declaration.(type) {
		case *ast.Field:
			names = d.Names
		case *ast.ValueSpec:
			if names = d.Names; d.Type == nil {
				continue
			}
		default:
			continue // its type follows from its value
		}
		if retypes[declaration] == nil {
			retypes[declaration] = make([]bool, max(len(names), 1))
		}
		retypes[declaration][max(slices.IndexFunc(names, func(id *ast.Ident) bool { return id.Pos() == v.Pos() }), 0)] = true
	}
	for _, declaration := range inOrder(retypes) {
		which := retypes[declaration]
		if spec, ok := declaration.(*ast.ValueSpec); slices.Contains(which, false) &&
			(ok && spec.Values != nil || m.FileAt(declaration.Pos()).HasComment(declaration.Pos(), declaration.End())) {
			m.refuse("the path's variable is declared together with others")
		}
		m.rewrite(Retype{at(declaration), which})
	}
	for _, fn := range inOrder(m.variants) {
		if name := m.variants[fn].name; name != "" {
			takesPath := slices.ContainsFunc(flow.Params(m.At(fn.Pos()).Signature(fn)), func(v *types.Var) bool { return m.places[v] && m.own[v] == nil })
			m.rewrite(Split{at(fn.(*ast.FuncDecl)), name, takesPath, m.exported[fn]})
		}
	}
}

func (m *migration) declareOwn(v *types.Var, s *separation) {
	wanted := []string{v.Name() + "Path", v.Name() + "Rooted"}
	if strings.HasSuffix(strings.ToLower(v.Name()), "path") {
		wanted = []string{"full" + upperFirst(v.Name()), wanted[1]}
	} else if len(v.Name()) == 1 {
		wanted = slices.Insert(wanted, 0, "path", "fullPath")
	}
	d := Declare{At: at(s.before), Name: m.locals.fresh(m.Planner, s.before.Pos(), wanted...)}
	if assign, ok := s.before.(*ast.AssignStmt); s.inherits {
		d.From = v.Name()
	} else if ok && s.mentions[identOf(assign.Lhs[0])] {
		d.InPlace = assign.Tok == token.DEFINE || len(assign.Lhs) == 1
	}
	m.rewrite(d)
	for _, id := range inOrder(s.mentions) {
		m.rewrite(Rename{at(id), d.Name})
	}
}
