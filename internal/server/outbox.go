package server

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/rootfix/rootfix/internal/printable"
	"github.com/rootfix/rootfix/internal/server/protocol"
)

// An outbox sends messages in order, without blocking its callers. An editor
// that is busy writing does not read, so waiting for it could deadlock.
type outbox struct {
	wake   chan struct{}
	stream jsonrpc2.ObjectStream // that of the connection, for responses

	mu    sync.Mutex
	queue []func(context.Context, *jsonrpc2.Conn) error
	told  map[string]string // the last message on each topic
}

func newOutbox(ctx context.Context, in io.Reader, out io.WriteCloser) *outbox {
	o := &outbox{wake: make(chan struct{}, 1), told: map[string]string{}}
	o.stream = protocol.NewStream(o.flushAtEnd(ctx, in), out)
	return o
}

func (o *outbox) send(ctx context.Context, conn *jsonrpc2.Conn) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-o.wake:
		}
		o.mu.Lock()
		queue := o.queue
		o.queue = nil
		o.mu.Unlock()
		for _, write := range queue {
			if write(ctx, conn) != nil {
				conn.Close() // nobody is reading
				return
			}
		}
	}
}

func (o *outbox) add(write func(context.Context, *jsonrpc2.Conn) error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = append(o.queue, write)
	signal(o.wake)
}

// signal wakes the reader of a channel with room for one.
func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// hangUp closes the connection once all that came before is sent.
func (o *outbox) hangUp() {
	o.add(func(_ context.Context, conn *jsonrpc2.Conn) error { return conn.Close() })
}

// flushAtEnd returns a reader that holds back the end of the input, which closes
// the connection, until the answers so far are sent.
func (o *outbox) flushAtEnd(ctx context.Context, in io.Reader) io.Reader {
	return io.MultiReader(in, readerFunc(func([]byte) (int, error) {
		o.hangUp()
		<-ctx.Done()
		return 0, io.EOF
	}))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (o *outbox) notify(method string, params any) {
	o.add(func(ctx context.Context, conn *jsonrpc2.Conn) error { return conn.Notify(ctx, method, params) })
}

func (o *outbox) reply(id jsonrpc2.ID, result any, err error) {
	o.add(func(context.Context, *jsonrpc2.Conn) error {
		return o.stream.WriteObject(protocol.Response((*protocol.ID)(&id), result, asResponse(err)))
	})
}

// show puts a message before the user, unless it repeats the last on its topic.
func (o *outbox) show(severity protocol.Severity, topic, format string, args ...any) {
	o.tell("window/showMessage", severity, topic, fmt.Sprintf(format, args...))
}

// log is like show, for what belongs only in the editor's log.
func (o *outbox) log(topic, format string, args ...any) {
	o.tell("window/logMessage", protocol.Information, topic, fmt.Sprintf(format, args...))
}

// tell always sends a message that has no topic.
func (o *outbox) tell(method string, severity protocol.Severity, topic, text string) {
	o.mu.Lock()
	repeated := topic != "" && o.told[topic] == text
	o.told[topic] = text
	o.mu.Unlock()
	if !repeated {
		o.notify(method, protocol.MessageParams{Type: severity, Message: "rootfix: " + printableLines(text)})
	}
}

// printableLines keeps the lines of an error from the go command or the type checker apart.
func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = printable.Text(line)
	}
	return strings.Join(lines, "\n")
}

// settle notes that a topic's trouble is over, so that it is told again if it returns.
func (o *outbox) settle(topic string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.told, topic)
}
