package plan

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/index"
)

// needsTwin reports whether a field must stay a string, for code that a fix
// cannot edit. It then gets a twin: a second field, which holds the path.
func (p *Planner) needsTwin(v *types.Var) bool {
	if !v.IsField() || isPath(v.Type()) || p.FileAt(v.Pos()) == nil {
		return false
	}
	return v.Exported() || p.declarationOf(v).(*ast.Field).Tag != nil || p.Outside().Members[v.Name()] || !p.can.Fresh && p.Outside().Excluded
}

// twinOf returns the name of a field's twin, and declares it the first time.
func (m *migration) twinOf(v *types.Var) string {
	if m.twins[v] == "" {
		field := m.declarationOf(v).(*ast.Field)
		owner := m.Info.Defs[m.Parent(m.Parent(m.Parent(field))).(*ast.TypeSpec).Name].Type()
		m.twins[v] = FirstFree(func(name string) bool { return m.isFreeMember(owner, name) }, "rooted"+strings.ToUpper(v.Name()[:1])+v.Name()[1:])
		m.rewrite(Twin{at(field), m.twins[v]})
	}
	return m.twins[v]
}

// readTwin makes a path of a mention of such a field.
func (m *migration) readTwin(e ast.Expr, v *types.Var) {
	sel := e.(*ast.SelectorExpr)
	if !m.effects.Pure(sel.X) {
		m.refuse("the struct that holds the path would be evaluated twice")
	}
	m.rewrite(ReadTwin{at(sel), m.twinOf(v)})
}

// fillTwin stores each built path in both fields. Any other leaves the twin
// stale, which its reader notices.
func (m *migration) fillTwin(v *types.Var) {
	for _, stored := range m.storesTo(v) {
		if !m.yields(stored) {
			continue
		}
		f, e := m.At(stored.expr.Pos()), m.Outermost(stored.expr)
		store := StoreTwin{At: at(f.Parent(e)), Path: stored.expr, Twin: m.twinOf(v)}
		switch parent := f.Parent(e).(type) {
		case *ast.AssignStmt:
			if len(parent.Lhs) > 1 || !m.effects.Pure(parent.Lhs[0]) || !slices.Contains(index.Statements(f.Parent(parent)), ast.Stmt(parent)) {
				m.refuse("the field " + v.Name() + " is not assigned by a statement of its own")
			}
		case *ast.KeyValueExpr:
			if effects.Simple(e) && m.shapeOf(stored).kind == variable && !m.needsTwin(m.shapeOf(stored).place) {
				break
			}
			if store.Before = failure.StatementOf(f, e); store.Before == nil || !m.canPrecede(store.Before, e) {
				m.refuse("the path must be in a variable before it goes in the field " + v.Name())
				return
			}
			store.Hoist = m.locals.fresh(m.Planner, e.Pos(), "path", strings.ToLower(v.Name()[:1])+v.Name()[1:], "file", "joined")
		default:
			m.refuse("the field " + v.Name() + " is not assigned by a statement of its own")
		}
		m.take(stored)
		m.rewrite(store)
	}
}

// othersMayOmitKeys reports whether a package that nothing checks afterwards can write a struct's literal without keys.
func (p *Planner) othersMayOmitKeys(spec *ast.TypeSpec) bool {
	fields := slices.Collect(structOf(p.Info.TypeOf(spec.Type)).Fields())
	isChecked := p.can.NewFiles && strings.Contains(p.Pass.Pkg.Path()+"/", "/internal/") // such hosts type-check the module
	return spec.Name.IsExported() && p.Pass.Pkg.Name() != "main" && !isChecked &&
		!slices.ContainsFunc(fields, func(field *types.Var) bool { return !field.Exported() })
}
