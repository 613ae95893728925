package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/testtools/drivertest"
)

// newApp returns a module that has the shipped configuration, with its
// settings replaced by the given ones unless they are "shipped".
func newApp(t *testing.T, settings string) *drivertest.App {
	t.Helper()
	data, err := os.ReadFile("../golangci.yml")
	if err != nil {
		t.Fatal(err)
	}
	config := string(data)
	if settings != "shipped" {
		head, _, found := strings.Cut(config, "        settings:")
		if !found {
			t.Fatal("golangci.yml has no plug-in settings")
		}
		config = head + "        " + settings + "\n"
	}
	app := drivertest.NewApp(t)
	if err := os.WriteFile(filepath.Join(app.Dir, ".golangci.yml"), []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	return app
}

func TestPlugin(t *testing.T) {
	host := drivertest.Build(t, ".")
	t.Setenv("GOLANGCI_LINT_CACHE", t.TempDir())
	lint := func(app *drivertest.App, status int, args ...string) string {
		return app.Run(status, host, append([]string{"run", "--allow-parallel-runners", "--enable-only=rootfix", "--max-same-issues=0"}, args...)...)
	}

	defaults := []string{"rootwrite", "rootread", "rootslip", "rootguard"}
	for _, tt := range []struct {
		name, settings string
		analyzers      []string
		has, lacks     string
	}{
		{"shipped", "shipped", defaults, "os.OpenRoot", ""},
		{"no settings", "", defaults, "os.OpenRoot", ""},
		{"resolve", "settings: {strategy: resolve}", defaults, "filepath.EvalSymlinks(", "os.OpenRoot"},
		{"enable", "settings: {enable: [rootstrict]}", []string{"rootwrite", "rootread", "rootslip", "rootguard", "rootstrict"}, "os.OpenRoot", `os.WriteFile(filepath.Join(s.BackupDir, "latest")`},
		{"disable", "settings: {disable: [rootread, rootguard]}", []string{"rootwrite", "rootslip"}, "os.OpenRoot", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			app := newApp(t, tt.settings)
			app.WantFindings(lint(app, 1), tt.analyzers...)
			status, left := 0, []string(nil)
			if slices.Contains(tt.analyzers, "rootguard") {
				status, left = 1, []string{"rootguard"}
			}
			// golangci-lint gives only a warning when it skips a file.
			if out := lint(app, status, "--fix"); strings.Contains(out, "level=warning") {
				t.Errorf("--fix warns:\n%s", out)
			}
			app.WantFixed(tt.has)
			if source := app.Source(); tt.lacks != "" && strings.Contains(source, tt.lacks) {
				t.Errorf("want no %s in:\n%s", tt.lacks, source)
			}
			app.WantFindings(lint(app, status), left...)
		})
	}

	t.Run("bad settings", func(t *testing.T) {
		if out := lint(newApp(t, "settings: {enable: [rootwirte]}"), 3); !strings.Contains(out, `unknown analyzer "rootwirte"`) {
			t.Errorf("want the cause, got:\n%s", out)
		}
	})
}
