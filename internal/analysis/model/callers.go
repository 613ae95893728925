package model

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// asCalled narrows the string parameters in t to what callers are seen to pass.
func (b *body) asCalled(t taint) taint {
	whole := t.Whole
	t.Whole = 0
	for param := range whole.Params() {
		given, bit := b.givenTo(param), symbolic.Param(param)
		t.Traits |= given.Traits
		for w := range symbolic.NumWays {
			if given.Open[w] == 0 {
				t.Open[w] &^= bit
			}
		}
		if t.Open[symbolic.Up]&bit != 0 {
			t.Traits |= symbolic.FromCaller
		}
		if !given.Varies() {
			t.By &^= bit
		}
	}
	return t
}

// givenTo describes what a parameter can be. Only its traits, and which ways are open at all, mean anything.
func (b *body) givenTo(param int) taint {
	known := b.pkg.variable(b.Params[param])
	if known.given != nil {
		return *known.given
	}
	unknown := symbolic.Anything()
	known.given = &unknown
	calls := b.callsOf(b.OwnerOf(param))
	if len(calls) == 0 {
		return unknown
	}
	var t taint
	for _, m := range calls {
		given := unknown
		m.fn.attempt(func() {
			caller := m.fn.body()
			if c := caller.callTo(m.call); c != nil {
				c.refines = true
				passed := c.argTaint(param)
				if caller == b {
					passed = passed.Without(symbolic.Param(param)) // handed on to itself
				}
				given = caller.asCalled(passed)
			}
		})
		if t = t.Plus(given); t.Open[symbolic.Up] != 0 {
			t = unknown
			break
		}
	}
	t.Traits &= symbolic.Variable | symbolic.Listed | symbolic.Relative
	known.given = &t
	return t
}

// isCalledIndirectly reports whether a parameter may be filled by a call through an interface or a function value.
func (b *body) isCalledIndirectly(param int) bool {
	owner := b.OwnerOf(param)
	if owner != b.Decl {
		return len(b.callsOf(owner)) == 0
	}
	object := b.fn.object
	if object.Signature().Recv() != nil {
		if param == 0 {
			return false
		}
		if object.Exported() || b.pkg.UsesAbstract(object.Name()) {
			return true
		}
	}
	return b.fn.isValue()
}

// callsOf returns every call of a function, or nil if some are out of sight.
func (b *body) callsOf(fn ast.Node) []mention {
	var calls []mention
	if lit, ok := fn.(*ast.FuncLit); ok {
		for _, call := range b.CallsOf(lit) {
			calls = append(calls, mention{fn: b.fn, call: call})
		}
		return calls
	}
	object := b.fn.object
	calls = b.pkg.mentionsOf(object)
	// A constant in main is as often a stand-in for input as it is the real name.
	hidden := func(m mention) bool { return m.call == nil || m.fn.object != nil && m.fn.object.Name() == "main" }
	onlyItself := !slices.ContainsFunc(calls, func(m mention) bool { return m.fn != b.fn })
	if object.Exported() || b.pkg.UsesAbstract(object.Name()) || onlyItself || slices.ContainsFunc(calls, hidden) {
		return nil
	}
	return calls
}

// mentionsOf returns the uses of a function declaration, or of a literal.
func (b *body) mentionsOf(fn ast.Node) (mentions []mention) {
	lit, ok := fn.(*ast.FuncLit)
	if !ok {
		return b.pkg.mentionsOf(b.fn.object)
	}
	for _, use := range b.MentionsOf(lit) {
		m := mention{fn: b.fn, name: use}
		if call, ok := b.Parent(use).(*ast.CallExpr); ok && call.Fun == use {
			m.call = call
		}
		mentions = append(mentions, m)
	}
	return mentions
}
