package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

func isSupport(t types.Type) bool { return t != nil && catalog.SupportOf(t) != nil }

func (p Path) isConfined() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Confined })
}

// exposed returns p with its confined names taken as fixed.
func (p Path) exposed() Path {
	if !p.isConfined() {
		return p
	}
	p.Steps = slices.Clone(p.Steps)
	for i, s := range p.Steps {
		if s.Confined {
			p.Steps[i].Taint = Taint{}
		}
	}
	return p
}

// supportCall evaluates a call of the support code.
func (ev *evaluator) supportCall(call string, v *flow.Value) []Path {
	paths := ev.paths(v.Args[0])
	switch call {
	case "Join", ".Join":
		for _, name := range v.Args[1:] {
			s := ev.adding(Join, name)
			s.Confined, s.at = true, v.Call
			paths = extended(paths, s)
		}
		return paths
	case ".Append":
		s := ev.adding(Append, v.Args[len(v.Args)-1])
		s.at, s.Child = v.Call, s.Const && s.Text != "" && isSeparator(rune(s.Text[0]))
		return mapPaths(paths, func(p Path) Path {
			s.Confined = p.isConfined() || !p.has(Bypass)
			return p.then(s)
		})
	case "Unconfined":
		return extended(paths, Step{Op: Bypass, at: v.Call})
	case ".Dir":
		return extended(paths, Step{Op: Dir, at: v.Call})
	case ".Glob":
		return matches(paths, true)
	case ".String":
		if ev.isChecked(v.Args[0], v.Call) {
			return paths
		}
		return extended(paths, Step{Op: Unwrap, at: v.Call})
	}
	return other(v, Taint{Traits: anything})
}

// matches returns the results of Glob for a pattern.
func matches(patterns []Path, confined bool) []Path {
	return extended(patterns, Step{Op: Append, Text: "a match", Confined: confined})
}

// rewritten evaluates a changed copy of text. A copy of a built path is still built.
func (ev *evaluator) rewritten(v, text *flow.Value, added Taint) []Path {
	paths := ev.paths(text)
	if !slices.ContainsFunc(paths, func(p Path) bool { return p.built() && p.tail().varies() }) {
		return other(v, ev.taint(text).plus(added))
	}
	return extended(paths, Step{Op: Append, Text: spell(v), Taint: added, at: v.Expr})
}

// isChecked reports whether Check or CheckParent of the path runs on every way to at.
func (ev *evaluator) isChecked(path *flow.Value, at ast.Node) bool {
	var gates []flow.Gate
	for _, call := range ev.fn.staticCalls() {
		if name := catalog.SupportCall(call.callee); name != ".Check" && name != ".CheckParent" {
			continue
		}
		_, dropped := ev.Parent(call.CallExpr).(*ast.ExprStmt)
		operands := flow.Operands(ev.Info, call.CallExpr)
		if gate, ok := ev.GateOf(call.CallExpr, at); ok && !dropped && len(operands) == 1 && ev.covers(ev.Value(operands[0]), path) {
			gates = append(gates, gate)
		}
	}
	return ev.Passes(at, gates)
}

func (ev *evaluator) covers(checked, used *flow.Value) bool {
	for {
		if checked = checked.Plain(); catalog.SupportCall(checked.Func) != ".Append" || len(checked.Args) == 0 {
			break
		}
		checked = checked.Args[0]
	}
	for range maxSteps {
		if used = used.Plain(); ev.sameCall(checked, used) {
			return true
		}
		if name := catalog.SupportCall(used.Func); name != ".Append" && name != ".Dir" || len(used.Args) == 0 {
			break
		}
		used = used.Args[0]
	}
	return false
}

func (ev *evaluator) sameCall(a, b *flow.Value) bool {
	a, b = a.Plain(), b.Plain()
	return ev.ID(a) == ev.ID(b) || a.Func != nil && a.Func == b.Func && isSupport(a.Type) && slices.EqualFunc(a.Args, b.Args, ev.sameCall)
}

func (s Sink) op() *catalog.Op {
	if op := catalog.Lookup(s.Op); op != nil {
		return op
	}
	return &catalog.Op{}
}

// usedAsRoot makes the head of a path answer for itself where it is built.
func (ev *evaluator) usedAsRoot(sink Sink) {
	p := sink.Path
	first := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Taint.varies() })
	if sink.op().IsArchive() || first >= 0 && !p.startsBelowHead() || first < 0 && !sink.AsRoot && sink.op().Kind != catalog.Root {
		return
	}
	if first >= 0 {
		sink.Path.Steps = p.Steps[:first]
	}
	if sink.Path.has(FS) {
		return
	}
	sink.AsRoot, sink.Follow, sink.local, sink.sites = true, true, false, nil
	if field := p.Head.field; field != nil {
		if sink.Write || !ev.fn.pkg.rootFields[field].Write {
			ev.fn.pkg.rootFields[field] = sink
		}
	} else if p.Head.Kind == parameter && first >= 0 {
		ev.leave(sink)
	}
}

type rootStore struct {
	occurrence
	sink Sink
}

func (pkg *pkgState) findRootStores() (found bool) {
	for field, sink := range pkg.rootFields {
		for _, store := range pkg.indexed().stores[field] {
			if store.expr != nil {
				store.fn.rootStores, found = append(store.fn.rootStores, rootStore{store, sink}), true
			}
		}
	}
	for _, fn := range pkg.functions {
		slices.SortFunc(fn.rootStores, func(a, b rootStore) int { return int(a.expr.Pos() - b.expr.Pos()) })
	}
	return found
}

func (ev *evaluator) storedRoot(store rootStore) {
	site, v := ev.newSite(nil, nil, store.expr), store.value()
	site.Paths = ev.refined(ev.paths(v), v, store.expr)
	ev.judge(site, v, []use{{store.sink, site.Paths}})
}

func (ev *evaluator) noteReported(p Path, sink Sink) {
	for _, s := range p.Steps {
		if s.Taint.varies() && s.at != nil && !ev.reported[s.at].Write {
			ev.reported[s.at] = sink
		}
	}
}

// outOfSight judges the calls that hand a reported or confined path to unknown code.
func (ev *evaluator) outOfSight() {
	for _, call := range ev.fn.staticCalls() {
		sig, ok := types.Unalias(ev.Info.TypeOf(call.Fun)).Underlying().(*types.Signature)
		if !ok || !ev.Info.Types[call.Fun].IsValue() || ev.callTo(call.CallExpr) != nil || ev.fn.pkg.opOf(call.callee) != nil {
			continue
		}
		if f := call.callee; f != nil && (isStandardFunc(f) || f.Signature().Recv() == nil || !types.IsInterface(f.Signature().Recv().Type())) {
			continue
		}
		if ev.guardIndex().isGuard[call.CallExpr] {
			continue
		}
		for i, arg := range call.Args {
			if i >= sig.Params().Len() || !flow.IsText(sig.Params().At(i).Type()) {
				continue
			}
			v := ev.Value(arg)
			u := use{Sink: Sink{Follow: true, Told: true}}
			for _, p := range ev.refined(ev.paths(v), v, call.CallExpr) {
				for _, s := range p.Steps {
					if sink, ok := ev.reported[s.at]; ok && s.Taint.varies() {
						u.Write, u.paths = u.Write || sink.Write, append(u.paths, p)
						break
					}
				}
			}
			if len(u.paths) > 0 {
				ev.judge(ev.newSite(call.CallExpr, call.callee, arg), v, []use{u})
			}
		}
	}
}

func (site *Site) advise(called, p Path) {
	t := called.tail()
	site.NoRoot = site.NoRoot || called.Head.Taint.has(climbs)
	site.Climbs = site.Climbs || called.taint().has(climbs) || t.has(variable) && t.has(nested) && !t.has(untrusted) && (t.Raw != 0 || p.tail().Params == 0)
	for _, s := range called.Steps {
		walked := s.entry != nil && s.entry.Kind == flow.Param
		site.MayBeRoot = site.MayBeRoot || walked || s.Taint.has(listed) && s.Taint.has(variable)
		if s.Taint.varies() {
			flat := s.entry != nil && !walked
			site.Listed, site.unlisted = site.Listed || flat, site.unlisted || !flat
		}
	}
}

func (site *Site) addReach(u use, i int) {
	if u.Op == "" {
		return
	}
	reach := Reach{Op: u.Op, Write: u.Write, Follow: u.Follow, AddsNames: u.AsRoot}
	if i < len(site.Uses) {
		for _, s := range site.Uses[i].Steps {
			switch {
			case s.Op == Dir:
				reach.Suffix = ""
			case !s.adds():
			case !s.Const:
				reach.AddsNames = reach.AddsNames || s.Op != Temp
			case reach.AddsNames:
			case s.Op == Join:
				reach.Suffix += "/" + s.Text
			default:
				reach.Suffix += s.Text
			}
		}
	}
	if !slices.Contains(site.Reaches, reach) {
		site.Reaches = append(site.Reaches, reach)
	}
}
