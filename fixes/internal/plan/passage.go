package plan

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// This file follows a path back through a helper that adds to it:
//
//	func metaPath(dir string) string { return filepath.Join(dir, "meta.json") }
//
//	os.ReadFile(metaPath(filepath.Join(root, id)))
//
// The argument has a finding of its own only if the call also gives the helper a variable name.

// A passage is a value of a helper, or all that one result is given, on its way from a parameter. The goal is the parameter.
type passage struct {
	value
	result *types.Var
	param  *types.Var
}

// A passedArgument is one that a call's result starts with.
type passedArgument struct {
	arg ast.Expr
	way *node // through the helper
}

func (p *Planner) passedArguments(helper shape) (passed []passedArgument) {
	for _, arg := range helper.call.Args {
		if param := p.parameterFor(helper.call, arg); param != nil && p.obstacleToRetyping(param) == "" && p.obstacleToRetyping(helper.place) == "" {
			if way := p.passages.explore(passage{result: helper.place, param: param}); way.reaches {
				passed = append(passed, passedArgument{arg, way})
			}
		}
	}
	return passed
}

// A growth is the most that a helper adds to its argument.
type growth int

const (
	addsEnding growth = iota // or nothing
	addsFixedName
	addsVariableName
)

// isAll reports whether the result is always the argument, with at most another ending.
func (a passedArgument) isAll() bool { return len(a.way.loose) == 0 && a.way.grows == addsEnding }

// roleIn returns what the argument is to a path in which the call has role r. If the helper
// adds a variable name, the argument is its root, and is confined only for a name of its own.
func (a passedArgument) roleIn(r role) role {
	if a.way.grows == addsVariableName {
		return max(r, publicHead)
	}
	return r
}

// step returns a node that takes the call and the way through it into a web, if next reaches a goal.
func (a passedArgument) step(call *ast.CallExpr, next *node) *node {
	n := &node{adds: []func(*web){func(w *web) { w.calls[call] = true }, a.way.collect}}
	n.link(next)
	return n
}

func (p *Planner) expandPassage(at passage, n *node) {
	next := func(v value) *node { return p.passages.node(passage{value: v, param: at.param}) }
	if at.result != nil {
		n.add(func(w *web) { w.places[at.result] = true })
		for _, stored := range p.storesTo(at.result) {
			n.link(next(stored))
		}
		p.expandPassedDefs(at, at.result, p.At(at.result.Pos()).Defs(at.result), n)
		return
	}
	builds := func(varies bool) {
		n.add(func(w *web) { w.builds[at.expr] = true })
		if n.learn(false, addsFixedName); varies {
			n.learn(false, addsVariableName)
		}
	}
	switch s := p.shapeOf(at.value); {
	case p.isConstant(at.expr):
	case s.kind == variable && !s.place.IsField() && p.obstacleToRetyping(s.place) == "":
		p.expandPassedDefs(at, s.place, p.At(s.place.Pos()).Reaching(at.expr), n)
	case s.kind == joined && !slices.ContainsFunc(s.parts[1:], p.isClimbing):
		builds(!p.areConstant(s.parts[1:]))
		n.link(next(valueOf(s.subject)))
	case s.kind == concatenated && s.subject != nil && !slices.ContainsFunc(s.pieces, func(piece Piece) bool { return symbolic.HasDotDot(piece.Text) }):
		if l, hasRoot := p.layoutOf(s.pieces); hasRoot && !l.glued {
			builds(p.varies(s.pieces[1:]))
		}
		n.link(next(valueOf(s.subject)))
	case s.kind == derived, s.kind == copied, s.kind == pathText, s.kind == confined && s.subject != nil && s.method != "Join":
		n.link(next(valueOf(s.subject)))
	case s.kind == unconfined:
		n.add(func(w *web) { w.revisited[at.expr] = true })
		n.link(next(valueOf(s.subject)))
	case s.kind == returned:
		passed := p.passedArguments(s)
		for _, a := range passed {
			n.link(a.step(s.call, next(valueOf(a.arg))))
			n.learn(false, a.way.grows)
		}
		if len(passed) != 1 || len(passed[0].way.loose) > 0 {
			n.endsAt(at.expr, notBuiltHere)
		}
	default:
		n.endsAt(at.expr, notBuiltHere)
	}
}

func (p *Planner) expandPassedDefs(at passage, v *types.Var, defs []*flow.Def, n *node) {
	for _, d := range defs {
		step := n.step(func(w *web) { w.places[v], w.defs[d] = true, true })
		switch d.Node.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			if v == at.param {
				step.add(func(w *web) { w.entered[v] = true })
				step.isGoal()
			} else if v.Kind() != types.ResultVar {
				step.endsAt(d.Node, notBuiltHere)
			}
		default:
			if from, ok := givenBy(d); ok {
				step.link(p.passages.node(passage{value: from, param: at.param}))
			} else {
				step.endsAt(d.Node, notBuiltHere)
			}
		}
	}
}
