package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// This file follows a path through a field or a package's variable. Whatever is stored there counts at every use.

// storedPaths returns the built paths that a field holds.
func (pkg *pkgState) storedPaths(field *types.Var) []path {
	if field == nil || !typekind.MayHoldPath(field.Type()) {
		return nil
	}
	known := pkg.variable(field)
	if known.havePaths {
		return known.Paths
	}
	known.havePaths = true
	var paths []path
	for _, s := range pkg.storesTo(field) {
		if s.isZero || pkg.isEmptyContainer(s.expr) {
			continue
		}
		mixed := true
		if s.expr != nil && pkg.Info.Types[s.expr].Value == nil {
			s.fn.attempt(func() {
				stored, other := s.paths(field)
				paths, mixed = append(paths, stored...), other
			})
		} else if text, ok := flow.StringConst(pkg.Info, s.expr); ok && text == "" {
			mixed = false
		}
		known.Mixed = known.Mixed || mixed
	}
	known.Paths = symbolic.Union(paths)
	return known.Paths
}

// holdsOnlyBuilt reports whether a field holds built paths, and nothing else.
func (pkg *pkgState) holdsOnlyBuilt(field *types.Var) bool {
	return len(pkg.storedPaths(field)) > 0 && !pkg.variable(field).Mixed
}

// isEmptyContainer reports whether e makes a map, a list or a channel with nothing in it.
func (pkg *pkgState) isEmptyContainer(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CompositeLit:
		return len(e.Elts) == 0
	case *ast.CallExpr:
		name, _ := e.Fun.(*ast.Ident)
		return name != nil && pkg.Info.Uses[name] == types.Universe.Lookup("make")
	}
	return false
}

// paths returns the built paths that a store puts in a field, and whether it may put other text there.
func (s store) paths(field *types.Var) (paths []path, other bool) {
	b, v := s.fn.body(), s.value()
	for _, p := range b.guardedPaths(v, s.expr) {
		switch {
		case p.IsEmpty(), b.pkg.fieldAtHead(p) == field && !slices.ContainsFunc(p.Steps, movesPath): // cleared, or copied from another struct
		case b.detach(p).HasVariableName(), p.Has(symbolic.FS):
			paths = append(paths, b.detach(p))
		case s.isInSetter():
			paths, other = append(paths, b.fromCallers(p)...), true
		default:
			other = true
		}
	}
	return paths, other
}

func movesPath(s step) bool {
	return s.Op != symbolic.Clean && s.Op != symbolic.Abs && s.Op != symbolic.Checked
}

// guardedPaths returns the paths of v at a node, with its tests and its guard.
func (b *body) guardedPaths(v *flow.Value, at ast.Node) []path {
	paths := b.prover.refined(v, at)
	if !slices.ContainsFunc(paths, path.IsBuilt) && !b.fn.mayGuard() {
		return paths
	}
	paths = symbolic.Map(paths, func(p path) path { return b.grader.asResolvedAt(p, at) })
	if guard := b.grader.at(v, at).guard; guard != symbolic.Unguarded {
		return symbolic.Extend(paths, step{Op: symbolic.Checked, Guard: guard})
	}
	return paths
}

// isInSetter reports whether the store outlives its function, whose results then do not show it:
//
//	func (e *export) setTarget(p string) { e.target = p }
func (s store) isInSetter() bool {
	b := s.fn.body()
	var target ast.Expr
	switch stmt := b.Parent(s.expr).(type) {
	case *ast.SendStmt:
		return true
	case *ast.AssignStmt:
		target = stmt.Lhs[max(slices.Index(stmt.Rhs, s.expr), s.result)]
	}
	for {
		switch e := target.(type) {
		case *ast.SelectorExpr:
			target = e.X
		case *ast.IndexExpr:
			return true
		case *ast.Ident:
			holder := b.Local(e)
			if holder == nil {
				return true
			}
			_, isPointer := holder.Type().Underlying().(*types.Pointer)
			return isPointer && slices.Contains(b.Params, holder)
		default:
			return false
		}
	}
}

// fromCallers returns p for each built path that the package's calls give the parameter at its head.
func (b *body) fromCallers(p path) []path {
	if p.Head.Kind != symbolic.Parameter || p.Head.Fields != "" || p.In != "" {
		return nil
	}
	steps := b.detach(p).Steps
	return symbolic.Map(b.passedFor(p.Head.Param), func(passed path) path {
		return passed.Closed(p.Head.Taint.ClosedWays()).ThenAll(steps)
	})
}

func (b *body) passedFor(param int) []path {
	known := b.pkg.variable(b.Params[param])
	if known.passed != nil {
		return *known.passed
	}
	known.passed = new([]path)
	var paths []path
	if typekind.HoldsText(b.Params[param].Type()) {
		b.eachOperand(param, func(caller *body, arg ast.Expr, call *ast.CallExpr) {
			paths = append(paths, caller.builtPaths(arg, call)...)
		})
	}
	*known.passed = symbolic.Union(paths)
	return *known.passed
}

// eachOperand visits what the package's calls give a parameter.
func (b *body) eachOperand(param int, visit func(caller *body, arg ast.Expr, call *ast.CallExpr)) {
	for _, m := range b.mentionsOf(b.OwnerOf(param)) {
		if m.call == nil {
			continue
		}
		m.fn.attempt(func() {
			caller := m.fn.body()
			if c := caller.callTo(m.call); c != nil {
				for _, arg := range c.args(param) {
					visit(caller, arg, m.call)
				}
			}
		})
	}
}

// builtPaths returns the paths of e that the function or its callers have built, as any other function sees them.
func (b *body) builtPaths(e ast.Expr, at ast.Node) (paths []path) {
	if b.Info.Types[e].Value != nil {
		return nil
	}
	for _, p := range b.guardedPaths(b.Value(e), at) {
		if b.detach(p).HasVariableName() {
			paths = append(paths, b.detach(p))
		} else {
			paths = append(paths, b.fromCallers(p)...)
		}
	}
	return paths
}

// detach restates p for a function that does not call this one, and so knows nothing of its parameters.
func (b *body) detach(p path) path {
	p = p.Portable().MapSteps(func(s step) step {
		if inputs := b.inputsOf(s.Taint); len(inputs) > 0 {
			s.Taint.Field = b.pkg.newHolder(holder{inputs: inputs})
		}
		s.Param, s.Taint = 0, b.asCalled(s.Taint).Detached()
		return s
	})
	head := symbolic.Origin{Text: path{Head: p.Head}.Spelling(), IsRoot: p.Head.IsRoot, IsFenced: p.Head.IsFenced, Tree: p.Head.Tree, Taint: b.asCalled(p.Head.Taint).Detached()}
	if p.Head.Kind == symbolic.Global {
		head.Kind = symbolic.Global
	}
	p.Head = head
	return p
}

// withStored returns p with the field it starts from replaced by what is stored
// there. A field that is the root of further names stays: its stores answer for it.
func (pkg *pkgState) withStored(p path, asRoot bool) []path {
	field := pkg.fieldAtHead(p)
	isRoot := asRoot || p.StartsBelowHead() && p.Tail().Varies()
	if field == nil || isRoot && p.Head.IsRoot {
		return []path{p}
	}
	stored := pkg.storedPaths(field)
	if len(stored) == 0 {
		return []path{p}
	}
	if isRoot && !slices.ContainsFunc(stored, func(q path) bool { return q.Has(symbolic.FS) }) {
		p.Head.IsRoot = p.Head.IsRoot || slices.ContainsFunc(stored, path.IsUnderRoot)
		return []path{p}
	}
	paths := symbolic.Map(stored, func(q path) path { return q.ThenAll(p.Steps) })
	if pkg.variable(field).Mixed {
		paths = append(paths, p)
	}
	return paths
}
