//go:build editors && unix

package editors_test

import (
	"path/filepath"
	"strings"
	"testing"
)

// stockOnly gets a hint from gopls's analyzer "any", which shows that gopls runs too.
const stockOnly = "\n// Spare is not used.\nvar Spare interface{}\n"

// dropper has no error to return, so its fix needs helpers.
const dropper = `package sub

import (
	"os"
	"path/filepath"
)

func Drop(dir, name string) bool { return os.Remove(filepath.Join(dir, name)) == nil }
`

const moduleFix = "in this module"

// newDeskBeside is a desk for rootfix lsp and stock gopls.
func newDeskBeside(t *testing.T) *desk {
	d := newDesk(t)
	d.tool("rootfix")
	if version := d.run("gopls", "version"); strings.Contains(version, "rootfix") {
		t.Fatalf("gopls is not the stock one: %s", version)
	}
	d.write(filepath.Join(d.module, "store.go"), d.source()+stockOnly)
	d.write(filepath.Join(d.module, "sub", "sub.go"), dropper)
	d.write(filepath.Join(d.module, "rootfix.toml"), "enable = [\"rootstrict\"]\n")
	return d
}

// checkAllFixed relies on the command, which exits 1 if it has a finding.
func (d *desk) checkAllFixed() {
	d.t.Helper()
	d.checkFixed()
	d.run("rootfix", "./...")
	if d.run("go", "list", "-f", "{{len .GoFiles}}", "./...") == "1\n1\n" {
		d.t.Error("no file of helpers was created")
	}
}

func TestNeovimBesideGopls(t *testing.T) {
	const gopls = `vim.lsp.config("gopls", { cmd = { "gopls" }, filetypes = { "go" }, root_markers = { "go.mod" } }) vim.lsp.enable("gopls")` + "\n"
	for fix, check := range map[string]func(*desk){rootFix: (*desk).checkFixed, moduleFix: (*desk).checkAllFixed} {
		t.Run(fix, func(t *testing.T) {
			d := newDeskBeside(t)
			d.write(filepath.Join(d.home, "config", "nvim", "init.lua"), gopls+read(t, "neovim/beside.lua"))
			// The action for the module waits for the first scan of it.
			d.neovim(fix, `vim.g.sources = { "any", "rootwrite", "rootstrict" } vim.g.hover = "rootwrite, level" vim.g.elsewhere = true`)
			check(d)
		})
	}
}

func TestHelixBesideGopls(t *testing.T) {
	for fix, check := range map[string]func(*desk){rootFix: (*desk).checkFixed, moduleFix: (*desk).checkAllFixed} {
		t.Run(fix, func(t *testing.T) {
			d := newDeskBeside(t)
			d.write(filepath.Join(d.home, "config", "helix", "languages.toml"), read(t, "helix/beside.toml"))
			h := d.startHelix()
			h.awaitDiagnostic("D", "sub.go")
			h.awaitDiagnostic("d", "replaced by any")
			// rootfix comes first in the list of servers, and must not take gopls's hover away.
			h.keys(":10", "Enter", "w", "l", "Space", "k")
			d.await("size=", h.screen)
			h.keys("C-c")
			h.fix(fix)
			check(d)
		})
	}
}
