package goplstest

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/server/protocol"
	"github.com/rootfix/rootfix/internal/testtools/lsptest"
)

// The emoji takes four bytes, two UTF-16 units and one code point, so any
// confusion of the three moves the range.
const store = `package m

import (
	"os"
	"path/filepath"
)

type Store struct{ BaseDir string }

func (s *Store) Save(clé string, data []byte) error {
	/* 🔑 é */ return os.WriteFile(filepath.Join(s.BaseDir, clé), data, 0o644)
}
`

const oneOfEach = `package m

import (
	"net/http"
	"os"
	"path/filepath"
)

func Write(dir, name string) error { return os.Remove(filepath.Join(dir, name)) }

func Read(dir, name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, name)) }

func Slip(r *http.Request) error { return os.Remove(filepath.Join("/srv", r.FormValue("name"))) }

func Guard(dir, name string) error {
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	return os.Remove(p)
}

func Race(dir, name string) error {
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	if rel, err := filepath.Rel(dir, p); err != nil || !filepath.IsLocal(rel) {
		return os.ErrPermission
	}
	return os.Remove(p)
}

func Strict(name string) error { return os.Remove(filepath.Join("/srv", name)) }
`

func TestFindingInUnsavedBuffer(t *testing.T) {
	c := connect(t, newModule(t, map[string]string{"store.go": "package m\n"}), object{"pullDiagnostics": true})
	c.edit("store.go", "package m\n")
	if found := c.findings("store.go"); len(found) > 0 {
		t.Fatalf("findings in an empty file: %+v", found)
	}
	c.edit("store.go", store)
	d := c.onlyFinding("store.go")
	if d.Source != "rootwrite" || !strings.Contains(d.Message, "s.BaseDir") || !strings.Contains(d.Message, "clé") {
		t.Errorf("got %s: %s; want rootwrite to name the root and the name", d.Source, d.Message)
	}
	if !strings.HasPrefix(d.Message, "[medium] ") || !strings.HasPrefix(d.Related[len(d.Related)-1].Message, "Root m.Store.BaseDir: confine, because ") {
		t.Errorf("%+v does not give its level and its root's verdict", d)
	}
	const built = "filepath.Join(s.BaseDir, clé)"
	if got := c.TextAt("store.go", d.Range); got != built {
		t.Errorf("the range covers %q, want %q", got, built)
	}
	if len(d.Related) == 0 || c.TextAt("store.go", d.Related[0].Location.Range) != built {
		t.Errorf("related information %+v does not point at %s", d.Related, built)
	}

	var pulled struct {
		Items []struct {
			Message         string
			CodeDescription struct{ Href protocol.URI }
		}
	}
	c.Call("textDocument/diagnostic", object{"textDocument": object{"uri": c.URI("store.go")}}, &pulled)
	if len(pulled.Items) != 1 || pulled.Items[0].Message != d.Message {
		t.Fatalf("pulled %+v, want the finding that was pushed", pulled.Items)
	}
	link, err := pulled.Items[0].CodeDescription.Href.File()
	c.Check(err)
	if page, err := os.ReadFile(link); !strings.HasPrefix(string(page), "# rootwrite\n") || !strings.Contains(string(page), "Before:") {
		t.Errorf("the finding links to %s, which holds %q, %v", link, page, err)
	}
}

func TestAnalysesSetting(t *testing.T) {
	c := connect(t, newModule(t, map[string]string{"each.go": oneOfEach}), nil)
	c.edit("each.go", oneOfEach)
	for _, tt := range []struct {
		analyses object
		want     string
	}{
		{nil, "rootguard rootread rootslip rootwrite"},
		{object{"rootwrite": false, "rootguard": false}, "rootread rootslip"},
		{object{"rootread": false, "rootguard": true}, "race rootguard rootslip rootwrite"},
		{object{"rootslip": false, "rootstrict": true}, "rootguard rootread rootstrict rootwrite"},
	} {
		if tt.analyses != nil {
			c.Configure("analyses", tt.analyses)
		}
		var got []string
		for _, d := range c.findings("each.go") {
			if d.Code == "race" {
				d.Source = d.Code
			}
			got = append(got, d.Source)
		}
		if slices.Sort(got); strings.Join(got, " ") != tt.want {
			t.Errorf("analyses %v shows %q, want %s", tt.analyses, got, tt.want)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	c := connect(t, newModule(t, map[string]string{lsptest.HostileName: lsptest.HostileCode}), nil)
	c.open(lsptest.HostileName)
	c.WantPrintable(lsptest.HostileName, c.onlyFinding(lsptest.HostileName))
}

// levels has a high and a medium read, and a medium and a low write.
const levels = `package m

import (
	"net/http"
	"os"
	"path/filepath"
)

func Serve(dir string, r *http.Request) ([]byte, error) {
	return os.ReadFile(filepath.Join(dir, r.FormValue("name")))
}

func Load(dir, name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, name)) }

func Drop(dir, name string) error { return os.Remove(filepath.Join(dir, name)) }

func Mirror(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		err = os.WriteFile(filepath.Join(to, entry.Name()), nil, 0o644)
	}
	return err
}
`

func TestSeverityFollowsTheLevel(t *testing.T) {
	const warning, info = protocol.Warning, protocol.Information
	c := connect(t, newModule(t, map[string]string{"m.go": levels}), nil)
	c.open("m.go")
	expect := func(want ...protocol.Severity) {
		t.Helper()
		found := c.findings("m.go")
		slices.SortFunc(found, func(a, b protocol.Diagnostic) int { return cmp.Compare(a.Range.Start.Line, b.Range.Start.Line) })
		if !slices.EqualFunc(found, want, func(d protocol.Diagnostic, s protocol.Severity) bool { return d.Severity == s }) {
			t.Errorf("got %+v, want the severities %v", found, want)
		}
	}
	expect(warning, info, warning, info)
	// One name switches an analyzer's warnings and its information.
	c.Configure("analyses", object{"rootwrite": false})
	expect(warning, info)
}

func TestUnsavedEditInAnotherPackage(t *testing.T) {
	const layout = "package layout\n\nimport \"path/filepath\"\n\nfunc Path(dir, name string) string { return filepath.Join(dir, name) }\n"
	const user = "package m\n\nimport (\n\t\"os\"\n\n\t\"example.com/m/layout\"\n)\n\nfunc Drop(dir, name string) error { return os.Remove(layout.Path(dir, name)) }\n"
	c := connect(t, newModule(t, map[string]string{"layout/layout.go": layout, "m.go": user}), nil)
	c.edit("m.go", user)
	c.onlyFinding("m.go")
	c.edit("layout/layout.go", strings.Replace(layout, "Join(dir, name)", `Join(dir, "index")`, 1))
	if found := c.findings("m.go"); len(found) > 0 {
		t.Errorf("the helper now returns a fixed name, yet got %+v", found)
	}
}

// A second session takes the types of unchanged packages from export data, which holds less than their syntax.
func TestDependencyFromTheCache(t *testing.T) {
	const layout = "package layout\n\nimport \"path/filepath\"\n\nfunc File(dir, name string) string { return filepath.Join(dir, name) }\n"
	const user = "package m\n\nimport (\n\t\"os\"\n\n\t\"example.com/m/layout\"\n)\n\nfunc Drop(dir, name string) error { return os.Remove(layout.File(dir, name)) }\n"
	dir := newModule(t, map[string]string{"layout/layout.go": layout, "m.go": user})
	var messages []string
	for _, edit := range []string{"", "\nvar second int\n"} {
		c := connect(t, dir, nil)
		c.edit("m.go", user+edit)
		messages = append(messages, c.onlyFinding("m.go").Message)
	}
	if messages[0] != messages[1] || !strings.Contains(messages[1], "os.Remove") {
		t.Errorf("want one finding about os.Remove in both sessions, got %q", messages)
	}
}

func TestStockAnalyzersRemain(t *testing.T) {
	const source = "package m\n\nimport \"fmt\"\n\nfunc F() { fmt.Printf(\"%d\", \"text\") }\n"
	c := connect(t, newModule(t, map[string]string{"m.go": source}), nil)
	c.edit("m.go", source)
	if got := c.Diagnostics("m.go"); len(got) != 1 || got[0].Source != "printf" {
		t.Errorf("got %+v, want one diagnostic from printf", got)
	}
}

func TestCheckCommand(t *testing.T) {
	out := run(t, newModule(t, map[string]string{"store.go": store}), server(t), "check", "store.go")
	if !strings.Contains(out, "store.go:11:") || !strings.Contains(out, "s.BaseDir") {
		t.Errorf("want the finding on line 11, got:\n%s", out)
	}
}

func TestVersion(t *testing.T) {
	var got struct {
		Version string
	}
	if err := json.Unmarshal([]byte(run(t, ".", server(t), "version", "-json")), &got); err != nil {
		t.Fatal(err)
	}
	if _, gopls := goplsForThisGo(); got.Version != gopls+"+rootfix.devel" {
		t.Errorf("version is %s, want gopls %s and then rootfix's", got.Version, gopls)
	}
}
