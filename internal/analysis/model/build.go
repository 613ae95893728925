package model

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A piece is one operand of a concatenation: constant text, or a value.
type piece struct {
	text  string
	value *flow.Value
	fixed bool // the value is formatted as a number
}

// adding returns the step that adds a value to a path.
func (ev *evaluator) adding(op StepOp, v *flow.Value) Step {
	if text, ok := v.Text(); ok {
		return Step{Op: op, Child: op == Join, Const: true, Text: text}
	}
	s := Step{Op: op, Child: op == Join, Text: spell(v), Taint: ev.taint(v)}
	if paths := ev.paths(v); len(paths) == 1 && len(paths[0].Steps) == 0 {
		switch head := paths[0].Head; {
		case head.Kind == parameter && head.Fields == "" && !head.Inexact:
			s.Param = 1 + head.Param
		case head.Kind == constant && flow.IsText(v.Type):
			s.Const, s.Text = true, head.Text
		}
	} else if slices.ContainsFunc(paths, func(p Path) bool { return p.Head.Kind == constant && p.Head.Text == ".." }) && !s.Taint.varies() {
		s.Const, s.Text = true, ".."
	}
	return s
}

func anchorAt(v *flow.Value, at ast.Node) *Anchor {
	if v.Expr == nil || !flow.IsText(v.Type) {
		return nil
	}
	return &Anchor{Expr: v.Expr, At: at}
}

func (ev *evaluator) join(v *flow.Value) []Path {
	parts := v.Args
	if v.Call.Ellipsis.IsValid() && len(parts) == 1 {
		parts = spread(parts[0], map[*flow.Value]bool{})
	}
	if len(parts) == 0 || !flow.IsText(parts[0].Type) {
		return other(v, ev.taintOfAll(v.Args).with(nested))
	}
	paths := ev.paths(parts[0])
	if len(parts) == 1 {
		return extended(paths, Step{Op: Clean, at: v.Call})
	}
	for i, part := range parts[1:] {
		s := ev.adding(Join, part)
		if s.at = v.Call; i == 0 {
			s.base = anchorAt(parts[0], v.Call)
		}
		s.entry = ev.entryOf(part, parts[:i+1]...)
		paths = extended(paths, s)
	}
	return mapPaths(paths, anchoredAtTop)
}

// spread lists the elements of a slice that is made by literals and append.
func spread(list *flow.Value, seen map[*flow.Value]bool) []*flow.Value {
	if seen[list] {
		return nil
	}
	seen[list] = true
	if flow.IsText(list.Type) || list.Kind != flow.Composite && list.Kind != flow.Choice {
		return []*flow.Value{list}
	}
	var parts []*flow.Value
	for _, arg := range list.Args {
		parts = append(parts, spread(arg, seen)...)
	}
	if len(parts) == 1 && !flow.IsText(parts[0].Type) {
		return []*flow.Value{list} // the same list, as the source spells it
	}
	return parts
}

// anchoredAtTop notes that cleaning "/" + name drops every "..".
func anchoredAtTop(p Path) Path {
	if p.Head.Kind == constant && p.Head.Text == "/" {
		return p.mapTaints(Taint.tamed)
	}
	return p
}

func (ev *evaluator) concat(v *flow.Value) []Path {
	pieces := make([]piece, len(v.Args))
	for i, arg := range v.Args {
		pieces[i].value = arg
	}
	return ev.concatenated(pieces, v.Expr)
}

func (ev *evaluator) concatenated(pieces []piece, at ast.Node) []Path {
	first := pieces[0]
	paths := []Path{{Head: Origin{Kind: constant, Text: first.text}}}
	var base *Anchor
	if first.fixed {
		paths = other(first.value, Taint{})
	} else if first.value != nil {
		paths, base = ev.paths(first.value), anchorAt(first.value, at)
		if isSupport(first.value.Type) {
			paths = extended(paths, Step{Op: Unwrap})
		}
	}
	return mapPaths(paths, func(p Path) Path {
		base, inside := base, first.value != nil && namesDir(first.value)
		if len(p.Steps) == 0 && p.Head.Kind == constant {
			p, base = splitConstant(p, base, at)
		}
		for i, part := range pieces[1:] {
			s := Step{Op: Append, Const: true, Text: part.text}
			if part.fixed {
				s = Step{Op: Append, Text: spell(part.value)}
			} else if part.value != nil {
				s = ev.adding(Append, part.value)
			}
			if s.at = at; i == 0 {
				s.base = base
			}
			if s.Const {
				s.Child = s.Text != "" && isSeparator(rune(s.Text[0])) || i == 0 && p.endsInSeparator()
			} else {
				s.Child = i == 0 && (inside && s.Taint.varies() || p.endsInSeparator() || ev.startsAtTop(part.value))
			}
			if i == 1 && part.value != nil && first.value != nil && p.endsInSeparator() {
				s.entry = ev.entryOf(part.value, first.value)
			}
			if n := len(p.Steps); n > 0 && p.Steps[n-1].Child && p.Steps[n-1].Const && strings.Trim(p.Steps[n-1].Text, separators) == "" {
				s.Child = false // the separator before it began the element
			}
			p = p.then(s)
		}
		return p
	})
}

// splitConstant makes the directory of a constant such as "logs/app-" the head.
func splitConstant(p Path, base *Anchor, at ast.Node) (Path, *Anchor) {
	cut := strings.LastIndexAny(p.Head.Text, separators) + 1
	dir, prefix := p.Head.Text[:cut], p.Head.Text[cut:]
	switch {
	case dir != "" && prefix == "" && base == nil:
		base = &Anchor{Const: dir, At: at}
	case dir != "" && prefix != "":
		// "logs/app" + "/" + name is still built in logs/app, so the caller's anchor stays.
		p.Head.Text = dir
		p = p.then(Step{Op: Append, Child: true, Const: true, Text: prefix, at: at, base: &Anchor{Const: dir, At: at}})
	}
	return p, base
}

func (p Path) endsInSeparator() bool {
	if n := len(p.Steps); n > 0 {
		return p.Steps[n-1].Op == Append && p.Steps[n-1].Const && endsInSeparator(p.Steps[n-1].Text)
	}
	return p.Head.Kind == constant && endsInSeparator(p.Head.Text)
}

// namesDir reports whether a variable or field is named like a directory.
func namesDir(v *flow.Value) bool {
	switch e := ast.Unparen(v.Expr).(type) {
	case *ast.Ident:
		return hasWord(e.Name, dirWords)
	case *ast.SelectorExpr:
		return hasWord(e.Sel.Name, dirWords)
	}
	return false
}

// startsAtTop reports whether text is known to begin with a separator.
func (ev *evaluator) startsAtTop(v *flow.Value) bool {
	if plain := v.Plain(); plain.Kind == flow.Field && plain.Name == "Path" && ev.taint(v).has(request) {
		return true
	}
	paths := ev.paths(v)
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(p Path) bool {
		return p.Head.Kind != constant || !strings.HasPrefix(p.Head.Text, "/")
	})
}

// trimmed evaluates taking a separator off the end of anything, or a suffix off a built path.
func (ev *evaluator) trimmed(v *flow.Value) ([]Path, bool) {
	paths := ev.paths(v.Args[0])
	if cut, ok := v.Args[len(v.Args)-1].Text(); ok && strings.Trim(cut, separators) == "" {
		// The root as it was comes first: trimming "/" leaves the working directory.
		return extended(paths, Step{Op: Checked, at: v.Call, base: anchorAt(v.Args[0], v.Call)}), true
	}
	if !slices.ContainsFunc(paths, func(p Path) bool { return p.built() && p.tail().varies() }) {
		return nil, false
	}
	return extended(paths, Step{Op: Append, Text: spell(v), at: v.Call}), true
}

// joinedWithSlashes evaluates strings.Join of a literal list and a separator.
func (ev *evaluator) joinedWithSlashes(v *flow.Value) ([]Path, bool) {
	separator, _ := v.Args[len(v.Args)-1].Text()
	parts := spread(v.Args[0], map[*flow.Value]bool{})
	if len(separator) != 1 || !endsInSeparator(separator) || len(parts) < 2 || !flow.IsText(parts[0].Type) {
		return nil, false
	}
	pieces := []piece{{value: parts[0]}}
	for _, part := range parts[1:] {
		pieces = append(pieces, piece{text: separator}, piece{value: part})
	}
	return ev.concatenated(pieces, v.Call), true
}

func (ev *evaluator) sprintf(v *flow.Value) []Path {
	if len(v.Args) > 0 && !v.Call.Ellipsis.IsValid() {
		if format, ok := v.Args[0].Text(); ok {
			if pieces, ok := formatPieces(format, v.Args[1:]); ok && len(pieces) > 0 {
				return ev.concatenated(pieces, v.Call)
			}
		}
	}
	return other(v, ev.taintOfAll(v.Args).with(nested))
}

// formatPieces splits a format into its text and its operands.
func formatPieces(format string, operands []*flow.Value) (pieces []piece, ok bool) {
	for next := 0; format != ""; {
		text, rest, found := strings.Cut(format, "%")
		if text != "" {
			pieces = append(pieces, piece{text: text})
		}
		if !found {
			break
		}
		verb := strings.TrimLeft(rest, "+-# .0123456789")
		if index, after, ok := strings.Cut(verb, "]"); ok && verb[0] == '[' {
			next, _ = strconv.Atoi(index[1:])
			next, verb = next-1, after
		}
		if verb == "" || verb[0] == '*' || verb[0] != '%' && (next < 0 || next >= len(operands)) {
			return nil, false
		}
		if format = verb[1:]; verb[0] == '%' {
			pieces = append(pieces, piece{text: "%"})
			continue
		}
		operand := piece{value: operands[next], fixed: !strings.Contains("svq", verb[:1])}
		if c := operand.value.Plain().Const; verb[0] == 'c' && c != nil {
			if r, err := strconv.Atoi(c.String()); err == nil {
				operand = piece{text: string(rune(r))}
			}
		}
		pieces, next = append(pieces, operand), next+1
	}
	return pieces, true
}
