// Package lsptest plays an editor to a language server that runs as a process.
// It knows both of rootfix's: rootfix lsp and gopls-rootfix.
package lsptest

import (
	"bytes"
	"context"
	"io"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/rootfix/rootfix/internal/server/protocol"
)

// hangLimit turns a server that never answers into a failure. It is no speed target.
const hangLimit = 5 * time.Minute

type (
	// An Object is one of JSON.
	Object = map[string]any
	// Files holds texts by their names in the client's directory.
	Files = map[string]string
)

// A Client is an editor with its buffers.
type Client struct {
	T testing.TB

	// These may be changed before Start.
	Dir                    string
	Env, Folders           []string
	Capabilities, Settings Object

	// Start sets these.
	Cmd      *exec.Cmd
	Conn     *jsonrpc2.Conn
	Stop     func() // ends the server before the test does
	encoding protocol.Encoding

	Buffers  Files
	Versions map[string]int32

	mu      sync.Mutex // guards heard, and Settings once the server runs
	heard   Heard
	changed chan struct{}
}

// New returns a client for a directory.
func New(t testing.TB, dir string) *Client {
	return &Client{
		T: t, Dir: dir, Folders: []string{"."}, Buffers: Files{}, Versions: map[string]int32{},
		heard:   Heard{Published: map[string]Publication{}, titles: map[string]string{}},
		changed: make(chan struct{}, 1),
	}
}

// Check ends the test on an error.
func (c *Client) Check(err error) {
	c.T.Helper()
	if err != nil {
		c.T.Fatal(err)
	}
}

// Start runs a server and initializes it.
func (c *Client) Start(program string, args ...string) {
	c.T.Helper()
	var stderr bytes.Buffer
	c.Cmd = exec.Command(program, args...)
	c.Cmd.Dir, c.Cmd.Stderr = c.Dir, &stderr
	c.Cmd.Env = append(c.Cmd.Environ(), c.Env...)
	in, err := c.Cmd.StdinPipe()
	c.Check(err)
	out, err := c.Cmd.StdoutPipe()
	c.Check(err)
	c.Check(c.Cmd.Start())
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{out, in}
	c.Conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{}), jsonrpc2.HandlerWithError(c.handle))
	c.Stop = sync.OnceFunc(func() { c.shutDown(&stderr) })
	c.T.Cleanup(c.Stop)

	var result struct {
		Capabilities struct{ PositionEncoding protocol.Encoding }
	}
	c.Call("initialize", Object{"workspaceFolders": c.AsFolders(c.Folders...), "capabilities": c.Capabilities, "initializationOptions": c.Settings, "trace": "messages"}, &result)
	c.encoding = result.Capabilities.PositionEncoding
	c.Notify("initialized", Object{})
}

// shutDown fails the test unless the server is still alive and has complained of nothing.
func (c *Client) shutDown(stderr *bytes.Buffer) {
	defer time.AfterFunc(hangLimit, func() { c.Cmd.Process.Kill() }).Stop()
	if err := c.Request("shutdown", nil, nil); err != nil {
		c.T.Errorf("shutdown: %v", err)
	}
	c.Conn.Notify(context.Background(), "exit", nil) // a failure shows in the exit status
	<-c.Conn.DisconnectNotify()
	if err := c.Cmd.Wait(); err != nil || stderr.Len() > 0 || len(c.heard.Shown) > 0 {
		c.T.Errorf("the server ended with %v, showed %q and printed:\n%s", err, c.heard.Shown, stderr)
	}
}

// AsFolders returns the workspace folders of those names.
func (c *Client) AsFolders(names ...string) []protocol.Folder {
	folders := []protocol.Folder{}
	for _, name := range names {
		folders = append(folders, protocol.Folder{URI: c.URI(name)})
	}
	return folders
}

// Request waits for the server's answer.
func (c *Client) Request(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	defer cancel()
	return c.Conn.Call(ctx, method, params, result)
}

// Call makes a request that must succeed.
func (c *Client) Call(method string, params, result any) {
	c.T.Helper()
	if err := c.Request(method, params, result); err != nil {
		c.T.Fatalf("%s: %v", method, err)
	}
}

// Notify sends a message that has no answer.
func (c *Client) Notify(method string, params any) {
	c.T.Helper()
	c.Check(c.Conn.Notify(context.Background(), method, params))
}

// Configure changes a setting, and waits for the work that follows.
func (c *Client) Configure(key string, value any) {
	c.T.Helper()
	c.With(func(*Heard) { c.Settings[key] = value })
	c.AwaitRound(func() { c.Notify("workspace/didChangeConfiguration", Object{"settings": Object{}}) })
}
