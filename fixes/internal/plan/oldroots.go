package plan

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// An oldRoot is an os.Root that the first release opened, in place or in a helper of its own:
//
//	root, err := os.OpenRoot(filepath.Clean(dir))     removeInRoot(dir, filepath.Join("public", name))
//	root.Remove(filepath.Join(".", "public", name))   removeUnder(dir, filepath.Join(dir, "public", name))
//
// It keeps a name only in dir. The mend takes it out, and gives its calls the path type.
type oldRoot struct {
	dir     ast.Expr
	calls   map[*ast.CallExpr]*catalog.Op // each as a call of package os, with the indexes of its own arguments
	opening []ast.Stmt                    // nil for a helper
	making  ast.Stmt                      // makes dir just before, if the first call is MkdirAll
	whole   bool                          // the helper takes whole paths, not names
}

// oldRootAt returns the old root that a site's call goes through, or nil.
func (p *Planner) oldRootAt(site *model.Site) *oldRoot {
	if !site.InRoot || site.WholeName || site.Call == nil {
		return nil
	}
	if helper, ok := p.bodyOf(site.Call).(*ast.FuncDecl); ok {
		return p.oldHelperAt(site.Call, helper)
	}
	var root *types.Var
	index.Contains(site.Call, func(id *ast.Ident) bool {
		if p.callThrough(id) == site.Call && site.Func.Local(id) != nil {
			root = site.Func.Local(id)
		}
		return root != nil
	})
	if root == nil {
		return nil
	}
	return remember(p, "old root", root, func() *oldRoot { return p.oldOpening(site.Func, root) })
}

// callThrough returns the call that a mention of an *os.Root makes, as in root.Open(name) or fs.ReadDir(root.FS(), name).
func (p *Planner) callThrough(root *ast.Ident) *ast.CallExpr {
	method, _ := p.Parent(root).(*ast.SelectorExpr)
	if method == nil || method.X != root {
		return nil
	}
	call, _ := p.Parent(method).(*ast.CallExpr)
	if call == nil || !strings.HasPrefix(p.calleeName(call), "os.Root.") {
		return nil
	}
	if outer, ok := p.Parent(call).(*ast.CallExpr); ok && p.calleeName(outer) == "io/fs.ReadDir" {
		return outer
	}
	return call
}

// plainOp returns the function of package os that a call through a root stands for, or nil.
func (p *Planner) plainOp(call *ast.CallExpr) *catalog.Op {
	if p.lacksArguments(call) || p.takesResults(call) {
		return nil
	} else if p.calleeName(call) == "io/fs.ReadDir" {
		return shifted(catalog.Lookup("os.ReadDir"))
	}
	if op := catalog.Lookup(strings.Replace(p.calleeName(call), "os.Root.", "os.", 1)); op != nil && op.Kind != catalog.Root {
		return op
	}
	return nil
}

// shifted describes a call that has one more argument in front.
func shifted(op *catalog.Op) *catalog.Op {
	moved := *op
	moved.Args = slices.Clone(op.Args)
	for i := range moved.Args {
		moved.Args[i].Index++
	}
	if moved.Perm != 0 {
		moved.Perm++
	}
	return &moved
}

// oldOpening recognises a root that one function opens, tests, defers closing, and otherwise only makes calls through.
func (p *Planner) oldOpening(f *flow.Func, root *types.Var) *oldRoot {
	open, _ := f.Defs(root)[0].Node.(*ast.AssignStmt)
	if len(f.Defs(root)) != 1 || open == nil || len(open.Lhs) != 2 || len(open.Rhs) != 1 {
		return nil
	}
	dir, list := p.openedDir(open.Rhs[0]), index.Statements(f.Parent(open))
	if dir == nil || !slices.Contains(list, ast.Stmt(open)) {
		return nil
	}
	old := &oldRoot{dir: dir, calls: map[*ast.CallExpr]*catalog.Op{}, opening: p.withItsTests(open)}
	rest := list[slices.Index(list, ast.Stmt(open))+len(old.opening):]
	if i := slices.Index(list, ast.Stmt(open)); i > 0 && p.makesRoot(list[i-1], dir) {
		old.making = list[i-1]
	}
	for _, use := range f.Uses(root) {
		switch call := p.callThrough(use); {
		case use == open.Lhs[0]:
		case call == nil || f.Enclosing(call) != f.Enclosing(open):
			return nil
		case p.calleeName(call) == "os.Root.Close" && len(rest) > 0 && f.Parent(call) == rest[0]:
			old.opening = append(old.opening, rest[0])
		case p.plainOp(call) == nil:
			return nil
		default:
			old.calls[call] = p.plainOp(call)
		}
	}
	return old
}

// makesRoot reports whether stmt is `if err := os.MkdirAll(filepath.Clean(dir), perm); err != nil { … }`.
func (p *Planner) makesRoot(stmt ast.Stmt, dir ast.Expr) bool {
	test, _ := stmt.(*ast.IfStmt)
	return test != nil && test.Init != nil && test.Else == nil && index.Contains(test.Init, func(call *ast.CallExpr) bool {
		return p.calleeName(call) == "os.MkdirAll" && len(call.Args) == 2 && types.ExprString(p.cleaned(call.Args[0])) == types.ExprString(dir)
	})
}

// cleaned returns the dir of filepath.Clean(dir), or nil.
func (p *Planner) cleaned(e ast.Expr) ast.Expr {
	if dir := p.cleanedText(e); dir != nil && effects.Simple(dir) {
		return dir
	}
	return nil
}

// openedDir returns the dir of os.OpenRoot(filepath.Clean(dir)), or nil. Code by hand seldom has the Clean.
func (p *Planner) openedDir(e ast.Expr) ast.Expr {
	open, _ := e.(*ast.CallExpr)
	if open == nil || p.calleeName(open) != "os.OpenRoot" || len(open.Args) != 1 {
		return nil
	}
	return p.cleaned(open.Args[0])
}

// withItsTests returns an assignment of a value and an error, and the if statements after it that test only that error.
func (p *Planner) withItsTests(assign *ast.AssignStmt) []ast.Stmt {
	f := p.At(assign.Pos())
	list := index.Statements(f.Parent(assign))
	list = list[slices.Index(list, ast.Stmt(assign)):]
	end := 1
	for ; end < len(list); end++ {
		test, ok := list[end].(*ast.IfStmt)
		if !ok || test.Init != nil || test.Else != nil || !index.Contains(test.Cond, func(id *ast.Ident) bool { return f.Local(id) != nil }) ||
			index.Contains(test.Cond, func(id *ast.Ident) bool { return f.Local(id) != nil && f.Local(id) != f.Local(assign.Lhs[1]) }) {
			break
		}
	}
	return slices.Clone(list[:end])
}

// oldHelperAt recognises a function that only opens its first parameter, and makes one call there with the others.
func (p *Planner) oldHelperAt(call *ast.CallExpr, helper *ast.FuncDecl) *oldRoot {
	f := p.At(helper.Pos())
	if helper.Recv != nil || len(helper.Body.List) == 0 || len(call.Args) != len(f.Params) || len(call.Args) < 2 {
		return nil
	}
	ret, _ := helper.Body.List[len(helper.Body.List)-1].(*ast.ReturnStmt)
	if ret == nil || len(ret.Results) != 1 {
		return nil
	}
	last, _ := ret.Results[0].(*ast.CallExpr)
	if last == nil || !index.Contains(last, func(id *ast.Ident) bool { return p.callThrough(id) == last }) || p.plainOp(last) == nil {
		return nil
	}
	op := p.plainOp(last)
	if len(last.Args) < len(f.Params) {
		op = shifted(op)
	}
	// Its other arguments must be the helper's own, in order.
	for i, arg := range last.Args[1:] {
		param := f.Params[len(f.Params)-len(last.Args)+i+1].Name()
		isPath := slices.ContainsFunc(op.Args, func(a catalog.Arg) bool { return f.Params[a.Index].Name() == param })
		if text := types.ExprString(arg); !isPath && text != param && text != param+".Perm()" {
			return nil
		}
	}
	old, opens := &oldRoot{dir: call.Args[0], calls: map[*ast.CallExpr]*catalog.Op{call: op}}, false
	for _, inner := range f.Calls {
		name := p.calleeName(inner)
		if dir := p.openedDir(inner); dir != nil && f.Local(dir) == f.Params[0] {
			opens = true
		} else if inner != last && name != op.Name && !p.effects.Pure(inner) && !slices.Contains([]string{"os.Root.Close", "os.Root.FS"}, name) {
			return nil
		}
		old.whole = old.whole || name == "path/filepath.Rel"
	}
	if !opens || !effects.Simple(old.dir) {
		return nil
	}
	return old
}
