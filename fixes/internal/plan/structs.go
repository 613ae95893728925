package plan

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// structUses holds what the package does with whole structs.
type structUses struct {
	unkeyed map[*types.Var][]value // the values of literals without keys
	// fixed holds the fields whose type must stay: a path has a pointer, so equal paths may differ.
	fixed map[*types.Var]bool
}

func (p *Planner) structs() *structUses { return remember(p, "structs", nil, p.findStructUses) }

func (p *Planner) findStructUses() *structUses {
	uses := &structUses{map[*types.Var][]value{}, map[*types.Var]bool{}}
	for id, instance := range p.Info.Instances {
		if generic, ok := p.Info.ObjectOf(id).Type().(interface{ TypeParams() *types.TypeParamList }); ok {
			for i := range generic.TypeParams().Len() {
				if types.Comparable(generic.TypeParams().At(i)) {
					uses.fix(instance.TypeArgs.At(i))
				}
			}
		}
	}
	for _, file := range p.Files {
		for n := range ast.Preorder(file.Syntax) {
			switch n := n.(type) {
			case *ast.CompositeLit:
				uses.addLiteral(n, structOf(p.Info.TypeOf(n)))
			case *ast.BinaryExpr:
				uses.fix(p.Info.TypeOf(n.X))
			case *ast.MapType:
				uses.fix(p.Info.TypeOf(n.Key))
			case *ast.CallExpr:
				if to := p.Info.Types[n.Fun]; to.IsType() && len(n.Args) == 1 && structOf(to.Type) != nil && structOf(p.Info.TypeOf(n.Args[0])) != nil {
					uses.fix(structOf(to.Type))
					uses.fix(structOf(p.Info.TypeOf(n.Args[0])))
				} else if callee := flow.Callee(p.Info, n); callee != nil && callee.Pkg() != nil && slices.Contains([]string{"fmt", "log", "log/slog"}, callee.Pkg().Path()) {
					uses.addPrinted(p.Info, n.Args)
				}
			}
		}
	}
	return uses
}

func (u *structUses) addLiteral(lit *ast.CompositeLit, fields *types.Struct) {
	for i, e := range lit.Elts {
		if _, keyed := e.(*ast.KeyValueExpr); !keyed && fields != nil && i < fields.NumFields() {
			u.unkeyed[fields.Field(i).Origin()] = append(u.unkeyed[fields.Field(i).Origin()], valueOf(e))
		}
	}
}

// addPrinted notes the structs whose fields a call of package fmt or log may print.
func (u *structUses) addPrinted(info *types.Info, args []ast.Expr) {
	for _, arg := range args {
		u.addPrintedType(info.TypeOf(arg), map[types.Type]bool{})
	}
}

func (u *structUses) addPrintedType(t types.Type, seen map[types.Type]bool) {
	if t == nil || seen[t] {
		return
	}
	isTop := len(seen) == 0
	seen[t] = true
	methods := types.NewMethodSet(t)
	if isTop && slices.ContainsFunc([]string{"String", "Error", "Write"}, func(name string) bool { return methods.Lookup(nil, name) != nil }) {
		return
	}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for field := range t.Fields() {
			u.fixed[field.Origin()] = true
			u.addPrintedType(field.Type(), seen)
		}
	case *types.Pointer:
		if isTop { // deeper ones print as addresses
			u.addPrintedType(t.Elem(), seen)
		}
	case interface{ Elem() types.Type }:
		u.addPrintedType(t.Elem(), seen)
	}
}

func (u *structUses) fix(t types.Type) {
	if t == nil {
		return
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		u.fix(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			u.fixed[field.Origin()] = true
			u.fix(field.Type())
		}
	}
}

// structOf returns the struct that t is or points to, or nil.
func structOf(t types.Type) *types.Struct {
	if t == nil {
		return nil
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, _ := t.Underlying().(*types.Struct)
	return fields
}
