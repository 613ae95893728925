package roots

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// noteCalls finds the links, the containment tests and the options of the package, whether or not they have a finding.
func (c *Collector) noteCalls() {
	onDisk := c.methodsOnDisk()
	hasOption := map[ast.Decl]bool{}
	for _, call := range c.calls {
		op, inRoot, does := call.op, call.inRoot, call.does
		switch {
		case c.isHelper(call.fn), call.name == "os.OpenRoot", call.name == "os.OpenInRoot":
			c.noteConfined(call)
		case inRoot != nil && inRoot.Symlink && len(call.operands) == 3:
			c.noteLink(c.join([]ast.Expr{call.operands[0], call.operands[2]}, "/"), call.operands[1])
		case op != nil && op.Symlink && op.Args[0].Index < len(call.operands):
			c.noteLink(c.eval(call.operands[op.Args[0].Index], 0), call.operands[op.Args[0].Index-1])
		case does.Role == catalog.ReadsLink, call.name == "os.Root.Readlink":
			c.noteUnder(call.operands[0], readsLinks)
		case does.Test == catalog.HasPrefix && len(call.operands) == 2 && c.info.Types[call.operands[1]].Value == nil:
			c.noteComparison(call.operands[0], call.operands[1])
		case does.Transfer == catalog.Relates && len(call.operands) == 2 && c.tested[c.holders[call.CallExpr]]:
			c.noteComparison(call.operands[1], call.operands[0])
		case op == nil && call.isAbstract():
			for _, i := range onDisk[call.fn.Name()] {
				if i < len(call.Args) && flow.IsText(c.info.TypeOf(call.Args[i])) {
					for _, h := range c.eval(call.Args[i], 0).heads {
						c.fact(h.place, mayBeRemote)
					}
				}
			}
		}
		if op == nil && does.Transfer != catalog.ResolvesLinks && does.Transfer != catalog.JoinsPath || len(call.Args) == 0 {
			continue
		}
		decl := c.index.DeclAt(call.Pos())
		if _, ok := hasOption[decl]; !ok {
			hasOption[decl] = c.readsLinkOption(decl)
		}
		if hasOption[decl] && op == nil {
			c.noteUnder(call.CallExpr, linkOption)
		} else if hasOption[decl] && op.Args[0].Index < len(call.operands) {
			c.noteUnder(call.operands[op.Args[0].Index], linkOption)
		}
	}
}

// noteUnder gives traits to the directories that a path starts with.
func (c *Collector) noteUnder(path ast.Expr, has Traits) {
	if mayHoldRoot(c.info.TypeOf(path)) || isTuple(c.info.TypeOf(path)) {
		for _, h := range c.eval(path, 0).heads {
			c.fact(c.below(h.place, h.fixed), has)
		}
	}
}

func isTuple(t types.Type) bool {
	_, ok := t.(*types.Tuple)
	return ok
}

// noteConfined keeps what a fix has hidden from the model, so that a second run decides as the first did.
func (c *Collector) noteConfined(call call) {
	if len(call.Args) == 0 {
		return
	}
	if v := c.eval(call.Args[0], 0); len(v.heads) > 0 {
		c.fact(c.rootIn(v), tested)
	}
	// A helper takes the boundary, and then the arguments of the call that it stands for.
	switch name := strings.ToLower(call.fn.Name()); {
	case strings.HasPrefix(name, "symlink") && len(call.Args) >= 3:
		c.noteLink(c.eval(call.Args[2], 0), call.Args[1])
	case strings.HasPrefix(name, "readlink"):
		c.noteUnder(call.Args[0], readsLinks)
	}
}

// maxCallers bounds how far up the callers a pair of values is followed.
const maxCallers = 2

// atCallers calls note with a and b, or if a is a parameter of a function that the package
// calls, with each caller's values. So a helper's callers are not taken for one another.
func (c *Collector) atCallers(a, b value, depth int, note func(a, b value)) {
	isParam := func(h head) bool { return isParamOf(h.fn, h.v) && !h.named }
	i := slices.IndexFunc(a.heads, isParam)
	if i < 0 || depth == maxCallers {
		note(a, b)
		return
	}
	fn := a.heads[i].fn
	if len(c.callers[fn]) == 0 || c.isValue(fn) || fn.Exported() && c.pkg.Name() != "main" {
		note(a, b)
		return
	}
	for _, call := range c.callers[fn] {
		c.atCallers(c.given(a, call), c.given(b, call), depth+1, note)
	}
}

func (c *Collector) noteLink(at value, target ast.Expr) {
	c.atCallers(at, c.eval(target, 0), 0, func(at, target value) {
		composed := target.relative || len(target.heads) > 0 && !slices.ContainsFunc(target.heads, head.isWhole)
		for _, h := range at.heads {
			u := Use{Root: c.need(c.below(h.place, h.fixed)), Names: c.needAll(target.text())}
			c.evidence.Links = append(c.evidence.Links, Link{Use: u, Composed: composed, Fixed: !h.named && (h.fixed != "" || !c.builtIn(h.place).isNamed() && h.fn == nil)})
		}
	})
}

// noteComparison notes a test that a path lies in a directory, if that is where the path starts.
func (c *Collector) noteComparison(path, dir ast.Expr) {
	c.atCallers(c.eval(path, 0), c.eval(dir, 0), 0, func(path, dir value) {
		for _, h := range path.heads {
			if h.named && slices.ContainsFunc(dir.heads, func(d head) bool { return d.place == h.place }) {
				c.fact(h.place, tested)
				c.compared[h.place] = true
			}
		}
	})
}

// markNameTests marks the variables that are tested for "..", and the arguments that are passed for them.
func (c *Collector) markNameTests() {
	for _, call := range c.calls {
		switch test := call.does.Test; {
		case len(call.operands) == 0:
		case test == catalog.IsLocal && !c.isJoinedToDot(call.operands[0]):
			c.markTested(call.operands[0])
		case (test == catalog.Contains || test == catalog.HasPrefix) && len(call.operands) == 2:
			if index.Contains(call.operands[1], func(e ast.Expr) bool {
				text, _ := flow.StringConst(c.info, e)
				return strings.Contains(text, "..")
			}) {
				c.markTested(call.operands[0])
			}
		}
	}
}

// isJoinedToDot recognises Join(".", name), which is what a fix tests under "names only".
// Were that a containment test, the next run would confine the root.
func (c *Collector) isJoinedToDot(e ast.Expr) bool {
	join, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return false
	}
	first, _ := c.constantArg(c.resolve(join))
	return first == "." && c.resolve(join).does.Transfer == catalog.JoinsPath
}

func (c *Collector) markTested(e ast.Expr) {
	if inner, ok := ast.Unparen(e).(*ast.CallExpr); ok && len(inner.Args) == 1 {
		c.markTested(inner.Args[0]) // Clean(name)
		return
	}
	v := c.target(e)
	if v == nil || c.tested[v] || v.IsField() || slices.ContainsFunc(c.stores[v], func(s store) bool { return s.expr != nil && c.isJoinedToDot(s.expr) }) {
		return
	}
	c.tested[v] = true
	if i := paramIndex(c.owners[v], v); i >= 0 {
		for _, call := range c.callers[c.owners[v]] {
			for _, arg := range call.args(i) {
				c.markTested(arg)
			}
		}
	}
}

// methodsOnDisk lists, by name, the parameters that the package's methods pass to a file call as they are. An interface
// that has one is a file system of the module's own, whose other implementations, such as a test's, may not be in sight.
func (c *Collector) methodsOnDisk() map[string][]int {
	params := map[string][]int{}
	for _, call := range c.calls {
		op := call.op
		if op == nil || op.Args[0].Index >= len(call.operands) {
			continue
		}
		path := c.target(call.operands[op.Args[0].Index])
		if fn := c.owners[path]; fn != nil && fn.Signature().Recv() != nil {
			if i := slices.Index(slices.Collect(fn.Signature().Params().Variables()), path); i >= 0 && !slices.Contains(params[fn.Name()], i) {
				params[fn.Name()] = append(params[fn.Name()], i)
			}
		}
	}
	return params
}

// linkOptionName matches FollowLinks, -symlinks or NoDereference, but not isSymlink.
var linkOptionName = regexp.MustCompile(`(?i)follow.*link|link.*follow|dereference|^(allow|no|skip|ignore|resolve|keep|preserve|with|use|enable|disable|copy)?[-_]?sym(bolic)?[-_]?links$`)

// readsLinkOption reports whether a declaration has a condition that reads a switch which is named for links.
// That is a guess, and so only makes a fix milder.
func (c *Collector) readsLinkOption(decl ast.Decl) bool {
	isOption := func(e ast.Expr) bool {
		switch e := e.(type) {
		case *ast.Ident:
			return isSwitch(c.info.Uses[e]) && linkOptionName.MatchString(e.Name)
		case *ast.CallExpr: // flags.Bool("follow-links")
			call := c.resolve(e)
			name, ok := c.constantArg(call)
			return ok && call.fn != nil && catalog.IsOperators(call.fn) && linkOptionName.MatchString(name)
		}
		return false
	}
	return decl != nil && index.Contains(decl, func(test *ast.IfStmt) bool { return index.Contains(test.Cond, isOption) })
}

// isSwitch reports whether an object is a truth value that can be set, or a getter of one.
func isSwitch(object types.Object) bool {
	var t types.Type
	switch object := object.(type) {
	case *types.Var:
		t = elementOf(object.Type())
	case *types.Func:
		if sig := object.Signature(); sig.Params().Len() == 0 && sig.Results().Len() == 1 {
			t = sig.Results().At(0).Type()
		}
	}
	return t != nil && types.Identical(t.Underlying(), types.Typ[types.Bool])
}
