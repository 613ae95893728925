package model

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

func (ev *evaluator) field(v *flow.Value) []Path {
	holder := v.Args[0]
	isLiteral := func(p Path) bool { return p.Head.Kind == literal }
	if source := fieldSource(holder.Plain().Type, v.Name); source != 0 && !slices.ContainsFunc(ev.paths(holder), isLiteral) {
		return other(v, Taint{Traits: source | climbs | anything})
	}
	paths := fieldOf(ev.paths(holder), v.Name, v.Var)
	for i, p := range paths {
		if len(p.Steps) == 0 && p.Head.field == v.Var && v.Expr != nil {
			paths[i].Head.Text = spell(v)
		}
	}
	return paths
}

// fieldOf returns what one field of a struct holds.
func fieldOf(holders []Path, name string, field *types.Var) []Path {
	var paths []Path
	for _, p := range holders {
		if rest, ok := strings.CutPrefix(p.In, "."+name); ok && (rest == "" || rest[0] == '.') {
			p.In = rest
			paths = append(paths, p)
		}
	}
	listed := len(paths) > 0
	for _, p := range holders {
		if p.In != "" || listed && (p.Head.Kind == literal || p.IsEmpty()) {
			continue
		}
		head := p.Head
		if head.Kind != parameter && head.Kind != global || strings.Count(head.Fields, ".") >= maxFields {
			head = Origin{Text: head.Text}
		}
		if head.Kind != computed {
			head.Fields += "." + name
		}
		if len(head.Text) < 100 {
			head.Text += "." + name
		}
		head.Named = field == nil || isNamed(field.Type())
		head.IsRoot, head.Taint, head.field = hasWord(name, rootWords), p.taint().opaque(), field
		paths = append(paths, Path{Head: head})
	}
	return paths
}

// maxFields is how deep a string is followed into nested structs.
const maxFields = 4

func (ev *evaluator) element(v *flow.Value) []Path {
	holder := v.Args[0]
	paths := slices.DeleteFunc(slices.Clone(ev.paths(holder)), Path.IsEmpty)
	if len(paths) == 0 {
		return other(v, Taint{Traits: anything}) // filled out of sight
	}
	return mapPaths(paths, func(p Path) Path {
		if len(p.Steps) == 0 && p.Head.Kind != constant {
			p.Head.Inexact = true
			if len(v.Args) > 1 || v.Expr != nil {
				p.Head.Text = spell(v)
			}
		}
		return p
	})
}

func (ev *evaluator) keyTaint(holder *flow.Value) (t Taint) {
	for _, leaf := range holder.Leaves() {
		lit, ok := leaf.Expr.(*ast.CompositeLit)
		if leaf.Kind != flow.Composite || !ok || len(lit.Elts) == 0 {
			return ev.taint(holder).opaque()
		}
		for _, element := range lit.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				t = t.plus(ev.taint(ev.Value(pair.Key)))
			}
		}
	}
	return t
}

func (ev *evaluator) composite(v *flow.Value) []Path {
	var paths []Path
	lit, _ := v.Expr.(*ast.CompositeLit)
	fields := StructOf(v.Type)
	if fields == nil || lit == nil {
		for _, arg := range v.Args {
			paths = append(paths, ev.paths(arg)...)
		}
		if len(v.Args) == 0 {
			return []Path{{Head: Origin{Kind: constant}}}
		}
		return paths
	}
	for i, arg := range v.Args {
		field := literalField(ev.Info, lit, fields, i)
		if field == nil {
			continue
		}
		for _, p := range ev.paths(arg) {
			// Other fields are judged by their names, as if the literal were out of sight.
			telling := p.Head.Kind == parameter || p.taint().Raw != 0 || p.taint().has(untrusted) || p.tail().varies()
			if telling && (p.In != "" || holdsText(field.Type())) && strings.Count(p.In, ".") < maxFields {
				p.In = "." + field.Name() + p.In
				paths = append(paths, p)
			}
		}
	}
	return append(paths, Path{Head: Origin{Kind: literal, Text: spell(v), Taint: Taint{Traits: anything}}})
}

// StructOf returns the struct that t is or points to, or nil.
func StructOf(t types.Type) *types.Struct {
	if t == nil {
		return nil
	}
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	s, _ := t.Underlying().(*types.Struct)
	return s
}

// literalField returns the field that element i of a struct literal sets.
func literalField(info *types.Info, lit *ast.CompositeLit, fields *types.Struct, i int) *types.Var {
	if pair, ok := lit.Elts[i].(*ast.KeyValueExpr); ok {
		if key, ok := pair.Key.(*ast.Ident); ok {
			if field, ok := info.Uses[key].(*types.Var); ok {
				return field.Origin()
			}
		}
	} else if i < fields.NumFields() {
		return fields.Field(i).Origin()
	}
	return nil
}
