package lsptest

import (
	"strings"

	"github.com/rootfix/rootfix/internal/server/protocol"
)

// A file whose name and only finding hold characters that reorder text or drive a terminal.
const (
	HostileName = "m\u202e.go"
	HostileCode = `package m

import (
	"net/http"
	"os"
	"path/filepath"
)

func Drop(dirs map[string]string, r *http.Request) error {
	return os.Remove(filepath.Join(dirs["` + hostile + `"], "` + hostile + `", r.FormValue("` + hostile + `")))
}
`
	hostile = "\x1b\u202e\u009b"
)

// WantPrintable fails the test if those characters reach the diagnostic, its actions or the other texts.
func (c *Client) WantPrintable(name string, d protocol.Diagnostic, texts ...string) {
	c.T.Helper()
	texts = append(append(texts, d.Message), Titles(c.Actions(name, d, protocol.QuickFix))...)
	for _, step := range d.Related {
		texts = append(texts, step.Message)
	}
	if all := strings.Join(texts, "\n"); strings.ContainsAny(all, hostile) || !strings.Contains(all, `\u202e`) {
		c.T.Errorf("want the user's text quoted, and escaped, in %q", texts)
	}
}
