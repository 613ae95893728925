package model

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// An evaluator turns the values of one declaration into paths.
type evaluator struct {
	*body

	memo   map[*flow.Value][]path
	taints map[*flow.Value]taint // of the paths that are final
	// A value on a cycle is first evaluated without the way round it. What
	// was worked out meanwhile is worked out once more when the cycle's head is done.
	active      map[*flow.Value]int
	lowest      int
	provisional []*flow.Value
	retried     map[*flow.Value]bool

	added   []*flow.Value // by Step.Value, less 1
	numbers map[*flow.Value]int
	writes  map[*types.Var][]write
	decoded map[*types.Var]taint // see decodedInto
	stepped []*flow.Value        // see steppers
	opening map[*flow.Value]bool // the files whose paths are being worked out
}

func newEvaluator(b *body) *evaluator {
	return &evaluator{
		body:    b,
		memo:    map[*flow.Value][]path{},
		taints:  map[*flow.Value]taint{},
		active:  map[*flow.Value]int{},
		retried: map[*flow.Value]bool{},
		numbers: map[*flow.Value]int{},
		writes:  map[*types.Var][]write{},
		decoded: map[*types.Var]taint{},
		opening: map[*flow.Value]bool{},
	}
}

// paths returns the ways in which a value can have been made.
func (ev *evaluator) paths(v *flow.Value) []path {
	if paths, ok := ev.memo[v]; ok {
		return paths
	}
	if depth, ok := ev.active[v]; ok {
		ev.lowest = min(ev.lowest, depth)
		return nil
	}
	ev.pkg.descend()
	defer ev.pkg.ascend()
	depth, outer, mark := len(ev.active)+1, ev.lowest, len(ev.provisional)
	ev.active[v], ev.lowest = depth, depth+1
	paths := symbolic.Union(ev.compute(v))
	delete(ev.active, v)
	if ev.lowest < depth {
		ev.provisional = append(ev.provisional, v)
	} else {
		for _, stale := range ev.provisional[mark:] {
			if !ev.retried[stale] {
				ev.retried[stale] = true
				delete(ev.memo, stale)
			}
		}
		ev.provisional = ev.provisional[:mark]
	}
	ev.memo[v], ev.lowest = paths, min(outer, ev.lowest)
	return paths
}

func (ev *evaluator) taint(v *flow.Value) taint {
	t, ok := ev.taints[v]
	if !ok {
		t = symbolic.TaintOf(ev.paths(v))
		if _, isDone := ev.memo[v]; isDone && len(ev.active) == 0 {
			ev.taints[v] = t
		}
	}
	return t
}

func (ev *evaluator) taintOfAll(values []*flow.Value) (t taint) {
	for _, v := range values {
		t = t.Plus(ev.taint(v))
	}
	return t
}

func (ev *evaluator) compute(v *flow.Value) []path {
	if typekind.IsNumeric(v.Type) {
		return other(v, taint{})
	}
	if v.Kind == flow.Call || v.Kind == flow.Field {
		if source := ev.pkg.sources.Of(v.Type).Source; source != "" {
			return other(v, strangers(source, v.Expr))
		}
	}
	switch v.Kind {
	case flow.Const:
		if v.Const == nil {
			return []path{symbolic.Text("")}
		}
		if v.Const.Kind() == constant.String {
			return ev.converted(v, []path{symbolic.Text(constant.StringVal(v.Const))})
		}
		return other(v, taint{})
	case flow.Param:
		return ev.param(v)
	case flow.Global:
		return ev.global(v)
	case flow.Field:
		return ev.field(v)
	case flow.Element:
		return ev.element(v)
	case flow.Key:
		return ev.key(v)
	case flow.Slice:
		if flow.IsText(v.Type) {
			return ev.sliced(v)
		}
		return ev.paths(v.Args[0])
	case flow.Binary:
		if v.Op == token.ADD {
			return ev.concatenated(flow.PiecesOf(v.Args), v.Expr)
		}
	case flow.Call:
		if paths := ev.unboxed(v); paths != nil {
			return paths
		}
		return slices.Concat(ev.call(v), ev.mapped(v), ev.tempDir(v))
	case flow.Composite:
		return ev.composite(v)
	case flow.Choice:
		return ev.choice(v)
	case flow.Closure:
		return append(ev.yielded(v), other(v, symbolic.Anything())...)
	case flow.Unknown:
		if object := flow.NamedFunc(ev.Info, v.Expr); object != nil && typekind.IsIterator(typekind.SignatureOf(v.Type)) {
			return append(ev.yieldedBy(object), other(v, symbolic.Anything())...)
		}
		// What is written through the address of a field.
		if _, ok := v.Expr.(*ast.SelectorExpr); ok {
			if w, ok := ev.writeAt(v.Expr); ok {
				return other(v, symbolic.Anything().Plus(ev.decodedBy(w)))
			}
		}
	}
	return other(v, symbolic.Anything())
}

func (ev *evaluator) choice(v *flow.Value) []path {
	var paths []path
	for _, arg := range v.Args {
		paths = append(paths, ev.paths(arg)...)
	}
	if local := ev.Variable(v); local != nil {
		paths = ev.withAssignedFields(append(paths, ev.written(local)...), local, v)
	}
	if name, ok := v.Expr.(*ast.Ident); ok {
		if ev.prover.isOneOfConstants(name, v) {
			return other(v, taint{})
		}
		paths = ev.prover.withTestedEntries(paths, name) // the path may be kept for later
	}
	return ev.converted(v, paths)
}

// converted notes a conversion that makes a file system of a directory.
func (ev *evaluator) converted(v *flow.Value, paths []path) []path {
	if call, ok := v.Expr.(*ast.CallExpr); ok && len(call.Args) == 1 && conversionOp(v.Type) != nil {
		return symbolic.Extend(paths, step{Op: symbolic.FS, At: spanOf(call)})
	}
	return paths
}

// conversionOp returns the operation that a conversion to t is, or nil.
func conversionOp(t types.Type) *catalog.Op {
	if _, named := types.Unalias(t).(*types.Named); !named || !flow.IsText(t) {
		return nil
	}
	return catalog.Lookup(catalog.TypeName(t))
}

// other is a string that is not a path of any known shape.
func other(v *flow.Value, t taint) []path {
	return []path{{Head: symbolic.Origin{Text: Spell(v.Expr), Taint: t}}}
}

func (ev *evaluator) param(v *flow.Value) []path {
	if paths := ev.walked(v); len(paths) > 0 {
		return paths
	}
	if paths := ev.visited(v); len(paths) > 0 {
		return paths
	}
	if source := ev.sourceParam(v); source != "" {
		name := &ast.Ident{NamePos: v.Var.Pos(), Name: v.Var.Name()}
		return []path{{Head: symbolic.Origin{Text: name.Name, Taint: strangers(source, name)}}}
	}
	p := paramPath(v.Index, v.Var)
	if declared := ev.pkg.variables[v.Var]; declared != nil {
		p.Head.Tree = declared.Tree
	}
	return []path{p}
}

func paramPath(index int, v *types.Var) path {
	head := symbolic.Origin{Kind: symbolic.Parameter, Param: index, Text: v.Name(), IsRoot: true, Taint: symbolic.OfParam(index)}
	if !typekind.HoldsText(v.Type()) {
		head.Taint = head.Taint.Part()
	}
	return path{Head: head}
}

func (ev *evaluator) global(v *flow.Value) []path {
	declared := ev.pkg.variable(v.Var)
	head := symbolic.Origin{Kind: symbolic.Global, Var: v.Var.Pkg().Path() + "." + v.Var.Name(), Text: Spell(v.Expr), Tree: declared.Tree, IsRoot: declared.Tree != symbolic.AnyonesTree}
	if v.Var.Pkg() == ev.pkg.Pass.Pkg && flow.IsText(v.Type) {
		head.Field = ev.pkg.fieldID(v.Var)
	}
	switch {
	case declared.Source:
		head.Taint = strangers(catalog.Declared, v.Expr)
	case !ev.pkg.holdsFixedNames(v.Var):
		head.Taint = symbolic.Anything()
		if typekind.CarriesText(v.Type) {
			head.Taint.Field = ev.pkg.fieldID(v.Var)
		}
	}
	return []path{{Head: head}}
}
