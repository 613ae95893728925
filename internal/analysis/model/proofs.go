package model

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A prover works out what the conditions of one declaration prove about its values.
type prover struct {
	*body
	gates   [numClaims]map[flow.ID][]gate
	matched map[*types.Var]bool
	trusted symbolic.Choosers // the parameters that a test takes to be cleaned
}

// A claim is a kind of thing that the outcome of a condition can prove.
type claim uint8

const (
	closesWays claim = iota // the text cannot use some ways
	notALink                // the directory entry is not a symlink
	isConstant              // the text equals a constant
	numClaims
)

// inside stands beside the ways in a proof. It marks a test that compares a
// path with its root, the only kind that still sees anything once Join has
// worked the ".." into the path.
const inside = symbolic.NumWays

var (
	staysInside = symbolic.Leaving | inside.Set()
	isHarmless  = symbolic.AllWays | inside.Set()
)

// A proof names a value, and the ways that are closed to it. For the other claims that is all of them.
type proof struct {
	id     flow.ID
	value  *flow.Value
	ways   symbolic.Ways
	fields string // as in Vets
	within string // if set, it holds only where the value is part of text with this layout; see layoutOf
}

// A gate is a branch that proves something.
type gate struct {
	flow.Gate
	proof
	loop ast.Node // if set, the proof holds only after this loop
}

// gatesOf returns, for each value, the branches of the declaration that prove the claim.
func (pr *prover) gatesOf(c claim) map[flow.ID][]gate {
	if pr.gates[c] != nil {
		return pr.gates[c]
	}
	gates := map[flow.ID][]gate{}
	pr.gates[c] = gates
	for _, n := range pr.Bodies {
		if loop, ok := n.(*ast.RangeStmt); ok && c == closesWays {
			for _, p := range pr.proofsOfLoop(loop) {
				gates[p.id] = append(gates[p.id], gate{flow.Gate{Node: loop.X}, p, loop})
			}
		}
		if flow.Body(n) == nil {
			continue
		}
		for _, cond := range pr.Conditions(n) {
			for _, outcome := range []bool{true, false} {
				for _, p := range pr.proofsOfBranch(c, cond, outcome) {
					gates[p.id] = append(gates[p.id], gate{Gate: flow.Gate{Node: cond, Branch: true, Outcome: outcome}, proof: p})
					if option := pr.optOut(cond); c == closesWays && option != nil {
						gates[p.id] = append(gates[p.id], gate{Gate: flow.Gate{Node: option.Cond, Branch: true}, proof: p})
					}
				}
			}
		}
	}
	for _, list := range gates {
		sortGates(list)
	}
	return gates
}

// optOut returns the if statement around a test that runs unless the owner of the receiver has turned it off, or nil.
// An option that the package sets itself may be on by default.
//
//	if !s.AllowAnyPath { … }
func (pr *prover) optOut(test ast.Node) *ast.IfStmt {
	for n := pr.Parent(test); n != nil; n = pr.Parent(n) {
		stmt, ok := n.(*ast.IfStmt)
		if !ok || stmt.Else != nil || !flow.Contains(stmt.Body, test) {
			continue
		}
		if not, ok := stmt.Cond.(*ast.UnaryExpr); ok && not.Op == token.NOT {
			option := pr.Value(not.X).Plain()
			if option.Kind == flow.Field && option.Var != nil && option.Var.Exported() && option.Var.Pkg() == pr.pkg.pass.Pkg && !pr.pkg.switched[option.Var] && pr.fn.object != nil {
				if holder := option.Args[0].Plain(); holder.Kind == flow.Param && holder.Var == pr.fn.object.Signature().Recv() {
					return stmt
				}
			}
		}
	}
	return nil
}

func sortGates(gates []gate) {
	slices.SortStableFunc(gates, func(a, b gate) int { return cmp.Compare(a.Node.Pos(), b.Node.Pos()) })
}

// closedBy returns the ways that the gates close on every way to at.
func (pr *prover) closedBy(gates []gate, at ast.Node) (closed symbolic.Ways) {
	gates = flow.Near(gates, at, func(g gate) ast.Node { return g.Node })
	var previous []flow.Gate
	passes := false
	for w := range inside + 1 {
		var closing []flow.Gate
		for _, g := range gates {
			if g.ways.Has(w) && (g.loop == nil || !flow.Contains(g.loop, at)) {
				closing = append(closing, g.Gate)
			}
		}
		if !slices.Equal(closing, previous) {
			previous, passes = closing, pr.Passes(at, closing)
		}
		if passes {
			closed |= w.Set()
		}
	}
	return closed
}

// holds reports whether a claim is proved of a value on every way to at.
func (pr *prover) holds(c claim, id flow.ID, at ast.Node) bool {
	return pr.closedBy(pr.gatesOf(c)[id], at) != 0
}

// proofsOfBranch is proofs for a condition that may be a case of a switch on a value.
func (pr *prover) proofsOfBranch(c claim, cond ast.Expr, outcome bool) []proof {
	if _, isCase := pr.Parent(cond).(*ast.CaseClause); isCase {
		if tag := pr.Parent(pr.Parent(pr.Parent(cond))).(*ast.SwitchStmt).Tag; tag != nil {
			cond = &ast.BinaryExpr{X: tag, Op: token.EQL, Y: cond}
		}
	}
	return pr.proofs(c, cond, outcome)
}

// proofs returns what is proved once cond has had the given outcome.
func (pr *prover) proofs(c claim, cond ast.Expr, outcome bool) []proof {
	pr.pkg.descend()
	defer pr.pkg.ascend()
	cond = ast.Unparen(cond)
	switch e := cond.(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return pr.proofs(c, e.X, !outcome)
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			left, right := pr.proofs(c, e.X, outcome), pr.proofs(c, e.Y, outcome)
			if outcome == (e.Op == token.LAND) {
				return append(left, right...) // both had the outcome
			}
			return shared(left, right)
		}
	case *ast.Ident:
		if defs := pr.Reaching(e); len(defs) == 1 && defs[0].IsAssignment() && defs[0].Rhs.End() <= e.Pos() && !flow.IsError(pr.Info.TypeOf(e)) {
			return pr.proofs(c, defs[0].Rhs, outcome)
		}
	}
	switch c {
	case notALink:
		return pr.testedEntry(cond, outcome)
	case isConstant:
		if test, ok := cond.(*ast.BinaryExpr); ok && isEqual(test, outcome) && pr.isName(test.Y) {
			return pr.wholly(pr.Value(test.X))
		}
		return nil
	}
	return pr.proofsOfTest(cond, outcome)
}

// shared returns what is proved whichever of two tests had the outcome.
func shared(left, right []proof) (both []proof) {
	for _, p := range left {
		var ways symbolic.Ways
		for _, q := range right {
			if q.id == p.id && (q.within == "" || q.within == p.within) {
				ways |= q.ways
			}
		}
		if p.ways &= ways; p.ways != 0 {
			both = append(both, p)
		}
	}
	return both
}

func (pr *prover) wholly(v *flow.Value) []proof {
	return []proof{{id: pr.ID(v), value: v, ways: isHarmless}}
}

// isName reports whether e is a constant that names something inside a directory.
func (pr *prover) isName(e ast.Expr) bool {
	text, _ := flow.StringConst(pr.Info, e)
	return symbolic.HasName(text) && !strings.Contains(text, "..")
}

func isEqual(e *ast.BinaryExpr, outcome bool) bool {
	return e.Op == token.EQL && outcome || e.Op == token.NEQ && !outcome
}

// testedEntry returns the directory entry that a test has shown not to be a symlink.
func (pr *prover) testedEntry(test ast.Expr, outcome bool) []proof {
	var entry ast.Expr
	switch e := test.(type) {
	case *ast.BinaryExpr:
		// A walk reports an error only for its root, a directory or an entry that is gone.
		if flow.IsError(pr.Info.TypeOf(e.X)) && isEqual(e, !outcome) && pr.Info.Types[e.Y].IsNil() {
			if err := pr.Value(e.X).Plain(); err.Kind == flow.Param && err.Index > 0 {
				return pr.wholly(&flow.Value{Kind: flow.Param, Var: pr.Params[err.Index-1]})
			}
		}
		mask, ok := ast.Unparen(e.X).(*ast.BinaryExpr)
		if !ok || mask.Op != token.AND {
			return nil
		}
		name := lastName(mask.Y)
		coversLinks := pr.mentionsModeSymlink(mask.Y) || name != nil && name.Name == "ModeType"
		if coversLinks && types.ExprString(e.Y) == "0" && isEqual(e, outcome) || pr.mentionsModeSymlink(e.Y) && isEqual(e, !outcome) {
			entry = mask.X
		}
	case *ast.CallExpr:
		if operands := flow.Operands(pr.Info, e); outcome && len(operands) == 1 && pr.aboutCall(e).does.Test == catalog.IsNotLink {
			entry = operands[0]
		}
	}
	if entry == nil {
		return nil
	}
	return pr.wholly(pr.describedEntry(pr.Value(entry)))
}
