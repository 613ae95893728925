package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A corpus is a module at the version that lsp/go.mod selects, or else the Go tree's src/cmd.
type corpus struct{ name, module string }

var corpora = []corpus{
	{"cmd", ""},
	{"gopls", "golang.org/x/tools/gopls"},
	{"tools", "golang.org/x/tools"},
	{"mod", "golang.org/x/mod"},
	{"staticcheck", "honnef.co/go/tools"},
}

func corpusNames() []string {
	var names []string
	for _, c := range corpora {
		names = append(names, c.name)
	}
	return names
}

func choose(names []string) ([]corpus, error) {
	var chosen []corpus
	for _, name := range names {
		i := slices.Index(corpusNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("unknown corpus %q (valid: %s)", name, strings.Join(corpusNames(), ", "))
		}
		chosen = append(chosen, corpora[i])
	}
	return chosen, nil
}

// A tree is a writable copy of a corpus. Its shell runs in the copied module.
type tree struct {
	shell
	name, version string
	goCommand     string
	original      string // the module that was copied
}

func (c corpus) copyTo(work string) (*tree, error) {
	top, err := os.MkdirTemp(work, c.name+"-")
	if err != nil {
		return nil, err
	}
	if c.module == "" {
		return c.copyGoTree(top)
	}
	text, err := shell{dir: "lsp"}.output("go", "mod", "download", "-json", c.module)
	if err != nil {
		return nil, err
	}
	var module struct{ Dir, Version string }
	if err := json.Unmarshal([]byte(text), &module); err != nil {
		return nil, err
	}
	t := &tree{shell: shell{dir: top}, name: c.name, version: module.Version, goCommand: "go", original: module.Dir}
	if err := os.CopyFS(top, os.DirFS(module.Dir)); err != nil {
		return nil, err
	}
	// Listing downloads what the packages and their tests import, and no more.
	_, err = t.output("go", "list", "-deps", "-test", "./...")
	return t, err
}

func (c corpus) copyGoTree(top string) (*tree, error) {
	text, err := shell{}.output("go", "env", "GOROOT", "GOVERSION")
	if err != nil {
		return nil, err
	}
	goroot, version, _ := strings.Cut(text, "\n")
	bin := filepath.Join(top, "bin")
	return &tree{
		shell: shell{
			dir: filepath.Join(top, "src", "cmd"),
			env: []string{"GOROOT=" + top, "GOTOOLCHAIN=local", "PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")},
		},
		name: c.name, version: version, goCommand: filepath.Join(bin, "go"), original: filepath.Join(goroot, "src", "cmd"),
	}, os.CopyFS(top, os.DirFS(goroot))
}
