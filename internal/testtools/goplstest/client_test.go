package goplstest

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/server/protocol"
	"github.com/rootfix/rootfix/internal/testtools/lsptest"
)

type object = lsptest.Object

// fixAll is the kind of action that editors run on save.
const fixAll = "source.fixAll"

// A client is an editor for gopls.
type client struct{ *lsptest.Client }

func newClient(t testing.TB, dir string, settings object) *client {
	c := &client{lsptest.New(t, dir)}
	c.Settings = object{"verboseWorkDoneProgress": true, "diagnosticsDelay": "0s"}
	maps.Copy(c.Settings, settings)
	c.Capabilities = object{
		"window":    object{"workDoneProgress": true},
		"workspace": object{"configuration": true},
		"textDocument": object{
			"publishDiagnostics": object{"relatedInformation": true},
			"codeAction":         object{"codeActionLiteralSupport": object{"codeActionKind": object{"valueSet": []string{protocol.QuickFix, fixAll}}}},
		},
	}
	// gopls only logs the failure of an analyzer.
	t.Cleanup(func() {
		c.With(func(h *lsptest.Heard) {
			for _, line := range h.Logged {
				if strings.Contains(line, "panic") || strings.Contains(line, "analyzer") {
					t.Errorf("the server logged: %s", line)
				}
			}
		})
	})
	return c
}

// connect starts gopls-rootfix.
func connect(t testing.TB, dir string, settings object) *client {
	t.Helper()
	c := newClient(t, dir, settings)
	c.Env = append(withHome(t, scratch), "GOMODCACHE="+filepath.Join(scratch, "modules")) // which gopls indexes
	c.Start(server(t))
	return c
}

// withHome returns an environment with another home directory, in which the go command keeps its settings and caches.
func withHome(t testing.TB, home string) []string {
	t.Helper()
	values := strings.Split(run(t, ".", "go", "env", "GOENV", "GOCACHE", "GOPATH"), "\n")
	return []string{"HOME=" + home, "XDG_CACHE_HOME=" + home, "GOENV=" + values[0], "GOCACHE=" + values[1], "GOPATH=" + values[2]}
}

// edit sets a buffer's text without saving it, and waits for its diagnostics.
func (c *client) edit(name, text string) {
	c.T.Helper()
	c.AwaitRound(func() { c.Send(name, text) })
}

func (c *client) open(name string) {
	c.T.Helper()
	c.edit(name, c.Text(name))
}

// findings returns the diagnostics that come from rootfix.
func (c *client) findings(name string) []protocol.Diagnostic {
	return slices.DeleteFunc(c.Diagnostics(name), func(d protocol.Diagnostic) bool { return !strings.HasPrefix(d.Source, "root") })
}

// pathFindings leaves out the findings about directives.
func (c *client) pathFindings(name string) []protocol.Diagnostic {
	return slices.DeleteFunc(c.findings(name), func(d protocol.Diagnostic) bool { return d.Code == "directive" })
}

func (c *client) onlyFinding(name string) protocol.Diagnostic {
	c.T.Helper()
	return c.Only(c.findings(name))
}

func (c *client) titles(name string, d protocol.Diagnostic) []string {
	c.T.Helper()
	return lsptest.Titles(c.Actions(name, d, protocol.QuickFix))
}

// fix applies the finding's first quick-fix whose title holds that text to the buffers.
func (c *client) fix(name string, d protocol.Diagnostic, title string) {
	c.T.Helper()
	for file, text := range c.Edited(c.Action(name, d, title, protocol.QuickFix).Edit) {
		c.edit(file, text)
	}
}

// saveAndCompile fails the test unless the buffers compile and pass go vet, for Linux and for Windows.
func (c *client) saveAndCompile() {
	c.T.Helper()
	c.SaveAndVet("GOOS=linux")
	c.SaveAndVet("GOOS=windows")
}
