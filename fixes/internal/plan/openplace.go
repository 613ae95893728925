package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// place decides where the root is opened, and what happens if that fails.
func (o *opening) place() (Open, string) {
	var own []ast.Node
	for _, call := range inOrder(o.uses) {
		if flow.Contains(o.f.Decl, call) {
			own = append(own, call)
		}
	}
	list := o.statementsAround(own)
	open := Open{Dir: o.dir}
	var ok bool
	open.Handler, ok = newTrial(o, o.f, list[0].Pos(), &open).handler(list)
	if !ok || o.f.InLoop(o.f.Parent(list[0])) {
		open = Open{Dir: o.dir}
		if list, open.Handler, ok = o.afterMaking(own[0]); !ok || o.inner != nil {
			return Open{}, "the root may be missing, and the code copes with that in a way that an early return would not"
		}
	} else if !o.readsInTime(o.dir, list[0]) || o.inner != nil && !o.readsInTime(o.inner, list[0]) {
		return Open{}, "the root may change between the Join and the call"
	}
	last := own[len(own)-1]
	if slices.ContainsFunc(own, func(call ast.Node) bool { _, ok := o.f.Parent(call).(*ast.DeferStmt); return ok }) {
		last = o.f.Decl
		list = append(list[:len(list):len(list)], o.statementsAfter(list)...)
	}
	isUse := func(call *ast.CallExpr) bool { return o.uses[call] }
	for _, stmt := range list {
		if stmt.Pos() < last.End() && !o.effects.KeepsDirectories(stmt, isUse) {
			return Open{}, "the root may be replaced while it is open"
		}
	}
	for fn := range o.variants {
		if !o.effects.KeepsDirectories(flow.Body(fn), isUse) {
			return Open{}, "the root may be replaced while it is open"
		}
	}
	open.At = at(list[0])
	return open, ""
}

// statementsAround returns the innermost list that holds all the nodes, from the first of them on.
func (o *opening) statementsAround(nodes []ast.Node) []ast.Stmt {
	for n := nodes[0]; n != nil; n = o.f.Parent(n) {
		list := index.Statements(o.f.Parent(n))
		stmt, _ := n.(ast.Stmt)
		if _, isClause := n.(*ast.CaseClause); !isClause && slices.Contains(list, stmt) && flow.Contains(o.f.Parent(n), nodes[len(nodes)-1]) {
			return list[slices.Index(list, stmt):]
		}
	}
	return nil
}

// statementsAfter returns the statements of the function's body from the one around a nested list on.
func (o *opening) statementsAfter(list []ast.Stmt) []ast.Stmt {
	return slices.DeleteFunc(slices.Clone(flow.Body(o.f.Decl).List), func(stmt ast.Stmt) bool { return stmt.End() <= list[len(list)-1].End() })
}

// afterMaking returns the statements after a checked os.MkdirAll of the root, and its handler.
// From there on the root exists, so it can be opened long before its first use.
func (o *opening) afterMaking(first ast.Node) ([]ast.Stmt, failure.Handler, bool) {
	body := flow.Body(o.f.Decl).List
	for _, call := range slices.Backward(o.f.Calls) {
		if call.Pos() > first.Pos() || o.calleeName(call) != "os.MkdirAll" || !o.isSteadyRoot() || o.f.Local(call.Args[0]) != o.f.Local(o.dir) {
			continue
		}
		handler, ok := failure.Own(o.f, call)
		if !ok || !slices.Contains(body, failure.StatementOf(o.f, call)) {
			continue
		}
		after := slices.IndexFunc(body, func(stmt ast.Stmt) bool { return stmt.Pos() > handler.Body[0].Pos() })
		if after >= 0 && body[after].Pos() <= first.Pos() {
			return body[after:], handler, true
		}
	}
	return nil, failure.Handler{}, false
}

// readsInTime reports whether a part of the root has the value before stmt that it has at its Join.
func (o *opening) readsInTime(part ast.Expr, stmt ast.Stmt) bool {
	if v := o.f.Local(part); v != nil && len(o.f.Defs(v)) == 1 {
		return o.Lookup(v.Name(), stmt.Pos()) == v
	}
	list := index.Statements(o.f.Parent(stmt))
	from := slices.IndexFunc(list, func(s ast.Stmt) bool { return flow.Contains(s, o.builds[0]) })
	if to := slices.Index(list, stmt); from < 0 || from > to || !o.meansTheSameAt(part, stmt) {
		return false
	}
	return !slices.ContainsFunc(list[from:slices.Index(list, stmt)], func(between ast.Stmt) bool {
		return !o.effects.Pure(between) || index.Contains(between, func(assign *ast.AssignStmt) bool {
			return slices.ContainsFunc(assign.Lhs, func(lhs ast.Expr) bool { return identOf(lhs) == nil })
		})
	})
}

// declaringErr reports whether "root, err :=" can stand before a statement,
// and returns the later declarations of err that must become assignments.
func (o *opening) declaringErr(open Open) (assigns []Rewrite, ok bool) {
	block := o.f.Parent(open.N)
	if open.Handler.Err != nil && open.Handler.Err.Name() != "err" {
		return nil, false
	}
	if visible := o.Lookup("err", open.N.Pos()); visible != nil {
		// It is either hidden or set to nil, so nothing may read the value that it has now.
		v, isVar := visible.(*types.Var)
		if !isVar || flow.IsGlobal(v) || !flow.IsError(v.Type()) || v.Kind() == types.ResultVar && block != flow.Body(o.f.Decl) {
			return nil, false
		}
		sameScope := o.f.Parent(o.declaringStatement(v)) == block || v.Kind() != types.LocalVar && block == flow.Body(o.f.Decl)
		for _, use := range o.f.Uses(v) {
			later := use.Pos() > open.N.Pos() && flow.Contains(block, use)
			stale := slices.ContainsFunc(o.f.Reaching(use), func(d *flow.Def) bool { return d.Node.Pos() < open.N.Pos() && d.Lhs != nil })
			if later && (!sameScope || stale && !o.isAssigned(use)) || o.f.Enclosing(use) != o.f.Decl {
				return nil, false
			}
		}
		if v.Kind() == types.ResultVar && slices.ContainsFunc(o.f.Defs(v)[1:], func(d *flow.Def) bool { return d.Node.Pos() < open.N.Pos() }) {
			return nil, false
		}
	}
	for _, stmt := range index.Statements(block) {
		if stmt.Pos() < open.N.Pos() {
			continue
		}
		if decl, ok := stmt.(*ast.DeclStmt); ok && index.Contains(decl, func(id *ast.Ident) bool { return id.Name == "err" && o.Info.Defs[id] != nil }) {
			return nil, false
		}
		assign, ok := stmt.(*ast.AssignStmt)
		if !ok || assign.Tok != token.DEFINE {
			continue
		}
		declared := slices.DeleteFunc(slices.Clone(assign.Lhs), func(e ast.Expr) bool { return o.Info.Defs[identOf(e)] == nil || identOf(e).Name == "_" })
		i := slices.IndexFunc(declared, func(e ast.Expr) bool { return identOf(e).Name == "err" })
		if i >= 0 && !flow.IsError(o.Info.TypeOf(declared[i])) {
			return nil, false
		} else if i >= 0 && len(declared) == 1 {
			assigns = append(assigns, Assign{at(assign)})
		}
	}
	return assigns, true
}

// declaringStatement returns the statement that declares a local variable, or the function for any other.
func (o *opening) declaringStatement(v *types.Var) ast.Node {
	n := o.f.Defs(v)[0].Node
	if _, ok := n.(*ast.ValueSpec); ok {
		return o.f.Parent(o.f.Parent(n))
	}
	return n
}
