// Package pathflow follows a path forward, from where it is built to each of its uses.
//
// The graph's nodes are expressions. An edge copies a path, derives another
// from it, or puts it into a list or a longer text. One switch, in step.go,
// gives each expression its edges or its use, and whatever that switch does
// not know is a use by unknown code. So a path is never dropped.
//
// The graph stays inside a declaration. A path that is passed on or returned is
// a use, and the planner decides whether to go on from there.
package pathflow

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/openflags"
)

// A Kind is a class of use.
type Kind uint8

const (
	Operation Kind = iota // a call of the catalog takes the path
	Pass                  // a function whose uses of it are known does
	Confined              // a helper does, which an earlier fix wrote
	Return                // the declaration returns it
	Store                 // it is kept where the graph does not go
	Program               // another program gets it
	Unknown               // any other code gets it
)

// A Use is one thing that is done with a path, other than to copy it or to make a message of it.
type Use struct {
	Kind  Kind
	Expr  ast.Expr      // the path, or what holds it
	Call  *ast.CallExpr // that takes Expr, if any
	Op    *catalog.Op   // for Operation
	Param *types.Var    // for Pass, if the callee is the package's and takes the path itself
	Index int           // the result, for Return
	Reach Reach
	// Held means that Expr is a list or a longer text. See [Graph.Entrances].
	Held bool
	// File is what is done with the file that an Operation opens.
	File File

	// OnParent means that Expr is the Dir of a path.
	OnParent bool

	from node
}

// File says whether code asks an open file for its name, which os.Root may spell otherwise.
type File struct {
	Named    bool // the name is asked for
	Compared bool // and is compared, or goes where the graph does not
	Leaves   bool // the file itself goes there
}

// A form is what an expression is to the path.
type form uint8

const (
	itself  form = iota
	inList       // a slice or a map that holds it
	inText       // such as "--output=" + p
	inProse      // text with spaces, which only a program can take for more than a message
	opened       // the open file
)

type node struct {
	expr   ast.Expr
	result int // of a call that has several
	form   form
	shift  shift
	opener *Use // for an open file and its name
}

func (n node) at(e ast.Expr) node {
	n.expr, n.result = e, 0
	return n
}

func (n node) as(f form) node {
	n.form = f
	return n
}

// A Web is a connected part of the graph: some paths of one declaration, and their uses.
type Web struct {
	uses   []*Use
	merged *Web
}

// Find returns the web that w has become a part of.
func (w *Web) Find() *Web {
	for w.merged != nil {
		if w.merged.merged != nil {
			w.merged = w.merged.merged
		}
		w = w.merged
	}
	return w
}

// Uses returns the uses of the web.
func (w *Web) Uses() []*Use { return w.Find().uses }

func (w *Web) merge(other *Web) {
	if w, other = w.Find(), other.Find(); w != other {
		if len(w.uses) < len(other.uses) {
			w, other = other, w
		}
		w.uses, other.uses, other.merged = append(w.uses, other.uses...), nil, w
	}
}

// shared is what the graphs of one package have in common.
type shared struct {
	pkg      *index.Package
	summary  func(*types.Func) *model.Summary
	flags    *openflags.Reader
	reaches  map[*types.Var]*paramSummary
	reached  map[*types.Var]map[*flow.Def][]*ast.Ident
	strayUse *bool // see NamesStrayFile
}

// A Graph holds the webs that have been asked for.
type Graph struct {
	*shared
	shifts bool // nodes are told apart by their shift, as a summary needs
	webs   map[node]*Web
	preds  map[node][]node
	uses   map[ast.Expr]*Use
	enters map[ast.Expr]bool // the arguments of function literals
	queue  []node
}

// New returns an empty graph. summary says what a function of another package does, or returns nil.
func New(pkg *index.Package, summary func(*types.Func) *model.Summary) *Graph {
	return (&shared{pkg: pkg, summary: summary, flags: openflags.NewReader(pkg.Pass.Pkg), reaches: map[*types.Var]*paramSummary{}, reached: map[*types.Var]map[*flow.Def][]*ast.Ident{}}).graph()
}

func (s *shared) graph() *Graph {
	return &Graph{shared: s, webs: map[node]*Web{}, preds: map[node][]node{}, uses: map[ast.Expr]*Use{}, enters: map[ast.Expr]bool{}}
}

func (g *Graph) nodeOf(e ast.Expr, result int) node {
	t := g.pkg.Info.TypeOf(e)
	if results, ok := t.(*types.Tuple); ok && result < results.Len() {
		t = results.At(result).Type()
	}
	if !flow.IsText(t) {
		return node{expr: e, result: result, form: inList}
	}
	return node{expr: e, result: result}
}

// From returns the web of the path that is one result of e.
func (g *Graph) From(e ast.Expr, result int) *Web {
	n := g.nodeOf(e, result)
	if g.webs[n] == nil {
		g.webs[n], g.queue = new(Web), append(g.queue, n)
		g.drain()
	}
	return g.webs[n].Find()
}

// FromParam returns the web of the path that a parameter holds.
func (g *Graph) FromParam(param *types.Var) *Web {
	start := node{expr: &ast.Ident{NamePos: param.Pos(), Name: param.Name()}}
	if !flow.IsText(param.Type()) && !types.IsInterface(param.Type()) {
		start.form = inList
	}
	g.webs[start] = new(Web)
	g.toVariable(start, start, param, g.pkg.At(param.Pos()).Defs(param)[0])
	g.drain()
	return g.webs[start].Find()
}

// UseOf returns the use of an expression that some web holds, or nil if it is copied or harmless.
func (g *Graph) UseOf(e ast.Expr) *Use { return g.uses[e] }

// Suspect makes an expression a use by unknown code, if it seemed harmless. The analysis may know better, as from a directive.
func (g *Graph) Suspect(e ast.Expr, call *ast.CallExpr) {
	if g.From(e, 0); g.uses[e] == nil && !g.enters[e] {
		g.use(g.nodeOf(e, 0), Use{Kind: Unknown, Call: call, Reach: Reach{Opaque: true}})
	}
}

// Holds reports whether an expression is one of the paths that have been followed.
func (g *Graph) Holds(e ast.Expr) bool { return g.webs[node{expr: e}] != nil }

func (g *Graph) drain() {
	for len(g.queue) > 0 {
		n := g.queue[len(g.queue)-1]
		g.queue = g.queue[:len(g.queue)-1]
		g.step(n)
	}
}

// edge says that the path goes on from one node to another.
func (g *Graph) edge(from, to node) {
	if !g.shifts {
		to.shift = same
	}
	if to.form != itself {
		g.preds[to] = append(g.preds[to], from)
	}
	if known := g.webs[to]; known != nil {
		known.merge(g.webs[from])
		return
	}
	g.webs[to], g.queue = g.webs[from], append(g.queue, to)
}

func (g *Graph) use(n node, u Use) *Use {
	if n.form == inProse && u.Kind != Program && u.Kind != Operation && !u.Reach.RunsProgram {
		return nil
	}
	if n.opener != nil && n.form == itself && u.Kind != Operation {
		n.opener.File.Compared = true
	}
	u.Expr, u.Held, u.from, u.Reach = n.expr, n.form != itself, n, u.Reach.after(n.shift)
	if f := g.pkg.At(n.expr.Pos()); n.form == itself && f.Parent(n.expr) != nil {
		transfer := catalog.Describe(catalog.Name(f.Value(n.expr).Plain().Func), "").Transfer
		u.OnParent = transfer == catalog.TakesDir || transfer == catalog.SplitsPath
	}
	web := g.webs[n].Find()
	if known := g.uses[n.expr]; known != nil {
		known.Reach.add(u.Reach)
		g.webs[known.from].merge(web)
		return known
	}
	g.uses[n.expr], web.uses = &u, append(web.uses, &u)
	return &u
}

// Entrances returns the last expressions that are the path itself on its ways to a use.
// For a path in a list, those are where it is put in.
func (g *Graph) Entrances(u *Use) (paths []ast.Expr) {
	seen := map[node]bool{u.from: true}
	for queue := []node{u.from}; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; n.form == itself && !slices.Contains(paths, n.expr) || len(g.preds[n]) == 0 && n.form != itself {
			paths = append(paths, n.expr)
		}
		for _, pred := range g.preds[queue[0]] {
			if !seen[pred] {
				seen[pred], queue = true, append(queue, pred)
			}
		}
	}
	return paths
}

// toVariable leads to the mentions of a local variable that a definition reaches. A list's stores reach them all.
func (g *Graph) toVariable(from, as node, v *types.Var, def *flow.Def) {
	f := g.pkg.At(v.Pos())
	mentions := f.Uses(v)
	if as.form != inList && def != nil && len(f.Defs(v)) > 1 {
		mentions = g.reachedBy(f, v)[def]
	}
	for _, mention := range mentions {
		g.edge(from, as.at(mention))
	}
	if decl, ok := f.Decl.(*ast.FuncDecl); ok && decl.Type.Results != nil {
		position := slices.Index(slices.Collect(f.Signature(decl).Results().Variables()), v)
		if position >= 0 && slices.ContainsFunc(f.Returns(decl), func(ret *ast.ReturnStmt) bool { return ret.Results == nil }) {
			g.leave(from, Use{Kind: Return, Index: position})
		}
	}
}

func (s *shared) reachedBy(f *flow.Func, v *types.Var) map[*flow.Def][]*ast.Ident {
	if s.reached[v] == nil {
		s.reached[v] = map[*flow.Def][]*ast.Ident{}
		for _, mention := range f.Uses(v) {
			for _, def := range f.Reaching(mention) {
				s.reached[v][def] = append(s.reached[v][def], mention)
			}
		}
	}
	return s.reached[v]
}
