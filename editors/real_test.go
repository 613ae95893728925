//go:build editors && unix

package editors_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// rootFix is a part of that fix's title.
const rootFix = "os.Root"

// strictOnly is reported only if the editor passes its analyzer switches on.
const strictOnly = `
// Evict drops a cached copy.
func Evict(key string) error {
	return os.Remove(filepath.Join("/var/cache/demo", key))
}
`

// A desk is a copy of the demo module, and a home directory for an editor.
type desk struct {
	t            *testing.T
	home, module string
	env          []string
}

func newDesk(t *testing.T) *desk {
	d := &desk{t: t, home: t.TempDir(), module: filepath.Join(t.TempDir(), "demo")}
	// A server outlives its editor for a moment, and may still be writing to its cache.
	t.Cleanup(func() { d.await("<nil>", func() string { return fmt.Sprint(os.RemoveAll(d.home)) }) })
	d.check(os.CopyFS(d.module, os.DirFS("../testdata/demo")))
	d.write(filepath.Join(d.module, "store.go"), d.source()+strictOnly)
	d.tool("gopls-rootfix")

	// The go command keeps its own settings and build cache, but not its modules, which each new gopls would index.
	goEnv := strings.Split(d.run("go", "env", "GOENV", "GOCACHE"), "\n")
	d.env = []string{"GOENV=" + goEnv[0], "GOCACHE=" + goEnv[1], "GOMODCACHE=" + filepath.Join(d.home, "modules"), "HOME=" + d.home, "TMPDIR=" + d.home}
	d.env = append(d.env, "GO_TELEMETRY_CHILD=2") // stock gopls then starts no telemetry process
	for name, dir := range map[string]string{"CONFIG": "config", "DATA": "data", "STATE": "state", "CACHE": "cache"} {
		d.env = append(d.env, "XDG_"+name+"_HOME="+filepath.Join(d.home, dir))
	}
	return d
}

func (d *desk) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) tool(name string) string {
	d.t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		d.t.Fatalf("%v; make test-editors installs it", err)
	}
	return path
}

func (d *desk) write(path, text string) {
	d.t.Helper()
	d.check(os.MkdirAll(filepath.Dir(path), 0o755))
	d.check(os.WriteFile(path, []byte(text), 0o644))
}

// installSettings copies a shipped settings file to dest, with rootstrict switched on.
func (d *desk) installSettings(shipped, dest string) string {
	d.t.Helper()
	on := strings.NewReplacer(":json-false", "t", "false", "true")
	d.write(dest, analyzerSwitch.ReplaceAllStringFunc(read(d.t, shipped), func(setting string) string {
		if strings.HasPrefix(setting, "rootstrict") {
			return on.Replace(setting)
		}
		return setting
	}))
	return dest
}

func (d *desk) driver(name string) string {
	path, err := filepath.Abs(filepath.Join("driver", name))
	d.check(err)
	return path
}

func (d *desk) command(program string, args ...string) *exec.Cmd {
	d.t.Helper()
	cmd := exec.Command(d.tool(program), args...)
	cmd.Dir = d.module
	cmd.Env = append(cmd.Environ(), d.env...)
	return cmd
}

func (d *desk) run(program string, args ...string) string {
	d.t.Helper()
	out, err := d.command(program, args...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

func (d *desk) source() string { return read(d.t, filepath.Join(d.module, "store.go")) }

// await polls look until its result holds want, and returns that result.
func (d *desk) await(want string, look func() string) string {
	d.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if got := look(); strings.Contains(got, want) {
			return got
		} else if time.Now().After(deadline) {
			d.t.Fatalf("gave up waiting for %q in:\n%s", want, got)
		}
	}
}

const savesInside = `package demo

import (
	"os"
	"testing"
)

func TestSave(t *testing.T) {
	s := &Store{BaseDir: t.TempDir()}
	if err := os.Symlink(t.TempDir(), s.BaseDir+"/link"); err != nil {
		t.Fatal(err)
	}
	if honest, hostile := s.Save("dir/key", nil), s.Save("link/key", nil); honest != nil || hostile == nil {
		t.Errorf("an honest key gives %v, and one through a link %v", honest, hostile)
	}
}
`

// checkFixed runs the saved code, which must rest on os.Root.
func (d *desk) checkFixed() {
	d.t.Helper()
	d.run("grep", "-r", "--include=*.go", "os.OpenRoot", ".")
	if unformatted := d.run("gofmt", "-d", "."); unformatted != "" {
		d.t.Errorf("the editor has left:\n%s", unformatted)
	}
	d.write(filepath.Join(d.module, "store_test.go"), savesInside)
	d.run("go", "test", "-vet=all", "./...")
}

// neovim takes a fix in store.go. The Lua code sets the driver's other variables.
func (d *desk) neovim(fix, lua string) {
	d.t.Helper()
	d.run("nvim", "--headless", "--cmd", "lua vim.g.fix = [["+fix+"]] "+lua, "store.go", "-S", d.driver("neovim.lua"))
}

func TestNeovim(t *testing.T) {
	for _, name := range []string{"init.lua", "lspconfig.lua"} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			config := filepath.Join(d.home, "config", "nvim")
			d.installSettings("neovim/"+name, filepath.Join(config, "init.lua"))
			if name == "lspconfig.lua" {
				// nvim-lspconfig works by putting such a file on the runtime path.
				d.write(filepath.Join(config, "lsp", "gopls.lua"), `return { cmd = { "gopls" }, filetypes = { "go" }, root_markers = { "go.mod" } }`)
			}
			d.neovim(rootFix, `vim.g.sources = { "rootwrite", "rootstrict" }`)
			d.checkFixed()
		})
	}
}

func TestEmacs(t *testing.T) {
	d := newDesk(t)
	init := d.installSettings("emacs/init.el", filepath.Join(d.home, "init.el"))
	d.run("emacs", "--batch", "--load", init, "--load", d.driver("emacs.el"), "--funcall", "rootfix-drive")
	d.checkFixed()
}

func TestHelix(t *testing.T) {
	d := newDesk(t)
	d.installSettings("helix/languages.toml", filepath.Join(d.home, "config", "helix", "languages.toml"))
	h := d.startHelix()
	h.awaitDiagnostic("d", "rootstrict")
	h.fix(rootFix)
	d.checkFixed()
}
