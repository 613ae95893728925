package model

import (
	"go/ast"
	"iter"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// outOfSight lists the arguments by which a call hands unknown code a path that
// escapes, or is confined, elsewhere in the declaration. To fix only those uses would hide this one.
func (j *judge) outOfSight(call staticCall, judged map[ast.Expr]bool) (candidates []*candidate) {
	b := j.fn.body()
	for i, arg := range b.textArgs(call) {
		if judged[arg] || b.grader.index().isGuard[call.CallExpr] {
			continue
		}
		u := use{Sink: Sink{Follow: true, Seen: Doubted, local: true}}
		for _, p := range b.prover.refined(b.Value(arg), call.CallExpr) {
			if at := slices.IndexFunc(p.Steps, j.isHandled); at >= 0 {
				u.Write, u.paths = u.Write || j.handled[p.Steps[at].At], append(u.paths, p)
			}
		}
		if len(u.paths) > 0 && b.losesSight(call, i) {
			c := b.newCandidate(call, arg)
			c.uses, candidates = []use{u}, append(candidates, c)
		}
	}
	return candidates
}

func (j *judge) isHandled(s step) bool {
	_, ok := j.handled[s.At]
	return ok && s.Taint.Varies()
}

// textArgs yields the arguments that a call gives to string parameters, if the
// callee is this package's, is not known until run time, or hands them out.
func (b *body) textArgs(call staticCall) iter.Seq2[int, ast.Expr] {
	return func(yield func(int, ast.Expr) bool) {
		sig := signatureOf(b.Info.TypeOf(call.Fun))
		if sig == nil || !b.isDynamic(call) && b.pkg.byObject[call.object] == nil && call.does.Role != catalog.HandsOut {
			return
		}
		for i, arg := range call.Args {
			// Of a list, only a program's arguments count. Other lists are messages.
			isText := i < sig.Params().Len() && flow.IsText(sig.Params().At(i).Type()) || call.does.Role == catalog.HandsOut && flow.IsText(b.Info.TypeOf(arg))
			if isText && b.Info.Types[arg].Value == nil && !yield(i, arg) {
				return
			}
		}
	}
}

// isDynamic reports whether a call is of a function value or an interface that the catalog does not describe.
func (b *body) isDynamic(call staticCall) bool {
	if call.object == nil {
		return b.Info.Types[call.Fun].IsValue()
	}
	return call.isAbstract() && !b.pkg.isStandard(call.object) && call.op == nil && call.does.Transfer == catalog.NoTransfer
}

// losesSight reports whether argument i of a call reaches unknown code, at once or through this package's helpers.
func (b *body) losesSight(call staticCall, i int) bool {
	helper := b.pkg.byObject[call.object]
	if call.does.Role == catalog.HandsOut {
		return true
	} else if helper == nil {
		_, complete := b.targets(call.CallExpr)
		return !complete
	}
	param := i + len(flow.Operands(b.Info, call.CallExpr)) - len(call.Args)
	params := flow.Params(helper.object.Signature())
	return param < len(params) && b.pkg.variable(params[param]).handedOut.get(func() (loses bool) {
		helper.attempt(func() { loses = helper.body().handsOut(param) })
		return loses
	})
}

// handsOut reports whether a parameter, or a path that starts with it, reaches unknown code unguarded.
func (b *body) handsOut(param int) bool {
	startsWithIt := func(p path) bool {
		return p.Head.Kind == symbolic.Parameter && p.Head.Param == param && p.Head.Fields == "" && !p.IsConfined() && !p.Guard().LooksAtLinks()
	}
	return b.fn.anyCall(func(call staticCall) bool {
		for i, arg := range b.textArgs(call) {
			v := b.Value(arg)
			if slices.ContainsFunc(b.eval.paths(v), startsWithIt) && !b.grader.index().isGuard[call.CallExpr] &&
				!b.grader.at(v, call.CallExpr, true).guard.LooksAtLinks() && b.losesSight(call, i) {
				return true
			}
		}
		return false
	})
}
