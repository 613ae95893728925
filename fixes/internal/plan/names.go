package plan

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/form/nametest"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A tester plans the tests of names.
type tester struct {
	*Planner
	tests map[ast.Stmt]*nametest.Test
	// tested holds the places at which each text is tested, by function.
	tested map[testedText][]placed
}

// A placed is a name with the test that is to hold it.
type placed struct {
	nametest.Name
	test *nametest.Test
}

// TestNames plans a test of the names of each target. notConfined holds why those that were to be confined are not.
func (p *Planner) TestNames(targets []*Target, notConfined map[*Target]reason.Reason) *Plan {
	plan, ts := newPlan(), &tester{p, map[ast.Stmt]*nametest.Test{}, map[testedText][]placed{}}
	names := map[*Target][]placed{}
	for _, t := range targets {
		names[t], _ = ts.place(t)
	}
	for _, t := range targets {
		var why reason.Reason
		if names[t] == nil {
			names[t], why = ts.place(t) // a later target may have found a place for a test that this one needs too
		}
		if why == "" {
			continue
		}
		// What keeps the finding from being closed says more, unless a test was the only fix that it could have had.
		if first := notConfined[t]; first != "" && first != reason.NoRoot {
			why = first
		}
		plan.Declined[t] = why
	}
	ts.shareEarlierTests(targets, names)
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
				done[t], u.Outcomes = true, append(u.Outcomes, outcomeOfTest(t, names[t], notConfined[t]))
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
func outcomeOfTest(t *Target, names []placed, notConfined reason.Reason) Outcome {
	if isEntry(t) {
		return Outcome{Target: t, Strategy: rewrite.Entry}
	}
	o := Outcome{Target: t, Strategy: rewrite.Lexical}
	aboutLinks := func(h model.Hazard) bool {
		isOn := h.Kind.IsEscape() || t.Rule == rule.Strict || t.Rule == rule.Guard
		return isOn && h.Kind != model.StrangersName && h.Path.Head.Tree != symbolic.OwnersLinks
	}
	// The analysis does not carry a tested field or expression into the function that joins it.
	isUnseen := func(name placed) bool { return name.Expr == nil && !token.IsIdentifier(strings.Join(name.Code, ",")) }
	followsLinks := !t.InRoot && slices.ContainsFunc(t.Hazards, aboutLinks) || isWhole(t) && writes(t)
	isInFileSystem := t.Op != nil && t.Op.Kind == catalog.InFS && notConfined != ""
	mayLeaveInner := isInFileSystem || t.InRoot && writes(t) // by a link that stays in the outer root
	if followsLinks || mayLeaveInner || slices.ContainsFunc(names, isUnseen) {
		o.Remains = cmp.Or(notConfined, reason.LinksFollowed)
	}
	return o
}

func isEntry(t *Target) bool {
	return slices.ContainsFunc(t.Hazards, func(h model.Hazard) bool {
		return h.Kind == model.ComposedEntry || h.Kind == model.CleanedEntry || h.Kind == model.DerivedEntry
	})
}

// place finds a test for each name of a target that has none yet.
func (ts *tester) place(t *Target) (all []placed, why reason.Reason) {
	choices, why := ts.namesOf(t)
	if why != "" {
		return nil, why
	}
	if isTolerated(t) {
		return nil, reason.Tolerated
	}
	for _, c := range choices {
		name, why := ts.testFor(c, t)
		if c.instead != nil && why != "" && why != reason.NameTested {
			if other, whyNot := ts.testFor(*c.instead, t); whyNot == "" || whyNot == reason.NameTested {
				name, why = other, whyNot
			}
		}
		if why == "" {
			all = append(all, name)
		} else if why != reason.NameTested && !c.isOptional {
			return nil, why
		}
	}
	if all == nil {
		return nil, reason.NameTested
	}
	return all, ""
}

func (ts *tester) testFor(c choice, t *Target) (placed, reason.Reason) {
	name, stmt := nametest.Settle(&ts.env, c.Name, c.before)
	switch {
	case stmt == nil:
		return placed{}, reason.NotTestable
	case nametest.IsTested(&ts.env, name, stmt):
		return placed{}, reason.NameTested
	}
	if earlier := ts.earlierTest(name, stmt); earlier != nil && !name.RefusesDot {
		return placed{name, earlier.test}, ""
	}
	if ts.tests[stmt] == nil {
		call := t.Call
		if t.Func != ts.env.At(stmt.Pos()) {
			call = nil
		}
		test, why := nametest.New(&ts.env, stmt, call)
		if why != "" {
			return placed{}, why
		}
		ts.tests[stmt] = test
	}
	made, key := placed{name, ts.tests[stmt]}, ts.textOf(name, stmt)
	ts.tested[key] = append(ts.tested[key], made)
	return made, ""
}
