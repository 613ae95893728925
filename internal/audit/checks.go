package audit

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// checked is what a check shows: that a path stays in its root, with or without a link in its last element.
type checked struct {
	path     string // its key
	lastLink bool
}

// isChecked reports whether a check has succeeded on every way to a use. p is one of its argument's spellings.
func (f *function) isChecked(u use, p path) bool {
	if f.checks == nil {
		f.indexChecks()
	}
	gatesOf := func(p path) []flow.Gate {
		// A check of a path holds for its parents too.
		if gates := f.checks[checked{p.key(), u.followsLastLink()}]; gates != nil || len(p.withoutDir()) == len(p) {
			return gates
		}
		return f.checks[checked{p.withoutDir().key(), false}]
	}
	whole := f.spell(f.Value(u.arg))
	if f.Passes(u.call, gatesOf(whole)) {
		return true
	}
	// Where p is only one of the values that the argument can have, the other ways need no check.
	gates := gatesOf(p)
	return p.key() != whole.key() && len(gates) > 0 && gates[0].Node.Pos() < u.call.Pos()
}

// followsLastLink reports whether the call is known to. Open flags can say that it does not.
func (u use) followsLastLink() bool { return u.op != nil && follows(u.op) }

func follows(op *catalog.Op) bool { return op.Args[0].Follow && !op.HasFlags }

// indexChecks finds the calls whose success shows that a path stays in its root: the checks, and the confined calls.
func (f *function) indexChecks() {
	f.checks = map[checked][]flow.Gate{}
	add := func(call *ast.CallExpr, p path, isCheck, lastLink bool) {
		gate, ok := f.successOf(call, isCheck)
		for _, c := range slices.Compact([]checked{{p.key(), false}, {p.key(), lastLink}}) {
			if ok {
				f.checks[c] = append(f.checks[c], gate)
			}
		}
	}
	for _, h := range f.helpers {
		if len(h.paths) == 1 {
			add(h.call, f.spell(f.Value(h.paths[0])), strings.HasPrefix(h.verb, "Check"), h.verb == "Check" || h.op != nil && follows(h.op))
		}
	}
	for _, u := range f.rooted {
		if _, whole, ok := f.wholePath(u); ok && u.op != nil {
			add(u.call, whole, false, follows(u.op))
		}
	}
	for _, gates := range f.checks {
		slices.SortFunc(gates, func(a, b flow.Gate) int { return cmp.Compare(a.Node.Pos(), b.Node.Pos()) })
	}
}

// successOf returns the gate that shows that a call returned no error. If the call is a check,
// and its error is kept or tested in a way that flow does not follow, the call itself has to do.
func (f *function) successOf(call *ast.CallExpr, isCheck bool) (flow.Gate, bool) {
	if gate, ok := f.SuccessOf(call); ok || !isCheck {
		return gate, ok
	}
	switch parent := f.Parent(call).(type) {
	case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
		return flow.Gate{}, false
	case *ast.AssignStmt:
		if blank, ok := parent.Lhs[0].(*ast.Ident); ok && blank.Name == "_" {
			return flow.Gate{}, false
		}
	case *ast.BinaryExpr:
		if test, ok := f.Parent(parent).(*ast.IfStmt); ok && test.Cond == parent {
			return flow.Gate{Node: parent, Branch: true, Outcome: parent.Op == token.EQL}, true
		}
	}
	return flow.Gate{Node: call}, true
}
