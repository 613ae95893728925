package model

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/sources"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/texttest"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// call evaluates a result of a call: by the catalog, or else by the callee's summary.
func (ev *evaluator) call(v *flow.Value) []path {
	callee := ev.about(v)
	switch {
	case ev.readsRootedFile(v):
		return other(v, strangers(catalog.RootedFile, v.Call))
	case flow.IsError(v.Type), typekind.IsFile(v.Type):
		return other(v, symbolic.Anything())
	case callee.does.Source != "":
		return other(v, ev.sourceCall(v))
	case callee.does.Transfer == catalog.Fixed:
		return other(v, taint{})
	case callee.does.Transfer != catalog.NoTransfer && len(v.Args) > 0:
		if paths := ev.pathCall(callee.does, v); paths != nil {
			return paths
		}
		return other(v, ev.nameCall(callee.does, v))
	case sources.ReceivesMessage(v):
		return other(v, strangers(catalog.RPC, v.Call))
	case ev.unpacksResults(v):
		return ev.paths(ev.Result(v.Call.Args[0], 0))
	case ev.pkg.joinerOf(v) != noJoiner:
		return symbolic.Map(ev.join(v), edit{Edit: texttest.Edit{Frees: ev.pkg.joinerOf(v) == respellingJoiner}}.applyTo)
	}
	var paths []path
	calls, complete := ev.targets(v.Call)
	for _, c := range calls {
		paths = append(paths, c.result(v)...)
	}
	if t := symbolic.TaintOf(paths); ev.isEntry(v) && !t.IsStrangers() && (len(paths) == 0 || t.Open[symbolic.Up] != 0) && !slices.ContainsFunc(paths, path.IsBuilt) {
		return other(v, strangers(catalog.Stream, v.Call))
	}
	if len(paths) > 0 && complete {
		return paths
	}
	// A method that tells nothing more is taken to return a part of its receiver.
	if v.Func != nil && v.Func.Signature().Recv() != nil && len(v.Args) > 0 && ev.pkg.byObject[v.Func] == nil {
		if receiver := ev.taint(v.Args[0]); receiver.IsStrangers() {
			return append(paths, other(v, receiver.Part())...)
		}
	}
	return append(paths, other(v, symbolic.Anything())...)
}

// unpacksResults reports whether v is like must(f()), whose callee returns the first of those results as it is.
func (ev *evaluator) unpacksResults(v *flow.Value) bool {
	if v.Func == nil || v.Index != 0 || len(v.Call.Args) != 1 || v.Func.Signature().Recv() != nil {
		return false
	}
	if _, isTuple := ev.Info.TypeOf(v.Call.Args[0]).(*types.Tuple); !isTuple {
		return false
	}
	s, ok := ev.pkg.summaryOf(v.Func)
	if !ok {
		return false
	}
	p, ok := onlyPath(s.results())
	return ok && p.Head.Kind == symbolic.Parameter && p.Head.Param == 0 && p.Head.Fields == "" && len(p.Steps) == 0
}

// pathCall evaluates the calls that build or carry a path. It returns nil for the others.
func (ev *evaluator) pathCall(does *catalog.Call, v *flow.Value) []path {
	if v.Index != 0 {
		return nil
	}
	first := v.Args[0]
	s := step{At: spanOf(v.Call)}
	switch does.Transfer {
	case catalog.JoinsPath:
		return orEmpty(ev.join(v))
	case catalog.Formats:
		return orEmpty(ev.concatenated(formatted(v.Args, v.Call), v.Call))
	case catalog.Prints:
		return orEmpty(ev.concatenated(flow.PiecesOf(v.Args), v.Call))
	case catalog.JoinsText:
		return orEmpty(ev.joinedText(v))
	case catalog.BuiltText:
		return ev.builtText(v)
	case catalog.KeepsPath:
		return orEmpty(ev.paths(first))
	case catalog.PicksOne, catalog.Concats:
		paths := []path{}
		for _, arg := range v.Args {
			if !typekind.IsNumeric(arg.Type) {
				paths = append(paths, ev.paths(arg)...)
			}
		}
		return paths
	case catalog.TrimsEnd, catalog.TrimsStart, catalog.Rewrites, catalog.Respells, catalog.Replaces:
		return orEmpty(ev.edited(does.Transfer, v))
	case catalog.Matches:
		return matches(ev.paths(first))
	case catalog.NamesFile:
		return ev.fileName(v)
	case catalog.CleansPath:
		s.Op = symbolic.Clean
		return ev.cleaned(v, symbolic.Extend(ev.paths(first), s))
	case catalog.TakesDir, catalog.SplitsPath:
		s.Op = symbolic.Dir
	case catalog.MakesAbs:
		s.Op = symbolic.Abs
	case catalog.ResolvesLinks:
		s.Op, s.Guard, s.Taint = symbolic.Resolve, ev.grader.calls.Resolution(v.Call), taint{Traits: symbolic.Resolved}
		s.Value = ev.number(v)
	case catalog.OpensFS:
		dir := slices.IndexFunc(v.Args, func(arg *flow.Value) bool { return flow.IsText(arg.Type) })
		if dir < 0 || slices.ContainsFunc(v.Args, func(option *flow.Value) bool { return ev.about(option.Plain()).does.Role == catalog.BindsFS }) {
			return nil
		}
		opener, known := ev.pkg.summaryOf(v.Func)
		s.Op, s.Resolves, first = symbolic.FS, known && opener.fact != nil && opener.fact.Resolves, v.Args[dir]
	case catalog.EntersFS:
		s = ev.adding(symbolic.Join, v.Args[len(v.Args)-1])
		s.At, s.Taint = spanOf(v.Call), s.Taint.Closed(symbolic.Leaving)
	default:
		return nil
	}
	return symbolic.Extend(ev.paths(first), s)
}

// opensResolvingFS reports whether the function opens a file system, in a version of its module that keeps links inside.
func (fn *function) opensResolvingFS() bool {
	since := fn.pkg.known(fn.object).does.ResolvesSince
	return since != "" && fn.pkg.IsDependency() && semver.Compare(fn.pkg.Pass.Module.Version, since) >= 0
}

// orEmpty tells a value on a cycle, which has no paths yet, from a call that is no path.
func orEmpty(paths []path) []path {
	if paths == nil {
		return []path{}
	}
	return paths
}

// matches returns the results of Glob for a pattern. A wildcard matches whatever is listed there.
func matches(patterns []path) []path {
	return symbolic.Map(patterns, func(p path) path {
		return p.MapSteps(func(s step) step {
			if s.Const && strings.ContainsAny(s.Text, "*?[") {
				s.Const, s.Taint, s.Listing = false, taint{Traits: symbolic.Listed}, symbolic.Flat
			}
			return s
		})
	})
}

// nameCall describes the result of a call that makes a name.
func (ev *evaluator) nameCall(does *catalog.Call, v *flow.Value) taint {
	t := ev.taintOfAll(v.Args)
	switch does.Transfer {
	case catalog.EncodesURL:
		if isURLEncoding(v.Args[0]) {
			return taint{}
		}
		return t.Part().Closed(symbolic.Dotted)
	case catalog.LastElement, catalog.SplitsPath, catalog.Escapes:
		if !ev.pkg.holds(does) {
			return t
		}
		if does.Transfer == catalog.Escapes {
			t = t.Opened(symbolic.Escape.Set())
		}
		return t.Element()
	case catalog.Extension:
		return t.Element().Closed(symbolic.Dotted)
	case catalog.Localizes:
		return t.Closed(symbolic.Leaving)
	case catalog.Decodes:
		if v.Func.Signature().Recv() != nil {
			t = ev.taintOfAll(v.Args[1:])
		}
		return t.Decoded()
	case catalog.Relates:
		return ev.relative(v)
	case catalog.EntryName:
		if t.IsStrangers() && t.Source.Kind == string(catalog.Archive) {
			return t.Element()
		}
		return taint{Traits: symbolic.Listed}
	case catalog.NamesFile, catalog.OpensFS:
		return symbolic.Anything()
	case catalog.MapsText:
		return ev.editOf(does.Transfer, v).Apply(ev.taint(v.Args[len(v.Args)-1]))
	case catalog.Yields:
		return t.Part()
	}
	if v.Func.Signature().Recv() != nil {
		return t.Part()
	}
	return t
}

// isURLEncoding reports whether v is one of the two encodings of package base64 that use no slash.
func isURLEncoding(v *flow.Value) bool {
	v = v.Plain()
	return v.Kind == flow.Global && v.Var.Pkg().Path() == "encoding/base64" && strings.HasSuffix(v.Var.Name(), "URLEncoding")
}

// relative describes the result of filepath.Rel.
func (ev *evaluator) relative(v *flow.Value) (t taint) {
	for _, p := range ev.paths(v.Args[len(v.Args)-1]) {
		if p.Tail().Has(symbolic.Listed) {
			// The walk's start is what Rel takes off.
			below := slices.IndexFunc(p.Steps, func(s step) bool { return s.Taint.Has(symbolic.Listed) })
			t = t.Plus(path{Steps: p.Steps[below:]}.Tail()).With(symbolic.Variable)
		} else {
			t = t.Plus(p.Taint()).With(ev.boundedBelow(p, v.Args[0]))
		}
	}
	return t.Nested().Closed(symbolic.Absolute.Set()).With(symbolic.Relative)
}
