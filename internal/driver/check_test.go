package driver_test

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

func load(t *testing.T, body string) *analyzertest.Program {
	t.Helper()
	program, err := analyzertest.Load(analyzertest.Files{"a.go": "package m\n\nimport \"os\"\n\n" + body}.WithGo("1.25"))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// outline returns "Function category" for each finding, and the number of idle directives.
func outline(t *testing.T, program *analyzertest.Program, analyzers ...string) (findings []string, idle int) {
	t.Helper()
	results, err := program.Results(driver.Config{Analyzers: analyzers})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range results[0].Findings {
		findings = append(findings, strings.TrimSpace(f.Function+" "+f.Category))
	}
	return findings, len(results[0].Idle)
}

func TestDirectives(t *testing.T) {
	got, idle := outline(t, load(t, `
//rootfix:ignore the whole function
func Doc(dir, name string) { os.Remove(dir + "/" + name) }

func Above(dir, name string) {
	//rootfix:ignore a reason
	// that goes on
	os.Rename("a",
		dir+"/"+name)
}

func Trailing(dir, name string) {
	os.Remove(dir + "/" + name) //nolint:rootfix
	os.Remove(dir + "/" + name)
}

func Unexplained(dir, name string) {
	os.Remove(dir + "/" + name) //rootfix:ignore
}

func Idle(dir, name string) {
	//rootfix:ignore too far away

	os.Remove(dir + "/" + name)
}

func ForAnotherAnalyzer(dir, name string) {
	os.Stat(dir + "/" + name) //rootfix:ignore not idle, though rootread is off
}
`), rule.Write)
	if want := []string{"Trailing write", "directive", "Idle write"}; !slices.Equal(got, want) || idle != 1 {
		t.Errorf("got %q and %d idle, want %q and 1", got, idle, want)
	}
}

const sound = `func Sound(dir, name string) { os.Remove(dir + "/" + name) }` + "\n"

func TestPanicCostsOneFunction(t *testing.T) {
	program := load(t, `func Broken(dir, name string) { os.Remove(dir + "/" + name) }`+"\n"+sound)
	pkg := program.Packages[0]
	call := pkg.Syntax[0].Decls[1].(*ast.FuncDecl).Body.List[0].(*ast.ExprStmt).X.(*ast.CallExpr)
	pkg.TypesInfo.Types[call.Args[0]] = types.TypeAndValue{Type: (*types.Named)(nil)} // panics when used
	if got, _ := outline(t, program); !slices.Equal(got, []string{"Broken internal", "Sound write"}) {
		t.Errorf("got %q", got)
	}
}

func chain(steps int) string {
	var text strings.Builder
	text.WriteString("func Long(dir, name string) {\n\tp0 := dir + \"/\" + name\n")
	for i := range steps {
		fmt.Fprintf(&text, "\tp%d := p%d\n", i+1, i)
	}
	fmt.Fprintf(&text, "\tos.Remove(p%d)\n}\n", steps)
	return text.String()
}

func TestLimitIsReported(t *testing.T) {
	if got, _ := outline(t, load(t, chain(1000))); !slices.Equal(got, []string{"Long write"}) {
		t.Errorf("below the limit: got %q", got)
	}
	findings, err := load(t, chain(flow.MaxNesting)+sound).Check(driver.Config{})
	if err != nil || len(findings) != 2 || !strings.Contains(findings[0].Problem, fmt.Sprintf("more than %d steps", flow.MaxNesting)) {
		t.Errorf("past the limit: got %d findings, %v", len(findings), err)
	}
}

func TestRecursionEnds(t *testing.T) {
	got, _ := outline(t, load(t, `
func even(p string, n int) string { if n == 0 { os.Remove(p); return p }; return odd(p+".x", n-1) }
func odd(p string, n int) string  { return even(p, n-1) }
func Start(dir, name string)      { odd(dir+"/"+name, 3) }
`), rule.Write)
	if !slices.Equal(got, []string{"Start write"}) {
		t.Errorf("got %q", got)
	}
}
