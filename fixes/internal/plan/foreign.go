package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// rootOfResult is foreignRoot for any value.
func (p *Planner) rootOfResult(v value) (Root, bool) {
	root, ok := p.foreignRoot(p.foreign.Paths[symbolic.Span{Pos: v.expr.Pos(), End: v.expr.End()}])
	return root, ok && v.index == 0
}

// isOutOfReach reports whether another package joins a name of a path, and that can be neither carried here nor confined.
func (p *Planner) isOutOfReach(a *attempt) bool {
	isLost := func(v value) bool {
		_, named := p.rootOfResult(v)
		return !named && p.variantReturning(v) == nil
	}
	return a.site.Foreign != nil && isLost(valueOf(a.site.Foreign.Call)) || len(a.origin.names) == 0 && slices.ContainsFunc(a.origin.foreign, isLost) || p.isNamedElsewhere(a)
}

// foreignRoot spells the directory that another package's function joins its last variable name to.
func (p *Planner) foreignRoot(f *model.ForeignPath) (root Root, ok bool) {
	if f == nil || !f.HasDirs || p.obstacleAt(f.Call.Pos()) != "" || !isString(p.Info.TypeOf(f.Call)) && !isStringOrError(p.Info.TypeOf(f.Call)) {
		return Root{}, false
	}
	dirs := f.Dirs
	if f.Getter.Name != "" && f.Getter.Depth <= len(dirs) {
		root, ok = p.gottenRoot(f)
		dirs = dirs[f.Getter.Depth:]
	} else {
		root, ok = p.namedRoot(f)
	}
	for _, dir := range dirs {
		if symbolic.HasDotDot(dir.Text) || dir.Arg != nil && (p.isClimbing(dir.Arg) || !isString(p.Info.TypeOf(dir.Arg)) || !p.effects.Pure(dir.Arg)) {
			return Root{}, false
		}
		root.Dirs = append(root.Dirs, Piece{Text: dir.Text, Expr: dir.Arg})
	}
	root.IsClean, root.MayBePath = f.IsClean, f.RootVaries
	return root, ok && (!f.RootVaries || f.Fields == "" && p.placeOf(f.Operand) != nil && !p.needsTwin(p.placeOf(f.Operand)))
}

// gottenRoot spells a hidden root as a call of its getter.
func (p *Planner) gottenRoot(f *model.ForeignPath) (Root, bool) {
	if f.Operand == nil {
		importPath := flow.Callee(p.Info, f.Call).Pkg().Path()
		return Root{Import: importPath, Global: f.Getter.Name + "()"}, p.mayImport(importPath)
	}
	// A type that only embeds the receiver may have its own member of that name.
	method, _ := ast.Unparen(f.Call.Fun).(*ast.SelectorExpr)
	selection := p.Info.Selections[method]
	isOwnMethod := selection != nil && selection.Kind() == types.MethodVal && len(selection.Index()) == 1
	return Root{Expr: f.Operand, Fields: "." + f.Getter.Name + "()"}, isOwnMethod && p.effects.Pure(f.Operand)
}

func (p *Planner) namedRoot(f *model.ForeignPath) (Root, bool) {
	root := Root{Expr: f.Operand, Fields: f.Fields, Const: f.Const}
	if i := strings.LastIndexByte(f.Global, '.'); i >= 0 {
		// The package may not be among the imports, so its types are unknown. A conversion suits any.
		root.Import, root.Global, root.Convert = f.Global[:i], f.Global[i+1:], true
		isHidden := func(name string) bool { return !token.IsExported(name) }
		return root, p.mayImport(root.Import) && !slices.ContainsFunc(strings.Split(root.Global+f.Fields, "."), isHidden)
	}
	if f.Operand == nil {
		return root, f.Const != ""
	}
	t := p.Info.TypeOf(f.Operand)
	if field := p.lastField(t, f.Fields); field != nil {
		t = field.Type()
	}
	root.Convert = !isString(t)
	return root, flow.IsText(t) && p.effects.Pure(f.Operand)
}

func isStringOrError(t types.Type) bool {
	results, ok := t.(*types.Tuple)
	return ok && results.Len() == 2 && isString(results.At(0).Type()) && types.Identical(results.At(1).Type(), types.Universe.Lookup("error").Type())
}

// mayImport reports whether a package is in this module, so that go.mod need not change, and is not internal to another part of it.
func (p *Planner) mayImport(importPath string) bool {
	i := strings.LastIndex(importPath+"/", "/internal/")
	return p.inModule(importPath) && token.IsIdentifier(path.Base(importPath)) && (i < 0 || strings.HasPrefix(p.Pass.Pkg.Path()+"/", importPath[:i+1]))
}

func (p *Planner) inModule(importPath string) bool {
	return p.Pass.Module != nil && strings.HasPrefix(importPath+"/", p.Pass.Module.Path+"/")
}

// isNamedElsewhere reports whether a path's only variable names are those that another package put in a field of its own.
func (p *Planner) isNamedElsewhere(a *attempt) bool {
	isJoinedHere := func(s symbolic.Step) bool { return s.Taint.Varies() && !isJoinedElsewhere(s) }
	return p.startsAtForeignField(a.origin) && (a.hasOnlyHiddenNames() || a.hasStep(isJoinedElsewhere) && !a.hasStep(isJoinedHere))
}

// namedElsewhereToo says that a finding stays for such a name, or returns "".
func (p *Planner) namedElsewhereToo(a *attempt) string {
	if p.startsAtForeignField(a.origin) && a.hasStep(isJoinedElsewhere) {
		return anotherPackage
	}
	return ""
}

// isJoinedElsewhere finds the names that come with the fact about a field, and so have no place in this package.
func isJoinedElsewhere(s symbolic.Step) bool {
	return s.Taint.Varies() && !s.At.IsValid() && !s.Inner.IsValid()
}

func (p *Planner) startsAtForeignField(o origin) bool {
	return slices.ContainsFunc(o.heads, func(head any) bool {
		field, _ := head.(*types.Var)
		return field != nil && field.IsField() && field.Pkg() != p.Pass.Pkg
	})
}
