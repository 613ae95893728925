package model

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/sources"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// sightings are what the scan of a package finds, beyond what its index does.
type sightings struct {
	walks     map[*types.Func][]mention // call is a walk whose callback the function is, or returns
	kept      map[*types.Struct][]store // the structs that are put away whole
	published []string                  // the types whose methods net/rpc serves
	boxes     map[any][]store           // what is put in each box; see boxed
	contexts  []mention                 // the calls that put a value in a context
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
	return s.expr != nil && s.fn.pkg.Info.Types[s.expr].Value == nil && s.fn.meetsStrangers()
}

// scan lists the calls of each declaration, and notes what tells the few that are worth opening.
func (pkg *pkgState) scan() {
	pkg.sightings = sightings{walks: map[*types.Func][]mention{}, kept: map[*types.Struct][]store{}, boxes: map[any][]store{}}
	var fn *function
	pkg.Scan(func(decl ast.Decl, n ast.Node) {
		if n == decl {
			fn = pkg.byDecl[decl]
		}
		fn.see(n)
	})
	for _, v := range pkg.Stored() {
		if !isCommandDir(v) {
			continue
		}
		for _, s := range pkg.storesTo(v) {
			if s.expr != nil && flow.IsText(pkg.Info.TypeOf(s.expr)) {
				s.fn.commandDirs = append(s.fn.commandDirs, commandDir{s.expr, v})
			}
		}
	}
}

func (fn *function) see(n ast.Node) {
	pkg, info := fn.pkg, fn.pkg.Info
	fn.nodes++
	switch n := n.(type) {
	case *ast.CallExpr:
		call := staticCall{n, pkg.known(flow.Callee(info, n))}
		if call.object != nil {
			fn.funcValues--
		}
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
			if box, last := boxVar(info, n), len(n.Args)-1; box != nil && last >= 0 && typekind.MayHoldName(info.TypeOf(n.Args[last])) {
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
		if _, ok := info.Uses[n].(*types.Func); ok {
			fn.funcValues++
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
		fn.testsText = fn.testsText || flow.IsText(info.TypeOf(n.X)) || typekind.IsBytes(info.TypeOf(n.X))
	case *ast.IndexExpr:
		fn.testsText = fn.testsText || flow.IsText(info.TypeOf(n.X))
	case *ast.BasicLit:
		fn.testsText = fn.testsText || n.Value == `".."`
	case *ast.AssignStmt:
		_, isLookup := n.Rhs[0].(*ast.IndexExpr)
		fn.looksUp = fn.looksUp || isLookup && len(n.Lhs) > len(n.Rhs)
		for i, target := range n.Lhs {
			if v := flow.StoredVar(info, target); v != nil && typekind.ElementOf(v.Type()) != v.Type() && len(n.Lhs) == len(n.Rhs) {
				fn.scanKept(n.Rhs[i])
			}
		}
	case *ast.SendStmt:
		fn.scanKept(n.Value)
	}
}

// mentionsOf is UsesOf, with the function that holds each use.
func (pkg *pkgState) mentionsOf(object *types.Func) []mention {
	k := pkg.known(object)
	if k.mentions == nil && k != unknownFunc {
		for _, use := range pkg.UsesOf(object) {
			k.mentions = append(k.mentions, mention{pkg.byDecl[use.Decl], use.Name, use.Call})
		}
	}
	return k.mentions
}

// storesTo is StoresTo, with the function that makes each store.
func (pkg *pkgState) storesTo(v *types.Var) []store {
	if len(pkg.StoresTo(v)) == 0 {
		return nil
	}
	known := pkg.variable(v)
	if known.stores == nil {
		for _, s := range pkg.StoresTo(v) {
			known.stores = append(known.stores, store{pkg.byDecl[s.Decl], s.Expr, s.Result, s.IsZero})
		}
	}
	return known.stores
}

// storedText lists the variables and fields whose stores may matter: those for text, file systems or functions.
func (pkg *pkgState) storedText() []*types.Var {
	return slices.DeleteFunc(slices.Clone(pkg.Stored()), func(v *types.Var) bool { return !typekind.MayHoldPath(v.Type()) && !typekind.HoldsFuncs(v.Type()) })
}

// mayBeSet reports whether the package may set a bool field to true.
func (pkg *pkgState) mayBeSet(field *types.Var) bool {
	return slices.ContainsFunc(pkg.StoresTo(field), func(s index.Store) bool { return pkg.Info.Types[s.Expr].Value != constant.MakeBool(false) })
}

// scanKept records a struct that is put in a shared list, map, channel or store.
// If a decoder filled it, no store into its fields shows what they hold.
func (fn *function) scanKept(e ast.Expr) {
	if call, ok := e.(*ast.CallExpr); ok && fn.pkg.Info.Types[call.Fun].IsBuiltin() {
		for _, element := range call.Args[1:] {
			fn.scanKept(element)
		}
		return
	}
	if fields := flow.StructOf(typekind.ElementOf(fn.pkg.Info.TypeOf(e))); fields != nil && fields.NumFields() > 0 && !fn.pkg.IsDependency() {
		fn.pkg.kept[fields] = append(fn.pkg.kept[fields], store{fn: fn, expr: e})
	}
}

func (fn *function) scanWalk(call *ast.CallExpr) {
	callback := ast.Unparen(call.Args[len(call.Args)-1])
	if maker, ok := callback.(*ast.CallExpr); ok {
		callback = maker.Fun
	}
	if object, ok := fn.pkg.Info.Uses[flow.LastName(callback)].(*types.Func); ok {
		fn.pkg.walks[object.Origin()] = append(fn.pkg.walks[object.Origin()], mention{fn: fn, call: call})
	}
}
