package plan

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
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

const droppedWalk = "a refusal would end a walk whose error is dropped; skip symlinks in the callback"

// returnsToDroppedWalk reports whether a call's error ends a walk, and then goes unseen.
func (p *Planner) returnsToDroppedWalk(call *ast.CallExpr) bool {
	f := p.At(call.Pos())
	isDropped := func(walk *ast.CallExpr) bool { return failure.Dropped(p.At(walk.Pos()), walk) }
	return f.Enclosing(call) != nil && slices.ContainsFunc(p.walksCalling(f.Enclosing(call)), isDropped) && failure.Returned(f, call)
}

// endsDroppedWalk reports whether an operation's refusal would do so. A walk
// finds only paths that are inside, so only following one can be refused.
func (p *Planner) endsDroppedWalk(call *ast.CallExpr) bool {
	sink := p.sinkAt(call)
	return sink != nil && sink.Args[0].Follow && sink.Args[0].Index < len(call.Args) && p.returnsToDroppedWalk(call)
}

// skipOf returns the check by which such a walk passes over a path that leads outside, or nil if it has no place.
func (p *Planner) skipOf(call *ast.CallExpr, path ast.Expr) *Check {
	f := p.At(call.Pos())
	stmt := failure.StatementOf(f, call)
	if stmt == nil || !p.canPrecede(stmt, path) {
		return nil
	}
	return &Check{Before: stmt, Path: ast.Unparen(path), Tests: []Test{{Method: "Check"}}, Handler: failure.Handler{Func: failure.TypeOf(f.Enclosing(call)), Quiet: true}}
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

// manyTexts is how often a callback must use its path as text, for that to stay a string.
const manyTexts = 5

// staysText reports whether a walk's literal reads better if its path is confined at each of its few file calls:
//
//	os.Remove(path)   =>   rootedUnder(dir, path).Remove()
func (p *Planner) staysText(param *types.Var, fn ast.Node, walks []*ast.CallExpr, use ast.Expr) bool {
	f, root := p.At(fn.Pos()), identOf(walks[0].Args[0])
	if p.Parent(fn) != walks[0] || root == nil || p.placeOf(root) == nil || p.placeOf(root) != p.Lookup(root.Name, use.Pos()) {
		return false
	}
	return remember(p, "stays text", param, func() bool {
		texts, files := 0, 0
		for _, mention := range p.Mentions(param) {
			call, _ := p.Parent(mention).(*ast.CallExpr)
			if call != nil && len(p.reported[call]) > 0 {
				files++
			} else if p.isOnlyLookedAt(mention) || call != nil && p.shapeOf(valueOf(call)).subject != mention {
				texts++
			} else if mention.Pos() != param.Pos() {
				return false // it is copied or extended, and so goes on as a path
			}
		}
		return texts >= max(manyTexts, 3*files) && len(f.Defs(param)) == 1 && len(f.Defs(p.placeOf(root))) == 1
	})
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
