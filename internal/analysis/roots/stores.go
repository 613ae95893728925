package roots

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// A store is one way in which a variable gets its value.
type store struct {
	expr   ast.Expr
	result int // which of the values of expr
	how    storeKind
}

type storeKind uint8

const (
	assigned storeKind = iota
	appended           // x += expr
	filled             // expr is a call that is given the variable's address, or nil if that goes elsewhere
	walked             // the variable is a path that a walk of expr yields
	typed              // the operator types it, as with a cobra command's arguments
)

// A call is a call with what is known of its callee.
type call struct {
	*ast.CallExpr
	*callee
	operands []ast.Expr
}

// A callee is a function with what the catalog says of it.
type callee struct {
	fn         *types.Func // nil for a function value
	name       string
	op, inRoot *catalog.Op
	does       *catalog.Call // never nil
	decodes    bool          // it may fill the structs that it is given
}

// A source lists, from one walk of a package, all that is stored in each variable and all calls.
// A field is one variable for all values of its type, and a container is one with its elements.
type source struct {
	info     *types.Info
	stores   map[*types.Var][]store
	stored   []*types.Var // the keys of stores, in source order
	calls    []call
	callers  map[*types.Func][]call
	abstract map[string][]call             // the calls through interfaces, by method name
	decls    map[*types.Func]*ast.FuncDecl // those with a body, less the helpers
	helpers  map[*types.Func]bool          // what fixes wrote
	owners   map[*types.Var]*types.Func    // of parameters and results
	callees  map[*types.Func]*callee
	holders  map[ast.Expr]*types.Var // the local variable that a call's first result is assigned to
	structs  []*types.Struct
	dynamic  []*ast.CallExpr // the calls of function values
}

func readSource(info *types.Info, files []*ast.File) *source {
	s := &source{
		info: info, stores: map[*types.Var][]store{}, callers: map[*types.Func][]call{}, decls: map[*types.Func]*ast.FuncDecl{},
		helpers: map[*types.Func]bool{}, owners: map[*types.Var]*types.Func{}, callees: map[*types.Func]*callee{},
		holders: map[ast.Expr]*types.Var{}, abstract: map[string][]call{},
	}
	for _, file := range files {
		ast.PreorderStack(file, nil, s.visit)
	}
	s.passToValues()
	return s
}

func (s *source) add(v *types.Var, st store) {
	if v == nil || flow.IsError(v.Type()) {
		return
	}
	if v = v.Origin(); s.stores[v] == nil {
		s.stored = append(s.stored, v)
	}
	s.stores[v] = append(s.stores[v], st)
}

// target returns the variable that an assignment to e changes, or nil.
func (s *source) target(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := s.info.ObjectOf(e).(*types.Var)
		return v
	case *ast.SelectorExpr:
		return s.target(e.Sel)
	case *ast.IndexExpr:
		return s.target(e.X)
	case *ast.StarExpr:
		return s.target(e.X)
	}
	return nil
}

func (s *source) visit(n ast.Node, stack []ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return s.declare(n)
	case *ast.FuncLit:
		s.noteCommand(s.info.TypeOf(n))
	case *ast.StructType:
		if fields, ok := s.info.TypeOf(n).(*types.Struct); ok {
			s.structs = append(s.structs, fields)
		}
	case *ast.AssignStmt:
		for i, lhs := range n.Lhs {
			s.assign(s.target(lhs), n.Rhs, i, len(n.Lhs), n.Tok == token.ADD_ASSIGN)
			if element, ok := lhs.(*ast.IndexExpr); ok && holdsText(s.info.TypeOf(element.Index)) {
				s.add(s.target(lhs), store{expr: element.Index, how: appended})
			}
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			s.assign(s.target(name), n.Values, i, len(n.Names), false)
		}
	case *ast.RangeStmt:
		s.add(s.target(n.Key), store{expr: n.X})
		s.add(s.target(n.Value), store{expr: n.X})
	case *ast.SendStmt:
		s.add(s.target(n.Chan), store{expr: n.Value})
	case *ast.CompositeLit:
		s.fillFields(n)
	case *ast.ReturnStmt:
		s.returned(n, stack)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			s.addressTaken(n, stack)
		}
	case *ast.CallExpr:
		s.call(n)
	}
	return true
}

func (s *source) declare(decl *ast.FuncDecl) bool {
	fn, ok := s.info.Defs[decl.Name].(*types.Func)
	if !ok || decl.Body == nil {
		return false
	}
	if _, s.helpers[fn] = directive.HelperWords(decl.Doc); s.helpers[fn] {
		return false
	}
	s.decls[fn] = decl
	s.own(fn)
	s.noteCommand(fn.Type())
	return true
}

func (s *source) own(fn *types.Func) {
	for _, v := range flow.Params(fn.Signature()) {
		s.owners[v] = fn
	}
	for v := range fn.Signature().Results().Variables() {
		s.owners[v] = fn
	}
}

// noteCommand recognises func(cmd *cobra.Command, args []string).
func (s *source) noteCommand(t types.Type) {
	if sig, ok := t.(*types.Signature); ok && sig.Params().Len() == 2 && isOperatorsType(sig.Params().At(0).Type()) {
		if _, isList := sig.Params().At(1).Type().(*types.Slice); isList {
			s.add(sig.Params().At(1), store{how: typed})
		}
	}
}

func isOperatorsType(t types.Type) bool {
	named, ok := elementOf(t).(*types.Named)
	return ok && catalog.IsOperators(named.Obj())
}

// assign stores the i-th of count values.
func (s *source) assign(v *types.Var, values []ast.Expr, i, count int, appends bool) {
	if v == nil || len(values) == 0 {
		return
	}
	st := store{expr: values[0], result: i}
	if len(values) == count {
		st = store{expr: values[i]}
	}
	if appends {
		st.how = appended
	}
	if _, ok := st.expr.(*ast.CallExpr); ok && st.result == 0 && isLocal(v) && v.Name() != "_" {
		s.holders[st.expr] = v
	}
	s.add(v, st)
}

// isLocal reports whether v is declared in a function's body.
func isLocal(v *types.Var) bool { return v.Kind() == types.LocalVar }

func (s *source) fillFields(lit *ast.CompositeLit) {
	t := s.info.TypeOf(lit)
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem() // &T is left out inside a list of pointers
	}
	if t == nil {
		return
	}
	fields, ok := t.Underlying().(*types.Struct)
	for i := 0; ok && i < min(len(lit.Elts), fields.NumFields()); i++ {
		if pair, isPair := lit.Elts[i].(*ast.KeyValueExpr); isPair {
			s.add(s.target(pair.Key), store{expr: pair.Value})
		} else {
			s.add(fields.Field(i), store{expr: lit.Elts[i]})
		}
	}
}

func (s *source) returned(ret *ast.ReturnStmt, stack []ast.Node) {
	var sig *types.Signature
	for i := len(stack) - 1; i >= 0 && sig == nil; i-- {
		switch n := stack[i].(type) {
		case *ast.FuncLit:
			sig, _ = s.info.TypeOf(n).(*types.Signature)
		case *ast.FuncDecl:
			sig, _ = s.info.TypeOf(n.Name).(*types.Signature)
		}
	}
	for i := 0; sig != nil && i < sig.Results().Len(); i++ {
		if result := sig.Results().At(i); !flow.IsError(result.Type()) {
			s.assign(result, ret.Results, i, sig.Results().Len(), false)
		}
	}
}

// addressTaken notes &x, through which the call that it is passed to may store anything.
func (s *source) addressTaken(address *ast.UnaryExpr, stack []ast.Node) {
	v := s.target(address.X)
	if v == nil || structOf(v.Type()) != nil {
		return // see decodeInto
	}
	switch parent := stack[len(stack)-1].(type) {
	case *ast.CallExpr:
		s.add(v, store{expr: parent, how: filled})
	case *ast.KeyValueExpr:
		// cli.StringFlag{Destination: &x}
		if field := s.target(parent.Key); field != nil && catalog.IsOperators(field) {
			s.add(v, store{how: typed})
			break
		}
		s.add(v, store{how: filled})
	default:
		s.add(v, store{how: filled})
	}
}

func (s *source) call(e *ast.CallExpr) {
	c := s.resolve(e)
	if c.fn == nil {
		if s.info.Types[e.Fun].IsValue() {
			s.dynamic = append(s.dynamic, e)
		}
		return
	}
	s.calls, s.callers[c.fn] = append(s.calls, c), append(s.callers[c.fn], c)
	if c.isAbstract() {
		s.abstract[c.fn.Name()] = append(s.abstract[c.fn.Name()], c)
	}
	if c.decodes {
		for _, arg := range e.Args {
			s.decodeInto(s.info.TypeOf(arg), e, map[*types.Struct]bool{})
		}
	}
}

func (s *source) resolve(e *ast.CallExpr) call {
	fn := flow.Callee(s.info, e)
	known := s.callees[fn]
	if known == nil {
		known = describe(fn)
		s.callees[fn] = known
	}
	return call{e, known, flow.Operands(s.info, e)}
}

func describe(fn *types.Func) *callee {
	name := catalog.Name(fn)
	if name == "" {
		return &callee{does: new(catalog.Call)}
	}
	does := catalog.Describe(name, fn.Pkg().Path())
	return &callee{
		fn: fn, name: name, op: catalog.Lookup(name), inRoot: catalog.InRoot(name), does: does,
		decodes: does.Fills != 0 || catalog.IsOperators(fn) || catalog.ReadsContent(name),
	}
}

func (c *callee) isAbstract() bool { return index.IsAbstract(c.fn) }

// args returns the operands that go to one of the callee's [flow.Params].
func (c call) args(index int) []ast.Expr {
	if sig := c.fn.Signature(); sig.Variadic() && index == len(flow.Params(sig))-1 {
		return c.operands[min(index, len(c.operands)):]
	}
	if len(c.operands) == 0 {
		return nil
	}
	i := min(index, len(c.operands)-1) // f(g())
	return c.operands[i : i+1]
}

// maxHops bounds a chain of embedded fields, or of the variables behind a function value.
const maxHops = 4

// functionIn returns the type of the one function of the package that e can be, or nil.
// With several, what one of them does would be put down to the callers of all.
func (s *source) functionIn(e ast.Expr) *types.Signature {
	for range maxHops {
		v := s.target(e)
		if v == nil {
			break
		}
		var values []ast.Expr
		stores, callers := s.stores[v.Origin()], s.callers[s.owners[v]]
		if len(stores)+len(callers) != 1 {
			return nil
		}
		if len(stores) == 1 {
			values = []ast.Expr{stores[0].expr}
		} else if i := slices.Index(flow.Params(callers[0].fn.Signature()), v); i >= 0 {
			values = callers[0].args(i)
		}
		if len(values) != 1 || values[0] == nil {
			return nil
		}
		e = values[0]
	}
	if method, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		e = method.Sel
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.FuncLit:
		sig, _ := s.info.TypeOf(e).(*types.Signature)
		return sig
	case *ast.Ident:
		if fn, ok := s.info.Uses[e].(*types.Func); ok && s.decls[fn.Origin()] != nil {
			return fn.Origin().Signature()
		}
	}
	return nil
}

// passToValues gives their arguments to the functions that are called as values, once all stores are known.
func (s *source) passToValues() {
	for _, e := range s.dynamic {
		if sig := s.functionIn(e.Fun); sig != nil {
			s.pass(sig, e.Args)
		}
	}
	for _, c := range s.calls {
		if op := c.op; op != nil && op.Kind == catalog.Walk && len(c.Args) > 1 {
			if sig := s.functionIn(c.Args[len(c.Args)-1]); sig != nil && sig.Params().Len() > 0 {
				s.add(sig.Params().At(0), store{expr: c.Args[0], how: walked})
			}
		}
	}
}

func (s *source) pass(sig *types.Signature, args []ast.Expr) {
	for i := 0; i < len(args) && sig.Params().Len() > 0; i++ {
		s.add(sig.Params().At(min(i, sig.Params().Len()-1)), store{expr: args[i]})
	}
}

// decodeInto notes that a call fills the exported fields of a struct, at any depth.
func (s *source) decodeInto(t types.Type, by *ast.CallExpr, seen map[*types.Struct]bool) {
	fields := structOf(t)
	if fields == nil || seen[fields] || isOperatorsType(t) {
		return
	}
	seen[fields] = true
	for field := range fields.Fields() {
		switch {
		case !field.Exported():
		case holdsText(field.Type()):
			s.add(field, store{expr: by, how: filled})
		default:
			s.decodeInto(field.Type(), by, seen)
		}
	}
}
