package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// keepsValue reports whether e, followed by fields, can be evaluated again at to with the value it had at from.
func (d *draft) keepsValue(e ast.Expr, fields string, from, to ast.Node) bool {
	if !d.isPure(e) || !d.meansTheSame(e, to, nil) || d.holdsSite(e) {
		return false
	}
	shared := objects(d.fieldChain(d.info.TypeOf(e), fields))
	for n := range ast.Preorder(e) {
		if _, ok := n.(*ast.StarExpr); ok {
			if !flow.Contains(to, from) && d.occursBetween(assigns, from.End(), to, nil) {
				return false
			}
			shared = append(shared, nil)
		}
		if inner, ok := n.(ast.Expr); ok && d.Changes(inner, from, to) {
			return false
		}
		if id, ok := n.(*ast.Ident); ok {
			if v, ok := d.info.Uses[id].(*types.Var); ok && (v.IsField() || flow.IsGlobal(v)) {
				shared = append(shared, v)
			}
		}
	}
	return !d.mayBeAssigned(shared, from, to)
}

// mayBeAssigned reports whether one of the fields or globals can change between two nodes.
func (d *draft) mayBeAssigned(shared []types.Object, from, to ast.Node) bool {
	if len(shared) == 0 || flow.Contains(to, from) {
		return false
	}
	for _, store := range d.stores() {
		if (store.object == nil || slices.Contains(shared, store.object)) && d.MayRunBetween(store.stmt, from, to) {
			return true
		}
	}
	return slices.ContainsFunc(shared, d.isAssignedElsewhere) && d.occursBetween(assigns, from.End(), to, nil)
}

type store struct {
	stmt   ast.Node
	object types.Object // nil for a string stored through a pointer
}

// stores lists the declaration's own assignments to fields and globals.
func (fn *function) stores() []store {
	if fn.ownStores == nil {
		fn.ownStores = []store{}
		assignedObjects(fn.info, fn.Decl, func(stmt ast.Node, object types.Object) { fn.ownStores = append(fn.ownStores, store{stmt, object}) })
	}
	return fn.ownStores
}

// canHoist reports whether e can be evaluated just before stmt, which holds it, with nothing else changed.
func (d *draft) canHoist(e ast.Expr, stmt ast.Stmt) bool {
	if d.inPlaceOnly || d.HasGoto() || d.holdsSite(e) || !d.meansTheSame(e, stmt, nil) {
		return false
	}
	for n := ast.Node(e); n != stmt; n = d.Parent(n) {
		switch p := d.Parent(n).(type) {
		case *ast.BinaryExpr:
			if (p.Op == token.LAND || p.Op == token.LOR) && p.Y == n {
				return false
			}
		case *ast.IfStmt:
			if p != stmt || p.Init != nil && p.Init != n {
				return false
			}
		case *ast.SwitchStmt:
			if p.Init != nil && p.Init != n {
				return false
			}
		case *ast.ForStmt, *ast.TypeSwitchStmt, *ast.GenDecl:
			if decl, ok := p.(*ast.GenDecl); !ok || len(decl.Specs) > 1 {
				return false
			}
		}
	}
	first := true
	ast.Inspect(stmt, func(n ast.Node) bool {
		if n == nil || n.Pos() >= e.Pos() {
			return false
		}
		first = first && (n.End() > e.Pos() || d.ownEffect(n) == 0)
		return first
	})
	return first
}

// isAssignedElsewhere reports whether another declaration of the package assigns to a field or global variable.
func (fn *function) isAssignedElsewhere(object types.Object) bool {
	if fn.assigners == nil {
		fn.assigners = map[types.Object][]ast.Decl{}
		for _, syntax := range fn.pass.Files {
			if model.IsTestFile(fn.pass.Fset, syntax) {
				continue
			}
			for _, decl := range syntax.Decls {
				assignedObjects(fn.info, decl, func(_ ast.Node, object types.Object) { fn.assigners[object] = append(fn.assigners[object], decl) })
			}
		}
	}
	return object != nil && slices.ContainsFunc(fn.assigners[object], func(decl ast.Decl) bool { return decl != fn.Decl })
}

// assignedObjects yields the fields and global variables that n assigns to.
func assignedObjects(info *types.Info, n ast.Node, yield func(ast.Node, types.Object)) {
	for n := range ast.Preorder(n) {
		assign, ok := n.(*ast.AssignStmt)
		if !ok {
			continue
		}
		for _, target := range assign.Lhs {
			if v := model.StoredVar(info, target); v != nil {
				yield(assign, v)
			} else if _, ok := target.(*ast.StarExpr); ok && flow.IsText(info.TypeOf(target)) {
				yield(assign, nil)
			}
		}
	}
}
