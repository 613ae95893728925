package effects

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// writes holds the nodes that assign a field or a package's variable, or take its address,
// and for each whether other code can see that.
type writes map[ast.Node]bool

type changersKey struct {
	v    *types.Var
	decl ast.Decl
}

// MayChange reports whether a field or a package's variable can get another value
// between the start of from and the end of to, which lie in one declaration.
func (a *Analysis) MayChange(v *types.Var, from, to ast.Node) bool {
	f := a.pkg.At(to.Pos())
	return (len(a.writesOf(v)) > 0 || v.Exported()) && runsLater(f, from, to) || runsBetween(f, a.changersIn(f.Decl, v), from, to)
}

// MayChangeElements is MayChange for what a pointer, a map or a slice holds. Any other name for it could be used, so any store or call counts.
func (a *Analysis) MayChangeElements(from, to ast.Node) bool {
	f := a.pkg.At(to.Pos())
	if _, ok := a.stores[f.Decl]; !ok {
		a.stores[f.Decl] = nil
		for n := range ast.Preorder(f.Decl) {
			if call, isCall := n.(*ast.CallExpr); a.HasEffect(n) && !(isCall && touchesOnlyFiles(flow.Callee(a.pkg.Info, call))) {
				a.stores[f.Decl] = append(a.stores[f.Decl], n)
			}
		}
	}
	return runsLater(f, from, to) || runsBetween(f, a.stores[f.Decl], from, to)
}

func touchesOnlyFiles(callee *types.Func) bool {
	return callee != nil && (catalog.OnlyMakesMessage(callee) || callee.Pkg() != nil && callee.Pkg().Path() == "os")
}

func runsBetween(f *flow.Func, nodes []ast.Node, from, to ast.Node) bool {
	return slices.ContainsFunc(nodes, func(n ast.Node) bool {
		if _, isCall := n.(*ast.CallExpr); isCall && flow.Contains(n, to) {
			return false // it runs after its arguments
		}
		return flow.Contains(from, n) || flow.Contains(to, n) && f.Enclosing(n) == f.Enclosing(to) && n != to || f.MayRunBetween(n, from, to)
	})
}

// runsLater reports whether to, but not from, lies in a literal that may be kept and run when the function has returned.
func runsLater(f *flow.Func, from, to ast.Node) bool {
	for n := f.Parent(to); n != nil && !flow.Contains(n, from); n = f.Parent(n) {
		lit, ok := n.(*ast.FuncLit)
		if !ok {
			continue
		}
		call, _ := f.Parent(lit).(*ast.CallExpr)
		_, isAsync := f.Parent(call).(*ast.GoStmt)
		isCallback := call != nil && catalog.Lookup(catalog.Name(flow.Callee(f.Info, call))) != nil // of a walk
		if isAsync || !isCallback && f.CallsOf(lit) == nil {
			return true
		}
	}
	return false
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
	for n := range ast.Preorder(decl) {
		if _, isWrite := writes[n]; isWrite || a.letsChange(n, v, a.shared[v]) {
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
				isShared, isWrite := a.writes[v][inner]
				return isShared || !isWrite
			})
		}
		if callee == nil {
			_, isLiteral := ast.Unparen(n.Fun).(*ast.FuncLit)
			return !isLiteral && !fun.IsType() && !fun.IsBuiltin() && (isShared || v.Exported())
		}
		if v.IsField() && v.Exported() && a.mayFill(n, callee, v) {
			return true
		}
		// Once a lock is released, another goroutine may assign it.
		return isShared && (callee.Pkg() != nil && callee.Pkg().Path() == "sync" || a.namesWriter(callee, v))
	}
	return false
}

// mayFill reports whether a function of another package is given a pointer to the struct of a field, as in json.Unmarshal(text, p).
func (a *Analysis) mayFill(call *ast.CallExpr, callee *types.Func, field *types.Var) bool {
	if a.pkg.IsStandard(callee) && !strings.HasPrefix(catalog.Name(callee), "encoding/") || catalog.OnlyMakesMessage(callee) {
		return false
	}
	return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		pointer, ok := types.Unalias(a.pkg.Info.TypeOf(arg)).(*types.Pointer)
		if !ok {
			return false
		}
		found, _, _ := types.LookupFieldOrMethod(pointer, true, field.Pkg(), field.Name())
		same, ok := found.(*types.Var)
		// A standard type, such as a request or a header, is passed around to be read.
		return ok && same.Origin() == field && !index.InStandardTree(field.Pkg().Path())
	})
}

// namesWriter reports whether a method of an interface is named like one that assigns v.
func (a *Analysis) namesWriter(method *types.Func, v *types.Var) bool {
	recv := method.Signature().Recv()
	return recv != nil && types.IsInterface(recv.Type()) && a.writers[writerKey{v, method.Name()}]
}

type writerKey struct {
	v        *types.Var
	function string
}

func (a *Analysis) writesOf(v *types.Var) writes {
	if a.writes != nil {
		return a.writes[v]
	}
	a.writes, a.shared, a.writers = map[*types.Var]writes{}, map[*types.Var]bool{}, map[writerKey]bool{}
	for _, file := range a.pkg.Files {
		for n := range ast.Preorder(file) {
			if address, ok := n.(*ast.UnaryExpr); ok && address.Op == token.AND {
				a.noteWrite(n, address.X)
			}
			if call, ok := n.(*ast.CallExpr); ok && len(call.Args) > 0 && a.pkg.Info.Types[call.Fun].IsBuiltin() && a.HasEffect(call) {
				a.noteWrite(n, call.Args[0]) // delete, clear or copy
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
		if v = v.Origin(); a.writes[v] == nil {
			a.writes[v] = writes{}
		}
		a.writes[v][n] = a.writes[v][n] || !a.isNew(holder)
		a.shared[v] = a.shared[v] || a.writes[v][n]
		if decl, ok := a.pkg.DeclAt(n.Pos()).(*ast.FuncDecl); ok {
			a.writers[writerKey{v, decl.Name.Name}] = true
		}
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
