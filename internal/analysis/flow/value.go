package flow

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
)

// A Kind says how a Value is computed.
type Kind uint8

const (
	Unknown   Kind = iota
	Const          // Const; nil for the zero value of any type
	Param          // Func.Params[Index]
	Global         // Var
	Field          // field Name of Args[0]
	Element        // an element of Args[0]
	Key            // a key of the map Args[0]
	Slice          // a part of the string or slice Args[0]
	Call           // result Index of Call on the operands Args
	Binary         // Args joined by Op, left to right
	Composite      // a literal or an append; Args are the elements
	Closure        // the function literal Expr
	Found          // whether the map Args[0] has the key Args[1]
	Choice         // any one of Args: a variable, or an expression that only wraps another
)

// A Value is an expression with its variables traced to their assignments.
// Loops make the graph cyclic, and every cycle passes through a Choice.
type Value struct {
	Kind  Kind
	Expr  ast.Expr // nil if the value is not written anywhere
	Type  types.Type
	Args  []*Value
	Const constant.Value
	Var   *types.Var // for Param, Global and Field
	Name  string     // for Field
	Index int
	Op    token.Token
	Call  *ast.CallExpr
	Func  *types.Func // what Call names, if it is a function or method

	def *Def
	ret *ast.ReturnStmt // the bare return that gives the result Var
	id  ID
}

// MaxNesting bounds the chain of assignments and operations behind one value.
const MaxNesting = 50_000

// A LimitError is the panic value for code beyond a stated limit.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// StringConst returns the value of a constant string expression.
func StringConst(info *types.Info, e ast.Expr) (string, bool) {
	if c := info.Types[e].Value; c != nil && c.Kind() == constant.String {
		return constant.StringVal(c), true
	}
	return "", false
}

// Text returns the value of a constant string.
func (v *Value) Text() (string, bool) {
	if v = v.Plain(); v.Kind == Const && v.Const != nil && v.Const.Kind() == constant.String {
		return constant.StringVal(v.Const), true
	}
	return "", false
}

// Plain looks through variables and wrappers that have a single value.
func (v *Value) Plain() *Value {
	for steps := 0; v.Kind == Choice && len(v.Args) == 1 && steps < MaxNesting; steps++ {
		v = v.Args[0]
	}
	return v
}

// Leaves returns the values that v can be, looking through every Choice.
func (v *Value) Leaves() []*Value {
	if v = v.Plain(); v.Kind != Choice {
		return []*Value{v}
	}
	var leaves []*Value
	Walk(v, map[*Value]bool{}, func(v *Value) bool {
		if v.Kind != Choice {
			leaves = append(leaves, v)
		}
		return v.Kind == Choice
	})
	return leaves
}

// HasMoreLeaves reports whether [Value.Leaves] would return more than limit values, without finding them all.
func (v *Value) HasMoreLeaves(limit int) bool {
	seen := map[*Value]bool{v: true}
	for queue := []*Value{v}; len(queue) > 0 && limit >= 0; queue = queue[1:] {
		if queue[0].Kind != Choice {
			limit--
			continue
		}
		for _, arg := range queue[0].Args {
			if !seen[arg] {
				seen[arg], queue = true, append(queue, arg)
			}
		}
	}
	return limit < 0
}

// Defs returns the definition behind each argument of a variable's use, or nil if some stand for many.
func (v *Value) Defs() (defs []*Def) {
	for _, arg := range v.Args {
		if arg.def == nil || arg.def.kind == defMerge {
			return nil
		}
		defs = append(defs, arg.def)
	}
	return defs
}

// Walk visits v and, where visit returns true, its arguments. It skips and extends seen.
func Walk(v *Value, seen map[*Value]bool, visit func(*Value) bool) {
	if !seen[v] {
		seen[v] = true
		if visit(v) {
			for _, arg := range v.Args {
				Walk(arg, seen, visit)
			}
		}
	}
}

// Value returns the value of an expression of the declaration.
func (f *Func) Value(e ast.Expr) *Value {
	if v := f.values[e]; v != nil {
		return v
	}
	f.nesting++
	defer func() { f.nesting-- }()
	if f.nesting > MaxNesting {
		panic(LimitError(fmt.Sprintf("a value depends on a chain of more than %d steps", MaxNesting)))
	}
	v := &Value{Expr: e, Type: f.Info.TypeOf(e)}
	f.values[e] = v
	if c := f.Info.Types[e].Value; c != nil {
		v.Kind, v.Const = Const, c
	} else {
		f.fill(v, e)
	}
	return v
}

// derive sets the kind first: a loop can lead back to v while its arguments are built.
func (f *Func) derive(v *Value, kind Kind, args ...ast.Expr) {
	v.Kind = kind
	values := make([]*Value, len(args))
	for i, arg := range args {
		values[i] = f.Value(arg)
	}
	v.Args = values
}

func (f *Func) fill(v *Value, e ast.Expr) {
	switch e := e.(type) {
	case *ast.Ident:
		f.fillName(v, e)
	case *ast.SelectorExpr:
		if sel := f.Info.Selections[e]; sel == nil {
			f.fillName(v, e.Sel)
		} else if field, ok := sel.Obj().(*types.Var); ok {
			f.fillField(v, e.X, field.Origin())
		}
	case *ast.ParenExpr:
		f.derive(v, Choice, e.X)
	case *ast.StarExpr:
		f.derive(v, Choice, e.X)
	case *ast.TypeAssertExpr:
		f.derive(v, Choice, e.X)
	case *ast.UnaryExpr:
		switch e.Op {
		case token.AND:
			f.derive(v, Choice, e.X)
		case token.ARROW:
			f.derive(v, Element, e.X)
		}
	case *ast.IndexExpr:
		f.derive(v, Element, e.X, e.Index)
	case *ast.SliceExpr:
		f.derive(v, Slice, e.X)
	case *ast.BinaryExpr:
		v.Op = e.Op
		f.derive(v, Binary, Terms(f.Info, e)...)
	case *ast.CompositeLit:
		var elements []ast.Expr
		for _, element := range e.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				element = pair.Value
			}
			elements = append(elements, element)
		}
		f.derive(v, Composite, elements...)
	case *ast.FuncLit:
		v.Kind = Closure
	case *ast.CallExpr:
		f.fillCall(v, e)
	}
}

// Terms returns the operands of a chain of one operator, keeping a constant part whole.
func Terms(info *types.Info, e *ast.BinaryExpr) []ast.Expr {
	if left, ok := e.X.(*ast.BinaryExpr); ok && left.Op == e.Op && info.Types[left].Value == nil {
		return append(Terms(info, left), e.Y)
	}
	return []ast.Expr{e.X, e.Y}
}

func (f *Func) fillName(v *Value, id *ast.Ident) {
	switch obj := f.Info.ObjectOf(id).(type) {
	case *types.Nil:
		v.Kind = Const
	case *types.Var:
		if IsGlobal(obj) {
			v.Kind, v.Var = Global, obj
		} else {
			f.fillSlot(v, slot{v: obj}, id)
		}
	}
}

func (f *Func) fillSlot(v *Value, s slot, at ast.Node) {
	v.Kind = Choice
	var args []*Value
	for _, d := range f.reaching(s, at) {
		arg := f.defValue(d)
		for name := range strings.SplitSeq(s.fields[len(d.slot.fields):], ".") {
			if name != "" {
				arg = &Value{Kind: Field, Expr: v.Expr, Name: name, Args: []*Value{arg}}
			}
		}
		if arg.Kind == Field {
			arg.Var, arg.Type = v.Var, v.Type
		}
		args = append(args, arg)
	}
	if v.Args = args; len(args) == 0 {
		v.Kind = Unknown
	}
}

func (f *Func) fillField(v *Value, holder ast.Expr, field *types.Var) {
	v.Var, v.Name = field, field.Name()
	if s, ok := f.slotOf(holder); ok {
		if s.fields += "." + field.Name(); len(f.defs[s]) > 0 {
			f.fillSlot(v, s, holder)
			return
		}
	}
	f.derive(v, Field, holder)
}

// FieldValue returns the value that a field of holder has where holder is evaluated.
func (f *Func) FieldValue(holder ast.Expr, field *types.Var) *Value {
	if address, ok := ast.Unparen(holder).(*ast.UnaryExpr); ok && address.Op == token.AND {
		holder = address.X
	}
	v := &Value{Type: field.Type()}
	f.fillField(v, holder, field)
	return v
}

// Variable returns the local variable that v is a use of, by its name or by a bare return, or nil.
func (f *Func) Variable(v *Value) *types.Var {
	if v.ret != nil {
		return v.Var
	}
	if name, ok := v.Expr.(*ast.Ident); ok {
		return f.Local(name)
	}
	return nil
}

// AssignedField is [Func.FieldValue] for a use of a [Func.Variable], if the declaration assigns that field.
func (f *Func) AssignedField(use *Value, field *types.Var) *Value {
	if use.ret == nil {
		return f.FieldValue(use.Expr, field)
	}
	v := &Value{Type: field.Type(), Var: field, Name: field.Name()}
	f.fillSlot(v, slot{v: use.Var, fields: "." + field.Name()}, use.ret)
	return v
}

func (f *Func) fillCall(v *Value, call *ast.CallExpr) {
	fun := f.Info.Types[call.Fun]
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	switch {
	case fun.IsType() && len(call.Args) == 1:
		f.derive(v, Choice, call.Args[0])
	case fun.IsBuiltin() && name != nil && name.Name == "append":
		f.derive(v, Composite, call.Args...)
	case fun.IsBuiltin() && name != nil && name.Name == "make":
		v.Kind = Const
	default:
		v.Call, v.Func = call, Callee(f.Info, call)
		if results, ok := v.Type.(*types.Tuple); ok && results.Len() > 0 {
			v.Type = results.At(0).Type()
		}
		f.derive(v, Call, Operands(f.Info, call)...)
	}
}

// Result returns one of the values of a call or a comma-ok expression.
func (f *Func) Result(e ast.Expr, index int) *Value {
	if index == 0 {
		return f.Value(e)
	}
	v := &Value{Index: index}
	if results, ok := f.Info.TypeOf(e).(*types.Tuple); ok && index < results.Len() {
		v.Type = results.At(index).Type()
	}
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		v.Expr, v.Call, v.Func = call, call, Callee(f.Info, call)
		f.derive(v, Call, Operands(f.Info, call)...)
	} else if lookup, ok := ast.Unparen(e).(*ast.IndexExpr); ok {
		f.derive(v, Found, lookup.X, lookup.Index)
	}
	return v
}

// Returned returns the value that a return statement gives to one result.
func (f *Func) Returned(ret *ast.ReturnStmt, index int) *Value {
	sig := f.Signature(f.Enclosing(ret))
	switch {
	case sig == nil || index >= sig.Results().Len():
	case len(ret.Results) == sig.Results().Len():
		return f.Value(ret.Results[index])
	case len(ret.Results) == 1:
		return f.Result(ret.Results[0], index)
	case len(ret.Results) == 0:
		result := sig.Results().At(index)
		v := &Value{Type: result.Type(), ret: ret}
		f.fillSlot(v, slot{v: result}, ret)
		v.Var = result
		return v
	}
	return &Value{}
}

func (f *Func) defValue(d *Def) *Value {
	if d.value != nil {
		return d.value
	}
	d.value = &Value{Kind: Choice, def: d}
	v := &Value{Expr: d.Lhs, Type: d.slot.v.Type()}
	if d.Lhs != nil {
		v.Type = f.Info.TypeOf(d.Lhs)
	}
	switch d.kind {
	case defAssign, defStore:
		v = f.Result(d.Rhs, d.Index)
	case defUpdate:
		v.Op = d.Node.(*ast.AssignStmt).Tok - token.ADD_ASSIGN + token.ADD
		f.derive(v, Binary, d.Lhs, d.Rhs)
	case defParam:
		v.Kind, v.Var, v.Index = Param, d.slot.v, d.Index
	case defZero:
		v.Kind = Const
	case defPool, defMerge:
		v = &Value{Kind: Choice}
		for _, member := range d.members {
			v.Args = append(v.Args, f.defValue(member))
		}
	case defKey:
		kind := Element
		if t := f.Info.TypeOf(d.Rhs); t != nil {
			if _, ok := t.Underlying().(*types.Map); ok {
				kind = Key
			}
		}
		f.derive(v, kind, d.Rhs)
	case defElement:
		f.derive(v, Element, d.Rhs)
	}
	d.value.Args = []*Value{v}
	return d.value
}
