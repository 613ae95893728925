package model

import (
	"fmt"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

const (
	maxSinks   = 16   // uses of one parameter whose steps a summary tells apart
	maxSummary = 5000 // uses in one summary
)

// leave adds a use to the summary of the function whose parameters it depends on.
func (ev *evaluator) leave(sink Sink) {
	p := sink.Path
	param := p.Head.Param
	if p.Head.Kind != parameter {
		param = -1
		for param = range p.taint().Raw.all {
		}
	}
	if param < 0 || p.In != "" || sink.op().Kind != catalog.Root && !sink.AsRoot && ev.opensRoot(p) {
		return
	}
	r := ev.fn.routine(ev.Defs(ev.Params[param])[0].Node)
	if sink.op().Inspects && slices.ContainsFunc(callee{local: r}.guards(), func(g ParamGuard) bool { return g.Param == param }) {
		return // a guard has to look at the path
	}
	sink.Path = p.portable()
	similar := 0
	for i, s := range r.Sinks {
		if s.Path.Head.Kind != p.Head.Kind || s.Path.Head.Param != p.Head.Param || s.Path.Head.Fields != p.Head.Fields {
			continue
		}
		if s.Op == sink.Op && s.Write == sink.Write && s.WriteIf == sink.WriteIf && s.Follow == sink.Follow && s.local == sink.local && s.AsRoot == sink.AsRoot &&
			s.Path.sameAs(sink.Path, func(a, b Step) bool { a.from = b.from; return a == b }) {
			if r.Sinks[i].sites = nil; len(s.sites) > 0 && len(s.sites) < maxSinks {
				r.Sinks[i].sites = slices.Concat(s.sites, sink.sites)
			}
			return
		}
		similar++
	}
	if merged := p.summed(Step{Op: Append, Child: p.startsBelowHead(), Taint: p.tail()}); similar >= maxSinks && len(p.Steps) > 0 && !slices.Equal(merged.Steps, p.Steps) {
		sink.Path = merged
		ev.leave(sink)
	} else if r.Sinks = append(r.Sinks, sink); len(r.Sinks) > maxSummary {
		panic(flow.LimitError(fmt.Sprintf("its parameters reach file operations in more than %d different ways", maxSummary)))
	}
}

// opensRoot reports whether p is a directory that the function opens as a
// root, or its parent. Making or touching that is not a use of a name.
func (ev *evaluator) opensRoot(p Path) bool {
	if p.Head.Kind != parameter || slices.ContainsFunc(p.Steps, Step.adds) {
		return false
	}
	if ev.roots == nil {
		ev.roots = map[Origin]bool{}
		for _, call := range ev.fn.staticCalls() {
			if name := ev.fn.pkg.nameOf(call.callee); (name == "os.OpenRoot" || name == "os.OpenInRoot") && len(call.Args) > 0 {
				for _, root := range ev.paths(ev.Value(call.Args[0])) {
					ev.roots[Origin{Kind: root.Head.Kind, Param: root.Head.Param, Fields: root.Head.Fields}] = true
				}
			}
		}
	}
	return ev.roots[Origin{Kind: parameter, Param: p.Head.Param, Fields: p.Head.Fields}]
}
