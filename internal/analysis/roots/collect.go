package roots

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// Wanted reports whether a key is among the [Evidence.Wants] of the packages that one
// imports, directly or not. It is nil for a host that sees one package at a time.
type Wanted func(key string) bool

// Wants returns the open nodes, and the words by which an importer can tell at a glance that it meets none.
// A function is known by the last word but one of its parameter's node, and anything else by the last.
func (e Evidence) Wants() (keys []string) {
	for _, n := range e.Open {
		words := strings.Split(string(n), ".")
		keys = append(keys, string(n), words[len(words)-1], words[max(0, len(words)-2)])
	}
	return keys
}

// A Collector gathers the evidence of one package. It works back from the roots
// and their names, so only what flows into those is evaluated.
type Collector struct {
	*source
	places
	pass   *analysis.Pass
	index  *index.Package
	wanted Wanted

	depth           int
	memo            map[*types.Var]value
	arguments       map[argument]value
	picks           map[pick]*place
	results         map[*ast.CallExpr]*place
	files           map[*place][]*place // the files whose content a step holds
	tested          map[*types.Var]bool // for ".."
	compared        map[*place]bool     // the roots that a path is compared with
	built           map[*place]value    // see [Collector.builtIn]
	declaredResults map[*types.Var]bool // a directive makes these roots, so they are not looked through

	evidence Evidence
	emitted  map[any]bool
	queue    []*place
}

// NewCollector returns nil for a package that has nothing to say of any root.
func NewCollector(pass *analysis.Pass, pkg *model.Package, wanted Wanted) *Collector {
	sites := pkg.Sites
	if len(sites) == 0 && (wanted == nil || !isInvolved(pass, wanted)) {
		return nil
	}
	c := &Collector{
		source: readSource(pass.TypesInfo, pkg.Index.Files), places: newPlaces(pass.Pkg), pass: pass, index: pkg.Index, wanted: wanted,
		memo: map[*types.Var]value{}, arguments: map[argument]value{}, results: map[*ast.CallExpr]*place{},
		files: map[*place][]*place{}, tested: map[*types.Var]bool{}, built: map[*place]value{}, emitted: map[any]bool{},
		declaredResults: map[*types.Var]bool{}, picks: map[pick]*place{}, compared: map[*place]bool{},
	}
	for _, fields := range c.structs {
		c.noteTags(fields) // those of other packages are noted as their fields are named
	}
	c.noteDirectives()
	c.markNameTests()
	c.noteCalls()
	for _, site := range sites {
		for _, h := range site.Hazards {
			if isOfName(h) {
				c.Add(site, h, false)
			}
		}
	}
	return c
}

// isOfName leaves out the use of a constant name or of a whole path, which says nothing of who names files in a root.
func isOfName(h model.Hazard) bool { return h.Kind != model.FixedName && h.Kind != model.WholePath }

// isInvolved reports whether a package with no site may yet make links, confine a root, or hand one on.
func isInvolved(pass *analysis.Pass, wanted Wanted) bool {
	seen := map[types.Object]bool{}
	for _, object := range pass.TypesInfo.Uses {
		if object.Pkg() == nil || object.Pkg() == pass.Pkg || seen[object] {
			continue
		}
		seen[object] = true
		switch name := object.Name(); {
		case name == "Readlink", name == "OpenRoot", strings.HasSuffix(name, "InRoot"), strings.HasPrefix(name, "Symlink"), name == "EvalSymlinks":
			return true
		case catalog.IsOperators(object), !index.InStandardTree(object.Pkg().Path()) && wanted(name):
			return true
		}
	}
	return slices.ContainsFunc(pass.Files, func(file *ast.File) bool { return len(statementsIn(file)) > 0 })
}

// Evidence finishes the work, once every finding is added.
func (c *Collector) Evidence() Evidence {
	if c == nil {
		return Evidence{}
	}
	if c.wanted != nil && !isExample(c.pkg.Path(), c.module()) {
		c.offer()
	}
	for ; len(c.queue) > 0; c.queue = c.queue[1:] {
		c.describe(c.queue[0])
	}
	return c.evidence
}

// isExample reports whether a package only shows how the module is used. Its callers are not the real ones.
func isExample(importPath, module string) bool {
	return slices.ContainsFunc(strings.Split(strings.TrimPrefix(importPath, module), "/"), func(dir string) bool {
		return slices.Contains([]string{"example", "demo", "sample"}, strings.TrimSuffix(strings.TrimPrefix(dir, "_"), "s"))
	})
}

func (c *Collector) module() string {
	if c.pass.Module == nil {
		return ""
	}
	return c.pass.Module.Path
}

func (c *Collector) inModule(pkg *types.Package) bool {
	return pkg == c.pkg || c.module() != "" && strings.HasPrefix(pkg.Path()+"/", c.module()+"/")
}

func (c *Collector) isStandard(pkg *types.Package) bool {
	return pkg == nil || !c.inModule(pkg) && index.InStandardTree(pkg.Path())
}

// isHelper reports whether a fix wrote the function, here or in the package that a module shares.
func (c *Collector) isHelper(fn *types.Func) bool {
	return c.helpers[fn] || fn.Pkg() != c.pkg && strings.HasSuffix(fn.Pkg().Path(), "/internal/rooted")
}

func (c *Collector) placeOf(v *types.Var) *place { return c.variable(v, c.owners[v]) }

// isValue reports whether the package mentions a function other than to call it.
func (c *Collector) isValue(fn *types.Func) bool {
	return len(c.index.Mentions(fn)) > len(c.callers[fn])
}

// within names the declaration that holds pos.
func (c *Collector) within(pos token.Pos) string {
	if decl, ok := c.index.DeclAt(pos).(*ast.FuncDecl); ok {
		if fn, ok := c.info.Defs[decl.Name].(*types.Func); ok {
			return funcName(fn)
		}
	}
	return "init"
}

// isNew reports whether a piece of evidence has not been given yet.
func (c *Collector) isNew(key any) bool {
	known := c.emitted[key]
	c.emitted[key] = true
	return !known
}

// need returns the node of a place, and sees to it that the edges into it are found.
func (c *Collector) need(p *place) Node {
	if !p.described {
		p.described, c.queue = true, append(c.queue, p)
	}
	return p.node
}

func (c *Collector) needAll(list []*place) (nodes []Node) {
	for _, p := range list {
		nodes = append(nodes, c.need(p))
	}
	return nodes
}

func (c *Collector) edge(from, to *place, kind EdgeKind) {
	if e := (Edge{c.need(from), to.node, kind}); from != to && c.isNew(e) {
		c.evidence.Edges = append(c.evidence.Edges, e)
	}
}

func (c *Collector) fact(root *place, has Traits) {
	if f := (Fact{c.need(root), has}); has != 0 && c.isNew(f) {
		c.evidence.Facts = append(c.evidence.Facts, f)
	}
}

// hand adds the edges by which a place gets a value.
func (c *Collector) hand(v value, to *place) {
	for _, h := range v.heads {
		from := c.below(h.place, h.fixed)
		if h.named {
			// A step of its own, since two names under one directory are not one root.
			from = c.at("#"+from.node+"/*"+to.node, input{from, varName})
		}
		c.edge(from, to, same)
	}
	for _, name := range v.names {
		c.edge(name, to, text)
	}
}

// handArgument is hand for a parameter. A function that takes a name is meant for any, even if its callers pass constants.
func (c *Collector) handArgument(call call, index int, to *place) {
	c.hand(c.evalArgs(call, index), to)
	c.edge(c.at(codeText), to, text)
}

// describe adds the edges into a place, as far as this package shows them.
func (c *Collector) describe(p *place) {
	for _, in := range p.inputs {
		c.edge(in.from, p, in.kind)
	}
	for _, file := range c.files[p] {
		c.fact(file, isFile)
	}
	if strings.HasPrefix(string(p.node), abstractPrefix) {
		c.evidence.Open = append(c.evidence.Open, p.node)
	}
	if p.v == nil {
		return
	}
	for _, s := range c.stores[p.v] {
		c.hand(c.evalStore(s), p)
	}
	exported := p.v.Exported() && (p.v.IsField() || flow.IsGlobal(p.v))
	if i := paramIndex(p.fn, p.v); i >= 0 {
		c.describeParam(p, i)
		exported = p.fn.Exported()
	}
	if tag := c.tags[p.v]; catalog.IsOperatorsTag(tag) {
		c.edge(c.at(operatorText), p, text)
	} else if tag != "" && exported && !slices.ContainsFunc(c.stores[p.v], func(s store) bool { return s.how == filled }) {
		// Some decoder that is not known here fills it.
		c.edge(c.at(map[bool]Node{true: settingsText, false: untracedText}[catalog.IsSettingsTag(tag)]), p, text)
	}
	if pkg := p.v.Pkg(); exported && pkg.Name() != "main" {
		if c.wanted == nil || !strings.Contains("/"+pkg.Path()+"/", "/internal/") {
			// Its callers are out of sight. An option is a setting, whoever sets it.
			c.edge(c.at(map[bool]Node{true: settingsText, false: importerText}[c.isOption(p.v)]), p, text)
		}
		if c.inModule(pkg) {
			c.evidence.Open = append(c.evidence.Open, p.node)
		}
	}
}

// isOption reports whether v is bound to a flag or the environment, by its tag or as in flag.StringVar(&v, ...).
func (c *Collector) isOption(v *types.Var) bool {
	return catalog.IsOperatorsTag(c.tags[v]) || slices.ContainsFunc(c.stores[v], func(s store) bool {
		e, ok := s.expr.(*ast.CallExpr)
		if !ok || s.how != filled {
			return false
		}
		fn := c.resolve(e).fn
		return fn != nil && catalog.IsOperators(fn)
	})
}

func (c *Collector) describeParam(p *place, i int) {
	for _, call := range c.callers[p.fn] {
		c.handArgument(call, i, p)
	}
	if c.isValue(p.fn) && !slices.ContainsFunc(c.stores[p.v], func(s store) bool { return s.how == typed || s.how == walked }) {
		c.edge(c.at(untracedText), p, text)
	}
	if p.fn.Signature().Recv() == nil || i == 0 {
		return
	}
	// Any interface with a method of this name may call it.
	abstract := c.abstractParam(p.fn, i)
	if !abstract.described {
		for _, call := range c.abstract[p.fn.Name()] {
			if c.abstractParam(call.fn, i) == abstract {
				c.handArgument(call, i, abstract)
			}
		}
	}
	c.edge(abstract, p, same)
}

// offer adds the edges that other packages' evidence may rest on.
func (c *Collector) offer() {
	for _, call := range c.calls {
		if call.fn.Pkg() == c.pkg && !call.isAbstract() || !c.inModule(call.fn.Pkg()) {
			continue
		}
		for i, param := range flow.Params(call.fn.Signature()) {
			if !mayHoldRoot(param.Type()) {
				continue
			}
			to := c.abstractParam(call.fn, i)
			if !call.isAbstract() {
				to = c.variable(param, call.fn)
			}
			if c.wanted(string(to.node)) {
				c.handArgument(call, i, to)
			}
		}
	}
	// Importers come later, so it is not known which exported directories and names they read.
	for _, v := range c.stored {
		if !mayHoldRoot(v.Type()) || v.Pkg() == nil || !c.inModule(v.Pkg()) {
			continue
		}
		isShared := v.Exported() && (v.IsField() || flow.IsGlobal(v)) || c.owners[v] != nil && c.owners[v].Exported() && !isParamOf(c.owners[v], v)
		if isShared && v.Pkg().Name() != "main" {
			c.need(c.placeOf(v))
		}
	}
}

// statementsIn returns the directives of a file that speak of a root.
func statementsIn(file *ast.File) (found []rootStatement) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if s, _ := directive.Read(comment); s != nil && declaredTraits[s.Verb] != 0 {
				found = append(found, rootStatement{s, group})
			}
		}
	}
	return found
}

type rootStatement struct {
	*directive.Statement
	group *ast.CommentGroup
}

var declaredTraits = map[directive.Verb]Traits{
	directive.OwnersLinks: declaredOwnersLinks, directive.StrangersTree: declaredStrangersTree, directive.Confine: declaredConfined,
}

// noteDirectives leaves it to the model to report those that are misplaced.
func (c *Collector) noteDirectives() {
	for _, file := range c.index.Files {
		statements := statementsIn(file)
		if statements == nil {
			continue
		}
		owners := directive.Owners(file)
		for _, s := range statements {
			for _, name := range owners[s.group] {
				for _, v := range c.subjects(c.info.Defs[name], s.Params) {
					c.fact(c.placeOf(v), declaredTraits[s.Verb])
				}
			}
		}
	}
}

// subjects returns what a directive on an object describes: the variable, the named parameters, or else the result.
func (c *Collector) subjects(object types.Object, params []string) []*types.Var {
	switch object := object.(type) {
	case *types.Var:
		return []*types.Var{object}
	case *types.Func:
		c.own(object)
		if results := object.Signature().Results(); len(params) == 0 && results.Len() > 0 {
			c.declaredResults[results.At(0)] = true
			return []*types.Var{results.At(0)}
		}
		return slices.DeleteFunc(flow.Params(object.Signature()), func(v *types.Var) bool { return !slices.Contains(params, v.Name()) })
	}
	return nil
}
