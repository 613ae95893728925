package plan

import (
	"go/constant"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A path with no root, like the name of an archive's entry, gets a plain IsLocal, which refuses an absolute path too.
// This file says when that refuses no honest one.

// staysRelative reports whether a target's path is a stranger's name from the same function, changed only
// in ways that keep a relative name relative. Any other code may have put a directory before it, as filepath.Abs does.
func staysRelative(t *Target) bool {
	stays := true
	flow.Walk(t.Func.Value(t.Arg), map[*flow.Value]bool{}, func(v *flow.Value) bool {
		if text, ok := v.Text(); ok {
			stays = stays && !symbolic.StartsWithSeparator(text) && !symbolic.HasDotDot(text)
			return false
		}
		if v.Expr != nil && hasSource(t, func(s *symbolic.Source) bool { return s.At == symbolic.Span{Pos: v.Expr.Pos(), End: v.Expr.End()} }) {
			return false
		}
		stays = stays && keepsRelative(v)
		return stays
	})
	return stays
}

func keepsRelative(v *flow.Value) bool {
	if v.Kind == flow.Call {
		kept := []catalog.Transfer{catalog.CleansPath, catalog.KeepsPath, catalog.JoinsPath, catalog.TakesDir, catalog.TrimsStart, catalog.TrimsEnd}
		return slices.Contains(kept, catalog.Describe(catalog.Name(v.Func), "").Transfer)
	}
	return slices.Contains([]flow.Kind{flow.Choice, flow.Binary, flow.Field, flow.Element}, v.Kind)
}

// isMeantRelative reports whether the code shows that honest names with no root are relative:
// they are an archive's, or start with constant text, or the function tests some name for "..".
func (ts *tester) isMeantRelative(t *Target) bool {
	isEntrys := hasSource(t, func(s *symbolic.Source) bool { return s.Kind == string(catalog.Archive) })
	hasPrefix := !slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool {
		return h.Path.Head.Kind != symbolic.Constant || h.Path.Head.Text == "" || symbolic.StartsWithSeparator(h.Path.Head.Text)
	})
	var testsDots, testsAbsolute bool
	for _, call := range t.Func.Calls {
		switch catalog.Describe(catalog.Name(flow.Callee(ts.env.Info, call)), "").Test {
		case catalog.Contains:
			text, _ := flow.StringConst(ts.env.Info, call.Args[len(call.Args)-1])
			testsDots = testsDots || strings.Contains(text, "..")
		case catalog.HasPrefix:
			text, isConstant := flow.StringConst(ts.env.Info, call.Args[len(call.Args)-1])
			testsDots = testsDots || strings.HasPrefix(text, "..")
			testsAbsolute = testsAbsolute || !isConstant || symbolic.StartsWithSeparator(text)
		case catalog.IsAbs:
			testsAbsolute = true
		}
	}
	return isEntrys || hasPrefix || testsDots && !testsAbsolute
}

// isMeantLocal reports whether honest names of an entry are local. Code that writes "/" + name means that, and what
// TrimPrefix leaves of a path often starts with a slash. So may a directory that the function also reads:
//
//	files, err := os.ReadDir(dir)
//	w.Create(filepath.Join(dir, files[0].Name()))
func isMeantLocal(t *Target, name *flow.Value) bool {
	f, onDisk := t.Func, map[flow.ID]bool{}
	for _, call := range f.Calls {
		if op, operands := catalog.Lookup(catalog.Name(flow.Callee(f.Info, call))), flow.Operands(f.Info, call); op != nil && !op.IsArchive() && op.Args[0].Index < len(operands) {
			for _, start := range startsOf(f.Value(operands[op.Args[0].Index])) {
				onDisk[f.ID(start)] = true
			}
		}
	}
	mayBeAbsolute := func(start *flow.Value) bool {
		if text, ok := start.Text(); ok {
			return symbolic.StartsWithSeparator(text)
		} else if start.Kind == flow.Call {
			relative := []catalog.Transfer{catalog.Relates, catalog.LastElement, catalog.EntryName, catalog.Fixed}
			return !slices.Contains(relative, catalog.Describe(catalog.Name(start.Func), "").Transfer)
		}
		return start.Kind == flow.Slice || start.Kind == flow.Unknown || onDisk[f.ID(start)]
	}
	isRefused := func(text string) bool { return symbolic.HasDotDot(text) || strings.Contains(text, `\`) }
	return !slices.ContainsFunc(startsOf(name), mayBeAbsolute) && !slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool {
		return symbolic.StartsWithSeparator(h.Path.Head.Text) || isRefused(h.Path.Head.Text) ||
			slices.ContainsFunc(h.Path.Steps, func(s symbolic.Step) bool { return s.Const && isRefused(s.Text) })
	})
}

// startsOf returns the values that some text can start with.
func startsOf(text *flow.Value) (starts []*flow.Value) {
	seen := map[*flow.Value]bool{}
	for queue := []*flow.Value{text}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		if seen[v] {
			continue
		}
		seen[v] = true
		transfer := catalog.Describe(catalog.Name(v.Func), "").Transfer
		var pieces []flow.Piece
		if transfer == catalog.Formats {
			pieces, _ = flow.Formatted(v)
		}
		switch {
		case v.Kind == flow.Choice:
			queue = append(queue, v.Args...)
		case len(pieces) > 0 && pieces[0].Value != nil:
			queue = append(queue, pieces[0].Value)
		case len(pieces) > 0:
			starts = append(starts, &flow.Value{Kind: flow.Const, Const: constant.MakeString(pieces[0].Text)})
		case len(v.Args) > 0 && (v.Kind == flow.Binary || v.Kind == flow.Call && keepsRelative(v) && transfer != catalog.TrimsStart):
			queue = append(queue, v.Args[0])
		default:
			starts = append(starts, v)
		}
	}
	return starts
}
