package lsptest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rootfix/rootfix/internal/server/protocol"
)

// Path returns where a file is on disk.
func (c *Client) Path(name string) string { return filepath.Join(c.Dir, name) }

// URI returns what the server calls a file.
func (c *Client) URI(name string) protocol.URI { return protocol.FileURI(c.Path(name)) }

// Name undoes URI.
func (c *Client) Name(uri protocol.URI) string {
	path, _ := uri.File()
	name, _ := filepath.Rel(c.Dir, path)
	return filepath.ToSlash(name)
}

// Write puts a file on disk, and tells the server nothing.
func (c *Client) Write(name, text string) {
	c.T.Helper()
	root, err := os.OpenRoot(c.Dir)
	c.Check(err)
	defer root.Close()
	c.Check(root.MkdirAll(filepath.Dir(name), 0o755))
	c.Check(root.WriteFile(name, []byte(text), 0o644))
}

// Send sets a buffer's text without saving it.
func (c *Client) Send(name, text string) {
	c.T.Helper()
	c.Versions[name]++
	doc := Object{"uri": c.URI(name), "version": c.Versions[name]}
	if _, open := c.Buffers[name]; open {
		c.Notify("textDocument/didChange", Object{"textDocument": doc, "contentChanges": []Object{{"text": text}}})
	} else {
		doc["languageId"], doc["text"] = "go", text
		c.Notify("textDocument/didOpen", Object{"textDocument": doc})
	}
	c.Buffers[name] = text
}

// Close drops a buffer.
func (c *Client) Close(name string) {
	c.T.Helper()
	delete(c.Buffers, name)
	c.Notify("textDocument/didClose", Object{"textDocument": Object{"uri": c.URI(name)}})
}

// Text returns a file as an editor holds it, which is without a byte-order mark from the disk.
func (c *Client) Text(name string) string {
	c.T.Helper()
	if text, open := c.Buffers[name]; open {
		return text
	}
	root, err := os.OpenRoot(c.Dir)
	c.Check(err)
	defer root.Close()
	content, err := root.ReadFile(name)
	c.Check(err)
	return strings.TrimPrefix(string(content), "\ufeff")
}

func (c *Client) indexed(name string) *protocol.Text {
	c.T.Helper()
	return protocol.BufferText([]byte(c.Text(name)), c.encoding)
}

// TextAt returns a range of a file.
func (c *Client) TextAt(name string, r protocol.Range) string {
	c.T.Helper()
	text := c.indexed(name)
	return string(text.Bytes[text.Offset(r.Start):text.Offset(r.End)])
}

// SaveAndVet fails the test unless the buffers compile and pass go vet.
func (c *Client) SaveAndVet(env ...string) {
	c.T.Helper()
	for name, text := range c.Buffers {
		c.Write(name, text)
	}
	cmd := exec.Command("go", "vet", "./...")
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		c.T.Fatalf("%s go vet: %v\n%s\n%s", env, err, out, c.Buffers)
	}
}
