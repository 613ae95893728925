package failure

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// skipsCleanup reports whether a new return before a statement would miss a later release of something that is held there.
func skipsCleanup(f *flow.Func, stmt ast.Stmt) bool {
	fn := f.Enclosing(stmt)
	return skipsSecondHalf(f, stmt) || slices.ContainsFunc(f.Calls, func(call *ast.CallExpr) bool {
		if call.Pos() < stmt.Pos() || f.Enclosing(call) != fn {
			return false
		}
		held := releases(f, call)
		if held == nil {
			return callsCleaner(f, call, stmt)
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

// callsCleaner reports whether a call runs a literal from before a statement that releases what it has captured:
//
//	clean := func() { file.Close() }
func callsCleaner(f *flow.Func, call *ast.CallExpr, stmt ast.Stmt) bool {
	v := f.Local(call.Fun)
	return v != nil && v.Pos() < stmt.Pos() && slices.ContainsFunc(f.Defs(v), func(d *flow.Def) bool {
		literal, ok := d.Rhs.(*ast.FuncLit)
		return ok && index.Contains(literal.Body, func(inner *ast.CallExpr) bool {
			held := releases(f, inner)
			return held != nil && f.Local(held) != nil && f.Local(held).Pos() < literal.Pos()
		})
	})
}

// dropsPartialResult reports whether the function around a statement fails with the list that it has built so far,
// which a caller may need in order to clean up, and a return of zero values would lose:
//
//	written = append(written, path)
//	...
//	return written, err
func dropsPartialResult(f *flow.Func, stmt ast.Stmt) bool {
	fn := f.Enclosing(stmt)
	if sig := f.Signature(fn); sig == nil || sig.Results().Len() < 2 || !f.InLoop(stmt) {
		return false
	}
	return index.Contains(flow.Body(fn), func(ret *ast.ReturnStmt) bool {
		last := len(ret.Results) - 1
		if last < 1 || f.Enclosing(ret) != fn || !f.InLoop(ret) || f.Info.Types[ret.Results[last]].IsNil() {
			return false
		}
		return slices.ContainsFunc(ret.Results[:last], func(e ast.Expr) bool {
			_, isList := f.Info.TypeOf(e).(*types.Slice)
			return isList && f.Local(e) != nil && f.Local(e).Pos() < stmt.Pos()
		})
	})
}

// maxLookAhead bounds the statements that skipsSecondHalf reads.
const maxLookAhead = 32

// skipsSecondHalf goes by shape, where releases goes by name. It reports whether something
// follows a statement, before the function can next return, that may undo what came before or be waited for:
//
//	g.enter()       unlock := lock()    slots <- true
//	...             ...                 ...              ...
//	g.leave()       unlock()            <-slots          results <- err
func skipsSecondHalf(f *flow.Func, stmt ast.Stmt) (skips bool) {
	following := []ast.Stmt{stmt}
	for n := ast.Node(stmt); n != nil && flow.Body(n) == nil && len(following) < maxLookAhead; n = f.Parent(n) {
		switch n.(type) {
		case *ast.CaseClause, *ast.CommClause: // the next clause does not follow
		default:
			next := after(f, n)
			following = append(following, next[:min(len(next), maxLookAhead)]...)
		}
	}
	for _, later := range following {
		returns := false
		ast.Inspect(later, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncLit, *ast.DeferStmt, *ast.GoStmt:
				return false
			case *ast.IfStmt:
				return !isRefusal(f, n)
			case *ast.ReturnStmt:
				returns = true
			case *ast.SendStmt:
				skips = skips || !returns && (n != stmt || flow.IsError(f.Info.TypeOf(n.Value))) && !f.InLoop(n)
			case *ast.ExprStmt:
				skips = skips || !returns && n != stmt && isSecondHalf(f, n.X, stmt)
			}
			return !skips && !returns
		})
		if skips || returns {
			break
		}
	}
	return skips
}

// isSecondHalf reports whether e, whose value is dropped, pairs with something before a statement.
func isSecondHalf(f *flow.Func, e ast.Expr, stmt ast.Stmt) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		receive, ok := ast.Unparen(e).(*ast.UnaryExpr)
		return ok && receive.Op == token.ARROW
	}
	if v := f.Local(call.Fun); v != nil {
		return v.Pos() < stmt.Pos() && slices.ContainsFunc(f.Defs(v), func(d *flow.Def) bool {
			_, isLiteral := d.Rhs.(*ast.FuncLit)
			return d.Rhs != nil && !isLiteral
		})
	}
	callee := flow.Callee(f.Info, call)
	handlesError := slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return flow.IsError(f.Info.TypeOf(arg)) })
	if callee == nil || handlesError || isStandard(callee) || catalog.OnlyMakesMessage(callee) {
		return false
	}
	return !f.Halts(call) && slices.ContainsFunc(flow.Near(f.Calls, stmt, func(call *ast.CallExpr) ast.Node { return call }), func(first *ast.CallExpr) bool {
		other := flow.Callee(f.Info, first)
		_, isDeferred := f.Parent(first).(*ast.DeferStmt)
		_, isAsync := f.Parent(first).(*ast.GoStmt)
		isEarlier := first.End() <= stmt.Pos() && f.Enclosing(first) == f.Enclosing(stmt) && !isDeferred && !isAsync
		isSibling := other != nil && other != callee && other.Pkg() == callee.Pkg() && holderOf(first) == holderOf(call)
		return isEarlier && isSibling && returnsNoValue(other) && sharesArguments(f, first, call)
	})
}

func holderOf(call *ast.CallExpr) string {
	if sel, ok := call.Fun.(*ast.SelectorExpr); ok {
		return types.ExprString(sel.X)
	}
	return ""
}

// returnsNoValue reports whether a function is called for its effect. It may still say that it failed.
func returnsNoValue(fn *types.Func) bool {
	results := fn.Signature().Results()
	return results.Len() == 0 || results.Len() == 1 && (flow.IsError(results.At(0).Type()) || results.At(0).Type() == types.Typ[types.Bool])
}

// sharesArguments reports whether the second call takes no variable that the first did not, as with lock(key) and unlock(key).
func sharesArguments(f *flow.Func, first, second *ast.CallExpr) bool {
	return !slices.ContainsFunc(second.Args, func(arg ast.Expr) bool {
		return f.Info.Types[arg].Value == nil && !slices.ContainsFunc(first.Args, func(other ast.Expr) bool { return types.ExprString(other) == types.ExprString(arg) })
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

// defersTooEarly reports whether a return before stmt would run a deferred method on a variable that nothing has set up yet:
//
//	var wg sync.WaitGroup
//	defer wg.Done()
//	stmt // only later is &wg passed on
func defersTooEarly(f *flow.Func, stmt ast.Stmt) bool {
	return slices.ContainsFunc(flow.Near(f.Calls, stmt, func(call *ast.CallExpr) ast.Node { return call }), func(call *ast.CallExpr) bool {
		method, isMethod := call.Fun.(*ast.SelectorExpr)
		if _, isDeferred := f.Parent(call).(*ast.DeferStmt); !isDeferred || !isMethod || call.Pos() > stmt.Pos() {
			return false
		}
		v := f.Local(method.X)
		if v == nil || v.Kind() != types.LocalVar || slices.ContainsFunc(f.Defs(v), func(d *flow.Def) bool { return d.Rhs != nil && d.Node.Pos() < stmt.Pos() }) {
			return false
		}
		return !slices.ContainsFunc(f.Uses(v), func(use *ast.Ident) bool { return use != method.X && use.Pos() < stmt.Pos() })
	})
}
