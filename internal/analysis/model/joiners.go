package model

import (
	"go/ast"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A Joiner says whether a function only passes its variadic parameter to Join.
// A summary cannot show that, since it holds all the operands as one.
type Joiner uint8

const (
	noJoiner Joiner = iota
	plainJoiner
	respellingJoiner // it can then make "../" of other text, such as `..\`
)

func (r *routine) wrappedJoin(index int) Joiner {
	sig, b := r.signature(), r.fn.body()
	isShapedLikeJoin := sig.Variadic() && len(flow.Params(sig)) == 1 && sig.Results().Len() == 1
	if r.isLiteral() || !isShapedLikeJoin || r.fn.mayGuard() {
		return noJoiner
	}
	uses := 0
	for n := range ast.Preorder(r.node) {
		if name, ok := n.(*ast.Ident); ok && b.Info.Uses[name] == sig.Params().At(0) {
			uses++
		}
	}
	if uses != 1 {
		return noJoiner // it may test or change the operands
	}
	joins, respells, other := false, false, false
	for _, ret := range b.Returns(r.node) {
		flow.Walk(b.Returned(ret, index), map[*flow.Value]bool{}, func(v *flow.Value) bool {
			switch transfer := b.about(v).does.Transfer; {
			case transfer == catalog.JoinsPath:
				isWhole := len(v.Args) == 1 && v.Args[0].Plain().Kind == flow.Param
				joins, other = true, other || !isWhole
				return false
			case transfer == catalog.Replaces:
				e := b.eval.editOf(transfer, v)
				respells, other = respells || e.Reopens(), other || e.Closes != 0
			case v.Kind != flow.Choice && v.Kind != flow.Const && transfer != catalog.KeepsPath && transfer != catalog.CleansPath:
				other = true
			}
			return !other
		})
	}
	switch {
	case other || !joins:
		return noJoiner
	case respells:
		return respellingJoiner
	}
	return plainJoiner
}

// joinerOf says what kind of such a function v is a call of.
func (pkg *pkgState) joinerOf(v *flow.Value) Joiner {
	if v.Kind != flow.Call || v.Func == nil || !v.Func.Signature().Variadic() || pkg.known(v.Func).does.Transfer != catalog.NoTransfer {
		return noJoiner
	}
	if s, ok := pkg.summaryOf(v.Func); ok && len(s.results()) == 1 {
		return s.results()[0].Joins
	}
	return noJoiner
}
