package server_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/rootfix/rootfix/internal/server/protocol"
	"github.com/rootfix/rootfix/internal/testtools/lsptest"
)

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func request(id int, method, params string) string {
	return frame(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params))
}

func TestBadMessages(t *testing.T) {
	t.Parallel()
	var input string
	script := []struct{ send, want string }{
		{request(1, "textDocument/hover", "{}"), `"code":-32002`},
		{request(2, "initialize", `{"capabilities":7}`), `"code":-32602`},
		{request(3, "initialize", `{"rootUri":"sftp://host/dir"}`), `"serverInfo"`},
		{request(4, "initialize", "{}"), `already initialized`},
		{frame(`{"jsonrpc":`), `"code":-32700`},
		{frame("\xff\xfe"), `"code":-32700`},
		{frame(`[{"id":1,"method":"shutdown"}]`), `"code":-32600`},
		{frame(`null`), `"code":-32600`},
		{frame(`{"id":{},"method":"shutdown"}`), `"code":-32600`},
		{"Content-Length: many\r\n\r\n{}", `no valid Content-Length`},
		{request(-5, "textDocument/rename", "{}"), `"id":-5,`},
		{frame(`{"id":"-5","method":"textDocument/rename"}`), `"id":"-5",`},
		{frame(`{"method":"$/cancelRequest","params":{"id":-5}}`) + request(0, "textDocument/rename", "{}"), `"id":0,`},
		{request(5, "textDocument/rename", "{}"), `"code":-32601`},
		{request(6, "textDocument/hover", `{"position":{"line":-1}}`), `"code":-32602`},
		{request(7, "textDocument/hover", `null`), `names no document`},
		{frame(`{"method":"textDocument/didOpen","params":[]}`), `didOpen: bad parameters`},
		{frame(`{"method":"textDocument/didChange","params":{"textDocument":{"uri":"` + string(protocol.FileURI(filepath.Join(t.TempDir(), "a.go"))) + `"}}}`), `a.go is not open`},
		{frame(`{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:1"}}}`), `not a Go file on this machine`},
		{"content-length: 28\nContent-Type: text/plain\n\n" + `{"id":8,"method":"shutdown"}`, `"id":8,"jsonrpc":"2.0","result":null`},
		{request(9, "textDocument/hover", "{}"), `has shut down`},
	}
	for _, step := range script {
		input += step.send
	}
	cmd := exec.Command(program, "lsp")
	cmd.Stdin = strings.NewReader(input + frame(`{"method":"exit"}`))
	out, err := cmd.Output()
	if err != nil {
		t.Errorf("the server ended with %v", err)
	}
	if strings.Contains(string(out), "cancelRequest") {
		t.Errorf("a negative id cannot be cancelled:\n%s", out)
	}
	counts := map[string]int{}
	for _, step := range script {
		if counts[step.want]++; strings.Count(string(out), step.want) < counts[step.want] {
			t.Errorf("%q has no answer with %s in:\n%s", step.send, step.want, out)
		}
	}
}

func TestExitStatus(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]int{"lsp": 1, "lsp -fix": 2, "-diff lsp": 2, "lsp ./...": 2, "lsp -level=top": 2} {
		cmd := exec.Command(program, strings.Fields(args)...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
			t.Errorf("rootfix %s, with no input: status %d, want %d\n%s", args, cmd.ProcessState.ExitCode(), want, out)
		}
	}
}

// A server that a signal ends would leave its temporary files behind.
func TestEditorThatHasGone(t *testing.T) {
	t.Parallel()
	editor, output, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	editor.Close()
	defer output.Close()
	cmd := exec.Command(program, "lsp")
	cmd.Stdin, cmd.Stdout = strings.NewReader(request(1, "initialize", "{}")), output
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("the server ended with %v, want status 1", err)
	}
}

func TestImpossibleChange(t *testing.T) {
	c := newClient(t, files{"m.go": source("m", drop)}).start()
	c.open("m.go")
	backwards := protocol.ContentChange{Range: &protocol.Range{Start: protocol.Position{Line: 3}}}
	c.Notify("textDocument/didChange", object{"textDocument": object{"uri": c.URI("m.go")}, "contentChanges": []any{backwards}})
	c.AwaitMessage("open it again")
	c.Close("m.go")
	c.Only(c.open("m.go"))
}

func TestFileOutsideAnyModule(t *testing.T) {
	c := newClient(t, files{"go.mod": "", "m.go": source("m", drop)}).start()
	c.Send("m.go", source("m", drop))
	c.AwaitMessage("outside any module")
	c.Write("go.mod", goMod("m"))
	c.awaitFindings("m.go", 1)
}

func TestMissingGo(t *testing.T) {
	c := newClient(t, files{"m.go": source("m", drop)})
	c.Env = []string{"PATH=" + t.TempDir()}
	c.start().Send("m.go", source("m", drop))
	c.AwaitMessage("the go command is not on the editor's PATH")
	if actions := c.Actions("m.go", protocol.Diagnostic{}); len(actions) > 0 {
		t.Errorf("got %q", lsptest.Titles(actions))
	}
}

func TestBrokenGoMod(t *testing.T) {
	c := newClient(t, files{"go.mod": goMod("m") + "requir x\n", "m.go": source("m", drop)}).start()
	c.AwaitMessage("unknown directive")
	c.Write("go.mod", goMod("m"))
	c.awaitFindings("m.go", 1)
}

func TestFilesThatAreNotAnalysed(t *testing.T) {
	c := newClient(t, files{"m.go": source("m", drop), "m_plan9.go": source("m", drop)}).start()
	if found := c.open("m_plan9.go"); len(found) > 0 {
		t.Errorf("got %+v", found)
	}
	c.AwaitLog("m_plan9.go is not analysed: it is not in this build")

	// Going to a definition opens such files.
	for _, pkg := range []string{"os", "golang.org/x/mod/modfile"} {
		out, err := exec.Command("go", "list", "-f", "{{.Dir}}/{{index .GoFiles 0}}", pkg).Output()
		c.Check(err)
		c.Notify("textDocument/didOpen", object{"textDocument": object{"uri": protocol.FileURI(strings.TrimSpace(string(out))), "text": "packag"}})
	}
	c.AwaitLog("part of Go or of the module cache")
	c.Action("m.go", c.Only(c.open("m.go")), "os.Root")
}

func TestCancelledRequest(t *testing.T) {
	c := newClient(t, files{"m.go": source("m", drop)}).start()
	c.open("m.go")
	// The fix runs the go command several times, so the cancellation is read long before it ends.
	id := jsonrpc2.ID{Str: "slow", IsString: true}
	call, err := c.Conn.DispatchCall(context.Background(), "workspace/executeCommand", fixModule(c), jsonrpc2.PickID(id))
	c.Check(err)
	c.Notify("$/cancelRequest", object{"id": id})
	err = call.Wait(context.Background(), nil)
	if e, ok := errors.AsType[*jsonrpc2.Error](err); !ok || e.Code != protocol.CodeCancelled {
		t.Errorf("got %v, want the request cancelled", err)
	}
	c.apply(c.Action("m.go", c.Only(c.Diagnostics("m.go")), "os.Root"))
}
