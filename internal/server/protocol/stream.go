package protocol

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// NewStream returns the messages on a connection. It answers a damaged message
// with an error and reads on, where the library's own stream hangs up.
func NewStream(in io.Reader, out io.WriteCloser) jsonrpc2.ObjectStream {
	conn := struct {
		io.Reader
		io.WriteCloser
	}{in, out}
	return &stream{jsonrpc2.NewBufferedStream(conn, jsonrpc2.VSCodeObjectCodec{}), bufio.NewReader(in)}
}

type stream struct {
	jsonrpc2.ObjectStream // only writes
	in                    *bufio.Reader
}

func (s *stream) ReadObject(message any) error {
	for {
		body, err := s.readBody()
		if err != nil {
			return err
		}
		fault := &jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: "a message has no valid Content-Length header"}
		if body != nil {
			if err = json.Unmarshal(body, message); err == nil {
				return nil
			}
			reflect.ValueOf(message).Elem().SetZero()
			fault.Message = fmt.Sprintf("a message is not JSON-RPC: %v", err)
			if json.Valid(body) {
				fault.Code = jsonrpc2.CodeInvalidRequest
			}
		}
		if err := s.WriteObject(Response(nil, nil, fault)); err != nil {
			return err
		}
	}
}

// contentLength is not anchored at the start: the rest of a damaged message
// has no line ending, and so comes before the next header on its line.
var contentLength = regexp.MustCompile(`(?i)Content-Length:\s*(\d{1,9})\s*$`)

// readBody returns the next message, or nil after headers that give no length.
func (s *stream) readBody() ([]byte, error) {
	length, headers := -1, 0
	for {
		line, err := s.in.ReadString('\n')
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(line) != "" {
			headers++
		} else if headers > 0 {
			break
		}
		if match := contentLength.FindStringSubmatch(line); match != nil {
			length, _ = strconv.Atoi(match[1]) // nine digits fit
		}
	}
	if length < 0 {
		return nil, nil
	}
	return io.ReadAll(io.LimitReader(s.in, int64(length)))
}
