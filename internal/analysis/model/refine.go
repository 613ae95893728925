package model

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/texttest"
)

// refined returns the paths of v, with what the conditions on the way to at have proved.
func (pr *prover) refined(v *flow.Value, at ast.Node) []path { return pr.refinedAs(v, at, false) }

// refinedAs is refined. asName says that v is used as a name, not as the whole path.
func (pr *prover) refinedAs(v *flow.Value, at ast.Node, asName bool) []path {
	return (&refinement{prover: pr, at: at}).paths(v, asName, 0)
}

// A refinement answers questions about the values at one node.
type refinement struct {
	*prover
	at   ast.Node
	memo map[role]taint

	takenAsClean symbolic.Choosers // the parameters whose prefix test holds only if callers clean them
	isFenced     bool              // a built path among the values was tested to lie inside a directory
	roots        []symbolic.Origin // the parameters that such a test compares with
	prefix       string            // how the code spells a tested prefix that a value can climb out of
}

// paths returns those of v, which lies depth fields down in the value that was asked about.
func (r *refinement) paths(v *flow.Value, asName bool, depth int) []path {
	paths := r.withTestedEntries(r.eval.paths(v), r.at)
	who := symbolic.TaintOf(paths).Who(symbolic.AllWays)
	if who == 0 || who&symbolic.Stranger == 0 && !r.fn.mayProve() || len(r.gatesOf(closesWays)) == 0 {
		return paths
	}
	if depth < maxFields && r.hasTestedField(v) {
		return r.byField(v, asName, depth)
	}
	r.prefix = ""
	open := r.open(role{value: v, asName: asName})
	return symbolic.Map(paths, func(p path) path {
		open := open
		if field := r.memberValue(v, p.In); p.In != "" && field != nil {
			open = open.LimitedTo(r.open(role{value: field, asName: asName})) // it may have been tested before it was put there
		}
		if !r.isComparedWith(p.Head) {
			p.Head.Taint = p.Head.Taint.LimitedTo(open)
		}
		p.Head.IsFenced = p.Head.IsFenced || r.isFenced
		p.Head.TakenAsClean = p.Head.TakenAsClean || isParam(p) && r.takenAsClean&symbolic.Param(p.Head.Param) != 0
		if p.IsAtTop() && open.Open[symbolic.Absolute] == 0 {
			p.Head = symbolic.Origin{Text: p.Head.Text} // a test has shown where below "/" it lies
		}
		if r.prefix != "" && !asName && len(p.Steps) == 0 && p.Head.Taint.IsStrangers() {
			name := step{Op: symbolic.Append, Child: true, Text: p.Head.Text, Taint: p.Head.Taint}
			return path{Head: symbolic.Origin{Text: r.prefix}, In: p.In}.Then(name)
		}
		return r.withResolved(p).MapSteps(func(s step) step {
			absolute := s.Taint.Open[symbolic.Absolute] // says nothing of the whole, unless the step leads it
			s.Taint = s.Taint.LimitedTo(open)
			if p.Head.Text != "" {
				s.Taint.Open[symbolic.Absolute] = absolute
			}
			if s.Value != 0 {
				s.Taint = s.Taint.LimitedTo(r.open(role{value: r.eval.added[s.Value-1], asName: true, isAdded: true}))
			}
			return s
		})
	})
}

// withResolved applies what is proved of a resolved directory to the names in it, whatever was added since.
func (r *refinement) withResolved(p path) path {
	for i, s := range p.Steps {
		if s.Op == symbolic.Resolve && s.Value != 0 {
			open := r.open(role{value: r.eval.added[s.Value-1]})
			inside := path{Steps: p.Steps[:i]}.MapTaints(func(t taint) taint { return t.LimitedTo(open) })
			p.Steps = slices.Concat(inside.Steps, p.Steps[i:])
		}
	}
	return p
}

// isComparedWith reports whether a path was tested to lie inside its own head. That says nothing of the head, which a caller may have built.
func (r *refinement) isComparedWith(head symbolic.Origin) bool {
	return slices.ContainsFunc(r.roots, func(root symbolic.Origin) bool {
		return head.Kind == symbolic.Parameter && head.Param == root.Param && head.Fields == root.Fields
	})
}

// maxRoles bounds the parts of a value whose tests count at one node. Any further parts are taken as untested.
const maxRoles = 128

// A value of more than usualRoles parts draws on an allowance for the whole declaration.
const (
	usualRoles    = 32
	maxExtraRoles = 50_000
)

func (pr *prover) spendRole() {
	if pr.extraRoles++; pr.extraRoles > maxExtraRoles {
		panic(flow.LimitError(fmt.Sprintf("its paths are reassigned so often that more than %d values would need a proof", maxExtraRoles)))
	}
}

// A role is one use of a value.
type role struct {
	value     *flow.Value
	asName    bool            // it is not the start of a path
	isAdded   bool            // it is added to other text
	isCleaned bool            // it is cleaned before it is used
	layout    string          // of the text that it is a piece of
	known     texttest.Proved // on the way by which it gets into its variable
}

// gatesFor returns the gates whose proofs hold for a use.
func (r *refinement) gatesFor(use role) []gate {
	var gates []gate
	for _, v := range []*flow.Value{use.value, r.ofEveryElement(use.value)} {
		if v != nil {
			gates = append(gates, flow.Near(r.gatesOf(closesWays)[r.identity(v)], r.at, func(g gate) ast.Node { return g.Node })...)
		}
	}
	sortGates(gates)
	return slices.DeleteFunc(gates, func(g gate) bool {
		return !strings.Contains(use.layout, g.layout) || g.onlyCleaned && !use.isCleaned && !r.isCleaned(use.value)
	})
}

// proved returns what the gates prove of a value itself.
func (r *refinement) proved(use role, gates []gate) texttest.Proved {
	v, proved := use.value, use.known
	if len(gates) > 0 {
		if proved |= r.provedBy(gates, r.at); v.Expr != nil && v.Expr.Pos() < r.at.Pos() && r.Parent(v.Expr) != nil {
			proved |= r.provedWhereWritten(use)
		}
	}
	if use.isCleaned && r.eval.startsAtTop(v) {
		proved |= texttest.Rooted
	}
	if proved == 0 {
		return 0
	}
	if proved.LeavesPrefix() && !use.isAdded {
		// A function cannot see whether its parameter was cleaned, so each call answers for that.
		if paths := r.eval.paths(v); len(paths) == 1 && isParam(paths[0]) {
			proved, r.takenAsClean = proved|texttest.Tidy, r.takenAsClean|symbolic.Param(paths[0].Head.Param)
		}
	}
	if use.isCleaned || r.isCleaned(v) {
		proved = proved.AfterClean()
	}
	if proved = proved.Implied(); !proved.Has(texttest.Inside) && !use.asName && r.hidesClimbing(v) {
		return 0
	}
	return proved
}

// provedWhereWritten returns what was proved of a value before it was assigned. That is the same for every later use.
func (pr *prover) provedWhereWritten(use role) texttest.Proved {
	proved, ok := pr.written[use]
	if !ok {
		at := use.value.Expr
		proved = pr.provedBy((&refinement{prover: pr, at: at}).gatesFor(use), at)
		if pr.written == nil {
			pr.written = map[role]texttest.Proved{}
		}
		pr.written[use] = proved
	}
	return proved
}

// open returns the taint of a value with just the ways that no condition closes, to it or to what it is made of.
func (r *refinement) open(use role) taint {
	if t, ok := r.memo[use]; ok {
		return t
	}
	v := use.value
	own := r.eval.taint(v)
	if own.Who(symbolic.AllWays) == 0 {
		return taint{}
	}
	if r.memo == nil {
		r.memo = map[role]taint{}
	} else if len(r.memo) > 2*maxRoles {
		return own
	} else if len(r.memo) > usualRoles {
		r.spendRole()
	}
	r.memo[use] = taint{}
	gates := r.gatesFor(use)
	proved := r.proved(use, gates)
	r.isFenced = r.isFenced || proved.Has(texttest.Inside) && slices.ContainsFunc(r.eval.paths(v), path.HasVariableName)
	open := own
	if len(r.memo) <= maxRoles {
		open = own.LimitedTo(r.openInParts(use, own))
	}
	left := open.Closed(proved.Closed())
	for _, g := range gates {
		if g.boundary == nil || !proved.Has(g.proved) {
			continue
		}
		if proved.LeavesPrefix() && r.prefix == "" {
			r.prefix = Spell(g.boundary.Expr)
		}
		// Staying inside Join(dir, user) does not keep that inside dir.
		var names taint
		for _, p := range r.eval.paths(g.boundary) {
			if names = names.Plus(p.Tail()); p.Head.Kind == symbolic.Parameter && !p.IsBuilt() && g.proved != texttest.Everything {
				r.roots = append(r.roots, p.Head)
			}
		}
		if names.Who(symbolic.Climbing) != 0 && g.proved != texttest.Everything {
			names = names.LimitedTo(r.open(role{value: g.boundary, asName: true})).LimitedTo(open)
			left.Open[symbolic.Up] |= names.Open[symbolic.Up]
			left.Open[symbolic.Dots] |= names.Open[symbolic.Dots]
		}
	}
	r.memo[use] = left
	return left
}

// openInParts is open, by what is proved of the parts of a value alone.
func (r *refinement) openInParts(use role, own taint) (open taint) {
	v := use.value
	var inherited taint
	transfer := r.about(v).does.Transfer
	if transfer != catalog.Decodes {
		for _, part := range r.rolesOfParts(use) {
			inherited, open = inherited.Plus(r.eval.taint(part.value)), open.Plus(r.open(part))
		}
	}
	if transfer.Edits() && len(v.Args) > 0 {
		open = r.eval.editOf(transfer, v).Apply(open)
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
	return open
}

// rolesOfParts returns the uses of the values that a used value is made from.
func (r *refinement) rolesOfParts(use role) (parts []role) {
	v := use.value
	layout := r.layoutOf(r.piecesOfName(v))
	for i, part := range r.partsOf(v) {
		next := role{value: part, asName: use.asName || i > 0, isAdded: use.isAdded || i > 0, layout: layout}
		next.isCleaned = r.about(v).does.Transfer == catalog.CleansPath && r.pkg.holds(r.about(v).does)
		if v.Kind == flow.Choice {
			next = use
			next.value, next.known = part, r.provedOnWayInto(v, i, use)
		}
		parts = append(parts, next)
	}
	return parts
}

// provedOnWayInto returns what is proved of one value of a variable wherever no later assignment has replaced it:
//
//	if !filepath.IsLocal(name) {
//		name = filepath.Base(name)
//	}
func (r *refinement) provedOnWayInto(variable *flow.Value, i int, use role) texttest.Proved {
	name, ok := variable.Expr.(*ast.Ident)
	if !ok || len(variable.Args) < 2 || len(variable.Args) > symbolic.MaxAlternatives {
		return use.known
	}
	defs := variable.Defs()
	if defs == nil {
		return use.known
	}
	use.value = variable.Args[i]
	gates := r.gatesFor(use)
	if len(gates) == 0 {
		return use.known
	}
	var replaced []flow.Gate
	for _, later := range defs[i+1:] {
		if later.IsAssignment() && later.Node.Pos() < name.Pos() {
			replaced = append(replaced, flow.Gate{Node: later.Node})
		}
	}
	return use.known | r.provedBy(gates, name, replaced...)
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
	if field := pr.fieldBehind(v); field != nil {
		return []*flow.Value{field}
	}
	if v.Kind != flow.Field {
		return v.Args
	}
	holder := v.Args[0].Plain()
	if lit, ok := holder.Expr.(*ast.CompositeLit); ok && holder.Kind == flow.Composite && flow.StructOf(holder.Type) != nil {
		for i, arg := range holder.Args {
			if flow.LiteralField(pr.Info, lit, flow.StructOf(holder.Type), i) == v.Var {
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
