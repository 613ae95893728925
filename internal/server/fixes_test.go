package server_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/server/protocol"
	"github.com/rootfix/rootfix/internal/testtools/lsptest"
)

// store has no error to return from Drop, so its fix needs helpers.
const store = `type Store struct{ dir string }

func (s *Store) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Store) Write(name string) error { return os.WriteFile(s.path(name), nil, 0o644) }

func (s *Store) Drop(name string) bool { return os.Remove(s.path(name)) == nil }`

var onlyLiterals = object{"codeAction": object{"codeActionLiteralSupport": literals}}

func TestEachFix(t *testing.T) {
	for name, tt := range map[string]struct {
		text         string
		capabilities object
	}{
		"resolve":      {source("m", drop), capable},
		"command":      {source("m", drop), object{"workspace": object{"applyEdit": true}, "textDocument": onlyLiterals}},
		"ready edits":  {source("m", drop), object{"textDocument": onlyLiterals}},
		"CRLF and BOM": {"\ufeff" + strings.ReplaceAll(source("m", drop), "\n", "\r\n"), capable},
	} {
		t.Run(name, func(t *testing.T) {
			// The disk differs from the buffer, so a fix or a check that reads the disk goes wrong.
			c := newClient(t, files{"m.go": empty, "other.go": "package m\n\nvar _ = Drop\n"})
			c.Capabilities = tt.capabilities
			actions := c.start().Actions("m.go", c.Only(c.edit("m.go", tt.text)))
			if tt.capabilities["workspace"] == nil && slices.ContainsFunc(actions, func(a protocol.CodeAction) bool { return a.Edit == nil }) {
				t.Errorf("an editor that can neither resolve nor apply an edit gets %+v", actions)
			}
			if len(actions) < 3 || !actions[0].IsPreferred || slices.ContainsFunc(actions[1:], func(a protocol.CodeAction) bool { return a.IsPreferred }) {
				t.Fatalf("want three actions or more, and only the first preferred; got %+v", actions)
			}
			for title, leaves := range map[string]string{"os.Root": "os.OpenRoot", "symlinks": "filepath.EvalSymlinks(", "Ignore": "//rootfix:ignore "} {
				changed := c.apply(c.Action("m.go", c.Only(c.edit("m.go", tt.text)), title))
				var all string
				for _, name := range changed {
					all += c.Buffers[name]
				}
				if !strings.Contains(all, leaves) {
					t.Errorf("%s: want %s in:\n%s", title, leaves, all)
				}
				if left := c.Diagnostics("m.go"); slices.ContainsFunc(left, func(d protocol.Diagnostic) bool { return d.Code != "directive" }) {
					t.Errorf("%s leaves %+v", title, left)
				}
				if fixed := c.Buffers["m.go"]; strings.Contains(tt.text, "\r\n") && strings.Count(fixed, "\n") != strings.Count(fixed, "\r\n") {
					t.Errorf("%s mixes line endings: %q", title, fixed)
				}
				c.SaveAndVet()
			}
		})
	}
}

func TestFixByCommandOption(t *testing.T) {
	c := newClient(t, files{"m.go": source("m", drop)})
	c.Settings = object{"fixByCommand": true}
	if action := c.start().Action("m.go", c.Only(c.open("m.go")), "os.Root"); action.Command == nil {
		t.Errorf("got %+v, want a command", action)
	}
}

func TestEditorThatTakesOnlyCommands(t *testing.T) {
	for name, applies := range map[string]bool{"applies edits": true, "does not": false} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, files{"m.go": source("m", drop)})
			c.Capabilities = object{"workspace": object{"applyEdit": applies}}
			var commands []protocol.Command
			c.start().Call("textDocument/codeAction", object{"textDocument": object{"uri": c.URI("m.go")}, "range": c.Only(c.open("m.go")).Range}, &commands)
			if (len(commands) > 0) != applies {
				t.Fatalf("got %+v", commands)
			}
			if applies {
				c.apply(protocol.CodeAction{Command: &commands[0]})
				c.awaitFindings("m.go", 0)
			} else if err := c.Request("workspace/executeCommand", fixModule(c), nil); err == nil || !strings.Contains(err.Error(), "applyEdit") {
				t.Errorf("the command gives %v", err)
			}
		})
	}
}

func fixModule(c client) object {
	return object{"command": "rootfix.fix", "arguments": []object{{"scope": "module", "uri": c.URI("m.go")}}}
}

// stores is a module with enough packages to share their helpers.
var stores = files{"m.go": source("m", store), "a/a.go": source("a", store), "b/b.go": source("b", store)}

func (c client) goFiles() []string {
	var names []string
	c.Check(filepath.WalkDir(c.Dir, func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".go" {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// The user takes an action, and then quits without saving.
func TestAbandonedFixLeavesTheModuleWhole(t *testing.T) {
	c := newClient(t, stores)
	c.AwaitRound(func() { c.start() })
	d := c.open("m.go")[0]
	for _, title := range []string{"os.Root", "in this file", "in this module"} {
		_, err := c.EditOf(c.Action("m.go", d, title))
		c.Check(err)
		c.SaveAndVet()
		if made := len(c.goFiles()) > len(stores); made != (title == "in this module") {
			t.Errorf("after %q the module has %q", title, c.goFiles())
		}
	}
}

func TestRefusedFixLeavesNoFile(t *testing.T) {
	c := newClient(t, stores).start()
	c.With(func(h *lsptest.Heard) { h.Refuses = true })
	if err := c.Request("workspace/executeCommand", fixModule(c), nil); err == nil || !strings.Contains(err.Error(), "did not apply") {
		t.Errorf("the command gives %v", err)
	}
	if names := c.goFiles(); len(names) != len(stores) {
		t.Errorf("the module has %q", names)
	}
}

func TestFixingTheModuleWritesWhatTheCommandDoes(t *testing.T) {
	c := newClient(t, stores)
	byCommand := t.TempDir()
	c.Check(os.CopyFS(byCommand, os.DirFS(c.Dir)))
	if out, err := exec.Command(program, "-C", byCommand, "-fix", "./...").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	c.AwaitRound(func() { c.start() })
	changed := c.apply(c.Action("m.go", c.open("m.go")[0], "in this module"))
	if len(changed) != len(stores)+1 {
		t.Errorf("want one file of helpers, got %q", changed)
	}
	for _, name := range changed {
		if want, err := os.ReadFile(filepath.Join(byCommand, name)); c.Buffers[name] != string(want) {
			t.Errorf("%s is:\n%s\nand from the command (%v):\n%s", name, c.Buffers[name], err, want)
		}
	}
}

func TestFixAll(t *testing.T) {
	tree := files{
		"a.go":         source("m", drop+"\n\n"+strings.Replace(drop, "Drop", "Again", 1)),
		"b.go":         "\ufeff" + strings.ReplaceAll(source("m", store), "\n", "\r\n"),
		"sub/sub.go":   source("sub", store),
		"old/old.go":   source("old", drop),
		"rootfix.toml": "exclude = [\"old\"]\n",
	}
	for scope, fixed := range map[string][]string{"file": {"a.go"}, "package": {"a.go", "b.go"}, "module": {"a.go", "b.go", "sub/sub.go"}} {
		t.Run(scope, func(t *testing.T) {
			c := newClient(t, tree)
			c.AwaitRound(func() { c.start() })
			d := c.open("a.go")[0]
			if onSave := c.Actions("a.go", d, "source.fixAll", "source"); len(onSave) > 0 {
				t.Errorf("saving would apply %q", lsptest.Titles(onSave))
			}
			changed := c.apply(c.Action("a.go", d, "in this "+scope))
			for _, name := range []string{"a.go", "b.go", "sub/sub.go", "old/old.go"} {
				wanted := slices.Contains(fixed, name)
				if slices.Contains(changed, name) != wanted || wanted && len(c.Diagnostics(name)) > 0 {
					t.Errorf("%s: changed %q, and left %+v", name, changed, c.Diagnostics(name))
				}
			}
			c.SaveAndVet()
		})
	}
}

var declared = regexp.MustCompile(`(?m)^func (\w+)\(`)

func TestFixNeverClashesWithAnUnsavedTest(t *testing.T) {
	c := newClient(t, files{"m.go": source("m", drop)}).start()
	action := c.Action("m.go", c.Only(c.open("m.go")), "symlinks")
	edit, err := c.EditOf(action)
	c.Check(err)
	// Find a name that the fix declares, and let a test that was never saved take it.
	var name string
	for _, change := range edit.DocumentChanges {
		for _, e := range change.Edits {
			if m := declared.FindStringSubmatch(e.NewText); m != nil {
				name = m[1]
			}
		}
	}
	if name == "" {
		t.Fatalf("the fix declares no function: %+v", edit)
	}
	c.Send("m_test.go", "package m\n\nfunc "+name+"() {}\n")
	if edit, err := c.EditOf(action); err != nil {
		c.AwaitMessage("would not compile")
	} else if edit != nil {
		c.apply(action) // it has found another name
		c.SaveAndVet()
	}
}

func TestFixAllTellsOfABrokenPackage(t *testing.T) {
	c := newClient(t, files{"a.go": source("m", drop), "sub/sub.go": source("sub", drop)})
	c.AwaitRound(func() { c.start() })
	c.edit("sub/sub.go", source("sub", drop+"\nfunc ("))
	if changed := c.apply(c.Action("a.go", c.Only(c.open("a.go")), "in this module")); !slices.Equal(changed, []string{"a.go"}) {
		t.Errorf("changed %q", changed)
	}
	c.AwaitMessage("example.com/m/sub is not fixed")
}

func TestOutdatedFixIsRefused(t *testing.T) {
	c := newClient(t, files{"m.go": source("m", drop)}).start()
	action := c.Action("m.go", c.Only(c.open("m.go")), "os.Root")
	c.edit("m.go", source("m", "// Drop drops.\n"+drop))
	if edit, err := c.EditOf(action); err == nil {
		t.Errorf("got %+v for older text", edit)
	}
	c.AwaitMessage("has changed since")
}

func TestStaleDirective(t *testing.T) {
	const clean = "package m\r\n\r\nfunc F() {\r\n\tprintln()\r\n}\r\n"
	c := newClient(t, files{"m.go": clean}).start()
	for _, tt := range []struct{ old, new string }{
		{"\tprintln()", "\t//rootfix:ignore it was safe\r\n\tprintln()"},
		{"println()", "println() //rootfix:ignore it was safe"},
	} {
		d := c.Only(c.edit("m.go", strings.Replace(clean, tt.old, tt.new, 1)))
		if got := c.TextAt("m.go", d.Range); d.Code != "stale" || got != "//rootfix:ignore it was safe" {
			t.Errorf("got %+v on %q", d, got)
		}
		if c.apply(c.Action("m.go", d, "Remove")); c.Buffers["m.go"] != clean {
			t.Errorf("the removal leaves %q", c.Buffers["m.go"])
		}
	}
	d := c.Only(c.edit("m.go", strings.Replace(clean, "println()", "println() //nolint:errcheck,rootfix", 1)))
	if actions := c.Actions("m.go", d); len(actions) > 0 {
		t.Errorf("a directive that serves another linter has the actions %q", lsptest.Titles(actions))
	}
}
