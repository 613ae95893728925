package plan

import (
	"cmp"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/form/nametest"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A tester plans the tests of names.
type tester struct {
	*Planner
	tests map[ast.Stmt]*nametest.Test
	// tested holds the statements before which each text is tested, by function.
	tested map[testedText][]*nametest.Test
}

type testedText struct {
	f    *flow.Func
	code string
}

// A placed is a name with the test that is to hold it.
type placed struct {
	nametest.Name
	test *nametest.Test
}

// TestNames plans a test of the names of each target. notConfined holds why those that were to be confined are not.
func (p *Planner) TestNames(targets []*Target, notConfined map[*Target]reason.Reason) *Plan {
	plan, ts := newPlan(), &tester{p, map[ast.Stmt]*nametest.Test{}, map[testedText][]*nametest.Test{}}
	names := map[*Target][]placed{}
	for _, t := range targets {
		var why reason.Reason
		if names[t], why = ts.place(t); why == "" {
			continue
		}
		// What keeps the finding from being closed says more, unless a test was the only fix that it could have had.
		if first := notConfined[t]; first != "" && first != reason.NoRoot {
			why = first
		}
		plan.Declined[t] = why
	}
	open := newOpenWrites(p, plan.Declined)
	var kept []*Target
	for _, t := range targets {
		switch {
		case plan.Declined[t] != "":
		case slices.ContainsFunc(names[t], func(n placed) bool {
			return !writes(t) && !n.test.Handler.Stops(p.env.At(n.At.Pos())) && open.follow(n.At, t.Root)
		}):
			plan.Declined[t] = reason.LeadsOn
		default:
			kept = append(kept, t)
		}
	}
	for _, u := range ts.units(kept, names, notConfined) {
		if why := p.admit(u); why == "" {
			plan.Units = append(plan.Units, u)
		} else {
			for _, o := range u.Outcomes {
				plan.Declined[o.Target] = why
			}
		}
	}
	return plan
}

// units gives the targets that share a test one unit.
func (ts *tester) units(targets []*Target, names map[*Target][]placed, notConfined map[*Target]reason.Reason) (units []*Unit) {
	users := map[*nametest.Test][]*Target{}
	for _, t := range targets {
		for _, name := range names[t] {
			name.test.Add(name.Name)
			users[name.test] = append(users[name.test], t)
		}
	}
	done := map[*Target]bool{}
	for _, first := range targets {
		u := &Unit{Names: form.NewNames(ts.env.Package, nil)}
		for queue := []*Target{first}; len(queue) > 0; queue = queue[1:] {
			if t := queue[0]; !done[t] {
				done[t], u.Outcomes = true, append(u.Outcomes, outcomeOfTest(t, notConfined[t]))
				for _, name := range names[t] {
					if users[name.test] != nil {
						u.Steps, queue = append(u.Steps, name.test.Step()), append(queue, users[name.test]...)
						delete(users, name.test)
					}
				}
			}
		}
		if u.Outcomes != nil {
			units = append(units, u)
		}
	}
	return units
}

// outcomeOfTest says whether a test ends a finding. It does unless a link is part of what was reported.
func outcomeOfTest(t *Target, notConfined reason.Reason) Outcome {
	if isEntry(t) {
		return Outcome{Target: t, Strategy: rewrite.Entry}
	}
	o := Outcome{Target: t, Strategy: rewrite.Lexical}
	aboutLinks := func(h model.Hazard) bool {
		isOn := h.Kind.IsEscape() || t.Rule == rule.Strict || t.Rule == rule.Guard
		return isOn && h.Kind != model.StrangersName && h.Path.Head.Tree != symbolic.OwnersLinks
	}
	if !t.InRoot && slices.ContainsFunc(t.Hazards, aboutLinks) {
		o.Remains = cmp.Or(notConfined, reason.LinksFollowed)
	}
	return o
}

func isEntry(t *Target) bool {
	return slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool {
		return h.Kind == model.ComposedEntry || h.Kind == model.CleanedEntry || h.Kind == model.DerivedEntry
	})
}

// place finds a test for each name of a target.
func (ts *tester) place(t *Target) (all []placed, why reason.Reason) {
	choices, why := ts.namesOf(t)
	if why != "" {
		return nil, why
	}
	for _, alternatives := range choices {
		var test *nametest.Test
		for _, name := range alternatives {
			if test, why = ts.testFor(name, t); test != nil {
				all = append(all, placed{name, test})
				break
			}
		}
		if test == nil {
			return nil, why
		}
	}
	return all, ""
}

func (ts *tester) canTest(name nametest.Name, t *Target) bool {
	stmt := nametest.Place(&ts.env, name)
	if stmt == nil {
		return false
	}
	_, why := nametest.New(&ts.env, stmt, t.Call)
	return why == ""
}

func (ts *tester) testFor(name nametest.Name, t *Target) (*nametest.Test, reason.Reason) {
	f := ts.env.At(name.At.Pos())
	// A test that has been passed on every way here serves again.
	key := testedText{f, strings.Join(name.Code, ", ")}
	for _, earlier := range flow.Near(ts.tested[key], name.At, func(test *nametest.Test) ast.Node { return test.Stmt }) {
		if name.Expr == nil {
			break
		}
		isPassed := !earlier.Handler.Skips() && f.AlwaysBefore(earlier.Stmt, name.At) && f.Enclosing(earlier.Stmt) == f.Enclosing(name.At)
		v := f.Local(name.Expr)
		isSame := v != nil && len(f.Defs(v)) == 1 && v.Pos() < earlier.Stmt.Pos()
		if isPassed && isSame && !name.RefusesDot {
			return earlier, ""
		}
	}
	stmt := nametest.Place(&ts.env, name)
	if stmt == nil {
		return nil, reason.NotTestable
	}
	if ts.tests[stmt] == nil {
		call := t.Call
		if t.Func != f {
			call = nil
		}
		test, why := nametest.New(&ts.env, stmt, call)
		if why != "" {
			return nil, why
		}
		ts.tests[stmt] = test
	}
	ts.tested[key] = append(ts.tested[key], ts.tests[stmt])
	return ts.tests[stmt], ""
}

// namesOf returns the names of a target that can climb, each with the places at which it can be tested, the best first.
func (ts *tester) namesOf(t *Target) ([][]nametest.Name, reason.Reason) {
	climbs := slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool { return h.Climbers() != 0 })
	switch {
	case isEntry(t):
		return ts.entryName(t)
	case !climbs && t.Verdict == rule.Confine:
		return nil, reason.NoRoot
	case !climbs:
		return nil, reason.LinksMeant
	case t.Fields != "" && t.IsName:
		return nil, reason.NotTestable
	case isWhole(t):
		if !ts.isMeantRelative(t) {
			return nil, reason.MayBeAbsolute
		}
		return ts.argument(t, nametest.Whole)
	}
	names, why := ts.namesIn(t, t.Arg, true)
	if why == "" && len(names) == 0 && t.IsName {
		return ts.argument(t, nametest.UnderRoot)
	}
	// Where the way back ends at a field or a list, the analysis knows where the names were joined.
	if why == "" && len(names) == 0 {
		for _, build := range ts.buildsOf(t) {
			more, _ := ts.namesIn(t, build, false)
			names = append(names, more...)
		}
	}
	if why == "" && len(names) == 0 {
		why = reason.NotTestable
	}
	return names, why
}

func (ts *tester) namesIn(t *Target, path ast.Expr, mayMove bool) (choices [][]nametest.Name, why reason.Reason) {
	if !flow.IsText(ts.env.Info.TypeOf(path)) {
		return nil, ""
	}
	removes := slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool {
		op := catalog.Lookup(h.Op)
		return op != nil && slices.Contains([]string{"Remove", "RemoveAll", "Rename"}, op.Name[strings.LastIndexByte(op.Name, '.')+1:])
	})
	names, why := ts.env.Resolver.Names(path, t.Hostile)
	for _, name := range names {
		own := []nametest.Name{{At: name.Build, Code: name.Before(name.Build), Expr: name.Expr}}
		// The path may be built for several calls, and "." is honest for those that only read or make a directory.
		if removes && name.MayBeDot && mayMove {
			if f := t.Func; f.Parent(failure.StatementOf(f, name.Build)) == f.Parent(failure.StatementOf(f, t.Arg)) {
				own[0].RefusesDot = true
			} else if dot := (nametest.Name{At: t.Arg, Code: name.Before(t.Call), RefusesDot: true}); ts.canTest(dot, t) {
				choices = append(choices, []nametest.Name{dot})
			}
		}
		// In the function that joins it, the test holds for every caller, so it cannot refuse "." for the sake of one.
		if inner, _ := ts.env.Resolver.Names(name.Inner, t.Hostile); name.Inner != name.Build && len(inner) > 0 && mayMove {
			if last := inner[len(inner)-1]; len(inner) == 1 {
				own = append(own, nametest.Name{At: last.Build, Code: last.Before(last.Build), Expr: last.Expr})
			}
		}
		choices = append(choices, own)
	}
	return choices, why
}

// buildsOf returns the expressions at which the analysis saw a name that can climb being added.
func (ts *tester) buildsOf(t *Target) (builds []ast.Expr) {
	for _, step := range stepsOf(t) {
		at := cmp.Or(step.At, step.Inner)
		if step.Taint.Who(symbolic.Climbing) == 0 || ts.env.DeclAt(at.Pos) == nil {
			continue
		}
		for n := range ast.Preorder(ts.env.DeclAt(at.Pos)) {
			if e, ok := n.(ast.Expr); ok && e.Pos() == at.Pos && e.End() == at.End && !slices.Contains(builds, e) {
				builds = append(builds, e)
			}
		}
	}
	return builds
}

// argument returns a target's argument as the one name to test.
func (ts *tester) argument(t *Target, kind nametest.Kind) ([][]nametest.Name, reason.Reason) {
	if t.Fields != "" || !flow.IsText(ts.env.Info.TypeOf(t.Arg)) {
		return nil, reason.NotTestable
	}
	name := nametest.Name{Kind: kind, At: t.Arg, Expr: t.Arg}
	if effects.Simple(t.Arg) {
		name.Code = []string{ts.env.Resolver.SpellString(t.Arg)}
	}
	return [][]nametest.Name{{name}}, ""
}

func (ts *tester) entryName(t *Target) ([][]nametest.Name, reason.Reason) {
	name := nametest.Name{Kind: nametest.Entry, At: t.Arg, Expr: t.Arg}
	if op := catalog.Lookup(t.Hazards[0].Op); op != nil {
		name.Archive = "archive/" + strings.Split(path.Base(op.Name), ".")[0]
	}
	switch literal := headerLiteral(t.Arg); {
	case t.IsName:
		return nil, reason.NotTestable // the callee composes the entry's name
	case t.Fields == "":
		if effects.Simple(t.Arg) {
			name.Code = []string{ts.env.Resolver.SpellString(t.Arg)}
		}
	case literal != nil && t.Fields == ".Name":
		if name.At, name.Expr = literal, literal; effects.Simple(literal) {
			name.Code = []string{ts.env.Resolver.SpellString(literal)}
		}
	default:
		header := ast.Unparen(t.Arg)
		if address, ok := header.(*ast.UnaryExpr); ok {
			header = address.X
		}
		if !effects.Simple(header) {
			return nil, reason.NotTestable
		}
		name.Code = []string{ts.env.Resolver.Spell(header, header) + t.Fields}
	}
	return [][]nametest.Name{{name}}, ""
}

// headerLiteral returns the Name of a header that is written out as an argument, or nil.
func headerLiteral(arg ast.Expr) ast.Expr {
	if address, ok := arg.(*ast.UnaryExpr); ok {
		arg = address.X
	}
	if lit, ok := arg.(*ast.CompositeLit); ok {
		for _, element := range lit.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && pair.Key.(*ast.Ident).Name == "Name" {
				return pair.Value
			}
		}
	}
	return nil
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
