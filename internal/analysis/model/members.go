package model

import (
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A test of a struct is a test of some of its fields, and says nothing of the others.

// A member is a chain of fields (".a.b") of a value. The field [each] stands for every element of a list.
type member struct {
	holder *flow.Value
	fields string
}

const each = "*"

// anyIndex picks the element that stands for all of a list.
var anyIndex = constant.MakeString(each)

// memberOf returns the value that v is read out of, through fields and elements of lists. It stops at one that isHolder picks.
func (pr *prover) memberOf(v *flow.Value, isHolder func(*flow.Value) bool) member {
	m := member{holder: pr.sameFile(v)}
	for range 2 * maxFields {
		switch v := m.holder; {
		case isHolder != nil && isHolder(v):
			return m
		case v.Kind == flow.Field:
			m = member{v.Args[0].Plain(), "." + v.Name + m.fields}
		case v.Kind == flow.Element && listElement(v.Args[0].Type) != nil:
			m = member{v.Args[0].Plain(), "." + each + m.fields}
		}
	}
	return m
}

// listElement returns the type of the elements of a slice, and nil for any other type.
func listElement(t types.Type) types.Type {
	if t != nil {
		if list, ok := t.Underlying().(*types.Slice); ok {
			return list.Elem()
		}
	}
	return nil
}

// ofEveryElement returns the member of all of a list that v is of one element: files[*].Name for f.Name. It is nil for other values.
func (pr *prover) ofEveryElement(v *flow.Value) *flow.Value {
	if m := pr.memberOf(v, nil); strings.Contains(m.fields, each+".") {
		return pr.memberValue(m.holder, m.fields)
	}
	return nil
}

// memberValue returns the value of a member, or nil if there is no such field.
func (pr *prover) memberValue(holder *flow.Value, fields string) *flow.Value {
	if fields == "" {
		return holder
	}
	if v, ok := pr.members[member{holder, fields}]; ok {
		return v
	}
	last := strings.LastIndexByte(fields, '.')
	var v *flow.Value
	if outer := pr.memberValue(holder, fields[:last]); outer != nil {
		switch field := typekind.FieldNamed(outer.Type, fields[last+1:]); {
		case fields[last+1:] == each && listElement(outer.Type) != nil:
			v = &flow.Value{Kind: flow.Element, Type: listElement(outer.Type), Args: []*flow.Value{outer, {Kind: flow.Const, Const: anyIndex}}}
		case field == nil:
		case outer.Expr != nil && pr.Parent(outer.Expr) != nil && outer.Index == 0:
			v = pr.FieldValue(outer.Expr, field)
		default:
			v = &flow.Value{Kind: flow.Field, Type: field.Type(), Var: field, Name: field.Name(), Args: []*flow.Value{outer}}
		}
	}
	if pr.members == nil {
		pr.members = map[member]*flow.Value{}
	}
	pr.members[member{holder, fields}] = v
	return v
}

// fieldBehind returns the field that a getter gives, as req.GetName() does, or nil for any other value.
func (pr *prover) fieldBehind(v *flow.Value) *flow.Value {
	if v.Kind != flow.Call || v.Index != 0 || len(v.Args) != 1 || flow.StructOf(v.Args[0].Type) == nil {
		return nil
	}
	s, ok := pr.pkg.summaryOf(v.Func)
	if !ok || len(s.results()) != 1 {
		return nil
	}
	paths := slices.DeleteFunc(slices.Clone(s.results()[0].Paths), path.IsEmpty)
	if len(paths) != 1 || !isParam(paths[0]) || paths[0].Head.Fields == "" {
		return nil
	}
	return pr.memberValue(v.Args[0], paths[0].Head.Fields)
}

// isParam reports whether p is a parameter, or a field of one, as it was given.
func isParam(p path) bool {
	return p.Head.Kind == symbolic.Parameter && len(p.Steps) == 0 && !p.Head.Inexact && p.In == ""
}

// hasTestedField reports whether some gate proves something of a field of v.
func (pr *prover) hasTestedField(v *flow.Value) bool {
	if flow.StructOf(v.Type) == nil {
		return false
	}
	if pr.holders == nil {
		pr.holders = map[flow.ID]bool{}
		for _, gates := range pr.gatesOf(closesWays) {
			pr.memberOf(gates[0].value, func(part *flow.Value) bool {
				if part.Kind == flow.Field {
					pr.holders[pr.ID(part.Args[0])] = true
				}
				return part.Kind != flow.Field
			})
		}
	}
	return pr.holders[pr.ID(v)]
}

// byField returns the paths of a struct one field at a time, each with what is proved of it.
func (r *refinement) byField(v *flow.Value, asName bool, depth int) []path {
	paths := []path{{Head: symbolic.Origin{Kind: symbolic.Literal, Text: Spell(v.Expr), Taint: symbolic.Anything()}}}
	for field := range flow.StructOf(v.Type).Fields() {
		value := r.memberValue(v, "."+field.Name())
		if value == nil || !typekind.MayHoldName(field.Type()) {
			continue
		}
		for _, p := range r.paths(value, asName, depth+1) {
			p.In = "." + field.Name() + p.In
			paths = append(paths, p)
		}
	}
	return paths
}
