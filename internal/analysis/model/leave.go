package model

import (
	"fmt"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

const (
	maxSinks   = 16   // uses of one parameter whose steps a summary tells apart
	maxSummary = 5000 // uses in one summary
)

// settle returns what is left of a use once its site has the given hazards.
//
// A name that escapes here is settled, but the directory that it
// is joined to is not: a caller may have built that from a name of its own.
// So the use is cut short before the name, and left as the use of a root.
func (j *judge) settle(sink Sink, hazards []Hazard) (left []Sink) {
	p, pkg := sink.Path, j.fn.pkg
	escapes := slices.ContainsFunc(hazards, func(h Hazard) bool { return h.Kind.IsEscape() })
	guard := p.Guard()
	if p.In != "" || p.IsTemporary() || p.IsOpened() || guard == symbolic.Declared {
		return nil
	}
	if sink.Inner != anyBoundary {
		if sink.Inner == inHelper && p.StartsBelowHead() && p.Tail().Varies() {
			return j.fn.body().wholeNames(sink, p)
		} else if sink.Inner == belowName && escapes {
			return j.fn.body().wholeNames(sink, belowOutermost(p, sink))
		} else if escapes {
			return nil
		}
		return []Sink{sink}
	}
	if escapes && pkg.IsDependency() && !sink.op().IsArchive() && p.Tail().Open[symbolic.Up].OnlyParams() != 0 {
		hidden := sink
		hidden.Seen = Hidden
		left = append(left, hidden)
	}
	settled := escapes || !sink.Follow && p.Tail().IsStrangers() && guard == symbolic.ParentOnly
	hasDirectory := p.StartsBelowHead() && !sink.op().IsArchive() && sink.Seen != Hidden // that callers answer for
	if settled && hasDirectory && !sink.AsRoot {
		left = append(left, j.fn.body().wholeNames(sink, p)...)
	}
	name := slices.IndexFunc(p.Steps, func(s step) bool { return s.Taint.Varies() && settled })
	switch {
	case name >= 0 && hasDirectory && !p.Has(symbolic.FS):
		for name > 0 && !p.Steps[name].Child {
			name--
		}
		sink.Path.Steps, sink.AsRoot, sink.Follow, sink.Target = p.Steps[:name], true, true, taint{}
	case name >= 0 || settled:
		return left
	default:
		// Other packages' callers are not held to what this package's do.
		sink.local = sink.local || slices.ContainsFunc(kindsOf(sink, Hazard{Path: p, OnDir: sink.op().OnDir}), HazardKind.IsEscape)
		if len(hazards) > 0 {
			sink.Seen = max(sink.Seen, Doubted)
		}
	}
	if field := pkg.fieldAtHead(p); field != nil && sink.takesRoot() && !sink.Path.Tail().Varies() {
		if known := pkg.variable(field); len(known.Root) == 0 || sink.Write && !known.Root[0].Write {
			known.Root = []Sink{{Op: sink.Op, Write: sink.Write, Follow: true, AsRoot: true}}
		}
		return left
	}
	return append(left, sink)
}

// leave adds a use to the summary of the function whose parameters it depends on.
func (b *body) leave(sink Sink) {
	p := sink.Path
	param := p.Head.Param
	if p.Head.Kind != symbolic.Parameter {
		// The last is of the innermost literal, whose callers can supply the others.
		choosers := p.Taint().Who(symbolic.Leaving)
		if p.Head.Kind == symbolic.Global {
			choosers = p.Taint().By
		}
		params := slices.Collect(choosers.Params())
		if len(params) == 0 {
			return
		}
		param = slices.Max(params)
	}
	r := b.fn.routine(b.OwnerOf(param))
	if sink.op().Inspects && r.guardsParam(param) || !sink.takesRoot() && b.opensRoot(p) {
		return
	}
	// Around a cycle the chains of fields multiply, so a later round only adds the first use of a parameter itself.
	isLike := func(s Sink) bool { return s.isOfParam() && s.Path.Head.Param == param && s.Write == sink.Write }
	if b.fn.again && (!sink.isOfParam() || slices.ContainsFunc(r.Sinks, isLike)) {
		return
	}
	sink.Path = p.Portable()
	similar := 0
	for _, s := range r.Sinks {
		if s.Path.Head.Kind != p.Head.Kind || s.Path.Head.Param != p.Head.Param || s.Path.Head.Fields != p.Head.Fields {
			continue
		}
		if s.sameUse(sink) && s.Path.SameAs(sink.Path) {
			return
		}
		similar++
	}
	if similar >= maxSinks && len(p.Steps) > 0 {
		sink.Path = p.Summed()
		if slices.ContainsFunc(r.Sinks, func(s Sink) bool { return s.sameUse(sink) && s.Path.SameAs(sink.Path) }) {
			return
		}
	}
	if r.Sinks = append(r.Sinks, sink); len(r.Sinks) > maxSummary {
		panic(flow.LimitError(fmt.Sprintf("its parameters reach file operations in more than %d different ways", maxSummary)))
	}
}

func (s Sink) sameUse(t Sink) bool {
	return s.Op == t.Op && s.Write == t.Write && s.WriteIf == t.WriteIf && s.Follow == t.Follow &&
		s.AsRoot == t.AsRoot && s.Target.Open == t.Target.Open && s.Seen == t.Seen && s.Inner == t.Inner && s.Kept == t.Kept && s.local == t.local
}

// guardsParam reports whether the routine is a guard of a parameter, and so has to look at it.
func (r *routine) guardsParam(param int) bool {
	return slices.ContainsFunc(summarised{local: r}.guards(), func(g ParamGuard) bool { return g.Param == param && g.Guard.LooksAtLinks() })
}

// opensRoot reports whether p is a directory that the function opens as a
// root, or its parent. Making or touching that is no further use of it.
func (b *body) opensRoot(p path) bool {
	if p.Head.Kind != symbolic.Parameter || slices.ContainsFunc(p.Steps, step.Adds) {
		return false
	}
	key := func(p path) symbolic.Origin {
		return symbolic.Origin{Kind: p.Head.Kind, Param: p.Head.Param, Fields: p.Head.Fields}
	}
	if b.roots == nil {
		b.roots = map[symbolic.Origin]bool{}
		for _, call := range b.fn.calls {
			if call.op != nil && call.op.Kind == catalog.Root && call.op.Method != "" && len(call.Args) > 0 {
				for _, root := range b.eval.paths(b.Value(call.Args[0])) {
					b.roots[key(root)] = b.roots[key(root)] || !root.IsBuilt()
				}
			}
		}
	}
	return b.roots[key(p)]
}
