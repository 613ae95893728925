package model

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// refined returns the paths of v, with what the conditions on the way to at have proved.
func (pr *prover) refined(v *flow.Value, at ast.Node) []path { return pr.refinedAs(v, at, false) }

// refinedAs is refined. asName says that v is used as a name, not as the whole path.
func (pr *prover) refinedAs(v *flow.Value, at ast.Node, asName bool) []path {
	paths := pr.withTestedEntries(pr.eval.paths(v), at)
	who := symbolic.TaintOf(paths).Who(symbolic.AllWays)
	if who == 0 || who&symbolic.Stranger == 0 && !pr.fn.mayProve() || len(pr.gatesOf(closesWays)) == 0 {
		return paths
	}
	r := refinement{pr, at, map[role]taint{}}
	open := r.open(role{value: v, asName: asName})
	return symbolic.Map(paths, func(p path) path {
		p.Head.Taint = p.Head.Taint.LimitedTo(open)
		if p.IsAtTop() && open.Open[symbolic.Absolute] == 0 {
			p.Head = symbolic.Origin{Text: p.Head.Text} // a test has shown where below "/" it lies
		}
		return p.MapSteps(func(s step) step {
			absolute := s.Taint.Open[symbolic.Absolute] // says nothing of the whole, unless the step leads it
			s.Taint = s.Taint.LimitedTo(open)
			if p.Head.Text != "" {
				s.Taint.Open[symbolic.Absolute] = absolute
			}
			if s.Value != 0 {
				s.Taint = s.Taint.LimitedTo(r.open(role{value: pr.eval.added[s.Value-1], asName: true}))
			}
			return s
		})
	})
}

// A refinement answers questions about the values at one node.
type refinement struct {
	*prover
	at   ast.Node
	memo map[role]taint
}

// A role is a value, used as a name or as the start of a path.
type role struct {
	value  *flow.Value
	asName bool
	field  string // of the value, if only that is used
	within string // the layout of the text that it is a part of
}

// covers reports whether a proof about a value holds for one use of it.
func (p proof) covers(use role) bool {
	testsField := use.field == "" || p.fields == "" || slices.Contains(strings.Fields(p.fields), use.field)
	return testsField && strings.Contains(use.within, p.within)
}

// open returns the taint of a value with just the ways that no condition closes, to it or to what it is made of.
func (r refinement) open(use role) taint {
	if t, ok := r.memo[use]; ok {
		return t
	}
	r.memo[use] = taint{}
	v := use.value
	own := r.eval.taint(v)
	if own.Who(symbolic.AllWays) == 0 {
		return taint{}
	}
	gates := r.gatesOf(closesWays)[r.identity(v)]
	gates = slices.DeleteFunc(slices.Clone(gates), func(g gate) bool { return !g.covers(use) })
	closed := r.closedBy(gates, r.at)
	if len(gates) > 0 && v.Expr != nil && v.Expr.Pos() < r.at.Pos() && r.Parent(v.Expr) != nil {
		closed |= r.closedBy(gates, v.Expr) // it was tested before it was assigned
	}
	if !closed.Has(inside) && !use.asName && r.hidesClimbing(v) {
		closed = 0
	}
	var inherited, open taint
	transfer := r.about(v).does.Transfer
	if transfer != catalog.Decodes {
		layout := r.layoutOf(r.piecesOfName(v))
		for i, part := range r.partsOf(v) {
			inherited = inherited.Plus(r.eval.taint(part))
			next := role{value: part, asName: use.asName || i > 0 && v.Kind != flow.Choice, within: layout}
			if v.Kind == flow.Field {
				next.field = v.Name
			} else if v.Kind == flow.Choice {
				next.field, next.within = use.field, use.within
			}
			open = open.Plus(r.open(next))
		}
	}
	if (transfer == catalog.Respells || transfer == catalog.Replaces) && len(v.Args) > 0 {
		open = r.eval.editOf(transfer, v).apply(open)
	} else if r.pkg.joinerOf(v) == respellingJoiner {
		open = open.Respelled()
	}
	// What the parts did not bring starts here.
	for w := range symbolic.NumWays {
		open.Open[w] |= own.Open[w] &^ inherited.Open[w]
	}
	if transfer == catalog.LastElement {
		open.Open[symbolic.Dots] |= open.Open[symbolic.Up]
	}
	r.memo[use] = own.LimitedTo(open).Closed(closed)
	return r.memo[use]
}

// hidesClimbing reports whether v is a name joined to a root. Join has then
// cancelled the ".." against the root, and a test of the text finds nothing.
func (pr *prover) hidesClimbing(v *flow.Value) bool {
	return slices.ContainsFunc(pr.eval.paths(v), func(p path) bool {
		hasRoot := !p.Head.Taint.IsStrangers() && !(p.Head.Kind == symbolic.Constant && (p.Head.Text == "." || p.Head.Text == ""))
		return hasRoot && p.IsClean() && p.IsBuilt() && p.Tail().Open[symbolic.Up] != 0
	})
}

// partsOf returns the values that v is made from: for a field of a literal, that field alone.
func (pr *prover) partsOf(v *flow.Value) []*flow.Value {
	if v.Kind == flow.Element {
		return v.Args[:1] // the index only picks
	}
	if v.Kind != flow.Field {
		return v.Args
	}
	holder := v.Args[0].Plain()
	if lit, ok := holder.Expr.(*ast.CompositeLit); ok && holder.Kind == flow.Composite && StructOf(holder.Type) != nil {
		for i, arg := range holder.Args {
			if literalField(pr.Info, lit, StructOf(holder.Type), i) == v.Var {
				return []*flow.Value{arg}
			}
		}
	}
	return v.Args
}

// withTestedEntries makes a listed name fixed where its entry is known not to be a link.
func (pr *prover) withTestedEntries(paths []path, at ast.Node) []path {
	isListed := func(s step) bool { return s.Entry != 0 && s.Taint.Varies() }
	if !slices.ContainsFunc(paths, func(p path) bool { return slices.ContainsFunc(p.Steps, isListed) }) {
		return paths
	}
	return symbolic.Map(paths, func(p path) path {
		return p.MapSteps(func(s step) step {
			if isListed(s) && pr.holds(notALink, flow.ID(s.Entry), at) {
				s.Taint = taint{}
			}
			return s
		})
	})
}

// isOneOfConstants reports whether a variable was matched against constant names on every way to this use.
func (pr *prover) isOneOfConstants(use *ast.Ident, v *flow.Value) bool {
	local := pr.Local(use)
	if local == nil || !flow.IsText(local.Type()) {
		return false
	}
	matched, ok := pr.matched[local]
	if !ok {
		matched = slices.ContainsFunc(pr.Uses(local), func(use *ast.Ident) bool {
			test, isTest := pr.Parent(use).(*ast.BinaryExpr)
			_, isTag := pr.Parent(use).(*ast.SwitchStmt)
			return isTag || isTest && test.Op != token.ADD && pr.isName(test.Y)
		})
		pr.matched[local] = matched
	}
	return matched && pr.holds(isConstant, pr.ID(v), use)
}
