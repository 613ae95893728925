package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// borrowedHandler returns the handler of the call that a check guards, placed
// before the check, if a missing directory makes the check do nothing.
func (d *draft) borrowedHandler(check, use *target) *handler {
	h, stmt := d.declaringHandlerOf(use.call), d.statementOf(check.call)
	assign, _ := d.Parent(check.call).(*ast.AssignStmt)
	if h == nil || stmt == nil || assign == nil || len(assign.Lhs) != 2 || d.Parent(stmt) != d.Parent(h.stmt) ||
		d.key(check.dirs[check.first()]) != d.key(use.dirs[use.first()]) || !d.canShare(use) {
		return nil
	}
	for _, s := range append([]ast.Stmt{stmt}, d.following(stmt)...) {
		if s == h.stmt {
			break
		}
		if s != assign && !d.skipsWhenMissing(s, assign) {
			return nil
		}
	}
	if slices.ContainsFunc(h.body, func(s ast.Stmt) bool { return !d.meansTheSame(s, stmt, h.err) }) ||
		slices.ContainsFunc(use.call.Args, func(e ast.Expr) bool { return !d.meansTheSame(e, stmt, nil) }) {
		return nil
	}
	borrowed := *h
	borrowed.stmt, borrowed.assign = stmt, nil
	return &borrowed
}

// skipsWhenMissing reports whether no branch of an if runs when the assigned error says "does not exist".
func (d *draft) skipsWhenMissing(stmt ast.Stmt, assign *ast.AssignStmt) bool {
	test, ok := stmt.(*ast.IfStmt)
	if !ok || test.Init != nil && test.Init != assign {
		return false
	}
	value, known := d.whenMissing(test.Cond, types.ExprString(assign.Lhs[1]))
	return known && !value && (test.Else == nil || d.skipsWhenMissing(test.Else, assign))
}

func (d *draft) whenMissing(cond ast.Expr, err string) (value, known bool) {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		value, known = d.whenMissing(e.X, err)
		return !value, known && e.Op == token.NOT
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			if value, known = d.whenMissing(e.X, err); !known || value == (e.Op == token.LOR) {
				return value, known
			}
			return d.whenMissing(e.Y, err)
		}
		return e.Op == token.NEQ, types.ExprString(e.X) == err && d.info.Types[e.Y].IsNil()
	case *ast.CallExpr:
		_, name := d.calleeName(e)
		asksIfMissing := name == "os.IsNotExist" || name == "errors.Is" && strings.HasSuffix(types.ExprString(e.Args[1]), "ErrNotExist")
		return true, asksIfMissing && types.ExprString(e.Args[0]) == err
	}
	return false, false
}
