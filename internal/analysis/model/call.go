package model

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A boundCall is a call of a summarised function, with its operands.
// It restates the summary in the caller's terms.
type boundCall struct {
	summarised
	caller   *body
	call     *ast.CallExpr
	sig      *types.Signature
	first    int // the summary's index of the first operand
	count    int // of parameters
	operands []ast.Expr

	// refines applies to the operands what conditions have proved. Proofs
	// rest on values, so it is off while a value is being evaluated.
	refines bool
	asName  bool // the operands are names, as for an archive entry
}

func (b *body) bind(call *ast.CallExpr, s summarised, sig *types.Signature, operands []ast.Expr) *boundCall {
	if sig == nil {
		return nil
	}
	c := &boundCall{summarised: s, caller: b, call: call, sig: sig, count: len(flow.Params(sig)), operands: operands}
	if s.local != nil {
		c.first = s.local.firstParam()
	}
	if len(operands) != c.count && !(sig.Variadic() && len(operands) >= c.count-1) {
		return nil // f(g()), or ill-typed
	}
	return c
}

func (c *boundCall) binds(param int) bool { return c.first <= param && param < c.first+c.count }

// isLiteral reports whether the callee shares the caller's parameters.
func (c *boundCall) isLiteral() bool { return c.local != nil && c.local.isLiteral() }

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

func (c *boundCall) paths(v *flow.Value) []path {
	if c.refines {
		return c.caller.prover.refinedAs(v, c.call, c.asName)
	}
	return c.caller.eval.paths(v)
}

func (c *boundCall) argTaint(param int) (t taint) {
	for _, arg := range c.args(param) {
		t = t.Plus(symbolic.TaintOf(c.paths(c.caller.Value(arg))))
	}
	return t
}

// memberTaint is argTaint for a chain of fields of a struct, or for all if member is empty.
func (c *boundCall) memberTaint(param int, member string) taint {
	if args := c.args(param); member != "" && len(args) == 1 {
		_, paths := c.held(args[0], member)
		return symbolic.TaintOf(paths)
	}
	return c.argTaint(param)
}

// substitute restates a taint of the callee.
func (c *boundCall) substitute(t taint) taint {
	if t.Source != nil && !t.Source.At.IsValid() {
		source := *t.Source // it is in another package, so the call stands for it
		source.At = spanOf(c.call)
		t.Source = &source
	}
	return t.Given(func(param int) taint {
		switch {
		case c.binds(param):
			return c.memberTaint(param, t.Member)
		case c.isLiteral():
			return symbolic.OfParam(param)
		}
		return symbolic.Anything()
	})
}

// result restates the paths of the result that v is.
func (c *boundCall) result(v *flow.Value) (paths []path) {
	for _, r := range c.results() {
		if r.Index == v.Index {
			paths = append(paths, c.restated(r.Paths, Spell(v.Expr))...)
		}
	}
	return paths
}

// restated puts paths of the callee in the caller's terms. text spells one of which nothing is known.
func (c *boundCall) restated(own []path, text string) (paths []path) {
	for _, p := range own {
		if !c.suppliesHead(p) {
			paths = append(paths, c.withOwnHead(p, text))
		}
		for _, arg := range c.headArgs(p) {
			paths = append(paths, c.withHead(p, arg)...)
		}
	}
	return paths
}

func (c *boundCall) suppliesHead(p path) bool {
	return p.Head.Kind == symbolic.Parameter && c.binds(p.Head.Param)
}

func (c *boundCall) headArgs(p path) []ast.Expr {
	if !c.suppliesHead(p) {
		return nil
	}
	return c.args(p.Head.Param)
}

// withOwnHead restates a path of the callee whose head the caller does not supply.
func (c *boundCall) withOwnHead(p path, text string) path {
	head := p.Head
	head.Taint = c.substitute(head.Taint)
	if head.Kind == symbolic.Parameter && !c.isLiteral() {
		head = symbolic.Origin{Text: head.Text, IsRoot: head.IsRoot, Tree: head.Tree, Taint: head.Taint}
	} else if head.Kind == symbolic.Computed && len(p.Steps) == 0 && !head.IsRoot {
		head.Text = text
	}
	return c.replay(path{Head: head, In: p.In}, p.Steps)
}

// withHead restates a path of the callee whose head is arg, or a field of it.
func (c *boundCall) withHead(p path, arg ast.Expr) []path {
	closed := p.Head.Taint.ClosedWays() // by the callee's own checks
	_, heads := c.held(arg, p.Head.Fields)
	return symbolic.Map(heads, func(head path) path {
		switch {
		case p.Head.TakenAsClean && !head.IsClean() && !isParam(head):
			head = head.Closed(closed &^ symbolic.Climbing)
		case closed != 0:
			head.Head.TakenAsClean = head.Head.TakenAsClean || p.Head.TakenAsClean && isParam(head)
			head = head.Closed(closed)
		}
		if p.Head.Tree != symbolic.AnyonesTree {
			head.Head.Tree, head.Head.IsRoot = p.Head.Tree, true
		}
		head.In, head.Head.IsFenced = p.In+head.In, head.Head.IsFenced || p.Head.IsFenced
		head.Head.Inexact = head.Head.Inexact || p.Head.Inexact && !flow.IsText(c.caller.Info.TypeOf(arg))
		return c.replay(head, p.Steps)
	})
}

// held evaluates a chain of fields of an operand. It also returns the value of the first, or else of the operand.
func (c *boundCall) held(operand ast.Expr, fields string) (*flow.Value, []path) {
	b := c.caller
	v, t := b.Value(operand), b.Info.TypeOf(operand)
	if fields == "" && typekind.IsFile(t) {
		return v, b.eval.openedWith(v)
	} else if fields == "" {
		return v, c.paths(v)
	}
	var paths []path
	for i, name := range strings.Split(fields[1:], ".") {
		field := typekind.FieldNamed(t, name)
		switch {
		case i == 0 && field != nil:
			v = b.FieldValue(operand, field)
			paths = c.paths(v)
		case i == 0:
			paths = b.pkg.fieldOf(c.paths(v), name, nil)
		default:
			paths = b.pkg.fieldOf(paths, name, field)
		}
		if t = nil; field != nil {
			t = field.Type()
		}
	}
	return v, symbolic.Map(paths, func(p path) path {
		if p.Head.Kind == symbolic.Computed && len(p.Steps) == 0 && (p.Head.IsRoot || p.Head.Field != 0) {
			p.Head.Text = Spell(operand) + fields
		}
		return p
	})
}

// replay takes the callee's steps from p.
func (c *boundCall) replay(p path, steps []step) path {
	b := c.caller
	for _, s := range steps {
		if s.Op == symbolic.WorkingDir && b.fn.testsContainment() {
			continue
		}
		if !c.joinsList(s) {
			p = p.Then(c.restate(s))
			continue
		}
		for _, arg := range c.args(s.Param - 1) {
			p = p.Then(c.withOperand(arg).restate(s))
		}
	}
	return p
}

// joinsList reports whether a step joins a variadic parameter that the call gives several names.
// Each is then the directory of the next.
func (c *boundCall) joinsList(s step) bool {
	return s.Op == symbolic.Join && len(c.args(s.Param-1)) > 1
}

// withOperand returns the call as if its variadic parameter had just one operand.
func (c *boundCall) withOperand(arg ast.Expr) *boundCall {
	single := *c
	single.operands = append(slices.Clone(c.operands[:c.count-1]), arg)
	return &single
}

// restate puts a step of the callee in the caller's terms.
func (c *boundCall) restate(s step) step {
	b := c.caller
	s = c.withInnerBoundary(s)
	if args := c.args(s.Param - 1); len(args) == 1 {
		given := b.eval.adding(s.Op, b.Value(args[0]))
		s.Const, s.Text, s.Param, s.Value = given.Const, given.Text, given.Param, given.Value
		if !given.Taint.Varies() {
			s.Taint = taint{}
		}
	} else if c.binds(s.Param-1) || !c.isLiteral() {
		s.Param = 0
	}
	if s.Value == 0 && !s.Const {
		s.Text = c.spellName(s)
	}
	s.Taint, s.At = c.substitute(s.Taint), spanOf(c.call)
	if s.Guard == symbolic.Uncompared && b.grader.calls.IsCompared(c.call) {
		s.Guard = b.grader.calls.Comparison(c.call)
	}
	return s
}

// withInnerBoundary notes on a step of the callee that the operand which it adds has a directory of its own.
func (c *boundCall) withInnerBoundary(s step) step {
	for param := range (s.Taint.Whole & s.Taint.InnerClimbers()).Params() {
		for _, arg := range c.args(param) {
			if !c.caller.eval.adding(s.Op, c.caller.Value(arg)).Taint.Has(symbolic.Bounded) {
				continue
			}
			if s.Taint = s.Taint.With(symbolic.Bounded); s.Taint.Open[symbolic.Up] == 0 {
				s.Taint = s.Taint.With(symbolic.Relative) // the callee has tested only the cleaned whole
			}
		}
	}
	return s
}

// respell puts the operand in the place of the parameter that a directory's spelling starts with.
func (c *boundCall) respell(dir string) string {
	if dir == "" {
		return dir
	}
	if inner, ok := strings.CutPrefix(dir, "Dir("); ok {
		return "Dir(" + c.respell(inner)
	}
	end := strings.IndexAny(dir+".", "./[+)")
	for i, param := range flow.Params(c.sig) {
		if args := c.args(c.first + i); param.Name() == dir[:end] && len(args) == 1 {
			if _, rest, isElement := strings.Cut(dir, "]"); isElement && strings.HasPrefix(dir[end:], "[") && !types.Identical(c.caller.Info.TypeOf(args[0]), param.Type()) {
				return Spell(args[0]) + rest // the one operand of a variadic parameter
			}
			return Spell(args[0]) + dir[end:]
		}
	}
	return dir
}

// spellName names a step of the callee by the first operand that it is made from.
func (c *boundCall) spellName(s step) string {
	for param := range s.Taint.Whole.Params() {
		args := c.args(param)
		if i := slices.IndexFunc(args, func(arg ast.Expr) bool { return c.caller.eval.taint(c.caller.Value(arg)).Varies() }); i >= 0 {
			return Spell(args[i])
		}
	}
	return s.Text
}
