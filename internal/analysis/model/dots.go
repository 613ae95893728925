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

// scanDot records a field that is set to ".", or tested for it.
func (fn *function) scanDot(v *types.Var, e ast.Expr) {
	if v == nil || !v.IsField() || e == nil {
		return
	}
	if text, _ := flow.StringConst(fn.pkg.pass.TypesInfo, e); text == "." {
		fn.pkg.variable(v).MeansDot = true
	}
}

// endsInMeantDot reports whether the last name of p comes from such a field. A stranger's "." is as hostile as ever.
func (b *body) endsInMeantDot(p path) bool {
	for _, s := range slices.Backward(p.Steps) {
		if s.Adds() || s.Op == symbolic.Dir {
			return s.Op == symbolic.Join && !s.Taint.IsStrangers() && (s.Taint.Has(symbolic.MeansDot) || b.isGivenMeantDot(s.Param-1))
		}
	}
	return false
}

// isGivenMeantDot reports whether a call in the package passes such a field for a parameter.
func (b *body) isGivenMeantDot(param int) bool {
	return param >= 0 && slices.ContainsFunc(b.pkg.mentions[b.fn.object], func(m mention) bool {
		if m.call == nil {
			return false
		}
		operands := flow.Operands(b.Info, m.call)
		if param >= len(operands) {
			return false
		}
		field := storedVar(b.Info, operands[param])
		return field != nil && b.pkg.variable(field).MeansDot
	})
}
