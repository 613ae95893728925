package load

import (
	"context"
	"encoding/json"
	"fmt"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// listed is a package as go list prints it.
type listed struct {
	ImportPath, Name, Dir             string
	Standard, DepOnly                 bool
	GoFiles, CgoFiles, IgnoredGoFiles []string
	Imports                           []string
	ImportMap                         map[string]string
	Module                            *analysis.Module
	Error                             *struct{ Pos, Err string }
}

// Naming the fields spares the go command the work of computing the others.
const listedFields = "ImportPath,Name,Dir,Standard,DepOnly,GoFiles,CgoFiles,IgnoredGoFiles,Imports,ImportMap,Module,Error"

var unmatchedWarning = regexp.MustCompile(`(?m)^go: warning: "(.*)" matched no packages`)

// List asks the go command for the packages. It reads no source itself.
func List(ctx context.Context, cfg Config) (*Graph, error) {
	q := Ask(ctx, cfg)
	listing, err := q.Listing()
	if err != nil {
		return nil, err
	}
	return q.Graph(listing)
}

// Graph makes a new graph of a listing for the same Config.
func (q *Query) Graph(listing Listing) (g *Graph, err error) {
	cfg := q.cfg
	g = &Graph{Fset: token.NewFileSet(), keep: cfg.Keep}
	if g.Env, err = q.Env(); err != nil {
		return nil, err
	}
	if g.overlay, err = newOverlay(cfg, g.Env); err != nil {
		return nil, err
	}
	for _, match := range unmatchedWarning.FindAllStringSubmatch(listing.Messages, -1) {
		g.Unmatched = append(g.Unmatched, match[1])
	}
	byID := map[string]*Package{}
	for decoder := json.NewDecoder(strings.NewReader(listing.Packages)); decoder.More(); {
		l := new(listed)
		if err := decoder.Decode(l); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		if cfg.Tests && l.isTestMain() {
			continue
		}
		p := newPackage(l, cfg.Dir, g.Env)
		// go list prints imports first, so an edge that closes a cycle is left out.
		for _, id := range l.Imports {
			if dep := byID[id]; dep != nil {
				p.Imports[id] = dep
				p.seesC = p.seesC || dep.seesC
			}
		}
		for path, id := range l.ImportMap {
			if dep := byID[id]; dep != nil {
				delete(p.Imports, id)
				p.Imports[path] = dep
			}
		}
		byID[l.ImportPath] = p
		g.Packages = append(g.Packages, p)
	}
	return g, nil
}

func (l *listed) path() string {
	path, _, _ := strings.Cut(l.ImportPath, " [")
	return path
}

// isTestMain reports whether l is the generated main package of a test.
func (l *listed) isTestMain() bool {
	return !l.DepOnly && l.Name == "main" && strings.HasSuffix(l.ImportPath, ".test")
}

func newPackage(l *listed, dir string, env Env) *Package {
	p := &Package{
		Path: l.path(), Name: l.Name, Dir: l.Dir, Named: !l.DepOnly, Standard: l.Standard,
		Imports: map[string]*Package{},
		seesC:   len(l.CgoFiles) > 0 && !l.Standard,
	}
	p.Module, p.Home = moduleOf(l, env)
	for _, name := range slices.Concat(l.GoFiles, l.CgoFiles) {
		p.Files = append(p.Files, &File{Name: absolute(l.Dir, name), Cgo: slices.Contains(l.CgoFiles, name)})
	}
	for _, name := range l.IgnoredGoFiles {
		p.IgnoredFiles = append(p.IgnoredFiles, absolute(l.Dir, name))
	}
	if l.Error != nil {
		p.Errors = []Error{{Position: parsePosition(dir, l.Error.Pos), Message: strings.TrimSpace(l.Error.Err)}}
	}
	return p
}

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

var positionSyntax = regexp.MustCompile(`^(.+):(\d+):(\d+)$`)

func parsePosition(dir, text string) token.Position {
	match := positionSyntax.FindStringSubmatch(text)
	if match == nil {
		return token.Position{}
	}
	line, _ := strconv.Atoi(match[2])
	column, _ := strconv.Atoi(match[3])
	return token.Position{Filename: absolute(dir, match[1]), Line: line, Column: column}
}
