package policy

import (
	"go/ast"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// TestLongProblems checks that long expressions give way, and not the words around them.
func TestLongProblems(t *testing.T) {
	long := func(word string) string { return strings.Repeat(word+".", 20) + word }
	name := symbolic.Step{Op: symbolic.Join, Child: true, Text: long("näme"), Taint: symbolic.From(symbolic.Source{Kind: "a tool's arguments", Text: long("source")})}
	site := &model.Site{Arg: ast.NewIdent("p"), Call: &ast.CallExpr{Fun: ast.NewIdent(long("helper"))}}
	for _, test := range []struct {
		kind  model.HazardKind
		guard symbolic.Guard
		end   string
	}{
		{model.UnderRoot, symbolic.Unguarded, "which comes from a tool's arguments"},
		{model.WeakGuard, symbolic.FailsOpen, "the call goes ahead when the guard fails"},
		{model.CleanedEntry, symbolic.Unguarded, "which Clean keeps"},
	} {
		p := symbolic.Path{Head: symbolic.Origin{Text: long("dir"), IsRoot: true}}.Then(name).Then(symbolic.Step{Op: symbolic.Checked, Guard: test.guard})
		got := charge(site, model.Hazard{Kind: test.kind, Op: "os.WriteFile", Path: p}).Problem
		if utf8.RuneCountInString(got) > MaxProblem || !strings.HasSuffix(got, test.end) || !strings.Contains(got, " can ") {
			t.Errorf("got %q", got)
		}
	}
}
