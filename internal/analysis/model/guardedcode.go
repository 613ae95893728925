package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/guards"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// guardedCode is a body as package guards sees it.
type guardedCode struct{ b *body }

func (c guardedCode) Describe(f *types.Func) *catalog.Call { return c.b.pkg.known(f).does }
func (c guardedCode) TakesPath(f *types.Func) bool         { return c.b.pkg.known(f).op != nil }
func (c guardedCode) IsStandard(f *types.Func) bool        { return c.b.pkg.IsStandard(f) }
func (c guardedCode) SameFile(v *flow.Value) *flow.Value   { return c.b.sameFile(v) }
func (c guardedCode) LooksAtLeafOf(v *flow.Value) bool     { return c.b.grader.looksAtLeafOf(v) }

// LacksSeparator is false for a prefix that is still being evaluated, and so has no paths yet.
func (c guardedCode) LacksSeparator(prefix *flow.Value) bool {
	return len(c.b.eval.paths(prefix)) > 0 && !c.b.endsInSeparator(prefix)
}

func (c guardedCode) Resolves(call *ast.CallExpr) bool {
	if c.b.aboutCall(call).does.Transfer == catalog.ResolvesLinks {
		return true
	}
	bound := c.b.callTo(call)
	return bound != nil && slices.ContainsFunc(bound.guards(), func(g ParamGuard) bool { return g.Guard == symbolic.Uncompared })
}

func (c guardedCode) TestOf(call *ast.CallExpr) guards.Test {
	callee, bound := c.b.aboutCall(call), c.b.callTo(call)
	if bound != nil && bound.vets().confines() {
		return guards.Proven
	}
	helper := c.b.pkg.byObject[callee.object]
	usesFiles := helper != nil && helper.anyCall(func(call staticCall) bool { return call.op != nil && !call.op.Inspects })
	if usesFiles || !c.b.fn.isContainmentTest(staticCall{call, callee}) {
		return guards.NoTest
	}
	return guards.Unproven
}
