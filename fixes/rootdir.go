package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// A rootDir is the directory that a site's path must stay in.
type rootDir struct {
	model.Anchor
	site *model.Site
	// capture is the statement above which the directory must be put in a
	// variable, because evaluating it again at the call could give another.
	capture ast.Stmt
	// onceOnly marks a directory that can be evaluated only where it stands.
	onceOnly bool
}

// findRoots finds the root of each of a call's paths, and drops the sites that have none.
func (d *draft) findRoots(t *target) bool {
	t.sites = slices.DeleteFunc(t.sites, func(site *model.Site) bool {
		t.dirs[site], d.declined[site] = d.rootOf(site)
		return t.dirs[site] == nil
	})
	return len(t.sites) > 0
}

func (d *draft) rootOf(site *model.Site) (*rootDir, string) {
	if slices.ContainsFunc(site.Uses, func(u model.Use) bool { return u.Opaque }) {
		if _, ok := d.info.TypeOf(site.Arg).Underlying().(*types.Slice); ok {
			return nil, "the helper takes a list of paths"
		}
		return nil, "the helper builds the path itself"
	}
	if d.hasAbsoluteTwin(site) {
		return nil, "the path is not always under the root"
	}
	paths := slices.DeleteFunc(slices.Clone(site.Paths), model.Path.IsEmpty)
	for i, p := range paths {
		paths[i] = p.PastWorkingDir()
	}
	var choices [][]model.Anchor
	isRootItself := func(p model.Path) bool {
		return p.IsBare() && slices.ContainsFunc(paths, func(q model.Path) bool { return q.IsAnchoredAtHead() && q.SharesHead(p) })
	}
	for _, p := range paths {
		anchors, leaves := p.Anchors()
		if len(anchors) > 1 && slices.ContainsFunc(paths, isRootItself) {
			anchors = anchors[:p.HeadAnchors()]
		}
		switch {
		case isRootItself(p):
		case len(anchors) > 0:
			choices = append(choices, d.withOrigins(anchors, paths))
		case leaves:
			return nil, "the path leaves its root on purpose"
		case p.IsParked():
			return nil, "the path is built in another function"
		case p.IsSibling():
			return nil, "no separator shows that the name goes inside the root"
		case len(paths) > 1:
			return nil, "the path is not always under the root"
		default:
			return nil, "the root is not at hand here"
		}
	}
	if len(choices) == 0 {
		return nil, "the root is not at hand here"
	}
	reason := "the path is not always under the same root"
	for _, capture := range []bool{false, true} {
		for _, first := range choices[0] {
			var same []model.Anchor
			for _, anchors := range choices {
				if i := slices.IndexFunc(anchors, func(a model.Anchor) bool { return a.Key() == first.Key() }); i >= 0 {
					same = append(same, anchors[i])
				}
			}
			if len(same) < len(choices) {
				continue
			}
			if dir := d.available(site, same, capture); dir != nil {
				return dir, ""
			}
			reason = "the root is not at hand here"
		}
	}
	return nil, reason
}

// hasAbsoluteTwin reports whether another branch makes the same call on the name alone, when that is absolute.
func (d *draft) hasAbsoluteTwin(site *model.Site) bool {
	if d.absolute == nil {
		d.absolute = map[absoluteUse]bool{}
		tested := map[flow.ID]bool{}
		for _, call := range d.Calls {
			if _, name := d.calleeName(call); name == "path.IsAbs" {
				tested[d.ID(d.Value(call.Args[0]))] = true
			} else if len(tested) > 0 {
				for _, arg := range call.Args {
					if id := d.ID(d.Value(arg)); tested[id] {
						d.absolute[absoluteUse{flow.Callee(d.info, call), id}] = true
					}
				}
			}
		}
	}
	return len(d.absolute) > 0 && slices.ContainsFunc(d.Value(site.Arg).Plain().Args, func(part *flow.Value) bool {
		return d.absolute[absoluteUse{site.Callee, d.ID(part)}]
	})
}

// An absoluteUse is a call on a value that was tested with IsAbs.
type absoluteUse struct {
	callee *types.Func
	value  flow.ID
}

// withOrigins puts before a variable that a loop extends the directory it starts from.
func (d *draft) withOrigins(anchors []model.Anchor, paths []model.Path) []model.Anchor {
	a := anchors[0]
	if a.Expr == nil || a.Fields != "" || d.Local(a.Expr) == nil || slices.ContainsFunc(paths, func(p model.Path) bool { return p.Root() != paths[0].Root() }) {
		return anchors
	}
	defs := d.Reaching(a.Expr)
	if len(defs) < 2 || defs[1].Node.End() < a.Expr.Pos() {
		return anchors
	}
	if start := defs[0]; start.IsAssignment() && start.Index == 0 && flow.IsText(d.info.TypeOf(start.Rhs)) {
		return []model.Anchor{{Expr: start.Rhs, At: start.Rhs, Respelled: a.Respelled}}
	}
	return []model.Anchor{{Expr: a.Expr, At: defs[0].Node}} // never stable, so never used
}

// available returns the directory if it can be named at the site with the value it had when the path was built.
func (d *draft) available(site *model.Site, anchors []model.Anchor, capture bool) *rootDir {
	dir := &rootDir{Anchor: anchors[0], site: site}
	dir.Respelled = slices.ContainsFunc(anchors, func(a model.Anchor) bool { return a.Respelled }) && !d.isAbsolute(dir, site)
	if dir.Respelled && (!d.isPure(site.Arg) || d.file.goMinor < 20) || !d.accessible(dir.Anchor) {
		return nil
	}
	if !slices.ContainsFunc(anchors, func(a model.Anchor) bool { return !d.isStable(a, site.Call) }) {
		return dir
	}
	if !capture || dir.Expr == nil || flow.Body(dir.At) != nil || slices.ContainsFunc(anchors, func(a model.Anchor) bool { return a.Expr != dir.Expr }) {
		return nil
	}
	if stmt := d.statementOf(dir.At); stmt != nil && d.canHoist(dir.Expr, stmt) && flow.Contains(dir.At, dir.Expr) &&
		d.AlwaysBefore(stmt, site.Call) && (dir.Fields == "" || d.isPure(dir.Expr)) {
		dir.capture = stmt
		return dir
	}
	if _, ok := d.inlineName(site, dir); ok && site.Op != nil && site.Peer == nil {
		dir.onceOnly = true
		return dir
	}
	return nil
}

func (d *draft) isAbsolute(dir *rootDir, site *model.Site) bool {
	resolves := slices.ContainsFunc(site.Paths, func(p model.Path) bool {
		return slices.ContainsFunc(p.Steps, func(s model.Step) bool { return s.Op == model.Resolve })
	})
	return !resolves && dir.Expr != nil && dir.Fields == "" && catalog.Name(d.Value(dir.Expr).Plain().Func) == "path/filepath.Abs"
}

// accessible reports whether this package can spell the anchor.
func (d *draft) accessible(a model.Anchor) bool {
	if a.Expr != nil {
		return d.fieldType(d.info.TypeOf(a.Expr), a.Fields) != nil
	}
	if a.Pkg == "" {
		return true
	}
	if a.Pkg == d.pass.Pkg.Path() {
		v := d.pass.Pkg.Scope().Lookup(a.Var)
		return v != nil && d.fieldType(v.Type(), a.Fields) != nil
	}
	return d.canImport(a.Pkg) && !slices.ContainsFunc(strings.Split(a.Var+a.Fields, "."), func(name string) bool { return !token.IsExported(name) })
}

func (p *pkgFacts) canImport(importPath string) bool {
	i := strings.LastIndex("/"+importPath+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(p.pass.Pkg.Path()+"/", importPath[:i])
}

// fieldType follows a chain of fields that this package can see. It returns nil if there is none.
func (p *pkgFacts) fieldType(t types.Type, fields string) types.Type {
	for _, field := range p.fieldChain(t, fields) {
		if field == nil {
			return nil
		}
		t = field.Type()
	}
	return t
}

func (p *pkgFacts) fieldChain(t types.Type, fields string) (chain []*types.Var) {
	for _, name := range strings.Split(fields, ".")[1:] {
		if t == nil {
			return append(chain, nil)
		}
		object, _, _ := types.LookupFieldOrMethod(t, true, p.pass.Pkg, name)
		field, _ := object.(*types.Var)
		if chain = append(chain, field); field == nil {
			break
		}
		t = field.Type()
	}
	return chain
}

// isStable reports whether the anchor, evaluated just before at, gives what it gave when the path was built.
func (d *draft) isStable(a model.Anchor, at ast.Node) bool {
	switch {
	case a.Expr != nil:
		return d.keepsValue(a.Expr, a.Fields, a.At, at)
	case a.Pkg == d.pass.Pkg.Path():
		v := d.pass.Pkg.Scope().Lookup(a.Var)
		return d.lookup(a.Var, at) == v && !d.mayBeAssigned(append([]types.Object{v}, objects(d.fieldChain(v.Type(), a.Fields))...), a.At, at)
	}
	return true
}

func objects(fields []*types.Var) (out []types.Object) {
	for _, field := range fields {
		out = append(out, field)
	}
	return out
}
