package plan

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A Planner plans the fixes of one package. Its maps only remember answers about the source.
type Planner struct {
	*index.Package
	opts    rewrite.Options
	can     rewrite.Abilities
	only    *index.File // if set, the one file that may be edited
	effects *effects.Analysis
	sites   []*model.Site // all of the package

	foreignRoots map[value]Root
	shapes       map[value]shape
	obstacles    map[any]string
	backward     *graph[source]
	forward      *graph[*types.Var]
	structUses   *structUses
	published    map[string]bool
	linked       *origin
	reported     map[*ast.CallExpr][]*model.Site
}

// New returns a planner for the sites of a package. If only is set, fixes edit no other file.
func New(pkg *index.Package, sites []*model.Site, opts rewrite.Options, only *index.File) *Planner {
	p := &Planner{
		Package: pkg, opts: opts, can: opts.Host.Can(), only: only, effects: effects.New(pkg), sites: sites,
		foreignRoots: map[value]Root{}, shapes: map[value]shape{}, obstacles: map[any]string{},
		reported: map[*ast.CallExpr][]*model.Site{},
	}
	p.backward, p.forward = newGraph(p.expandSource), newGraph(p.expandUses)
	for _, site := range sites {
		p.reported[site.Call] = append(p.reported[site.Call], site)
		if root, ok := p.foreignRoot(site); ok {
			p.foreignRoots[valueOf(site.Foreign.Call)] = root
		}
	}
	return p
}

func (p *Planner) isWithheld(call *ast.CallExpr) bool {
	return p.opts.Withheld[call] && len(p.reported[call]) == 0
}

// A Request says which fixes are wanted.
type Request struct {
	Strategy rewrite.Strategy
	// Regardless asks for confinement even where links seem to be meant.
	Regardless bool
	// Apart means that the units are applied one at a time, so none may rely on another's support code.
	Apart bool
	// Shared holds the homes of a plan that is applied with this one. Reserved holds those that it must not rely on.
	Shared, Reserved []*Home

	hasSupport bool // the package has the support code, or is to get it
}

// Plan decides on some of the package's sites.
func (p *Planner) Plan(sites []*model.Site, request Request) *Plan {
	plan := &Plan{Declined: map[*model.Site]string{}}
	var attempts []*attempt
	for _, site := range sites {
		if a, reason := p.attempt(site, request); a != nil {
			attempts = append(attempts, a)
		} else {
			plan.Declined[site] = reason
		}
	}
	groups := p.groups(attempts)
	request.hasSupport = len(Supports(p.Pass.Pkg)) > 0 || p.importsSupport() || len(request.Shared) > 0
	units := p.units(groups, request, plan.Declined)
	if !request.hasSupport && slices.ContainsFunc(units, func(u *Unit) bool { return u.Home != nil }) && slices.ContainsFunc(units, (*Unit).opensRoot) {
		request.hasSupport = true
		units = p.units(groups, request, plan.Declined)
	}
	plan.Units = units
	return plan
}

func (p *Planner) importsSupport() bool {
	return slices.ContainsFunc(p.Pass.Pkg.Imports(), func(pkg *types.Package) bool { return len(Supports(pkg)) > 0 })
}

// units makes a unit of each group, and adds the attempts that fail to declined.
func (p *Planner) units(groups [][]*attempt, request Request, declined map[*model.Site]string) (units []*Unit) {
	homes := newHomes(p, request)
	for _, group := range groups {
		unit, reason := p.unit(group, request, homes)
		if unit == nil && len(group) > 1 {
			// Keep those that work by themselves.
			group = slices.DeleteFunc(slices.Clone(group), func(a *attempt) bool {
				alone, reason := p.unit([]*attempt{a}, request, newHomes(p, request))
				if alone == nil {
					declined[a.site] = reason
				}
				return alone == nil
			})
			if len(group) > 0 {
				unit, reason = p.unit(group, request, homes)
			}
		}
		if unit != nil {
			homes.settle(unit.Home)
			units = append(units, unit)
			continue
		}
		for _, a := range group {
			declined[a.site] = reason
		}
	}
	return units
}

// groups joins the attempts that share a root, or that touch one declaration.
func (p *Planner) groups(attempts []*attempt) (groups [][]*attempt) {
	leader := make([]int, len(attempts))
	var find func(i int) int
	find = func(i int) int {
		if leader[i] != i {
			leader[i] = find(leader[i])
		}
		return leader[i]
	}
	first := map[any]int{}
	for i, a := range attempts {
		leader[i] = i
		// known reports whether an earlier attempt has the key, and then joins the two.
		known := func(key any) bool {
			j, ok := first[key]
			if ok {
				x, y := find(i), find(j)
				leader[max(x, y)] = min(x, y)
			} else {
				first[key] = i
			}
			return ok
		}
		known(a.site.Func.Decl)
		for _, root := range a.origin.roots {
			known(root)
		}
		if a.site.OldCheck != nil {
			known(oldChecks{})
		}
		w := newWeb()
		w.visit = func(n *node) bool { return !known(n) }
		a.addTo(w)
		for pos := range p.touched(w, known) {
			known(p.DeclAt(pos))
		}
	}
	position := map[int]int{}
	for i, a := range attempts {
		if find(i) == i {
			position[i], groups = len(groups), append(groups, nil)
		}
		groups[position[find(i)]] = append(groups[position[find(i)]], a)
	}
	return groups
}

// oldChecks is the key of the attempts that may leave an earlier release's check unused.
type oldChecks struct{}

// touched yields a position in each declaration that a web can change, but for the places that are known.
func (p *Planner) touched(w *web, known func(any) bool) func(func(token.Pos) bool) {
	return func(yield func(token.Pos) bool) {
		var nodes []ast.Node
		for _, exprs := range []map[ast.Expr]bool{w.builds, w.revisited} {
			for e := range exprs {
				nodes = append(nodes, e)
			}
		}
		for call := range w.ops {
			nodes = append(nodes, call)
		}
		for place := range w.places {
			if !known(place) {
				nodes = append(nodes, p.dependents(place)...)
			}
		}
		for _, n := range nodes {
			if !yield(n.Pos()) {
				return
			}
		}
	}
}

// dependents returns the code that may change when a place changes its type.
func (p *Planner) dependents(place *types.Var) []ast.Node {
	nodes := []ast.Node{p.DeclAt(place.Pos())}
	switch place.Kind() {
	case types.FieldVar:
		for _, id := range p.Mentions(place) {
			nodes = append(nodes, id)
		}
		for _, stored := range p.storesTo(place) {
			nodes = append(nodes, stored.expr)
		}
	case types.ParamVar, types.ResultVar:
		fn, _ := p.ownerOf(place)
		for _, mention := range p.mentionsOf(fn) {
			nodes = append(nodes, mention)
		}
	}
	return nodes
}

// FirstFree returns the first of the names that is free, or else the last with a number.
func FirstFree(free func(string) bool, names ...string) string {
	for _, name := range names {
		if token.IsIdentifier(name) && free(name) {
			return name
		}
	}
	for i := 2; ; i++ {
		if name := names[len(names)-1] + strconv.Itoa(i); free(name) {
			return name
		}
	}
}

// locals hands out the names of the variables that one unit declares.
type locals map[local]bool

type local struct {
	decl ast.Decl
	name string
}

// fresh returns a name that the declaration around pos does not mention, and that hides no import.
func (l locals) fresh(p *Planner, pos token.Pos, wanted ...string) string {
	decl := p.DeclAt(pos)
	spelled := map[string]bool{}
	selected := map[*ast.Ident]bool{}
	for n := range ast.Preorder(decl) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			selected[sel.Sel] = true
		} else if id, ok := n.(*ast.Ident); ok && !selected[id] {
			spelled[id.Name] = true
		}
	}
	name := FirstFree(func(name string) bool {
		_, isImport := p.Lookup(name, pos).(*types.PkgName)
		return !spelled[name] && !isImport && !l[local{decl, name}]
	}, wanted...)
	l[local{decl, name}] = true
	return name
}

func byPosition(a, b Rewrite) int { return cmp.Compare(a.Node().Pos(), b.Node().Pos()) }
