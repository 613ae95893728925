package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/openflags"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A candidate is a site that has not been judged.
type candidate struct {
	Site
	value     *flow.Value // what guards must concern
	uses      []use
	takesName bool // some use is of a name
}

// A use is a sink with the paths that reach it, in the caller's terms.
type use struct {
	Sink
	paths []path
	// isName means that the callee joins the argument to a root of its own.
	isName bool
}

func (b *body) newCandidate(call staticCall, arg ast.Expr) *candidate {
	return &candidate{Site: Site{File: b.fn.file, Func: b.Func, Call: call.CallExpr, Callee: call.object, Arg: arg}, value: b.Value(arg)}
}

// opOf returns the operation that a call or a conversion is, or nil.
func (fn *function) opOf(call staticCall) *catalog.Op {
	if call.object == nil {
		if t := fn.pkg.Info.Types[call.Fun]; t.IsType() {
			return conversionOp(t.Type)
		}
	}
	return call.op
}

// direct lists the path arguments of a call that the catalog has.
func (b *body) direct(call staticCall, op *catalog.Op) (candidates []*candidate) {
	operands := flow.Operands(b.Info, call.CallExpr)
	if op.Unless != 0 && op.Unless < len(operands) && !b.Info.Types[operands[op.Unless]].IsNil() || b.grader.index().isGuard[call.CallExpr] {
		return nil
	}
	if len(operands) == 0 {
		return nil
	}
	args := slices.Clone(op.Args)
	for last := args[len(args)-1]; last.Rest && last.Index+1 < len(operands); args = append(args, last) {
		last.Index++
	}
	for _, arg := range args {
		if results, ok := b.Info.TypeOf(operands[0]).(*types.Tuple); ok && arg.Index < results.Len() && op.Kind == catalog.Plain {
			candidates = append(candidates, b.ofResult(call, op, arg))
			continue
		}
		if arg.Index >= len(operands) || op.HasFlags && arg.Index+1 >= len(operands) {
			break // no names for a list
		}
		c := b.newCandidate(call, operands[arg.Index])
		c.Op = op
		u := use{Sink: Sink{Op: op.Name, Write: arg.Write, Follow: arg.Follow}}
		if op.HasFlags {
			c.Flags = b.pkg.flags.Read(b.Value(operands[arg.Index+1]))
			u.Write, u.WriteIf, u.Follow = c.Flags.Write, c.Flags.WriteIf, !c.Flags.Exclusive && !c.Flags.NoFollow
		}
		if op.Symlink {
			u.Target = symbolic.TaintOf(b.prover.refined(b.Value(operands[arg.Index-1]), call.CallExpr))
		}
		if op.Kind == catalog.Header {
			name := typekind.FieldNamed(c.value.Type, "Name")
			if name == nil {
				continue
			}
			c.Fields, c.value = ".Name", b.FieldValue(c.Arg, name)
		}
		if op.Kind == catalog.InFS || op.Kind == catalog.Virtual {
			u.paths = b.insideFS(c, operands[op.Holder])
		} else {
			u.paths = b.prover.refinedAs(c.value, call.CallExpr, op.IsArchive())
		}
		c.uses, candidates = []use{u}, append(candidates, c)
		if op.Kind == catalog.InFS && operands[op.Holder] != c.Arg && b.isDirectory(b.Value(operands[op.Holder])) {
			// The file system refuses "..", but Join has worked that into the name, as http.Dir does itself.
			cleans := op.Name == "net/http.Dir.Open" || op.Name == "net/http.FileSystem.Open"
			u.Seen, u.Inner, u.Outer = Hidden, belowRoot, Spell(operands[op.Holder])
			if b.isCallersDirectory(b.Value(operands[op.Holder])) {
				u.Seen = Doubted
			}
			u.paths = symbolic.Map(b.prover.refined(c.value, call.CallExpr), func(p path) path {
				if p.IsClean() || cleans {
					return p
				}
				return p.Closed(symbolic.Leaving)
			})
			c.uses = append(c.uses, u)
		}
	}
	return candidates
}

// ofResult makes a site of one result of the call that supplies every argument, as in os.Rename(both()).
func (b *body) ofResult(call staticCall, op *catalog.Op, arg catalog.Arg) *candidate {
	c := b.newCandidate(call, call.Args[0])
	c.Op, c.value = op, b.Result(c.Arg, arg.Index)
	c.uses = []use{{Sink: Sink{Op: op.Name, Write: arg.Write, Follow: arg.Follow}, paths: b.prover.refined(c.value, call.CallExpr)}}
	return c
}

// isDirectory reports whether a file system is known to stand for a directory.
func (b *body) isDirectory(fsys *flow.Value) bool {
	return slices.ContainsFunc(b.eval.paths(fsys), func(held path) bool {
		return slices.ContainsFunc(b.pkg.withStored(held, false), func(p path) bool { return p.Has(symbolic.FS) })
	})
}

// isCallersDirectory reports whether the directory of such a file system is a caller's root.
func (b *body) isCallersDirectory(fsys *flow.Value) bool {
	return slices.ContainsFunc(b.eval.paths(fsys), func(held path) bool {
		return slices.ContainsFunc(b.pkg.withStored(held, false), func(p path) bool { return p.Head.IsRoot })
	})
}

// insideFS returns the paths that a call reaches through a file system that stands for a directory.
func (b *body) insideFS(c *candidate, holder ast.Expr) (paths []path) {
	name := step{Op: symbolic.Join, Child: true, Text: "the URL", Taint: strangers(catalog.Request, c.Call)}
	if holder != c.Arg {
		name = b.eval.adding(symbolic.Join, c.value)
		name.Taint = name.Taint.LimitedTo(symbolic.TaintOf(b.prover.refinedAs(c.value, c.Call, true)))
	}
	if name.Taint.HidesBoundary() && !b.isDirectory(b.Value(holder)) && slices.ContainsFunc(b.eval.paths(c.value), path.IsClean) {
		name.Taint = name.Taint.With(symbolic.Relative) // as after Rel, the ".." has done its work already
	}
	known := false
	name.Taint, name.Value, name.At = name.Taint.Closed(symbolic.Leaving), 0, spanOf(c.Call) // these file systems refuse ".."
	for _, held := range b.eval.paths(b.Value(holder)) {
		for _, p := range b.pkg.withStored(held, false) {
			if conversionOp(b.Info.TypeOf(holder)) != nil && !p.Has(symbolic.FS) {
				p = p.Then(step{Op: symbolic.FS})
			}
			// Only callers know what file system a parameter is.
			if known = known || p.Has(symbolic.FS); p.Has(symbolic.FS) || p.Head.Kind == symbolic.Parameter && p.Head.Fields == "" {
				paths = append(paths, p.Then(step{Op: symbolic.Enter}).Then(name))
			}
		}
	}
	if c.Op.Kind != catalog.Virtual || known {
		return paths
	}
	writesName := holder != c.Arg && c.Op.Args[0].Write && !c.Op.Inspects
	if field := flow.StoredVar(b.Info, holder); field != nil && writesName && b.pkg.makesLinksIn(field) {
		// However well the file system confines a name, the links that are made in it can lead out.
		tree := symbolic.Origin{Text: Spell(holder), IsRoot: true}
		paths = append(paths, path{Head: tree}.Then(step{Op: symbolic.FS}).Then(step{Op: symbolic.Enter}).Then(name))
	}
	return append(paths, b.prover.refined(c.value, c.Call)...)
}

// inUnknownFS returns p as a file system of unknown origin takes it.
// That may be confined out of sight, so a stranger's name counts only under a root.
// Summaries keep the path as it is, since a caller may supply that root.
func inUnknownFS(p path) path {
	p.Head.Taint = p.Head.Taint.Closed(symbolic.Leaving)
	if p.IsAtTop() {
		return p.Closed(symbolic.AllWays)
	}
	return p
}

// makesLinksIn reports whether the package makes a link with a variable target in the file system that a field holds.
func (pkg *pkgState) makesLinksIn(field *types.Var) bool {
	info := pkg.Info
	return pkg.variable(field).linked.get(func() bool {
		return slices.ContainsFunc(pkg.functions, func(fn *function) bool {
			return fn.anyCall(func(call staticCall) bool {
				if call.op == nil || !call.op.Symlink || call.op.Kind != catalog.Virtual {
					return false
				}
				operands := flow.Operands(info, call.CallExpr)
				return len(operands) == 3 && flow.StoredVar(info, operands[0]) == field && info.Types[operands[1]].Value == nil
			})
		})
	})
}

// mayReachSink cheaply tells the calls that are worth binding.
func (fn *function) mayReachSink(call staticCall) bool {
	pkg, info := fn.pkg, fn.pkg.Info
	passesFunc := slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return typekind.SignatureOf(info.TypeOf(arg)) != nil })
	hasSinks := func(object *types.Func) bool {
		s, ok := pkg.summaryOf(object)
		return ok && (len(s.sinks()) > 0 || passesFunc && len(s.callbacks()) > 0)
	}
	switch {
	case call.op != nil, info.Types[call.Fun].IsType():
		return false
	case call.isAbstract():
		return hasSinks(call.object) || len(pkg.furtherSinks(call.object)) > 0 ||
			slices.ContainsFunc(pkg.implementations(call.object), func(impl *function) bool { return hasSinks(impl.object) })
	case call.object != nil:
		return hasSinks(call.object)
	}
	if held := flow.StoredVar(info, call.Fun); held != nil {
		return len(pkg.heldSinks(held).Sinks) > 0 ||
			slices.ContainsFunc(pkg.StoredFuncs(held), func(object *types.Func) bool { return pkg.known(object).op != nil || hasSinks(object) })
	}
	// A literal with a sink has had its function opened. Another value needs a path to be given.
	return fn.opened != nil || fn.funcValues > 0 ||
		fn.anyCall(func(call staticCall) bool { return call.does.Transfer == catalog.JoinsPath || call.does.Source != "" })
}

// throughHelpers lists the arguments of a call that reach the sinks of its callees.
func (b *body) throughHelpers(call staticCall) []*candidate {
	h := &helperCall{staticCall: call}
	calls, _ := b.targets(call.CallExpr)
	for _, c := range calls {
		h.add(c, slices.Concat(c.sinks(), c.callbackSinks()))
	}
	if c := b.unboundTargets(call); c != nil {
		h.add(c, c.sinks())
	}
	return h.candidates
}

// unboundTargets binds a call to one summary for all the functions in sight that targets leaves out. It may return nil.
func (b *body) unboundTargets(call staticCall) *boundCall {
	operands := flow.Operands(b.Info, call.CallExpr)
	if call.isAbstract() {
		return b.bind(call.CallExpr, summarised{fact: &Summary{Sinks: b.pkg.furtherSinks(call.object)}}, call.object.Signature(), operands)
	} else if call.object != nil {
		return nil
	}
	held := b.Value(call.Fun).Plain()
	if held.Kind == flow.Element {
		held = held.Args[0].Plain()
	}
	if held.Var == nil || held.Kind == flow.Param {
		return nil
	}
	return b.bind(call.CallExpr, summarised{fact: b.pkg.heldSinks(held.Var)}, typekind.SignatureOf(b.Info.TypeOf(call.Fun)), operands)
}

// A helperCall gathers the uses of one call by argument.
type helperCall struct {
	staticCall
	candidates []*candidate
}

func (h *helperCall) add(c *boundCall, sinks []Sink) {
	c.refines = true
	for _, sink := range sinks {
		sink, p := c.withFlags(sink), sink.Path
		c.asName, sink.Target, sink.Outer = sink.op().IsArchive(), c.substitute(sink.Target), c.respell(sink.Outer)
		if name := c.climbingArg(sink); name != nil {
			var paths []path
			for _, arg := range c.headArgs(p) {
				paths = append(paths, c.handedOver(p, arg)...)
			}
			if paths == nil {
				paths = []path{c.withOwnHead(p, p.Head.Text)}
			}
			candidate := h.candidateFor(c, name, "")
			candidate.takesName, candidate.uses = true, append(candidate.uses, use{Sink: sink, paths: paths, isName: true})
			continue
		}
		for _, arg := range c.headArgs(p) {
			candidate := h.candidateFor(c, arg, p.Head.Fields)
			paths := symbolic.Map(c.handedOver(p, arg), c.descending)
			if sink.Inner == inHelper && c.isOfHelper() {
				paths = c.withKeptBoundaries(paths)
			}
			candidate.uses = append(candidate.uses, use{Sink: sink, paths: paths})
		}
	}
}

func (h *helperCall) candidateFor(c *boundCall, arg ast.Expr, fields string) *candidate {
	if i := slices.IndexFunc(h.candidates, func(c *candidate) bool { return c.Arg == arg && c.Fields == fields }); i >= 0 {
		return h.candidates[i]
	}
	candidate := c.caller.newCandidate(h.staticCall, arg)
	candidate.Fields = fields
	candidate.value, _ = c.held(arg, fields)
	h.candidates = append(h.candidates, candidate)
	return candidate
}

// descending makes a listed name fixed when a walker calls itself with the
// entry too: it is the entry's type that tells it whether to go on.
func (c *boundCall) descending(p path) path {
	if c.local == nil || !flow.Contains(c.local.node, c.call) {
		return p
	}
	b := c.caller
	return p.MapSteps(func(s step) step {
		isEntry := func(arg ast.Expr) bool {
			tested := b.prover.testedEntry(arg, true)
			return b.ID(b.describedEntry(b.Value(arg))) == flow.ID(s.Entry) || len(tested) > 0 && tested[0].id == flow.ID(s.Entry)
		}
		if s.Entry != 0 && slices.ContainsFunc(c.operands, isEntry) {
			s.Taint = taint{}
		}
		return s
	})
}

// handedOver is withHead for a sink. Where the helper adds the variable name,
// whether it is under a root was the helper's to say.
func (c *boundCall) handedOver(p path, arg ast.Expr) []path {
	paths := c.withHead(p, arg)
	if !p.IsUnderRoot() && p.Tail().Varies() && !slices.ContainsFunc(c.withHead(path{Head: p.Head}, arg), func(q path) bool { return q.Tail().Varies() }) {
		for i := range paths {
			paths[i].Head.IsRoot = paths[i].Head.Tree != symbolic.AnyonesTree
		}
	}
	return paths
}

// climbingArg returns the argument that can bring ".." into a path that the
// callee builds itself, or nil if the path's head is the argument to look at.
func (c *boundCall) climbingArg(sink Sink) (arg ast.Expr) {
	p := sink.Path
	names := p.Tail()
	if !c.suppliesHead(p) {
		names = p.Taint()
	}
	for param := range names.By.Params() {
		args := c.args(param)
		if len(args) == 0 {
			continue
		}
		switch t := c.memberTaint(param, names.Member); {
		case t.IsStrangers() && (!c.suppliesHead(p) || t.Who(symbolic.Climbing)&symbolic.Stranger != 0):
			return args[0]
		case arg == nil && !c.suppliesHead(p) && t.By.OnlyParams() != 0:
			arg = args[0]
		}
	}
	return arg
}

// storedRoot makes a site of a store into a field that is used as a root.
func (b *body) storedRoot(s rootStore) *candidate {
	c := b.newCandidate(staticCall{knownFunc: unknownFunc}, s.expr)
	c.Target, c.value = s.field, s.value()
	c.uses = []use{{Sink: s.sink, paths: b.prover.refined(c.value, s.expr)}}
	return c
}

// withFlags returns a helper's sink as a read or a write, by the flags that this call gives it.
func (c *boundCall) withFlags(sink Sink) Sink {
	given := sink.WriteIf
	sink.WriteIf = openflags.Param{}
	if args := c.args(given.Param); given.Bits != 0 && len(args) == 1 {
		sink.Write, sink.WriteIf = given.Given(c.caller.Value(args[0]))
	}
	return sink
}
