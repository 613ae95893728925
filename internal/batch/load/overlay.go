package load

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// An overlay is the files that are read from somewhere other than their name.
type overlay struct {
	contents map[string][]byte
	replace  map[string]string // from GOFLAGS: another file, or "" for none
}

// overlayIndex is the file that go's -overlay flag names.
type overlayIndex struct{ Replace map[string]string }

func newOverlay(cfg Config, env Env) (overlay, error) {
	o := overlay{contents: cfg.Overlay, replace: map[string]string{}}
	name, _ := env.Flag("overlay")
	if name == "" {
		return o, nil
	}
	var index overlayIndex
	content, err := os.ReadFile(absolute(cfg.Dir, name)) //rootfix:ignore the user names this file
	if err == nil {
		err = json.Unmarshal(content, &index)
	}
	if err != nil {
		return o, fmt.Errorf("reading the -overlay in GOFLAGS: %w", err)
	}
	for from, to := range index.Replace {
		if to != "" {
			to = absolute(cfg.Dir, to)
		}
		o.replace[filepath.Clean(absolute(cfg.Dir, from))] = to
	}
	return o, nil
}

// ReadFile returns a file as the go command sees it, through the overlays.
func (g *Graph) ReadFile(name string) ([]byte, error) { return g.overlay.read(name) }

// Reader returns the ReadFile of a graph that is listed with cfg, in env.
func Reader(cfg Config, env Env) (func(name string) ([]byte, error), error) {
	o, err := newOverlay(cfg, env)
	return o.read, err
}

func (o overlay) read(name string) ([]byte, error) {
	if content, ok := o.contents[name]; ok {
		return append([]byte{}, content...), nil // an empty file is not a missing one
	}
	if other, ok := o.replace[name]; ok {
		if other == "" {
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		name = other
	}
	return os.ReadFile(name) //rootfix:ignore the go command follows an overlay, and a linked Go file, anywhere
}

// Overlaid reports whether an overlay hides the file on disk.
func (g *Graph) Overlaid(name string) bool {
	_, inMemory := g.overlay.contents[name]
	_, replaced := g.overlay.replace[name]
	return inMemory || replaced
}

// OverlayFlag stores cfg.Overlay in temporary files, and returns the flag that
// shows them to the go command, along with any overlay in GOFLAGS.
func OverlayFlag(cfg Config, env Env) (flag string, remove func(), err error) {
	o, err := newOverlay(cfg, env)
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp("", "rootfix-")
	if err != nil {
		return "", nil, err
	}
	remove = func() { os.RemoveAll(dir) }
	if err := o.store(dir); err != nil {
		remove()
		return "", nil, err
	}
	return "-overlay=" + filepath.Join(dir, "overlay.json"), remove, nil
}

func (o overlay) store(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	index, count := overlayIndex{maps.Clone(o.replace)}, 0
	for name, content := range o.contents {
		count++
		stored := strconv.Itoa(count) + "-" + filepath.Base(name) // vet's messages give this name
		if err := root.WriteFile(stored, content, 0o600); err != nil {
			return err
		}
		index.Replace[name] = filepath.Join(dir, stored)
	}
	text, err := json.Marshal(index)
	if err != nil {
		return err
	}
	return root.WriteFile("overlay.json", text, 0o600)
}

// flagSyntax matches one flag of GOFLAGS, which may be quoted as a whole.
var flagSyntax = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

// Flag returns the last value that GOFLAGS gives a flag.
func (e Env) Flag(name string) (value string, found bool) {
	for _, match := range flagSyntax.FindAllStringSubmatch(e.GOFLAGS, -1) {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(strings.Join(match[1:], ""), "-"), name+"="); ok {
			value, found = rest, true
		}
	}
	return value, found
}

// OverlayFlags returns GOFLAGS less the flags that turn on coverage. With those,
// go test compiles the files on disk and ignores an overlay (golang/go#73802).
func (e Env) OverlayFlags() string {
	return flagSyntax.ReplaceAllStringFunc(e.GOFLAGS, func(flag string) string {
		if strings.HasPrefix(strings.TrimPrefix(strings.TrimLeft(flag, `'"-`), "test."), "cover") {
			return ""
		}
		return flag
	})
}
