package flow_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

const prelude = `package p
type T struct{ a, b string }
func use(...any) {}
func mark() bool { return true }
func next() string { return "" }
func same(s string) string { return s }
func fatal() {}
func f(x, y string, ok bool, list []string) {
`

// parse indexes a function with the given body.
func parse(t *testing.T, body string) *flow.Func {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", prelude+body+"\n}", 0)
	if err != nil {
		t.Fatal(err)
	}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	if _, err := new(types.Config).Check("p", fset, []*ast.File{file}, info); err != nil {
		t.Fatal(err)
	}
	return flow.New(info, file.Decls[len(file.Decls)-1])
}

func callsOf(f *flow.Func, name string) []*ast.CallExpr {
	return slices.DeleteFunc(slices.Clone(f.Calls), func(call *ast.CallExpr) bool { return types.ExprString(call.Fun) != name })
}

// leaves spells what the argument of use can be.
func leaves(f *flow.Func) string {
	var texts []string
	for _, leaf := range f.Value(callsOf(f, "use")[0].Args[0]).Leaves() {
		text, isConst := leaf.Text()
		switch {
		case isConst:
		case leaf.Kind == flow.Const:
			text = "zero"
		case leaf.Kind == flow.Param:
			text = leaf.Var.Name()
		case leaf.Kind == flow.Field:
			text = "." + leaf.Name
		default:
			text = map[flow.Kind]string{flow.Unknown: "unknown", flow.Element: "element", flow.Binary: "sum", flow.Call: "call"}[leaf.Kind]
		}
		texts = append(texts, text)
	}
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

func TestValues(t *testing.T) {
	for name, test := range map[string]struct{ body, want string }{
		"overwritten":         {`s := "a"; s = "b"; use(s)`, "b"},
		"assigned later":      {`s := "a"; use(s); s = "b"`, "a"},
		"branch":              {`s := "a"; if ok { s = x }; use(s)`, "a x"},
		"branch that returns": {`s := "a"; if ok { s = x; return }; use(s)`, "a"},
		"branch that panics":  {`s := "a"; if ok { s = x; panic(0) }; use(s)`, "a"},
		"named like an exit":  {`s := "a"; if ok { s = x; fatal() }; use(s)`, "a x"},
		"earlier turn":        {`var s string; for range list { use(s); s = x }`, "x zero"},
		"update":              {`s := x; s += y; use(s)`, "sum"},
		"range":               {`for _, s := range list { use(s) }`, "element"},
		"address taken":       {`s := "a"; _ = &s; use(s)`, "a unknown"},
		"set by a closure":    {`s := "a"; g := func() { s = x }; g(); use(s)`, "a x"},
		"read by a closure":   {`s := "a"; defer func() { use(s) }(); s = x`, "a x"},
		"field":               {`var v T; v.a = x; v.b = y; use(v.a)`, "x"},
		"field of a new one":  {`var v T; v.a = x; v = T{}; use(v.a)`, ".a"},
		"goto":                {`s := "a"; again: use(s); s = x; if ok { goto again }`, "a x"},
	} {
		if got := leaves(parse(t, test.body)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestNeverReturns(t *testing.T) {
	f := parse(t, `s := "a"; if ok { s = x; fatal() }; use(s)`)
	f.NeverReturns = func(callee *types.Func) bool { return callee.Name() == "fatal" }
	if got := leaves(f); got != "a" {
		t.Errorf("got %q", got)
	}
}

func TestPasses(t *testing.T) {
	for body, want := range map[string]bool{
		`mark(); use()`:                               true,
		`use(); mark()`:                               false,
		`if ok { mark() }; use()`:                     false,
		`if ok { mark() } else { mark() }; use()`:     true,
		`if ok { return }; mark(); use()`:             true,
		`if ok && mark() { use() }`:                   true,
		`if ok && mark() { return }; use()`:           false,
		`if ok || !mark() { return }; use()`:          true,
		`for range list { mark() }; use()`:            false,
		`mark(); go func() { use() }()`:               true,
		`g := func() { mark() }; _ = g; use()`:        false,
		`if ok { goto last }; mark(); last: use()`:    false,
		`for range list { use(); mark() }`:            false,
		`switch { case ok: mark(); default: }; use()`: false,
	} {
		f := parse(t, body)
		at := callsOf(f, "use")[0]
		var gates []flow.Gate
		for _, call := range callsOf(f, "mark") {
			if gate, ok := f.GateOf(call, at); ok {
				gates = append(gates, gate)
			}
		}
		if got := f.Passes(at, gates); got != want {
			t.Errorf("%s: got %t", body, got)
		}
	}
}

func TestID(t *testing.T) {
	for body, want := range map[string]bool{
		`s := x; use(s, x)`:                       true,
		`use(x+"/"+y, x+"/"+y)`:                   true,
		`use(x+y, y+x)`:                           false,
		`use(same(x), same(x))`:                   true,
		`use(next(), next())`:                     false,
		`s := x; x = y; use(s, x)`:                false,
		`if ok { x = y }; s := x; use(s, x)`:      true,
		`s := x; if ok { x = y }; use(s, x)`:      false,
		`v := T{}; use(v.a, v.a)`:                 true,
		`v := T{}; use(v.a, v.b)`:                 false,
		`use(list[0], list[0])`:                   true,
		`for _, s := range list { use(s, s+"") }`: false,
	} {
		f := parse(t, body)
		args := callsOf(f, "use")[0].Args
		if got := f.ID(f.Value(args[0])) == f.ID(f.Value(args[1])); got != want {
			t.Errorf("%s: got %t", body, got)
		}
	}
}

func TestChanges(t *testing.T) {
	for body, want := range map[string]bool{
		`same(x); use()`:                             false,
		`same(x); x = y; use()`:                      true,
		`x = y; same(x); use()`:                      false,
		`same(x); use(); x = y`:                      false,
		`same(x); for range list { use(); x = y }`:   true,
		`g := func() { x = y }; same(x); g(); use()`: true,
	} {
		f := parse(t, body)
		from := callsOf(f, "same")[0]
		if got := f.Changes(from.Args[0], from, callsOf(f, "use")[0]); got != want {
			t.Errorf("%s: got %t", body, got)
		}
	}
}

func TestCallsOf(t *testing.T) {
	for body, want := range map[string]int{
		`g := func() {}; g(); g()`:    2,
		`func() {}()`:                 1,
		`g := func() {}; g(); use(g)`: 0,
	} {
		f := parse(t, body)
		for n := range ast.Preorder(f.Decl) {
			if lit, ok := n.(*ast.FuncLit); ok && len(f.CallsOf(lit)) != want {
				t.Errorf("%s: got %d calls, want %d", body, len(f.CallsOf(lit)), want)
			}
		}
	}
}

// TestManyBranches checks that a use shares the values of the one before it, and still has them all.
func TestManyBranches(t *testing.T) {
	const branches = 200
	f := parse(t, strings.Repeat("if mark() { x = next() }; use(x)\n", branches))
	var last ast.Expr
	for _, use := range callsOf(f, "use") {
		if last = use.Args[0]; len(f.Value(last).Args) > 20 {
			t.Fatalf("a use lists %d values of its own", len(f.Value(last).Args))
		}
	}
	if values, defs := len(f.Value(last).Leaves()), len(f.Reaching(last)); values != branches+1 || defs != branches+1 {
		t.Errorf("got %d values and %d definitions, want %d of each", values, defs, branches+1)
	}
}
