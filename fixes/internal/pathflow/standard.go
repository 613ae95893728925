package pathflow

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// standard follows a call of the standard library that is no operation. The catalog knows all of those,
// so what is left can only compute, keep a value, or hand it to the system.
func (g *Graph) standard(a argument, does *catalog.Call) {
	result, value := a.at(a.call), a.f.Value(a.call)
	switch {
	case does.Role == catalog.HandsOut, goesToSystem(a.callee, does):
		g.use(a.node, Use{Kind: Program, Call: a.call, Reach: Reach{Opaque: true, RunsProgram: true}})
		return
	case does.Role == catalog.Keeps, does.Role == catalog.SetsContext, does.Transfer == catalog.WritesText && a.callee.Signature().Recv() != nil, does.Transfer == catalog.WritesFormat:
		g.leave(a.node, Use{Kind: Store, Call: a.call})
		return
	}
	switch does.Transfer {
	case catalog.TrimsStart:
		// Without its root a path is only a name, but a constant such as "file:" is no root.
		if prefix, ok := value.Args[len(value.Args)-1].Text(); ok && a.position == 0 && !strings.HasPrefix(prefix, "/") {
			g.edge(a.node, result.shifted(rewritten))
		}
	case catalog.LastElement, catalog.Extension, catalog.Relates, catalog.Fixed, catalog.Escapes:
		// What is left is a name, which has findings of its own where it is joined.
	case catalog.JoinsPath:
		if a.position == 0 && a.form == itself {
			g.edge(a.node, result.joinedWith(value.Args[1:]))
		} else if a.form == inList && a.position == 0 {
			g.edge(a.node, result.as(itself).shifted(rewritten))
		}
	case catalog.CleansPath, catalog.KeepsPath, catalog.MakesAbs, catalog.PicksOne:
		g.edge(a.node, result)
	case catalog.TakesDir, catalog.SplitsPath:
		g.edge(a.node, result.shifted(parent))
	case catalog.Formats:
		g.edge(a.node, a.formatted(value))
	case catalog.Prints, catalog.JoinsText:
		g.edge(a.node, result.within(flow.PiecesOf(value.Args)))
	default:
		g.computed(a, value)
	}
}

// goesToSystem reports whether a function such as os.Setenv or syscall.ForkExec gives its text to the system or to another program.
func goesToSystem(fn *types.Func, does *catalog.Call) bool {
	if fn.Pkg() == nil || !slices.Contains([]string{"os", "os/exec", "syscall"}, fn.Pkg().Path()) {
		return false
	}
	takesName := catalog.InRoot(catalog.Name(fn)) != nil
	takesData := strings.HasPrefix(fn.Name(), "Write")
	return does.Transfer == catalog.NoTransfer && !takesName && !takesData
}

// computed follows any other standard function by the types of its operands and results.
func (g *Graph) computed(a argument, value *flow.Value) {
	for _, operand := range value.Args {
		if operand.Type == nil {
			continue
		}
		if _, isFunc := operand.Type.Underlying().(*types.Signature); isFunc && a.form == inList {
			g.callback(a, operand)
		}
	}
	params := flow.Params(a.callee.Signature())
	takes := params[min(a.position, len(params)-1)].Type()
	_, isGeneric := takes.(*types.TypeParam)
	if _, isList := takes.Underlying().(*types.Slice); types.IsInterface(takes) && !isGeneric && !isList && a.callee.Pkg().Path() != "sort" {
		g.leave(a.node, Use{Kind: Store, Call: a.call}) // an encoder, say
		return
	}
	results, _ := a.f.Info.TypeOf(a.call).(*types.Tuple)
	if results == nil {
		results = types.NewTuple(types.NewParam(0, nil, "", a.f.Info.TypeOf(a.call)))
	}
	computesText := a.callee.Pkg() != nil && catalog.Describe("", a.callee.Pkg().Path()).Transfer == catalog.Carries || catalog.Name(a.callee) == "os.ExpandEnv"
	for i := range results.Len() {
		switch t := results.At(i).Type(); {
		case a.form == itself && catalog.TypeName(t) == "bytes.Buffer":
			g.leave(a.node, Use{Kind: Store, Call: a.call})
		case !computesText || flow.IsError(t) || isBasic(t) && !flow.IsText(t):
		case flow.IsText(t) && a.form == inList:
			g.edge(a.node, a.resultAt(i).as(itself))
		case flow.IsText(t):
			g.edge(a.node, a.resultAt(i).shifted(rewritten))
		case a.form == inList:
			g.edge(a.node, a.resultAt(i))
		}
	}
}

// callback gives the elements of a list to a function, as slices.DeleteFunc does.
func (g *Graph) callback(a argument, fn *flow.Value) {
	lit, ok := fn.Plain().Expr.(*ast.FuncLit)
	if !ok {
		g.leave(a.node, Use{Kind: Unknown, Call: a.call})
		return
	}
	for param := range a.f.Signature(lit).Params().Variables() {
		if flow.IsText(param.Type()) {
			g.toVariable(a.node, a.as(itself), param, a.f.Defs(param)[0])
		}
	}
}

func (a argument) formatted(call *flow.Value) node {
	pieces, ok := flow.Formatted(call)
	if !ok || a.position == 0 {
		return a.at(a.call).within(flow.PiecesOf(call.Args))
	}
	if pieces[0].Value == call.Args[a.position] && !pieces[0].Fixed {
		return a.at(a.call).followedBy(pieces[1:])
	}
	return a.at(a.call).within(pieces)
}

func (n node) joinedWith(names []*flow.Value) node {
	for _, name := range names {
		if _, isConstant := name.Text(); isConstant || !n.shift.isAtPath() && n.shift != entered {
			n = n.shifted(extended)
		} else {
			n.shift = below
		}
	}
	return n
}
