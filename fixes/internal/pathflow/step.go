package pathflow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// step gives a node its edges or its use, by what holds its expression.
func (g *Graph) step(n node) {
	f, e := g.pkg.At(n.expr.Pos()), n.expr
	switch parent := f.Parent(e).(type) {
	case *ast.ParenExpr, *ast.TypeAssertExpr:
		g.edge(n, n.at(parent.(ast.Expr)))
	case *ast.AssignStmt:
		g.assignment(f, n, parent)
	case *ast.ValueSpec:
		if i := slices.Index(parent.Values, e); i >= 0 {
			g.assign(f, n, n, parent.Names[i+n.result])
		}
	case *ast.BinaryExpr:
		if parent.Op == token.ADD {
			g.edge(n, g.summed(f, n, parent))
		} else if n.opener != nil && n.form == itself {
			n.opener.File.Compared = true
		}
	case *ast.CallExpr:
		g.call(f, n, parent)
	case *ast.SelectorExpr:
		g.selected(f, n, parent)
	case *ast.CompositeLit:
		g.element(n, parent)
	case *ast.KeyValueExpr:
		g.element(n, f.Parent(parent).(*ast.CompositeLit))
	case *ast.IndexExpr:
		g.indexed(f, n, parent)
	case *ast.SliceExpr:
		if n.form == inList {
			g.edge(n, n.at(parent))
		} else if parent.Low == nil { // what follows the start of a path is only a name
			g.edge(n, n.at(parent).shifted(rewritten))
		}
	case *ast.RangeStmt:
		if e == parent.X && n.form == inList {
			g.ranged(f, n, parent)
		}
	case *ast.ReturnStmt:
		g.returned(f, n, parent)
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt, *ast.SwitchStmt, *ast.CaseClause:
		// It is dropped or compared.
	default: // such as &p, or a send
		g.leave(n, Use{Kind: Store})
	}
}

// leave notes that a path, or an open file, goes where the graph does not.
func (g *Graph) leave(n node, u Use) {
	if n.form == opened {
		n.opener.File.Leaves = true
		return
	}
	u.Reach.Opaque = true
	g.use(n, u)
}

func (g *Graph) assignment(f *flow.Func, n node, stmt *ast.AssignStmt) {
	i := slices.Index(stmt.Rhs, n.expr)
	switch {
	case stmt.Tok == token.ADD_ASSIGN && i >= 0:
		g.assign(f, n, n.as(inProse), stmt.Lhs[0])
	case stmt.Tok == token.ADD_ASSIGN:
		g.assign(f, n, n.shifted(extended), stmt.Lhs[0])
	case i >= 0:
		g.assign(f, n, n, stmt.Lhs[i+n.result])
	}
}

func (g *Graph) assign(f *flow.Func, from, as node, lhs ast.Expr) {
	if id, ok := lhs.(*ast.Ident); ok && id.Name == "_" {
		return
	}
	if element, ok := ast.Unparen(lhs).(*ast.IndexExpr); ok && as.form != opened && g.isOwnList(f, element.X) {
		g.toVariable(from, as.listed(), f.Local(element.X), nil)
	} else if v := f.Local(lhs); v != nil && !g.isOuterResult(f, v, lhs) {
		defs := f.Defs(v)
		var def *flow.Def
		if i := slices.IndexFunc(defs, func(d *flow.Def) bool { return d.Lhs == lhs }); i >= 0 {
			def = defs[i]
		}
		g.toVariable(from, as, v, def)
	} else {
		g.leave(from, Use{Kind: Store})
	}
}

// isOuterResult reports whether v is a named result of a function literal, whose callers the graph does not follow.
func (g *Graph) isOuterResult(f *flow.Func, v *types.Var, at ast.Expr) bool {
	lit, ok := f.Enclosing(at).(*ast.FuncLit)
	return ok && lit.Type.Results != nil && lit.Type.Results.Pos() <= v.Pos() && v.Pos() < lit.Type.Results.End()
}

// isOwnList reports whether e is a variable of the function that no caller has given its value.
func (g *Graph) isOwnList(f *flow.Func, e ast.Expr) bool {
	return f.Local(e) != nil && !slices.Contains(f.Params, f.Local(e))
}

// listed returns the node of a list that n is put into.
func (n node) listed() node {
	if n.form == inProse {
		return n // a list of messages is a message
	}
	return n.as(inList)
}

// taken returns the node of e, which is taken out of the list n.
func (g *Graph) taken(n node, e ast.Expr) node {
	if n.form == inList && flow.IsText(g.pkg.Info.TypeOf(e)) {
		return n.at(e).as(itself)
	}
	return n.at(e)
}

func (g *Graph) ranged(f *flow.Func, n node, loop *ast.RangeStmt) {
	for _, e := range []ast.Expr{loop.Key, loop.Value} {
		if t := g.pkg.Info.TypeOf(e); e != nil && canHoldPath(t) {
			g.assign(f, n, g.taken(n, e), e)
		}
	}
}

// canHoldPath reports whether an element of a list can be a path, or a list of them. A struct that holds one was a store.
func canHoldPath(t types.Type) bool {
	return t != nil && (flow.IsText(t) || !isBasic(t) && flow.StructOf(t) == nil)
}

func isBasic(t types.Type) bool {
	_, ok := t.Underlying().(*types.Basic)
	return ok
}

func (g *Graph) indexed(f *flow.Func, n node, e *ast.IndexExpr) {
	stmt, _ := f.Parent(e).(*ast.AssignStmt)
	isAssigned := stmt != nil && slices.Contains(stmt.Lhs, ast.Expr(e))
	if n.opener != nil && n.form == itself {
		n.opener.File.Compared = true
	}
	switch t := g.pkg.Info.TypeOf(e); {
	case e.Index == n.expr && isAssigned && g.isOwnList(f, e.X): // it becomes a key
		g.toVariable(n, n.listed(), f.Local(e.X), nil)
	case e.Index == n.expr && isAssigned:
		g.leave(n, Use{Kind: Store})
	case e.X == n.expr && n.form == inList && !isAssigned && canHoldPath(t):
		g.edge(n, g.taken(n, e))
	}
}

func (g *Graph) element(n node, lit *ast.CompositeLit) {
	switch t := g.pkg.Info.TypeOf(lit); {
	case isErrorType(t):
	case flow.StructOf(t) == nil && n.form != opened:
		g.edge(n, n.at(lit).listed())
	default:
		g.leave(n, Use{Kind: Store})
	}
}

func isErrorType(t types.Type) bool {
	errorType := types.Universe.Lookup("error").Type().Underlying().(*types.Interface)
	return types.Implements(t, errorType) || types.Implements(types.NewPointer(t), errorType)
}

// summed returns the node of a sum that n is a term of.
func (g *Graph) summed(f *flow.Func, n node, sum *ast.BinaryExpr) node {
	other := sum.X
	if sum.X == n.expr {
		other = sum.Y
	}
	pieces := flow.PiecesOf([]*flow.Value{f.Value(other)})
	if terms := f.Value(other); terms.Kind == flow.Binary {
		pieces = flow.PiecesOf(terms.Args)
	}
	if sum.X == n.expr {
		return n.at(sum).followedBy(pieces)
	}
	return n.at(sum).within(pieces)
}

func constantText(p flow.Piece) (string, bool) {
	if p.Value == nil {
		return p.Text, true
	}
	return p.Value.Text()
}

func isProse(pieces []flow.Piece) bool {
	return slices.ContainsFunc(pieces, func(p flow.Piece) bool {
		text, _ := constantText(p)
		return strings.ContainsAny(text, " \n\t")
	})
}

// within returns n as a part, but not the start, of text that has these other pieces.
func (n node) within(others []flow.Piece) node {
	if n.form == inProse || isProse(others) {
		return n.as(inProse)
	}
	return n.as(inText)
}

// followedBy returns n with some pieces added to its end.
func (n node) followedBy(pieces []flow.Piece) node {
	if n.form != itself || isProse(pieces) {
		return n.within(pieces)
	}
	for _, p := range pieces {
		switch text, isConstant := constantText(p); {
		case isConstant && symbolic.EndsInSeparator(text) && n.shift.isAtPath():
			n.shift = entered
		case isConstant || p.Fixed || n.shift != entered:
			n = n.shifted(extended)
		default:
			n.shift = below
		}
	}
	return n
}

// selected follows a method of a path's own type, or of an open file.
func (g *Graph) selected(f *flow.Func, n node, sel *ast.SelectorExpr) {
	call, _ := f.Parent(sel).(*ast.CallExpr)
	switch {
	case call == nil || call.Fun != sel:
		g.leave(n, Use{Kind: Store})
	case n.form != opened:
		g.call(f, n, call)
	case catalog.Describe(catalog.Name(flow.Callee(f.Info, call)), "").Transfer == catalog.NamesFile:
		n.opener.File.Named = true
		g.edge(n, n.at(call).as(itself))
	}
}

func (g *Graph) returned(f *flow.Func, n node, ret *ast.ReturnStmt) {
	position := slices.Index(ret.Results, n.expr) + n.result
	lit, inLiteral := f.Enclosing(ret).(*ast.FuncLit)
	if !inLiteral {
		g.leave(n, Use{Kind: Return, Index: position})
		return
	}
	calls := f.CallsOf(lit)
	if calls == nil {
		g.leave(n, Use{Kind: Store})
	}
	for _, call := range calls {
		result := n.at(call)
		result.result = position
		g.edge(n, result)
	}
}
