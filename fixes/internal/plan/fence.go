package plan

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A fence is the code's own test that a path, joined or absolute, lies inside its root:
//
//	if !within(root, p) {
//		return "", errOutside
//	}
//
// Past it the finished path can be confined, whichever branch made it. If an
// option switches the fence off, paths outside are meant, and nothing else may be.
type fence struct {
	test     *ast.IfStmt
	root     ast.Expr
	optional bool
}

const optionalFence = "an option lets paths leave the root, so that is meant; they are confined only where the code tests them"

// expandFenced follows a mention of a variable that has a fence, and reports whether it has one that matters.
func (p *Planner) expandFenced(s source, v *types.Var, n *node) bool {
	f := p.At(v.Pos())
	fence := remember(p, "fence", v, func() *fence { return p.fenceOn(f, v) })
	if fence == nil {
		return false
	}
	o := p.originOf(s.expr)
	// A finished path shows only its outermost boundary.
	hasOneBoundary := len(o.names) == 1 && o.fixed == nil && slices.Contains(o.heads, any(p.placeOf(fence.root)))
	isCurrent := hasOneBoundary && !f.Changes(s.expr, fence.test, s.expr) && p.meansTheSameAt(fence.root, s.expr)
	switch {
	case !hasOneBoundary && !fence.optional, !fence.optional && !o.passesThrough:
		return false
	case isCurrent && f.AlwaysBefore(fence.test, s.expr) && fence.test.End() < s.expr.Pos() && !index.Contains(fence.test.Cond, p.isOption):
		n.add(func(w *web) { w.under[s.expr] = Root{Expr: fence.root} })
		n.isGoal()
		return true
	case !fence.optional:
		return false
	}
	n.endsAt(s.expr, optionalFence)
	// if option { fence }; return p
	option, _ := f.Parent(f.Parent(fence.test)).(*ast.IfStmt)
	ret, _ := f.Parent(s.expr).(*ast.ReturnStmt)
	if list := index.Statements(f.Parent(option)); isCurrent && ret != nil && list != nil && option.Else == nil && list[max(slices.Index(list, ast.Stmt(ret))-1, 0)] == option {
		n.add(func(w *web) {
			w.fences[ret] = Fence{at(option.Body.List[len(option.Body.List)-1]), ret, s.expr, fence.root}
		})
		n.isGoal()
	}
	return true
}

// fenceOn returns the first fence on a variable, or nil.
func (p *Planner) fenceOn(f *flow.Func, v *types.Var) *fence {
	for _, use := range f.Uses(v) {
		call, _ := f.Parent(use).(*ast.CallExpr)
		if call == nil || len(call.Args) != 2 || !p.testsContainment(call) {
			continue
		}
		root := call.Args[1-slices.Index(call.Args, ast.Expr(use))]
		if sum, ok := root.(*ast.BinaryExpr); ok && p.shapeOf(valueOf(sum)).kind == concatenated && !p.varies(p.shapeOf(valueOf(sum)).pieces[1:]) {
			root = p.shapeOf(valueOf(sum)).subject // root + "/"
		}
		test := p.rejectionAfter(f, call)
		if root == nil || !effects.Simple(root) || p.placeOf(root) == nil || test == nil {
			continue
		}
		return &fence{test, root, p.isOptional(f, test, v)}
	}
	return nil
}

// testsContainment reports whether a call compares a path with a directory.
func (p *Planner) testsContainment(call *ast.CallExpr) bool {
	compares := func(call *ast.CallExpr) bool {
		name := p.calleeName(call)
		return name == "path/filepath.Rel" || name == "strings.HasPrefix" && !p.isConstant(call.Args[len(call.Args)-1])
	}
	helper := p.bodyOf(call)
	return compares(call) || helper != nil && !isString(p.Info.TypeOf(call)) && !p.isSupport(helper) && index.Contains(helper, compares)
}

// rejectionAfter returns the if statement that leaves when a comparison fails: the one that holds it, or the next.
func (p *Planner) rejectionAfter(f *flow.Func, call *ast.CallExpr) *ast.IfStmt {
	for n := ast.Node(call); n != nil; n = f.Parent(n) {
		list := index.Statements(f.Parent(n))
		stmt, _ := n.(ast.Stmt)
		if i := slices.Index(list, stmt); i >= 0 {
			test, ok := stmt.(*ast.IfStmt)
			if !ok && i+1 < len(list) {
				test, _ = list[i+1].(*ast.IfStmt)
			}
			if test == nil || test.Else != nil || !p.returnsError(f, test.Body) {
				return nil
			}
			return test
		}
	}
	return nil
}

func (p *Planner) returnsError(f *flow.Func, body *ast.BlockStmt) bool {
	if len(body.List) == 0 {
		return false
	}
	ret, ok := body.List[len(body.List)-1].(*ast.ReturnStmt)
	if !ok || len(ret.Results) == 0 {
		return ok && f.Signature(f.Enclosing(ret)).Results().Len() == 0
	}
	last := p.Info.Types[ret.Results[len(ret.Results)-1]]
	return !last.IsNil() && types.AssignableTo(last.Type, types.Universe.Lookup("error").Type())
}

// isOptional reports whether a bool that the caller sets can keep a test from rejecting v.
func (p *Planner) isOptional(f *flow.Func, test *ast.IfStmt, v *types.Var) bool {
	returnsIt := func(ret *ast.ReturnStmt) bool {
		return slices.ContainsFunc(f.Uses(v), func(use *ast.Ident) bool { return flow.Contains(ret, use) }) && !p.returnsError(f, &ast.BlockStmt{List: []ast.Stmt{ret}})
	}
	return index.Contains(f.Decl, func(option *ast.IfStmt) bool {
		return index.Contains(option.Cond, p.isOption) && (flow.Contains(option, test) || option.End() < test.Pos() && index.Contains(option.Body, returnsIt))
	})
}
