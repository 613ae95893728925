package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// obstacleAt says why the code at pos cannot be edited, or returns "".
func (p *Planner) obstacleAt(pos token.Pos) string {
	file := p.FileAt(pos)
	switch {
	case file == nil:
		return "the path is kept by another package"
	case p.only != nil && file != p.only:
		return "the fix needs an edit in another file, which this host cannot make"
	}
	return file.Obstacle()
}

// obstacleToRetyping says why a variable, result or field cannot become a path, or returns "".
func (p *Planner) obstacleToRetyping(v *types.Var) string {
	return remember(p, "retype", v, func() string { return p.examinePlace(v) })
}

func (p *Planner) examinePlace(v *types.Var) string {
	if reason := p.obstacleAt(v.Pos()); reason != "" || isPath(v.Type()) {
		return reason
	}
	switch {
	case p.isAddressed(v):
		return "the address of " + v.Name() + " is taken"
	case isList(v.Type()):
		if l := p.listIn(v); l != nil && l.fixed {
			return l.obstacle()
		}
	case v.IsField():
		return p.examineField(v)
	case v.Kind() == types.ParamVar, v.Kind() == types.ResultVar:
		fn, _ := p.ownerOf(v)
		if reason := p.obstacleToChanging(fn); reason != "" && !p.canSplit(fn) {
			return reason
		}
	}
	return ""
}

func (p *Planner) isAddressed(v *types.Var) bool {
	return slices.ContainsFunc(p.Mentions(v), func(id *ast.Ident) bool {
		address, ok := p.Parent(p.Named(id)).(*ast.UnaryExpr)
		return ok && address.Op == token.AND
	})
}

func (p *Planner) examineField(v *types.Var) string {
	kept := "the path is kept in the field " + v.Name()
	field := p.declarationOf(v).(*ast.Field)
	spec, _ := p.Parent(p.Parent(p.Parent(field))).(*ast.TypeSpec)
	switch {
	case spec == nil || len(field.Names) == 0:
		return kept + " of a type without a name"
	case p.needsTwin(v) && slices.ContainsFunc(p.Mentions(v), func(id *ast.Ident) bool { return p.growthOf(p.Named(id)) != nil }):
		return kept + ", which must stay a string and is extended in place"
	case p.structs().fixed[v]:
		return kept + ", whose struct is compared, converted or printed"
	case p.TestsCompare(p.Info.Defs[spec.Name].(*types.TypeName)):
		return kept + ", whose struct a test compares by reflection"
	case p.Outside().Literals[spec.Name.Name] || p.needsTwin(v) && (p.structs().unkeyed[v] != nil && !p.canAddKeys(spec) || p.othersMayOmitKeys(spec)):
		return kept + ", whose struct may have a literal without keys that the fix cannot extend"
	}
	for _, stored := range p.storesTo(v) {
		if reason := p.obstacleAt(stored.expr.Pos()); reason != "" {
			return reason
		}
	}
	for _, id := range p.Mentions(v) {
		if reason := p.obstacleAt(id.Pos()); reason != "" {
			return reason
		}
	}
	return ""
}

// declarationOf returns the *ast.Field or *ast.ValueSpec that declares a variable, or nil.
func (p *Planner) declarationOf(v *types.Var) ast.Node {
	decl := p.DeclAt(v.Pos())
	return remember(p, "declarations", decl, func() map[token.Pos]ast.Node {
		byName := map[token.Pos]ast.Node{}
		for n := range ast.Preorder(decl) {
			var names []*ast.Ident
			switch n := n.(type) {
			case *ast.Field:
				names, byName[n.Pos()] = n.Names, n // a result without a name is where its type is
			case *ast.ValueSpec:
				names = n.Names
			}
			for _, name := range names {
				byName[name.Pos()] = n
			}
		}
		return byName
	})[v.Pos()]
}

// ownerOf returns the function of a parameter or result, and its index among those, counting a receiver.
func (p *Planner) ownerOf(v *types.Var) (fn ast.Node, index int) {
	f := p.At(v.Pos())
	fn = f.Defs(v)[0].Node
	if v.Kind() == types.ResultVar {
		return fn, slices.Index(slices.Collect(f.Signature(fn).Results().Variables()), v)
	}
	return fn, slices.Index(flow.Params(f.Signature(fn)), v)
}

// storesTo lists what a field is assigned, or what the return statements give a result.
func (p *Planner) storesTo(v *types.Var) []value {
	return slices.Clip(remember(p, "stores", v, func() []value { return p.findStores(v) }))
}

// valuesOf lists all that a field, a result or a variable is given.
func (p *Planner) valuesOf(v *types.Var) (values []value) {
	if v.IsField() || v.Kind() == types.ResultVar {
		values = p.storesTo(v)
	}
	if !v.IsField() {
		for _, d := range p.At(v.Pos()).Defs(v) {
			if d.Rhs != nil {
				values = append(values, value{ast.Unparen(d.Rhs), d.Index})
			}
		}
	}
	return values
}

func (p *Planner) findStores(v *types.Var) (stored []value) {
	pick := func(values []ast.Expr, i, count int) {
		if len(values) == count {
			stored = append(stored, valueOf(values[i]))
		} else if len(values) == 1 {
			stored = append(stored, value{ast.Unparen(values[0]), i})
		}
	}
	if !v.IsField() {
		fn, i := p.ownerOf(v)
		for _, ret := range p.At(v.Pos()).Returns(fn) {
			pick(ret.Results, i, p.At(v.Pos()).Signature(fn).Results().Len())
		}
		return stored
	}
	for _, id := range p.Mentions(v) {
		switch use := p.Named(id); parent := p.Parent(use).(type) {
		case *ast.KeyValueExpr:
			if parent.Key == id {
				stored = append(stored, valueOf(parent.Value))
			}
		case *ast.AssignStmt:
			if i := slices.Index(parent.Lhs, use); i >= 0 && isAssignment(parent) {
				pick(parent.Rhs, i, len(parent.Lhs))
			}
		}
	}
	return append(stored, p.structs().unkeyed[v]...)
}

func isAssignment(stmt *ast.AssignStmt) bool {
	return stmt.Tok == token.ASSIGN || stmt.Tok == token.DEFINE
}

// isAssigned reports whether a mention stores to a place, rather than only reads it.
func (p *Planner) isAssigned(use ast.Expr) bool {
	switch parent := p.Parent(use).(type) {
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, use)
	case *ast.RangeStmt:
		return parent.X != use
	case *ast.KeyValueExpr:
		id, ok := use.(*ast.Ident)
		return ok && parent.Key == id && p.placeOf(id).IsField()
	}
	return false
}
