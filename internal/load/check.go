package load

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/types"
	"runtime"
	"strings"
	"sync"
)

// A Unit is a type-checked package. It is valid only while it is visited.
type Unit struct {
	*Package
	Syntax []*ast.File
	Types  *types.Package
	Sizes  types.Sizes
	// Info is nil unless the package has function bodies and Check was asked for them.
	Info *types.Info
}

// A Depth says how much of the packages a visitor needs.
type Depth int

const (
	// ErrorsOnly checks the named packages, and records no type information.
	ErrorsOnly Depth = iota
	// Bodies also keeps the functions outside the standard library that they may call.
	Bodies
)

// Check type-checks the packages in parallel, even those with errors, and
// visits each after its imports. It may be called once. Its error is ctx's.
func (g *Graph) Check(ctx context.Context, depth Depth, visit func(*Unit)) error {
	if err := g.read(ctx, depth); err != nil {
		return err
	}
	done := map[*Package]chan struct{}{}
	for _, p := range g.Packages {
		done[p] = make(chan struct{})
	}
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for _, p := range g.Packages {
		running.Go(func() {
			defer close(done[p])
			for _, dep := range p.Imports {
				<-done[dep]
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			if ctx.Err() == nil {
				visit(g.check(p, depth))
			}
		})
	}
	running.Wait()
	return ctx.Err()
}

func (g *Graph) check(p *Package, depth Depth) *Unit {
	p.types = types.NewPackage(p.Path, p.Name)
	if p.Path == "unsafe" {
		p.types = types.Unsafe
	}
	u := &Unit{Package: p, Types: p.types, Sizes: types.SizesFor("gc", g.Env.GOARCH)}
	if p.types == types.Unsafe {
		return u
	}
	defer p.types.MarkComplete()
	if !p.needed {
		return u
	}
	parsed := g.parse(u)
	if depth == Bodies && p.bodies {
		u.Info = newInfo(p)
	}
	config := &types.Config{
		Importer:         importer{p},
		Sizes:            u.Sizes,
		GoVersion:        p.Module.GoVersion,
		IgnoreFuncBodies: !p.bodies,
		Error: func(err error) {
			if e, ok := err.(types.Error); ok && parsed && p.counts(e) {
				p.Errors = append(p.Errors, Error{g.Fset.PositionFor(e.Pos, false), strings.TrimSpace(e.Msg)})
			}
		},
	}
	_ = types.NewChecker(config, g.Fset, p.types, u.Info).Files(u.Syntax) // errors go to config.Error
	if !p.Named {
		for _, f := range p.Files {
			f.Content = nil
		}
	}
	return u
}

// counts reports whether a type error is a fault in the package.
func (p *Package) counts(err types.Error) bool {
	switch {
	case p.Named:
		return !(p.seesC || p.Standard) || !causedByCgo(err)
	case p.Standard:
		return false // a fault that matters shows again in the package that uses it
	}
	// Pruning leaves imports unused, which is a soft error.
	return !err.Soft && !(p.seesC && causedByCgo(err))
}

// parse fills in u.Syntax, and reports whether the package is free of errors so far.
func (g *Graph) parse(u *Unit) bool {
	mode := parser.SkipObjectResolution
	if u.bodies {
		mode |= parser.ParseComments
	}
	var errs []Error
	for _, f := range u.Files {
		if f.Content == nil {
			continue
		}
		syntax, err := parser.ParseFile(g.Fset, f.Name, f.Content, mode)
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			file := g.Fset.File(syntax.FileStart)
			for _, e := range list {
				errs = append(errs, Error{file.PositionFor(file.Pos(e.Pos.Offset), false), e.Msg})
			}
		}
		u.Syntax = append(u.Syntax, syntax)
	}
	if errs != nil && (u.Named || !u.Standard) {
		u.Errors = errs // go list's error, if any, is the first of these
	}
	return errs == nil
}

// newInfo sizes the large maps for the package, since growing them is a fifth of type checking.
func newInfo(p *Package) *types.Info {
	size := 0
	for _, f := range p.Files {
		size += len(f.Content)
	}
	return &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue, size/16),
		Defs:         make(map[*ast.Ident]types.Object, size/128),
		Uses:         make(map[*ast.Ident]types.Object, size/24),
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
}

type importer struct{ from *Package }

func (i importer) Import(path string) (*types.Package, error) {
	if path == "C" {
		return standInForC(), errCgo
	}
	dep := i.from.Imports[path]
	switch {
	case dep == nil:
		return nil, fmt.Errorf("go list did not find it, or it is part of an import cycle")
	case dep.Name == "" && len(dep.Errors) > 0:
		return nil, errors.New(dep.Errors[0].Message)
	}
	return dep.types, nil
}
