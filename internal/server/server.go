// Package server is rootfix's language server. It runs beside gopls, and gives
// only rootfix's diagnostics, fixes and explanations.
//
// An edit is answered in two steps. Its package is checked at once, against
// dependencies that are kept in memory (package.go). When the typing pauses,
// the module is scanned just as the command scans it (module.go), which brings
// the importers and the levels up to date.
package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/rootfix/rootfix/internal/config"
	"github.com/rootfix/rootfix/internal/server/protocol"
	"github.com/rootfix/rootfix/internal/version"
)

// A SettingsFunc reads the settings of the module in a directory.
type SettingsFunc func(dir string) (*config.Settings, error)

type phase int

const (
	starting phase = iota
	running
	shutDown
)

// A server is one editor's session.
type server struct {
	ctx      context.Context // ends with the session
	settings SettingsFunc
	working  sync.WaitGroup
	scanning turn // lets one module be scanned at a time, which bounds the memory
	outbox   *outbox
	conn     *jsonrpc2.Conn // set by initialize, as is client
	client   client

	mu       sync.Mutex // guards what follows, and the state of each module
	phase    phase
	tracing  bool
	folders  []string
	buffers  map[string]*buffer // by file name
	modules  map[string]*module // by directory
	requests map[jsonrpc2.ID]context.CancelFunc
	shown    map[string]protocol.PublishParams // by file name
}

// Serve answers an editor until it leaves or ctx ends, and reports whether it asked for a shutdown first.
func Serve(ctx context.Context, in io.Reader, out io.WriteCloser, settings SettingsFunc) (orderly bool) {
	ctx, stop := context.WithCancel(ctx)
	s := &server{
		ctx: ctx, settings: settings, scanning: newTurn(), outbox: newOutbox(ctx, in, out),
		buffers:  map[string]*buffer{},
		modules:  map[string]*module{},
		requests: map[jsonrpc2.ID]context.CancelFunc{},
		shown:    map[string]protocol.PublishParams{},
	}
	conn := jsonrpc2.NewConn(ctx, s.outbox.stream, s)
	go s.outbox.send(ctx, conn)
	<-conn.DisconnectNotify()

	s.mu.Lock()
	orderly, s.phase = s.phase == shutDown, shutDown
	s.mu.Unlock()
	stop()
	s.working.Wait() // for the go commands to end, and their temporary files to go
	return orderly
}

// A handler answers a message. It takes the lock itself.
type handler func(s *server, ctx context.Context, params json.RawMessage) (any, error)

// taking makes a handler of a function whose parameters are decoded.
func taking[P any](f func(*server, context.Context, *P) (any, error)) handler {
	return func(s *server, ctx context.Context, raw json.RawMessage) (any, error) {
		params := new(P)
		if err := json.Unmarshal(raw, params); err != nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "bad parameters: " + err.Error()}
		}
		return f(s, ctx, params)
	}
}

// inOrder holds the messages that change the state. Each is handled before the next is read.
var inOrder = map[string]handler{
	"initialize":                          taking((*server).initialize),
	"initialized":                         taking((*server).initialized),
	"shutdown":                            taking((*server).shutdown),
	"$/cancelRequest":                     taking((*server).cancelRequest),
	"$/setTrace":                          taking((*server).setTrace),
	"textDocument/didOpen":                taking((*server).didOpen),
	"textDocument/didChange":              taking((*server).didChange),
	"textDocument/didClose":               taking((*server).didClose),
	"textDocument/hover":                  taking((*server).hover),
	"workspace/didChangeWorkspaceFolders": taking((*server).didChangeFolders),
}

// inBackground holds the requests that may take long, and can be cancelled.
var inBackground = map[string]handler{
	"textDocument/codeAction":  taking((*server).codeActions),
	"codeAction/resolve":       taking((*server).resolve),
	"workspace/executeCommand": taking((*server).execute),
}

// Handle is called for each message in turn.
func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) {
	if req.Method == "exit" {
		s.outbox.hangUp()
		return
	}
	s.mu.Lock()
	h, err := s.route(req)
	switch {
	case err != nil && !req.Notif:
		s.outbox.reply(req.ID, nil, err)
	case err == nil && req.Method == "initialize":
		s.conn = conn
	case err == nil && inBackground[req.Method] != nil:
		ctx, cancel := context.WithCancel(ctx)
		s.requests[req.ID] = cancel
		s.working.Go(func() {
			defer cancel()
			s.answer(ctx, req, h)
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.requests, req.ID)
		})
	}
	s.mu.Unlock()
	if err == nil && inOrder[req.Method] != nil {
		s.answer(ctx, req, h)
	}
}

// route returns the handler of a message, or why it has none now.
func (s *server) route(req *jsonrpc2.Request) (handler, error) {
	switch {
	case s.phase == shutDown:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server has shut down"}
	case s.phase == starting && req.Method != "initialize":
		return nil, &jsonrpc2.Error{Code: protocol.CodeNotInitialized, Message: "initialize must come first"}
	case s.phase == running && req.Method == "initialize":
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server is already initialized"}
	case inOrder[req.Method] != nil:
		return inOrder[req.Method], nil
	case inBackground[req.Method] != nil && !req.Notif:
		return inBackground[req.Method], nil
	}
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: fmt.Sprintf("rootfix does not answer %q", req.Method)}
}

func (s *server) answer(ctx context.Context, req *jsonrpc2.Request, h handler) {
	params := json.RawMessage("null")
	if req.Params != nil {
		params = *req.Params
	}
	var result any
	err := survive(func() (err error) { result, err = h(s, ctx, params); return err })
	if !req.Notif {
		s.outbox.reply(req.ID, result, err)
	} else if err != nil {
		s.outbox.show(protocol.Error, req.Method, "%s: %s", req.Method, asResponse(err).Message)
	}
}

// survive turns a panic into an error, so that a fault costs one answer and not the session.
func survive(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			debug.PrintStack()
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work()
}

func (s *server) initialize(_ context.Context, p *protocol.InitializeParams) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var options struct{ FixByCommand bool }
	// Lua and Lisp send an empty table as a list, so only an object is read.
	if bytes.HasPrefix(p.Options, []byte("{")) {
		if err := json.Unmarshal(p.Options, &options); err != nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "bad initializationOptions: " + err.Error()}
		}
	}
	s.client = newClient(p.Capabilities, options.FixByCommand)
	if len(p.WorkspaceFolders) == 0 && p.RootURI != "" {
		p.WorkspaceFolders = []protocol.Folder{{URI: p.RootURI}}
	}
	s.addFolders(p.WorkspaceFolders)
	s.phase, s.tracing = running, p.Trace != "" && p.Trace != "off"

	type object = map[string]any
	const incremental = 2
	var actions any = true // the protocol allows options only to an editor that takes literals
	if s.client.literals {
		actions = object{"codeActionKinds": []string{protocol.QuickFix}, "resolveProvider": true}
	} else if !s.client.applies {
		s.outbox.log("", "no fixes are offered: the editor declares neither codeActionLiteralSupport nor workspace.applyEdit")
	}
	return object{
		"serverInfo": object{"name": "rootfix", "version": version.String()},
		"capabilities": object{
			"positionEncoding":       s.client.encoding,
			"textDocumentSync":       object{"openClose": true, "change": incremental},
			"hoverProvider":          true,
			"codeActionProvider":     actions,
			"executeCommandProvider": object{"commands": []string{fixCommand}},
			"workspace":              object{"workspaceFolders": object{"supported": true, "changeNotifications": true}},
		},
	}, nil
}

func (s *server) initialized(context.Context, *struct{}) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.findModules()
	s.working.Go(s.watchFolders)
	return nil, nil
}

func (s *server) shutdown(context.Context, *any) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.phase = shutDown
	for _, m := range s.modules {
		m.stop()
	}
	return nil, nil
}

func (s *server) cancelRequest(_ context.Context, p *struct{ ID protocol.ID }) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.requests[jsonrpc2.ID(p.ID)]; cancel != nil {
		cancel()
	}
	return nil, nil
}

func (s *server) setTrace(_ context.Context, p *struct{ Value string }) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tracing = p.Value != "off"
	return nil, nil
}

// trace says how long some work took, if the editor has asked for that.
func (s *server) trace(work, dir string, start time.Time) {
	if s.tracing {
		s.outbox.notify("$/logTrace", map[string]string{"message": fmt.Sprintf("%s %s in %v", work, dir, time.Since(start).Round(time.Millisecond))})
	}
}

func asResponse(err error) *jsonrpc2.Error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return e
	}
	if errors.Is(err, context.Canceled) {
		return &jsonrpc2.Error{Code: protocol.CodeCancelled, Message: "cancelled"}
	}
	return &jsonrpc2.Error{Code: protocol.CodeRequestFailed, Message: printableLines(err.Error())}
}
