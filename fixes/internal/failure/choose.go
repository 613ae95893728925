package failure

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// For returns the handler of a refusal just before a statement. The refusal takes
// the way of call's own error, if there is such a call and that way can be taken from there.
func For(pkg *index.Package, stmt ast.Stmt, call *ast.CallExpr) (Handler, reason.Reason) {
	f := pkg.At(stmt.Pos())
	if call != nil && CanFail(f, call) && f.Enclosing(call) == f.Enclosing(stmt) {
		own := StatementOf(f, call)
		if h, ok := OwnForRefusal(f, call); ok && (own == stmt || h.movesTo(f, stmt, own)) {
			return h, ""
		}
		if _, isAssignment := stmt.(*ast.AssignStmt); own == stmt && Dropped(f, call) && (!isAssignment || len(stmt.(*ast.AssignStmt).Lhs) == 1) {
			return Handler{}, ""
		}
	}
	return Leaving(pkg, stmt)
}

// movesTo reports whether the handler of a later statement does the same before stmt.
func (h Handler) movesTo(f *flow.Func, stmt, later ast.Stmt) bool {
	_, isBranch := h.Body[len(h.Body)-1].(*ast.BranchStmt)
	if later == nil || later.Pos() < stmt.Pos() || isBranch && f.Parent(stmt) != f.Parent(later) || !Repeatable(f, h.Body, h.Err, stmt.Pos()) {
		return false
	}
	// Anything but a message may undo what the statements between have done.
	return len(h.Body) == 1 || !index.Contains(&ast.BlockStmt{List: h.Body}, func(call *ast.CallExpr) bool { return releases(f, call) != nil })
}

// Leaving returns the handler that ends the function around a statement, and tells its caller or its client.
func Leaving(pkg *index.Package, stmt ast.Stmt) (Handler, reason.Reason) {
	f := pkg.At(stmt.Pos())
	h, ok := Returning(f, stmt)
	if !ok {
		h, ok = Responding(pkg, stmt)
	}
	switch {
	case !ok:
		return Handler{}, reason.NoErrorPath
	case skipsCleanup(f, stmt):
		return Handler{}, reason.NeedsCleanup
	}
	return h, ""
}

// CanFail reports whether a call's last result is an error.
func CanFail(f *flow.Func, call *ast.CallExpr) bool {
	t := f.Info.TypeOf(call)
	if results, ok := t.(*types.Tuple); ok && results.Len() > 0 {
		t = results.At(results.Len() - 1).Type()
	}
	return flow.IsError(t)
}

// skipsCleanup reports whether a new return before a statement would miss a later release of something that is held there.
func skipsCleanup(f *flow.Func, stmt ast.Stmt) bool {
	fn := f.Enclosing(stmt)
	return slices.ContainsFunc(f.Calls, func(call *ast.CallExpr) bool {
		held := releases(f, call)
		if held == nil || call.Pos() < stmt.Pos() || f.Enclosing(call) != fn {
			return false
		}
		if name := flow.Callee(f.Info, call); name != nil && (name.Name() == "Unlock" || name.Name() == "RUnlock") {
			return isLockedAt(f, held, stmt)
		}
		for sel, ok := held.(*ast.SelectorExpr); ok; sel, ok = held.(*ast.SelectorExpr) {
			held = sel.X
		}
		return f.Local(held) != nil && f.Local(held).Pos() < stmt.Pos() && !isDeferred(f, held, stmt)
	})
}

// releases returns what a call unlocks, closes or marks as done, or nil.
func releases(f *flow.Func, call *ast.CallExpr) ast.Expr {
	if id, ok := call.Fun.(*ast.Ident); ok && id.Name == "close" && len(call.Args) == 1 {
		return call.Args[0]
	}
	sel, ok := call.Fun.(*ast.SelectorExpr)
	if ok && f.Info.Selections[sel] != nil && slices.Contains([]string{"Unlock", "RUnlock", "Close", "Done", "Release", "Rollback"}, sel.Sel.Name) {
		if _, isReceive := f.Parent(call).(*ast.UnaryExpr); !isReceive { // <-ctx.Done()
			return sel.X
		}
	}
	return nil
}

// isLockedAt reports whether the last thing done to a mutex before a statement, in the blocks around that, is to lock it.
func isLockedAt(f *flow.Func, mutex ast.Expr, stmt ast.Stmt) (locked bool) {
	for _, call := range f.Calls {
		if sel, ok := call.Fun.(*ast.SelectorExpr); ok && call.Pos() < stmt.Pos() && types.ExprString(sel.X) == types.ExprString(mutex) {
			if isLock := sel.Sel.Name == "Lock" || sel.Sel.Name == "RLock"; isLock || f.AlwaysBefore(call, stmt) {
				locked = isLock
			}
		}
	}
	return locked
}

// isDeferred reports whether a defer statement before stmt mentions a variable.
func isDeferred(f *flow.Func, held ast.Expr, stmt ast.Stmt) bool {
	return slices.ContainsFunc(f.Uses(f.Local(held)), func(use *ast.Ident) bool {
		for n := ast.Node(use); n != nil && use.Pos() < stmt.Pos(); n = f.Parent(n) {
			if _, ok := n.(*ast.DeferStmt); ok {
				return true
			}
		}
		return false
	})
}

// Stops reports whether a handler ends the work, so that no caller goes on as if a file were merely absent.
func (h Handler) Stops(f *flow.Func) bool {
	if h.Body == nil {
		return h.Func != nil
	}
	ret, ok := h.Body[len(h.Body)-1].(*ast.ReturnStmt)
	if !ok || len(ret.Results) == 0 {
		return true
	}
	last := ret.Results[len(ret.Results)-1]
	return flow.IsError(f.Signature(f.Enclosing(ret)).Results().At(len(ret.Results)-1).Type()) && !f.Info.Types[last].IsNil()
}

// Stops reports whether the code around a call ends the work when the call refuses its path.
func Stops(f *flow.Func, call *ast.CallExpr) bool {
	if h, ok := OwnForRefusal(f, call); ok {
		return h.Stops(f)
	}
	_, isReturned := f.Parent(call).(*ast.ReturnStmt)
	return isReturned || !CanFail(f, call)
}
