package index

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// IsAbstract reports whether a function is a method of an interface.
func IsAbstract(fn *types.Func) bool {
	return fn != nil && fn.Signature().Recv() != nil && types.IsInterface(fn.Signature().Recv().Type())
}

// Methods lists the package's methods that have a name and a body.
func (p *Package) Methods(name string) []*types.Func { return p.scan().methods[name] }

// UsesAbstract reports whether the package uses a method of that name through one of its interfaces.
func (p *Package) UsesAbstract(name string) bool { return p.scan().abstract[name] }

// Implementers returns every method of this package that a method of an interface can stand for.
// Any type may implement an interface of the standard library by chance, so those have none.
func (p *Package) Implementers(method *types.Func) []*types.Func {
	candidates := p.Methods(method.Name())
	if len(candidates) == 0 || !IsAbstract(method) || p.IsStandard(method) {
		return nil
	}
	found, ok := p.scan().implementers[method]
	if !ok {
		iface := method.Signature().Recv().Type().Underlying().(*types.Interface)
		found = slices.DeleteFunc(slices.Clone(candidates), func(fn *types.Func) bool {
			receiver := fn.Signature().Recv().Type()
			if _, isPointer := receiver.(*types.Pointer); !isPointer {
				receiver = types.NewPointer(receiver)
			}
			return fn.Signature().RecvTypeParams().Len() > 0 || !types.Implements(receiver, iface)
		})
		p.scan().implementers[method] = found
	}
	return found
}

// StoredFuncs returns the functions that a global variable or a field is given, if it is given nothing else.
func (p *Package) StoredFuncs(v *types.Var) (objects []*types.Func) {
	if v == nil || v.Pkg() != p.Pass.Pkg {
		return nil
	}
	for _, s := range p.StoresTo(v) {
		values := []ast.Expr{s.Expr}
		if table, ok := s.Expr.(*ast.CompositeLit); ok {
			values = table.Elts
		}
		for _, value := range values {
			if pair, ok := value.(*ast.KeyValueExpr); ok {
				value = pair.Value
			}
			object := flow.NamedFunc(p.Info, value)
			if object == nil || object.Signature().Recv() != nil {
				return nil
			}
			if !slices.Contains(objects, object) {
				objects = append(objects, object)
			}
		}
	}
	return objects
}
