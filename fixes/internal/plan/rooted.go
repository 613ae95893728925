package plan

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// A migration works out the rewrites that give a web the path type.
//
// Each place of the web changes its type, so all that is stored there must
// become a path, and each use that does not take a path gets the text. That
// keeps the code compiling, and behaving as before, whatever else it does.
type migration struct {
	*Planner
	*web
	group  []*attempt
	locals locals

	variants map[ast.Node]*variant
	own      map[*types.Var]*separation
	twins    map[*types.Var]string
	taken    map[value]bool // the values whose user takes a path
	existing *catalog.Support
	rewrites []Rewrite
	refusal  string
}

// A variant is how a function comes to take or return paths.
type variant struct {
	name  string          // of the function that takes over the body, or "" if the signature changes
	calls []*ast.CallExpr // those that use the new signature
}

func newMigration(p *Planner, w *web, group []*attempt) *migration {
	return &migration{Planner: p, web: w, group: group, locals: locals{}, twins: map[*types.Var]string{}, taken: map[value]bool{}}
}

func (m *migration) refuse(reason string) { m.refusal = cmp.Or(m.refusal, reason) }

func (m *migration) rewrite(r Rewrite) { m.rewrites = append(m.rewrites, r) }

// decide fills in the rewrites, or says why the web cannot be migrated.
func (m *migration) decide() string {
	for before := -1; before != len(m.places) && m.refusal == ""; {
		before = len(m.places)
		m.separateVariables()
		m.chooseVariants()
		m.addForcedPlaces()
	}
	if m.refusal != "" {
		return m.refusal
	}
	m.addNeighbours()
	m.declare()
	for _, place := range inOrder(m.retyped()) {
		m.fill(place)
	}
	for _, place := range inOrder(m.places) {
		if m.needsTwin(place) {
			m.fillTwin(place)
		}
	}
	for _, call := range inOrder(m.ops) {
		m.operate(call)
	}
	for _, e := range inOrder(m.revisited) {
		if m.revisited[e] {
			m.take(valueOf(e))
		}
	}
	for _, ret := range inOrder(m.fences) {
		m.rewrite(m.fences[ret])
	}
	m.passPaths()
	m.addChecks()
	m.removeOldChecks()
	m.giveText()
	return m.refusal
}

// retyped returns the places whose type changes.
func (m *migration) retyped() map[*types.Var]bool {
	places := map[*types.Var]bool{}
	for place := range m.places {
		if !m.hasPathType(place.Type()) && !m.needsTwin(place) {
			places[place] = true
		}
	}
	return places
}

// hasPathType reports whether t is the type of an earlier fix, or a list of it, and notes which that is.
func (m *migration) hasPathType(t types.Type) bool {
	if list, ok := t.(*types.Slice); ok {
		t = list.Elem()
	} else if results, ok := t.(*types.Tuple); ok && results.Len() > 0 {
		t = results.At(0).Type()
	}
	found := catalog.SupportOf(t)
	if found != nil && m.existing != nil && found.Type != m.existing.Type {
		m.refuse("paths of two copies of the support code meet here")
	}
	m.existing = cmp.Or(m.existing, found)
	return found != nil
}

func (m *migration) chooseVariants() {
	m.variants = map[ast.Node]*variant{}
	named := map[string]bool{}
	for _, place := range inOrder(m.retyped()) {
		if place.Kind() != types.ResultVar && (place.Kind() != types.ParamVar || m.own[place] != nil) {
			continue
		}
		fn, _ := m.ownerOf(place)
		if m.variants[fn] != nil {
			continue
		}
		v := &variant{calls: m.callsOf(fn)}
		if reason := cmp.Or(m.obstacleToChanging(fn), m.unwantedResult(fn)); reason != "" {
			if !m.canSplit(fn) {
				m.refuse(reason)
				return
			}
			v.name = m.splitName(fn.(*ast.FuncDecl), func(name string) bool { return named[name] })
			v.calls = slices.DeleteFunc(v.calls, func(call *ast.CallExpr) bool { return !m.calls[call] })
			named[v.name] = true
		}
		m.variants[fn] = v
	}
}

// unwantedResult finds a call that takes several results at once, and has no place for a path among them.
func (m *migration) unwantedResult(fn ast.Node) string {
	results := m.At(fn.Pos()).Signature(fn).Results()
	for i := range results.Len() {
		for _, call := range m.callsOf(fn) {
			if results.Len() > 1 && m.places[results.At(i)] && !m.discards(value{call, i}) && !m.canForce(m.takerOf(value{call, i})) {
				return "a result that becomes a path is passed on together with others"
			}
		}
	}
	return ""
}

func (m *migration) canForce(place *types.Var) bool {
	return place != nil && m.obstacleToRetyping(place) == "" && !m.needsTwin(place) && (m.places[place] || place.Kind() == types.LocalVar)
}

func (m *migration) discards(v value) bool {
	switch parent := m.Parent(m.Outermost(v.expr)).(type) {
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		return true
	case *ast.AssignStmt:
		id := identOf(parent.Lhs[slices.Index(parent.Rhs, m.Outermost(v.expr))+v.index])
		return id != nil && id.Name == "_"
	}
	return false
}

// addForcedPlaces adds the variables that are given a path where no String call can stand.
func (m *migration) addForcedPlaces() {
	force := func(v value) {
		if place := m.takerOf(v); place != nil && m.obstacleToRetyping(place) == "" && !m.needsTwin(place) {
			m.places[place] = true
			m.markDef(m.At(place.Pos()), place, v)
		} else if !m.discards(v) {
			m.refuse("a result that becomes a path is passed on together with others")
		}
	}
	for fn, v := range m.variants {
		results := m.At(fn.Pos()).Signature(fn).Results()
		for i := range results.Len() {
			for _, call := range v.calls {
				if results.Len() > 1 && m.places[results.At(i)] {
					force(value{call, i})
				}
			}
		}
	}
	for _, call := range inOrder(m.ops) {
		if m.sinkAt(call).Kind == catalog.Glob {
			force(valueOf(call))
		}
	}
	for fn, v := range m.variants {
		for _, walk := range m.walksCalling(fn) {
			m.ops[walk] = m.ops[walk] || v.name == "" && m.places[m.walkedParameter(walk)]
		}
	}
	maps.DeleteFunc(m.ops, func(_ *ast.CallExpr, made bool) bool { return !made })
	for _, list := range inOrder(m.retyped()) {
		for _, use := range m.Mentions(list) {
			if loop, ok := m.Parent(use).(*ast.RangeStmt); ok && isList(list.Type()) && loop.Value != nil && m.placeOf(loop.Value) != nil {
				m.places[m.placeOf(loop.Value)] = true
				m.refuse(m.obstacleToRetyping(m.placeOf(loop.Value)))
			}
		}
	}
}

// addNeighbours gives the calls that are no findings the style of the others on the same path.
func (m *migration) addNeighbours() {
	seen := map[*flow.Func]bool{}
	for _, place := range inOrder(m.retyped()) {
		f := m.At(place.Pos())
		if place.IsField() || seen[f] {
			continue
		}
		seen[f] = true
		// What a guard of the project's own allows must stay allowed.
		if slices.ContainsFunc(f.Calls, func(call *ast.CallExpr) bool {
			return m.calleeName(call) == "path/filepath.EvalSymlinks"
		}) {
			continue
		}
		for _, call := range f.Calls {
			sink := m.sinkAt(call)
			if sink == nil || sink.Method == "" && sink.Kind != catalog.Temp || sink.Since > m.GoMinor() && m.GoMinor() >= 24 || m.opts.Withheld[call] || m.hasOwnFinding(call) {
				continue
			}
			op, _ := m.operationAt(call)
			if op == nil || op.notRoot != "" || len(sink.Args) != 1 {
				continue
			}
			if arg := sink.Args[0]; m.yields(valueOf(call.Args[arg.Index])) && (arg.Write || !arg.Follow || m.linksMeant(f, m.originOf(call.Args[arg.Index])) == "") {
				m.ops[call] = true
			}
		}
	}
}

// yields reports whether a value can be made a path without leaving it unconfined.
func (m *migration) yields(v value) bool {
	if _, ok := m.under[v.expr]; ok && v.index == 0 {
		return true
	}
	switch s := m.shapeOf(v); s.kind {
	case variable:
		return m.hasPathType(s.place.Type()) || m.holdsPath(v.expr, s.place)
	case joined:
		return m.builds[v.expr] || m.hasPathType(m.Info.TypeOf(v.expr)) || m.yields(valueOf(s.subject)) && !slices.ContainsFunc(s.parts[1:], m.isClimbing)
	case concatenated:
		return m.builds[v.expr] || s.subject != nil && m.yields(valueOf(s.subject)) && !slices.ContainsFunc(s.pieces, func(p Piece) bool { return climbs(p.Text) })
	case derived, copied, element:
		return m.yields(valueOf(s.subject))
	case returned:
		fn, _ := m.ownerOf(s.place)
		return m.hasPathType(s.place.Type()) || m.places[s.place] && m.usesVariant(fn, s.call)
	case matched:
		return m.ops[s.call]
	case pathText:
		return m.hasPathType(m.Info.TypeOf(s.subject))
	case unconfined, confined:
		return m.hasPathType(m.Info.TypeOf(v.expr))
	}
	return false
}

func (m *migration) usesVariant(fn ast.Node, call *ast.CallExpr) bool {
	v := m.variants[fn]
	return v != nil && (v.name == "" || m.calls[call])
}

// holdsPath reports whether a mention of a place has the path type afterwards.
func (m *migration) holdsPath(mention ast.Expr, place *types.Var) bool {
	if own := m.own[place]; own != nil {
		return own.mentions[identOf(mention)]
	}
	return m.places[place]
}

// take makes a value a path, for a user that needs one.
func (m *migration) take(v value) {
	if m.taken[v] {
		return
	}
	if !m.yields(v) {
		m.wrap(v, m.isRootOfGroup(v.expr))
		return
	}
	s := m.shapeOf(v)
	if root, ok := m.under[v.expr]; ok {
		if root.Expr != nil && m.Info.Defs[identOf(root.Expr)] != nil && (m.places[m.placeOf(root.Expr)] || m.places[m.lastField(m.Info.TypeOf(root.Expr), root.Fields)]) {
			m.refuse("the root of the walk becomes a path itself")
		}
		m.rewrite(Under{at(v.expr), root})
		return // it is built from the text, so it is not taken
	}
	m.taken[v] = true
	switch s.kind {
	case variable:
		if m.needsTwin(s.place) {
			m.readTwin(v.expr, s.place)
		}
	case joined:
		m.join(s)
	case concatenated:
		m.concatenate(v.expr, s)
	case derived:
		if s.method == "Dir" && m.isParent(s.subject) && !m.At(v.expr.Pos()).InLoop(v.expr) {
			if o := m.originFromCallers(s.subject); len(o.names) == 1 && !o.hasFixedName {
				m.refuse("the code takes the parent of a parent, which leaves the root for a short name; that may be meant")
			}
		}
		derive := Derive{at(s.call), s.method, s.method == "Map" || s.method == "Convert"}
		if m.calleeName(s.call) == "path/filepath.Clean" && m.shapeOf(valueOf(s.subject)).kind == joined {
			m.rewrite(Unwrap{at(v.expr), s.subject})
		} else {
			m.rewrite(derive)
		}
		m.keepComments(s.call, s.subject)
		m.take(valueOf(s.subject))
	case copied:
		if place := m.placeOf(s.subject); place != nil && m.needsTwin(place) {
			m.refuse("the path is a rewritten copy of the field " + place.Name())
		}
		m.rewrite(Copy{at(v.expr), s.subject})
	case element:
		m.take(valueOf(s.subject))
	case pathText:
		m.rewrite(Unwrap{at(v.expr), s.subject})
	case unconfined:
		if m.yields(valueOf(s.subject)) {
			m.rewrite(Unwrap{at(v.expr), s.subject})
			m.take(valueOf(s.subject))
		}
	}
}

// wrap makes a path of a string that no build of the web has made.
func (m *migration) wrap(v value, isRoot bool) {
	if _, isTuple := m.Info.TypeOf(v.expr).(*types.Tuple); isTuple {
		m.refuse("a variable that holds the path is also given one of several results of " + types.ExprString(v.expr))
		return
	}
	text, isConst := m.constant(v.expr)
	_, isReturned := m.Parent(v.expr).(*ast.ReturnStmt)
	m.rewrite(AsPath{at(v.expr), isRoot, isConst && text == "" && isReturned && !m.FileAt(v.expr.Pos()).HasComment(v.expr.Pos(), v.expr.End())})
}

func (m *migration) isRootOfGroup(e ast.Expr) bool {
	return m.placeOf(e) != nil && slices.ContainsFunc(m.group, func(a *attempt) bool { return m.isRoot(e, a.origin) })
}

// keepComments refuses to write an expression anew if it has a comment outside the parts that are kept.
func (m *migration) keepComments(e ast.Expr, kept ...ast.Expr) {
	file, pos := m.FileAt(e.Pos()), e.Pos()
	for _, part := range kept {
		if part != nil {
			if file.HasComment(pos, part.Pos()) {
				break
			}
			pos = part.End()
		}
	}
	if file.HasComment(pos, e.End()) {
		m.refuse("a comment inside the path's expression would be lost")
	}
}

// fill makes paths of all that is stored in a place.
func (m *migration) fill(place *types.Var) {
	if place.IsField() || place.Kind() == types.ResultVar {
		for _, stored := range m.storesTo(place) {
			m.take(stored)
		}
	}
	for _, id := range m.Mentions(place) {
		if grow, ok := m.Parent(m.Named(id)).(*ast.AssignStmt); ok && grow.Tok == token.ADD_ASSIGN && grow.Lhs[0] == m.Named(id) && m.holdsPath(id, place) {
			if !m.effects.Pure(grow.Lhs[0]) {
				m.refuse("the path is extended in place")
			}
			m.rewrite(Grow{at(grow)})
		}
	}
	if place.IsField() {
		return
	}
	for _, d := range m.At(place.Pos()).Defs(place) {
		if stmt, isAssign := d.Node.(*ast.AssignStmt); d.Lhs == nil || !m.holdsPath(d.Lhs, place) || isAssign && !isAssignment(stmt) {
			continue
		}
		if loop, ok := m.Parent(d.Node).(*ast.RangeStmt); ok && d.Node == d.Lhs {
			if loop.Value != d.Lhs || !m.yields(valueOf(loop.X)) {
				m.refuse("the variable " + place.Name() + " holds both the path and the items of a loop")
			}
		} else if d.Rhs != nil {
			m.take(value{ast.Unparen(d.Rhs), d.Index})
		}
	}
}

// operate turns a call into a method of its path.
func (m *migration) operate(call *ast.CallExpr) {
	op, reason := m.operationAt(call)
	if op == nil {
		m.refuse(reason)
		return
	}
	r := Operation{At: at(call), Method: op.method, Path: op.Args[0].Index}
	path := valueOf(call.Args[r.Path])
	switch {
	case op.Method == "Rename" && !m.yields(path) && m.effects.Pure(call.Args[1]) && !m.dropsComment(call, 1):
		r.Method, r.Path, path = "RenameFrom", 1, valueOf(call.Args[1])
	case len(op.Args) == 2:
		m.take(valueOf(call.Args[1]))
	case op.Method == "Remove" && m.isParent(path.expr):
		r.Method = "Prune"
	case op.Kind == catalog.Walk && !m.places[m.walkedParameter(call)]:
		r.Method += "Strings"
	case op.Method == "Open" || op.Method == "Create" || op.Method == "OpenFile":
		m.cleanNames(call)
	}
	if m.yields(path) {
		m.take(path)
	} else {
		m.wrap(path, op.Kind == catalog.Root || op.Kind == catalog.Walk || m.isRootOfGroup(path.expr))
	}
	m.rewrite(r)
}

// cleanNames finds the calls of Name on a file that a call opens. Below ".", os.Root puts "./" before it.
func (m *migration) cleanNames(open *ast.CallExpr) {
	f := m.At(open.Pos())
	assign, ok := f.Parent(open).(*ast.AssignStmt)
	if !ok || f.Local(assign.Lhs[0]) == nil || f.OnlyDef(assign.Lhs[0]) == nil {
		return
	}
	for _, use := range f.Uses(f.Local(assign.Lhs[0])) {
		if name, ok := f.Parent(f.Parent(use)).(*ast.CallExpr); ok && m.calleeName(name) == "os.File.Name" {
			if user, ok := f.Parent(name).(*ast.CallExpr); !ok || m.sinkAt(user) == nil && derivations[m.calleeName(user)] == "" {
				m.rewrite(CleanName{at(name)})
			}
		}
	}
}

// passPaths gives paths to the functions whose parameters have changed, now or in an earlier fix.
func (m *migration) passPaths() {
	for _, fn := range inOrder(m.variants) {
		params := flow.Params(m.At(fn.Pos()).Signature(fn))
		for _, call := range m.variants[fn].calls {
			if name := m.variants[fn].name; name != "" {
				m.rewrite(Rename{at(calleeIdent(call)), name})
			}
			for i, arg := range flow.Operands(m.Info, call) {
				switch {
				case i >= len(params) || !m.places[params[i]] || m.own[params[i]] != nil || isPath(params[i].Type()):
				case m.isWithheld(call):
					m.wrap(valueOf(arg), false)
				default:
					m.take(valueOf(arg))
				}
			}
		}
	}
}

func calleeIdent(call *ast.CallExpr) *ast.Ident {
	for e := call.Fun; ; {
		switch fun := ast.Unparen(e).(type) {
		case *ast.IndexExpr:
			e = fun.X
		case *ast.IndexListExpr:
			e = fun.X
		case *ast.SelectorExpr:
			return fun.Sel
		default:
			return identOf(fun)
		}
	}
}

// giveText adds String to every path that nothing has taken.
func (m *migration) giveText() {
	var texts []Rewrite
	give := func(e ast.Expr) {
		if v := valueOf(e); !m.taken[v] && !m.printsStringer(m.Outermost(e)) {
			texts = append(texts, AsText{at(v.expr)})
		}
	}
	for _, place := range inOrder(m.retyped()) {
		for _, id := range m.Mentions(place) {
			use := m.Named(id)
			if index, ok := m.Parent(use).(*ast.IndexExpr); isList(place.Type()) {
				if ok && !m.isAssigned(index) {
					give(index)
				} else if ok {
					m.refuse("the path is kept in a list")
				}
			} else if !m.isAssigned(use) && m.holdsPath(id, place) {
				give(use)
			}
		}
		if place.Kind() != types.ResultVar {
			continue
		}
		if fn, _ := m.ownerOf(place); m.At(fn.Pos()).Signature(fn).Results().Len() == 1 {
			for _, call := range m.variants[fn].calls {
				if !m.discards(valueOf(call)) {
					give(call)
				}
			}
		}
	}
	// These go first, as they are the innermost wraps.
	m.rewrites = append(texts, m.rewrites...)
}

// hasOwnFinding reports whether a call is fixed, or left, for reasons of its own.
func (p *Planner) hasOwnFinding(call *ast.CallExpr) bool {
	return slices.ContainsFunc(p.reported[call], func(site *model.Site) bool {
		return rule.IsDefault(site.Rule) || slices.Contains(p.opts.Analyzers, site.Rule)
	})
}
