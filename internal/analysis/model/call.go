package model

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A boundCall is a call of a summarised function, with its operands.
type boundCall struct {
	callee
	ev       *evaluator
	call     *ast.CallExpr
	sig      *types.Signature
	first    int // the summary's index of the first operand
	count    int // of parameters
	operands []ast.Expr
}

// callTo binds a call to its callee's summary. It returns nil if there is none.
func (ev *evaluator) callTo(call *ast.CallExpr) *boundCall {
	c := &boundCall{ev: ev, call: call, operands: flow.Operands(ev.Info, call)}
	if object := flow.Callee(ev.Info, call); object != nil {
		var ok bool
		if c.callee, ok = ev.fn.pkg.callee(object); !ok {
			return nil
		}
		c.sig = object.Signature()
	} else if lit := ev.literalOf(call.Fun); lit != nil {
		c.local, c.first, c.sig = ev.fn.routine(lit), ev.FirstParam(lit), ev.Signature(lit)
	}
	if c.sig == nil {
		return nil
	}
	c.count = len(flow.Params(c.sig))
	if len(c.operands) != c.count && !(c.sig.Variadic() && len(c.operands) >= c.count-1) {
		return nil // f(g()), or ill-typed
	}
	return c
}

// literalOf returns the one function literal that fun can be, or nil.
func (ev *evaluator) literalOf(fun ast.Expr) (lit *ast.FuncLit) {
	if ev.Info.Types[fun].IsType() || ev.Info.Types[fun].IsBuiltin() {
		return nil
	}
	for _, leaf := range ev.Value(fun).Leaves() {
		if leaf.Kind == flow.Const {
			continue // declared first, so that it can call itself
		}
		if leaf.Kind != flow.Closure || lit != nil {
			return nil
		}
		lit = leaf.Expr.(*ast.FuncLit)
	}
	return lit
}

func (c *boundCall) binds(param int) bool { return c.first <= param && param < c.first+c.count }

// isLiteral reports whether the callee shares the caller's parameters.
func (c *boundCall) isLiteral() bool { return c.local != nil && c.local.node != c.local.fn.decl }

// args returns the operands given for a parameter: any number for a variadic one.
func (c *boundCall) args(param int) []ast.Expr {
	switch i := param - c.first; {
	case !c.binds(param):
		return nil
	case c.sig.Variadic() && i == c.count-1:
		return c.operands[i:]
	default:
		return c.operands[i : i+1]
	}
}

func (c *boundCall) argTaint(param int) (t Taint) {
	for _, arg := range c.args(param) {
		t = t.plus(c.ev.taint(c.ev.Value(arg)))
	}
	return t
}

// substitute restates a taint of the callee in the caller's terms.
func (c *boundCall) substitute(t Taint) Taint {
	out := Taint{Traits: t.Traits}
	for param := range (t.Params | t.Raw).all {
		bit := paramBit(param)
		arg := Taint{Traits: anything}
		if c.binds(param) {
			arg = c.argTaint(param)
		} else if c.isLiteral() {
			arg = Taint{Params: bit, Raw: bit}
		}
		if t.Params&bit == 0 {
			arg = arg.opaque()
		}
		if t.Raw&bit == 0 {
			arg = arg.tamed()
		}
		out = out.plus(arg)
	}
	return out
}

func (c *boundCall) result(v *flow.Value) []Path {
	var paths []Path
	for _, r := range c.results() {
		if r.Index != v.Index {
			continue
		}
		for _, p := range r.Paths {
			if p.Head.Kind != parameter || !c.binds(p.Head.Param) {
				paths = append(paths, c.withOwnHead(p, spell(v)))
			}
			for _, arg := range c.headArgs(p) {
				paths = append(paths, c.withHead(p, arg)...)
			}
		}
	}
	return paths
}

func (c *boundCall) headArgs(p Path) []ast.Expr {
	if p.Head.Kind != parameter {
		return nil
	}
	return c.args(p.Head.Param)
}

// withOwnHead restates a path of the callee whose head the caller does not supply.
func (c *boundCall) withOwnHead(p Path, text string) Path {
	head := p.Head
	head.Taint = c.substitute(head.Taint)
	var base *Anchor
	switch {
	case head.Inexact:
	case head.Kind == global:
		base = &Anchor{Pkg: head.Pkg, PkgName: head.PkgName, Named: head.Named, Var: head.Var, Fields: head.Fields, At: c.call}
	case head.Kind == constant && head.Text != "":
		base = &Anchor{Const: head.Text, At: c.call}
	}
	if head.Kind == parameter && c.isLiteral() {
		base = c.capturedAnchor(head)
	} else if head.Kind == parameter {
		head = Origin{Text: head.Text, IsRoot: head.IsRoot, Taint: head.Taint}
	} else if head.Kind == computed && len(p.Steps) == 0 && !head.IsRoot {
		head.Text = text
	}
	return c.replay(Path{Head: head, In: p.In}, p.Steps, base)
}

// capturedAnchor spells a root that a literal takes from the function around it.
func (c *boundCall) capturedAnchor(head Origin) *Anchor {
	v := c.ev.Params[head.Param]
	for _, use := range c.ev.Uses(v) {
		if flow.Contains(c.local.node, use) && !head.Inexact && len(c.ev.Defs(v)) == 1 {
			return &Anchor{Expr: use, Fields: head.Fields, At: c.call}
		}
	}
	return nil
}

// withHead restates a path of the callee whose head is arg, or a field of it.
func (c *boundCall) withHead(p Path, arg ast.Expr) []Path {
	heads := c.ev.paths(c.ev.Value(arg))
	if p.Head.Fields != "" {
		heads = c.ev.fieldPaths(arg, p.Head)
	}
	var base *Anchor
	if !p.Head.Inexact || c.sig.Variadic() && p.Head.Fields == "" && flow.IsText(c.ev.Info.TypeOf(arg)) {
		base = &Anchor{Expr: arg, Fields: p.Head.Fields, At: c.call}
	}
	return mapPaths(heads, func(head Path) Path {
		if p.Head.Taint.Raw == 0 {
			head = head.mapTaints(Taint.tamed)
		}
		head.In = p.In + head.In
		head.Head.Inexact = head.Head.Inexact || base == nil
		return c.replay(head, p.Steps, base)
	})
}

// fieldPaths evaluates the chain of fields that head names, starting from holder.
func (ev *evaluator) fieldPaths(holder ast.Expr, head Origin) []Path {
	names := strings.Split(head.Fields[1:], ".")
	var paths []Path
	t := ev.Info.TypeOf(holder)
	for i, name := range names {
		field := fieldNamed(t, name)
		if i == 0 && field != nil {
			paths = ev.paths(ev.FieldValue(holder, field))
		} else if i == 0 {
			paths = fieldOf(ev.paths(ev.Value(holder)), name, nil)
		} else {
			paths = fieldOf(paths, name, field)
		}
		if t = nil; field != nil {
			t = field.Type()
		}
	}
	return mapPaths(paths, func(p Path) Path {
		if p.Head.Kind == computed && len(p.Steps) == 0 && p.Head.IsRoot {
			p.Head.Text = spell(ev.Value(holder)) + head.Fields
		}
		return p
	})
}

// fieldNamed finds a field, embedded or not, whichever package declares it.
func fieldNamed(t types.Type, name string) *types.Var {
	fields := StructOf(t)
	if fields == nil || fields.NumFields() == 0 {
		return nil
	}
	object, _, _ := types.LookupFieldOrMethod(t, true, fields.Field(0).Pkg(), name)
	if field, ok := object.(*types.Var); ok {
		return field.Origin()
	}
	return nil
}

// replay takes the callee's steps from p.
func (c *boundCall) replay(p Path, steps []Step, base *Anchor) Path {
	for i, s := range steps {
		if s.Op == Optional && c.ev.fn.testsContainment() {
			continue
		}
		if args := c.args(s.Param - 1); len(args) == 1 {
			given := c.ev.adding(s.Op, c.ev.Value(args[0]))
			s.Const, s.Text, s.Param = given.Const, given.Text, given.Param
		} else if c.binds(s.Param-1) || !c.isLiteral() {
			s.Param = 0
		}
		if s.Param == 0 && !s.Const {
			for param := range s.Taint.Params.all {
				args := c.args(param)
				if i := slices.IndexFunc(args, func(arg ast.Expr) bool { return c.ev.taint(c.ev.Value(arg)).varies() }); i >= 0 {
					s.Text = spell(c.ev.Value(args[i]))
					break
				}
			}
		}
		s.Taint, s.at = c.substitute(s.Taint), c.call
		if i == 0 {
			s.base = base
		}
		if s.Guard == uncompared && c.ev.isCompared(c.call) {
			s.Guard = verified
		}
		p = p.then(s)
	}
	return p
}
