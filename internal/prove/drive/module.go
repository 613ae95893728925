package drive

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// A Package is the syntax and types of a package of the user's.
type Package struct {
	Types  *types.Package
	Info   *types.Info
	Syntax []*ast.File
}

// A Module indexes the functions of some packages that were type-checked together.
type Module struct {
	fset    *token.FileSet
	decls   map[types.Object]*decl
	byPkg   map[*types.Package][]*decl
	methods map[string][]*decl // by name
}

// A decl is a function, or a variable of a package with its initial value.
type decl struct {
	pkg  *Package
	obj  types.Object
	node ast.Node
	uses []use // nil until asked for
}

// A use is a mention of another declaration.
type use struct {
	of     *decl
	at     token.Pos
	called bool
}

// NewModule indexes the packages.
func NewModule(fset *token.FileSet, packages []*Package) *Module {
	m := &Module{fset, map[types.Object]*decl{}, map[*types.Package][]*decl{}, map[string][]*decl{}}
	for _, p := range packages {
		for _, file := range p.Syntax {
			for _, d := range file.Decls {
				switch d := d.(type) {
				case *ast.FuncDecl:
					if added := m.add(p, d.Name, d); d.Recv != nil && added != nil {
						m.methods[d.Name.Name] = append(m.methods[d.Name.Name], added)
					}
				case *ast.GenDecl:
					for _, spec := range d.Specs {
						if spec, ok := spec.(*ast.ValueSpec); ok && d.Tok == token.VAR {
							for _, name := range spec.Names {
								m.add(p, name, spec)
							}
						}
					}
				}
			}
		}
	}
	return m
}

func (m *Module) add(p *Package, name *ast.Ident, node ast.Node) *decl {
	obj := p.Info.Defs[name]
	if obj == nil {
		return nil
	}
	d := &decl{pkg: p, obj: obj, node: node}
	m.decls[obj], m.byPkg[p.Types] = d, append(m.byPkg[p.Types], d)
	return d
}

func (d *decl) function() *types.Func {
	fn, _ := d.obj.(*types.Func)
	return fn
}

func (d *decl) holds(pos token.Pos) bool { return d.node.Pos() <= pos && pos < d.node.End() }

// usesOf returns what d mentions. A method of an interface stands for each one that implements it.
func (m *Module) usesOf(d *decl) []use {
	if d.uses != nil {
		return d.uses
	}
	d.uses = []use{}
	called := map[types.Object]bool{}
	ast.Inspect(d.node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			called[typeutil.Callee(d.pkg.Info, n)] = true
		case *ast.Ident:
			obj := d.pkg.Info.Uses[n]
			for _, target := range m.targets(obj) {
				d.uses = append(d.uses, use{target, n.Pos(), called[obj]})
			}
		}
		return true
	})
	return d.uses
}

func (m *Module) targets(obj types.Object) []*decl {
	fn, _ := obj.(*types.Func)
	if fn != nil {
		obj = fn.Origin()
	}
	if d := m.decls[obj]; d != nil {
		return []*decl{d}
	}
	if fn == nil || fn.Signature().Recv() == nil || fn.Pkg() == nil || m.byPkg[fn.Pkg()] == nil {
		return nil
	}
	iface, ok := fn.Signature().Recv().Type().Underlying().(*types.Interface)
	return slices.DeleteFunc(slices.Clone(m.methods[fn.Name()]), func(d *decl) bool {
		return !ok || !types.Implements(types.NewPointer(deref(d.function().Signature().Recv().Type())), iface)
	})
}

// reach returns from and all that it mentions, nearest first.
func (m *Module) reach(from ...*decl) []*decl {
	all, seen := slices.Clone(from), map[*decl]bool{}
	for _, d := range from {
		seen[d] = true
	}
	for i := 0; i < len(all); i++ {
		for _, u := range m.usesOf(all[i]) {
			if !seen[u.of] {
				seen[u.of], all = true, append(all, u.of)
			}
		}
	}
	return all
}

func deref(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}
