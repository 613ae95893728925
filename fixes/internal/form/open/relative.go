package open

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"github.com/rootfix/rootfix/fixes/internal/edit"
	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A relative turns one path into its name below the root.
type relative struct {
	build ast.Expr     // how the path is made
	def   ast.Stmt     // that puts it in a variable, if any
	next  ast.Node     // the statement after that
	uses  []*ast.Ident // the mentions of that variable that lead to the root's calls
	// isShared means that other code reads the variable too, so that the name needs one of its own.
	isShared bool
	// join spells the name from the rest of the build, and is nil if filepath.Rel must find it.
	join func(*form.Writer) string
}

// findNames finds the builds behind the calls. isSet says that the root cannot be empty, or that only
// a stranger chooses the names. Otherwise Join(".", name) would take an honest absolute name to the working directory.
func (r *Root) findNames(isSet bool) bool {
	r.names, r.nameIn = nil, map[*types.Var]int{}
	derived := map[*flow.Def][]*ast.Ident{} // the variables that hold the Dir of a path
	for _, p := range r.paths {
		if !r.trace(p.Expr, derived) {
			return false
		}
	}
	for def, uses := range derived {
		if len(uses) != len(r.f.Uses(r.f.Local(def.Lhs))) {
			return false
		}
	}
	for i := range r.names {
		name := &r.names[i]
		name.isShared = name.def != nil && len(name.uses) != len(r.f.Uses(r.f.Local(name.uses[0])))
		if name.join = r.joiner(name.build, isSet); name.join != nil && (!name.isShared || r.env.Effects.Pure(name.build)) {
			continue
		}
		// filepath.Rel stands where the root is opened, so the path must be at hand there.
		isInVariable := name.def != nil && name.def.End() < r.place.pos()
		isInFirstCall := name.def == nil && flow.Contains(r.paths[0].Call, name.build) && r.env.Effects.Pure(name.build)
		isAtHand := isInVariable || isInFirstCall
		if name.join = nil; r.place.stmt == nil || !isAtHand || r.f.InLoop(name.build) || r.paths[0].Unclean {
			return false
		}
		// From a resolved root, a Rel whose result is not compared reads as a guard that does not hold.
		if slices.ContainsFunc(flow.Near(r.f.Calls, r.place.stmt, func(call *ast.CallExpr) ast.Node { return call }), r.resolvesRoot) {
			return false
		}
	}
	return true
}

// resolvesRoot reports whether the root is a variable that a call of EvalSymlinks assigns.
func (r *Root) resolvesRoot(call *ast.CallExpr) bool {
	assign, ok := r.f.Parent(call).(*ast.AssignStmt)
	return ok && types.ExprString(assign.Lhs[0]) == r.dir && catalog.Name(flow.Callee(r.f.Info, call)) == "path/filepath.EvalSymlinks"
}

func (p place) pos() token.Pos {
	if p.stmt == nil {
		return token.NoPos
	}
	return p.stmt.Pos()
}

// trace goes back from an argument through filepath.Dir, which takes a name as it took a path.
func (r *Root) trace(e ast.Expr, derived map[*flow.Def][]*ast.Ident) bool {
	if inner := r.dirOf(e); inner != nil {
		return r.trace(inner, derived)
	}
	id, isVariable := ast.Unparen(e).(*ast.Ident)
	if !isVariable {
		r.names = append(r.names, relative{build: e})
		return true
	}
	def := r.f.OnlyDef(id)
	if def == nil {
		return false
	}
	if inner := r.dirOf(def.Rhs); inner != nil {
		isFirst := derived[def] == nil
		derived[def] = append(derived[def], id)
		return !isFirst || r.trace(inner, derived)
	}
	if i, ok := r.nameIn[r.f.Local(id)]; ok {
		r.names[i].uses = append(r.names[i].uses, id)
		return true
	}
	stmt, _ := def.Node.(*ast.AssignStmt)
	list := index.Statements(r.f.Parent(def.Node))
	i := sort.Search(len(list), func(i int) bool { return list[i].Pos() >= def.Node.Pos() })
	if stmt == nil || i >= len(list)-1 || list[i] != stmt || len(stmt.Rhs) > 1 {
		return false
	}
	r.nameIn[r.f.Local(id)] = len(r.names)
	r.names = append(r.names, relative{build: def.Rhs, def: stmt, next: list[i+1], uses: []*ast.Ident{id}})
	return true
}

func (r *Root) dirOf(e ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && catalog.Describe(catalog.Name(flow.Callee(r.f.Info, call)), "").Transfer == catalog.TakesDir {
		return call.Args[0]
	}
	return nil
}

// joiner returns what spells a build without its root, or nil.
func (r *Root) joiner(build ast.Expr, isSet bool) func(*form.Writer) string {
	isConstant := func(e ast.Expr) bool { return r.f.Info.Types[e].Value != nil }
	if r.env.FileAt(build.Pos()).HasComment(build.Pos(), build.End()) {
		return nil // which would be lost or repeated
	}
	switch e := build.(type) {
	case *ast.CallExpr: // filepath.Join(dir, "fixed", name)
		if name := catalog.Name(flow.Callee(r.f.Info, e)); name != "path/filepath.Join" && name != "path.Join" || len(e.Args) < 2 || !isSet {
			return nil
		}
		var root []string
		for i, arg := range e.Args[:len(e.Args)-1] {
			root = append(root, r.env.Resolver.Spell(arg, e))
			if i == 0 && root[0] == r.dir || form.Call(edit.Ref("path/filepath", "Join"), root...) == r.dir {
				return func(w *form.Writer) string {
					return w.Std("path/filepath", "Join", e) + w.Between(e.Lparen, e.Args[0].Pos()) + `"."` + w.Between(w.End(arg), e.End())
				}
			}
		}
	case *ast.BinaryExpr: // dir + "/" + name, which stays as it is, since nothing cleaned it before
		terms := flow.Terms(r.f.Info, e)
		cut := slices.IndexFunc(terms, isConstant)
		if text, _ := flow.StringConst(r.f.Info, terms[max(cut, 0)]); cut < 0 || cut > 1 || cut == len(terms)-1 || !symbolic.EndsInSeparator(text) {
			return nil
		}
		root := r.env.Resolver.Spell(terms[cut], e)
		if cut == 1 {
			root = r.env.Resolver.Spell(terms[0], e) + " + " + root
		}
		if root == r.dir {
			return func(w *form.Writer) string { return `"./"` + w.Between(w.End(terms[cut]), w.End(e)) }
		}
	}
	return nil
}

// write gives the calls the name. If filepath.Rel must find it, it returns what spells "NAME := PATH".
func (n relative) write(w *form.Writer) (rel func() string) {
	switch {
	case n.join != nil && !n.isShared:
		w.Replace(n.build, func() string { return n.join(w) })
		return nil
	case n.def == nil:
		_, rel = w.Hoist(n.build, "rel")
		return rel
	}
	name := w.Names.Fresh(n.def, map[bool][]string{true: {"name", "rel"}, false: {"rel"}}[n.join != nil]...)
	for _, use := range n.uses {
		w.Replace(use, func() string { return name })
	}
	if n.join == nil {
		return func() string { return name + " := " + n.uses[0].Name }
	}
	w.After(n.def, n.next, func() []string { return []string{name + " := " + n.join(w)} })
	return nil
}
