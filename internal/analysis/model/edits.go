package model

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// An edit is a changed copy of some text, with what the change does to its ways.
type edit struct {
	text     *flow.Value
	added    taint
	closes   symbolic.Ways
	respells bool
}

func (e edit) apply(t taint) taint {
	if e.respells {
		t = t.Respelled()
	}
	return t.Closed(e.closes)
}

func (e edit) applyTo(p path) path {
	if p = p.MapTaints(e.apply); !e.respells {
		return p
	}
	// A step no longer adds the very name that was tested.
	return p.MapSteps(func(s step) step {
		s.Value = 0
		return s
	})
}

// editOf describes a call that trims, rewrites or replaces.
func (ev *evaluator) editOf(transfer catalog.Transfer, v *flow.Value) edit {
	e := edit{text: v.Args[0], respells: transfer == catalog.Respells}
	if transfer != catalog.Replaces {
		return e
	}
	if v.Func.Signature().Recv() != nil && len(v.Args) > 1 {
		e.text = v.Args[1]
	}
	replace := ev.replacement(v)
	if replace == nil {
		e.added = ev.taintOfAll(v.Args[min(2, len(v.Args)):])
		return e
	}
	// Trying it shows what it does. Dropping "../" once, for one, turns "....//" into "../".
	survives := func(bad string, probes ...string) bool {
		return slices.ContainsFunc(probes, func(probe string) bool { return strings.Contains(replace(probe), bad) })
	}
	if !survives("..", "..", "a/../b", "....//", "..././", ".%.", `.\.`, "./.", "a..b") {
		e.closes |= symbolic.Dotted
	}
	if !survives("/", "/", "a/b/c", "../x", "//", `a\b`) && !(ev.pkg.windows && survives(`\`, `a\b`)) {
		e.closes |= symbolic.Nesting
	}
	e.respells = survives("../", `..\x`, " ../x", ".. /x")
	return e
}

// replacement returns the function that a call applies to its text, or nil if that is not constant.
func (ev *evaluator) replacement(v *flow.Value) func(string) string {
	texts := func(values []*flow.Value) (texts []string, ok bool) {
		for _, value := range values {
			text, ok := value.Text()
			if !ok {
				return nil, false
			}
			texts = append(texts, text)
		}
		return texts, true
	}
	switch isMethod := v.Func.Signature().Recv() != nil; {
	case !isMethod && len(v.Args) >= 3:
		pair, ok := texts(v.Args[1:3])
		count := -1
		if len(v.Args) == 4 {
			count = int(runeOf(v.Args[3].Plain().Const))
		}
		if ok && count < 0 {
			return func(s string) string { return strings.ReplaceAll(s, pair[0], pair[1]) }
		}
	case isMethod && len(v.Args) == 2: // of a strings.Replacer
		maker := ev.pkg.initial(v.Args[0])
		if pairs, ok := texts(maker.Args); ok && ev.about(maker).does.Role == catalog.Compiles && len(pairs)%2 == 0 {
			return strings.NewReplacer(pairs...).Replace
		}
	case isMethod && len(v.Args) == 3: // of a regular expression
		with, isConst := v.Args[2].Text()
		if pattern, ok := ev.patternOf(v.Args[0]); ok && isConst {
			if re, err := regexp.Compile(pattern); err == nil {
				return func(s string) string { return re.ReplaceAllString(s, with) }
			}
		}
	}
	return nil
}

// edited evaluates such a call.
func (ev *evaluator) edited(transfer catalog.Transfer, v *flow.Value) []path {
	e := ev.editOf(transfer, v)
	cut, isConst := v.Args[len(v.Args)-1].Text()
	cutsSeparators := isConst && strings.Trim(cut, symbolic.Separators) == ""
	switch {
	case transfer == catalog.TrimsEnd && cutsSeparators:
		return symbolic.Extend(ev.paths(e.text), step{Op: symbolic.Checked, At: spanOf(v.Call)})
	case transfer == catalog.TrimsStart:
		// What is left is a name, no longer a path under its root.
		t := ev.withoutStart(e.text, v.Args[len(v.Args)-1])
		if isConst && symbolic.IsDot(cut) {
			t = t.With(ev.innerBoundary(e.text))
		}
		if isConst && symbolic.StartsWithSeparator(cut) && t.Open[symbolic.Up] == 0 {
			t = t.Closed(symbolic.Absolute.Set())
		}
		return other(v, t)
	case transfer == catalog.TrimsEnd:
		return ev.shortened(v, e)
	}
	return ev.copied(v, e)
}

// shortened evaluates a string with its end cut off. A parameter may be a built path, as in a helper
// that changes a file's extension, so it stays the head. It is no longer a root of this function.
func (ev *evaluator) shortened(v *flow.Value, e edit) []path {
	paths := ev.paths(e.text)
	if len(paths) != 1 || paths[0].Head.Kind != symbolic.Parameter || paths[0].Head.Fields != "" || len(paths[0].Steps) > 0 {
		return ev.copied(v, e)
	}
	whole := paths[0]
	whole.Head.IsRoot = false
	return []path{whole.Then(step{Op: symbolic.Append, Text: Spell(v.Expr), At: spanOf(v.Expr)})}
}

// sliced evaluates a part of a string.
func (ev *evaluator) sliced(v *flow.Value) []path {
	if slice, ok := v.Expr.(*ast.SliceExpr); ok && slice.Low != nil {
		var start *flow.Value
		for n := range ast.Preorder(slice.Low) {
			if call, ok := n.(*ast.CallExpr); ok && len(call.Args) == 1 && ev.Info.Types[call.Fun].IsBuiltin() {
				start = ev.Value(call.Args[0]) // p[len(dir)+1:]
			}
		}
		t := ev.withoutStart(v.Args[0], start)
		if ev.Info.Types[slice.Low].Value != nil {
			t = t.With(ev.innerBoundary(v.Args[0]))
		}
		return other(v, t)
	}
	return ev.shortened(v, edit{text: v.Args[0]})
}

// innerBoundary returns the trait Bounded if text holds a name with a directory. Cutting off a leading "/" leaves that in it.
func (ev *evaluator) innerBoundary(text *flow.Value) symbolic.Traits {
	if slices.ContainsFunc(ev.paths(text), path.HasInnerClimber) {
		return symbolic.Bounded
	}
	return 0
}

// withoutStart describes text with its start cut off. From a path that a walk found, that is the walk's start.
// start is nil if it is not known.
func (ev *evaluator) withoutStart(text, start *flow.Value) (t taint) {
	for _, p := range ev.paths(text) {
		if p.Tail().Has(symbolic.Listed) && p.Head.Kind != symbolic.Constant {
			t = t.Plus(p.Tail().With(symbolic.Variable | symbolic.Relative).Nested())
		} else {
			t = t.Plus(symbolic.TaintOf([]path{p})).With(ev.boundedBelow(p, start))
		}
	}
	return t
}

// copied evaluates an edit. A copy of a built path is still built, unless it has lost its separators.
func (ev *evaluator) copied(v *flow.Value, e edit) []path {
	paths := ev.paths(e.text)
	if e.closes.Has(symbolic.Slash) || !slices.ContainsFunc(paths, path.HasVariableName) {
		t := e.apply(symbolic.TaintOf(paths)).Plus(e.added)
		// A pattern such as "users/{id}" gives what is put in it a directory.
		if pattern, _ := e.text.Text(); e.added.Varies() && strings.ContainsAny(strings.Trim(pattern, symbolic.Separators), symbolic.Separators) {
			t = t.With(symbolic.Bounded)
		}
		return other(v, t)
	}
	return symbolic.Map(paths, func(p path) path {
		return e.applyTo(p).Then(step{Op: symbolic.Append, Text: Spell(v.Expr), Taint: e.added, At: spanOf(v.Expr)})
	})
}
