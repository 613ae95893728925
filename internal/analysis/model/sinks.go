package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// sinks judges the function's calls, and leaves in its summary what only callers can judge.
func (fn *function) sinks() {
	if fn.judged {
		return
	}
	fn.judged = true
	fn.attempt(func() {
		// Direct calls go first, so that a recursive helper sees them.
		for _, call := range fn.staticCalls() {
			if op := fn.pkg.opOf(call.callee); op != nil {
				fn.evaluator().direct(call, op)
			} else if t := fn.pkg.pass.TypesInfo.Types[call.Fun]; t.IsType() && catalog.TypeName(t.Type) == "net/http.Dir" {
				fn.evaluator().direct(call, catalog.Lookup("net/http.Dir"))
			}
		}
		for _, call := range fn.staticCalls() {
			if fn.mayReachSink(call) {
				if c := fn.evaluator().callTo(call.CallExpr); c != nil {
					c.throughHelper(call.callee)
				}
			}
		}
		for _, store := range fn.rootStores {
			fn.evaluator().storedRoot(store)
		}
		if fn.ev != nil && len(fn.ev.reported) > 0 {
			fn.ev.outOfSight()
		}
	})
}

func (fn *function) mayReachSink(call staticCall) bool {
	if call.callee == nil {
		return fn.ev != nil // a literal with a sink has had its function evaluated
	}
	c, ok := fn.pkg.callee(call.callee)
	return ok && fn.pkg.opOf(call.callee) == nil && len(c.sinks()) > 0
}

func (ev *evaluator) newSite(call *ast.CallExpr, callee *types.Func, arg ast.Expr) *Site {
	return &Site{File: ev.fn.file, Func: ev.Func, Call: call, Callee: callee, Arg: arg}
}

// direct judges a call of the standard library.
func (ev *evaluator) direct(call staticCall, op *catalog.Op) {
	operands := flow.Operands(ev.Info, call.CallExpr)
	if catalog.SupportCall(call.callee) != "" && len(op.Args) == 1 && op.Args[0].Index < len(operands) {
		operands = slices.Insert(slices.Clone(operands[1:]), op.Args[0].Index, operands[0])
	}
	if op.Name == "go/parser.ParseFile" && len(operands) == 4 && !ev.Info.Types[operands[2]].IsNil() {
		return
	}
	args := slices.Clone(op.Args)
	for last := args[len(args)-1]; last.Rest && last.Index+1 < len(operands); args = append(args, last) {
		last.Index++
	}
	var previous *Site
	for _, arg := range args {
		if arg.Index >= len(operands) || op.HasFlags && arg.Index+1 >= len(operands) {
			return
		}
		site := ev.newSite(call.CallExpr, call.callee, operands[arg.Index])
		site.Op = op
		v := ev.Value(site.Arg)
		switch op.Kind {
		case catalog.Open:
			site.Flags = ev.openFlags(ev.Value(operands[arg.Index+1]), call.callee.Pkg())
			arg.Write, arg.Follow = site.Flags.Write, !site.Flags.Exclusive && !site.Flags.NoFollow
		case catalog.Header:
			name := fieldNamed(v.Type, "Name")
			if name == nil {
				continue
			}
			site.Fields, v = ".Name", ev.FieldValue(site.Arg, name)
		}
		site.Paths = ev.refined(ev.paths(v), v, call.CallExpr)
		if op.Kind == catalog.InFS {
			site.Paths = ev.insideFS(site, operands)
		}
		site.Uses = []Use{{Op: op, Follow: arg.Follow}}
		if previous != nil {
			site.Peer, previous.Peer = previous, site
		}
		previous = site
		if !ev.guardIndex().isGuard[call.CallExpr] {
			ev.judge(site, v, []use{{Sink{Op: op.Name, Write: arg.Write, WriteIf: site.Flags.writeIf, Follow: arg.Follow}, site.Paths}})
		}
	}
}

// insideFS returns the paths that a call reads through os.DirFS or http.Dir.
func (ev *evaluator) insideFS(site *Site, operands []ast.Expr) (paths []Path) {
	name := Step{Op: Join, Child: true, Text: "the request path", Taint: Taint{Traits: anything}}
	holder := operands[site.Op.Holder]
	if holder != site.Arg {
		name = ev.adding(Join, ev.Value(site.Arg))
	}
	name.Taint, name.at = name.Taint.tamed(), site.Call // these file systems refuse ".."
	for _, held := range ev.paths(ev.Value(holder)) {
		for _, p := range ev.unparked(held) {
			if site.Op.Name == "net/http.Dir.Open" && !p.has(FS) {
				p = p.then(Step{Op: FS})
			}
			if p.has(FS) && p.tail().varies() { // the root is reported where it is opened
				p = p.mapTaints(func(Taint) Taint { return Taint{} })
			}
			// Only callers know what file system a parameter is.
			if p.has(FS) || p.Head.Kind == parameter && p.Head.Fields == "" {
				paths = append(paths, p.then(name))
			}
		}
	}
	return paths
}

// A use is a sink with the paths that reach it, in the caller's terms.
type use struct {
	Sink
	paths []Path
}

// throughHelper judges a call of a function that has sinks, one site for each argument.
func (c *boundCall) throughHelper(object *types.Func) {
	type key struct {
		arg    ast.Expr
		fields string
	}
	ev := c.ev
	var sites []*Site
	var uses [][]use
	index := map[key]int{}
	add := func(sink Sink, k key, paths []Path, opaque bool) {
		i, ok := index[k]
		if !ok {
			i, index[k] = len(sites), len(sites)
			sites, uses = append(sites, ev.newSite(c.call, object, k.arg)), append(uses, nil)
			sites[i].Fields = k.fields
		}
		steps := c.replay(Path{}, sink.Path.Steps, nil).Steps
		sites[i].Uses = append(sites[i].Uses, Use{sink.op(), sink.Follow, steps, opaque, sink.sites})
		uses[i] = append(uses[i], use{sink, paths})
	}
	for _, sink := range slices.Clone(c.sinks()) {
		sink, p := c.withFlags(sink), sink.Path
		if name := c.climbingArg(p); name != nil {
			var paths []Path
			for _, arg := range c.headArgs(p) {
				paths = append(paths, c.withHead(p, arg)...)
			}
			if paths == nil {
				paths = []Path{c.withOwnHead(p, p.Head.Text)}
			}
			add(sink, key{arg: name}, paths, true)
			continue
		}
		for _, arg := range c.headArgs(p) {
			add(sink, key{arg, p.Head.Fields}, c.handedOver(p, arg), p.Head.Inexact && !flow.IsText(ev.Info.TypeOf(arg)))
		}
	}
	for i, site := range sites {
		v := ev.Value(site.Arg)
		if site.Paths = ev.paths(v); site.Fields != "" {
			site.Paths = ev.fieldPaths(site.Arg, Origin{Fields: site.Fields})
			if field := fieldNamed(v.Type, site.Fields[1:]); field != nil {
				v = ev.FieldValue(site.Arg, field)
			}
		}
		for j, u := range uses[i] {
			uses[i][j].paths = mapPaths(ev.refined(u.paths, v, c.call), c.descending)
		}
		ev.judge(site, v, uses[i])
	}
}

// descending makes a listed name fixed when a walker calls itself with the
// entry too: it is the entry's type that tells it whether to go on.
func (c *boundCall) descending(p Path) Path {
	if c.local == nil || !flow.Contains(c.local.node, c.call) {
		return p
	}
	p.Steps = slices.Clone(p.Steps)
	for i, s := range p.Steps {
		if s.entry != nil && slices.ContainsFunc(c.operands, func(arg ast.Expr) bool {
			tested := c.ev.testedEntry(arg, true)
			return c.ev.describedEntry(c.ev.Value(arg)) == s.entry || len(tested) > 0 && tested[0].value == s.entry
		}) {
			p.Steps[i].Taint = Taint{}
		}
	}
	return p
}

// handedOver is withHead for a sink. Where the helper adds the variable name,
// whether it is under a root was the helper's to say.
func (c *boundCall) handedOver(p Path, arg ast.Expr) []Path {
	paths := c.withHead(p, arg)
	if !p.underRoot() && p.tail().varies() && !slices.ContainsFunc(c.withHead(Path{Head: p.Head}, arg), func(q Path) bool { return q.tail().varies() }) {
		for i := range paths {
			paths[i].Head.IsRoot = false
		}
	}
	return paths
}

// climbingArg returns the argument that can bring ".." into a path that the
// callee builds itself, or nil if the path's head is the argument to look at.
func (c *boundCall) climbingArg(p Path) (arg ast.Expr) {
	ownHead := p.Head.Kind != parameter || !c.binds(p.Head.Param)
	raw := p.tail().Raw
	if ownHead {
		raw = p.taint().Raw
	}
	for param := range raw.all {
		if args := c.args(param); len(args) > 0 {
			if t := c.argTaint(param); t.has(climbs) {
				return args[0]
			} else if arg == nil && ownHead && t.Raw != 0 {
				arg = args[0]
			}
		}
	}
	return arg
}
