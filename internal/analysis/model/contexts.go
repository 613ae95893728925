package model

import (
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// inContext describes what the package puts in a context under a key.
func (pkg *pkgState) inContext(key *flow.Value) taint {
	t := symbolic.Anything()
	if pkg.isDependency() {
		return t
	}
	for _, m := range pkg.contexts[:min(len(pkg.contexts), maxWrites)] {
		if len(m.call.Args) != 3 || !mayHoldName(pkg.pass.TypesInfo.TypeOf(m.call.Args[2])) {
			continue
		}
		m.fn.attempt(func() {
			b := m.fn.body()
			if sameKey(key, b.Value(m.call.Args[1])) {
				held := symbolic.TaintOf(b.prover.refinedAs(b.Value(m.call.Args[2]), m.call, true))
				t = t.Plus(held.Without(held.By.OnlyParams()))
			}
		})
	}
	return t.Part()
}

// sameKey reports whether two values are the same constant, variable or empty struct.
func sameKey(a, b *flow.Value) bool {
	if !types.Identical(a.Type, b.Type) {
		return false
	}
	switch a, b = a.Plain(), b.Plain(); {
	case a.Kind != b.Kind:
		return false
	case a.Kind == flow.Const && a.Const != nil && b.Const != nil:
		return a.Const.ExactString() == b.Const.ExactString()
	case a.Kind == flow.Global:
		return a.Var == b.Var
	}
	return a.Kind == flow.Composite && len(a.Args)+len(b.Args) == 0
}
