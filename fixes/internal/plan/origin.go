package plan

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// An origin says what a path is made of, wherever it can be seen being made.
type origin struct {
	roots    []any      // a *types.Var, or the text of a constant
	heads    []any      // those of the roots that names are joined to
	names    []ast.Expr // the variable parts
	foreign  []value    // the results in which another package has joined more
	boundary string     // how the source spells the directory of the last of them
	// temporary means that it is the name of an open file, and resolved that it holds a link's target.
	temporary, resolved bool
	passesThrough       bool       // on some branch it is not built at all
	ascends             bool       // its root moves up, one parent at a time
	fixed               []ast.Expr // the constant parts
	lastName            ast.Expr   // its last element, if that varies
}

// maxOrigin bounds one search. An origin only groups and describes, so it may be partial.
const maxOrigin = 200

// originOf looks no further than a parameter.
func (p *Planner) originOf(e ast.Expr) origin {
	o := originSearch{Planner: p, seen: map[source]bool{}}
	o.visit(valueOf(e), whole)
	return o.origin
}

// originOfResult is originOf for all that a function returns.
func (p *Planner) originOfResult(result *types.Var) origin {
	o := originSearch{Planner: p, seen: map[source]bool{}}
	o.stores(result, whole)
	return o.origin
}

// originFromCallers looks through parameters to the package's own calls.
func (p *Planner) originFromCallers(e ast.Expr) origin {
	o := originSearch{Planner: p, seen: map[source]bool{}, callers: true}
	o.visit(valueOf(e), whole)
	return o.origin
}

// hasNames reports whether a variable name is joined, here or by another package.
func (o origin) hasNames() bool { return len(o.names)+len(o.foreign) > 0 }

func (o origin) sharesRoot(other origin) bool {
	return slices.ContainsFunc(o.roots, func(root any) bool { return slices.Contains(other.roots, root) })
}

type originSearch struct {
	*Planner
	origin
	seen    map[source]bool
	callers bool
}

func (o *originSearch) visit(v value, r role) {
	key := source{value: v}
	if o.placeOf(v.expr) != nil {
		key.role = r // a root may be the whole path on another branch
	}
	if o.seen[key] || len(o.seen) > maxOrigin {
		return
	}
	o.seen[key] = true
	if l := o.listOf(v); l != nil && !l.fixed && r == whole {
		for _, item := range l.items {
			o.visit(item, r)
		}
		return
	}
	switch s := o.shapeOf(v); s.kind {
	case variable:
		o.variable(v.expr, s.place, r)
	case joined:
		o.build(s.parts)
	case concatenated:
		var parts []ast.Expr
		for _, piece := range s.pieces {
			if piece.Expr != nil {
				parts = append(parts, piece.Expr)
			}
		}
		if s.subject == nil {
			o.roots, o.origin.names = append(o.roots, s.pieces[0].Text), append(o.origin.names, parts...)
			o.setBoundary(s.pieces[0].Text)
		} else if l, ok := o.layoutOf(s.pieces); ok && (!l.glued || r == whole) {
			o.build(parts)
		} else {
			o.visit(valueOf(s.subject), r)
		}
	case returned:
		if r == whole || !o.takesAbsolute(s.call) {
			o.returned(s, r)
		}
	case confined:
		if call := v.expr.(*ast.CallExpr); s.subject == nil || s.method == "Join" || s.method == "Extend" {
			o.build(flow.Operands(o.Info, call))
		} else {
			o.visit(valueOf(s.subject), r)
		}
	case opaque:
		o.passesThrough = o.passesThrough || r == whole && !o.isConstant(v.expr)
		if o.leaf(v.expr); o.isBuiltElsewhere(v) {
			o.origin.foreign = append(o.origin.foreign, v)
		}
	default:
		o.ascends = o.ascends || s.method == "Dir" && slices.Contains(o.heads, any(o.placeOf(s.subject))) && o.repeats(v.expr)
		o.visit(valueOf(s.subject), r)
	}
}

// repeats reports whether e stands in a loop, or is an argument with which its function calls itself.
func (p *Planner) repeats(e ast.Expr) bool {
	call, isArgument := p.Parent(e).(*ast.CallExpr)
	return p.At(e.Pos()).InLoop(e) || isArgument && p.bodyOf(call) == p.DeclAt(e.Pos())
}

func (o *originSearch) returned(helper shape, r role) {
	passed := o.passedArguments(helper)
	if !slices.ContainsFunc(passed, passedArgument.isAll) {
		o.stores(helper.place, r)
		r = head
	}
	for _, a := range passed {
		o.visit(valueOf(a.arg), r)
	}
}

func (o *originSearch) build(parts []ast.Expr) {
	var spelled []string
	last := 1
	if end := parts[len(parts)-1]; len(o.origin.names)+len(o.fixed) == 0 && !o.isConstant(end) {
		o.lastName = end
	}
	for i, part := range parts {
		text, isConst := o.constant(part)
		if !isConst {
			text = types.ExprString(part)
		}
		if i > 0 && isConst {
			o.fixed = append(o.fixed, part)
		}
		if spelled = append(spelled, text); i > 0 && !isConst {
			o.origin.names, last = append(o.origin.names, part), i
			o.resolved = o.resolved || o.isLinkTarget(part)
		}
	}
	if !o.areConstant(parts[1:]) {
		defer o.setBoundary(strings.Join(spelled[:last], "/"))
	}
	o.visit(valueOf(parts[0]), head)
}

func (o *originSearch) setBoundary(text string) { o.boundary = text }

func (o *originSearch) isLinkTarget(e ast.Expr) bool {
	return slices.ContainsFunc(o.At(e.Pos()).Value(e).Leaves(), func(v *flow.Value) bool { return isReadlink(v.Func) })
}

func isReadlink(fn *types.Func) bool {
	return catalog.Name(fn) == "os.Readlink" || catalog.SupportCall(fn) == ".Readlink"
}

func (o *originSearch) variable(e ast.Expr, v *types.Var, r role) {
	if r == head {
		o.heads = append(o.heads, v)
	}
	if v.IsField() {
		if o.roots = append(o.roots, v); r == whole && v.Pkg() == o.Pass.Pkg {
			o.stores(v, r)
		}
		return
	}
	for _, d := range o.At(e.Pos()).Reaching(e) {
		if d.Rhs != nil {
			o.visit(value{ast.Unparen(d.Rhs), d.Index}, r)
		} else if v.Kind() == types.ParamVar {
			o.parameter(v, r)
		}
	}
}

func (o *originSearch) parameter(v *types.Var, r role) {
	o.roots, o.passesThrough = append(o.roots, v), o.passesThrough || r == whole
	fn, i := o.ownerOf(v)
	for _, walk := range o.walksCalling(fn) {
		o.origin.names = append(o.origin.names, walk)
		o.visit(valueOf(walk.Args[0]), head)
		o.setBoundary(types.ExprString(walk.Args[0]))
	}
	if o.callers {
		for _, call := range o.callsOf(fn) {
			if operands := flow.Operands(o.Info, call); i < len(operands) && !o.takesResults(call) {
				o.visit(valueOf(operands[i]), r)
			}
		}
	}
}

func (o *originSearch) stores(v *types.Var, r role) {
	for _, stored := range o.valuesOf(v) {
		o.visit(stored, r)
	}
}

func (o *originSearch) leaf(e ast.Expr) {
	if text, ok := o.constant(e); ok && text != "" {
		o.roots = append(o.roots, text)
	} else if call, ok := e.(*ast.CallExpr); ok {
		o.temporary = o.temporary || o.calleeName(call) == "os.File.Name"
	} else if id, ok := e.(*ast.Ident); ok && o.Info.Uses[id] != nil {
		o.roots = append(o.roots, o.Info.Uses[id])
	}
}
