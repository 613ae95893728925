package model

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A judge finds the hazards of one declaration's sites, and leaves in its
// summary the uses that only callers can judge.
type judge struct {
	fn         *function
	candidates []*candidate
	// handled holds, by where it is added, each name that escapes. The value says whether it is written.
	handled map[symbolic.Span]bool
	// linkRoots holds the roots under which a link gets a stranger's target.
	linkRoots map[symbolic.Origin]bool
}

// A judgement is what judging a function has found, apart from the sinks in its summary.
type judgement struct {
	judged, done bool
	again        bool // it starts from the sinks of an earlier round
	sites        []*Site
	links        []link
	readers      []*function // those that were judged by its sinks
}

// An earlyRead is a use of a function's sinks while it was still being judged.
type earlyRead struct {
	reader, callee *function
	sinks          int // how many it had by then
}

// forgetJudgement has fn judged again, and every function that was judged by it. They may start from the sinks that they have.
func (fn *function) forgetJudgement(keepSinks bool) {
	for stale := []*function{fn}; len(stale) > 0; stale = stale[1:] {
		stale = append(stale, stale[0].readers...)
		stale[0].judgement = judgement{again: keepSinks}
		for _, r := range stale[0].routines {
			if !keepSinks {
				r.Sinks = nil
			}
		}
	}
}

func (fn *function) judge() {
	reader := fn.pkg.judging
	if n := len(fn.readers); reader != nil && (n == 0 || fn.readers[n-1] != reader) {
		fn.readers = append(fn.readers, reader)
	}
	if fn.judged {
		if !fn.done && reader != nil && reader != fn {
			fn.pkg.early = append(fn.pkg.early, earlyRead{reader, fn, len(fn.routine(fn.decl).Sinks)})
		}
		return
	}
	fn.judged, fn.pkg.judging = true, fn
	defer func() { fn.done, fn.pkg.judging = true, reader }()
	fn.attempt(func() {
		if fn.isHelper() {
			fn.routine(fn.decl).Sinks = fn.helperSinks()
			return
		}
		if declared := fn.pkg.marksOf(fn.object).sinks; declared != nil {
			fn.routine(fn.decl).Sinks = slices.Clone(declared)
		}
		(&judge{fn: fn, linkRoots: map[symbolic.Origin]bool{}}).run()
	})
}

func (j *judge) run() {
	fn := j.fn
	// Direct calls go first, so that a recursive helper sees them.
	for _, call := range fn.calls {
		if op := fn.opOf(call); op != nil {
			j.admit(fn.body().direct(call, op)...)
		}
		if op, root, names := fn.rootCall(call); op != nil {
			j.admit(fn.body().insideRoot(call, op, root, names)...)
		}
	}
	j.judgeFrom(0)
	roots := len(j.linkRoots)
	// A literal ends before its calls do, so it has its sinks by then.
	byEnd := slices.SortedStableFunc(slices.Values(fn.calls), func(a, b staticCall) int { return cmp.Compare(a.End(), b.End()) })
	for _, call := range byEnd {
		first := len(j.candidates)
		if fn.mayReachSink(call) {
			j.admit(fn.body().throughHelpers(call)...)
		}
		if fn.hasCallback {
			j.admit(fn.body().throughCallback(call)...)
		}
		j.judgeFrom(first)
	}
	first := len(j.candidates)
	for _, s := range fn.rootStores {
		j.admit(fn.body().storedRoot(s))
	}
	for _, s := range fn.keptStores {
		fn.body().passOnKept(fn.body().storedForLater(s))
	}
	if len(j.linkRoots) > roots {
		first = 0 // a helper makes links in their tree
	}
	j.judgeFrom(first)
	fn.links = append(fn.links, fn.commandsRun()...)
	if len(j.handled) > 0 || fn.handsOutJoined() {
		known, judged := len(j.candidates), map[ast.Expr]bool{}
		for _, c := range j.candidates {
			judged[c.Arg] = true
		}
		for _, call := range fn.calls {
			j.admit(j.outOfSight(call, judged)...)
		}
		j.admit(j.workingDirectories()...)
		j.judgeFrom(known)
	}
	for _, c := range j.candidates {
		if len(c.Hazards) > 0 && !j.repeats(c) {
			site := c.Site
			fn.sites = append(fn.sites, &site)
		}
	}
}

// repeats reports whether another field of the same argument speaks for c: a
// constructor has filled both with whole paths that a stranger names. A decoded field is a name of its own.
func (j *judge) repeats(c *candidate) bool {
	isWhole := func(h Hazard) bool { return h.Kind.IsEscape() && h.Path.Anywhere()&symbolic.Stranger != 0 }
	if !slices.ContainsFunc(c.Hazards, isWhole) || j.fn.body().Value(c.Arg).Plain().Kind != flow.Call || token.IsExported(c.Fields[strings.LastIndexByte(c.Fields, '.')+1:]) {
		return false
	}
	var speaker *candidate
	writes := false
	for _, other := range j.candidates {
		for _, h := range other.Hazards {
			if other.Arg == c.Arg && isWhole(h) && (speaker == nil || h.Write && !writes) {
				speaker, writes = other, h.Write
			}
		}
	}
	return speaker != c
}

// admit adds candidates, and notes the links that they make.
func (j *judge) admit(candidates ...*candidate) {
	for _, c := range candidates {
		if j.fn.body().passOnKept(c); len(c.uses) == 0 {
			continue
		}
		j.candidates = append(j.candidates, c)
		for _, u := range c.uses {
			if l, ok := j.fn.body().linkOf(u, c.node()); ok {
				j.fn.links = append(j.fn.links, l)
				for _, root := range l.roots {
					if l.target != nil {
						j.linkRoots[root] = true
					}
				}
			}
		}
	}
}

func (j *judge) judgeFrom(first int) {
	for _, c := range j.candidates[first:] {
		j.judge(c)
	}
}

func (j *judge) judge(c *candidate) {
	b := j.fn.body()
	before := b.grader.at(c.value, c.node())
	if c.Flags.NoFollow {
		before.guard = max(before.guard, symbolic.NoFollow)
	}
	var found []Hazard
	var left []Sink
	for _, u := range c.uses {
		for _, p := range u.paths {
			sink := u.Sink
			sink.Path = b.guarded(c, u, p, before.guard)
			b.pkg.noteKeptUse(sink)
			own := j.hazardsOf(c, sink, u.isName, before)
			found, left = append(found, own...), append(left, j.settle(sink, own)...)
		}
	}
	escapes := slices.ContainsFunc(found, func(h Hazard) bool { return h.Kind.IsEscape() })
	// Such a finding stays medium whoever calls, and says nothing of a branch that lets an absolute name through.
	needsLink := escapes && !slices.ContainsFunc(found, func(h Hazard) bool { return h.Climbers() != 0 })
	for _, sink := range left {
		switch {
		case sink.Inner == belowName && c.takesAsItIs(sink.Path.Head): // callers may give it a whole path
		case !escapes, sink.AsRoot, sink.Seen == Hidden, sink.Inner == belowName:
			b.leave(sink)
		case needsLink && sink.Path.Head.Taint.Open[symbolic.Absolute] != 0 && !sink.Path.IsBuilt():
			sink.Seen = Hidden
			b.leave(sink)
		default: // a finding here speaks for the argument's other uses too
		}
	}
	if (len(found) == 0 || needsLink) && !b.pkg.IsDependency() {
		found = append(found, j.wholePaths(c, before, needsLink)...)
	}
	if c.Hazards = worstOfEachKind(found); len(found) > 0 {
		c.describe()
	}
}

// hazardsOf returns what is wrong with a sink's path, or with those that are stored in the field that it starts from.
func (j *judge) hazardsOf(c *candidate, sink Sink, isName bool, before check) (hazards []Hazard) {
	pkg, stored := j.fn.pkg, []path{sink.Path}
	if sink.Inner != belowName {
		stored = pkg.withStored(sink.Path, sink.takesRoot())
	}
	for _, p := range stored {
		h := j.hazardOf(sink, p, before)
		h.inName = isName
		for _, h.Kind = range j.kinds(c, sink, h, before) {
			if hazards = append(hazards, h); h.Kind.IsEscape() {
				j.noteHandled(p, sink.Write)
				pkg.noteReported(p)
			}
		}
	}
	return hazards
}

// wholePaths returns a hazard for each input that is a site's whole path, and that a name can reach with no summary following it.
func (j *judge) wholePaths(c *candidate, before check, onlyUnbuilt bool) (hazards []Hazard) {
	b := j.fn.body()
	for _, u := range c.uses {
		if u.Inner != anyBoundary || u.op().IsArchive() || u.op().Kind == catalog.Virtual || before.guard == symbolic.Declared {
			continue
		}
		for _, p := range u.paths {
			head := p.Head.Taint
			head.Open[symbolic.Up] |= head.Open[symbolic.Absolute]
			isAnswered := p.In != "" || p.IsOpened() || p.Has(symbolic.Enter) || p.Has(symbolic.Temp) || onlyUnbuilt && p.IsBuilt()
			if head.Open[symbolic.Up] == 0 || isAnswered {
				continue
			}
			inputs := slices.DeleteFunc(b.inputsOf(head), func(in input) bool {
				if in.field == nil {
					return in.body != b || !b.isCalledIndirectly(in.param)
				}
				// A root is answered for at its stores, and any other field where it is read.
				isOfAnotherField := p.Head.Field != 0 && p.Head.Field != p.Head.Taint.Field
				return c.Fields != "" || c.takesName || isOfAnotherField || u.takesRoot() || b.pkg.holdsOnlyBuilt(in.field)
			})
			for i := range inputs {
				inputs[i].indirect = inputs[i].field == nil
			}
			if len(inputs) > 0 {
				hazards = append(hazards, Hazard{Kind: WholePath, Op: u.Op, Write: u.Write, Path: p, inputs: inputs})
			}
		}
	}
	return hazards
}

// guarded notes on a path of a use the guard that its site has, if that is better than its own.
func (b *body) guarded(c *candidate, u use, p path, guard symbolic.Guard) path {
	if u.op().IsArchive() || u.Inner == inHelper {
		return p
	}
	p = b.grader.asResolvedAt(p, c.node())
	// A checked directory covers a call that stays on its entries, as os.Remove(Join(dir, e.Name())) does.
	_, isEntry := u.Path.LastName(false)
	staysOnEntry := isEntry && !u.Follow && guard > symbolic.ParentOnly
	if guard.StopsClimbing() && !u.isName && u.Path.Tail().Varies() && !staysOnEntry {
		guard = symbolic.RootOnly // the callee adds a name to what was checked
	}
	best := max(guard, p.Guard())
	if leavesLeaf := best == symbolic.ParentOnly || best == symbolic.Dangling; leavesLeaf && b.grader.coversLeaf(c.value, c.node()) {
		best = symbolic.Verified
	}
	if best == p.Guard() {
		return p
	}
	return p.Then(step{Op: symbolic.Checked, Guard: best})
}

// hazardOf describes a path as the sink meets it. Its Kind is not yet set.
func (j *judge) hazardOf(sink Sink, p path, before check) Hazard {
	b, op := j.fn.body(), sink.op()
	if opened := slices.IndexFunc(p.Steps, func(s step) bool { return s.Op == symbolic.FS }); opened >= 0 {
		// The root of a file system is answered for where it is opened.
		root := path{Steps: p.Steps[:opened]}.MapTaints(func(taint) taint { return taint{} })
		p.Head.Taint, p.Steps = p.Head.Taint.Closed(symbolic.AllWays), append(root.Steps, p.Steps[opened:]...)
	}
	if op.Kind == catalog.Virtual && !p.Has(symbolic.FS) {
		p = inUnknownFS(p)
	}
	if p.Guard() == symbolic.Dangling && !sink.Write {
		p = p.Closed(symbolic.Leaving) // only a path that does not exist passes
	}
	if sink.Inner != anyBoundary {
		p = belowOutermost(p, sink)
	}
	if op.Kind == catalog.Serve {
		p = p.MapSteps(func(s step) step {
			if s.Taint.By == symbolic.Stranger && s.Taint.Source.URLPath {
				s.Taint = s.Taint.Closed(symbolic.Climbing) // ServeFile refuses ".." in the request's own path
			}
			return s
		})
	}
	h := Hazard{Op: sink.Op, Write: sink.Write, OnDir: op.OnDir || sink.AsRoot, Check: before.call, Path: p.MapTaints(b.asCalled)}
	h.Creates = sink.Write && sink.Follow && !h.OnDir && !op.MakesDirs
	if op.Decodes && h.Path.Taint().Open[symbolic.Escape] != 0 {
		// Every guard saw the path before it was decoded.
		h.Path = h.Path.MapTaints(taint.Unescaped).MapSteps(func(s step) step {
			s.Guard, s.Taint.Traits = symbolic.Unguarded, s.Taint.Traits&^symbolic.Resolved
			return s
		})
	}
	h.inRoot, h.follows, h.Later = sink.inRoot(), sink.Follow, sink.Kept != notKept
	h.tested = !p.Head.IsFenced && !p.Guard().StopsClimbing() && p.Head.Taint.Who(symbolic.Leaving) == 0 && p.Head.Taint.Nests()
	h.Linked = p.Tail().IsStrangers() && j.linkRoots[p.Head]
	for i, s := range h.Path.Steps {
		s.Taint.Open[symbolic.Up] = h.Path.ClimbersAt(i, h.OnDir) // here a name of just ".." may be enough
		h.inputs = append(h.inputs, b.inputsOf(s.Taint)...)
	}
	return h
}

// kinds returns the hazards that are this site's to have.
func (j *judge) kinds(c *candidate, sink Sink, h Hazard, before check) []HazardKind {
	kinds := kindsOf(sink, h)
	if races(&c.Site, before, h.Path) {
		kinds = append(kinds, Race)
	}
	if sink.Inner == belowName && h.Climbers() == 0 {
		return nil // a link gets no further than the outer directory
	}
	return slices.DeleteFunc(kinds, func(kind HazardKind) bool {
		onlyEscapesCount := sink.Seen == Doubted || sink.AsRoot
		return sink.Seen == Hidden && kind != StrangersName || onlyEscapesCount && !kind.IsEscape()
	})
}

func (j *judge) noteHandled(p path, write bool) {
	for _, s := range p.Steps {
		if s.Taint.Varies() && s.At.IsValid() {
			if j.handled == nil {
				j.handled = map[symbolic.Span]bool{}
			}
			j.handled[s.At] = j.handled[s.At] || write
		}
	}
}

func worstOfEachKind(hazards []Hazard) (worst []Hazard) {
	for _, h := range hazards {
		i := slices.IndexFunc(worst, func(w Hazard) bool { return w.Kind == h.Kind && w.Write == h.Write })
		if i < 0 {
			worst = append(worst, h)
			continue
		}
		inputs := slices.Clip(worst[i].inputs)
		for _, in := range h.inputs {
			if !slices.Contains(inputs, in) {
				inputs = append(inputs, in)
			}
		}
		if h.danger() > worst[i].danger() {
			worst[i] = h
		}
		worst[i].inputs = inputs
	}
	return worst
}

// describe says what the site's argument is to its callee. Only the escapes count, if there are any.
func (c *candidate) describe() {
	escapes := slices.ContainsFunc(c.Hazards, func(h Hazard) bool { return h.Kind.IsEscape() })
	c.IsName, c.InRoot = false, true
	for _, h := range c.Hazards {
		if h.Kind.IsEscape() == escapes {
			c.IsName, c.InRoot = c.IsName || h.inName, c.InRoot && h.inRoot && !h.inName
		}
	}
}
