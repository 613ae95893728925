package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// This file finds the names that are meant to stand for their own directory at times:
//
//	func (c Contents) IsWhole() bool { return c.Path == "." }
//
//	os.RemoveAll(s.file(user, ""))

// scanDot records a field that is set to ".", or tested for it.
func (fn *function) scanDot(v *types.Var, e ast.Expr) {
	if v == nil || !v.IsField() || e == nil {
		return
	}
	if text, _ := flow.StringConst(fn.pkg.pass.TypesInfo, e); text == "." {
		fn.pkg.variable(v).MeansDot = true
	}
}

// endsInMeantDot reports whether the code shows that the last name of p may be "" or ".". A stranger's is as hostile as ever.
func (b *body) endsInMeantDot(p path) bool {
	for _, s := range slices.Backward(p.Steps) {
		switch {
		case !s.Adds() && s.Op != symbolic.Dir:
			continue
		case s.Op != symbolic.Join || s.Taint.IsStrangers():
			return false
		case s.Const:
			return symbolic.IsDot(s.Text)
		}
		return s.Taint.Has(symbolic.MeansDot) || b.isGivenMeantDot(s.Param-1) || s.Value != 0 && isSetToDot(b.eval.added[s.Value-1])
	}
	return false
}

// isSetToDot reports whether v is "." on some branch. One that is "" may only be waiting for its name.
func isSetToDot(v *flow.Value) bool {
	return slices.ContainsFunc(v.Leaves(), func(leaf *flow.Value) bool { return isText(leaf, ".") })
}

// isGivenMeantDot reports whether a call in the package passes such a field, or such a constant, for a parameter.
func (b *body) isGivenMeantDot(param int) bool {
	return param >= 0 && slices.ContainsFunc(b.pkg.mentions[b.fn.object], func(m mention) bool {
		if m.call == nil {
			return false
		}
		operands := flow.Operands(b.Info, m.call)
		if param >= len(operands) {
			return false
		}
		text, isConst := flow.StringConst(b.Info, operands[param])
		field := storedVar(b.Info, operands[param])
		return isConst && symbolic.IsDot(text) || field != nil && b.pkg.variable(field).MeansDot
	})
}
