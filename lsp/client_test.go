package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/tools/gopls/internal/protocol"
	"golang.org/x/tools/internal/jsonrpc2"
)

// hangLimit turns a server that never answers into a failure. It is no speed target.
const hangLimit = 5 * time.Minute

type object = map[string]any

// A client is an editor connected to a server process over stdio.
type client struct {
	t       testing.TB
	dir     string
	cmd     *exec.Cmd
	conn    jsonrpc2.Conn
	stderr  bytes.Buffer
	stop    func()
	buffers map[string]string
	version int

	diagnosed chan struct{} // receives once for each open or change that the server has dealt with

	mu         sync.Mutex
	settings   object
	work       map[string]string // progress token to title
	published  map[protocol.DocumentURI][]protocol.Diagnostic
	onPublish  func([]protocol.Diagnostic)
	complaints []string // errors shown to the user, and analyzer failures in the log
}

func connect(t testing.TB, program, dir string, settings object, env ...string) *client {
	t.Helper()
	return connectTo(t, exec.Command(program), dir, settings, env...)
}

// connectTo also takes rootfix lsp, which tells of its progress in traces.
func connectTo(t testing.TB, cmd *exec.Cmd, dir string, settings object, env ...string) *client {
	t.Helper()
	c := &client{
		t: t, dir: dir, cmd: cmd,
		buffers:   map[string]string{},
		diagnosed: make(chan struct{}, 1),
		settings:  object{"verboseWorkDoneProgress": true, "diagnosticsDelay": "0s"},
		work:      map[string]string{},
		published: map[protocol.DocumentURI][]protocol.Diagnostic{},
	}
	maps.Copy(c.settings, settings)
	c.cmd.Dir, c.cmd.Env, c.cmd.Stderr = dir, append(os.Environ(), env...), &c.stderr
	in, err := c.cmd.StdinPipe()
	c.check(err)
	out, err := c.cmd.StdoutPipe()
	c.check(err)
	c.check(c.cmd.Start())
	c.conn = jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(stdio{in: in, out: out}))
	c.conn.Go(context.Background(), c.handle)
	c.stop = sync.OnceFunc(c.shutDown)
	t.Cleanup(c.stop)

	c.call("initialize", object{
		"rootUri":               protocol.URIFromPath(dir),
		"initializationOptions": c.settings,
		"trace":                 "messages",
		"capabilities": object{
			"window":    object{"workDoneProgress": true},
			"workspace": object{"configuration": true},
			"textDocument": object{
				"publishDiagnostics": object{"relatedInformation": true},
				"codeAction":         object{"codeActionLiteralSupport": object{"codeActionKind": object{"valueSet": []string{"quickfix", "source.fixAll"}}}},
			},
		},
	}, nil)
	c.notify("initialized", object{})
	return c
}

// shutDown fails the test unless the server is still alive and has complained of nothing.
func (c *client) shutDown() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	defer context.AfterFunc(ctx, func() { c.cmd.Process.Kill() })()
	if err := c.request(ctx, "shutdown", nil, nil); err != nil {
		c.t.Errorf("shutdown: %v", err)
	}
	c.conn.Notify(ctx, "exit", nil) // a failure shows in the exit status
	<-c.conn.Done()
	if err := c.cmd.Wait(); err != nil {
		c.t.Errorf("server: %v\n%s", err, &c.stderr)
	}
	for _, complaint := range c.complaints {
		c.t.Errorf("server complained: %s", complaint)
	}
}

func (c *client) handle(ctx context.Context, reply jsonrpc2.Replier, req jsonrpc2.Request) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var p struct {
		protocol.PublishDiagnosticsParams
		Type    protocol.MessageType
		Message string
		Token   string
		Value   struct{ Kind, Title string }
	}
	if len(req.Params()) > 0 {
		if err := json.Unmarshal(req.Params(), &p); err != nil {
			c.complaints = append(c.complaints, req.Method()+": "+err.Error())
		}
	}
	var result any
	switch req.Method() {
	case "workspace/configuration":
		result = []object{maps.Clone(c.settings)}
	case "textDocument/publishDiagnostics":
		c.published[p.URI] = p.Diagnostics
		if c.onPublish != nil {
			c.onPublish(p.Diagnostics)
		}
	case "window/showMessage":
		if p.Type == protocol.Error {
			c.complaints = append(c.complaints, p.Message)
		}
	case "window/logMessage":
		if strings.Contains(p.Message, "panic") || strings.Contains(p.Message, "analyzer") {
			c.complaints = append(c.complaints, p.Message)
		}
	case "$/logTrace":
		if strings.HasPrefix(p.Message, "scanned") {
			c.diagnosed <- struct{}{}
		}
	case "$/progress":
		if p.Value.Kind == "begin" {
			c.work[p.Token] = p.Value.Title
		} else if p.Value.Kind == "end" && awaited[c.work[p.Token]] {
			c.diagnosed <- struct{}{}
		}
	}
	return reply(ctx, result, nil)
}

var awaited = map[string]bool{
	"diagnosing opened files":              true,
	"diagnosing changed files":             true,
	"diagnosing unknown file modification": true, // a change of settings
}

func (c *client) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// request gives up when the server dies, which a bare Call does not.
func (c *client) request(ctx context.Context, method string, params, result any) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-c.conn.Done():
			cancel()
		case <-ctx.Done():
		}
	}()
	_, err := c.conn.Call(ctx, method, params, result)
	return err
}

func (c *client) call(method string, params, result any) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	defer cancel()
	if err := c.request(ctx, method, params, result); err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
}

func (c *client) notify(method string, params any) {
	c.t.Helper()
	c.check(c.conn.Notify(context.Background(), method, params))
}

func (c *client) awaitDiagnosis() {
	c.t.Helper()
	select {
	case <-c.diagnosed:
	case <-c.conn.Done():
		c.t.Fatalf("the server died with these buffers:\n%v", c.buffers)
	case <-time.After(hangLimit):
		c.t.Fatalf("the server stalled with these buffers:\n%v", c.buffers)
	}
}

func (c *client) uri(name string) protocol.DocumentURI {
	return protocol.URIFromPath(filepath.Join(c.dir, name))
}

// edit sets a buffer's text without saving it, and waits for its diagnostics.
func (c *client) edit(name, text string) {
	c.t.Helper()
	c.version++
	doc := object{"uri": c.uri(name), "version": c.version}
	if _, open := c.buffers[name]; open {
		c.notify("textDocument/didChange", object{"textDocument": doc, "contentChanges": []object{{"text": text}}})
	} else {
		doc["languageId"], doc["text"] = "go", text
		c.notify("textDocument/didOpen", object{"textDocument": doc})
	}
	c.buffers[name] = text
	c.awaitDiagnosis()
}

func (c *client) open(name string) {
	c.t.Helper()
	c.edit(name, string(c.text(name)))
}

func (c *client) configure(key string, value any) {
	c.t.Helper()
	c.mu.Lock()
	c.settings[key] = value
	c.mu.Unlock()
	c.notify("workspace/didChangeConfiguration", object{"settings": object{}})
	c.awaitDiagnosis()
}

func (c *client) diagnostics(name string) []protocol.Diagnostic {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.published[c.uri(name)]
}

// findings returns the diagnostics that come from rootfix.
func (c *client) findings(name string) []protocol.Diagnostic {
	var found []protocol.Diagnostic
	for _, d := range c.diagnostics(name) {
		if strings.HasPrefix(d.Source, "root") {
			found = append(found, d)
		}
	}
	return found
}

// pathFindings leaves out the findings about directives.
func (c *client) pathFindings(name string) []protocol.Diagnostic {
	return slices.DeleteFunc(c.findings(name), func(d protocol.Diagnostic) bool { return d.Code == "directive" })
}

func (c *client) onlyFinding(name string) protocol.Diagnostic {
	c.t.Helper()
	found := c.findings(name)
	if len(found) != 1 {
		c.t.Fatalf("want one finding, got %+v in:\n%s", c.diagnostics(name), c.buffers[name])
	}
	return found[0]
}

func (c *client) actions(name string, d protocol.Diagnostic, kind protocol.CodeActionKind) []protocol.CodeAction {
	c.t.Helper()
	var actions []protocol.CodeAction
	c.call("textDocument/codeAction", object{
		"textDocument": object{"uri": c.uri(name)},
		"range":        d.Range,
		"context":      object{"diagnostics": []protocol.Diagnostic{d}, "only": []protocol.CodeActionKind{kind}},
	}, &actions)
	return actions
}

func (c *client) titles(name string, d protocol.Diagnostic) (titles []string) {
	c.t.Helper()
	for _, action := range c.actions(name, d, protocol.QuickFix) {
		titles = append(titles, action.Title)
	}
	return titles
}

// fix applies the finding's first quick-fix whose title holds that text to the buffers.
func (c *client) fix(name string, d protocol.Diagnostic, title string) {
	c.t.Helper()
	for _, action := range c.actions(name, d, protocol.QuickFix) {
		if !strings.Contains(action.Title, title) {
			continue
		}
		for _, change := range action.Edit.DocumentChanges {
			uri := change.TextDocumentEdit.TextDocument.URI
			file, err := filepath.Rel(c.dir, uri.Path())
			c.check(err)
			text, _, err := protocol.ApplyEdits(protocol.NewMapper(uri, c.text(file)), protocol.AsTextEdits(change.TextDocumentEdit.Edits))
			c.check(err)
			c.edit(file, string(text))
		}
		return
	}
	c.t.Fatalf("no quick-fix %q for %q in:\n%s", title, d.Message, c.buffers[name])
}

func (c *client) text(name string) []byte {
	c.t.Helper()
	if text, open := c.buffers[name]; open {
		return []byte(text)
	}
	text, err := os.ReadFile(c.uri(name).Path())
	c.check(err)
	return text
}

func (c *client) textAt(name string, r protocol.Range) string {
	c.t.Helper()
	start, end, err := protocol.NewMapper(c.uri(name), c.text(name)).RangeOffsets(r)
	c.check(err)
	return string(c.text(name)[start:end])
}

// saveAndCompile fails the test unless the buffers compile and pass go vet, for Linux and for Windows.
func (c *client) saveAndCompile() {
	c.t.Helper()
	for name, text := range c.buffers {
		c.check(os.WriteFile(c.uri(name).Path(), []byte(text), 0o644))
	}
	for _, goos := range []string{"linux", "windows"} {
		vet := exec.Command("go", "vet", "./...")
		vet.Dir = c.dir
		vet.Env = append(vet.Environ(), "GOOS="+goos)
		if out, err := vet.CombinedOutput(); err != nil {
			c.t.Fatalf("GOOS=%s go vet: %v\n%s\n%s", goos, err, out, c.buffers)
		}
	}
}

// stdio is the part of a net.Conn that a JSON-RPC stream uses.
type stdio struct {
	net.Conn
	in  io.WriteCloser
	out io.Reader
}

func (s stdio) Read(p []byte) (int, error)  { return s.out.Read(p) }
func (s stdio) Write(p []byte) (int, error) { return s.in.Write(p) }
func (s stdio) Close() error                { return s.in.Close() }
