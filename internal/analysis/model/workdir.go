package model

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// markingWorkingDirs recognises a helper that resolves names as a shell does:
//
//	if filepath.IsAbs(name) {
//		return name
//	}
//	return filepath.Join(dir, name)
//
// If dir is the directory of a file, as for a link's target or an include, it is
// no root, unless some function on the way tests that the result lies inside.
func (r *routine) markingWorkingDirs(results []path, index int) []path {
	if len(results) < 2 {
		return results
	}
	b := r.fn.body()
	tested := map[flow.ID]bool{}
	for _, call := range r.fn.calls {
		if call.does.Test == catalog.IsAbs && len(call.Args) == 1 {
			tested[b.identity(b.Value(call.Args[0]))] = true
		}
	}
	if len(tested) == 0 || r.fn.testsContainment() {
		return results
	}
	var passedWhole symbolic.Choosers
	for _, p := range results {
		if !p.Tail().Varies() {
			passedWhole |= p.Head.Taint.Open[symbolic.Up].OnlyParams()
		}
	}
	// The name need not be a parameter.
	returned, joins := map[flow.ID]bool{}, map[token.Pos]bool{}
	for _, ret := range b.Returns(r.node) {
		for _, leaf := range b.Returned(ret, index).Leaves() {
			returned[b.identity(leaf)] = true
		}
	}
	for _, call := range b.Calls {
		if n := len(call.Args); n > 1 {
			name := b.identity(b.Value(call.Args[n-1]))
			joins[call.Pos()] = joins[call.Pos()] || tested[name] && returned[name]
		}
	}
	return symbolic.Map(results, func(p path) path {
		joinsThatName := p.Tail().Open[symbolic.Up]&passedWhole != 0 || slices.ContainsFunc(p.Steps, func(s step) bool { return joins[s.Inner.Pos] })
		if !joinsThatName || p.Has(symbolic.WorkingDir) {
			return p
		}
		return p.Then(step{Op: symbolic.WorkingDir})
	})
}

// testsContainment reports whether the declaration holds anything like a test that a path is inside a directory.
func (fn *function) testsContainment() bool {
	return fn.contains.get(func() bool { return fn.anyCall(fn.isContainmentTest) })
}

// isNameUnderRoot reports whether e is Join(".", name), as a fix tests it. That name has a root
// of its own, so the test says nothing of the working directory.
func (fn *function) isNameUnderRoot(e ast.Expr) bool {
	join, ok := e.(*ast.CallExpr)
	if !ok || len(join.Args) < 2 || catalog.Name(flow.Callee(fn.pkg.Info, join)) != "path/filepath.Join" {
		return false
	}
	first, _ := flow.StringConst(fn.pkg.Info, join.Args[0])
	return first == "."
}

func (fn *function) isContainmentTest(call staticCall) bool {
	switch test := call.does.Test; {
	case call.does.Transfer == catalog.Relates:
		return true
	case test == catalog.IsLocal:
		return len(call.Args) != 1 || !fn.isNameUnderRoot(call.Args[0])
	case (test == catalog.HasPrefix || test == catalog.Contains) && len(call.Args) == 2:
		text, isConst := flow.StringConst(fn.pkg.Info, call.Args[1])
		return !isConst && test == catalog.HasPrefix || symbolic.HasDotDot(text)
	}
	s, ok := fn.pkg.summaryOf(call.object)
	if !ok || s.local == nil {
		return ok && s.vets().confines()
	}
	// A test may be wrong, and so vet nothing, and still show what is meant.
	results := s.local.signature().Results()
	return results.Len() == 1 && !flow.IsText(results.At(0).Type()) && typekind.TakesText(s.local.signature()) &&
		s.local.fn.testsContainment() && !s.local.fn.isHelper()
}

// isTilde reports whether v is the home directory that a function puts in the place of a leading "~".
// Whoever writes such a name can write an absolute one, so the directory confines nothing.
func (b *body) isTilde(v *flow.Value) bool {
	if v.Var == nil || v.Var.Pkg() == nil || v.Var.Pkg().Path() != "os/user" {
		return false
	}
	for n := range ast.Preorder(b.Decl) {
		if e, ok := n.(ast.Expr); ok {
			literal, _ := e.(*ast.BasicLit)
			if text, _ := flow.StringConst(b.Info, e); strings.HasPrefix(text, "~") || literal != nil && literal.Value == "'~'" {
				return true
			}
		}
	}
	return false
}
