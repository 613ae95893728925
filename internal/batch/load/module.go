package load

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/analysis"
)

// moduleOf returns a package's module as analyzers expect it, and the
// module's directory if it is a main module.
func moduleOf(l *listed, env Env) (module *analysis.Module, home string) {
	if l.Module != nil {
		m := *l.Module
		if m.GoVersion != "" {
			m.GoVersion = "go" + m.GoVersion
		}
		if m.Main {
			home = m.Dir
		}
		return &m, home
	}
	// go list gives no module for the Go tree, nor for files named on the command line.
	module = new(analysis.Module)
	if l.DepOnly {
		return module, ""
	}
	// Analyzers skip a standard package unless it has a module.
	if module.Path = l.path(); l.Standard {
		module.Path = "std"
	}
	if inModule(l.Dir, env.GOMOD) {
		home = filepath.Dir(env.GOMOD)
		module.GoVersion = goVersionIn(env.GOMOD)
	}
	return module, home
}

// inModule reports whether dir belongs to the module of the given go.mod file.
func inModule(dir, gomod string) bool {
	if filepath.Base(gomod) != "go.mod" {
		return false
	}
	rel, err := filepath.Rel(filepath.Dir(gomod), dir)
	if err != nil || !filepath.IsLocal(rel) || strings.HasPrefix(filepath.ToSlash(rel)+"/", "vendor/") {
		return false
	}
	for ; rel != "."; rel, dir = filepath.Dir(rel), filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return false
		}
	}
	return true
}

// goVersionIn returns the Go version that a go.mod file declares, if it declares one.
func goVersionIn(gomod string) string {
	content, err := os.ReadFile(gomod)
	if err != nil {
		return ""
	}
	file, err := modfile.ParseLax(gomod, content, nil)
	if err != nil || file.Go == nil {
		return ""
	}
	return "go" + file.Go.Version
}
