package helpers_test

import (
	"fmt"
	"go/build"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

// oldestGo is the N of the Go 1.N that each backend must compile with.
var oldestGo = map[helpers.Backend]int{helpers.OnRoot: 25, helpers.OnResolve: 16}

func helpersOf(style helpers.Style) []helpers.Name {
	return slices.DeleteFunc(helpers.All(), func(name helpers.Name) bool { return style.Text(name) == "" })
}

func extend(t *testing.T, style helpers.Style, old []byte, names ...helpers.Name) []byte {
	t.Helper()
	text, err := helpers.File{Style: style, Package: "rooted"}.Extend(old, names...)
	if err != nil {
		t.Fatalf("%+v %v: %v", style, names, err)
	}
	return text
}

func compile(t *testing.T, backend helpers.Backend, text []byte) *analyzertest.Program {
	t.Helper()
	p, err := analyzertest.Load(analyzertest.Files{"rooted.go": string(text)}.WithGo(fmt.Sprint("1.", oldestGo[backend])))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p
}

func TestEachStyleCompiles(t *testing.T) {
	for backend, minor := range oldestGo {
		newer := apiAfter(t, minor)
		for features := range helpers.AllFeatures + 1 {
			for _, exported := range []bool{false, true} {
				style := helpers.Style{Backend: backend, Features: features, Family: "Root", Exported: exported}
				p := compile(t, backend, extend(t, style, nil, helpersOf(style)...))
				for _, object := range p.Packages[0].TypesInfo.Uses {
					if newer[apiName(object)] {
						t.Errorf("%+v uses %s, which Go 1.%d lacks", style, apiName(object), minor)
					}
				}
			}
		}
	}
}

// A module gets only the helpers that it calls, so each must bring all that it needs.
func TestEachHelperCompilesAlone(t *testing.T) {
	for backend := range oldestGo {
		for _, features := range []helpers.Features{0, helpers.AllFeatures} {
			style := helpers.Style{Backend: backend, Features: features, Family: "Root"}
			for _, name := range helpersOf(style) {
				compile(t, backend, extend(t, style, nil, name))
			}
		}
	}
}

// A later fix may need more features, or os.Root. The helpers then end as if they had been written so at once.
func TestExtend(t *testing.T) {
	declared := func(text []byte) []string {
		chunks := strings.Split(string(text)+"\n", "//rootfix:helper")[1:]
		slices.Sort(chunks)
		return chunks
	}
	for _, backend := range []helpers.Backend{helpers.OnRoot, helpers.OnResolve} {
		first := helpers.Style{Backend: backend, Family: "Root"}
		for _, name := range slices.DeleteFunc(helpersOf(first), func(name helpers.Name) bool { return name[0] > 'Z' }) {
			old := extend(t, first, nil, name)
			if again := extend(t, first, old, name); !slices.Equal(again, old) {
				t.Errorf("asking for %s again gives\n%s", name, again)
			}
			later := helpers.Style{Features: helpers.AllFeatures, Family: "Root"}
			got, want := extend(t, later, old, helpers.CheckBelow), extend(t, later, nil, name, helpers.CheckBelow)
			if compile(t, helpers.OnRoot, got); !slices.Equal(declared(got), declared(want)) {
				t.Errorf("extending %s gives\n%s\nwant\n%s", name, got, want)
			}
		}
	}
}

var apiLine = regexp.MustCompile(`(?m)^pkg ([\w/]+), (?:func|const|var|type|method \(\*?(\w+)[^)]*\)) (\w+)(.*)`)

// apiAfter returns what the standard library has gained since Go 1.minor. The stdversion analyzer says nothing before Go 1.21.
func apiAfter(t *testing.T, minor int) map[string]bool {
	api, names := os.DirFS(filepath.Join(build.Default.GOROOT, "api")), map[string]bool{}
	for n := minor + 1; ; n++ {
		text, err := fs.ReadFile(api, fmt.Sprintf("go1.%d.txt", n))
		if err != nil && len(names) == 0 {
			t.Fatal(err)
		} else if err != nil {
			return names
		}
		for _, m := range apiLine.FindAllStringSubmatch(string(text), -1) {
			// A line about a field or a deprecation repeats an old name.
			if !strings.Contains(m[4], "//deprecated") && !strings.HasPrefix(m[4], " struct,") && !strings.HasPrefix(m[4], " interface,") {
				names[m[1]+" "+m[2]+" "+m[3]] = true
			}
		}
	}
}

func apiName(object types.Object) string {
	if object.Pkg() == nil {
		return ""
	}
	receiver := ""
	if fn, ok := object.(*types.Func); ok && fn.Signature().Recv() != nil {
		receiver = filepath.Ext(fn.Signature().Recv().Type().String())
	}
	return object.Pkg().Path() + " " + strings.TrimPrefix(receiver, ".") + " " + object.Name()
}
