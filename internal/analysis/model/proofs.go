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
	"github.com/rootfix/rootfix/internal/analysis/guards"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/texttest"
)

// A prover works out what the conditions of one declaration prove about its values.
type prover struct {
	*body
	gates   [numClaims]map[flow.ID][]gate
	matched map[*types.Var]bool
	members map[member]*flow.Value
	written map[role]texttest.Proved // see provedWhereWritten
	holders map[flow.ID]bool         // see hasTestedField

	extraRoles int // see spendRole
}

// A claim is a kind of thing that the outcome of a condition can prove.
type claim uint8

const (
	closesWays claim = iota // the text cannot use some ways
	notALink                // the directory entry is not a symlink
	isConstant              // the text equals a constant
	notNil                  // the error is not nil
	numClaims
)

// A proof names a value, and what is proved of it. For the claims other than closesWays that is everything.
type proof struct {
	id     flow.ID
	value  *flow.Value
	proved texttest.Proved

	onlyCleaned bool        // it holds only where the value is used in its cleaned form
	layout      string      // if set, it holds only where the value is part of text with this layout
	leads       bool        // the value is the first piece of that layout
	boundary    *flow.Value // the directory that the value was compared with, or nil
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
	addLoop := func(n ast.Node) {
		if c != closesWays || !flow.IsLoop(n) {
			return
		}
		if loop, ok := pr.fullLoopOf(n); ok {
			for _, p := range pr.proofsOfLoop(loop) {
				gates[p.id] = append(gates[p.id], gate{loop.done, p, n})
			}
		}
	}
	for _, n := range pr.Bodies {
		addLoop(n)
		if flow.Body(n) == nil {
			continue
		}
		for _, cond := range pr.Conditions(n) {
			addLoop(pr.Parent(cond))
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
			isExportedField := option.Kind == flow.Field && option.Var != nil && option.Var.Exported()
			if isExportedField && option.Var.Pkg() == pr.pkg.Pass.Pkg && !pr.pkg.mayBeSet(option.Var) && pr.fn.object != nil {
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

// provedBy returns what the gates prove on every way to at. A way through one of the exempt nodes needs no gate.
func (pr *prover) provedBy(gates []gate, at ast.Node, exempt ...flow.Gate) (proved texttest.Proved) {
	gates = flow.Near(gates, at, func(g gate) ast.Node { return g.Node })
	var open texttest.Proved // not yet asked about
	for _, g := range gates {
		open |= g.proved
	}
	for open != 0 {
		// Properties that the same gates prove are asked about together.
		property := open & -open
		alike, proving := open, slices.Clone(exempt)
		for _, g := range gates {
			if !g.proved.Has(property) {
				alike &^= g.proved
			} else if alike &= g.proved; g.loop == nil || !flow.Contains(g.loop, at) {
				proving = append(proving, g.Gate)
			}
		}
		if open &^= alike; len(proving) > len(exempt) && pr.Passes(at, proving) {
			proved |= alike
		}
	}
	return proved
}

// holds reports whether a claim is proved of a value on every way to at.
func (pr *prover) holds(c claim, id flow.ID, at ast.Node) bool {
	return pr.provedBy(pr.gatesOf(c)[id], at) != 0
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
			return shared(merged(left), merged(right))
		}
	case *ast.Ident:
		if defs := pr.Reaching(e); len(defs) == 1 && defs[0].IsAssignment() && defs[0].Rhs.End() <= e.Pos() && pr.isVerdict(e, defs[0]) {
			return pr.proofs(c, defs[0].Rhs, outcome)
		}
	}
	switch c {
	case notALink:
		return pr.testedEntry(cond, outcome)
	case notNil:
		if test, ok := cond.(*ast.BinaryExpr); ok && isEqual(test, !outcome) && flow.IsError(pr.Info.TypeOf(test.X)) && pr.Info.Types[test.Y].IsNil() {
			return pr.wholly(pr.Value(test.X))
		}
		return nil
	case isConstant:
		if test, ok := cond.(*ast.BinaryExpr); ok && isEqual(test, outcome) && pr.isName(test.Y) {
			return pr.wholly(pr.Value(test.X))
		}
		return nil
	}
	return pr.proofsOfTest(cond, outcome)
}

// isVerdict reports whether a variable is the bool that says how its definition went: its only value, or its last.
func (pr *prover) isVerdict(name *ast.Ident, def *flow.Def) bool {
	results, isTuple := pr.Info.TypeOf(def.Rhs).(*types.Tuple)
	return !flow.IsError(pr.Info.TypeOf(name)) && (!isTuple || def.Index == results.Len()-1)
}

// merged makes one of the proofs that hold of the same value in the same places, so that what they imply together is seen.
func merged(proofs []proof) (out []proof) {
	for _, p := range proofs {
		i := slices.IndexFunc(out, func(q proof) bool { return q.id == p.id && q.layout == p.layout && q.onlyCleaned == p.onlyCleaned })
		if i < 0 {
			out = append(out, p)
			continue
		}
		out[i].proved, out[i].boundary = (out[i].proved | p.proved).Implied(), cmp.Or(out[i].boundary, p.boundary)
	}
	return out
}

// shared returns what is proved whichever of two tests had the outcome.
func shared(left, right []proof) (both []proof) {
	for _, p := range left {
		both = append(both, alsoBy(right, p)...)
	}
	// What the right one proves on a condition may follow from what the left one proves on none.
	for _, p := range right {
		if p.onlyCleaned || p.layout != "" || p.boundary != nil {
			both = append(both, alsoBy(left, p)...)
		}
	}
	return both
}

// alsoBy returns as much of a proof as the others prove too, wherever it holds.
func alsoBy(others []proof, p proof) []proof {
	var proved texttest.Proved
	for _, q := range others {
		if q.id == p.id && (q.layout == "" || q.layout == p.layout) && (!q.onlyCleaned || p.onlyCleaned) {
			proved |= q.proved
		}
	}
	if p.proved &= proved.Implied(); p.proved == 0 {
		return nil
	}
	return []proof{p}
}

func (pr *prover) wholly(v *flow.Value) []proof {
	return []proof{{id: pr.ID(v), value: v, proved: texttest.Everything}}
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
		name := flow.LastName(mask.Y)
		coversLinks := guards.MentionsModeSymlink(pr.Info, mask.Y) || name != nil && name.Name == "ModeType"
		hasNoLinkBit := coversLinks && types.ExprString(e.Y) == "0" && isEqual(e, outcome)
		if hasNoLinkBit || guards.MentionsModeSymlink(pr.Info, e.Y) && isEqual(e, !outcome) {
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
