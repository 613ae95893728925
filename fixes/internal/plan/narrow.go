package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

const tooWide = "os.Root keeps the name only in the outer directory"

// planOldRoot replaces an old root, or else checks the path or tests the name.
func (p *Planner) planOldRoot(a *attempt, mayReplace bool) string {
	if old := p.oldRoots[a.site.Call]; old != nil && mayReplace {
		if starts := p.startsThrough(old); starts != nil {
			a.starts, a.oldRoot = starts, old
			return ""
		}
	}
	if a.site.WholePath && slices.Contains(a.site.Call.Args, a.site.Arg) {
		if built := p.backward.explore(source{value: valueOf(a.site.Arg)}); built.reaches && len(built.loose) == 0 && p.planCheck(a, tooWide) == "" {
			a.starts = []*node{built}
			return ""
		}
	}
	if a.site.WholeName {
		return p.planNameOnly(a, "the callee takes the directory and the name as one")
	}
	return p.planNameOnly(a, tooWide)
}

// startsThrough returns the web of all the calls through an old root, or nil if one would end up less confined.
func (p *Planner) startsThrough(old *oldRoot) (starts []*node) {
	gone := slices.Clone(old.opening)
	if p.makesRootAnyway(old) {
		gone = append(gone, old.making)
	}
	var adds []func(*web)
	for _, call := range inOrder(old.calls) {
		if op, _ := p.operationAt(call); op == nil || p.isWithheld(call) {
			return nil
		}
		adds = append(adds, func(w *web) { w.ops[call] = true })
		for _, arg := range old.calls[call].Args {
			given := call.Args[arg.Index]
			path, isWhole := p.withoutSlashing(given), old.whole
			if whole, stmts := p.beforeRel(p.relativeName(given), old); whole != nil {
				if parent, ok := given.(*ast.CallExpr); ok && given == path {
					given = parent.Args[0]
				}
				path, isWhole, gone = whole, true, append(gone, stmts...)
			}
			built := p.backward.explore(source{value: valueOf(path)})
			switch {
			case built.reaches && len(built.loose) == 0 && (isWhole || p.canRebase(built, old)):
				starts = append(starts, built)
				if !isWhole {
					adds = append(adds, func(w *web) { w.rebase(built, old.dir) })
				}
			case isWhole || built.reaches || !p.meansTheSameAt(old.dir, call):
				return nil
			}
			adds = append(adds, func(w *web) { w.given[given] = oldArgument{path, old.dir, isWhole} })
		}
	}
	if old.whole && p.isOnlyUse(old.dir) || slices.ContainsFunc(gone, func(stmt ast.Stmt) bool { return p.FileAt(stmt.Pos()).HasComment(stmt.Pos(), stmt.End()) }) {
		return nil
	}
	adds = append(adds, func(w *web) {
		for _, stmt := range gone {
			w.gone[stmt] = true
		}
	})
	return append(starts, &node{reaches: true, adds: adds})
}

// makesRootAnyway reports whether the statement after the opening is a MkdirAll through the root, which makes the root too.
func (p *Planner) makesRootAnyway(old *oldRoot) bool {
	if old.making == nil {
		return false
	}
	f, first := p.At(old.making.Pos()), inOrder(old.calls)[0]
	list := index.Statements(f.Parent(old.making))
	return old.calls[first].Method == "MkdirAll" && slices.Index(list, failure.StatementOf(f, first)) == slices.Index(list, old.making)+len(old.opening)+1
}

// An oldArgument says what a path argument of an old root's call stands for.
type oldArgument struct {
	path, dir ast.Expr
	isWhole   bool // otherwise path is a name in dir
}

func (p *Planner) withoutSlashing(e ast.Expr) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok && p.calleeName(call) == "path/filepath.ToSlash" {
		return call.Args[0]
	}
	return e
}

// relativeName returns the rel of an argument that is rel, Dir(rel) or ToSlash(rel).
func (p *Planner) relativeName(e ast.Expr) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok && p.calleeName(call) == "path/filepath.Dir" {
		return call.Args[0]
	}
	return p.withoutSlashing(e)
}

// beforeRel returns the whole path that `rel, err := filepath.Rel(dir, whole)` made a name of, and the statements for that.
func (p *Planner) beforeRel(name ast.Expr, old *oldRoot) (ast.Expr, []ast.Stmt) {
	f := p.At(name.Pos())
	def := f.OnlyDef(name)
	if def == nil {
		return nil, nil
	}
	rel, _ := def.Rhs.(*ast.CallExpr)
	assign, _ := def.Node.(*ast.AssignStmt)
	if rel == nil || assign == nil || p.calleeName(rel) != "path/filepath.Rel" || types.ExprString(rel.Args[0]) != types.ExprString(old.dir) ||
		!slices.Contains(index.Statements(f.Parent(assign)), ast.Stmt(assign)) {
		return nil, nil
	}
	// A variable can take the name's place in every call. Another path moves to its one use, which must be the next thing that runs.
	stmts := p.withItsTests(assign)
	isOther := func(use *ast.Ident) bool {
		return use != name && use != def.Lhs && (identOf(rel.Args[1]) == nil || !p.isArgumentOf(old, use))
	}
	skipped := func(stmt ast.Stmt) bool {
		return stmt.Pos() > assign.Pos() && stmt.End() <= name.Pos() && !slices.Contains(stmts, stmt) && !slices.Contains(old.opening, stmt) && stmt != old.making
	}
	if slices.ContainsFunc(f.Uses(f.Local(name)), isOther) || !p.meansTheSameAt(rel.Args[1], name) ||
		!effects.Simple(rel.Args[1]) && (f.InLoop(name) != f.InLoop(assign) || slices.ContainsFunc(index.Statements(f.Parent(assign)), skipped)) {
		return nil, nil
	}
	return rel.Args[1], stmts
}

// isArgumentOf reports whether a name, or its parent, is an argument of a call through an old root.
func (p *Planner) isArgumentOf(old *oldRoot, name ast.Expr) bool {
	for call, op := range old.calls {
		for _, arg := range op.Args {
			if p.relativeName(call.Args[arg.Index]) == name {
				return true
			}
		}
	}
	return false
}

// canRebase reports whether a name is made by plain Joins of one function, each of which can start from the old root's directory instead.
func (p *Planner) canRebase(built *node, old *oldRoot) bool {
	w, f := newWeb(), p.At(old.dir.Pos())
	built.collect(w)
	for place := range w.places {
		if place.Kind() != types.LocalVar {
			return false
		}
	}
	for build := range w.builds {
		isSame := p.meansTheSameAt(old.dir, build) && !f.Changes(old.dir, build, old.dir)
		if p.shapeOf(valueOf(build)).kind != joined || !isString(p.Info.TypeOf(build)) || !flow.Contains(f.Decl, build) || !isSame {
			return false
		}
	}
	return len(w.under)+len(w.ops)+len(w.revisited) == 0
}

// isOnlyUse reports whether e mentions a local variable that nothing else reads.
func (p *Planner) isOnlyUse(e ast.Expr) bool {
	f := p.At(e.Pos())
	return index.Contains(e, func(id *ast.Ident) bool {
		v := f.Local(id)
		return v != nil && v.Kind() == types.LocalVar && !slices.ContainsFunc(f.Uses(v), func(use *ast.Ident) bool {
			call, _ := f.Parent(use).(*ast.CallExpr)
			return use != id && !p.isAssigned(use) && (p.oldRoots[call] == nil || call.Args[0] != use)
		})
	})
}

// rebase notes that the builds of a name start from dir, and that its variables no longer hold a relative path.
func (w *web) rebase(built *node, dir ast.Expr) {
	own := newWeb()
	built.collect(own)
	for build := range own.builds {
		w.rebased[build] = dir
	}
	for place := range own.places {
		w.rebasedPlaces[place] = dir
	}
}

// takeOld makes a path of an argument of an old root's call.
func (m *migration) takeOld(arg ast.Expr) {
	given, ok := m.given[arg]
	if !ok {
		parent := arg.(*ast.CallExpr)
		m.rewrite(Derive{at(parent), "Dir", false})
		m.takeOld(parent.Args[0])
		return
	}
	if given.path != arg {
		m.rewrite(Unwrap{at(arg), given.path})
	}
	switch path := valueOf(given.path); {
	case m.yields(path):
		m.take(path)
	case given.isWhole:
		m.refuse(notBuiltHere)
	default:
		m.rewrite(InDir{at(given.path), given.dir})
	}
}

// restoreText deals with a variable that held a name, and is used as text. The first
// release joined it to the root again where the code needed the whole path.
func (m *migration) restoreText(use, dir ast.Expr) {
	join, _ := m.Parent(use).(*ast.CallExpr)
	if join != nil && m.calleeName(join) == "path/filepath.Join" && len(join.Args) == 2 && join.Args[1] == use && types.ExprString(join.Args[0]) == types.ExprString(dir) {
		m.rewrite(Unwrap{at(ast.Expr(join)), use})
	} else {
		m.refuse(tooWide + ", and the code also uses that name as text")
	}
}

// removeOldRoots deletes the statements that opened old roots, and keeps their variable err declared for the code after them.
func (m *migration) removeOldRoots() {
	isGone := func(n ast.Node) bool {
		return slices.ContainsFunc(inOrder(m.gone), func(stmt ast.Stmt) bool { return flow.Contains(stmt, n) })
	}
	for _, stmt := range inOrder(m.gone) {
		var replacement Rewrite = Delete{at(ast.Node(stmt))}
		if assign, ok := stmt.(*ast.AssignStmt); ok && m.Info.Defs[identOf(assign.Lhs[1])] != nil {
			f := m.At(stmt.Pos())
			later := slices.DeleteFunc(slices.Clone(f.Uses(f.Local(assign.Lhs[1]))), func(use *ast.Ident) bool { return isGone(use) })
			if len(later) > 0 {
				next, _ := f.Parent(later[0]).(*ast.AssignStmt)
				isHere := next != nil && m.isAssigned(later[0]) && f.Parent(next) == f.Parent(stmt)
				if isHere && next.Tok == token.ASSIGN && len(next.Lhs) == 1 {
					m.rewrite(Declare{At: at(ast.Stmt(next)), InPlace: true})
				} else if !isHere || next.Tok != token.DEFINE {
					replacement = DeclareError{at(assign)}
				}
			}
		}
		m.rewrite(replacement)
	}
}
