package support_test

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/types"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/rewriting/support"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

var calls = strings.Fields(`Join Under Unconfined Path.Join Path.Nest Path.Extend Path.Append Path.Concat Path.AllowDot Path.With Path.Confine Path.ConfineResult Path.For Path.Map
	Path.Convert Path.Dir Path.Split Path.Check Path.CheckFile Path.CheckParent Path.CheckLeaf Path.Prune Path.RenameFrom Path.OpenFileAny
	Path.GlobInside Path.GlobStrings Path.StringIfInside Path.WalkStrings Path.WalkDirStrings`)

func init() {
	for _, op := range catalog.All {
		if method := "Path." + catalog.SupportMethod(op); method != "Path." && !slices.Contains(calls, method) {
			calls = append(calls, method)
		}
	}
}

func extend(t *testing.T, style support.Style, old string, calls ...string) string {
	t.Helper()
	var data []byte
	if old != "" {
		data = []byte(old)
	}
	text, err := support.File{Style: style, Package: "m"}.Extend(data, calls)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TestEachCallAlone requires what a call needs to be found: no less, and no more.
func TestEachCallAlone(t *testing.T) {
	for _, style := range []support.Style{{Backend: catalog.OnRoot, Prefix: "rooted"}, {Backend: catalog.OnRoot}, {Backend: catalog.OnOldGo, Prefix: "checked"}} {
		for _, call := range calls {
			goVersion := fmt.Sprint("1.", support.GoMinor([]string{call}))
			if style.Backend != catalog.OnRoot {
				goVersion = "1.13"
			}
			if !style.Offers(call) {
				if call != "Path.CopyFS" || style.Backend == catalog.OnRoot {
					t.Errorf("%v lacks %s", style, call)
				}
				continue
			}
			text := extend(t, style, "", call)
			program, err := analyzertest.Load(analyzertest.Files{"a.go": text}.WithGo(goVersion))
			if err == nil {
				err = program.TooNew()
			}
			if err != nil {
				t.Fatalf("%v, %s, Go %s: %v\n%s", style, call, goVersion, err, text)
			}
			if formatted, _ := format.Source([]byte(text)); string(formatted) != text {
				t.Errorf("%v, %s: not formatted", style, call)
			}
			for _, name := range unusedMethods(program.Packages[0].TypesInfo) {
				if "Path."+name != call && name != "String" {
					t.Errorf("%v, %s: nothing calls %s", style, call, name)
				}
			}
		}
	}
}

func unusedMethods(info *types.Info) (names []string) {
	used := map[types.Object]bool{}
	for _, object := range info.Uses {
		used[object] = true
	}
	for _, object := range info.Defs {
		if fn, ok := object.(*types.Func); ok && !used[fn] && strings.HasPrefix(catalog.SupportCall(fn), ".") {
			names = append(names, fn.Name())
		}
	}
	return names
}

func TestGoMinor(t *testing.T) {
	for call, want := range map[string]int{"Path.Open": 24, "Path.Walk": 24, "Path.WriteFile": 25, "Path.Rename": 25, "Path.FS": 25} {
		if got := support.GoMinor([]string{call}); got != want {
			t.Errorf("%s needs Go 1.%d, want 1.%d", call, got, want)
		}
	}
}

func TestExtend(t *testing.T) {
	style := support.Style{Backend: catalog.OnRoot, Prefix: "rooted"}
	first := extend(t, style, "", "Join", "Path.Open")
	if again := extend(t, style, first, "Path.Open"); again != first {
		t.Errorf("adding what is there gives\n%s", again)
	}
	edited := strings.Replace(first, "{ return p.path }", "{ return p.path /* mine */ }", 1)
	more := extend(t, style, edited, "Path.Chtimes")
	if !strings.Contains(more, "/* mine */") || !strings.Contains(more, `"time"`) || strings.Count(more, "func rootedWithin") != 1 {
		t.Errorf("adding a call gives\n%s", more)
	}
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	if got := extend(t, style, crlf(edited), "Path.Chtimes"); got != crlf(more) {
		t.Errorf("with CRLF line ends it gives\n%q", got)
	}
}

func TestUpgrade(t *testing.T) {
	old, now := support.Style{Backend: catalog.OnOldGo}, support.Style{Backend: catalog.OnRoot}
	before := extend(t, old, "", "Join", "Path.WriteFile", "Path.CreateTemp")
	after := extend(t, now, before)
	program, err := analyzertest.Load(analyzertest.Files{"a.go": after})
	if err != nil || support.BackendOf([]byte(after)) != catalog.OnRoot || strings.Contains(after, "EvalSymlinks") {
		t.Fatalf("%v\n%s", err, after)
	}
	text := func(n ast.Node) string { return program.Text(n.Pos(), n.End()) }
	got := support.Read(now, program.Packages[0].Syntax[0], text)
	if !slices.Contains(got.Calls, "Path.WriteFile") || !slices.Contains(got.Calls, "Path.CreateTemp") || got.Edited != "" || !got.Alone {
		t.Errorf("got %+v", got)
	}

	edited := strings.Replace(before, "{ return p.path }", `{ return "" }`, 1)
	if _, err := (support.File{Style: now}).Extend([]byte(edited), nil); err == nil || !strings.Contains(err.Error(), "Path.String has been edited") {
		t.Errorf("replacing edited code: %v", err)
	}
}

// TestReleasedCopies extends and upgrades what the release e77bb46 wrote, and runs the result.
func TestReleasedCopies(t *testing.T) {
	const program = `package main

import "os"

func main() {
	p := rootedJoin("no/such", "a")
	if err := p.Rename(p.Append(".old")); !os.IsNotExist(err) {
		panic(err)
	}
	if p.RemoveAll() != nil || p.MkdirAll(0o700) != nil || p.StringIfInside() == "" || p.Join("..").StringIfInside() != "" {
		os.Exit(1)
	}
}
`
	for _, move := range [][2]catalog.Backend{{catalog.OnRoot, catalog.OnRoot}, {catalog.OnOldGo, catalog.OnOldGo}, {catalog.OnOldGo, catalog.OnRoot}} {
		released, err := os.ReadFile("testdata/released-" + string(move[0]) + ".go.txt")
		if err != nil {
			t.Fatal(err)
		}
		old := strings.Replace(strings.ReplaceAll(string(released), "\r\n", "\n"), "package m", "package main", 1)
		style := support.Style{Backend: move[1], Prefix: "rooted"}
		text := extend(t, style, old, "Path.Rename", "Path.Append", "Path.RemoveAll", "Path.StringIfInside")
		if _, code, _ := strings.Cut(old, "\n)\n"); move[0] == move[1] && !strings.Contains(text, code) {
			t.Errorf("%v: the released code has changed:\n%s", move, text)
		}
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{"rooted.go": {Data: []byte(text)}, "main.go": {Data: []byte(program)}}); err != nil {
			t.Fatal(err)
		}
		run := exec.Command("go", "run", "main.go", "rooted.go")
		run.Dir = dir
		if out, err := run.CombinedOutput(); err != nil {
			t.Errorf("%v: %v\n%s", move, err, out)
		}
	}
}

// TestResolveBackend runs package rooted's tests on the backend that a plain go test leaves out.
func TestResolveBackend(t *testing.T) {
	if out, err := exec.Command("go", "test", "-count=1", "-tags=resolve", "./rooted").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
