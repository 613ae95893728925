package load

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/types"
	"strings"
)

// A Unit is a type-checked package. Check keeps none after its visit, so that its syntax can be freed.
type Unit struct {
	*Package
	Syntax []*ast.File
	Types  *types.Package
	Sizes  types.Sizes
	Info   *types.Info // nil unless the package is to be analysed
}

// Check type-checks the packages in parallel, even those with errors, and
// visits each after its imports. Its error is ctx's.
//
// The named packages are checked whole, and so are the dependencies that they
// reach and that analysed accepts. Only the packages that it accepts get an Info.
func (g *Graph) Check(ctx context.Context, analysed func(*Package) bool, visit func(*Unit)) error {
	return g.CheckOnly(ctx, func(p *Package) bool { return p.Named }, analysed, visit)
}

// CheckOnly is Check with the targets in the place of the named packages.
// Unless it fails it may be called again: each call makes new types from the same bytes.
func (g *Graph) CheckOnly(ctx context.Context, target, analysed func(*Package) bool, visit func(*Unit)) error {
	for _, p := range g.Packages {
		p.target, p.needed, p.whole = target(p), false, false
	}
	if err := g.read(ctx, analysed); err != nil {
		return err
	}
	err := inOrder(ctx, g.Packages, func(p *Package) *Unit { return g.check(p, analysed(p)) }, visit)
	if err != nil {
		return err
	}
	for _, p := range g.Packages {
		if p.faulty = len(p.Errors) > 0; !g.keep {
			p.types = nil
		}
	}
	return nil
}

func (g *Graph) check(p *Package, analysed bool) *Unit {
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
	if analysed {
		u.Info = newInfo(p)
	}
	config := &types.Config{
		Importer:         importer{p},
		Sizes:            u.Sizes,
		GoVersion:        p.Module.GoVersion,
		IgnoreFuncBodies: !p.whole,
		Error: func(err error) {
			if e, ok := err.(types.Error); ok && parsed && p.counts(e) {
				p.Errors = append(p.Errors, Error{g.Fset.PositionFor(e.Pos, false), strings.TrimSpace(e.Msg)})
			}
		},
	}
	_ = types.NewChecker(config, g.Fset, p.types, u.Info).Files(u.Syntax) // errors go to config.Error
	p.release()
	return u
}

// counts reports whether a type error is a fault in the package.
func (p *Package) counts(err types.Error) bool {
	switch {
	case p.faulty:
		return false
	case p.seesC && !p.target:
		return false // without cgo a fault is not certain, and must not block its importers
	case (p.seesC || p.Standard) && causedByCgo.MatchString(err.Msg):
		return false
	case p.whole:
		return true
	}
	// Pruning leaves imports unused, which is a soft error. A fault in the
	// standard library that matters shows again in the package that uses it.
	return !err.Soft && !p.Standard
}

// parse fills in u.Syntax, and reports whether the package is free of errors so far.
func (g *Graph) parse(u *Unit) bool {
	mode := parser.SkipObjectResolution
	if u.whole {
		mode |= parser.ParseComments
	}
	var errs []Error
	for _, f := range u.Files {
		if f.text == nil {
			continue
		}
		syntax, err := parser.ParseFile(g.Fset, f.Name, f.text, mode)
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			file := g.Fset.File(syntax.FileStart)
			for _, e := range list {
				errs = append(errs, Error{file.PositionFor(file.Pos(e.Pos.Offset), false), e.Msg})
			}
		}
		u.Syntax = append(u.Syntax, syntax)
	}
	if errs != nil && !u.faulty && (u.whole || !u.Standard) {
		u.Errors = errs // go list's error, if any, is the first of these
	}
	return errs == nil
}

// newInfo sizes the large maps for the package, to spare the cost of growing them.
func newInfo(p *Package) *types.Info {
	size := p.size()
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
		return nil, errors.New("it is part of an import cycle, or go list did not see the import")
	case dep.Name == "" && len(dep.Errors) > 0:
		return nil, errors.New(dep.Errors[0].Message)
	}
	return dep.types, nil
}
