package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/rootfix/rootfix/internal/server/protocol"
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

// hangLimit turns a server that never answers into a failure. It is no speed target.
const hangLimit = 3 * time.Minute

type (
	object = map[string]any
	files  = map[string]string
)

// capable is an editor that can do all that the server can use.
var capable = object{
	"workspace": object{"applyEdit": true, "workspaceEdit": object{"documentChanges": true, "resourceOperations": []string{"create"}}},
	"textDocument": object{
		"hover":      object{"contentFormat": []string{"markdown"}},
		"codeAction": object{"dataSupport": true, "resolveSupport": object{"properties": []string{"edit"}}},
	},
}

// A client is an editor connected to a server process over stdio.
type client struct {
	t   *testing.T
	dir string

	// These may be changed before start.
	flags, env, folders   []string
	capabilities, options object

	conn     *jsonrpc2.Conn
	encoding protocol.Encoding
	buffers  files
	versions map[string]int32

	mu        sync.Mutex
	published map[string]protocol.PublishParams // by relative name
	messages  []string                          // shown, and not yet expected
	logged    []string
	scans     int
	applied   *protocol.WorkspaceEdit
}

// newClient writes a tree, whose go.mod is left out if it is given as "".
func newClient(t *testing.T, tree files) *client {
	t.Helper()
	t.Parallel()
	// The name needs escaping in a URI.
	c := &client{
		t: t, dir: filepath.Join(t.TempDir(), "a b é"), folders: []string{"."}, capabilities: capable,
		buffers: files{}, versions: map[string]int32{}, published: map[string]protocol.PublishParams{},
	}
	all := files{"go.mod": goMod("m")}
	maps.Copy(all, tree)
	for name, text := range all {
		if text != "" {
			c.write(name, text)
		}
	}
	return c
}

func goMod(name string) string { return "module example.com/" + name + "\n\ngo 1.25\n" }

func (c *client) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) path(name string) string      { return filepath.Join(c.dir, name) }
func (c *client) uri(name string) protocol.URI { return protocol.FileURI(c.path(name)) }

func (c *client) name(uri protocol.URI) string {
	path, _ := uri.File()
	name, _ := filepath.Rel(c.dir, path)
	return filepath.ToSlash(name)
}

func (c *client) write(name, text string) {
	c.t.Helper()
	c.check(os.MkdirAll(filepath.Dir(c.path(name)), 0o755))
	c.check(os.WriteFile(c.path(name), []byte(text), 0o644))
}

func (c *client) start() *client {
	c.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, append([]string{"lsp"}, c.flags...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = c.dir, append(os.Environ(), c.env...), &stderr
	in, err := cmd.StdinPipe()
	c.check(err)
	out, err := cmd.StdoutPipe()
	c.check(err)
	c.check(cmd.Start())
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{out, in}
	c.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{}), jsonrpc2.HandlerWithError(c.handle))
	c.t.Cleanup(func() {
		defer time.AfterFunc(hangLimit, func() { cmd.Process.Kill() }).Stop()
		if err := c.request("shutdown", nil, nil); err != nil {
			c.t.Errorf("shutdown: %v", err)
		}
		c.conn.Notify(context.Background(), "exit", nil) // a failure shows in the exit status
		<-c.conn.DisconnectNotify()
		if err := cmd.Wait(); err != nil || stderr.Len() > 0 || len(c.messages) > 0 {
			c.t.Errorf("the server ended with %v, showed %q and printed:\n%s", err, c.messages, &stderr)
		}
	})

	var result struct {
		Capabilities struct{ PositionEncoding protocol.Encoding }
	}
	c.check(c.request("initialize", object{"workspaceFolders": c.asFolders(c.folders...), "capabilities": c.capabilities, "initializationOptions": c.options, "trace": "messages"}, &result))
	c.encoding = result.Capabilities.PositionEncoding
	c.notify("initialized", object{})
	return c
}

func (c *client) asFolders(names ...string) []protocol.Folder {
	folders := []protocol.Folder{}
	for _, name := range names {
		folders = append(folders, protocol.Folder{URI: c.uri(name)})
	}
	return folders
}

func (c *client) handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) (any, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var p struct {
		protocol.PublishParams
		Message string
		Edit    *protocol.WorkspaceEdit
	}
	if err := json.Unmarshal(*req.Params, &p); err != nil {
		p.Message, req.Method = err.Error(), "window/showMessage"
	}
	switch req.Method {
	case "textDocument/publishDiagnostics":
		c.published[c.name(p.URI)] = p.PublishParams
	case "window/showMessage":
		c.messages = append(c.messages, p.Message)
	case "window/logMessage":
		c.logged = append(c.logged, p.Message)
	case "$/logTrace":
		if strings.HasPrefix(p.Message, "scanned") {
			c.scans++
		}
	case "workspace/applyEdit":
		c.applied = p.Edit
		return protocol.ApplyEditResult{Applied: true}, nil
	}
	return nil, nil
}

func (c *client) request(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	defer cancel()
	return c.conn.Call(ctx, method, params, result)
}

func (c *client) notify(method string, params any) {
	c.t.Helper()
	c.check(c.conn.Notify(context.Background(), method, params))
}

// await calls done, under the lock, until it is true.
func (c *client) await(what string, done func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(hangLimit); ; time.Sleep(2 * time.Millisecond) {
		c.mu.Lock()
		ok, state := done(), ""
		if !ok && time.Now().After(deadline) {
			state = fmt.Sprintf("published %+v\nshown %q\nlogged %q", c.published, c.messages, c.logged)
		}
		c.mu.Unlock()
		if ok {
			return
		} else if state != "" {
			c.t.Fatalf("gave up waiting for %s\n%s", what, state)
		}
	}
}

// awaitScan runs change, and waits for the scan of a module that follows.
func (c *client) awaitScan(change func()) {
	c.t.Helper()
	c.mu.Lock()
	before := c.scans
	c.mu.Unlock()
	change()
	c.await("a scan", func() bool { return c.scans > before })
}

func (c *client) awaitFindings(name string, count int) []protocol.Diagnostic {
	c.t.Helper()
	c.await(fmt.Sprintf("%d findings in %s", count, name), func() bool { return len(c.published[name].Diagnostics) == count })
	return c.findings(name)
}

func (c *client) awaitMessage(part string) {
	c.t.Helper()
	c.await(fmt.Sprintf("the message %q", part), func() bool {
		before := len(c.messages)
		c.messages = slices.DeleteFunc(c.messages, func(m string) bool { return strings.Contains(m, part) })
		return len(c.messages) < before
	})
}

func (c *client) awaitLog(part string) {
	c.t.Helper()
	c.await(fmt.Sprintf("the log line %q", part), func() bool { return strings.Contains(strings.Join(c.logged, "\n"), part) })
}

func (c *client) findings(name string) []protocol.Diagnostic {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.published[name].Diagnostics
}

// send sets a buffer's text without saving it.
func (c *client) send(name, text string) {
	c.t.Helper()
	c.versions[name]++
	doc := object{"uri": c.uri(name), "version": c.versions[name]}
	if _, open := c.buffers[name]; open {
		c.notify("textDocument/didChange", object{"textDocument": doc, "contentChanges": []object{{"text": text}}})
	} else {
		doc["languageId"], doc["text"] = "go", text
		c.notify("textDocument/didOpen", object{"textDocument": doc})
	}
	c.buffers[name] = text
}

// edit is send, and returns the diagnostics for that version.
func (c *client) edit(name, text string) []protocol.Diagnostic {
	c.t.Helper()
	c.send(name, text)
	return c.awaitVersion(name)
}

func (c *client) awaitVersion(name string) []protocol.Diagnostic {
	c.t.Helper()
	c.await("the diagnostics of "+name, func() bool {
		version := c.published[name].Version
		return version != nil && *version == c.versions[name]
	})
	return c.findings(name)
}

func (c *client) open(name string) []protocol.Diagnostic {
	c.t.Helper()
	return c.edit(name, string(c.text(name).Bytes))
}

func (c *client) close(name string) {
	c.t.Helper()
	delete(c.buffers, name)
	c.notify("textDocument/didClose", object{"textDocument": object{"uri": c.uri(name)}})
}

// text returns a file as an editor holds it, which is without a byte-order mark from the disk.
func (c *client) text(name string) *protocol.Text {
	c.t.Helper()
	text, open := c.buffers[name]
	if !open {
		content, err := os.ReadFile(c.path(name))
		c.check(err)
		text = strings.TrimPrefix(string(content), "\ufeff")
	}
	return protocol.BufferText([]byte(text), c.encoding)
}

func (c *client) textAt(name string, r protocol.Range) string {
	c.t.Helper()
	text := c.text(name)
	return string(text.Bytes[text.Offset(r.Start):text.Offset(r.End)])
}

func (c *client) only(found []protocol.Diagnostic) protocol.Diagnostic {
	c.t.Helper()
	if len(found) != 1 {
		c.t.Fatalf("want one finding, got %+v with the buffers:\n%s", found, c.buffers)
	}
	return found[0]
}

func (c *client) actions(name string, d protocol.Diagnostic, kinds ...string) (actions []protocol.CodeAction) {
	c.t.Helper()
	c.check(c.request("textDocument/codeAction", object{
		"textDocument": object{"uri": c.uri(name)}, "range": d.Range,
		"context": object{"diagnostics": []protocol.Diagnostic{d}, "only": kinds},
	}, &actions))
	return actions
}

// action returns the first whose title holds part.
func (c *client) action(name string, d protocol.Diagnostic, part string) protocol.CodeAction {
	c.t.Helper()
	actions := c.actions(name, d)
	i := slices.IndexFunc(actions, func(a protocol.CodeAction) bool { return strings.Contains(a.Title, part) })
	if i < 0 {
		c.t.Fatalf("no action %q among %q for %q", part, titles(actions), d.Message)
	}
	return actions[i]
}

func titles(actions []protocol.CodeAction) (all []string) {
	for _, a := range actions {
		all = append(all, a.Title)
	}
	return all
}

// editOf gets an action's edit in the way that the action asks for.
func (c *client) editOf(action protocol.CodeAction) (*protocol.WorkspaceEdit, error) {
	switch {
	case action.Command != nil:
		err := c.request("workspace/executeCommand", action.Command, nil)
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.applied, err
	case action.Edit == nil:
		err := c.request("codeAction/resolve", action, &action)
		return action.Edit, err
	}
	return action.Edit, nil
}

// apply makes an action's edits in the buffers, and returns the files that it changed.
func (c *client) apply(action protocol.CodeAction) []string {
	c.t.Helper()
	edit, err := c.editOf(action)
	c.check(err)
	texts := files{}
	change := func(uri protocol.URI, edits []protocol.TextEdit) {
		text := c.text(c.name(uri))
		for _, e := range slices.Backward(edits) {
			text, err = text.Apply(protocol.ContentChange{Range: &e.Range, Text: e.NewText})
			c.check(err)
		}
		texts[c.name(uri)] = string(text.Bytes)
	}
	for uri, edits := range edit.Changes {
		change(uri, edits)
	}
	for _, d := range edit.DocumentChanges {
		if d.Kind == "create" {
			c.write(c.name(d.URI), "")
			continue
		}
		name := c.name(d.TextDocument.URI)
		if _, open := c.buffers[name]; open != (d.TextDocument.Version != nil) || open && *d.TextDocument.Version != c.versions[name] {
			c.t.Errorf("the edit of %s is not for its version", name)
		}
		change(d.TextDocument.URI, d.Edits)
	}
	names := slices.Sorted(maps.Keys(texts))
	c.awaitScan(func() {
		for _, name := range names {
			c.send(name, texts[name])
		}
	})
	return names
}

// saveAndVet fails the test unless the buffers compile and pass go vet.
func (c *client) saveAndVet(env ...string) {
	c.t.Helper()
	for name, text := range c.buffers {
		c.write(name, text)
	}
	cmd := exec.Command("go", "vet", "./...")
	cmd.Dir = c.dir
	cmd.Env = append(cmd.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		c.t.Fatalf("go vet: %v\n%s\n%s", err, out, c.buffers)
	}
}
