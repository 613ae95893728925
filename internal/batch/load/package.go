// Package load lists and type-checks Go packages from source. It compiles
// nothing, cuts the dependencies that are not analysed down to the
// declarations that are used, and keeps a package's syntax only for its visit.
package load

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// Config says what to load.
type Config struct {
	Dir      string // absolute
	Patterns []string
	Tags     []string // nil leaves the tags in GOFLAGS in force
	Env      []string // added to the go command's environment
	// Tests adds, for each named package, a variant with its test files, and its external test.
	Tests bool
	// Overlay replaces or adds files, by absolute name. It lies over any -overlay in GOFLAGS.
	Overlay map[string][]byte
	// Keep makes a check keep its types for Graph.Recheck, with all that the named packages' imports export.
	Keep bool
}

// A Graph is the named packages and their dependencies.
type Graph struct {
	Fset     *token.FileSet
	Packages []*Package // each after its imports
	Env      Env
	// Unmatched holds the patterns that match no package.
	Unmatched []string

	overlay overlay
	keep    bool
}

// Env is the part of the go command's environment that affects loading.
type Env struct {
	GOOS, GOARCH, GOVERSION, GOMOD, GOFLAGS, GOCACHE string
	CgoEnabled                                       string `json:"CGO_ENABLED"`
}

// A Package is one node of a Graph.
type Package struct {
	Path, Name, Dir string
	Named           bool // matched by a pattern, and so checked in full
	Standard        bool
	Module          *analysis.Module // never nil
	// Home is the directory of the main or workspace module that holds the
	// package. It is empty for any other package.
	Home         string
	Files        []*File
	IgnoredFiles []string            // Go files that build constraints exclude
	Imports      map[string]*Package // by the path in the source

	// Errors is complete once the package has been visited.
	Errors []Error

	seesC  bool // it, or a package it depends on, uses cgo
	faulty bool // an earlier check has found its Errors

	// The rest is for the check under way.
	target bool // it is checked for its own sake
	needed bool // some of its declarations can be reached from a target
	whole  bool // nothing is pruned from it
	types  *types.Package
}

// A File is a Go source file.
type File struct {
	Name string // absolute
	Cgo  bool
	// Content is the file as it was first read. It is kept for named packages only.
	Content []byte

	digest []byte // of the content, once Digests has read it
	text   []byte // what is to be parsed
}

// An Error is a reason why a package does not build.
type Error struct {
	Position token.Position // zero if there is none
	Message  string
}

// Named returns the packages that the patterns matched.
func (g *Graph) Named() []*Package {
	var named []*Package
	for _, p := range g.Packages {
		if p.Named {
			named = append(named, p)
		}
	}
	return named
}

// Homes returns the directories of the main modules that hold some of the packages.
func (g *Graph) Homes() (homes []string) {
	for _, p := range g.Packages {
		if p.Home != "" && !slices.Contains(homes, p.Home) {
			homes = append(homes, p.Home)
		}
	}
	return homes
}
