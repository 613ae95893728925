package model

import (
	"go/ast"
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// maxTargets bounds the functions of a package that one call is bound to. The sinks of any others are merged.
const maxTargets = 16

// callTo binds a call to its callee's summary, if it has just one callee and that has one.
func (b *body) callTo(call *ast.CallExpr) *boundCall {
	if object := flow.Callee(b.Info, call); object != nil {
		return b.bindFunc(call, object, flow.Operands(b.Info, call))
	}
	if calls, complete := b.targets(call); complete && len(calls) == 1 {
		return calls[0]
	}
	return nil
}

// targets binds a call to each function in sight that it can run. complete means that it can run no other.
func (b *body) targets(call *ast.CallExpr) (calls []*boundCall, complete bool) {
	add := func(c *boundCall) {
		if c != nil {
			calls = append(calls, c)
		}
	}
	operands := flow.Operands(b.Info, call)
	if callee := b.aboutCall(call); callee.object != nil {
		add(b.bindFunc(call, callee.object, operands))
		if !callee.isAbstract() {
			return calls, true
		}
		implementations := b.pkg.implementations(callee.object)
		for _, fn := range implementations {
			add(b.bindFunc(call, fn.object, operands))
		}
		// Only this package can implement a method that it does not export.
		isSealed := !callee.object.Exported() && len(implementations) > 0 && len(implementations) < maxTargets
		return calls, isSealed || b.pkg.marksOf(callee.object).source
	}
	if !b.Info.Types[call.Fun].IsValue() {
		return nil, false
	}
	complete = true
	for _, leaf := range functionsIn(b.Value(call.Fun)) {
		if leaf.Kind == flow.Element && flow.StoredVar(b.Info, leaf.Args[0].Expr) != nil {
			leaf = leaf.Args[0].Plain() // one of a table
		}
		switch {
		case leaf.Kind == flow.Const: // declared first, so that it can call itself
		case leaf.Kind == flow.Closure:
			lit := leaf.Expr.(*ast.FuncLit)
			add(b.bind(call, summarised{local: b.fn.routine(lit)}, b.Signature(lit), operands))
		case leaf.Kind == flow.Global || leaf.Kind == flow.Field:
			objects := b.pkg.StoredFuncs(leaf.Var)
			for _, object := range objects[:min(len(objects), maxTargets)] {
				add(b.bindValue(call, object, operands))
			}
			complete = complete && len(objects) > 0 && len(objects) <= maxTargets && !leaf.Var.Exported()
		case leaf.Kind == flow.Unknown && flow.NamedFunc(b.Info, leaf.Expr) != nil:
			method := &ast.CallExpr{Fun: leaf.Expr, Args: operands} // for the receiver of a method value
			add(b.bindValue(call, flow.NamedFunc(b.Info, leaf.Expr), flow.Operands(b.Info, method)))
		default:
			complete = false
		}
	}
	return calls, complete
}

// functionsIn returns the functions that a value can be, looking into the tables that the declaration makes.
func functionsIn(v *flow.Value) (functions []*flow.Value) {
	flow.Walk(v, map[*flow.Value]bool{}, func(v *flow.Value) bool {
		isTable := v.Kind == flow.Composite && typekind.HoldsFuncs(v.Type)
		isOwnElement := v.Kind == flow.Element && v.Args[0].Kind == flow.Choice && v.Args[0].Var == nil
		if v.Kind == flow.Choice || isTable || isOwnElement {
			return true
		}
		if v.Type == nil || typekind.HoldsFuncs(v.Type) || typekind.IsAny(v.Type) {
			functions = append(functions, v)
		}
		return false
	})
	return functions
}

// implementations returns the first methods of this package that a method of an interface
// can stand for, less those that take no path and give no name.
func (pkg *pkgState) implementations(method *types.Func) (found []*function) {
	all := pkg.Implementers(method)
	if len(all) == 0 || !method.Exported() || typekind.TakesText(method.Signature()) {
		for _, object := range all[:min(len(all), maxTargets)] {
			found = append(found, pkg.byObject[object])
		}
		return found
	}
	for _, object := range all {
		if fn := pkg.byObject[object]; fn.mayDecode() {
			if found = append(found, fn); len(found) == maxTargets {
				break
			}
		}
	}
	return found
}

// bindValue is bindFunc for a function that is called through a value.
func (b *body) bindValue(call *ast.CallExpr, object *types.Func, operands []ast.Expr) *boundCall {
	s, ok := b.pkg.summaryOfValue(object)
	if !ok {
		return nil
	}
	return b.bind(call, s, object.Signature(), operands)
}

// summaryOfValue is summaryOf for a function that is used as a value, which may be a sink itself.
func (pkg *pkgState) summaryOfValue(object *types.Func) (summarised, bool) {
	callee := pkg.known(object)
	if callee.op == nil || callee.op.Kind == catalog.InFS || callee.op.IsArchive() {
		return pkg.summaryOf(object)
	}
	params, fact := flow.Params(object.Signature()), new(Summary)
	for _, arg := range callee.op.Args {
		if arg.Index < len(params) {
			fact.Sinks = append(fact.Sinks, Sink{Op: callee.op.Name, Write: arg.Write, Follow: arg.Follow, Path: paramPath(arg.Index, params[arg.Index])})
		}
	}
	return summarised{fact: fact}, true
}

func (b *body) bindFunc(call *ast.CallExpr, object *types.Func, operands []ast.Expr) *boundCall {
	s, ok := b.pkg.summaryOf(object)
	if !ok {
		return nil
	}
	return b.bind(call, s, object.Signature(), operands)
}
