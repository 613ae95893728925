package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// An index records, for the whole package, who calls each unexported function
// and what is stored in each global variable and field.
type index struct {
	callers  map[*types.Func][]occurrence // expr is the call, or nil for any other mention
	walks    map[*types.Func][]occurrence // expr is a walk whose callback the function is, or returns
	abstract map[string]bool              // methods called through an interface
	stores   map[*types.Var][]occurrence  // expr is the stored value, or nil if that is unknown

	globals map[*types.Var]Taint
	params  map[*types.Var]Taint
	parked  map[*types.Var][]Path
}

type occurrence struct {
	fn     *function
	expr   ast.Expr
	result int
}

func (o occurrence) value() *flow.Value { return o.fn.evaluator().Result(o.expr, o.result) }

func (pkg *pkgState) indexed() *index {
	if pkg.index == nil {
		pkg.index = &index{
			callers:  map[*types.Func][]occurrence{},
			walks:    map[*types.Func][]occurrence{},
			abstract: map[string]bool{},
			stores:   map[*types.Var][]occurrence{},
			globals:  map[*types.Var]Taint{},
			params:   map[*types.Var]Taint{},
			parked:   map[*types.Var][]Path{},
		}
		for _, fn := range pkg.functions {
			fn.attempt(func() { pkg.index.add(fn) })
		}
	}
	return pkg.index
}

func (x *index) add(fn *function) {
	info := fn.pkg.pass.TypesInfo
	store := func(target ast.Expr, values []ast.Expr, i, of int) {
		o := occurrence{fn: fn}
		if len(values) == of {
			o.expr = values[i]
		} else if len(values) == 1 {
			o.expr, o.result = values[0], i
		}
		if v := StoredVar(info, target); v != nil {
			x.stores[v] = append(x.stores[v], o)
		}
	}
	called := map[*ast.Ident]*ast.CallExpr{}
	ast.Inspect(fn.decl, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			name := LastName(n.Fun)
			if called[name] = n; len(flow.Operands(info, n)) == 2 && name != nil && strings.HasPrefix(name.Name, "Walk") {
				x.addWalk(fn, n)
			}
		case *ast.Ident:
			if object, ok := info.Uses[n].(*types.Func); ok && !object.Exported() {
				o := occurrence{fn: fn}
				if call := called[n]; call != nil {
					o.expr = call
				}
				x.callers[object.Origin()] = append(x.callers[object.Origin()], o)
				if fn.pkg.byObject[object.Origin()] == nil {
					x.abstract[n.Name] = true
				}
			}
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				store(target, n.Rhs, i, len(n.Lhs))
			}
		case *ast.ValueSpec:
			for i, target := range n.Names {
				store(target, n.Values, i, len(n.Names))
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				store(n.X, nil, 0, 1)
			}
		case *ast.CompositeLit:
			if fields := StructOf(info.TypeOf(n)); fields != nil {
				for i, element := range n.Elts {
					if pair, ok := element.(*ast.KeyValueExpr); ok {
						element = pair.Value
					}
					if field := literalField(info, n, fields, i); field != nil && mayHoldPath(field.Type()) {
						x.stores[field] = append(x.stores[field], occurrence{fn: fn, expr: element})
					}
				}
			}
		}
		return true
	})
}

func (x *index) addWalk(fn *function, call *ast.CallExpr) {
	info, callback := fn.pkg.pass.TypesInfo, ast.Unparen(call.Args[len(call.Args)-1])
	if maker, ok := callback.(*ast.CallExpr); ok {
		callback = maker.Fun
	}
	if op := fn.pkg.opOf(flow.Callee(info, call)); op != nil && op.Kind == catalog.Walk {
		if object, ok := info.Uses[LastName(callback)].(*types.Func); ok {
			x.walks[object.Origin()] = append(x.walks[object.Origin()], occurrence{fn: fn, expr: call})
		}
	}
}

// LastName returns the f of f, x.f or f[T], and nil for any other expression.
func LastName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return LastName(e.X)
	case *ast.IndexListExpr:
		return LastName(e.X)
	}
	return nil
}

// StoredVar returns the global variable or field that an assignment to target changes.
func StoredVar(info *types.Info, target ast.Expr) *types.Var {
	if v, ok := info.ObjectOf(LastName(target)).(*types.Var); ok && (v.IsField() || flow.IsGlobal(v)) {
		return v.Origin()
	}
	return nil
}

// globalTaint is fixed for a variable of this package that only ever holds fixed names.
func (pkg *pkgState) globalTaint(v *types.Var) Taint {
	unknown := Taint{Traits: anything}
	m, isMap := v.Type().Underlying().(*types.Map)
	if v.Pkg() != pkg.pass.Pkg || !holdsText(v.Type()) && !(isMap && holdsText(m.Elem())) {
		return unknown
	}
	x := pkg.indexed()
	t, ok := x.globals[v]
	if !ok {
		x.globals[v] = unknown
		for _, store := range x.stores[v] {
			stored := unknown
			if store.expr != nil {
				store.fn.attempt(func() { stored = store.fn.evaluator().taint(store.value()) })
			}
			if stored.varies() {
				t = unknown
			}
		}
		x.globals[v] = t
	}
	return t
}

// initializer returns the one value that a global variable of this package is given, or nil.
func (pkg *pkgState) initializer(v *types.Var) *flow.Value {
	if stores := pkg.indexed().stores[v]; len(stores) == 1 && stores[0].expr != nil && !stores[0].fn.failed {
		return stores[0].value()
	}
	return nil
}
