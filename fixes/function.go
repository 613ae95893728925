package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// A function is a declaration with findings, and what all drafts of it share.
type function struct {
	*pkgFacts
	*flow.Func
	file  *file
	sites []*model.Site

	siteCalls []token.Pos // sorted
	idents    map[string]bool
	timeline  *timeline
	absolute  map[absoluteUse]bool
	ownStores []store
	optional  map[*types.Var]bool
	inspected map[*ast.CallExpr]inspection
	position  map[ast.Node]int // of each statement in its list
}

func newFunction(pkg *pkgFacts, f *file, sites []*model.Site) *function {
	fn := &function{pkgFacts: pkg, Func: sites[0].Func, file: f, sites: sites, optional: map[*types.Var]bool{}}
	for _, site := range sites {
		fn.siteCalls = append(fn.siteCalls, site.Call.Lparen)
		if site.Check != nil {
			fn.siteCalls = append(fn.siteCalls, site.Check.Call.Lparen)
		}
	}
	slices.Sort(fn.siteCalls)
	return fn
}

// holdsSite reports whether n holds a call that some fix may edit. Such text cannot be moved or copied.
func (fn *function) holdsSite(n ast.Node) bool {
	return anyBetween(fn.siteCalls, n.Pos(), n.End())
}

func anyBetween(sorted []token.Pos, from, to token.Pos) bool {
	i := sort.Search(len(sorted), func(i int) bool { return sorted[i] >= from })
	return i < len(sorted) && sorted[i] < to
}

// spells reports whether the declaration uses a name, other than for a field or method.
func (fn *function) spells(name string) bool {
	if fn.idents == nil {
		fn.idents, fn.position = map[string]bool{}, map[ast.Node]int{}
		ast.Inspect(fn.Decl, func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok {
				if sel, ok := fn.Parent(id).(*ast.SelectorExpr); !ok || sel.Sel != id {
					fn.idents[id.Name] = true
				}
			}
			for i, stmt := range statements(n) {
				fn.position[stmt] = i
			}
			return true
		})
	}
	return fn.idents[name]
}

func statements(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// following returns the statements after stmt in its list.
func (fn *function) following(stmt ast.Stmt) []ast.Stmt {
	fn.spells("")
	return statements(fn.Parent(stmt))[fn.position[stmt]+1:]
}

// statementOf returns the statement of a list that holds n, if lines can be put above it.
func (fn *function) statementOf(n ast.Node) ast.Stmt {
	for ; n != nil && flow.Body(n) == nil; n = fn.Parent(n) {
		switch n.(type) {
		case *ast.CaseClause, *ast.CommClause:
			return nil
		}
		stmt, ok := n.(ast.Stmt)
		if list := statements(fn.Parent(n)); ok && len(list) > 0 && list[0].Pos() <= stmt.Pos() {
			if _, labeled := stmt.(*ast.LabeledStmt); labeled || !fn.file.StartsLine(stmt.Pos()) {
				return nil
			}
			return stmt
		}
	}
	return nil
}

// scopeAt returns the innermost scope around a node, leaving out the node's own.
func (fn *function) scopeAt(n ast.Node) *types.Scope {
	for n = fn.Parent(n); n != nil; n = fn.Parent(n) {
		holder := n
		switch f := n.(type) {
		case *ast.FuncDecl:
			holder = f.Type
		case *ast.FuncLit:
			holder = f.Type
		}
		if scope := fn.info.Scopes[holder]; scope != nil {
			return scope
		}
	}
	return fn.info.Scopes[fn.file.File.File]
}

// lookup returns what a name would mean if it were written just before n.
func (fn *function) lookup(name string, n ast.Node) types.Object {
	_, object := fn.scopeAt(n).LookupParent(name, n.Pos())
	return object
}

// meansTheSame reports whether every free name in e would mean the same if e were copied to just before at.
func (fn *function) meansTheSame(e, at ast.Node, except types.Object) bool {
	same := true
	freeNames(fn.info, e, func(id *ast.Ident, object types.Object) {
		same = same && (object == except || fn.lookup(id.Name, at) == object)
	})
	return same
}

// freeNames yields the unqualified names in n that are declared outside it.
func freeNames(info *types.Info, n ast.Node, yield func(*ast.Ident, types.Object)) {
	var visit func(ast.Node) bool
	visit = func(inner ast.Node) bool {
		switch inner := inner.(type) {
		case *ast.SelectorExpr:
			ast.Inspect(inner.X, visit)
			return false
		case *ast.Ident:
			object := info.Uses[inner]
			if inner == n {
				object = info.ObjectOf(inner) // a parameter's own declaration may stand for it
			}
			if object != nil && object.Parent() != nil && (inner == n || object.Pos() < n.Pos() || object.Pos() >= n.End()) {
				yield(inner, object)
			}
		}
		return true
	}
	ast.Inspect(n, visit)
}

func mentionsName(info *types.Info, n ast.Node, name string) (found bool) {
	freeNames(info, n, func(id *ast.Ident, _ types.Object) { found = found || id.Name == name })
	return found
}
