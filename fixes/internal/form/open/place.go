package open

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// A place is where the root is opened, and how a failure is handled there.
type place struct {
	stmt    ast.Stmt
	handler failure.Handler
	perm    string // the mode with which the root is made first, if it is
	// missingIsDone means that the function only calls RemoveAll, which has nothing to do under a missing root.
	missingIsDone bool
}

// findPlace puts the root before the first call, or before the loop or the branches that hold the calls.
func (r *Root) findPlace() (why Obstacle) {
	first, last := r.paths[0].Call, r.paths[len(r.paths)-1].Call
	own := failure.StatementOf(r.f, first)
	var stmt ast.Stmt
	for n := ast.Node(first); flow.Body(n) == nil; n = r.f.Parent(n) {
		s, isStmt := n.(ast.Stmt)
		_, isClause := n.(*ast.CaseClause)
		holder := r.f.Parent(n)
		if isListed := isStmt && !isClause && slices.Contains(index.Statements(holder), s); isListed && flow.Contains(holder, last) && !r.f.InLoop(holder) {
			stmt = s
			break
		}
	}
	if stmt == nil || r.f.HasGoto() {
		return Scattered
	}
	r.place.stmt, r.InLoop = stmt, r.f.InLoop(first) || r.f.InLoop(last)
	if !r.holdsThroughout(last) {
		return Moves
	}
	if stmt == own {
		return r.atFirstCall()
	}
	return r.aboveCalls()
}

// atFirstCall lets a missing root fail as the first call would have.
func (r *Root) atFirstCall() Obstacle {
	p, ok := r.paths[0], false
	if r.place.handler, ok = failure.Own(r.f, p.Call); !ok {
		if _, isReturned := r.f.Parent(p.Call).(*ast.ReturnStmt); !isReturned || !r.env.Effects.RunsFirst(p.Call, r.place.stmt) {
			return r.aboveCalls()
		}
		if r.place.handler, ok = failure.Returning(r.f, p.Call); !ok || len(r.place.stmt.(*ast.ReturnStmt).Results) > 1 {
			return MayMiss
		}
	}
	// The arguments are now evaluated after the root is opened, or not at all.
	if slices.ContainsFunc(p.Call.Args, func(arg ast.Expr) bool { return arg != p.Expr && !r.env.Effects.Pure(arg) }) && !r.isMade(p.Call) {
		return MayMiss
	}
	switch {
	case r.isMade(p.Call):
	case p.Op.MakesDirs:
		if r.place.perm = r.env.Resolver.Spell(p.Call.Args[p.Op.Perm], r.place.stmt); r.place.perm == "" {
			return MayMiss
		}
	case p.Op.Method == "RemoveAll":
		if r.place.missingIsDone = true; r.place.handler.Body != nil {
			return MayMiss
		}
	}
	return ""
}

// aboveCalls opens the root where no call may follow, which is sound only if the root is there, or is to be made.
func (r *Root) aboveCalls() Obstacle {
	h, why := failure.Leaving(r.env.Package.Package, r.place.stmt)
	if why != "" {
		return MayMiss
	}
	if r.place.handler = h; r.isMade(r.place.stmt) {
		return ""
	}
	for _, p := range r.paths {
		if !p.Op.MakesDirs {
			continue
		}
		perm := r.env.Resolver.Spell(p.Call.Args[p.Op.Perm], r.place.stmt)
		if !r.env.Graph.Mode(p.Use).Constant || perm == "" || r.place.perm != "" && perm != r.place.perm {
			return MayMiss // the root's own mode would be a guess
		}
		r.place.perm = perm
	}
	if r.place.perm == "" || !r.f.InLoop(r.paths[0].Call) {
		return MayMiss
	}
	return ""
}

// isMade reports whether the function has made the root, or found it there, on every way to n, which is or holds the first call.
func (r *Root) isMade(n ast.Node) bool {
	var gates []flow.Gate
	for _, call := range flow.Near(r.f.Calls, n, func(call *ast.CallExpr) ast.Node { return call }) {
		if !slices.Contains([]string{"os.MkdirAll", "os.Mkdir", "os.ReadDir"}, catalog.Name(flow.Callee(r.f.Info, call))) {
			continue
		}
		if gate, ok := r.f.SuccessOf(call); ok && gate.Node.End() <= n.Pos() && r.env.Resolver.Spell(call.Args[0], n) == r.dir {
			gates = append(gates, gate)
		}
	}
	return r.f.Passes(r.paths[0].Call, gates) // the graph has no node for a loop itself
}

// holdsThroughout reports whether the root's spelling and its directory stay the same from the place to the last call.
func (r *Root) holdsThroughout(last *ast.CallExpr) bool {
	if b, _ := r.env.Resolver.At(r.paths[0].Expr, r.place.stmt, false); (b == nil || b.Root != r.dir) && !r.isVariable() {
		return false
	}
	words := strings.FieldsFunc(r.dir, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	isOwn := map[*ast.CallExpr]bool{}
	for _, p := range r.paths {
		isOwn[p.Call] = true
	}
	list := index.Statements(r.f.Parent(r.place.stmt))
	from := sort.Search(len(list), func(i int) bool { return list[i].Pos() >= r.place.stmt.Pos() })
	held := list[from:sort.Search(len(list), func(i int) bool { return list[i].Pos() > last.Pos() })]
	start, end := held[0], held[len(held)-1]
	seen := map[*types.Var]bool{}
	changes := func(id *ast.Ident) bool {
		v, ok := r.f.Info.ObjectOf(id).(*types.Var)
		if !ok || seen[v] || !slices.Contains(words, id.Name) {
			return false
		}
		if seen[v] = true; v.IsField() || flow.IsGlobal(v) {
			return r.env.Effects.MayChange(v.Origin(), start, end)
		}
		return slices.ContainsFunc(r.f.Defs(v), func(d *flow.Def) bool { return d.Lhs != nil && start.Pos() <= d.Lhs.Pos() && d.Lhs.Pos() < end.End() })
	}
	return !slices.ContainsFunc(held, func(stmt ast.Stmt) bool {
		return index.Contains(stmt, changes) || !r.env.Effects.KeepsDirectories(stmt, func(call *ast.CallExpr) bool { return isOwn[call] })
	})
}

// isVariable reports whether the root is just a variable that can be seen at the place.
func (r *Root) isVariable() bool {
	return token.IsIdentifier(r.dir) && r.env.Lookup(r.dir, r.place.stmt.Pos()) == r.env.Lookup(r.dir, r.paths[0].Call.Pos())
}
