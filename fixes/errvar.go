package fixes

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// declaringHandlerOf is handlerOf for a step that declares a variable. It
// returns nil if that would hide the error variable that the handler reads.
func (d *draft) declaringHandlerOf(call *ast.CallExpr) *handler {
	if h := d.handlerOf(call); h != nil && (!h.reusesErr() || h.err.Parent() == d.scopeAt(h.stmt)) {
		return h
	}
	return nil
}

// declared returns the lines that declare name from a call that also returns an error, and handle that.
func (d *draft) declared(h *handler, name, call string, beforeHandler func(err string) []string) []string {
	err := d.errorVariable(h)
	lines := []string{name + ", " + err + " := " + call}
	if beforeHandler != nil {
		lines = append(lines, beforeHandler(err)...)
	}
	return append(lines, d.onFailure(h, "if "+err+" != nil", err)...)
}

// errorVariable returns a name that can be given an error just before the
// handler's statement, without changing what later code reads.
func (d *draft) errorVariable(h *handler) string {
	block, name := d.Parent(h.stmt), h.errName()
	switch {
	case h.reusesErr():
		return name
	case d.errs[h.stmt] != "":
		return d.errs[h.stmt]
	case h.stmt != h.assign && !d.canDeclare(name, h):
		name = d.locals.fresh(h.stmt, "rootErr", "openErr")
	case d.errs[block] != name:
		d.errs[block] = name
		if later, ok := d.scopeAt(h.stmt).Lookup(name).(*types.Var); ok && later.Pos() >= h.stmt.Pos() {
			if assign := d.Defs(later)[0].Node.(*ast.AssignStmt); d.declaresOnly(assign, later) {
				d.replaceRange(assign.TokPos, assign.TokPos+2, "=")
			}
		}
	}
	d.errs[h.stmt] = name
	return name
}

func (d *draft) declaresOnly(assign *ast.AssignStmt, v *types.Var) bool {
	return !slices.ContainsFunc(assign.Lhs, func(lhs ast.Expr) bool {
		id, ok := lhs.(*ast.Ident)
		return ok && id.Name != "_" && d.info.Defs[id] != nil && d.info.Defs[id] != v
	})
}

// canDeclare reports whether `x, name := ...` before the handler's statement leaves the rest of the block as it was.
func (d *draft) canDeclare(name string, h *handler) bool {
	scope, block := d.scopeAt(h.stmt), d.Parent(h.stmt)
	if later, ok := scope.Lookup(name).(*types.Var); ok && later.Pos() >= h.stmt.Pos() {
		if _, isShort := d.Defs(later)[0].Node.(*ast.AssignStmt); !isShort || !flow.IsError(later.Type()) {
			return false
		}
	} else if other := scope.Lookup(name); other != nil && !ok {
		return false
	}
	object := d.lookup(name, h.stmt)
	if object == nil {
		return true
	}
	old, ok := object.(*types.Var)
	if !ok || !flow.IsError(old.Type()) {
		return false
	}
	sameScope := old.Parent() == scope
	_, returns := h.stmt.(*ast.ReturnStmt)
	if isResult := old.Kind() == types.ResultVar; isResult && !returns && slices.ContainsFunc(d.Returns(d.Enclosing(h.stmt)), func(r *ast.ReturnStmt) bool {
		return len(r.Results) == 0 && r.Pos() > h.stmt.Pos()
	}) {
		return false
	}
	for _, use := range d.Uses(old) {
		if use.Pos() < h.stmt.Pos() {
			_, escapes := d.Parent(use).(*ast.UnaryExpr)
			if sameScope && old.Kind() != types.ResultVar && (escapes || d.Enclosing(use) != d.Enclosing(h.stmt)) {
				return false
			}
			continue
		}
		if use.Pos() >= block.End() {
			break
		}
		// The old value may be lost if the next thing to happen is that it is replaced.
		assign, ok := d.Parent(use).(*ast.AssignStmt)
		return sameScope && ok && d.Parent(assign) == block && use.Pos() < assign.TokPos && !mentionsName(d.info, assign.Rhs[0], name)
	}
	return true
}
