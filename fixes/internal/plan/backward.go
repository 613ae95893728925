package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A role is what a value is to the path that is being followed back.
type role int

const (
	whole role = iota // the path itself
	// head is the directory that names are joined to. If that was built in turn,
	// it is confined as well, but a field is a root in its own right.
	head
	// publicHead is a head that an exported function returns. It is a root too,
	// unless it has a variable name.
	publicHead
	// relative is a path that is joined to a root. Its own directories are boundaries too.
	relative
)

// A source is a value, or all that is stored in a place or a list, in a role. The goals are builds.
type source struct {
	value
	place *types.Var
	list  *list
	role  role
}

const (
	notBuiltHere   = "the path does not come from a Join or a sum that rootfix can follow"
	constantClimb  = `the path climbs with a constant "..", so leaving the directory is meant`
	anotherPackage = "another package builds the path, and the directory that it must stay in cannot be named here"
)

func (p *Planner) sourceNode(v value, r role) *node {
	return p.backward.node(source{value: v, role: r})
}

func (p *Planner) expandSource(s source, n *node) {
	if s.place != nil {
		p.expandStores(s, n)
		return
	} else if s.list != nil {
		n.add(s.list.addTo)
		for _, item := range s.list.items {
			n.link(p.sourceNode(item, s.role))
		}
		return
	}
	if reason := p.obstacleAt(s.expr.Pos()); reason != "" {
		n.endsAt(s.expr, reason)
		return
	}
	if l := p.listOf(s.value); l != nil {
		p.expandList(s, l, n)
		return
	}
	switch shape := p.shapeOf(s.value); shape.kind {
	case variable:
		p.expandVariable(s, shape.place, n)
	case joined:
		if isPath(p.Info.TypeOf(s.expr)) {
			n.add(func(w *web) { w.revisited[s.expr] = true })
		}
		p.expandJoin(s, shape, n)
	case concatenated:
		p.expandConcatenation(s, shape, n)
	case returned:
		p.expandReturned(s, shape, n)
	case matched:
		if op, reason := p.operationAt(shape.call); op == nil {
			n.endsAt(s.expr, reason)
			return
		} else if op.method != "Glob" {
			n.endsAt(s.expr, keptInList)
			return
		}
		n.add(func(w *web) { w.ops[shape.call] = true })
		n.link(p.sourceNode(valueOf(shape.subject), s.role))
	case derived, copied, element, pathText:
		n.link(p.sourceNode(valueOf(shape.subject), s.role))
	case unconfined:
		n.add(func(w *web) { w.revisited[s.expr] = true })
		n.link(p.sourceNode(valueOf(shape.subject), s.role))
	case confined:
		if shape.subject != nil && shape.method != "Join" {
			n.link(p.sourceNode(valueOf(shape.subject), s.role))
			return
		}
		if n.isGoal(); shape.subject != nil {
			n.sides = append(n.sides, p.sourceNode(valueOf(shape.subject), max(s.role, head)))
		}
	default:
		p.expandOpaque(s, n)
	}
}

func (p *Planner) expandList(s source, l *list, n *node) {
	switch {
	case l.fixed || s.role == relative:
		n.endsAt(s.expr, l.obstacle())
	case s.role == whole:
		n.link(p.backward.node(source{list: l}))
	default: // a list of roots is confined only for names of its own
		n.link(p.backward.node(source{list: l, role: publicHead}))
	}
}

func (p *Planner) expandReturned(s source, helper shape, n *node) {
	if s.role != whole && p.takesAbsolute(helper.call) {
		return
	}
	for _, passed := range p.passedArguments(helper) {
		switch step := passed.step(helper.call, p.sourceNode(valueOf(passed.arg), passed.roleIn(s.role))); {
		case s.role == relative:
		case passed.isAll():
			n.link(step)
			return
		case s.role == whole:
			n.sides = append(n.sides, step)
		default:
			n.link(step)
		}
	}
	if decl, ok := p.bodyOf(helper.call).(*ast.FuncDecl); ok && s.role == head && decl.Name.IsExported() {
		s.role = publicHead
	}
	n.add(func(w *web) { w.calls[helper.call] = true })
	n.link(p.backward.node(source{place: helper.place, role: s.role}))
}

// takesAbsolute reports whether a helper resolves names as a shell does. What it
// returns can be anywhere, so it is a root in its own right.
func (p *Planner) takesAbsolute(call *ast.CallExpr) bool {
	return p.names(p.bodyOf(call), "IsAbs", "Getwd") && !slices.ContainsFunc(p.At(p.bodyOf(call).Pos()).Calls, p.testsContainment)
}

func (p *Planner) expandOpaque(s source, n *node) {
	if variant := p.variantReturning(s.value); variant != nil && s.role != relative {
		n.add(func(w *web) { w.fetched[s.value] = variant })
		n.isGoal()
	} else if root, ok := p.rootOfResult(s.value); ok && s.role != relative {
		n.add(func(w *web) { w.under[s.expr] = root })
		if n.isGoal(); root.MayBePath {
			n.sides = append(n.sides, p.sourceNode(valueOf(root.Expr), max(s.role, head)))
		}
	} else if call, ok := s.expr.(*ast.CallExpr); ok && p.isForeign(call) {
		n.endsAt(s.expr, anotherPackage)
	} else if !p.isConstant(s.expr) && !isPath(p.Info.TypeOf(s.expr)) {
		n.endsAt(s.expr, notBuiltHere)
	}
}

func (p *Planner) isForeign(call *ast.CallExpr) bool {
	callee := flow.Callee(p.Info, call)
	return callee != nil && callee.Pkg() != nil && callee.Pkg() != p.Pass.Pkg && !isStandard(callee.Pkg())
}

func (p *Planner) expandJoin(s source, join shape, n *node) {
	names := join.parts[1:]
	fixed := p.areConstant(names)
	switch text, _ := p.constant(names[len(names)-1]); {
	case fixed && slices.ContainsFunc(names, p.isClimbing), symbolic.HasDotDot(text):
		n.endsAt(s.expr, constantClimb)
	case s.role == relative && !p.isBoundary(join.subject):
	case s.role != whole && p.isWorkingDir(join.subject): // this only makes a root absolute
	case fixed && (s.role >= publicHead || p.isConstant(join.subject)):
		n.link(p.sourceNode(valueOf(join.subject), max(s.role, head)))
	default:
		p.isBuild(s, join.subject, n)
		if fixed { // the variable name, if there is one, comes earlier
			n.sides = append(n.sides, p.sourceNode(valueOf(join.subject), s.role))
		}
		for _, name := range names {
			if s.role == relative && isString(p.Info.TypeOf(name)) && p.cutName(name) == nil {
				n.sides = append(n.sides, p.sourceNode(valueOf(name), relative))
			}
		}
	}
}

func (p *Planner) isWorkingDir(e ast.Expr) bool {
	return slices.ContainsFunc(p.At(e.Pos()).Value(e).Leaves(), func(v *flow.Value) bool { return catalog.Name(v.Func) == "os.Getwd" })
}

// isBoundary reports whether what follows the first part of a relative path must stay in it.
// After "/" it cannot leave, and beside a file it may.
func (p *Planner) isBoundary(first ast.Expr) bool {
	text, isConst := p.constant(first)
	return !p.isParent(first) && (!isConst || symbolic.HasName(text))
}

func (p *Planner) isClimbing(e ast.Expr) bool {
	text, _ := p.constant(e)
	return symbolic.HasDotDot(text)
}

func (p *Planner) expandConcatenation(s source, sum shape, n *node) {
	l, hasRoot := p.layoutOf(sum.pieces)
	switch {
	case s.role == relative && hasRoot && (l.glued || sum.subject != nil && !p.isBoundary(sum.subject) || !symbolic.HasName(l.root[0].Text) && sum.subject == nil):
	case hasRoot && !l.glued && (s.role < publicHead || p.varies(sum.pieces[1:])):
		p.isBuild(s, sum.subject, n)
		if sum.subject != nil && !p.varies(sum.pieces[1:]) { // the variable name, if there is one, comes earlier
			n.sides = append(n.sides, p.sourceNode(valueOf(sum.subject), s.role))
		}
	case hasRoot && l.glued && p.isDirectory(sum.subject):
		p.isBuild(s, sum.subject, n)
	case sum.subject != nil && !slices.ContainsFunc(sum.pieces, func(piece Piece) bool { return symbolic.HasDotDot(piece.Text) }):
		n.link(p.sourceNode(valueOf(sum.subject), s.role))
	default:
		n.endsAt(s.expr, notBuiltHere)
	}
}

// isDirectory reports whether e, to which a name is glued, is a root rather
// than a built path that gets a suffix. Only a root can be reported that way.
func (p *Planner) isDirectory(e ast.Expr) bool { return len(p.originOf(e).names) == 0 }

// isBuild makes a node a goal. What it is built on joins the web if that is a built path too.
func (p *Planner) isBuild(s source, first ast.Expr, n *node) {
	n.add(func(w *web) { w.builds[s.expr] = true })
	if n.isGoal(); first != nil {
		n.sides = append(n.sides, p.sourceNode(valueOf(first), max(s.role, head)))
	}
}

func (p *Planner) expandVariable(s source, v *types.Var, n *node) {
	if v.IsField() {
		switch {
		case s.role == whole && v.Pkg() == p.Pass.Pkg && !isPath(v.Type()) && !p.originOf(s.expr).hasNames():
			n.endsAt(s.expr, notBuiltHere)
		case s.role == whole, isPath(v.Type()) && s.role != relative:
			n.link(p.backward.node(source{place: v, role: s.role}))
		}
		return
	}
	if s.role == whole && p.expandFenced(s, v, n) {
		return
	}
	if reason := p.obstacleToRetyping(v); reason != "" && v.Kind() != types.ParamVar {
		n.endsAt(s.expr, reason)
		return
	}
	for _, d := range p.At(v.Pos()).Reaching(s.expr) {
		p.expandDef(s, v, d, n)
	}
}

// expandDef follows one of the definitions that give a variable its value.
func (p *Planner) expandDef(s source, v *types.Var, d *flow.Def, n *node) {
	step := n.step(func(w *web) { w.places[v], w.defs[d] = true, true })
	if from, ok := givenBy(d); ok {
		step.link(p.sourceNode(from, s.role))
		return
	}
	switch stmt := d.Node.(type) {
	case *ast.ValueSpec: // without a value
	case *ast.FuncDecl, *ast.FuncLit:
		if v.Kind() != types.ResultVar {
			p.expandParameter(s, v, stmt, step)
		}
	default:
		if loop, ok := p.Parent(d.Node).(*ast.RangeStmt); ok && loop.Value == d.Lhs && loop.Tok == token.DEFINE {
			step.link(p.sourceNode(valueOf(loop.X), s.role))
		} else {
			step.endsAt(d.Node, notBuiltHere)
		}
	}
}

// givenBy returns the value that an assignment or a declaration gives its variable, or that += adds to.
func givenBy(d *flow.Def) (value, bool) {
	switch stmt := d.Node.(type) {
	case *ast.AssignStmt:
		if stmt.Tok == token.ADD_ASSIGN {
			return valueOf(d.Lhs), true
		}
		return value{ast.Unparen(d.Rhs), d.Index}, d.Lhs != nil
	case *ast.ValueSpec:
		return value{ast.Unparen(d.Rhs), d.Index}, d.Rhs != nil
	}
	return value{}, false
}

// expandParameter ends the search, since each caller that builds a path has a
// finding of its own. Only a walk builds paths for the function that it calls.
func (p *Planner) expandParameter(s source, v *types.Var, fn ast.Node, n *node) {
	walks := p.walksCalling(fn)
	switch {
	case s.role == relative:
	case isPath(v.Type()):
		n.isGoal()
	case len(walks) == 0 || p.At(fn.Pos()).Signature(fn).Params().At(0) != v || p.obstacleToChanging(fn) != "":
		if root, ok := p.walkRootIn(fn, v); ok && p.Lookup(types.ExprString(root.Expr), s.expr.Pos()) == p.Info.ObjectOf(identOf(root.Expr)) {
			// The parameter stays a string, so this step is not the variable's.
			mention := p.sourceNode(s.value, s.role).step(func(w *web) { w.under[s.expr] = root })
			mention.isGoal()
		} else if len(walks) > 0 {
			n.endsAt(s.expr, p.obstacleToChanging(fn))
		} else {
			n.endsAt(s.expr, "the path is a parameter, and what calls the function is out of sight")
		}
	case p.staysText(v, fn, walks, s.expr):
		root := walks[0].Args[0]
		mention := p.sourceNode(s.value, s.role).step(func(w *web) { w.under[s.expr] = Root{Expr: root, MayBePath: true} })
		mention.isGoal()
		mention.sides = append(mention.sides, p.sourceNode(valueOf(root), max(s.role, head)))
	default:
		n.isGoal()
		for _, walk := range walks {
			n.add(func(w *web) { w.entered[v], w.ops[walk] = true, true })
			n.sides = append(n.sides, p.sourceNode(valueOf(walk.Args[0]), max(s.role, head)))
		}
	}
}

// expandStores follows all that a field is given, or that a function returns.
func (p *Planner) expandStores(s source, n *node) {
	if reason := p.obstacleToRetyping(s.place); reason != "" {
		n.endsAt(nil, reason)
		return
	}
	n.add(func(w *web) { w.places[s.place] = true })
	for _, stored := range p.storesTo(s.place) {
		n.link(p.sourceNode(stored, s.role))
	}
	if !s.place.IsField() {
		for _, d := range p.At(s.place.Pos()).Defs(s.place) {
			p.expandDef(s, s.place, d, n)
		}
	}
}
