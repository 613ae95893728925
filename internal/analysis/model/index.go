package model

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/sources"
)

// An index records, for the whole package, who mentions each function and
// what is stored in each global variable and field.
type index struct {
	mentions  map[*types.Func][]mention
	walks     map[*types.Func][]mention // call is a walk whose callback the function is, or returns
	methods   map[string][]*function    // by name
	abstract  map[string]bool           // methods called through an interface
	stores    map[*types.Var][]store
	stored    []*types.Var              // the keys of stores, in source order
	switched  map[*types.Var]bool       // the bool fields that may be set to true
	kept      map[*types.Struct][]store // the structs that are put away whole
	published []string                  // the types whose methods net/rpc serves
	boxes     map[any][]store           // what is put in each box; see boxed
	contexts  []mention                 // the calls that put a value in a context
}

func newIndex() index {
	return index{
		mentions: map[*types.Func][]mention{},
		walks:    map[*types.Func][]mention{},
		methods:  map[string][]*function{},
		abstract: map[string]bool{},
		stores:   map[*types.Var][]store{},
		kept:     map[*types.Struct][]store{},
		boxes:    map[any][]store{},
		switched: map[*types.Var]bool{},
	}
}

// A mention is a use of a function's name.
type mention struct {
	fn   *function
	name ast.Expr
	call *ast.CallExpr // nil if the function is used as a value
}

// A store gives a global variable or a field a value.
type store struct {
	fn     *function
	expr   ast.Expr // nil if the value is unknown
	result int
	isZero bool // a declaration without a value, which the linker may fill
}

func (s store) value() *flow.Value { return s.fn.body().Result(s.expr, s.result) }

// mayBeStrangers reports whether the store is in a function that a stranger's text enters.
func (s store) mayBeStrangers() bool {
	return s.expr != nil && s.fn.pkg.pass.TypesInfo.Types[s.expr].Value == nil && s.fn.meetsStrangers()
}

// scan adds a declaration to the index, and lists its calls.
func (fn *function) scan() {
	pkg, info := fn.pkg, fn.pkg.pass.TypesInfo
	called := map[*ast.Ident]*ast.CallExpr{}
	for n := range ast.Preorder(fn.decl) {
		fn.nodes++
		switch n := n.(type) {
		case *ast.CallExpr:
			call := staticCall{n, pkg.known(flow.Callee(info, n))}
			called[lastName(n.Fun)] = n
			if call.object != nil || len(n.Args) > 0 && !info.Types[n.Fun].IsBuiltin() {
				fn.calls = append(fn.calls, call)
			}
			if call.op != nil && call.op.Kind == catalog.Walk && len(n.Args) > 0 {
				fn.scanWalk(n)
			}
			switch call.does.Role {
			case catalog.Keeps:
				for _, arg := range n.Args {
					fn.scanKept(arg)
				}
				if box, last := boxVar(info, n), len(n.Args)-1; box != nil && last >= 0 && mayHoldName(info.TypeOf(n.Args[last])) {
					pkg.boxes[box] = append(pkg.boxes[box], store{fn: fn, expr: n.Args[last]})
				}
			case catalog.AddsRoute, catalog.LoosensRoutes:
				pkg.routes.Add(info, n, call.does)
			case catalog.Publishes:
				pkg.published = append(pkg.published, catalog.TypeName(info.TypeOf(n.Args[len(n.Args)-1])))
			case catalog.SetsContext:
				pkg.contexts = append(pkg.contexts, mention{fn: fn, call: n})
			}
		case *ast.Ident:
			object, ok := info.Uses[n].(*types.Func)
			fn.hasFuncValue = fn.hasFuncValue || ok && called[n] == nil
			if ok && object.Pkg() == pkg.pass.Pkg {
				if object = object.Origin(); pkg.byObject[object] == nil {
					pkg.abstract[n.Name] = true
				}
				pkg.mentions[object] = append(pkg.mentions[object], mention{fn, n, called[n]})
			}
		case *ast.SelectorExpr:
			fn.seesEOF = fn.seesEOF || isEOF(info, n)
			if catalog.MayBeSourceField(n.Sel.Name) {
				field := sources.Field(info.TypeOf(n.X), n.Sel.Name)
				if fn.readsSource = fn.readsSource || field.Source != ""; field.Loosens != 0 {
					pkg.routes.Loosen(field.Loosens)
				}
			}
		case *ast.RangeStmt:
			fn.testsText = fn.testsText || flow.IsText(info.TypeOf(n.X)) || isBytes(info.TypeOf(n.X))
		case *ast.IndexExpr:
			fn.testsText = fn.testsText || flow.IsText(info.TypeOf(n.X))
		case *ast.BasicLit:
			fn.testsText = fn.testsText || n.Value == `".."`
		case *ast.AssignStmt:
			_, isLookup := n.Rhs[0].(*ast.IndexExpr)
			fn.looksUp = fn.looksUp || isLookup && len(n.Lhs) > len(n.Rhs)
			for i, target := range n.Lhs {
				fn.scanStore(storedVar(info, target), n.Rhs, i, len(n.Lhs))
				if v := storedVar(info, target); v != nil && elementOf(v.Type()) != v.Type() && len(n.Lhs) == len(n.Rhs) {
					fn.scanKept(n.Rhs[i])
				}
			}
		case *ast.SendStmt:
			fn.scanStore(storedVar(info, n.Chan), []ast.Expr{n.Value}, 0, 1)
			fn.scanKept(n.Value)
		case *ast.ValueSpec:
			for i, target := range n.Names {
				fn.scanStore(storedVar(info, target), n.Values, i, len(n.Names))
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				fn.scanStore(storedVar(info, n.X), []ast.Expr{nil}, 0, 1)
			}
		case *ast.CompositeLit:
			fn.scanLiteral(n)
		}
	}
}

// scanStore records target i of an assignment with count targets.
func (fn *function) scanStore(v *types.Var, values []ast.Expr, i, count int) {
	if v != nil && v.IsField() && v.Type() == types.Typ[types.Bool] {
		isOff := len(values) == count && values[i] != nil && fn.pkg.pass.TypesInfo.Types[values[i]].Value == constant.MakeBool(false)
		fn.pkg.switched[v] = fn.pkg.switched[v] || !isOff
	}
	if v == nil || v.IsField() && !mayHoldPath(v.Type()) && !holdsFuncs(v.Type()) {
		return
	}
	s := store{fn: fn, isZero: len(values) == 0}
	if len(values) == count {
		s.expr = values[i]
		if s.expr != nil && isCommandDir(v) {
			fn.commandDirs = append(fn.commandDirs, commandDir{s.expr, v})
		}
	} else if len(values) == 1 {
		s.expr, s.result = values[0], i
	}
	if fn.pkg.stores[v] == nil {
		fn.pkg.stored = append(fn.pkg.stored, v)
	}
	fn.pkg.stores[v] = append(fn.pkg.stores[v], s)
}

func (fn *function) scanLiteral(lit *ast.CompositeLit) {
	info := fn.pkg.pass.TypesInfo
	fields := flow.StructOf(info.TypeOf(lit))
	if fields == nil {
		return
	}
	for i, element := range lit.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element = pair.Value
		}
		fn.scanStore(literalField(info, lit, fields, i), []ast.Expr{element}, 0, 1)
	}
}

// scanKept records a struct that is put in a shared list, map, channel or store.
// If a decoder filled it, no store into its fields shows what they hold.
func (fn *function) scanKept(e ast.Expr) {
	if call, ok := e.(*ast.CallExpr); ok && fn.pkg.pass.TypesInfo.Types[call.Fun].IsBuiltin() {
		for _, element := range call.Args[1:] {
			fn.scanKept(element)
		}
		return
	}
	if fields := flow.StructOf(elementOf(fn.pkg.pass.TypesInfo.TypeOf(e))); fields != nil && fields.NumFields() > 0 && !fn.pkg.isDependency() {
		fn.pkg.kept[fields] = append(fn.pkg.kept[fields], store{fn: fn, expr: e})
	}
}

func (fn *function) scanWalk(call *ast.CallExpr) {
	callback := ast.Unparen(call.Args[len(call.Args)-1])
	if maker, ok := callback.(*ast.CallExpr); ok {
		callback = maker.Fun
	}
	if object, ok := fn.pkg.pass.TypesInfo.Uses[lastName(callback)].(*types.Func); ok {
		fn.pkg.walks[object.Origin()] = append(fn.pkg.walks[object.Origin()], mention{fn: fn, call: call})
	}
}
