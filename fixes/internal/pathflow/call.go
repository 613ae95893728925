package pathflow

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// An argument is a node as an operand of a call. A receiver is operand 0.
type argument struct {
	node
	f        *flow.Func
	call     *ast.CallExpr
	callee   *types.Func
	position int
}

// result returns the node of one of the call's results, made from the argument.
func (a argument) resultAt(index int) node {
	n := a.at(a.call)
	n.result = index
	return n
}

func (g *Graph) call(f *flow.Func, n node, call *ast.CallExpr) {
	a := argument{n, f, call, flow.Callee(f.Info, call), slices.Index(flow.Operands(f.Info, call), n.expr)}
	name := catalog.Name(a.callee)
	_, isTuple := f.Info.TypeOf(n.expr).(*types.Tuple)
	switch builtin, _ := typeutil.Callee(f.Info, call).(*types.Builtin); {
	case f.Info.Types[call.Fun].IsType():
		g.conversion(a)
	case builtin != nil:
		g.builtin(a, builtin.Name())
	case n.form == opened:
		if !g.isStandard(a.callee) {
			g.leave(n, Use{})
		}
	case isTuple || a.position < 0 || !HasItsOperands(f, call):
		g.leave(n, Use{Kind: Unknown, Call: call})
	case catalog.Lookup(name) != nil:
		g.operation(a, catalog.Lookup(name))
	case g.IsHelper(a.callee):
		g.helper(a)
	case g.isMessage(a):
	case g.isStandard(a.callee):
		g.standard(a, catalog.Describe(name, ""))
	case g.pkg.DeclOf(a.callee) != nil:
		g.local(a)
	case a.callee == nil:
		g.literal(a)
	default:
		g.foreign(a)
	}
}

// HasItsOperands reports whether a call has an argument for each parameter, which it may not while it is being typed.
func HasItsOperands(f *flow.Func, call *ast.CallExpr) bool {
	if f.Info.TypeOf(call) == nil || f.Info.TypeOf(call.Fun) == nil {
		return false
	}
	sig, ok := f.Info.TypeOf(call.Fun).(*types.Signature)
	return !ok || len(call.Args) == sig.Params().Len() || sig.Variadic() && len(call.Args) >= sig.Params().Len()-1
}

func (g *Graph) isStandard(fn *types.Func) bool {
	return fn != nil && g.pkg.IsStandard(fn)
}

// IsHelper reports whether a fix has written a function.
func (s *shared) IsHelper(fn *types.Func) bool {
	if decl := s.pkg.DeclOf(fn); decl != nil {
		_, ok := directive.HelperWords(decl.Doc)
		return ok
	}
	return fn != nil && fn.Pkg() != nil && strings.HasSuffix(fn.Pkg().Path(), "/internal/rooted") && fn.Signature().Recv() == nil
}

// helper takes a path as its root, as an inner boundary, or as the one that it confines.
func (g *Graph) helper(a argument) {
	params := a.callee.Signature().Params()
	switch name := params.At(min(a.position, params.Len()-1)).Name(); {
	case a.position == 0:
		g.use(a.node, Use{Kind: Pass, Call: a.call, Reach: Reach{Follows: true, AsRoot: true}})
	case strings.HasSuffix(name, "path"):
		g.use(a.node, Use{Kind: Confined, Call: a.call})
	}
}

func (g *Graph) conversion(a argument) {
	t := g.pkg.Info.TypeOf(a.call)
	if t == nil {
		return // the code does not compile
	} else if op := catalog.Lookup(catalog.TypeName(t)); op != nil {
		g.operation(a, op)
	} else if _, isBytes := t.Underlying().(*types.Slice); isBytes && a.form != inList {
		g.edge(a.node, a.at(a.call).as(inProse)) // data to write
	} else {
		g.edge(a.node, a.at(a.call))
	}
}

func (g *Graph) builtin(a argument, name string) {
	switch {
	case name == "append" && a.form != opened:
		g.edge(a.node, a.at(a.call).listed())
	case name == "min", name == "max":
		g.edge(a.node, a.at(a.call))
	case name == "append", name == "copy" && a.position == 1, name == "new":
		g.leave(a.node, Use{Kind: Store})
	}
}

// isMessage reports whether a call only shows its arguments. What goes to a buffer may yet become a path.
func (g *Graph) isMessage(a argument) bool {
	if a.callee == nil || !catalog.OnlyMakesMessage(a.callee) {
		return false
	}
	isBuffer := func(e ast.Expr) bool {
		name := catalog.TypeName(g.pkg.Info.TypeOf(e))
		return name == "strings.Builder" || name == "bytes.Buffer"
	}
	return len(a.call.Args) == 0 || !isBuffer(a.call.Args[0]) || isProse(flow.PiecesOf(a.f.Value(a.call).Args))
}

func (g *Graph) operation(a argument, op *catalog.Op) {
	i := slices.IndexFunc(op.Args, func(arg catalog.Arg) bool { return arg.Index == a.position || arg.Rest && arg.Index < a.position })
	switch {
	case i < 0 && op.Symlink: // the link's target
		g.leave(a.node, Use{Kind: Store, Call: a.call})
		return
	case i < 0, op.IsArchive():
		return // data, a pattern, or an entry's name, which has a finding of its own
	}
	reach := reachOf(op, op.Args[i], g.flagsOf(a.f, a.call, op))
	reach.OnLink = reach.OnLink || mayNotFollow(a.f, a.call, op)
	u := g.use(a.node, Use{Kind: Operation, Call: a.call, Op: op, Reach: reach})
	if a.form != itself {
		return
	}
	result := a.at(a.call)
	if op.Kind == catalog.Temp {
		result.shift = max(fresh, a.shift)
	}
	switch t := a.f.Value(a.call).Type; {
	case catalog.TypeName(t) == "os.File":
		result.opener = u
		g.edge(a.node, result.as(opened))
	case op.Kind == catalog.Temp:
		g.edge(a.node, result)
	case op.Kind == catalog.Glob:
		g.edge(a.node, result.as(inList).shifted(rewritten))
	case op.Kind == catalog.Walk:
		g.walked(a, u)
	}
}

// walked follows the paths that a walk gives to its callback.
func (g *Graph) walked(a argument, walk *Use) {
	callback := a.f.Value(a.call.Args[1]).Plain()
	if lit, ok := callback.Expr.(*ast.FuncLit); ok {
		param := a.f.Params[a.f.FirstParam(lit)]
		entry := a.node
		entry.shift = max(below, a.shift)
		g.toVariable(a.node, entry, param, a.f.Defs(param)[0])
		return
	}
	// The callback lies in another declaration, where the root is out of reach. It must not follow the links that it meets.
	param := g.firstParamOf(callback)
	if param == nil {
		walk.Reach.Extends = true
		return
	}
	reach := g.summaryOf(param).reach
	walk.Reach.Extends = walk.Reach.Extends || reach.Follows || reach.Opaque || reach.Extends || reach.AsRoot
}

// firstParamOf returns the first parameter of a named function, or of the literal that such a function returns.
func (g *Graph) firstParamOf(fn *flow.Value) *types.Var {
	if decl := g.pkg.DeclOf(fn.Func); fn.Kind == flow.Call && decl != nil {
		f := g.pkg.At(decl.Pos())
		if returns := f.Returns(decl); len(returns) == 1 && f.Returned(returns[0], 0).Plain().Kind == flow.Closure {
			return f.Params[f.FirstParam(f.Returned(returns[0], 0).Plain().Expr)]
		}
		return nil
	}
	name, _ := fn.Expr.(*ast.Ident)
	if sel, ok := fn.Expr.(*ast.SelectorExpr); ok {
		name = sel.Sel
	}
	if named, ok := g.pkg.Info.Uses[name].(*types.Func); ok && g.pkg.DeclOf(named.Origin()) != nil {
		return named.Origin().Signature().Params().At(0)
	}
	return nil
}

// literal follows a call of a function literal that the declaration holds.
func (g *Graph) literal(a argument) {
	lit, ok := a.f.Value(a.call.Fun).Plain().Expr.(*ast.FuncLit)
	if !ok || a.f.Signature(lit).Variadic() {
		if sig, ok := a.f.Info.TypeOf(a.call.Fun).Underlying().(*types.Signature); !ok || !isPrintLike(sig) {
			g.leave(a.node, Use{Kind: Unknown, Call: a.call})
		}
		return
	}
	param := a.f.Params[a.f.FirstParam(lit)+a.position]
	g.enters[a.expr] = true
	g.toVariable(a.node, a.node, param, a.f.Defs(param)[0])
}

// isPrintLike reports whether a function takes a format and values, and gives back no text.
func isPrintLike(sig *types.Signature) bool {
	params := sig.Params()
	if !sig.Variadic() || !types.IsInterface(params.At(params.Len()-1).Type().(*types.Slice).Elem()) {
		return false
	}
	hasFormat := params.Len() > 1 && flow.IsText(params.At(params.Len()-2).Type())
	isErrorf := hasFormat && sig.Results().Len() == 1 && isErrorType(sig.Results().At(0).Type())
	return sig.Results().Len() == 0 || isErrorf
}

func (g *Graph) local(a argument) {
	params := flow.Params(a.callee.Signature())
	param := params[min(a.position, len(params)-1)]
	summary := g.summaryOf(param)
	if summary.used && !(isPrintLike(a.callee.Signature()) && !summary.reach.touchesFiles()) {
		u := Use{Kind: Pass, Call: a.call, Reach: summary.reach}
		if flow.IsText(param.Type()) && a.form == itself {
			u.Param = param
		}
		g.use(a.node, u)
	}
	for _, r := range summary.returns {
		result := a.resultAt(r.result).shifted(r.shift)
		if a.form == itself || a.form == inList || r.form == inProse {
			result.form = r.form
		}
		g.edge(a.node, result)
	}
}

// foreign follows a call into another package by its summary.
func (g *Graph) foreign(a argument) {
	summary := g.summary(a.callee)
	if summary == nil {
		summary = new(model.Summary)
	}
	position := min(a.position, len(flow.Params(a.callee.Signature()))-1)
	starts := func(p symbolic.Path) bool { return p.Head.Kind == symbolic.Parameter && p.Head.Param == position }
	var reach Reach
	known := false
	for _, sink := range summary.Sinks {
		if starts(sink.Path) {
			known = true
			reach.add(reachOfSink(sink))
		}
	}
	if summary.HandsOut&symbolic.Param(position) != 0 {
		reach.add(Reach{Opaque: true, RunsProgram: true})
	}
	for _, result := range summary.Results {
		for _, p := range result.Paths {
			if starts(p) && p.In == "" {
				known = true
				g.edge(a.node, a.resultAt(result.Index).shifted(shiftOf(p)))
			} else if starts(p) {
				reach.Opaque = true
			}
		}
	}
	recv := a.callee.Signature().Recv()
	switch isAbstract := recv != nil && types.IsInterface(recv.Type()); {
	case !known && isPrintLike(a.callee.Signature()) && !reach.RunsProgram:
	case !known || isAbstract:
		reach.Opaque = true
		g.use(a.node, Use{Kind: Unknown, Call: a.call, Reach: reach})
	case reach != Reach{}:
		g.use(a.node, Use{Kind: Pass, Call: a.call, Reach: reach})
	}
}
