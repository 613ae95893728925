// Package failure finds out what code does when one of its calls fails.
package failure

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// A Handler is what new code does with an error of its own. It leaves the code that follows.
type Handler struct {
	// Body is the function's own handling, to be repeated with the error in Err.
	Body []ast.Stmt
	Err  *types.Var
	// Without a Body, Func returns the error and zero values.
	Func *ast.FuncType
	// Response, if set, names the http.ResponseWriter that is told, by a Func without results.
	Response string
}

// Skips reports whether the handler only leaves out the statement, having neither Body nor Func.
func (h Handler) Skips() bool { return h.Body == nil && h.Func == nil }

// maxBody is the longest handler that still reads well twice.
const maxBody = 4

// StatementOf returns the statement that new ones can go before in order to
// run just when n does, or nil if n is evaluated conditionally or repeatedly.
func StatementOf(f *flow.Func, n ast.Node) ast.Stmt {
	for ; ; n = f.Parent(n) {
		switch parent := f.Parent(n).(type) {
		case nil, *ast.FuncLit, *ast.FuncDecl, *ast.LabeledStmt:
			return nil
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			_, isClause := n.(*ast.CaseClause)
			if stmt, ok := n.(ast.Stmt); ok && !isClause && slices.Contains(index.Statements(parent), stmt) {
				return stmt
			}
			return nil
		case *ast.BinaryExpr:
			if parent.Y == n && (parent.Op == token.LAND || parent.Op == token.LOR) {
				return nil
			}
		case *ast.IfStmt:
			if n != parent.Init && (n != parent.Cond || parent.Init != nil) {
				return nil
			}
		case *ast.SwitchStmt:
			if n != parent.Init && parent.Init != nil {
				return nil
			}
		case *ast.ForStmt:
			if n != parent.Init {
				return nil
			}
		}
	}
}

// ErrorOf returns the assignment that takes a call's results, and the variable that gets its error.
func ErrorOf(f *flow.Func, call ast.Expr) (*ast.AssignStmt, *types.Var) {
	assign, ok := f.Parent(call).(*ast.AssignStmt)
	if !ok || len(assign.Rhs) != 1 {
		return nil, nil
	}
	if v := f.Local(assign.Lhs[len(assign.Lhs)-1]); v != nil && v.Name() != "_" && flow.IsError(v.Type()) {
		return assign, v
	}
	return assign, nil
}

// branchOf returns the statements that run when a call fails, if the next thing done is to test its error and leave.
func branchOf(f *flow.Func, call ast.Expr) (h Handler, ok bool) {
	branch, err := onFailure(f, call)
	if branch == nil || len(branch.List) == 0 || !Leaves(f, branch.List[len(branch.List)-1]) {
		return Handler{}, false
	}
	return Handler{Body: branch.List, Err: err}, true
}

// GoesOn reports whether the code tests a call's error and carries on without it, as after a miss in a cache.
func GoesOn(f *flow.Func, call ast.Expr) bool {
	branch, _ := onFailure(f, call)
	return branch != nil && !index.Contains(branch, func(stmt ast.Stmt) bool { return Leaves(f, stmt) })
}

// onFailure returns the block that runs when a call fails, with the variable that holds the error. It is empty if the test has no such branch.
func onFailure(f *flow.Func, call ast.Expr) (*ast.BlockStmt, *types.Var) {
	assign, err := ErrorOf(f, call)
	stmt := StatementOf(f, call)
	if err == nil || stmt == nil {
		return nil, nil
	}
	test, _ := stmt.(*ast.IfStmt)
	if next := after(f, stmt); stmt == assign && len(next) > 0 {
		if test, _ = next[0].(*ast.IfStmt); test != nil && test.Init != nil {
			test = nil
		}
	}
	if test == nil {
		return nil, nil
	}
	switch (Failed{err: true}).Holds(f, test.Cond) {
	case Yes:
		return test.Body, err
	case No:
		if test.Else == nil {
			return new(ast.BlockStmt), err
		}
		branch, _ := test.Else.(*ast.BlockStmt)
		return branch, err
	}
	return nil, nil
}

// after returns the statements that follow one in its block.
func after(f *flow.Func, stmt ast.Node) []ast.Stmt {
	list := index.Statements(f.Parent(stmt))
	return list[sort.Search(len(list), func(i int) bool { return list[i].Pos() >= stmt.End() }):]
}

// Own returns a call's `if err != nil { ... }`, if that can be repeated before the call.
func Own(f *flow.Func, call ast.Expr) (Handler, bool) {
	h, ok := branchOf(f, call)
	if !ok || !Repeatable(f, h.Body, h.Err, StatementOf(f, call).Pos()) {
		return Handler{}, false
	}
	// What the call assigns has another value before it, and a field keeps that after the handler.
	assign, _ := ErrorOf(f, call)
	for _, lhs := range assign.Lhs[:len(assign.Lhs)-1] {
		id, _ := lhs.(*ast.Ident)
		if v, isBlank := f.Local(lhs), id != nil && id.Name == "_"; !isBlank && (v == nil || mentions(f, h.block(), v)) {
			return Handler{}, false
		}
	}
	return h, true
}

func (h Handler) block() *ast.BlockStmt {
	return &ast.BlockStmt{Lbrace: h.Body[0].Pos(), List: h.Body, Rbrace: h.Body[len(h.Body)-1].End() - 1}
}

// OwnForRefusal is Own without the branches for a file that is missing or exists, which a refusal never takes.
func OwnForRefusal(f *flow.Func, call ast.Expr) (Handler, bool) {
	h, ok := Own(f, call)
	if ok {
		h = h.forRefusal(f)
	}
	return h, ok
}

func (h Handler) forRefusal(f *flow.Func) Handler {
	for {
		test, _ := h.Body[0].(*ast.IfStmt)
		if test == nil || test.Init != nil {
			return h
		}
		switch known := (Failed{h.Err: true}).holds(f, test.Cond, func(string) Answer { return No }); {
		case known == No && test.Else == nil:
			h.Body = h.Body[1:]
		case known == Yes && len(test.Body.List) > 0 && Leaves(f, test.Body.List[len(test.Body.List)-1]):
			h.Body = test.Body.List
		default:
			return h
		}
	}
}

// mayUsePath reports whether a call in the handler of err may act on a file, perhaps the very one that was refused:
//
//	if err != nil { s.removeVersion(version); return err }
func mayUsePath(f *flow.Func, call *ast.CallExpr, err *types.Var) bool {
	callee, fun := flow.Callee(f.Info, call), f.Info.Types[call.Fun]
	switch {
	case catalog.Lookup(catalog.Name(callee)) != nil:
		return true
	case fun.IsType(), fun.IsBuiltin(), catalog.OnlyMakesMessage(callee), f.Halts(call), mentions(f, call, err):
		return false
	case isStandard(callee) && !slices.Contains([]string{"os", "os/exec", "syscall"}, callee.Pkg().Path()):
		return false
	}
	return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return flow.IsText(f.Info.TypeOf(arg)) && f.Info.Types[arg].Value == nil })
}

func isStandard(fn *types.Func) bool {
	return fn != nil && fn.Pkg() != nil && index.InStandardTree(fn.Pkg().Path())
}

// Repeatable reports whether statements that handle err mean the same at pos, with a new variable of that name.
func Repeatable(f *flow.Func, body []ast.Stmt, err *types.Var, pos token.Pos) bool {
	if len(body) == 0 || len(body) > maxBody || !Leaves(f, body[len(body)-1]) {
		return false
	}
	first := body[0].Pos()
	return !slices.ContainsFunc(body, func(stmt ast.Stmt) bool {
		return index.Contains(stmt, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.Ident:
				object := f.Info.Uses[n]
				return object != nil && object != err && pos <= object.Pos() && object.Pos() < first
			case *ast.ReturnStmt:
				// A bare return would not return the new variable.
				return len(n.Results) == 0 && f.Signature(f.Enclosing(n)).Results().Len() > 0
			case *ast.CallExpr:
				return mayUsePath(f, n, err)
			case *ast.LabeledStmt, *ast.FuncLit:
				return true
			}
			return false
		})
	})
}

// Leaves reports whether control never gets past a simple statement.
func Leaves(f *flow.Func, stmt ast.Stmt) bool {
	switch stmt := stmt.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return stmt.Tok == token.CONTINUE || stmt.Tok == token.BREAK
	case *ast.ExprStmt:
		call, ok := stmt.X.(*ast.CallExpr)
		return ok && f.Halts(call)
	}
	return false
}

func mentions(f *flow.Func, n ast.Node, v *types.Var) bool {
	return index.Contains(n, func(id *ast.Ident) bool { return f.Info.Uses[id] == v })
}

// Returning returns the handler that gives the error to the caller of the function around n.
func Returning(f *flow.Func, n ast.Node) (Handler, bool) {
	fn := f.Enclosing(n)
	sig := f.Signature(fn)
	if sig == nil || sig.Results().Len() == 0 || !flow.IsError(sig.Results().At(sig.Results().Len()-1).Type()) {
		return Handler{}, false
	}
	return Handler{Func: TypeOf(fn)}, true
}

// Responding returns the handler that answers the request of the HTTP handler around n.
func Responding(pkg *index.Package, n ast.Node) (Handler, bool) {
	f := pkg.At(n.Pos())
	fn := f.Enclosing(n)
	if sig := f.Signature(fn); sig != nil && sig.Results().Len() == 0 {
		for param := range sig.Params().Variables() {
			if IsResponse(param.Type()) && pkg.Lookup(param.Name(), n.Pos()) == param {
				return Handler{Func: TypeOf(fn), Response: param.Name()}, true
			}
		}
	}
	return Handler{}, false
}

// IsResponse reports whether t is http.ResponseWriter.
func IsResponse(t types.Type) bool {
	return t != nil && types.IsInterface(t) && catalog.TypeName(t) == "net/http.ResponseWriter"
}

// TypeOf returns the signature of a function declaration or literal.
func TypeOf(fn ast.Node) *ast.FuncType {
	if lit, ok := fn.(*ast.FuncLit); ok {
		return lit.Type
	}
	return fn.(*ast.FuncDecl).Type
}
