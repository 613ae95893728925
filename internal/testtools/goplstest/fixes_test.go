package goplstest

import (
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/server/protocol"
)

// These start the titles.
const (
	rootFix    = "Open the root with os.Root"
	resolveFix = "Resolve symlinks and check the path (can be raced)"
	nameFix    = "Reject a name that is not local"
	linksFix   = "Record that links under m.Store.BaseDir are meant"
	treeFix    = "Record that a stranger supplies the files"
	entryFix   = "Reject an entry name that is not local"
	ignoreFix  = "Ignore this finding with //rootfix:ignore"
)

const archive = `package m

import "archive/zip"

func Add(w *zip.Writer, prefix, name string) error {
	_, err := w.Create(prefix + "/" + name)
	return err
}
`

func TestEachQuickFixWorksAlone(t *testing.T) {
	tags := build.Default.ReleaseTags
	newest := strings.TrimPrefix(tags[len(tags)-1], "go")
	leaves := map[string]string{rootFix: "os.OpenRoot", resolveFix: "filepath.EvalSymlinks(", nameFix: "filepath.IsLocal(", entryFix: "filepath.IsLocal(",
		linksFix: "//rootfix:owners-links", treeFix: "//rootfix:strangers-tree", ignoreFix: "//rootfix:ignore "}
	for _, tt := range []struct {
		name, goVersion, source string
		want                    []string
	}{
		{"write", newest, store, []string{rootFix, resolveFix, nameFix, linksFix, treeFix, ignoreFix}},
		{"CRLF", "1.25", strings.ReplaceAll(store, "\n", "\r\n"), []string{rootFix, resolveFix, nameFix, linksFix, treeFix, ignoreFix}},
		{"before os.Root", "1.23", store, []string{resolveFix, nameFix, linksFix, treeFix, ignoreFix}},
		{"archive entry", "1.25", archive, []string{entryFix, ignoreFix}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			// The disk differs from the buffer, so a fix that reads the disk goes wrong.
			dir := newModule(t, map[string]string{"go.mod": "module example.com/m\n\ngo " + tt.goVersion + "\n", "m.go": "package m\n"})
			c := connect(t, dir, nil)
			c.edit("m.go", tt.source)
			if titles := c.titles("m.go", c.onlyFinding("m.go")); !slices.EqualFunc(titles, tt.want, strings.HasPrefix) {
				t.Fatalf("quick-fixes are %q, want %q", titles, tt.want)
			}
			for _, title := range tt.want {
				c.edit("m.go", tt.source)
				c.fix("m.go", c.onlyFinding("m.go"), title)
				fixed := c.Buffers["m.go"]
				// A link still gets out after these. The ignore directive's placeholder is no reason, so it is reported in turn.
				stays := title == nameFix || title == linksFix || title == treeFix
				left := c.findings("m.go")
				if (len(c.pathFindings("m.go")) > 0) != stays || (len(left) > 0) != (stays || title == ignoreFix) || !strings.Contains(fixed, leaves[title]) {
					t.Errorf("%s: want %s, got %+v in:\n%s", title, leaves[title], left, fixed)
				}
				if strings.Contains(tt.source, "\r\n") && strings.Count(fixed, "\n") != strings.Count(fixed, "\r\n") {
					t.Errorf("%s mixes line endings: %q", title, fixed)
				}
				c.saveAndCompile()
			}
		})
	}
}

func TestFixingOneFindingAfterAnother(t *testing.T) {
	const more = `package m

import (
	"os"
	"path/filepath"
)

func Move(srcDir, dstDir, name string) error {
	data, err := os.ReadFile(filepath.Join(srcDir, name))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dstDir, name), data, 0o644)
}

func Drop(dir string, names []string) {
	for _, name := range names {
		_ = os.Remove(filepath.Join(dir, name))
	}
}
`
	files := map[string]string{"store.go": store, "more.go": more}
	for _, title := range []string{rootFix, resolveFix, ignoreFix} {
		t.Run(title, func(t *testing.T) {
			c := connect(t, newModule(t, files), nil)
			for _, name := range []string{"store.go", "more.go"} {
				c.edit(name, c.Text(name))
				found := c.pathFindings(name)
				if want := strings.Count(files[name], "filepath.Join"); len(found) != want {
					t.Fatalf("%s: got %+v, want %d findings", name, found, want)
				}
				for len(found) > 0 {
					c.fix(name, found[0], title)
					c.saveAndCompile()
					before := len(found)
					if found = c.pathFindings(name); len(found) >= before {
						t.Fatalf("the fix removed no finding:\n%s", c.Buffers[name])
					}
				}
			}
		})
	}
}

func TestTheVerdictsFixComesFirst(t *testing.T) {
	meant := strings.Replace(store, "struct{ BaseDir string }", "struct {\n\t//rootfix:owners-links\n\tBaseDir string\n}", 1)
	c := connect(t, newModule(t, map[string]string{"store.go": meant}), nil)
	c.open("store.go")
	titles := c.titles("store.go", c.onlyFinding("store.go"))
	if want := []string{nameFix, rootFix, resolveFix, ignoreFix}; !slices.EqualFunc(titles, want, strings.HasPrefix) || !strings.Contains(titles[1], "caution") {
		t.Errorf("quick-fixes are %q, want %q, and a caution on confining", titles, want)
	}
}

func TestSavingFixesNothing(t *testing.T) {
	c := connect(t, newModule(t, map[string]string{"store.go": store}), nil)
	c.edit("store.go", store)
	if actions := c.Actions("store.go", c.onlyFinding("store.go"), fixAll); len(actions) > 0 {
		t.Errorf("source.fixAll offers %+v", actions)
	}
}

func TestFixTheFileOrThePackage(t *testing.T) {
	for scope, other := range map[string]string{"in this file": "package m\n", "in this package": store} {
		t.Run(scope, func(t *testing.T) {
			c := connect(t, newModule(t, map[string]string{"m.go": levels, "store.go": other}), nil)
			c.open("store.go")
			c.open("m.go")
			if onSave := c.Actions("m.go", c.findings("m.go")[0], fixAll); len(onSave) > 0 {
				t.Errorf("source.fixAll offers %+v", onSave)
			}
			c.fix("m.go", c.findings("m.go")[0], scope)
			c.saveAndCompile()
			// Load only reads, so its root gets names only, and its links stay open.
			if left := c.Only(append(c.findings("m.go"), c.findings("store.go")...)); !strings.Contains(left.Message, "os.ReadFile can escape dir through a symlink in name") {
				t.Errorf("the action leaves %+v", left)
			}
		})
	}
}

func TestFixingAFileFixesNoOther(t *testing.T) {
	c := connect(t, newModule(t, map[string]string{"m.go": levels, "store.go": store}), nil)
	c.open("m.go")
	for _, action := range c.Actions("m.go", c.findings("m.go")[0], protocol.QuickFix) {
		if strings.Contains(action.Title, "in this file") && len(action.Edit.DocumentChanges) > 1 {
			t.Errorf("%q edits store.go too", action.Title)
		}
	}
}

func TestStaleDirective(t *testing.T) {
	const clean = "package m\r\n\r\nfunc F() {\r\n\tprintln()\r\n}\r\n"
	c := connect(t, newModule(t, map[string]string{"m.go": clean}), nil)
	c.edit("m.go", strings.Replace(clean, "\tprintln", "\t//rootfix:ignore it was safe\r\n\tprintln", 1))
	d := c.onlyFinding("m.go")
	if got := c.TextAt("m.go", d.Range); d.Severity != protocol.Information || got != "//rootfix:ignore it was safe" {
		t.Errorf("got %+v on %q", d, got)
	}
	if c.fix("m.go", d, "Remove"); c.Buffers["m.go"] != clean {
		t.Errorf("the removal leaves %q", c.Buffers["m.go"])
	}
}

func TestDirectives(t *testing.T) {
	c := connect(t, newModule(t, map[string]string{"store.go": store}), nil)
	for _, tt := range []struct{ before, directive string }{
		{"\n}", " //rootfix:ignore keys are digests"},
		{"\n}", " //nolint:rootfix"},
		{"\t/* 🔑", "\t//rootfix:ignore keys are digests\n"},
		{"func (s", "// Save stores data.\n//\n//rootfix:ignore keys are digests\n"},
	} {
		c.edit("store.go", store)
		c.onlyFinding("store.go")
		c.edit("store.go", strings.Replace(store, tt.before, tt.directive+tt.before, 1))
		if got := c.Diagnostics("store.go"); len(got) > 0 {
			t.Errorf("got %+v in:\n%s", got, c.Buffers["store.go"])
		}
	}
	c.edit("store.go", strings.Replace(store, "\n}", " //rootfix:ignore\n}", 1))
	if found := c.findings("store.go"); !slices.ContainsFunc(found, func(d protocol.Diagnostic) bool { return d.Code == "directive" }) {
		t.Errorf("a directive with no reason gives %+v", found)
	}
}

const layered = `package m

import (
	"os"
	"path/filepath"
)

type S struct{ Dir string }

func (s *S) fileOf(user, key string) string { return filepath.Join(s.Dir, user, key) }

func (s *S) Load(user, key string) ([]byte, error) { return os.ReadFile(s.fileOf(user, key)) }

func (s *S) Drop(user, key string) error { return os.Remove(s.fileOf(user, key)) }
`

// gopls's own analyzer unusedfunc would report a helper that nothing calls.
func TestFixLeavesNothingUnused(t *testing.T) {
	c := connect(t, newModule(t, map[string]string{"s.go": layered}), nil)
	for _, title := range []string{rootFix, resolveFix} {
		for i := range 2 {
			c.edit("s.go", layered)
			c.fix("s.go", c.findings("s.go")[i], title)
			if all := c.Diagnostics("s.go"); len(all) != len(c.findings("s.go")) {
				t.Errorf("%s leaves %+v in:\n%s", title, all, c.Buffers["s.go"])
			}
		}
	}
}

func TestFixWritesThroughNoLink(t *testing.T) {
	const linked = "package m\n\nimport \"os\"\n\nfunc (s *S) Lock(key string) error { return os.Chmod(s.fileOf(\"u\", key), 0) }\n"
	c := connect(t, newModule(t, map[string]string{"s.go": layered}), nil)
	// The second is where helpers would go.
	for name, text := range map[string]string{"a.go": linked, "rooted.go": "package m\n"} {
		outside := filepath.Join(t.TempDir(), name)
		c.Check(os.WriteFile(outside, []byte(text), 0o644))
		c.Check(os.Symlink(outside, c.Path(name)))
	}
	c.edit("a.go", linked)
	c.onlyFinding("a.go")
	c.open("s.go")
	c.Action("s.go", c.findings("s.go")[0], rootFix, protocol.QuickFix)
	// The linked file's finding may still get a directive on its root, which s.go declares.
	for _, file := range []string{"s.go", "a.go"} {
		for _, d := range c.findings(file) {
			for _, action := range c.Actions(file, d, protocol.QuickFix) {
				for _, change := range action.Edit.DocumentChanges {
					if name := c.Name(change.TextDocument.URI); name != "s.go" {
						t.Errorf("%q edits %s", action.Title, name)
					}
				}
			}
		}
	}
}
