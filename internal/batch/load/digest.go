package load

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/analysis"
)

// A Digest stands for the source of a package in one build configuration.
type Digest struct {
	Own  []byte
	Deep []byte // with the source of all that it depends on
}

// Digests returns the digest of each package. The Go version stands for the
// source of a package that included rejects, and its size and time for a file
// in the module cache. Check then parses the very bytes that were digested, or fails.
func (g *Graph) Digests(included func(*Package) bool) map[*Package]Digest {
	own := make([][]byte, len(g.Packages))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range g.Packages {
		group.Go(func() error { own[i] = g.ownDigest(p, included(p)); return nil })
	}
	group.Wait()

	digests := map[*Package]Digest{}
	for i, p := range g.Packages {
		deep := sha256.New()
		deep.Write(own[i])
		for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
			fmt.Fprintf(deep, "%q %x\n", path, digests[p.Imports[path]].Deep)
		}
		digests[p] = Digest{own[i], deep.Sum(nil)}
	}
	return digests
}

func (g *Graph) ownDigest(p *Package, withSource bool) []byte {
	hash := sha256.New()
	m := p.Module
	fmt.Fprintf(hash, "%q %t %t\n", []string{g.Env.GOVERSION, g.Env.GOOS, g.Env.GOARCH, p.Path, m.Path, m.Version, m.GoVersion}, m.Main, p.seesC)
	for _, f := range p.Files {
		fmt.Fprintf(hash, "%q ", filepath.Base(f.Name))
		switch {
		case !withSource:
		case !p.Named && inModuleCache(m) && !g.Overlaid(f.Name):
			// These are most of the bytes, and do not change unless someone tampers with them.
			if info, err := os.Stat(f.Name); err == nil { //rootfix:ignore the go command follows a linked Go file too
				fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano())
			}
		case g.readFile(f) == nil: // a failure is reported when the package is read for checking
			f.digest = digestOf(f.Content)
			fmt.Fprintf(hash, "%x\n", f.digest)
		}
	}
	p.release()
	return hash.Sum(nil)
}

// inModuleCache is false for a vendored module too, which has no Dir.
func inModuleCache(m *analysis.Module) bool {
	return m.Version != "" && m.Replace == nil && m.Dir != ""
}

func digestOf(content []byte) []byte {
	sum := sha256.Sum256(content)
	return sum[:]
}

// DeclarationsDigest stands for all of a named package without errors that can change the
// types of its importers: its source less the bodies of its functions.
func (u *Unit) DeclarationsDigest() []byte {
	hash := sha256.New()
	write := func(text []byte) { fmt.Fprintf(hash, "%d %s", len(text), text) }
	for i, file := range u.Syntax {
		for _, decl := range file.Decls {
			end := decl.End()
			if fn, ok := decl.(*ast.FuncDecl); ok {
				end = fn.Type.End()
			}
			write(u.Files[i].Content[decl.Pos()-file.FileStart : end-file.FileStart])
		}
		write([]byte(file.Name.Name + " " + file.GoVersion))
	}
	return hash.Sum(nil)
}

// DirDigest stands for every Go file in a directory, built or not, but for the known ones.
func (g *Graph) DirDigest(dir string, known ...*File) []byte {
	names := slices.Concat(slices.Collect(maps.Keys(g.overlay.contents)), slices.Collect(maps.Keys(g.overlay.replace)))
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() || entry.Type()&os.ModeSymlink != 0 {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	skipped := map[string]bool{}
	for _, f := range known {
		skipped[f.Name] = true
	}
	slices.Sort(names)
	hash := sha256.New()
	fmt.Fprintln(hash, err == nil)
	for _, name := range slices.Compact(names) {
		if filepath.Dir(name) == dir && filepath.Ext(name) == ".go" && !skipped[name] {
			content, err := g.ReadFile(name)
			fmt.Fprintf(hash, "%q %t %x\n", name, err == nil, digestOf(content))
		}
	}
	return hash.Sum(nil)
}
