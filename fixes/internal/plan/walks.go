package plan

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// walksCalling returns the calls of filepath.Walk and WalkDir that are given a function.
func (p *Planner) walksCalling(fn ast.Node) []*ast.CallExpr {
	return remember(p, "walks", fn, func() []*ast.CallExpr {
		return p.callsAround(fn, func(call *ast.CallExpr, mention ast.Expr) bool { return p.isWalk(call) && call.Args[1] == mention })
	})
}

func (p *Planner) isWalk(call *ast.CallExpr) bool {
	sink := p.sinkAt(call)
	return sink != nil && sink.Kind == catalog.Walk && len(call.Args) == 2
}

// walkedParameter returns the parameter that gets a walk's paths, if its type can change, and otherwise nil.
func (p *Planner) walkedParameter(call *ast.CallExpr) *types.Var {
	if p.isWalk(call) {
		if fn := p.functionOf(call.Args[1]); fn != nil && p.obstacleToChanging(fn) == "" {
			return p.At(fn.Pos()).Signature(fn).Params().At(0)
		}
	}
	return nil
}

// walkRootIn names the start of a walk inside a callback that must keep its
// signature, if every walk hands it over: to the function that returns the
// callback, or in the receiver of a method.
//
//	filepath.Walk(src, visitor(src, out))
//	filepath.Walk(r.dir, r.visit)
func (p *Planner) walkRootIn(fn ast.Node, param *types.Var) (root Root, ok bool) {
	f := p.At(fn.Pos())
	decl, isFunc := f.Decl.(*ast.FuncDecl)
	_, isReturned := f.Parent(fn).(*ast.ReturnStmt)
	if !isFunc || fn != decl && !isReturned || f.Signature(fn).Params().At(0) != param || len(f.Defs(param)) > 1 {
		return Root{}, false
	}
	for _, mention := range p.mentionsOf(decl) {
		callback, operands := mention, []ast.Expr(nil)
		if maker, isCall := p.Parent(mention).(*ast.CallExpr); isReturned && isCall && maker.Fun == mention {
			callback, operands = maker, flow.Operands(p.Info, maker)
		} else if method, isMethod := mention.(*ast.SelectorExpr); isMethod && !isReturned {
			operands = []ast.Expr{method.X}
		}
		walk, _ := p.Parent(callback).(*ast.CallExpr)
		if walk == nil || !p.isWalk(walk) {
			return Root{}, false
		}
		handed, found := p.handedOver(walk.Args[0], operands, f)
		if !found || ok && (handed.Expr != root.Expr || handed.Fields != root.Fields) {
			return Root{}, false
		}
		root, ok = handed, true
	}
	return root, ok
}

// handedOver spells e by the parameter of f that gets it, or that gets the struct which holds it.
func (p *Planner) handedOver(e ast.Expr, operands []ast.Expr, f *flow.Func) (Root, bool) {
	for i, operand := range operands[:min(len(operands), len(f.Params))] {
		fields, ok := strings.CutPrefix(types.ExprString(e), types.ExprString(operand))
		param := f.Params[i]
		if !ok || !effects.Simple(e) || fields != "" && fields[0] != '.' || param.Name() == "_" || param.Name() == "" || len(f.Defs(param)) > 1 {
			continue
		}
		if field := p.lastField(param.Type(), fields); field != nil && p.isEverAssigned(field) {
			continue // it may change during the walk
		}
		names := p.declarationOf(param).(*ast.Field).Names
		return Root{Expr: names[slices.IndexFunc(names, func(id *ast.Ident) bool { return id.Pos() == param.Pos() })], Fields: fields}, true
	}
	return Root{}, false
}

func (p *Planner) isEverAssigned(field *types.Var) bool {
	return slices.ContainsFunc(p.Mentions(field.Origin()), func(id *ast.Ident) bool {
		_, inLiteral := p.Parent(id).(*ast.KeyValueExpr)
		return !inLiteral && p.isAssigned(p.Named(id))
	})
}
