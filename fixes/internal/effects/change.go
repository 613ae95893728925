package effects

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// A write assigns a field or a package's variable, or takes its address.
type write struct {
	ast.Node
	holder ast.Expr // of a field
}

type changersKey struct {
	v    *types.Var
	decl ast.Decl
}

// MayChange reports whether a field or a package's variable can get another value
// between the start of from and the end of to, which lie in one declaration.
func (a *Analysis) MayChange(v *types.Var, from, to ast.Node) bool {
	f := a.pkg.At(to.Pos())
	return slices.ContainsFunc(a.changersIn(f.Decl, v), func(n ast.Node) bool {
		if _, isCall := n.(*ast.CallExpr); isCall && flow.Contains(n, to) {
			return false // it runs after its arguments
		}
		return flow.Contains(from, n) || flow.Contains(to, n) && f.Enclosing(n) == f.Enclosing(to) && n != to || f.MayRunBetween(n, from, to)
	})
}

// changersIn lists the nodes of a declaration at which v may change.
func (a *Analysis) changersIn(decl ast.Decl, v *types.Var) (nodes []ast.Node) {
	writes := a.writesOf(v)
	if len(writes) == 0 && !v.Exported() {
		return nil
	}
	key := changersKey{v, decl}
	if known, ok := a.changers[key]; ok {
		return known
	}
	a.changers[key] = nil // for a recursive call
	for _, w := range writes {
		if flow.Contains(decl, w) {
			nodes = append(nodes, w.Node)
		}
	}
	isShared := slices.ContainsFunc(writes, func(w write) bool { return !a.isNew(w.holder) })
	for n := range ast.Preorder(decl) {
		if a.letsChange(n, v, isShared) {
			nodes = append(nodes, n)
		}
	}
	a.changers[key] = nodes
	return nodes
}

// letsChange reports whether other code that assigns v may run at n.
// isShared says that the package has such code; an importer may have some for an exported v.
func (a *Analysis) letsChange(n ast.Node, v *types.Var, isShared bool) bool {
	switch n := n.(type) {
	case *ast.UnaryExpr:
		return isShared && n.Op == token.ARROW
	case *ast.SendStmt:
		return isShared
	case *ast.CallExpr:
		callee, fun := flow.Callee(a.pkg.Info, n), a.pkg.Info.Types[n.Fun]
		if decl := a.pkg.DeclOf(callee); decl != nil {
			return slices.ContainsFunc(a.changersIn(decl, v), func(inner ast.Node) bool {
				return !slices.ContainsFunc(a.writes[v], func(w write) bool { return w.Node == inner && a.isNew(w.holder) })
			})
		}
		if callee == nil {
			_, isLiteral := ast.Unparen(n.Fun).(*ast.FuncLit)
			return !isLiteral && !fun.IsType() && !fun.IsBuiltin() && (isShared || v.Exported())
		}
		// Once a lock is released, another goroutine may assign it.
		return isShared && (callee.Pkg() != nil && callee.Pkg().Path() == "sync" || a.namesWriter(callee, v))
	}
	return false
}

// namesWriter reports whether a method of an interface is named like one that assigns v.
func (a *Analysis) namesWriter(method *types.Func, v *types.Var) bool {
	recv := method.Signature().Recv()
	return recv != nil && types.IsInterface(recv.Type()) && slices.ContainsFunc(a.writes[v], func(w write) bool {
		decl, ok := a.pkg.DeclAt(w.Pos()).(*ast.FuncDecl)
		return ok && decl.Name.Name == method.Name()
	})
}

func (a *Analysis) writesOf(v *types.Var) []write {
	if a.writes != nil {
		return a.writes[v]
	}
	a.writes = map[*types.Var][]write{}
	for _, file := range a.pkg.Files {
		for n := range ast.Preorder(file) {
			if address, ok := n.(*ast.UnaryExpr); ok && address.Op == token.AND {
				a.noteWrite(n, address.X)
			}
			for _, lhs := range assigned(n) {
				a.noteWrite(n, lhs)
			}
		}
	}
	return a.writes[v]
}

func (a *Analysis) noteWrite(n ast.Node, target ast.Expr) {
	var written []*types.Var
	var holder ast.Expr
	switch e := ast.Unparen(target).(type) {
	case *ast.IndexExpr:
		a.noteWrite(n, e.X)
	case *ast.StarExpr: // *s = other
		if fields := flow.StructOf(a.pkg.Info.TypeOf(e)); fields != nil {
			written = slices.Collect(fields.Fields())
		} else {
			a.noteWrite(n, e.X)
		}
	case *ast.SelectorExpr:
		if v, ok := a.pkg.Info.Uses[e.Sel].(*types.Var); ok {
			written, holder = append(written, v), e.X
		}
	case *ast.Ident:
		if v, ok := a.pkg.Info.Uses[e].(*types.Var); ok && flow.IsGlobal(v) {
			written = append(written, v)
		}
	}
	for _, v := range written {
		a.writes[v.Origin()] = append(a.writes[v.Origin()], write{n, holder})
	}
}

// isNew reports whether e is a variable that holds a struct which its function has made, or a copy of one.
// No other code can be reading that.
func (a *Analysis) isNew(e ast.Expr) bool {
	id, _ := e.(*ast.Ident)
	if id == nil {
		return false
	}
	v, _ := a.pkg.Info.Uses[id].(*types.Var)
	if v == nil || flow.IsGlobal(v) {
		return false
	}
	if _, isValue := v.Type().Underlying().(*types.Struct); isValue {
		return true
	}
	made := a.pkg.At(id.Pos()).OnlyDef(id)
	return made != nil && index.Contains(made.Rhs, func(lit *ast.CompositeLit) bool { return lit.End() == made.Rhs.End() })
}

// Reads lists the fields and the package's variables that a pure call reads in the functions that it runs.
func (a *Analysis) Reads(call *ast.CallExpr) (read []*types.Var) {
	seen := map[*ast.FuncDecl]bool{nil: true}
	for queue := []*types.Func{flow.Callee(a.pkg.Info, call)}; len(queue) > 0; queue = queue[1:] {
		decl := a.pkg.DeclOf(queue[0])
		if seen[decl] {
			continue
		}
		seen[decl] = true
		for n := range ast.Preorder(decl.Body) {
			id, _ := n.(*ast.Ident)
			switch used := a.pkg.Info.Uses[id].(type) {
			case *types.Func:
				queue = append(queue, used.Origin())
			case *types.Var:
				if used.IsField() || flow.IsGlobal(used) {
					read = append(read, used.Origin())
				}
			}
		}
	}
	return read
}
