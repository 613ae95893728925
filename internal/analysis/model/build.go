package model

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/naming"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// adding returns the step that adds a value to a path.
func (ev *evaluator) adding(op symbolic.StepOp, v *flow.Value) step {
	s := step{Op: op, Child: op == symbolic.Join}
	if s.Text, s.Const = v.Text(); s.Const {
		return s
	}
	paths := ev.paths(v)
	s.Text, s.Taint, s.Value = Spell(v.Expr), ev.pkg.nameTaint(paths), ev.number(v)
	if flow.IsText(v.Type) {
		s.Taint = s.Taint.With(ev.innerBoundary(v))
	}
	if len(paths) == 1 && len(paths[0].Steps) == 0 {
		switch head := paths[0].Head; {
		case head.Kind == symbolic.Parameter && head.Fields == "" && !head.Inexact:
			s.Param = 1 + head.Param
		case head.Kind == symbolic.Constant && flow.IsText(v.Type):
			s.Const, s.Text = true, head.Text
		}
	} else if !s.Taint.Varies() && slices.ContainsFunc(paths, func(p path) bool { return p.Head.Kind == symbolic.Constant && p.Head.Text == ".." }) {
		s.Const, s.Text = true, ".."
	}
	return s
}

// number returns the Step.Value of v.
func (ev *evaluator) number(v *flow.Value) int {
	if ev.numbers[v] == 0 {
		ev.added = append(ev.added, v)
		ev.numbers[v] = len(ev.added)
	}
	return ev.numbers[v]
}

func (ev *evaluator) join(v *flow.Value) []path {
	parts := v.Args[len(v.Args)-len(v.Call.Args):] // a file system's own Join has a receiver
	if v.Call.Ellipsis.IsValid() && len(parts) == 1 {
		parts = ev.spread(parts[0], map[*flow.Value]bool{})
	}
	if len(parts) == 0 || !flow.IsText(parts[0].Type) {
		return other(v, ev.taintOfAll(v.Args).Nested())
	}
	paths := ev.paths(parts[0])
	if len(parts) == 1 {
		paths = symbolic.Extend(paths, step{Op: symbolic.Clean, At: spanOf(v.Call)})
	}
	return ev.cleaned(v, ev.joined(paths, parts, v.Call))
}

// joined adds the parts after the first to its paths.
func (ev *evaluator) joined(paths []path, parts []*flow.Value, at ast.Node) []path {
	for i, part := range parts[1:] {
		s := ev.adding(symbolic.Join, part)
		s.At = spanOf(at)
		paths = symbolic.Extend(paths, ev.withEntry(s, part, parts[:i+1]...))
	}
	return paths
}

// spread lists the elements of a slice that is made by literals, append and slices.Concat.
func (ev *evaluator) spread(list *flow.Value, seen map[*flow.Value]bool) []*flow.Value {
	if seen[list] || list.Kind == flow.Const && list.Const == nil && !flow.IsText(list.Type) {
		return nil // met before, or still empty
	}
	seen[list] = true
	isList := list.Kind == flow.Composite || list.Kind == flow.Choice || ev.about(list).does.Transfer == catalog.Concats
	if flow.IsText(list.Type) || !isList {
		return []*flow.Value{list}
	}
	var parts []*flow.Value
	for _, arg := range list.Args {
		parts = append(parts, ev.spread(arg, seen)...)
	}
	if len(parts) == 1 && !flow.IsText(parts[0].Type) {
		return []*flow.Value{list} // the same list, as the source spells it
	}
	return parts
}

// cleaned notes that cleaning "/" + name drops every "..". The path of a request's URL starts with "/" too.
func (ev *evaluator) cleaned(call *flow.Value, paths []path) []path {
	if !ev.pkg.holds(ev.about(call).does) {
		return paths
	}
	atTop := len(call.Args) == 1 && ev.isURLPath(call.Args[0])
	return symbolic.Map(paths, func(p path) path {
		if atTop || p.Head.Kind == symbolic.Constant && p.Head.Text == "/" {
			return p.Closed(symbolic.Climbing)
		}
		return p
	})
}

// holds reports whether what a call says of separators is true on the target system.
func (pkg *pkgState) holds(call *catalog.Call) bool { return !pkg.windows || !call.SlashOnly }

func (ev *evaluator) concatenated(pieces []flow.Piece, at ast.Node) []path {
	first := pieces[0]
	paths := []path{symbolic.Text(first.Text)}
	if first.Fixed {
		paths = other(first.Value, taint{})
	} else if first.Value != nil {
		paths = ev.paths(first.Value)
	}
	return symbolic.Map(paths, func(p path) path {
		p = splitConstant(p, at)
		for i, part := range pieces[1:] {
			s := step{Op: symbolic.Append, Const: true, Text: part.Text}
			if part.Fixed {
				s = step{Op: symbolic.Append, Text: Spell(part.Value.Expr)}
			} else if part.Value != nil {
				s = ev.adding(symbolic.Append, part.Value)
			}
			s.At = spanOf(at)
			switch {
			case len(p.Steps) > 0 && p.Steps[len(p.Steps)-1].IsSeparator(): // that began the element
			case i == 0 && p.EndsInSeparator():
				s.Child = true
			case s.Const:
				s.Child = symbolic.StartsWithSeparator(s.Text)
			case i == 0:
				s.Child = first.Value != nil && namesDir(first.Value) && s.Taint.Varies() || ev.startsAtTop(part.Value)
			}
			if i == 1 && part.Value != nil && first.Value != nil && p.EndsInSeparator() {
				s = ev.withEntry(s, part.Value, first.Value)
			}
			p = p.Then(s)
		}
		return p
	})
}

// splitConstant makes the directory of a constant such as "logs/app-" the head.
func splitConstant(p path, at ast.Node) path {
	if len(p.Steps) > 0 || p.Head.Kind != symbolic.Constant {
		return p
	}
	cut := strings.LastIndexAny(p.Head.Text, symbolic.Separators) + 1
	dir, prefix := p.Head.Text[:cut], p.Head.Text[cut:]
	if dir == "" || prefix == "" {
		return p
	}
	p.Head.Text = dir
	return p.Then(step{Op: symbolic.Append, Child: true, Const: true, Text: prefix, At: spanOf(at)})
}

// namesDir reports whether a variable or field is named like a directory.
func namesDir(v *flow.Value) bool {
	switch e := ast.Unparen(v.Expr).(type) {
	case *ast.Ident:
		return naming.IsDirectory(e.Name)
	case *ast.SelectorExpr:
		return naming.IsDirectory(e.Sel.Name)
	}
	return false
}

// startsAtTop reports whether text is known to begin with a separator.
func (ev *evaluator) startsAtTop(v *flow.Value) bool {
	paths := ev.paths(v)
	return ev.isURLPath(ev.sameFile(v)) || len(paths) > 0 && !slices.ContainsFunc(paths, func(p path) bool {
		return p.Head.Kind != symbolic.Constant || !strings.HasPrefix(p.Head.Text, "/")
	})
}

// joinedText evaluates strings.Join, which builds a path from a literal list and a separator.
func (ev *evaluator) joinedText(v *flow.Value) []path {
	separator, _ := v.Args[len(v.Args)-1].Text()
	parts := ev.spread(v.Args[0], map[*flow.Value]bool{})
	if len(separator) != 1 || !symbolic.EndsInSeparator(separator) || len(parts) < 2 || !flow.IsText(parts[0].Type) {
		return other(v, ev.taintOfAll(v.Args))
	}
	pieces := []flow.Piece{{Value: parts[0]}}
	for _, part := range parts[1:] {
		pieces = append(pieces, flow.Piece{Text: separator}, flow.Piece{Value: part})
	}
	return ev.concatenated(pieces, v.Call)
}

// formatted returns the pieces of a format and its operands. If the format is not known, it is each of them.
func formatted(args []*flow.Value, call *ast.CallExpr) []flow.Piece {
	if len(args) > 0 && !call.Ellipsis.IsValid() {
		if format, ok := args[0].Text(); ok {
			if pieces, ok := flow.Format(format, args[1:]); ok {
				return pieces
			}
		}
	}
	return flow.PiecesOf(args)
}
