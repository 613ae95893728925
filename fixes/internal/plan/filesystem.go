package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

func (p *Planner) readsFileSystem(site *model.Site) bool {
	return site.Op != nil && site.Op.Kind == catalog.InFS || site.Op == nil && len(p.fileSystemsIn(site.Arg, map[ast.Node]bool{})) > 0
}

// fileSystemsOf returns the calls of os.DirFS and http.Dir that a site reads through.
func (p *Planner) fileSystemsOf(site *model.Site) []*ast.CallExpr {
	if !p.readsFileSystem(site) {
		return nil
	} else if site.Op != nil {
		return p.fileSystemsIn(flow.Operands(p.Info, site.Call)[site.Op.Holder], map[ast.Node]bool{})
	}
	return p.fileSystemsIn(site.Arg, map[ast.Node]bool{})
}

// planFileSystem replaces each of them.
func (p *Planner) planFileSystem(a *attempt) string {
	systems := p.fileSystemsOf(a.site)
	if a.site.Op == nil && a.site.Bounded != nil {
		return "the helper joins a name to a directory inside the file system; give it a file system of that directory"
	} else if a.site.InRoot || a.site.Bounded != nil {
		// A file system sees only what Join has left of "public/../x", so that name is tested first.
		if p.planLexical(a) != "" {
			a.tests = nil
		}
		if a.strategy = rewrite.Root; a.site.Rule != rule.Slip || a.tests == nil {
			a.remains = "a link can still lead elsewhere in the file system; make one for the inner directory"
		}
	}
	if len(systems) == 0 {
		return "the file system is not made by os.DirFS or http.Dir in sight of this call"
	}
	for _, call := range systems {
		if op, reason := p.operationAt(call); op == nil || p.obstacleAt(call.Pos()) != "" {
			return cmp.Or(reason, p.obstacleAt(call.Pos()))
		}
		a.include(func(w *web) { w.ops[call] = true })
		a.starts = append(a.starts, p.backward.explore(source{value: valueOf(call.Args[0]), role: head}))
		a.origin = p.originOf(call.Args[0])
		a.origin.boundary = types.ExprString(call.Args[0])
	}
	return ""
}

// fileSystemsIn returns the calls of os.DirFS and the conversions to http.Dir that e can hold.
func (p *Planner) fileSystemsIn(e ast.Expr, seen map[ast.Node]bool) (calls []*ast.CallExpr) {
	if e = ast.Unparen(e); seen[e] {
		return nil
	}
	seen[e] = true
	var sources []ast.Expr
	switch e := e.(type) {
	case *ast.CallExpr:
		if sink := p.sinkAt(e); sink != nil && (sink.Name == "os.DirFS" || sink.Name == "net/http.Dir") {
			return []*ast.CallExpr{e}
		} else if fn := p.bodyOf(e); fn != nil {
			for _, ret := range p.At(fn.Pos()).Returns(fn) {
				sources = append(sources, ret.Results...)
			}
		}
		sources = append(sources, e.Args...)
	case *ast.Ident:
		for _, d := range p.At(e.Pos()).Reaching(e) {
			if d.Rhs != nil {
				sources = append(sources, d.Rhs)
			}
		}
	case *ast.SelectorExpr:
		if field, ok := p.Info.Uses[e.Sel].(*types.Var); ok && field.IsField() {
			for _, stored := range p.storesTo(field.Origin()) {
				sources = append(sources, stored.expr)
			}
		}
	}
	for _, source := range sources {
		if t := p.Info.TypeOf(source); t != nil && !isString(t) && !flow.IsError(t) {
			calls = append(calls, p.fileSystemsIn(source, seen)...)
		}
	}
	return calls
}

// onlyNeedsInterface reports whether an http.Dir serves only as an http.FileSystem.
func (p *Planner) onlyNeedsInterface(e ast.Expr) bool {
	e = p.Outermost(e)
	f := p.At(e.Pos())
	switch parent := p.Parent(e).(type) {
	case *ast.SelectorExpr:
		return true // its one method
	case *ast.CallExpr:
		sig, ok := p.Info.TypeOf(parent.Fun).(*types.Signature)
		i := slices.Index(parent.Args, e)
		return ok && i >= 0 && i < sig.Params().Len() && isFileSystem(sig.Params().At(i).Type())
	case *ast.KeyValueExpr:
		return isFileSystem(p.Info.TypeOf(parent.Key))
	case *ast.CompositeLit:
		fields := structOf(p.Info.TypeOf(parent))
		return fields != nil && isFileSystem(fields.Field(slices.Index(parent.Elts, e)).Type())
	case *ast.ReturnStmt:
		return isFileSystem(f.Signature(f.Enclosing(parent)).Results().At(slices.Index(parent.Results, e)).Type())
	case *ast.ValueSpec:
		return parent.Type != nil && isFileSystem(p.Info.TypeOf(parent.Type))
	case *ast.AssignStmt:
		i := slices.Index(parent.Rhs, e)
		if i < 0 || isFileSystem(p.Info.TypeOf(parent.Lhs[i])) {
			return i >= 0
		}
		return f.OnlyDef(parent.Lhs[i]) != nil && !slices.ContainsFunc(f.Uses(f.Local(parent.Lhs[i])), func(use *ast.Ident) bool { return !p.onlyNeedsInterface(use) })
	}
	return false
}

func isFileSystem(t types.Type) bool { return t != nil && catalog.TypeName(t) == "net/http.FileSystem" }
