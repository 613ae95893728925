package driver_test

import (
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/rule"
)

func TestWrappersOfJoin(t *testing.T) {
	program := loadFiles(t, `
-- paths/paths.go --
package paths

import (
	"path/filepath"
	"strings"
)

func Join(parts ...string) string { return filepath.ToSlash(filepath.Join(parts...)) }

func Unix(parts ...string) string { return strings.ReplaceAll(filepath.Join(parts...), "\\", "/") }

func Flat(parts ...string) string { return strings.ReplaceAll(filepath.Join(parts...), "/", "_") }
-- a.go --
package m

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"example.com/m/paths"
)

func Joined(dir, name string) { os.Remove(paths.Join(dir, name)) }
func Fixed(dir string)        { os.Remove(paths.Join(dir, "index")) }
func Flat(dir, name string)   { os.Remove(paths.Flat(dir, name)) }

func Checked(dir string, r *http.Request) {
	if name := r.FormValue("f"); filepath.IsLocal(name) {
		os.Remove(paths.Join(dir, name))
	}
}

func Respelled(dir string, r *http.Request) {
	if name := r.FormValue("f"); filepath.IsLocal(name) {
		os.Remove(paths.Unix(dir, name))
	}
}

func RespelledInline(dir string, r *http.Request) {
	if name := r.FormValue("f"); filepath.IsLocal(name) {
		os.Remove(strings.ReplaceAll(filepath.Join(dir, name), "\\", "/"))
	}
}
`)
	expect(t, raised(t, program, rule.Defaults()...),
		"Joined rootwrite/write medium", "Checked rootwrite/write medium", "Respelled rootwrite/write high", "RespelledInline rootwrite/write high")
}

func TestPathsInAnotherPackagesOptions(t *testing.T) {
	program := loadFiles(t, `
-- config/config.go --
package config

import "os"

type Config struct{ Cache, Label string }

func New() *Config { return &Config{} }

func (c *Config) Prepare() error { return os.MkdirAll(c.Cache, 0o700) }
-- updater/updater.go --
package updater

import "example.com/m/config"

type Updater struct{ cfg *config.Config }

func New(cfg *config.Config) (*Updater, error) {
	u := &Updater{cfg: cfg}
	return u, u.cfg.Prepare()
}
-- a.go --
package m

import (
	"path/filepath"

	"example.com/m/config"
	"example.com/m/updater"
)

func Assigned(dir, name string) {
	cfg := config.New()
	cfg.Cache = filepath.Join(dir, name)
	updater.New(cfg)
}

func Labelled(dir, name string) {
	cfg := config.New()
	cfg.Cache, cfg.Label = dir, filepath.Join(dir, name)
	updater.New(cfg)
}

type Job struct{ Dir, Name string }

func (j *Job) options() config.Config { return config.Config{Cache: filepath.Join(j.Dir, j.Name)} }

func (j *Job) Returned() {
	cfg := j.options()
	cfg.Prepare()
}
`)
	expect(t, raised(t, program, rule.Defaults()...), "Assigned rootwrite/write medium", "Job.Returned rootwrite/write medium")
}

func TestStandardFieldsAreUnrelated(t *testing.T) {
	program := loadFiles(t, `
-- a.go --
package m

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
)

func Redirect(r *http.Request) string { return (&url.URL{Path: r.FormValue("to")}).String() }

func Drop(dir string, mirror *url.URL) { os.Remove(filepath.Join(dir, mirror.Path)) }
`)
	expect(t, raised(t, program, rule.Defaults()...), "Drop rootwrite/write medium")
}

func TestDecodingHelperIsNoHandler(t *testing.T) {
	program := loadFiles(t, `
-- a.go --
package m

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
)

type options struct{ File string }

func Decode(ctx context.Context, raw json.RawMessage, into any) error { return json.Unmarshal(raw, into) }

func Configured(ctx context.Context, dir string) {
	var o options
	Decode(ctx, json.RawMessage(os.Getenv("OPTIONS")), &o)
	os.Remove(filepath.Join(dir, o.File))
}

func Tool(ctx context.Context, dir string, raw json.RawMessage) {
	var o options
	Decode(ctx, raw, &o)
	os.Remove(filepath.Join(dir, o.File))
}
`)
	expect(t, raised(t, program, rule.Defaults()...), "Configured rootwrite/write medium", "Tool rootwrite/write high")
}
