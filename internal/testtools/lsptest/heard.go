package lsptest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/rootfix/rootfix/internal/server/protocol"
)

// Heard is what the server has sent unasked.
type Heard struct {
	Published map[string]Publication // by file
	Shown     []string               // messages that the test has not yet expected
	Logged    []string
	// Rounds counts the times that the server has finished with a change:
	// a scan of a module by rootfix lsp, or a diagnosis by gopls.
	Rounds  int
	Applied *protocol.WorkspaceEdit
	Refuses bool // to apply an edit
	// OnPublish, if set, is called as diagnostics arrive.
	OnPublish func([]protocol.Diagnostic)

	titles map[string]string // by progress token
}

// A Publication is the diagnostics of one version of a file.
type Publication = protocol.PublishParams

// goplsRounds holds the titles that gopls gives them, if verboseWorkDoneProgress is set.
var goplsRounds = []string{
	"diagnosing opened files",
	"diagnosing changed files",
	"diagnosing unknown file modification", // a change of settings
}

func (c *Client) handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) (result any, _ error) {
	var p struct {
		Publication
		Message, Token string
		Edit           *protocol.WorkspaceEdit
		Value          struct{ Kind, Title string }
	}
	if req.Params != nil {
		if err := json.Unmarshal(*req.Params, &p); err != nil {
			p.Message, req.Method = req.Method+": "+err.Error(), "window/showMessage"
		}
	}
	c.With(func(h *Heard) {
		switch req.Method {
		case "textDocument/publishDiagnostics":
			if h.Published[c.Name(p.URI)] = p.Publication; h.OnPublish != nil {
				h.OnPublish(p.Diagnostics)
			}
		case "window/showMessage":
			h.Shown = append(h.Shown, p.Message)
		case "window/logMessage":
			h.Logged = append(h.Logged, p.Message)
		case "$/logTrace":
			if strings.HasPrefix(p.Message, "scanned") {
				h.Rounds++
			}
		case "$/progress":
			if p.Value.Kind == "begin" {
				h.titles[p.Token] = p.Value.Title
			} else if p.Value.Kind == "end" && slices.Contains(goplsRounds, h.titles[p.Token]) {
				h.Rounds++
			}
		case "workspace/configuration":
			result = []Object{maps.Clone(c.Settings)}
		case "workspace/applyEdit":
			h.Applied, result = p.Edit, protocol.ApplyEditResult{Applied: !h.Refuses}
		}
	})
	select {
	case c.changed <- struct{}{}:
	default:
	}
	return result, nil
}

// With holds back the server's messages while use runs.
func (c *Client) With(use func(*Heard)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	use(&c.heard)
}

// Await asks done after each of the server's messages, until it is true.
func (c *Client) Await(what string, done func(*Heard) bool) {
	c.T.Helper()
	for limit, ok := time.After(hangLimit), false; ; {
		if c.With(func(h *Heard) { ok = done(h) }); ok {
			return
		}
		select {
		case <-c.changed:
			continue
		case <-c.Conn.DisconnectNotify():
		case <-limit:
		}
		c.With(func(h *Heard) {
			c.T.Fatalf("the server died or stalled before %s\npublished %+v\nshown %q\nlogged %q\nbuffers:\n%s", what, h.Published, h.Shown, h.Logged, c.Buffers)
		})
	}
}

// AwaitRound runs change, and waits until the server has finished with it.
func (c *Client) AwaitRound(change func()) {
	c.T.Helper()
	var before int
	c.With(func(h *Heard) { before = h.Rounds })
	change()
	c.Await("the end of its work", func(h *Heard) bool { return h.Rounds > before })
}

// AwaitMessage waits for a message to the user that holds part, and so expects it.
func (c *Client) AwaitMessage(part string) {
	c.T.Helper()
	c.Await(fmt.Sprintf("the message %q", part), func(h *Heard) bool {
		before := len(h.Shown)
		h.Shown = slices.DeleteFunc(h.Shown, func(m string) bool { return strings.Contains(m, part) })
		return len(h.Shown) < before
	})
}

// AwaitLog waits until the server's log holds part.
func (c *Client) AwaitLog(part string) {
	c.T.Helper()
	c.Await(fmt.Sprintf("the log line %q", part), func(h *Heard) bool { return strings.Contains(strings.Join(h.Logged, "\n"), part) })
}

// Diagnostics returns the last that were published for a file.
func (c *Client) Diagnostics(name string) (found []protocol.Diagnostic) {
	c.With(func(h *Heard) { found = slices.Clone(h.Published[name].Diagnostics) })
	return found
}

// Only returns the one diagnostic that there must be.
func (c *Client) Only(found []protocol.Diagnostic) protocol.Diagnostic {
	c.T.Helper()
	if len(found) != 1 {
		c.T.Fatalf("want one finding, got %+v with the buffers:\n%s", found, c.Buffers)
	}
	return found[0]
}
