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

// A trial runs statements in thought, with a root that cannot be opened, so
// that every call below it fails. If they then only come to a handler, the
// same handler can serve os.OpenRoot, and a missing root behaves as before.
type trial struct {
	*opening
	f      *flow.Func
	from   token.Pos
	failed failure.Failed
	depth  int
	open   *Open // learns what the first use needs
	used   *bool // whether any use has run
}

// maxHelpers bounds the chain of helpers that a trial enters, and so ends recursion.
const maxHelpers = 32

func newTrial(o *opening, f *flow.Func, from token.Pos, open *Open) *trial {
	return &trial{opening: o, f: f, from: from, failed: failure.Failed{}, open: open, used: new(bool)}
}

// A verdict is how statements end in a trial.
type verdict int

const (
	unclear verdict = iota
	goesOn
	handled
)

func (t *trial) handler(list []ast.Stmt) (failure.Handler, bool) {
	h, v := t.list(list)
	return h, v == handled
}

func (t *trial) list(list []ast.Stmt) (failure.Handler, verdict) {
	for err := range t.failed {
		if len(t.failed) == 1 && failure.Repeatable(t.f, list, err, t.from) && !slices.ContainsFunc(list, t.hasUse) {
			return failure.Handler{Body: list, Err: err}, handled
		}
	}
	for _, stmt := range list {
		if h, v := t.statement(stmt); v != goesOn {
			return h, v
		}
	}
	return failure.Handler{}, goesOn
}

func (t *trial) hasUse(stmt ast.Stmt) bool {
	return index.Contains(stmt, func(call *ast.CallExpr) bool { return t.uses[call] })
}

func (t *trial) statement(stmt ast.Stmt) (none failure.Handler, _ verdict) {
	switch stmt := stmt.(type) {
	case *ast.BlockStmt:
		return t.list(stmt.List)
	case *ast.IfStmt:
		return t.branch(stmt)
	case *ast.ReturnStmt:
		// Equal types rule out a nil *os.File that becomes an interface which is not nil.
		if len(stmt.Results) == 1 && t.fails(stmt.Results[0]) && t.returnsAsItIs(stmt.Results[0]) {
			if h, ok := failure.Returning(t.f, stmt); ok {
				return h, handled
			}
		}
	case *ast.ExprStmt:
		if t.fails(stmt.X) {
			return none, goesOn
		}
	case *ast.AssignStmt:
		// What the statement sets must not be seen after a return.
		if slices.ContainsFunc(stmt.Lhs, func(e ast.Expr) bool { return !t.isPrivate(e) }) {
			return none, unclear
		}
		if len(stmt.Rhs) == 1 && t.fails(stmt.Rhs[0]) {
			if _, err := failure.ErrorOf(t.f, stmt.Rhs[0]); err != nil {
				t.failed = failure.Failed{err: true}
			}
			return none, goesOn
		}
		if !t.hasUse(stmt) && t.effects.Pure(stmt) && stmt.Tok == token.DEFINE {
			return none, goesOn
		}
	}
	return none, unclear
}

func (t *trial) branch(stmt *ast.IfStmt) (none failure.Handler, _ verdict) {
	if stmt.Init != nil {
		if _, v := t.statement(stmt.Init); v != goesOn {
			return none, unclear
		}
	}
	switch known := t.failed.Holds(t.f, stmt.Cond); {
	case !t.effects.Pure(stmt.Cond) || known == failure.Maybe:
		return none, unclear
	case known == failure.Yes:
		return t.list(stmt.Body.List)
	case stmt.Else != nil:
		return t.statement(stmt.Else)
	}
	return none, goesOn
}

// isPrivate reports whether assigning e leaves no trace once the function has returned an error.
func (t *trial) isPrivate(e ast.Expr) bool {
	v := t.f.Local(e)
	if v == nil {
		return identOf(e) != nil && identOf(e).Name == "_"
	}
	return (v.Pos() >= t.from || flow.IsError(v.Type())) && !slices.ContainsFunc(t.f.Uses(v), func(use *ast.Ident) bool {
		return v.Pos() < t.from && t.f.Enclosing(use) != t.f.Decl
	})
}

func (t *trial) returnsAsItIs(call ast.Expr) bool {
	results := t.f.Signature(t.f.Decl).Results()
	if tuple, ok := t.Info.TypeOf(call).(*types.Tuple); ok {
		return types.Identical(tuple, results)
	}
	return results.Len() == 1
}

// fails reports whether e is a use that does nothing but return the error of the missing root.
func (t *trial) fails(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || !t.uses[call] || slices.ContainsFunc(flow.Operands(t.Info, call), func(arg ast.Expr) bool { return !t.effects.Pure(arg) }) {
		return false
	}
	if t.ops[call] {
		defer func() { *t.used = true }()
		return t.operationFails(call)
	}
	helper := t.bodyOf(call)
	inner := newTrial(t.opening, t.At(helper.Pos()), flow.Body(helper).Pos(), t.open)
	inner.used = t.used
	if inner.depth = t.depth + 1; inner.depth > maxHelpers {
		return false
	}
	h, ok := inner.handler(flow.Body(helper).List)
	return ok && (h.Body == nil || len(h.Body) == 1 && inner.passesOn(h.Body[0], h.Err))
}

// operationFails is fails for a call of package os.
func (t *trial) operationFails(call *ast.CallExpr) bool {
	// A name that may be "." can mean a root that is yet to be made, or is a file.
	if slices.ContainsFunc(t.group, func(a *attempt) bool { return a.site.MayBeRoot }) {
		return false
	}
	switch t.sinkAt(call).Method {
	case "MkdirAll":
		// As the first use it would make the root, so that can be done just before.
		if *t.used || t.inner != nil || !t.isConstant(call.Args[1]) || t.isLocalConstant(call.Args[1]) {
			return false
		}
		t.open.Make = call.Args[1]
	case "RemoveAll":
		// It succeeds without a root, which only a plain "return nil" can copy.
		_, isReturned := t.Parent(call).(*ast.ReturnStmt)
		t.open.MayBeMissing = !*t.used && t.depth == 0 && isReturned
		return t.open.MayBeMissing
	case "Rename", "Link", "Symlink":
		return false // their error has another type
	}
	return true
}

// isLocalConstant reports whether a constant expression means something else, or nothing, where the root is opened.
func (t *trial) isLocalConstant(e ast.Expr) bool {
	return t.FileAt(e.Pos()) != t.FileAt(t.dir.Pos()) || index.Contains(e, func(id *ast.Ident) bool {
		object := t.Info.Uses[id]
		return object.Pkg() == t.Pass.Pkg && t.Lookup(id.Name, t.builds[0].Pos()) != object || object.Pos() > t.from && object.Pos() < t.f.Decl.End()
	})
}

// passesOn reports whether a statement returns err as it is, with nothing but zero values.
func (t *trial) passesOn(stmt ast.Stmt, err *types.Var) bool {
	ret, ok := stmt.(*ast.ReturnStmt)
	if !ok || len(ret.Results) == 0 || t.f.Local(ret.Results[len(ret.Results)-1]) != err {
		return false
	}
	return !slices.ContainsFunc(ret.Results[:len(ret.Results)-1], func(e ast.Expr) bool {
		return !slices.Contains([]string{"nil", "0", `""`, "false"}, types.ExprString(e))
	})
}
