package main

import (
	"encoding/json"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A corpus is a directory, a module at the version that lsp/go.mod selects, or else the Go tree's src/cmd.
type corpus struct{ name, module, dir string }

var corpora = []corpus{
	{name: "cmd"},
	{name: "gopls", module: "golang.org/x/tools/gopls"},
	{name: "tools", module: "golang.org/x/tools"},
	{name: "mod", module: "golang.org/x/mod"},
	{name: "staticcheck", module: "honnef.co/go/tools"},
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

// fromDirectories names each corpus after its directory.
func fromDirectories(dirs []string) ([]corpus, error) {
	var all []corpus
	for _, dir := range dirs {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		all = append(all, corpus{name: filepath.Base(dir), dir: dir})
	}
	return all, nil
}

// A tree is a writable copy of a corpus. Its shell runs in the copied module.
type tree struct {
	shell
	name, version string
	goCommand     string
	work          string // the folder that gets the diff
	testAll       bool   // run the tests of the whole module, not just of the changed packages
}

func (c corpus) copyTo(work string) (*tree, error) {
	top, err := os.MkdirTemp(work, c.name+"-")
	if err != nil {
		return nil, err
	}
	if c.module == "" && c.dir == "" {
		return c.copyGoTree(top)
	}
	module := struct{ Dir, Version string }{Dir: c.dir}
	if c.module != "" {
		text, err := shell{dir: "lsp"}.output("go", "mod", "download", "-json", c.module)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal([]byte(text), &module); err != nil {
			return nil, err
		}
	}
	t := &tree{shell: shell{dir: top}, name: c.name, version: module.Version, goCommand: "go", work: work, testAll: c.dir != ""}
	if err := os.CopyFS(top, os.DirFS(module.Dir)); err != nil {
		return nil, fmt.Errorf("copying %s: %w", module.Dir, err)
	}
	// Listing downloads what the packages and their tests import, and no more.
	_, err = t.output("go", "list", "-deps", "-test", "./...")
	return t, err
}

// raiseGo sets the module's go line to least, unless it is there already.
func (t *tree) raiseGo(least string) error {
	now, err := t.output(t.goCommand, "list", "-m", "-f={{.GoVersion}}")
	if err != nil || version.Compare("go"+now, "go"+least) >= 0 {
		return err
	}
	if _, err := t.output(t.goCommand, "mod", "edit", "-go="+least, "-toolchain=none"); err != nil {
		return err
	}
	// A newer go line can need more requirements spelled out.
	_, err = t.output(t.goCommand, "list", "-mod=mod", "-deps", "-test", "./...")
	return err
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
		name: c.name, version: version, goCommand: filepath.Join(bin, "go"), work: filepath.Dir(top),
	}, os.CopyFS(top, os.DirFS(goroot))
}
