//go:build editors && unix

package editors_test

import (
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
)

var (
	tools      = flag.String("tools", "", "the `directory` that driver/install.sh filled")
	screenshot = flag.String("screenshot", "", "save a picture of VS Code's quick-fix menu at this absolute `path`")
)

// quietWindow keeps start-up pages and side bars out of the way.
const quietWindow = `{
	"workbench.startupEditor": "none",
	"workbench.colorTheme": "Default Dark Modern",
	"workbench.secondarySideBar.defaultVisibility": "hidden",
	"chat.disableAIFeatures": true,
	"editor.minimap.enabled": false,
	"editor.stickyScroll.enabled": false,
	"breadcrumbs.enabled": false,
	"files.autoSave": "off"
}`

func TestVSCode(t *testing.T) {
	if *tools == "" {
		t.Fatal("-tools is not set; run make test-editors")
	}
	d := newDesk(t)
	client := filepath.Join(*tools, "vscode")
	data, extensions := filepath.Join(d.home, "code"), filepath.Join(d.home, "extensions")
	d.installSettings("vscode/settings.json", filepath.Join(data, "Machine", "settings.json"))
	d.write(filepath.Join(data, "User", "settings.json"), quietWindow)
	// VS Code takes its PATH from a login shell.
	d.write(filepath.Join(d.home, ".profile"), "export PATH=\"$TEST_PATH\"\n")
	d.env = append(d.env, "SHELL=/bin/sh", "TEST_PATH="+os.Getenv("PATH"))
	d.check(os.Mkdir(extensions, 0o755))
	d.check(os.Symlink(client, filepath.Join(extensions, "rootfix-test-client")))

	log, err := os.Create(filepath.Join(d.home, "code-server.log"))
	d.check(err)
	defer log.Close()
	// The code-server launcher splits its arguments at spaces, so start its script directly.
	server := d.command("node", filepath.Join(*tools, "editors/share/code-server/out/node/entry.js"),
		"--bind-addr=127.0.0.1:0", "--auth=none", "--user-data-dir="+data, "--extensions-dir="+extensions,
		"--disable-telemetry", "--disable-update-check", "--disable-workspace-trust", "--disable-proxy")
	server.Env = append(server.Env, "EXTENSIONS_GALLERY={}")
	server.Stdout, server.Stderr = log, log
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	d.check(server.Start())
	defer func() {
		syscall.Kill(-server.Process.Pid, syscall.SIGKILL)
		server.Wait()
	}()

	started := d.await("Not serving HTTPS", func() string { return read(t, log.Name()) })
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(started)
	d.run("node", filepath.Join(client, "out/drive.js"), d.tool("chromium"), address+"?folder="+url.QueryEscape(d.module), rootFix, *screenshot)
	d.checkFixed()
}
