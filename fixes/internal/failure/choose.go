package failure

import (
	"go/ast"
	"go/types"

	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// For returns the handler of a refusal just before a statement. The refusal takes
// the way of call's own error, if there is such a call and that way can be taken from there.
func For(pkg *index.Package, stmt ast.Stmt, call *ast.CallExpr) (Handler, reason.Reason) {
	f := pkg.At(stmt.Pos())
	if defersTooEarly(f, stmt) {
		return Handler{}, reason.NoPlace
	}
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
	follows := later != nil && later.Pos() >= stmt.Pos()
	if !follows || isBranch && f.Parent(stmt) != f.Parent(later) || !Repeatable(f, h.Body, h.Err, stmt.Pos()) {
		return false
	}
	// Anything but a message may undo what the statements between have done.
	return len(h.Body) == 1 || !index.Contains(h.block(), func(call *ast.CallExpr) bool { return releases(f, call) != nil })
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
	case dropsPartialResult(f, stmt):
		return Handler{}, reason.PartialList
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

// Stops reports whether a handler ends the work, so that no caller goes on as if a file were merely absent.
func (h Handler) Stops(f *flow.Func) bool {
	if h.Body == nil {
		return h.Func != nil
	}
	ret, ok := h.Body[len(h.Body)-1].(*ast.ReturnStmt)
	if !ok || len(ret.Results) == 0 {
		return true
	}
	_, returnsError := Returning(f, ret)
	return returnsError && !f.Info.Types[ret.Results[len(ret.Results)-1]].IsNil()
}

// Stops reports whether the code around a call ends the work when the call refuses its path.
func Stops(f *flow.Func, call *ast.CallExpr) bool {
	if h, ok := branchOf(f, call); ok {
		h = h.forRefusal(f)
		return h.Stops(f) && !index.Contains(h.block(), func(next *ast.CallExpr) bool { return mayUsePath(f, next, h.Err) })
	}
	_, isReturned := f.Parent(call).(*ast.ReturnStmt)
	return isReturned || !CanFail(f, call)
}
