package model

import (
	"go/ast"
	goconstant "go/constant"
	"go/token"
	"go/types"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// An evaluator turns the values of one declaration into paths.
type evaluator struct {
	*flow.Func
	fn *function

	memo map[*flow.Value][]Path
	// A value on a cycle is first evaluated without the way round it. What
	// was worked out meanwhile is worked out once more when the cycle's head is done.
	active      map[*flow.Value]int
	lowest      int
	provisional []*flow.Value
	retried     map[*flow.Value]bool

	reported map[ast.Node]Sink
	guards   *guardIndex
	matched  map[*types.Var]bool
	roots    map[Origin]bool
	compared map[*ast.CallExpr]bool
	claims   [3]map[flow.ID][]flow.Gate
	claimed  map[flow.ID]*flow.Value
}

func (ev *evaluator) paths(v *flow.Value) []Path {
	if paths, ok := ev.memo[v]; ok {
		return paths
	}
	if depth, ok := ev.active[v]; ok {
		ev.lowest = min(ev.lowest, depth)
		return nil
	}
	defer ev.fn.pkg.descend()()
	depth, outer, mark := len(ev.active)+1, ev.lowest, len(ev.provisional)
	ev.active[v], ev.lowest = depth, depth+1
	paths := union(ev.compute(v))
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

func (ev *evaluator) taint(v *flow.Value) Taint { return taintOf(ev.paths(v)) }

func (ev *evaluator) taintOfAll(values []*flow.Value) (t Taint) {
	for _, v := range values {
		t = t.plus(ev.taint(v))
	}
	return t
}

func (ev *evaluator) compute(v *flow.Value) []Path {
	if v.Kind == flow.Composite && isSupport(v.Type) {
		return []Path{{Head: Origin{Kind: constant}}}
	}
	if isNumeric(v.Type) {
		return other(v, Taint{})
	}
	switch v.Kind {
	case flow.Const:
		if v.Const == nil {
			return []Path{{Head: Origin{Kind: constant}}}
		}
		if v.Const.Kind() == goconstant.String {
			return ev.converted(v, []Path{{Head: Origin{Kind: constant, Text: goconstant.StringVal(v.Const)}}})
		}
		return other(v, Taint{})
	case flow.Param:
		return ev.param(v)
	case flow.Global:
		head := Origin{Kind: global, Pkg: v.Var.Pkg().Path(), PkgName: v.Var.Pkg().Name(), Named: isNamed(v.Type), Var: v.Var.Name(), Text: spell(v), Taint: ev.fn.pkg.globalTaint(v.Var)}
		return []Path{{Head: head}}
	case flow.Field:
		return ev.field(v)
	case flow.Element:
		return ev.element(v)
	case flow.Key:
		return other(v, ev.keyTaint(v.Args[0]))
	case flow.Slice:
		if flow.IsText(v.Type) {
			return ev.rewritten(v, v.Args[0], Taint{})
		}
		return ev.paths(v.Args[0])
	case flow.Binary:
		if v.Op == token.ADD {
			return ev.concat(v)
		}
	case flow.Call:
		return ev.call(v)
	case flow.Composite:
		return ev.composite(v)
	case flow.Choice:
		var paths []Path
		for _, arg := range v.Args {
			paths = append(paths, ev.paths(arg)...)
		}
		if name, ok := v.Expr.(*ast.Ident); ok {
			if ev.isOneOfConstants(name, v) {
				return other(v, Taint{})
			}
			paths = ev.withTestedEntries(paths, name) // the path may be kept for later
		}
		return ev.converted(v, paths)
	}
	return other(v, Taint{Traits: anything})
}

// converted notes a conversion to http.Dir.
func (ev *evaluator) converted(v *flow.Value, paths []Path) []Path {
	call, ok := v.Expr.(*ast.CallExpr)
	if !ok || len(call.Args) != 1 {
		return paths
	}
	if catalog.TypeName(v.Type) == "net/http.Dir" {
		return extended(paths, Step{Op: FS, at: call, base: &Anchor{Expr: call.Args[0], At: call}})
	}
	return paths
}

// other is a string that is not a path of any known shape.
func other(v *flow.Value, t Taint) []Path {
	return []Path{{Head: Origin{Text: spell(v), Taint: t}}}
}

// spell returns a value's source text, cut to fit a message.
func spell(v *flow.Value) string {
	if v.Expr == nil {
		return "a computed value"
	}
	const limit = 60
	text := []rune(strings.Join(strings.Fields(types.ExprString(v.Expr)), " "))
	if len(text) > limit {
		return string(text[:limit]) + "..."
	}
	return string(text)
}

func isNamed(t types.Type) bool { return t != nil && t != t.Underlying() }

func isNumeric(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0
}

func (ev *evaluator) param(v *flow.Value) []Path {
	if paths := ev.walked(v.Var); len(paths) > 0 {
		return paths
	}
	bit := paramBit(v.Index)
	head := Origin{Kind: parameter, Param: v.Index, Text: v.Var.Name(), IsRoot: true, Taint: Taint{Params: bit, Raw: bit}}
	if bit == 0 || !holdsText(v.Type) {
		head.Taint = head.Taint.opaque()
	}
	return []Path{{Head: head}}
}

// holdsText reports whether t is a string, or a list of them.
func holdsText(t types.Type) bool {
	if t == nil {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Slice:
		return flow.IsText(u.Elem()) || isSupport(u.Elem())
	case *types.Array:
		return flow.IsText(u.Elem())
	}
	return flow.IsText(t) || isSupport(t)
}
