package server_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/server/protocol"
	"github.com/rootfix/rootfix/internal/testtools/lsptest"
)

// source returns a file that imports os and path/filepath.
func source(pkg, code string) string {
	return "package " + pkg + "\n\nimport (\n\t\"os\"\n\t\"path/filepath\"\n)\n\n" + code + "\n"
}

const (
	built = "filepath.Join(dir, name)"
	drop  = "func Drop(dir, name string) error {\n\treturn os.Remove(" + built + ")\n}"
	empty = "package m\n"
)

func TestUnsavedBuffer(t *testing.T) {
	c := newClient(t, files{"m.go": empty}).start()
	if found := c.open("m.go"); len(found) > 0 {
		t.Fatalf("findings in an empty file: %+v", found)
	}
	d := c.Only(c.edit("m.go", source("m", drop)))
	if d.Source != "rootwrite" || d.Severity != protocol.Warning || c.TextAt("m.go", d.Range) != built {
		t.Errorf("got %+v, want a warning from rootwrite on %s", d, built)
	}
	// The first check had no use for this part of os.
	if found := c.edit("m.go", source("m", drop+"\n\nfunc Lock(dir, name string) error { return os.Chmod("+built+", 0) }")); len(found) != 2 {
		t.Errorf("got %+v, want two findings", found)
	}
	c.Close("m.go")
	c.awaitFindings("m.go", 0)

	c.Only(c.edit("never_saved.go", source("m", drop)))
	c.Close("never_saved.go")
	c.awaitFindings("never_saved.go", 0)
}

func TestReopenedFileIsPublishedAgain(t *testing.T) {
	c := newClient(t, files{"m.go": source("m", drop)})
	c.AwaitRound(func() { c.start() })
	for range 2 {
		c.Action("m.go", c.Only(c.open("m.go")), "os.Root")
		c.Close("m.go")
		c.With(func(h *lsptest.Heard) { clear(h.Published) })
		clear(c.Versions)
	}
}

func TestLinkedFolder(t *testing.T) {
	c := newClient(t, files{"layout/layout.go": layout, "m.go": empty})
	c.Check(os.Symlink(c.Dir, c.Dir+"-link"))
	c.Dir += "-link"
	c.apply(c.start().Action("m.go", c.Only(c.edit("m.go", source("m", drop))), "os.Root"))
	c.Only(c.edit("m.go", user))
}

func TestNewNestedModule(t *testing.T) {
	c := newClient(t, files{"sub/m.go": source("m", drop), "m.go": source("m", drop)})
	c.AwaitRound(func() { c.start() })
	c.Only(c.open("sub/m.go"))
	c.Write("sub/go.mod", goMod("sub"))
	c.Await("both modules", func(h *lsptest.Heard) bool { return h.Rounds >= 3 })
	c.Only(c.Diagnostics("sub/m.go"))
}

func TestEncodings(t *testing.T) {
	// The key is four bytes, two UTF-16 units and one code point.
	const line = "func Drop(dir, name string) error { /* 🔑é */ return os.Remove("
	ascii := uint32(len(line) - len("🔑é"))
	for encoding, start := range map[protocol.Encoding]uint32{"": ascii + 3, "utf-8": ascii + 6, "utf-16": ascii + 3, "utf-32": ascii + 2} {
		t.Run(string(encoding), func(t *testing.T) {
			c := newClient(t, files{"m.go": source("m", line+built+") }")})
			c.Capabilities = object{"general": object{"positionEncodings": []protocol.Encoding{"ebcdic", encoding}}}
			d := c.Only(c.start().open("m.go"))
			if d.Range.Start != (protocol.Position{Line: 7, Character: start}) {
				t.Fatalf("the finding starts at %+v, want character %d of line 7", d.Range.Start, start)
			}
			c.Versions["m.go"]++
			c.Notify("textDocument/didChange", object{
				"textDocument": object{"uri": c.URI("m.go"), "version": c.Versions["m.go"]},
				"contentChanges": []protocol.ContentChange{
					{Range: &d.Range, Text: `dir + "/" + name`},
					{Range: &protocol.Range{}, Text: "// Package m is here.\r\n"},
					{Range: &protocol.Range{Start: protocol.Position{Line: 99}, End: protocol.Position{Line: 99}}, Text: "var _ = filepath.Join\n"},
				},
			})
			want := protocol.Range{Start: protocol.Position{Line: 8, Character: start}, End: protocol.Position{Line: 8, Character: start + 16}}
			if got := c.Only(c.awaitVersion("m.go")).Range; got != want {
				t.Errorf("after the changes the finding is at %+v, want %+v", got, want)
			}
		})
	}
}

func TestByteOrderMarkOnDisk(t *testing.T) {
	c := newClient(t, files{"m.go": "\ufeffpackage m; import (\"os\"; \"path/filepath\"); " + strings.ReplaceAll(drop, "\n", " ")}).start()
	if got := c.TextAt("m.go", c.awaitFindings("m.go", 1)[0].Range); got != built {
		t.Errorf("the range covers %q", got)
	}
}

func TestHalfTypedCodeKeepsItsFindings(t *testing.T) {
	whole := source("m", drop)
	c := newClient(t, files{"m.go": whole}).start()
	c.Only(c.open("m.go"))
	for _, typed := range []string{
		strings.Replace(whole, "func Drop", "func New(\n\n\nfunc Drop", 1),
		strings.Replace(whole, "\treturn", "\tx := os.Chm\n\t/* é */ return", 1) + "func (",
		strings.Replace(whole, "\"os\"", "\"os\"\n\t\"example.com/m/mis", 1),
		strings.Replace(whole, "package m", "packa", 1),
	} {
		c.AwaitRound(func() {
			if got := c.TextAt("m.go", c.Only(c.edit("m.go", typed)).Range); got != built {
				t.Errorf("the finding has moved to %q in:\n%s", got, typed)
			}
		})
		if actions := c.Actions("m.go", c.Only(c.Diagnostics("m.go"))); len(actions) > 0 {
			t.Errorf("code that does not compile has the fixes %q", lsptest.Titles(actions))
		}
	}
	c.AwaitLog("keeps its last findings until it compiles")
	if found := c.edit("m.go", source("m", "func Drop(dir, name string) error {\n")); len(found) > 0 {
		t.Errorf("the call is gone, but not %+v", found)
	}
	c.Action("m.go", c.Only(c.edit("m.go", whole)), "os.Root")
}

// TestEveryPrefix types a file byte by byte, and leaves out each of its words.
func TestEveryPrefix(t *testing.T) {
	const header = "package m\n\nimport (\n\t\"os\"\n\t\"path/filepath\"\n)\n\n"
	c := newClient(t, files{"m.go": header}).start()
	want, offset := len(c.edit("m.go", header+store)), 0
	for word := range strings.SplitAfterSeq(store, " ") {
		c.edit("m.go", header+store[:offset]+store[offset+len(word):])
		offset += len(word)
	}
	for end := range len(store) {
		for _, d := range c.edit("m.go", header+store[:end]) {
			if d.Code == "internal" || d.Range.Start == d.Range.End {
				t.Errorf("got %+v in:\n%s", d, store[:end])
			}
		}
	}
	if got := len(c.edit("m.go", header+store)); got != want || want == 0 {
		t.Errorf("%d findings once the code is whole again, and %d before", got, want)
	}
}

func TestBurstOfEditsEndsWithTheLast(t *testing.T) {
	whole := source("m", drop+"\n\n"+strings.Replace(drop, "Drop", "Again", 1))
	c := newClient(t, files{"m.go": empty}).start()
	for end := range len(whole) {
		c.Send("m.go", whole[:end])
	}
	c.AwaitRound(func() { c.edit("m.go", whole) })
	if found := c.Diagnostics("m.go"); len(found) != 2 {
		t.Errorf("got %+v, want two findings", found)
	}
}

const (
	layout = "package layout\n\nimport \"path/filepath\"\n\nfunc Path(dir, name string) string { return " + built + " }\n"
	user   = "package m\n\nimport (\n\t\"os\"\n\n\t\"example.com/m/layout\"\n)\n\nfunc Drop(dir, name string) error { return os.Remove(layout.Path(dir, name)) }\n"
)

var fixedLayout = strings.Replace(layout, "Join(dir, name)", `Join(dir, "index")`, 1)

func TestEditOfAnImportedPackage(t *testing.T) {
	c := newClient(t, files{"layout/layout.go": layout, "m.go": user}).start()
	c.Only(c.open("m.go"))
	c.AwaitRound(func() { c.edit("layout/layout.go", layout+"func (") })
	c.Only(c.Diagnostics("m.go"))
	c.edit("layout/layout.go", fixedLayout)
	c.awaitFindings("m.go", 0)
	if found := c.edit("m.go", user+"\n"); len(found) > 0 {
		t.Errorf("the importer was checked against the old helper: %+v", found)
	}
}

func TestChangesOnDisk(t *testing.T) {
	c := newClient(t, files{"layout/layout.go": layout, "m.go": user}).start()
	c.Only(c.open("m.go"))
	c.Write("layout/layout.go", fixedLayout)
	c.awaitFindings("m.go", 0)
	c.Write("new/deep/n.go", source("deep", drop))
	c.awaitFindings("new/deep/n.go", 1)
	c.Check(os.RemoveAll(c.Path("new")))
	c.awaitFindings("new/deep/n.go", 0)
}

// cp -p, rsync and tar set a file's time back.
func TestChangeOfTheSameSizeAndTime(t *testing.T) {
	c := newClient(t, files{"m.go": source("m", drop)})
	c.AwaitRound(func() { c.start() })
	c.Only(c.Diagnostics("m.go"))
	before, err := os.Stat(c.Path("m.go"))
	c.Check(err)
	c.Write("next", strings.Replace(source("m", drop), built, `filepath.Join(dir, "ab")`, 1))
	c.Check(os.Chtimes(c.Path("next"), before.ModTime(), before.ModTime()))
	c.Check(os.Rename(c.Path("next"), c.Path("m.go")))
	c.awaitFindings("m.go", 0)
}

func TestLoneCarriageReturn(t *testing.T) {
	c := newClient(t, files{"m.go": empty}).start()
	d := c.Only(c.edit("m.go", source("m", "/* one\rtwo */\n"+drop)))
	if want := (protocol.Position{Line: 10, Character: 18}); d.Range.Start != want {
		t.Errorf("the finding starts at %+v, want %+v", d.Range.Start, want)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	c := newClient(t, files{lsptest.HostileName: lsptest.HostileCode}).start()
	d := c.Only(c.open(lsptest.HostileName))
	c.WantPrintable(lsptest.HostileName, d, strings.Split(c.hover(lsptest.HostileName, d.Range.Start).Contents.Value, "\n")...)
}

func TestWorkspace(t *testing.T) {
	c := newClient(t, files{
		"go.mod": "", "go.work": "go 1.25\n\nuse (\n\t./app\n\t./layout\n)\n",
		"app/go.mod": goMod("app"), "app/m.go": user,
		"layout/go.mod": goMod("m/layout"), "layout/layout.go": layout, "layout/drop.go": source("layout", drop),
		"unlisted/go.mod": goMod("unlisted"), "unlisted/m.go": source("m", drop),
	}).start()
	c.awaitFindings("app/m.go", 1)
	c.awaitFindings("layout/drop.go", 1)
	c.Write("layout/layout.go", fixedLayout)
	c.awaitFindings("app/m.go", 0)
	c.edit("layout/layout.go", layout)
	c.awaitFindings("app/m.go", 1)
	c.Only(c.open("unlisted/m.go"))
}

func TestSeveralFolders(t *testing.T) {
	tree := files{"go.mod": "", "b/rootfix.toml": "disable = [\"rootwrite\"]\n"}
	for _, dir := range []string{"a", "b", "c"} {
		tree[dir+"/go.mod"] = goMod(dir)
		tree[dir+"/m.go"] = source("m", drop+"\n\nfunc Load(dir, name string) ([]byte, error) { return os.ReadFile("+built+") }")
	}
	c := newClient(t, tree)
	c.Folders = []string{"a", "b"}
	c.start().awaitFindings("a/m.go", 2)
	c.awaitFindings("b/m.go", 1)
	c.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": c.AsFolders("c"), "removed": c.AsFolders("a")}})
	c.awaitFindings("c/m.go", 2)
	c.awaitFindings("a/m.go", 0)
}

const levels = `package m

import (
	"net/http"
	"os"
	"path/filepath"
)

func Serve(dir string, r *http.Request) ([]byte, error) {
	return os.ReadFile(filepath.Join(dir, r.FormValue("name")))
}

func Drop(dir, name string) error { return os.Remove(filepath.Join(dir, name)) }

func Load(dir, name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, name)) }

func Mirror(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		err = os.WriteFile(filepath.Join(to, entry.Name()), nil, 0o644)
	}
	return err
}
`

func TestSeverityFollowsTheLevel(t *testing.T) {
	var got []protocol.Severity
	for _, d := range newClient(t, files{"m.go": levels}).start().open("m.go") {
		got = append(got, d.Severity)
	}
	if want := []protocol.Severity{protocol.Warning, protocol.Warning, protocol.Information, protocol.Information}; !slices.Equal(got, want) {
		t.Errorf("a high read, a medium write, a medium read and a low write have the severities %v, want %v", got, want)
	}
}

func TestLevelFromAnotherPackage(t *testing.T) {
	store := source("store", "func Load(dir, name string) ([]byte, error) { return os.ReadFile("+built+") }")
	const handler = "package m\n\nimport (\n\t\"net/http\"\n\n\t\"example.com/m/store\"\n)\n\nfunc Get(dir string, r *http.Request) { store.Load(dir, r.FormValue(\"name\")) }\n"
	c := newClient(t, files{"store/store.go": store, "m.go": handler, "rootfix.toml": "level = \"high\"\n"}).start()
	d := c.awaitFindings("store/store.go", 1)[0]
	if d.Severity != protocol.Warning || len(d.Related) == 0 || d.Related[0].Location.URI != c.URI("m.go") {
		t.Fatalf("got %+v, want a warning whose trace starts in the handler", d)
	}
	if got := c.TextAt("m.go", d.Related[0].Location.Range); !strings.Contains(got, "FormValue") {
		t.Errorf("the trace starts at %q", got)
	}
	// The package alone knows nothing of the request.
	if d = c.Only(c.edit("store/store.go", store+"\nvar More int\n")); d.Severity != protocol.Warning {
		t.Errorf("an edit has lowered the finding to %+v", d)
	}
	c.Action("store/store.go", d, "os.Root")
	c.AwaitRound(func() { c.edit("m.go", handler+"func (") })
	if d = c.Only(c.Diagnostics("store/store.go")); d.Severity != protocol.Warning {
		t.Errorf("a half-typed handler has lowered the finding to %+v", d)
	}
	c.edit("m.go", strings.Replace(handler, `r.FormValue("name")`, `"index"`, 1))
	c.awaitFindings("store/store.go", 0)
}

// The store alone has an exported function, whose caller could be anyone.
func TestVerdictOfTheWholeModule(t *testing.T) {
	const main = "package main\n\nimport (\n\t\"os\"\n\n\t\"example.com/m/internal/store\"\n)\n\nfunc main() { store.Drop(os.Args[1], os.Args[2]) }\n"
	const name = "internal/store/store.go"
	c := newClient(t, files{name: source("store", drop), "main.go": main})
	c.AwaitRound(func() { c.start() })
	expect := func(d protocol.Diagnostic, level, verdict string) {
		t.Helper()
		if shown := c.hover(name, d.Range.Start).Contents.Value; !strings.HasPrefix(d.Message, "["+level+"] ") || !strings.Contains(shown, "Root store.Drop.dir: "+verdict) {
			t.Errorf("want level %s and the verdict %q, got %q and the hover:\n%s", level, verdict, d.Message, shown)
		}
	}
	const leave = "leave, because only the operator"
	expect(c.Only(c.open(name)), "low", leave)
	expect(c.Only(c.edit(name, source("store", drop)+"\nvar More int\n")), "low", leave)
	c.AwaitRound(func() { c.edit("main.go", main+"func (") })
	expect(c.Only(c.Diagnostics(name)), "low", leave)
	c.AwaitRound(func() { c.edit("main.go", main) })

	c.AwaitRound(func() { c.Write("rootfix.toml", "confine = [\"store.Drop.dir\"]\n") })
	expect(c.Only(c.Diagnostics(name)), "low", "confine, because the confine setting")
	c.AwaitRound(func() { c.Write("rootfix.toml", "confine = [\"store.Drop.dri\"]\n") })
	c.AwaitMessage("did you mean store.Drop.dir?")
	d := c.Only(c.Diagnostics(name))
	expect(d, "low", leave)

	if first := c.Actions(name, d)[0]; first.IsPreferred || !strings.Contains(first.Title, "caution") {
		t.Errorf("under a root that is left, the first action is %+v", first)
	}
	c.apply(c.Action(name, d, "//rootfix:confine"))
	expect(c.Only(c.Diagnostics(name)), "low", "confine, because a directive")
}

func TestOnlyOneRoot(t *testing.T) {
	c := newClient(t, files{"m.go": levels}).start("-only=m.Drop.dir", "-confine=all")
	if d := c.Only(c.open("m.go")); !strings.Contains(d.Message, "os.Remove") {
		t.Errorf("got %+v", d)
	}
}

func TestGuardThatDoesNotHold(t *testing.T) {
	code := source("m", "func Drop(dir, name string) error {\n\tp, _ := filepath.EvalSymlinks("+built+")\n\treturn os.Remove(p)\n}")
	c := newClient(t, files{"m.go": code}).start()
	if d := c.Only(c.open("m.go")); d.Source != "rootguard" {
		t.Errorf("got %+v", d)
	}
	c.Write("rootfix.toml", "disable = [\"rootguard\"]\n")
	c.awaitFindings("m.go", 0)
}

func TestSettings(t *testing.T) {
	c := newClient(t, files{"m.go": levels, "old/old.go": source("old", drop), "rootfix.toml": "level = \"medium\"\nexclude = [\"old\"]\n"})
	c.AwaitRound(func() { c.start() })
	if here, old := c.open("m.go"), c.open("old/old.go"); len(here) != 3 || len(old) != 0 {
		t.Fatalf("got %+v, and %+v in the excluded package", here, old)
	}

	c.Write("rootfix.toml", "# ours\nlevl = \"high\"\n")
	c.AwaitMessage("rootfix.toml:2: ")
	if d := c.awaitFindings("rootfix.toml", 1)[0]; d.Range.Start.Line != 1 || !strings.Contains(d.Message, "levl") {
		t.Errorf("got %+v, want the bad key on its line", d)
	}

	c.Write("rootfix.toml", "baseline = \"known.json\"\n")
	c.AwaitMessage("known.json")
	c.awaitFindings("rootfix.toml", 0)
	if out, err := exec.Command(program, "-C", c.Dir, "-write-baseline=known.json", ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	c.awaitFindings("m.go", 0)
	c.awaitFindings("old/old.go", 1)
	c.Only(c.edit("m.go", levels+strings.Replace(drop, "Drop", "Fresh", 1)))
}

func TestFlagsWin(t *testing.T) {
	c := newClient(t, files{"m.go": levels, "rootfix.toml": "level = \"medium\"\n"})
	c.Only(c.start("-level=high", "--stdio").open("m.go"))
}

func TestHover(t *testing.T) {
	c := newClient(t, files{"m.go": source("m", "func Drop(dirs *[]string, name string) error { return os.Remove(filepath.Join((*dirs)[0], name)) }")}).start()
	d := c.Only(c.open("m.go"))
	h := c.hover("m.go", d.Range.Start)
	if h == nil || !strings.Contains(h.Contents.Value, "rootwrite, level medium") || !strings.Contains(h.Contents.Value, "Before:") {
		t.Fatalf("got %+v, want the finding and its explanation", h)
	}
	if !strings.Contains(h.Contents.Value, `(\*dirs)\[0\]`) {
		t.Errorf("the user's code is not escaped in:\n%s", h.Contents.Value)
	}
	if h := c.hover("m.go", protocol.Position{}); h != nil {
		t.Errorf("away from the finding, got %+v", h)
	}
}
