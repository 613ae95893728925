package goplstest

import (
	"fmt"
	"strings"
	"testing"
)

// gopls keys its cache on the files of one build, and keeps it across restarts.
// These tests change a file of another build after a fix has been cached.

// dropper has no error to return, so its fixes need helpers. The verb makes its name its own.
const dropper = `package m

import (
	"os"
	"path/filepath"
)

func Drop%s(dir, name string) bool { return os.Remove(filepath.Join(dir, name)) == nil }
`

// eachSession runs a test that goes on in the same server, and one that restarts it.
func eachSession(t *testing.T, test func(t *testing.T, next func(*client) *client)) {
	t.Run("same session", func(t *testing.T) { test(t, func(c *client) *client { return c }) })
	t.Run("restarted", func(t *testing.T) {
		test(t, func(c *client) *client {
			c.Stop()
			return connect(t, c.Dir, nil)
		})
	})
}

func TestHelpersAreNotRedeclaredInAnotherBuild(t *testing.T) {
	for name, tt := range map[string]struct{ title, constraint string }{
		"os.Root":                   {rootFix, ""},
		"resolve":                   {resolveFix, ""},
		"no file is in every build": {rootFix, "//go:build !plan9\n\n"},
	} {
		t.Run(name, func(t *testing.T) {
			eachSession(t, func(t *testing.T, next func(*client) *client) {
				c := connect(t, newModule(t, map[string]string{"a.go": tt.constraint + fmt.Sprintf(dropper, "Any"), "c_windows.go": fmt.Sprintf(dropper, "Windows")}), nil)
				c.open("a.go")
				c.onlyFinding("a.go")
				c.open("c_windows.go")
				// gopls marks the message with the system, and then finds the fixes only without the mark.
				d := c.onlyFinding("c_windows.go")
				d.Message = strings.TrimSuffix(d.Message, " [windows]")
				c.fix("c_windows.go", d, tt.title)
				c.saveAndCompile()

				c = next(c)
				c.open("a.go")
				c.fix("a.go", c.onlyFinding("a.go"), tt.title)
				c.saveAndCompile()
				if left := c.findings("a.go"); len(left) > 0 {
					t.Errorf("the fix leaves %+v", left)
				}
			})
		})
	}
}

const (
	withHelper = `package m

import (
	"os"
	"path/filepath"
)

func Save(dir, name string, data []byte) error {
	return put(filepath.Join(dir, name), data)
}

func put(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}
`
	windowsCaller = "package m\n\nfunc Mark() error { return put(`C:\\mark`, nil) }\n"
)

func TestHelperKeepsItsSignatureForAnotherBuild(t *testing.T) {
	for name, before := range map[string]map[string]string{
		"the file is new":     {"a.go": withHelper},
		"the file is changed": {"a.go": withHelper, "c_windows.go": "package m\n"},
	} {
		t.Run(name, func(t *testing.T) {
			eachSession(t, func(t *testing.T, next func(*client) *client) {
				c := connect(t, newModule(t, before), nil)
				c.open("a.go")
				c.Write("c_windows.go", windowsCaller)

				c = next(c)
				c.open("a.go")
				offered := 0
				for _, title := range c.titles("a.go", c.findings("a.go")[0]) {
					if !strings.Contains(title, "//rootfix:") {
						offered++
						c.edit("a.go", withHelper)
						c.fix("a.go", c.findings("a.go")[0], title)
						c.saveAndCompile()
					}
				}
				if offered == 0 {
					t.Errorf("no fix for %+v", c.findings("a.go"))
				}
			})
		})
	}
}
