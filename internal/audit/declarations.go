package audit

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A declared is a name that a package declares.
type declared struct {
	function string // for a local variable
	name     string // "Store", "Store.dir", "Store.Save" or a local variable's
	field    bool
}

// declarations holds the type of each name as text. Several locals of a function can share a name.
type declarations map[declared][]string

func declarationsOf(p Package) declarations {
	all := declarations{}
	add := func(d declared, t types.Type) { all[d] = append(all[d], types.TypeString(t, nil)) }
	for _, name := range p.Types.Scope().Names() {
		switch obj := p.Types.Scope().Lookup(name).(type) {
		case *types.Func:
			add(declared{name: name}, promised(obj))
		case *types.TypeName:
			all.addType(obj, add)
		default:
			add(declared{name: name}, obj.Type())
		}
	}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && isHelperDecl(fn) {
				continue // a fix may replace it whole
			}
			function := nameOf(decl)
			for n := range ast.Preorder(decl) {
				if id, ok := n.(*ast.Ident); ok && id.Name != "_" && function != "" {
					if v, ok := p.Info.Defs[id].(*types.Var); ok && !v.IsField() && !isClosure(v) {
						add(declared{function: function, name: v.Name()}, v.Type())
					}
				}
			}
		}
	}
	return all
}

// isClosure reports whether a variable holds a function. Like a private function, that may gain a parameter.
func isClosure(v *types.Var) bool {
	_, ok := v.Type().(*types.Signature)
	return ok
}

func (all declarations) addType(obj *types.TypeName, add func(declared, types.Type)) {
	if fields, ok := obj.Type().Underlying().(*types.Struct); ok {
		all[declared{name: obj.Name()}] = []string{"struct"}
		for field := range fields.Fields() {
			add(declared{name: obj.Name() + "." + field.Name(), field: true}, field.Type())
		}
	} else {
		add(declared{name: obj.Name()}, obj.Type().Underlying())
	}
	if named, ok := obj.Type().(*types.Named); ok {
		for method := range named.Methods() {
			add(declared{name: obj.Name() + "." + method.Name()}, promised(method))
		}
	}
}

// promised returns what a fix must keep of a function's type. A private one may gain a parameter for the root.
func promised(fn *types.Func) types.Type {
	if fn.Exported() {
		return fn.Signature()
	}
	return fn.Signature().Results()
}

func (all declarations) changesSince(before declarations) (faults []Fault) {
	for d, now := range all {
		owner, member, isMember := strings.Cut(d.name, ".")
		_, oldOwner := before[declared{name: owner}]
		switch old, existed := before[d]; {
		case existed:
			if !slices.ContainsFunc(old, func(t string) bool { return slices.Contains(now, t) }) {
				faults = append(faults, Fault{ChangedType, d.function, d.name})
			}
		case d.function != "", isMember && !oldOwner: // a new local, or part of a helper's own type
		case d.field:
			faults = append(faults, Fault{AddedField, "", d.name})
		case token.IsExported(member), !isMember && token.IsExported(d.name):
			faults = append(faults, Fault{AddedExport, "", d.name})
		}
	}
	return faults
}
