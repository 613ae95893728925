package roots

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A Site is what a [Collector] makes of one hazard.
type Site struct {
	Use
	Rootless bool // the name is the whole path
	Tested   bool // the code tests the text of the name or of the path
	// Var is the variable, field, parameter or result that is the root, if any, and Func the function of the last two.
	Var  *types.Var
	Func *types.Func
}

// Add notes what a hazard shows of its root. byStranger says that a stranger's name is known to arrive from another function.
func (c *Collector) Add(site *model.Site, h model.Hazard, byStranger bool) Site {
	v := c.eval(site.Arg, 0)
	if !site.IsName && !v.isNamed() {
		v = c.lookThrough(v)
	}
	op := catalog.Lookup(h.Op)
	if op == nil {
		op = new(catalog.Op)
	}
	var s Site
	var root *place
	switch {
	case op.IsArchive():
		root = c.at(declaredIn(c.pkg, c.within(site.Arg.Pos())+":archive"))
		v.names = v.text()
	case h.Kind == model.WholePath, !h.Path.IsBuilt(), h.Path.Anywhere()&symbolic.Stranger != 0:
		root, s.Rootless = c.at(declaredIn(c.pkg, c.within(site.Arg.Pos())+":no-root")), true
		v.names = v.text()
	default:
		root = c.rootOf(site, h.Path.Head, v)
	}

	tail := h.Path.Tail()
	names := v.names
	switch {
	case byStranger, tail.IsStrangers(), s.Rootless && h.Path.Taint().IsStrangers(), op.ServesTree():
		names = []*place{c.at(strangerText)}
	case site.IsName, site.InRoot, op.Kind == catalog.InFS:
		names = v.text()
	case site.Fields != "" && tail.By != 0, len(names) == 0 && tail.By != 0:
		names = []*place{c.at(untracedText)}
	}
	s.Use, s.Var, s.Func = Use{Root: c.need(root), Names: c.needAll(names)}, root.v, root.fn
	if i := slices.IndexFunc(v.heads, func(h head) bool { return h.named }); i >= 0 && !site.IsName {
		s.Folder = c.need(c.below(v.heads[i].place, v.heads[i].fixed))
	}
	s.Tested = v.tested || c.compared[root] || h.Path.Guard().LooksAtLinks()

	var has Traits
	if h.Write {
		has |= written
	}
	if s.Tested || site.InRoot {
		has |= tested
	}
	if h.Linked && op.Symlink {
		has |= strangersLinks
		if first := slices.IndexFunc(h.Path.Steps, func(s symbolic.Step) bool { return s.Adds() && !s.IsSeparator() }); first >= 0 && !h.Path.Steps[first].Const {
			has |= strangersTop
		}
	}
	if op.Kind == catalog.Virtual || h.Op != "" && site.Op == nil && !site.IsName && index.IsAbstract(site.Callee) {
		has |= mayBeRemote
	}
	has |= map[symbolic.Tree]Traits{symbolic.OwnersLinks: declaredOwnersLinks, symbolic.StrangersTree: declaredStrangersTree}[h.Path.Head.Tree]
	c.fact(root, has)
	if c.isNew(fmt.Sprint(s.Use)) {
		c.evidence.Uses = append(c.evidence.Uses, s.Use)
	}
	return s
}

// lookThrough replaces each field of v that holds a built path, such as job.file, by what is stored there.
func (c *Collector) lookThrough(v value) value {
	out := value{names: v.names, tested: v.tested}
	for _, h := range v.heads {
		if stored := c.builtIn(h.place); stored.isNamed() {
			out = c.either(out, stored)
		} else {
			out = c.either(out, value{heads: []head{h}})
		}
	}
	return out
}

func (c *Collector) builtIn(p *place) value {
	v, ok := c.built[p]
	if ok || p.v == nil {
		return v
	}
	c.built[p] = value{}
	for _, s := range c.stores[p.v] {
		v = c.either(v, c.evalStore(s))
	}
	if i := paramIndex(p.fn, p.v); i >= 0 {
		for _, call := range c.callers[p.fn] {
			v = c.either(v, c.evalArgs(call, i))
		}
	}
	if !v.isNamed() {
		v = c.lookThrough(v)
	}
	c.built[p] = v
	return v
}

// rootOf returns the place that a site's path starts from. The model knows it best, but names only parameters and variables.
func (c *Collector) rootOf(site *model.Site, origin symbolic.Origin, v value) *place {
	var start *types.Var
	switch origin.Kind {
	case symbolic.Parameter:
		if origin.Param < len(site.Func.Params) {
			start = site.Func.Params[origin.Param]
		}
	case symbolic.Global:
		start = c.global(origin.Var)
	}
	if start = fieldOf(start, origin.Fields); start == nil && origin.Kind != symbolic.Constant {
		start = c.fieldSpelled(site, v, origin.Text)
	}
	if start != nil {
		return c.named(c.placeOf(start))
	}
	if site.Op != nil && (site.Op.Kind == catalog.InFS || site.Op.Kind == catalog.Virtual) && !v.isNamed() {
		if operands := flow.Operands(c.info, site.Call); site.Op.Holder < len(operands) && mayHoldRoot(c.info.TypeOf(operands[site.Op.Holder])) {
			v = c.eval(operands[site.Op.Holder], 0)
		}
	}
	if len(v.heads) > 0 && !site.IsName {
		return c.rootIn(v)
	}
	if origin.Kind == symbolic.Constant {
		return c.constant(origin.Text)
	}
	if text, err := strconv.Unquote(origin.Text); err == nil {
		return c.constant(text)
	}
	return c.at(declaredIn(c.pkg, c.within(site.Arg.Pos())+":"+asWord(strings.TrimSuffix(origin.Text, "()"))))
}

// rootIn returns the root of a value that has a head. Each other head is taken to be handed on as that.
func (c *Collector) rootIn(v value) *place {
	first := v.heads[max(0, slices.IndexFunc(v.heads, func(h head) bool { return h.named }))]
	root := first.place
	if root.isAmbient {
		root = c.below(root, first.fixed)
	}
	if root.node.Name() != "" {
		return c.named(root)
	}
	root = c.named(root)
	for _, h := range v.heads {
		c.edge(c.below(h.place, h.fixed), root, same)
	}
	return root
}

// named returns p, or else a place with a name that p is handed on to.
func (c *Collector) named(p *place) *place {
	var named *place
	switch {
	case p.fn != nil && p.v == p.fn.Signature().Recv():
		// type Dir string is one root for all its methods.
		typeName, _, _ := strings.Cut(funcName(p.fn), ".")
		named = c.at(declaredIn(p.fn.Pkg(), typeName))
	case p.node.Name() != "":
		return p
	default:
		named = c.at(declaredIn(c.pkg, c.within(p.pos)+cmp.Or(p.label, ":several")))
	}
	c.edge(p, named, same)
	return named
}

// global finds the variable "import/path.Name", or returns nil.
func (c *Collector) global(name string) *types.Var {
	dot := strings.LastIndexByte(name, '.')
	for _, pkg := range append([]*types.Package{c.pkg}, c.pkg.Imports()...) {
		if dot >= 0 && pkg.Path() == name[:dot] {
			v, _ := pkg.Scope().Lookup(name[dot+1:]).(*types.Var)
			return v
		}
	}
	return nil
}

// fieldOf follows a chain of fields (".a.b") from v, or returns nil.
func fieldOf(v *types.Var, fields string) *types.Var {
	for _, name := range strings.Split(fields, ".")[1:] {
		if v == nil {
			break
		}
		v = fieldNamed(v.Type(), name, maxHops)
	}
	return v
}

// fieldNamed finds a field, which may be promoted. types.LookupFieldOrMethod would search all the type's methods, for each site.
func fieldNamed(t types.Type, name string, depth int) (promoted *types.Var) {
	fields := structOf(t)
	if fields == nil || depth == 0 {
		return nil
	}
	for field := range fields.Fields() {
		if field.Name() == name {
			return field.Origin()
		}
		if field.Embedded() && promoted == nil {
			promoted = fieldNamed(field.Type(), name, depth-1)
		}
	}
	return promoted
}

// fieldSpelled returns the field that text such as "store.dir" ends in, or nil. The model keeps only
// that of a root in a local variable, to which a method of another package may have joined the name.
func (c *Collector) fieldSpelled(site *model.Site, v value, text string) *types.Var {
	first, fields, ok := strings.Cut(text, ".")
	if !ok {
		return nil
	}
	holder, _ := c.index.Lookup(first, site.Arg.Pos()).(*types.Var)
	if field := fieldOf(holder, "."+fields); field != nil {
		return field
	}
	var methods []*types.Func
	if site.IsName && site.Callee != nil {
		methods = append(methods, site.Callee)
	}
	for _, h := range v.heads {
		if h.callee != nil {
			methods = append(methods, h.callee)
		}
	}
	for _, method := range methods {
		if field := fieldOf(method.Signature().Recv(), text[strings.LastIndexByte(text, '.'):]); field != nil {
			return field
		}
	}
	return nil
}
