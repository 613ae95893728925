// Package config reads rootfix.toml, which the command and the language server share.
package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// FileName is the name of the file at the root of a module or workspace.
const FileName = "rootfix.toml"

// Settings are the defaults, changed by what a file says.
type Settings struct {
	File      string   // absolute, or "" if there is none
	Analyzers []string // those that are on, in order of precedence
	Strategy  rewrite.Strategy
	Level     rule.Level
	Baseline  string   // absolute, or ""
	Tags      []string // nil leaves the tags in GOFLAGS in force
	Confine   []string // the roots to confine whatever their verdicts, or "all"
	Only      []string // the roots to report; only a flag sets it
	NoGuards  bool     // disable names rootguard, so not even the guards that let ".." through are reported

	exclude []pattern
}

// Defaults returns the settings that hold without a file.
func Defaults() *Settings {
	return &Settings{Analyzers: rule.Defaults(), Strategy: rewrite.Auto}
}

// Find returns the settings for an absolute directory: those at the root of
// its module, or else at the root of its workspace, or else the defaults.
func Find(dir string) (*Settings, error) {
	for _, root := range []string{above(dir, "go.mod"), workspaceOf(dir)} {
		if root == "" {
			continue
		}
		name := filepath.Join(root, FileName)
		// A dangling link is a file that cannot be read, not a missing one.
		if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return Read(name)
		}
	}
	return Defaults(), nil
}

// Read returns the settings in the file with an absolute name. A fault in its text is an *Error.
func Read(name string) (*Settings, error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return Parse(name, content)
}

func workspaceOf(dir string) string {
	switch work := os.Getenv("GOWORK"); work {
	case "off":
		return ""
	case "", "auto":
		return above(dir, "go.work")
	default:
		return filepath.Dir(work)
	}
}

// above returns the nearest directory, from dir upwards, that holds the named file, or "".
func above(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
