package model

import (
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A test of a struct is a test of some of its fields, and says nothing of the others.

// A member is a chain of fields (".a.b") of a value.
type member struct {
	holder *flow.Value
	fields string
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
			for field := pr.sameFile(gates[0].value); field.Kind == flow.Field; field = field.Args[0].Plain() {
				pr.holders[pr.ID(field.Args[0])] = true
			}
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
