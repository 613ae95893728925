//go:build editors && unix

package editors_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A helix is Helix with store.go open, in tmux.
type helix struct{ *desk }

func (d *desk) startHelix() helix {
	h := helix{d}
	h.tmux("new-session", "-d", "-x", "250", "-y", "50", d.tool("hx"), "store.go")
	d.t.Cleanup(func() { h.tmux("kill-server") })
	h.tmux("set-option", "remain-on-exit", "on")
	d.await("●", h.screen)
	return h
}

func (h helix) tmux(args ...string) string {
	return h.run("tmux", append([]string{"-S", filepath.Join(h.home, "tmux"), "-f", os.DevNull}, args...)...)
}

func (h helix) screen() string      { return h.tmux("capture-pane", "-p") }
func (h helix) keys(keys ...string) { h.tmux(append([]string{"send-keys"}, keys...)...) }

// awaitDiagnostic opens a picker of diagnostics until it shows text. An open picker is not updated.
func (h helix) awaitDiagnostic(picker, text string) {
	h.await(text, func() string {
		h.keys("Space", picker)
		shown := h.await("severity", h.screen)
		h.keys("C-c")
		h.await("closed", func() string {
			if shown := h.screen(); strings.Contains(shown, "severity") {
				return shown
			}
			return "closed"
		})
		return shown
	})
}

// fix goes to the first finding of rootwrite, takes the action whose title holds part, and saves.
func (h helix) fix(part string) {
	h.keys("Space", "d")
	h.await("rootwrite", h.screen)
	h.keys("Enter", "Space", "a")
	menu := strings.Split(h.await(part, h.screen), "\n")
	row := func(part string) int {
		return slices.IndexFunc(menu, func(line string) bool { return strings.Contains(line, part) })
	}
	// The os.Root fix must be the first.
	h.keys(append(slices.Repeat([]string{"Down"}, row(part)-row(rootFix)), "Enter")...)
	h.await("store.go [+]", h.screen)
	h.keys(":write-all", "Enter")
	h.await("saved", func() string {
		if shown := h.screen(); strings.Contains(shown, "[+]") || !strings.Contains(shown, "written") {
			return shown
		}
		return "saved"
	})
	// Unlike the end of its terminal, this has Helix shut its servers down.
	h.keys(":quit-all", "Enter")
	h.await("Pane is dead", h.screen)
}
