package audit

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// callsBackAtOnce holds the library packages whose functions are done with a callback, or a file system, when they return.
var callsBackAtOnce = []string{"path/filepath", "io/fs", "os", "sort", "slices", "maps", "strings", "bytes"}

// inspectLifetimes finds roots that can be used after the function that holds them has returned.
func (f *function) inspectLifetimes(report func(Kind, string)) {
	for _, root := range f.borrowedRoots() {
		for _, mention := range f.Uses(root) {
			if how := f.outlives(mention, root); how != "" {
				report(RootOutlived, how)
			}
		}
	}
}

// borrowedRoots returns the roots that the function closes, and those that its caller may close.
func (f *function) borrowedRoots() (roots []*types.Var) {
	for _, param := range f.Params {
		if catalog.TypeName(param.Type()) == "os.Root" {
			roots = append(roots, param)
		}
	}
	closed := map[*types.Var]bool{}
	for _, call := range f.Calls {
		if catalog.Name(flow.Callee(f.Info, call)) != "os.Root.Close" {
			continue
		}
		if root := f.Local(flow.Operands(f.Info, call)[0]); root != nil && !closed[root] {
			closed[root], roots = true, append(roots, root)
		}
	}
	return roots
}

// outlives says what can keep a mention of a variable beyond the function that declares it, or returns "".
func (f *function) outlives(mention ast.Expr, v *types.Var) string {
	if how := f.keeps(mention); how != "" {
		return how
	}
	for lit := f.Enclosing(mention); lit != nil && lit.Pos() > v.Pos(); lit = f.Enclosing(lit) {
		if lit, ok := lit.(*ast.FuncLit); ok {
			switch how := f.keeps(lit); how {
			case "":
			case goroutine:
				return how
			default:
				return "a stored closure"
			}
		}
	}
	return ""
}

// What can keep a root, other than a call.
const (
	goroutine = "a goroutine"
	stored    = "a stored value"
)

// keeps says what holds on to the value of an expression, or returns "" if it is used up where it stands.
func (f *function) keeps(e ast.Expr) string {
	switch parent := f.Parent(e).(type) {
	case *ast.ParenExpr:
		return f.keeps(parent)
	case *ast.SelectorExpr: // a method of the root
		return f.keeps(parent)
	case *ast.BinaryExpr, *ast.RangeStmt:
		return ""
	case *ast.CallExpr:
		return f.keepsInCall(e, parent)
	case *ast.AssignStmt:
		i := slices.Index(parent.Rhs, e)
		if i < 0 {
			return ""
		}
		return f.keepsVariable(f.Local(parent.Lhs[i]))
	case *ast.ValueSpec:
		return f.keepsVariable(f.Local(parent.Names[slices.Index(parent.Values, e)]))
	}
	return stored
}

// keepsVariable is keeps for a local variable. v is nil for a field, a global or an element.
func (f *function) keepsVariable(v *types.Var) string {
	if v == nil {
		return stored
	}
	if _, known := f.keptBy[v]; !known {
		f.keptBy[v] = "" // for a closure that calls itself
		for _, mention := range f.Uses(v) {
			f.keptBy[v] = cmp.Or(f.keptBy[v], f.outlives(mention, v))
		}
	}
	return f.keptBy[v]
}

func (f *function) keepsInCall(e ast.Expr, call *ast.CallExpr) string {
	if _, ok := f.Parent(call).(*ast.GoStmt); ok {
		return goroutine
	}
	callee := flow.Callee(f.Info, call)
	if call.Fun == e {
		if catalog.Name(callee) == "os.Root.FS" { // unlike an open file, it stops working with its root
			return f.keeps(call)
		}
		return ""
	}
	isRoot := catalog.TypeName(f.Info.TypeOf(e)) == "os.Root"
	if decl := f.index.decls[callee]; decl != nil && !isRoot {
		inner, i := f.index.function(decl), slices.Index(flow.Operands(f.Info, call), e)
		if i >= 0 && i < len(inner.Params) {
			return inner.keepsVariable(inner.Params[i])
		}
	}
	switch {
	case isRoot && !f.Info.Types[call.Fun].IsBuiltin(): // the callee is audited for its own parameter
		return ""
	case callee != nil && callee.Pkg() != nil && slices.Contains(callsBackAtOnce, callee.Pkg().Path()):
		return ""
	case catalog.Name(callee) == "net/http.ServeFileFS":
		return ""
	}
	return callName(call)
}
