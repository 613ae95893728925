package plan

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/form/onecall"
	"github.com/rootfix/rootfix/fixes/internal/pathflow"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A group is the webs that must be confined together.
type group struct {
	targets []*Target
	uses    []*pathflow.Use // in source order
	webOf   map[*pathflow.Use]*pathflow.Web
	params  []*types.Var // those whose callers hand over their boundaries
}

// A grouper follows paths from some targets, through the package's functions, and finds which webs meet.
type grouper struct {
	*Planner
	// handsOver reports whether a path's boundary may go with it into the function of a parameter.
	handsOver func(*types.Var) bool

	links   [][2]*pathflow.Web
	queue   []*pathflow.Web
	seen    map[*pathflow.Use]bool
	params  map[*types.Var]*pathflow.Web
	order   []*types.Var
	entered map[ast.Decl]*pathflow.Web
	// siblings holds the paths that each declaration builds, by their root.
	siblings map[ast.Decl]map[string][]ast.Expr
	returned map[returnOf]*pathflow.Web
}

type returnOf struct {
	decl  ast.Decl
	index int
}

func (p *Planner) groups(targets []*Target, handsOver func(*types.Var) bool) []*group {
	g := &grouper{
		Planner: p, handsOver: handsOver, seen: map[*pathflow.Use]bool{}, params: map[*types.Var]*pathflow.Web{},
		siblings: map[ast.Decl]map[string][]ast.Expr{}, returned: map[returnOf]*pathflow.Web{}, entered: map[ast.Decl]*pathflow.Web{},
	}
	webs := make([]*pathflow.Web, len(targets))
	for i, t := range targets {
		webs[i] = g.start(t)
	}
	for len(g.queue) > 0 {
		// A web grows when another runs into it, so a round takes each one as it is by then.
		round, done := g.queue, map[*pathflow.Web]bool{}
		g.queue = nil
		for _, web := range round {
			if !done[web.Find()] {
				done[web.Find()] = true
				g.follow(web)
			}
		}
	}
	return g.collect(targets, webs)
}

func (g *grouper) link(a, b *pathflow.Web) {
	g.links, g.queue = append(g.links, [2]*pathflow.Web{a, b}), append(g.queue, b)
}

// start adds the webs of a target's path: from where it is built, and from the other paths that its function builds under the same root.
func (g *grouper) start(t *Target) *pathflow.Web {
	web := g.env.Graph.From(t.Arg, 0)
	g.env.Graph.Suspect(t.Arg, t.Call)
	if u := g.env.Graph.UseOf(t.Arg); u != nil && u.Kind == pathflow.Unknown {
		u.Learn(t.Hazards)
	}
	g.link(web, web)
	g.addBuilds(web, t.Arg)
	if root := g.env.Resolver.RootOf(t.Arg); root != "" {
		others := g.siblingsIn(t.Func.Decl)
		for _, other := range others[root] {
			g.link(web, g.env.Graph.From(other, 0))
		}
		others[root] = others[root][:min(len(others[root]), 1)] // they are linked now
	}
	return web
}

func (g *grouper) addBuilds(web *pathflow.Web, path ast.Expr) {
	isUsedThere := func(u *pathflow.Use) bool { return u.Kind != pathflow.Return }
	for _, build := range g.env.Resolver.Builds(path) {
		// A function that only builds the path and returns it does not change.
		if from := g.env.Graph.From(build.Expr, build.Result); g.env.DeclAt(build.Expr.Pos()) == g.env.DeclAt(path.Pos()) || slices.ContainsFunc(from.Uses(), isUsedThere) {
			g.link(web, from)
		}
	}
}

func (g *grouper) siblingsIn(decl ast.Decl) map[string][]ast.Expr {
	if g.siblings[decl] != nil {
		return g.siblings[decl]
	}
	g.siblings[decl] = map[string][]ast.Expr{}
	for _, call := range g.env.At(decl.Pos()).Calls {
		callee := flow.Callee(g.env.Info, call)
		if !flow.IsText(g.env.Info.TypeOf(call)) || g.env.DeclOf(callee) == nil && catalog.Describe(catalog.Name(callee), "").Transfer != catalog.JoinsPath {
			continue
		}
		if root := g.env.Resolver.RootOf(call); root != "" {
			g.siblings[decl][root] = append(g.siblings[decl][root], call)
		}
	}
	return g.siblings[decl]
}

// follow goes on from the uses of a web that lead to other paths.
func (g *grouper) follow(web *pathflow.Web) {
	for _, u := range slices.Clone(web.Uses()) {
		if g.seen[u] {
			continue
		}
		g.seen[u] = true
		switch {
		case u.Kind == pathflow.Pass && u.Param != nil && u.Reach != (pathflow.Reach{Opaque: true}) && g.handsOver(u.Param):
			if g.params[u.Param] == nil {
				g.params[u.Param], g.order = g.env.Graph.FromParam(u.Param), append(g.order, u.Param)
			}
			g.link(web, g.params[u.Param])
			// The parameters of one function share its new ones.
			decl := g.env.DeclAt(u.Param.Pos())
			g.entered[decl] = cmp.Or(g.entered[decl], web)
			g.link(web, g.entered[decl])
		case u.Kind == pathflow.Return && g.hasOnlyOwnCallers(u):
			g.toCallers(web, returnOf{g.env.DeclAt(u.Expr.Pos()), u.Index})
		case u.Kind == pathflow.Operation && len(u.Op.Args) == 2:
			// The two paths of a Rename go through one root, if both have one.
			for _, arg := range u.Op.Args {
				if other := flow.Operands(g.env.Info, u.Call)[arg.Index]; other != u.Expr && g.env.Resolver.RootOf(other) != "" {
					g.link(web, g.env.Graph.From(other, 0))
					g.addBuilds(web, other)
				}
			}
		}
	}
}

func (g *grouper) toCallers(web *pathflow.Web, result returnOf) {
	if first := g.returned[result]; first != nil {
		g.link(web, first)
		return
	}
	g.returned[result] = web
	for _, call := range onecall.CallsOf(g.env.Package.Package, result.decl.(*ast.FuncDecl)) {
		g.link(web, g.env.Graph.From(call, result.index))
	}
}

// hasOnlyOwnCallers reports whether the result that a use returns goes to the package's own calls, and nowhere else.
func (p *Planner) hasOnlyOwnCallers(u *pathflow.Use) bool {
	decl, ok := p.env.DeclAt(u.Expr.Pos()).(*ast.FuncDecl)
	if !ok || decl.Recv != nil && p.env.HasAbstract(decl.Name.Name) || token.IsExported(decl.Name.Name) && p.env.Pass.Pkg.Name() != "main" {
		return false
	}
	return onecall.CallsOf(p.env.Package.Package, decl) != nil
}

// collect joins the linked webs into groups, in the order of their first targets.
func (g *grouper) collect(targets []*Target, webs []*pathflow.Web) (groups []*group) {
	neighbours := map[*pathflow.Web][]*pathflow.Web{}
	for _, link := range g.links {
		a, b := link[0].Find(), link[1].Find()
		neighbours[a], neighbours[b] = append(neighbours[a], b), append(neighbours[b], a)
	}
	groupOf := map[*pathflow.Web]*group{}
	for i, t := range targets {
		if groupOf[webs[i].Find()] == nil {
			made := &group{webOf: map[*pathflow.Use]*pathflow.Web{}}
			groups = append(groups, made)
			for queue := []*pathflow.Web{webs[i].Find()}; len(queue) > 0; queue = queue[1:] {
				if web := queue[0]; groupOf[web] == nil {
					groupOf[web], queue = made, append(queue, neighbours[web]...)
					for _, u := range web.Uses() {
						made.uses, made.webOf[u] = append(made.uses, u), web
					}
				}
			}
			slices.SortFunc(made.uses, func(a, b *pathflow.Use) int { return cmp.Compare(a.Expr.Pos(), b.Expr.Pos()) })
		}
		own := groupOf[webs[i].Find()]
		own.targets = append(own.targets, t)
	}
	for _, param := range g.order {
		own := groupOf[g.params[param].Find()]
		own.params = append(own.params, param)
	}
	return groups
}
