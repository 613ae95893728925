package plan

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/boundary"
	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/form/nametest"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A choice is a name to test, at one place.
type choice struct {
	nametest.Name
	before     func(ast.Node) []string // spells it
	instead    *choice                 // another place, if this one will not do
	isOptional bool
}

// namesOf returns the names of a target that can climb.
func (ts *tester) namesOf(t *Target) ([]choice, reason.Reason) {
	switch {
	case isEntry(t):
		return ts.entryName(t)
	case !climbs(t) && t.Verdict == rule.Confine:
		return nil, reason.NoRoot
	case !climbs(t):
		return nil, reason.LinksMeant
	case t.Fields != "" && t.IsName:
		return nil, reason.NotTestable
	case isWhole(t) && !(ts.isMeantRelative(t) && staysRelative(t)):
		return nil, reason.MayBeAbsolute
	case isWhole(t):
		return ts.argument(t, nametest.Whole)
	}
	choices, why := ts.namesIn(t, t.Arg)
	switch {
	case why != "":
		return nil, why
	case choices != nil && ts.missesAName(t, choices):
		return nil, reason.HiddenDir
	case choices != nil:
		return choices, ""
	case t.IsName:
		return ts.argument(t, nametest.UnderRoot)
	case len(t.Func.Defs(t.Func.Local(t.Arg))) > 1:
		return nil, reason.NotTestable // the analysis shows the names of only one of its values
	}
	// Where the way back ends at a field or a list, the analysis knows where the names were joined.
	for _, build := range ts.buildsOf(t, func(name symbolic.Taint) bool { return name.Who(symbolic.Climbing) != 0 }) {
		if !t.Hostile && ts.isOneOfSeveral(build) {
			return nil, reason.SeveralRoots
		}
		more, _ := ts.namesIn(t, build)
		choices = append(choices, more...)
	}
	if choices == nil || ts.missesAName(t, choices) {
		return nil, reason.NotTestable
	}
	return choices, ""
}

// isOneOfSeveral reports whether another path may pass in the place of a build. If that is a whole one, ".." may be meant:
//
//	if !filepath.IsAbs(target) {
//		target = filepath.Join(root, target)
//	}
func (ts *tester) isOneOfSeveral(build ast.Expr) bool {
	f := ts.env.At(build.Pos())
	if assign, ok := f.Parent(build).(*ast.AssignStmt); ok && len(f.Defs(f.Local(assign.Lhs[0]))) > 1 {
		return true
	}
	return slices.ContainsFunc(f.Calls, func(call *ast.CallExpr) bool {
		return catalog.Describe(catalog.Name(flow.Callee(f.Info, call)), "").Test == catalog.IsAbs
	})
}

// missesAName reports whether ".." would still leave some directory of a target's path once the choices are tested.
func (ts *tester) missesAName(t *Target, choices []choice) bool {
	tests := len(slices.DeleteFunc(slices.Clone(choices), func(c choice) bool { return c.isOptional }))
	for _, h := range t.Hazards {
		if climbingNames(h.Path) > tests {
			return true
		}
	}
	if t.IsName || !slices.ContainsFunc(stepsOf(t), func(s symbolic.Step) bool { return s.Taint.HidesBoundary() }) {
		return false
	}
	b, _ := ts.env.Resolver.At(t.Arg, t.Arg, false)
	return b != nil && b.Root != "" && !b.Split
}

// climbingNames counts the elements of a path that start with a name which can hold "..".
func climbingNames(path symbolic.Path) (n int) {
	afterSeparator := false
	for _, s := range path.Steps {
		if (s.Child || afterSeparator) && s.Taint.Who(symbolic.Climbing) != 0 {
			n++
		}
		afterSeparator = s.Const && symbolic.EndsInSeparator(s.Text)
	}
	return n
}

func choiceOf(name boundary.Name) choice {
	return choice{Name: nametest.Name{At: name.Build, Expr: name.Expr}, before: name.Before}
}

func (ts *tester) namesIn(t *Target, path ast.Expr) (choices []choice, why reason.Reason) {
	if !flow.IsText(ts.env.Info.TypeOf(path)) {
		return nil, ""
	}
	names, why := ts.env.Resolver.Names(path, t.Hostile)
	for _, name := range names {
		c := choiceOf(name)
		// The path may be built for several calls, and "." is honest for those that only read or make a directory.
		if f := t.Func; removesName(t) && name.MayBeDot && path == t.Arg {
			if f.Parent(failure.StatementOf(f, name.Build)) == f.Parent(failure.StatementOf(f, t.Arg)) {
				c.RefusesDot = true
			} else if f.Enclosing(name.Build) == f.Enclosing(t.Arg) { // a walk's callback removes entries, not the start
				choices = append(choices, choice{Name: nametest.Name{At: t.Arg, RefusesDot: true}, before: name.Before, isOptional: true})
			}
		}
		// In the function that joins it, the test holds for every caller.
		if inner, _ := ts.env.Resolver.Names(name.Inner, t.Hostile); name.Inner != name.Build && len(inner) == 1 {
			instead := choiceOf(inner[0])
			c.instead = &instead
		}
		choices = append(choices, c)
	}
	return choices, why
}

// removesName reports whether a target removes or renames a path that ends in a variable name, rather than something below that.
func removesName(t *Target) bool {
	return slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool {
		added := slices.DeleteFunc(slices.Clone(h.Path.Steps), func(s symbolic.Step) bool { return !s.Adds() })
		endsInName := len(added) > 0 && !added[len(added)-1].Const && !added[len(added)-1].Taint.Has(symbolic.Listed)
		return endsInName && slices.Contains([]string{"Remove", "RemoveAll", "Rename"}, h.Op[strings.LastIndexByte(h.Op, '.')+1:])
	})
}

// whole returns the choice of an expression, followed by some fields, as the one name.
func (ts *tester) whole(kind nametest.Kind, e ast.Expr, fields string) choice {
	c := choice{Name: nametest.Name{Kind: kind, At: e}, before: func(at ast.Node) []string {
		code := ts.env.Resolver.SpellString(e)
		if code == "" || fields != "" && !effects.Simple(e) || !ts.env.Effects.RunsFirst(e, at.(ast.Stmt)) {
			return nil
		}
		return []string{code + fields}
	}}
	if fields == "" {
		c.Expr = e
	}
	return c
}

// argument returns a target's argument as the one name to test.
func (ts *tester) argument(t *Target, kind nametest.Kind) ([]choice, reason.Reason) {
	if t.Fields != "" || !flow.IsText(ts.env.Info.TypeOf(t.Arg)) {
		return nil, reason.NotTestable
	}
	c := ts.whole(kind, t.Arg, "")
	c.RefusesDot = kind == nametest.UnderRoot && removesName(t)
	return []choice{c}, ""
}

func (ts *tester) entryName(t *Target) ([]choice, reason.Reason) {
	if t.IsName {
		return nil, reason.NotTestable // the callee composes the entry's name
	}
	header := t.Arg
	if address, ok := ast.Unparen(header).(*ast.UnaryExpr); ok {
		header = address.X
	}
	c := ts.whole(nametest.Entry, header, t.Fields)
	value := t.Func.Value(header)
	if name := nameInLiteral(header); name != nil && t.Fields == ".Name" {
		c, value = ts.whole(nametest.Entry, name, ""), t.Func.Value(name)
	} else if field := typekind.FieldNamed(value.Type, "Name"); field != nil {
		value = t.Func.FieldValue(header, field)
	}
	if !isMeantLocal(t, value) {
		return nil, reason.MayBeAbsolute
	}
	if op := catalog.Lookup(t.Hazards[0].Op); op != nil {
		c.Archive = "archive/" + strings.Split(path.Base(op.Name), ".")[0]
	}
	return []choice{c}, ""
}

// nameInLiteral returns the Name of a header that is written out, or nil.
func nameInLiteral(header ast.Expr) ast.Expr {
	if lit, ok := header.(*ast.CompositeLit); ok {
		for _, element := range lit.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && model.Spell(pair.Key) == "Name" {
				return pair.Value
			}
		}
	}
	return nil
}
