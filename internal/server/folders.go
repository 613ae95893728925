package server

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/rootfix/rootfix/internal/server/protocol"
)

func (s *server) addFolders(folders []protocol.Folder) {
	for _, folder := range folders {
		if dir, err := folder.URI.File(); err != nil {
			s.outbox.log("", "a folder is not analysed: %v", err)
		} else {
			s.folders = append(s.folders, dir)
		}
	}
}

func (s *server) didChangeFolders(_ context.Context, p *protocol.FoldersParams) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, folder := range p.Event.Removed {
		if dir, err := folder.URI.File(); err == nil {
			s.folders = slices.DeleteFunc(s.folders, func(other string) bool { return other == dir })
		}
	}
	s.addFolders(p.Event.Added)
	s.findModules()
	return nil, nil
}

// watchFolders notices modules that are created, removed, or added to a go.work file.
func (s *server) watchFolders() {
	poll(s.ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.phase == running {
			s.findModules()
		}
	})
}

// findModules starts the modules of the folders and of the open files, and stops any other.
func (s *server) findModules() {
	wanted := map[string]bool{}
	for _, folder := range s.folders {
		for _, dir := range append(usedBy(filepath.Join(folder, "go.work")), folder) {
			wanted[moduleDir(dir)] = true
		}
	}
	for name := range s.buffers {
		dir := moduleDir(filepath.Dir(name))
		if wanted[dir] = true; dir == "" {
			s.outbox.show(protocol.Warning, name, "%s is not analysed: it is outside any module (no go.mod above it)", name)
		}
	}
	delete(wanted, "")
	for dir, m := range s.modules {
		if !wanted[dir] {
			m.stop()
			m.withdraw()
			delete(s.modules, dir)
		}
	}
	for dir := range wanted {
		if s.modules[dir] == nil {
			s.modules[dir] = startModule(s, dir)
		}
	}
}

// moduleOf returns the innermost running module that holds a file, or nil.
func (s *server) moduleOf(name string) *module {
	for dir := range upFrom(filepath.Dir(name)) {
		if m := s.modules[dir]; m != nil {
			return m
		}
	}
	return nil
}

// moduleDir returns the directory of the nearest go.mod, from dir upwards, or "".
func moduleDir(dir string) string {
	for dir := range upFrom(dir) {
		if hasGoMod(dir) {
			return dir
		}
	}
	return ""
}

func hasGoMod(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil && !info.IsDir()
}

// usedBy returns the module directories of a go.work file. If it cannot be
// read there are none, and the go command will say why.
func usedBy(work string) (dirs []string) {
	content, err := os.ReadFile(work)
	if err != nil {
		return nil
	}
	file, err := modfile.ParseWork(work, content, nil)
	if err != nil {
		return nil
	}
	for _, use := range file.Use {
		dir := filepath.FromSlash(use.Path)
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(filepath.Dir(work), dir)
		}
		dirs = append(dirs, filepath.Clean(dir))
	}
	return dirs
}

// upFrom yields a directory and each one above it.
func upFrom(dir string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for dir := dir; yield(dir) && dir != filepath.Dir(dir); {
			dir = filepath.Dir(dir)
		}
	}
}

// within reports whether name is dir or lies below it.
func within(dir, name string) bool {
	rel, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(rel)
}

// reaches reports whether the pattern ./... leads from the module to a directory in it.
func (m *module) reaches(dir string) bool {
	for ; dir != m.dir; dir = filepath.Dir(dir) {
		if isSkipped(filepath.Base(dir)) {
			return false
		}
	}
	return true
}

// isSkipped reports whether ./... passes over a directory with this name.
func isSkipped(name string) bool { return isHidden(name) || name == "testdata" || name == "vendor" }

func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }
