package server_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/server/protocol"
	"github.com/rootfix/rootfix/internal/testtools/lsptest"
)

// program is the rootfix command.
var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "rootfix-lsp")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "rootfix.exe") // Windows needs the suffix, and other systems ignore it
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "../../cmd/rootfix").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building rootfix: %v\n%s", err, out))
	}
	m.Run()
}

type (
	object = lsptest.Object
	files  = lsptest.Files
)

var literals = object{"codeActionKind": object{"valueSet": []string{protocol.QuickFix}}}

// capable is an editor that can do all that the server can use.
var capable = object{
	"workspace": object{"applyEdit": true, "workspaceEdit": object{"documentChanges": true, "resourceOperations": []string{"create"}}},
	"textDocument": object{
		"hover":      object{"contentFormat": []string{"markdown"}},
		"codeAction": object{"codeActionLiteralSupport": literals, "dataSupport": true, "resolveSupport": object{"properties": []string{"edit"}}},
	},
}

// A client is an editor for rootfix lsp.
type client struct{ *lsptest.Client }

// newClient writes a tree, whose go.mod is left out if it is given as "".
func newClient(t *testing.T, tree files) client {
	t.Helper()
	if testing.Short() {
		t.Skip("it waits for a server")
	}
	t.Parallel()
	c := client{lsptest.New(t, filepath.Join(t.TempDir(), "a b é"))} // the name needs escaping in a URI
	c.Capabilities = capable
	c.Check(os.Mkdir(c.Dir, 0o755))
	all := files{"go.mod": goMod("m")}
	maps.Copy(all, tree)
	for name, text := range all {
		if text != "" {
			c.Write(name, text)
		}
	}
	return c
}

func goMod(name string) string { return "module example.com/" + name + "\n\ngo 1.25\n" }

func (c client) start(flags ...string) client {
	c.T.Helper()
	c.Start(program, append([]string{"lsp"}, flags...)...)
	return c
}

func (c client) awaitFindings(name string, count int) []protocol.Diagnostic {
	c.T.Helper()
	c.Await(fmt.Sprintf("%d findings in %s", count, name), func(h *lsptest.Heard) bool { return len(h.Published[name].Diagnostics) == count })
	return c.Diagnostics(name)
}

// edit sets a buffer's text, and returns the diagnostics for that version.
func (c client) edit(name, text string) []protocol.Diagnostic {
	c.T.Helper()
	c.Send(name, text)
	return c.awaitVersion(name)
}

func (c client) awaitVersion(name string) []protocol.Diagnostic {
	c.T.Helper()
	c.Await("the diagnostics of "+name, func(h *lsptest.Heard) bool {
		version := h.Published[name].Version
		return version != nil && *version == c.Versions[name]
	})
	return c.Diagnostics(name)
}

func (c client) open(name string) []protocol.Diagnostic {
	c.T.Helper()
	return c.edit(name, c.Text(name))
}

// apply makes an action's edits in the buffers, and returns the files that it changed.
func (c client) apply(action protocol.CodeAction) []string {
	c.T.Helper()
	edit, err := c.EditOf(action)
	c.Check(err)
	for _, d := range edit.DocumentChanges {
		name, version := c.Name(d.TextDocument.URI), d.TextDocument.Version
		if _, open := c.Buffers[name]; open != (version != nil) || open && *version != c.Versions[name] {
			c.T.Errorf("the edit of %s is not for its version", name)
		}
	}
	texts := c.Edited(edit)
	names := slices.Sorted(maps.Keys(texts))
	send := func() {
		for _, name := range names {
			c.Send(name, texts[name])
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return !strings.HasSuffix(name, "_test.go") }) {
		c.AwaitRound(send)
	} else {
		send() // a test file starts no scan
	}
	return names
}

func (c client) hover(name string, p protocol.Position) (h *protocol.Hover) {
	c.T.Helper()
	c.Call("textDocument/hover", object{"textDocument": object{"uri": c.URI(name)}, "position": p}, &h)
	return h
}
