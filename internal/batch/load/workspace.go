package load

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Homes returns the directories of the main module, or of the workspace's modules.
func Homes(ctx context.Context, cfg Config) ([]string, error) {
	env, err := ReadEnv(ctx, cfg)
	if err != nil || env.GOMOD == "" { // GOPATH mode, where go list -m fails
		return nil, err
	}
	out, _, err := runGo(ctx, cfg, "list", "-m", "-f={{.Dir}}")
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' }), err
}

// A Workspace is the packages of the main modules, named or not, and who imports whom.
type Workspace struct {
	byDir                    map[string]*Member
	importers, testImporters map[string][]*Member // by import path
}

// A Member is a package of a Workspace.
type Member struct {
	ImportPath, Dir                    string
	Imports, TestImports, XTestImports []string
	TestGoFiles, XTestGoFiles          []string
}

// ListWorkspace lists the main modules in cfg's build configuration.
func ListWorkspace(ctx context.Context, cfg Config) (*Workspace, error) {
	w := &Workspace{map[string]*Member{}, map[string][]*Member{}, map[string][]*Member{}}
	homes, err := Homes(ctx, cfg)
	if err != nil || len(homes) == 0 {
		return w, err
	}
	args := slices.Concat([]string{"list", "-e", "-json=ImportPath,Dir,Imports,TestImports,XTestImports,TestGoFiles,XTestGoFiles"}, cfg.BuildFlags(), []string{"--"})
	for _, home := range homes {
		args = append(args, filepath.Join(home, "..."))
	}
	// The patterns may name a package that "..." passes over, such as one in testdata.
	if !cfg.NamesFiles() {
		args = append(args, cfg.Patterns...)
	}
	out, _, err := runGo(ctx, cfg, args...)
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		m := new(Member)
		if err := decoder.Decode(m); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		w.byDir[m.Dir] = m
		for _, path := range m.Imports {
			w.importers[path] = append(w.importers[path], m)
		}
		for _, path := range slices.Concat(m.TestImports, m.XTestImports) {
			w.testImporters[path] = append(w.testImporters[path], m)
		}
	}
	return w, nil
}

// Affected returns, by path, the packages in the directories and those that depend on them, if only in a test.
func (w *Workspace) Affected(dirs []string) []*Member {
	var queue, affected []*Member
	for _, dir := range dirs {
		if m := w.byDir[dir]; m != nil {
			queue = append(queue, m)
		}
	}
	for seen := map[*Member]bool{}; len(queue) > 0; queue = queue[1:] {
		if m := queue[0]; !seen[m] {
			seen[m], queue = true, append(queue, w.importers[m.ImportPath]...)
			// Nothing imports a test, so the search ends there.
			affected = append(append(affected, m), w.testImporters[m.ImportPath]...)
		}
	}
	slices.SortFunc(affected, func(a, b *Member) int { return strings.Compare(a.ImportPath, b.ImportPath) })
	return slices.Compact(affected)
}
