package model

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/texttest"
)

// An edit is a changed copy of some text, with what the change does to its ways.
type edit struct {
	texttest.Edit
	text  *flow.Value
	added taint
}

func (e edit) applyTo(p path) path {
	if p = p.MapTaints(e.Apply); !e.Reopens() {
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
	e, last := edit{text: v.Args[0]}, v.Args[len(v.Args)-1]
	switch transfer {
	case catalog.Respells:
		e.Frees = true
	case catalog.TrimsStart:
		// Without "/static", the path "/static../x" climbs.
		cut, isConst := last.Text()
		e.Frees = isConst && symbolic.HasName(cut) && !symbolic.EndsInSeparator(cut)
	case catalog.MapsText:
		e.text, e.Edit = last, ev.pkg.code().Mapping(v.Args[0].Plain().Expr)
	case catalog.Replaces:
		if v.Func.Signature().Recv() != nil && len(v.Args) > 1 {
			e.text = v.Args[1]
		}
		var known bool
		if e.Edit, known = ev.replacement(v); !known {
			e.added = ev.taintOfAll(v.Args[min(2, len(v.Args)):])
		}
	}
	return e
}

// replacement describes a call that replaces constant text or a constant pattern.
func (ev *evaluator) replacement(v *flow.Value) (e texttest.Edit, ok bool) {
	separators := ev.pkg.separators()
	switch isMethod := v.Func.Signature().Recv() != nil; {
	case !isMethod && len(v.Args) >= 3:
		pair, ok := constTexts(v.Args[1:3])
		if e = separators.Replace(pair...); len(v.Args) == 4 && flow.RuneOf(v.Args[3].Plain().Const) >= 0 {
			e.Closes = 0 // only the first few are replaced
		}
		return e, ok
	case isMethod && len(v.Args) == 2: // of a strings.Replacer
		if maker := ev.pkg.initial(v.Args[0]); ev.about(maker).does.Role == catalog.Compiles {
			pairs, ok := constTexts(maker.Args)
			return separators.Replace(pairs...), ok
		}
	case isMethod && len(v.Args) == 3: // of a regular expression
		with, isConst := v.Args[2].Text()
		if pattern, ok := ev.patternOf(v.Args[0]); ok && isConst {
			return separators.ReplaceMatches(pattern, with), true
		}
	}
	return e, false
}

// constTexts returns the text of each value, if all are constants.
func constTexts(values []*flow.Value) (texts []string, ok bool) {
	for _, value := range values {
		text, ok := value.Text()
		if !ok {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

// firstPart evaluates strings.Split(text, sep)[0], which is text with its end cut off. It returns nil for any other element.
func (ev *evaluator) firstPart(v *flow.Value) []path {
	split := v.Args[0].Plain()
	if len(v.Args) != 2 || !ev.isZero(v.Args[1].Expr) || ev.about(split).does.Role != catalog.Splits {
		return nil
	}
	if separator, isConst := split.Args[1].Text(); isConst && !strings.ContainsAny(separator, symbolic.Separators) {
		return ev.shortened(v, edit{text: split.Args[0]})
	}
	return nil
}

// group describes m[i], if m holds the groups of a known pattern.
func (ev *evaluator) group(v *flow.Value) (taint, bool) {
	match := v.Args[0].Plain()
	if len(v.Args) != 2 || v.Args[1].Plain().Const == nil || ev.about(match).does.Transfer != catalog.Groups || len(match.Args) != 2 {
		return taint{}, false
	}
	pattern, known := ev.patternOf(match.Args[0])
	closed, fixed, ok := ev.pkg.separators().Group(pattern, int(flow.RuneOf(v.Args[1].Plain().Const)))
	if !known || !ok || fixed {
		return taint{}, known && ok
	}
	return ev.taint(match.Args[1]).Part().Closed(closed), true
}

// edited evaluates such a call.
func (ev *evaluator) edited(transfer catalog.Transfer, v *flow.Value) []path {
	e := ev.editOf(transfer, v)
	cut, isConst := v.Args[len(v.Args)-1].Text()
	cutsSeparators := isConst && strings.Trim(cut, symbolic.Separators) == ""
	switch {
	case transfer == catalog.TrimsEnd && cutsSeparators && v.Func.Name() != "Cut":
		return symbolic.Extend(ev.paths(e.text), step{Op: symbolic.Checked, At: spanOf(v.Call)})
	case transfer == catalog.TrimsStart:
		// What is left is a name, no longer a path under its root.
		t := e.Apply(ev.withoutStart(e.text, v.Args[len(v.Args)-1]))
		if isConst && symbolic.IsDot(cut) {
			t = t.With(ev.innerBoundary(e.text))
		}
		if isConst && symbolic.StartsWithSeparator(cut) && t.Open[symbolic.Up] == 0 {
			t = t.Closed(symbolic.Absolute.Set())
		}
		return other(v, t)
	case transfer == catalog.TrimsEnd:
		if v.Func.Name() == "Cut" && isConst {
			e.Closes = ev.pkg.separators().Absent(cut, false).Closed() // what comes before the first "/" has none
		}
		return ev.shortened(v, e)
	}
	return ev.copied(v, e)
}

// shortened evaluates a string with its end cut off. A parameter may be a built path, as in a helper
// that changes a file's extension, so it stays the head. It is no longer a root of this function.
func (ev *evaluator) shortened(v *flow.Value, e edit) []path {
	paths := ev.paths(e.text)
	if e.Closes != 0 || len(paths) != 1 || paths[0].Head.Kind != symbolic.Parameter || paths[0].Head.Fields != "" || len(paths[0].Steps) > 0 {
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
	if e.Closes.Has(symbolic.Slash) || !slices.ContainsFunc(paths, path.HasVariableName) {
		t := e.Apply(symbolic.TaintOf(paths)).Plus(e.added)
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
