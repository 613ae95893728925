package fixes

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A confinement hands the root to a helper of this package, which then makes
// its own calls through os.Root:
//
//	save(p, v)                       save(dir, p, v)
//	func save(path string, v any)    func save(dir, path string, v any)
//		os.Create(path)                  createUnder(dir, path)
//
// The helper itself is changed if every call of it has a root to give.
// Otherwise a short helper is copied.
type confinement struct {
	callee  types.Object // a function, or the variable that holds a closure
	sig     *types.Signature
	header  *ast.FuncType
	block   *ast.BlockStmt
	closure *ast.AssignStmt // the declaration of a closure
	home    *file

	body  *draft // of the helper
	roots []confinedRoot
	calls map[*ast.CallExpr]innerCall
}

// A confinedRoot is a directory parameter, placed before the first path that is under it.
type confinedRoot struct {
	site  *model.Site
	param *ast.Ident // nil if the helper is given the directory already
	name  string
}

type innerCall struct {
	site *model.Site
	root int
	seen int // of its path arguments
}

// confinementOf returns nil unless all that the helper does with the paths can go through os.Root.
func (d *draft) confinementOf(t *target) *confinement {
	var c *confinement
	if callee := t.first().Callee; callee != nil {
		c = d.functionOf(callee)
	} else {
		c = d.closureOf(t.call)
	}
	if c == nil || d.inspections()[t.call] != 0 {
		return nil
	}
	if slices.ContainsFunc(t.call.Args, func(arg ast.Expr) bool {
		return catalog.TypeName(d.info.TypeOf(arg)) == "io/fs.FileMode" && d.permOf(arg) == permSpecial
	}) {
		return nil
	}
	c.calls = map[*ast.CallExpr]innerCall{}
	for _, site := range t.sites {
		if !d.confineSite(c, t, site) {
			return nil
		}
	}
	for _, inner := range c.calls {
		if inner.seen != len(inner.site.Op.Args) || c.body.callObstacle(inner.site) != "" {
			return nil
		}
	}
	return c
}

// functionOf describes a function of this package, if it can be edited.
func (d *draft) functionOf(callee *types.Func) *confinement {
	decl := d.declOf(callee)
	if decl == nil || d.hasSites[decl] {
		return nil
	}
	home := d.fileAt(decl.Pos())
	// Another build configuration may declare the helper differently.
	if home == nil || home != d.file && (home.constrained || home.goMinor != d.file.goMinor) {
		return nil
	}
	if _, reason := d.editable(home.File.File); reason != "" || home.isBroken() {
		return nil
	}
	return &confinement{callee: callee, sig: callee.Signature(), header: decl.Type, block: decl.Body, home: home}
}

func (d *draft) confineSite(c *confinement, t *target, site *model.Site) bool {
	sig, index := c.sig, slices.Index(t.call.Args, site.Arg)
	if index < 0 || len(t.call.Args) != len(flow.Operands(d.info, t.call)) != (sig.Recv() != nil) || site.Rule == rule.Guard ||
		index >= sig.Params().Len() || !isPlainString(sig.Params().At(index).Type()) || t.dirs[site].onceOnly {
		return false
	}
	var inner []*model.Site
	for _, use := range site.Uses {
		if len(use.Inner) == 0 {
			return false
		}
		inner = append(inner, use.Inner...)
	}
	if c.body == nil {
		c.body = newDraft(newFunction(d.pkgFacts, c.home, inner[:1]), nil, rewrite.Root)
	}
	root := slices.IndexFunc(c.roots, func(r confinedRoot) bool {
		return d.key(t.dirs[r.site]) == d.key(t.dirs[site]) && !t.dirs[site].Respelled && !t.dirs[r.site].Respelled
	})
	if root < 0 {
		root = len(c.roots)
		r := confinedRoot{site: site, name: d.paramHolding(c, t, t.dirs[site], inner)}
		if r.name == "" {
			r.param, r.name = paramName(c.header, index), c.body.locals.fresh(c.block.List[0], "dir", "rootDir", "baseDir")
		}
		c.roots = append(c.roots, r)
	}
	param := slices.Index(c.body.Params, sig.Params().At(index))
	for i, s := range inner {
		if slices.Contains(inner[:i], s) {
			continue
		}
		if s.Op == nil || s.Op.Kind != catalog.Plain && s.Op.Kind != catalog.Open || s.Func != c.body.Func ||
			slices.ContainsFunc(s.Paths, func(p model.Path) bool { return !p.StaysWith(param) }) {
			return false
		}
		call, seen := c.calls[s.Call]
		if seen && call.root != root {
			return false
		}
		c.calls[s.Call] = innerCall{s, root, call.seen + 1}
	}
	return true
}

// paramHolding returns the name of a parameter that is given the root and keeps it, or "".
func (d *draft) paramHolding(c *confinement, t *target, dir *rootDir, inner []*model.Site) string {
	for i, arg := range t.call.Args[:min(len(t.call.Args), c.sig.Params().Len())] {
		v := c.sig.Params().At(i)
		if dir.capture == nil && !dir.Respelled && isPlainString(v.Type()) && len(c.body.Defs(v)) == 1 &&
			d.key(&rootDir{Anchor: model.Anchor{Expr: arg}}) == d.key(dir) &&
			!slices.ContainsFunc(inner, func(s *model.Site) bool { return c.body.lookup(v.Name(), s.Call) != v }) {
			return v.Name()
		}
	}
	return ""
}

func paramName(header *ast.FuncType, index int) *ast.Ident {
	var names []*ast.Ident
	for _, field := range header.Params.List {
		names = append(names, field.Names...)
	}
	return names[index]
}

// shape is equal for confinements that change a helper in the same way.
func (c *confinement) shape() string {
	var parts []string
	for _, r := range c.roots {
		parts = append(parts, fmt.Sprint(r.name, r.param))
	}
	for call, inner := range c.calls {
		parts = append(parts, strconv.Itoa(int(call.Pos()))+":"+strconv.Itoa(inner.root))
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

// edit makes the changes in the helper. under names the function that replaces an operation.
func (c *confinement) edit(under func(*catalog.Op) string) {
	for _, r := range c.roots {
		if r.param != nil {
			c.body.insert(r.param.Pos(), r.name+", ")
		}
	}
	calls := slices.SortedFunc(maps.Keys(c.calls), func(a, b *ast.CallExpr) int { return int(a.Lparen - b.Lparen) })
	for _, call := range calls {
		inner := c.calls[call]
		c.body.replace(call.Fun, under(inner.site.Op))
		c.body.prependArgs(call, []string{c.roots[inner.root].name})
	}
}

// canConfine reports whether confine will succeed.
func (d *draft) canConfine(t *target) bool {
	c := d.confinementOf(t)
	return c != nil && (d.changesInPlace(c) || d.canCopy(c))
}

func (d *draft) confine(t *target) {
	c := d.confinementOf(t)
	switch {
	case c.closure != nil:
		d.replace(model.LastName(t.call.Fun), d.confineClosure(c))
	case d.changesInPlace(c):
		shared := d.linker.confined[c.callee]
		if shared == nil {
			shared, c.body.linker = c.body, d.linker
			c.edit(func(op *catalog.Op) string { return shared.helper(rootHelper(op, byPath)) })
			d.linker.confined[c.callee] = shared
			d.linker.add(shared)
		}
		// The new signature and its callers compile only together.
		d.change.Requires = append(d.change.Requires, shared.change)
		shared.change.Requires = append(shared.change.Requires, d.change)
	default:
		d.replace(model.LastName(t.call.Fun), d.helper(c.copied()))
	}
	for _, r := range c.roots {
		if r.param != nil {
			d.insert(r.site.Arg.Pos(), d.dirText(t.dirs[r.site], t.call)+", ")
		}
	}
}

// changesInPlace reports whether every call of the helper is about to be confined like this one.
func (d *draft) changesInPlace(c *confinement) bool {
	l := d.linker
	if d.optional || c.closure == nil && c.callee.Exported() {
		return false
	}
	all, known := l.inPlace[c.callee]
	if !known {
		var calls []*ast.CallExpr
		if fn, ok := c.callee.(*types.Func); ok {
			calls = d.onlyCalls(fn)
		} else {
			calls = d.CallsOf(c.literal())
		}
		all = len(calls) > 0 && !slices.ContainsFunc(calls, func(call *ast.CallExpr) bool {
			caller, t := l.targetOf(call)
			if t == nil || l.opts.Host == rewrite.SingleFile && caller.file != c.body.file {
				return true
			}
			count := len(t.sites)
			if !caller.findRoots(t) || len(t.sites) < count {
				return true
			}
			other := caller.confinementOf(t)
			return other == nil || other.shape() != c.shape()
		})
		l.inPlace[c.callee] = all
	}
	return all
}

// onlyCalls returns the calls of a function, or nil if anything else may depend on its signature.
func (p *pkgFacts) onlyCalls(fn *types.Func) (calls []*ast.CallExpr) {
	if p.mentions == nil {
		p.mentions = map[string][]*ast.CallExpr{}
		for _, syntax := range p.pass.Files {
			if model.IsTestFile(p.pass.Fset, syntax) {
				continue
			}
			called := map[*ast.Ident]*ast.CallExpr{}
			for n := range ast.Preorder(syntax) {
				if call, ok := n.(*ast.CallExpr); ok {
					called[model.LastName(call.Fun)] = call
				} else if id, ok := n.(*ast.Ident); ok {
					if object, ok := p.info.ObjectOf(id).(*types.Func); ok && (p.info.Defs[id] == nil || p.declOf(object) == nil) {
						p.mentions[id.Name] = append(p.mentions[id.Name], called[id])
					}
				}
			}
		}
	}
	for _, call := range p.mentions[fn.Name()] {
		if call == nil {
			return nil // a function value, or a method of an interface
		}
		if flow.Callee(p.info, call) == fn {
			calls = append(calls, call)
		}
	}
	if p.isSpelledOutOfSight(fn.Name()) {
		return nil
	}
	return calls
}
