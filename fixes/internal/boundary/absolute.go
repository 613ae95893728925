package boundary

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// isTakenWhole reports whether a function asks if a name is absolute, and then uses it as it is.
// Its directory is only where relative names start, and a fix of the join would close nothing:
//
//	if filepath.IsAbs(name) {           if !filepath.IsAbs(c.out) {
//		return os.Remove(name)              c.out = filepath.Join(c.dir, c.out)
//	}                                   }
func (r *Resolver) isTakenWhole(f *flow.Func, name *flow.Value) bool {
	whole, ok := r.takenWhole[f]
	if !ok {
		whole = namesTakenWhole(f)
		if r.takenWhole == nil {
			r.takenWhole = map[*flow.Func]map[flow.ID]bool{}
		}
		r.takenWhole[f] = whole
	}
	return whole != nil && whole[f.ID(name)]
}

func namesTakenWhole(f *flow.Func) map[flow.ID]bool {
	asked, whole := map[flow.ID]bool{}, map[flow.ID]bool{}
	for _, call := range f.Calls {
		if asksIfAbsolute(f, call) {
			id := f.ID(f.Value(call.Args[0]))
			asked[id], whole[id] = true, whole[id] || isJoinedInPlace(f, call)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	getsJoin := map[*types.Func]bool{}
	for _, call := range f.Calls {
		if callee := flow.Callee(f.Info, call); callee != nil && callee.Pkg() != nil && !index.InStandardTree(callee.Pkg().Path()) {
			getsJoin[callee] = getsJoin[callee] || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return isJoin(f.Value(arg)) })
		}
	}
	for _, call := range f.Calls {
		if callee := flow.Callee(f.Info, call); getsJoin[callee] || catalog.Lookup(catalog.Name(callee)) != nil {
			for _, arg := range call.Args {
				id := f.ID(f.Value(arg))
				whole[id] = asked[id]
			}
		}
	}
	return whole
}

func asksIfAbsolute(f *flow.Func, call *ast.CallExpr) bool {
	switch catalog.Describe(catalog.Name(flow.Callee(f.Info, call)), "").Test {
	case catalog.IsAbs:
		return len(call.Args) == 1
	case catalog.HasPrefix:
		prefix, _ := flow.StringConst(f.Info, call.Args[len(call.Args)-1])
		return len(prefix) == 1 && symbolic.StartsWithSeparator(prefix)
	}
	return false
}

// isJoinedInPlace reports whether the if statement around a test replaces the tested name by a join, and so leaves it alone otherwise.
func isJoinedInPlace(f *flow.Func, test *ast.CallExpr) bool {
	var holder ast.Node = test
	for _, isExpr := holder.(ast.Expr); isExpr; _, isExpr = holder.(ast.Expr) {
		holder = f.Parent(holder)
	}
	branch, ok := holder.(*ast.IfStmt)
	return ok && slices.ContainsFunc(branch.Body.List, func(stmt ast.Stmt) bool {
		assign, ok := stmt.(*ast.AssignStmt)
		return ok && types.ExprString(assign.Lhs[0]) == types.ExprString(test.Args[0]) && isJoin(f.Value(assign.Rhs[0]))
	})
}

func isJoin(v *flow.Value) bool {
	return catalog.Describe(catalog.Name(v.Plain().Func), "").Transfer == catalog.JoinsPath
}
