package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A Getter lets other packages name the hidden directory in which a function builds its result:
//
//	func (t Tree) Plugin(name string) string { return filepath.Join(t.base, "plugins", name) }
//	func (t Tree) Plugins() string           { return filepath.Join(t.base, "plugins") }
type Getter struct {
	Name  string // of a method of the same receiver, or of a function if the root is a global
	Depth int    // how many of the result's elements it includes
}

// A getterKey is the variable that a path starts from.
type getterKey struct {
	receiver       *types.TypeName
	global, fields string
}

// getterOfDirectory returns the outermost getter on the way to a function's first variable name, which keeps the most boundaries.
func (fn *function) getterOfDirectory() (best Getter) {
	key, elements, ok := fn.hiddenStart()
	if !ok || !slices.ContainsFunc(elements, func(s step) bool { return !s.Const }) {
		return best
	}
	for _, getter := range fn.pkg.gettersOf(key) {
		_, fixed, _ := getter.hiddenStart()
		isPrefix := len(fixed) < len(elements) && slices.EqualFunc(fixed, elements[:len(fixed)], func(a, b step) bool { return a.Const && b.Const && a.Text == b.Text })
		// What can call a method of T cannot always call one of *T.
		isCallable := !hasPointerReceiver(getter.object) || hasPointerReceiver(fn.object)
		if isPrefix && isCallable && (best.Name == "" || len(fixed) < best.Depth) {
			best = Getter{getter.object.Name(), len(fixed)}
		}
	}
	return best
}

// hiddenStart describes a function's result, if that starts from a variable which other packages cannot name.
func (fn *function) hiddenStart() (key getterKey, elements []step, ok bool) {
	p, ok := onlyPath(summarised{local: fn.routine(fn.decl)}.results())
	if !ok {
		return key, nil, false
	}
	key, names := getterKey{global: p.Head.Var, fields: p.Head.Fields}, strings.Split(p.Head.Fields, ".")[1:]
	switch receiver := fn.object.Signature().Recv(); {
	case p.Head.Kind == symbolic.Global:
		names = append(names, p.Head.Var[strings.LastIndexByte(p.Head.Var, '.')+1:])
	case p.Head.Kind == symbolic.Parameter && p.Head.Param == 0 && receiver != nil:
		key.receiver = receiverName(receiver.Type())
	default:
		return key, nil, false
	}
	elements, ok = elementsOf(p.Steps)
	return key, elements, ok && slices.ContainsFunc(names, func(name string) bool { return !token.IsExported(name) })
}

func (pkg *pkgState) gettersOf(key getterKey) []*function {
	if pkg.getters == nil {
		pkg.getters = map[getterKey][]*function{}
		for _, fn := range pkg.functions {
			if fn.object == nil || !fn.object.Exported() || !returnsJustAString(fn.object.Signature()) || !fn.onlyJoins(symbolic.MaxSteps) {
				continue
			}
			if key, _, ok := fn.hiddenStart(); ok && (key.receiver != nil) == (fn.object.Signature().Recv() != nil) {
				pkg.getters[key] = append(pkg.getters[key], fn)
			}
		}
	}
	return pkg.getters[key]
}

// onlyJoins reports whether one more call of a function would go unnoticed.
func (fn *function) onlyJoins(depth int) bool {
	decl, _ := fn.decl.(*ast.FuncDecl)
	if depth == 0 || decl == nil || decl.Body == nil || len(decl.Body.List) != 1 {
		return false
	}
	_, returns := decl.Body.List[0].(*ast.ReturnStmt)
	return returns && !fn.anyCall(func(call staticCall) bool {
		if callee := fn.pkg.byObject[call.object]; callee != nil {
			return !callee.onlyJoins(depth - 1)
		}
		return call.does.Transfer != catalog.JoinsPath && call.does.Transfer != catalog.CleansPath
	})
}

// setsRoot reports whether a function that builds a path may first fill in its root, as a lazy one does.
func (fn *function) setsRoot() bool {
	p, ok := onlyPath(summarised{local: fn.routine(fn.decl)}.results())
	if !ok || !p.HasVariableName() || p.Head.Var+p.Head.Fields == "" {
		return false
	}
	names := strings.Split(p.Head.Var[strings.LastIndexByte(p.Head.Var, '.')+1:]+p.Head.Fields, ".")
	return fn.assigns(names, map[*function]bool{})
}

// assigns reports whether a function, or one that it mentions, assigns a field or a global that has one of the names.
func (fn *function) assigns(names []string, seen map[*function]bool) bool {
	if seen[fn] {
		return false
	}
	seen[fn] = true
	info := fn.pkg.pass.TypesInfo
	for n := range ast.Preorder(fn.decl) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				if v := storedVar(info, target); v != nil && slices.Contains(names, v.Name()) {
					return true
				}
			}
		case *ast.Ident:
			if object, ok := info.Uses[n].(*types.Func); ok {
				if other := fn.pkg.byObject[object.Origin()]; other != nil && other.assigns(names, seen) {
					return true
				}
			}
		}
	}
	return false
}

func returnsJustAString(sig *types.Signature) bool {
	return sig.Params().Len() == 0 && sig.TypeParams().Len() == 0 && sig.Results().Len() == 1 && types.Identical(sig.Results().At(0).Type(), types.Typ[types.String])
}

func hasPointerReceiver(fn *types.Func) bool {
	if fn.Signature().Recv() == nil {
		return false
	}
	_, isPointer := fn.Signature().Recv().Type().(*types.Pointer)
	return isPointer
}

func receiverName(t types.Type) *types.TypeName {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}
