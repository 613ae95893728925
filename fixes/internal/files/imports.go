package files

import (
	"go/ast"
	"go/token"
	"go/types"
)

// An ImportUse is a mention of an imported package, or of a name that a dot import brings.
type ImportUse struct {
	Pos  token.Pos
	Spec *ast.ImportSpec
}

// ImportUses lists those of a declaration, in source order. Each fix of a file asks for the same few.
func (f *File) ImportUses(decl ast.Decl) []ImportUse {
	uses, ok := f.importUses[decl]
	if ok {
		return uses
	}
	info, selected := f.pkg.Info, map[*ast.Ident]bool{}
	for n := range ast.Preorder(decl) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			selected[sel.Sel] = true
		}
		id, ok := n.(*ast.Ident)
		if !ok || selected[id] {
			continue
		}
		object := info.Uses[id]
		_, isPackage := object.(*types.PkgName)
		if !isPackage && (object == nil || object.Pkg() == nil || object.Pkg() == f.pkg.Pass.Pkg || object.Parent() != object.Pkg().Scope()) {
			continue
		}
		for _, spec := range f.Syntax.Imports {
			if name := info.PkgNameOf(spec); name != nil && (name == object || name.Name() == "." && name.Imported() == object.Pkg()) {
				uses = append(uses, ImportUse{id.Pos(), spec})
			}
		}
	}
	if f.importUses == nil {
		f.importUses = map[ast.Decl][]ImportUse{}
	}
	f.importUses[decl] = uses
	return uses
}
