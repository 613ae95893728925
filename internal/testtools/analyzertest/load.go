package analyzertest

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"
)

// A Program is a parsed and type-checked module. Its file names are the keys of Files.
type Program struct {
	Files    Files
	Fset     *token.FileSet
	Packages []*packages.Package // by import path; each includes its _test.go files
}

// Load type-checks a module. On syntax and type errors it returns them together
// with a program that can still be checked, as an editor would.
func Load(files Files) (*Program, error) {
	module, err := parseModule(files)
	if err != nil {
		return nil, err
	}
	l := &loader{
		program:  &Program{Files: files, Fset: token.NewFileSet()},
		module:   module,
		packages: map[string]*packages.Package{},
	}
	l.program.Fset.AddFile("standard library", -1, stdPositions)
	l.parse()
	for _, path := range slices.Sorted(maps.Keys(l.packages)) {
		l.typeCheck(l.packages[path])
		l.program.Packages = append(l.program.Packages, l.packages[path])
	}
	return l.program, errors.Join(l.errors...)
}

func parseModule(files Files) (*packages.Module, error) {
	module := &packages.Module{Path: DefaultModule, Dir: ".", GoVersion: "1.25", Main: true}
	text, ok := files["go.mod"]
	if !ok {
		return module, nil
	}
	f, err := modfile.ParseLax("go.mod", []byte(text), nil)
	if err != nil {
		return nil, err
	}
	if f.Module == nil || f.Go == nil {
		return nil, errors.New("go.mod needs a module line and a go line")
	}
	module.Path, module.GoVersion = f.Module.Mod.Path, f.Go.Version
	return module, nil
}

type loader struct {
	program  *Program
	module   *packages.Module
	packages map[string]*packages.Package
	errors   []error
}

func (l *loader) parse() {
	files := l.program.Files
	context := build.Default
	context.JoinPath = path.Join
	context.OpenFile = func(name string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(files[name])), nil
	}
	ignored := map[string][]string{}
	for _, name := range files.Names() {
		if !strings.HasSuffix(name, ".go") {
			continue
		}
		importPath := path.Join(l.module.Path, path.Dir(name))
		if match, err := context.MatchFile(path.Dir(name), path.Base(name)); err == nil && !match {
			ignored[importPath] = append(ignored[importPath], name)
			continue
		}
		syntax, err := parser.ParseFile(l.program.Fset, name, files[name], parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			l.errors = append(l.errors, err)
		}
		if !syntax.Package.IsValid() {
			continue
		}
		if strings.HasSuffix(name, "_test.go") && strings.HasSuffix(syntax.Name.Name, "_test") {
			importPath += "_test"
		}
		pkg := l.packages[importPath]
		if pkg == nil {
			pkg = &packages.Package{
				ID: importPath, PkgPath: importPath, Name: syntax.Name.Name,
				Fset: l.program.Fset, Module: l.module, Imports: map[string]*packages.Package{},
				TypesSizes: types.SizesFor("gc", build.Default.GOARCH),
			}
			l.packages[importPath] = pkg
		}
		pkg.GoFiles = append(pkg.GoFiles, name)
		pkg.CompiledGoFiles = pkg.GoFiles
		pkg.Syntax = append(pkg.Syntax, syntax)
	}
	for importPath, pkg := range l.packages {
		pkg.IgnoredFiles = ignored[importPath]
	}
}

func (l *loader) typeCheck(pkg *packages.Package) {
	if pkg.TypesInfo != nil {
		return
	}
	pkg.TypesInfo = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
	config := types.Config{
		GoVersion: "go" + l.module.GoVersion,
		Sizes:     pkg.TypesSizes,
		Importer:  importerFunc(func(path string) (*types.Package, error) { return l.importInto(pkg, path) }),
		Error: func(err error) {
			l.errors = append(l.errors, err)
			pkg.TypeErrors = append(pkg.TypeErrors, err.(types.Error))
		},
	}
	// config.Error has seen every error.
	pkg.Types, _ = config.Check(pkg.PkgPath, l.program.Fset, pkg.Syntax, pkg.TypesInfo)
}

// importInto leaves the standard library out of pkg.Imports, so it is never analysed.
func (l *loader) importInto(pkg *packages.Package, path string) (*types.Package, error) {
	dep := l.packages[path]
	if dep == nil {
		return importStd(path)
	}
	l.typeCheck(dep)
	if dep.Types == nil {
		return nil, fmt.Errorf("import cycle through %s", path)
	}
	pkg.Imports[path] = dep
	return dep.Types, nil
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }
