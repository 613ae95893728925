package plan

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/form/nametest"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A name that is joined several times in a function is tested once.

// A testedText is a name as one function spells it.
type testedText struct {
	f    *flow.Func
	kind nametest.Kind
	code string
}

func (ts *tester) textOf(name nametest.Name, stmt ast.Stmt) testedText {
	return testedText{ts.env.At(stmt.Pos()), name.Kind, strings.Join(name.Code, ", ")}
}

// earlierTest returns a planned test of the same text that is passed on every way to a statement, or nil.
// It prefers one that refuses "." too, if the name asks for that.
func (ts *tester) earlierTest(name nametest.Name, stmt ast.Stmt) (found *placed) {
	key := ts.textOf(name, stmt)
	for _, earlier := range flow.Near(ts.tested[key], stmt, func(p placed) ast.Node { return p.test.Stmt }) {
		at := earlier.test.Stmt
		isPassed := at != stmt && !earlier.test.Handler.Skips() && key.f.AlwaysBefore(at, stmt) && key.f.Enclosing(at) == key.f.Enclosing(stmt)
		if !isPassed || earlier.Expr == nil || key.code == "" || ts.env.Resolver.Spell(earlier.Expr, stmt) != key.code {
			continue
		}
		if earlier.RefusesDot || !name.RefusesDot {
			return &earlier
		}
		found = cmp.Or(found, &earlier)
	}
	return found
}

// shareEarlierTests moves each name to the first test that holds for it. That may have
// been planned later, since paths are not always used in the order in which they are built.
func (ts *tester) shareEarlierTests(targets []*Target, names map[*Target][]placed) {
	for _, all := range ts.tested {
		slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.test.Stmt.Pos(), b.test.Stmt.Pos()) })
	}
	for _, t := range targets {
		for i, name := range names[t] {
			switch earlier := ts.earlierTest(name.Name, name.test.Stmt); {
			case earlier == nil:
			case earlier.RefusesDot || !name.RefusesDot:
				names[t][i].test = earlier.test
			default:
				names[t][i].OnlyDot = true
				names[t] = append(names[t], *earlier)
			}
		}
	}
}
