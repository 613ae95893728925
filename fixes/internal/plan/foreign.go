package plan

import (
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// foreignRoot spells the directory that another package's function joins a name to.
func (p *Planner) foreignRoot(site *model.Site) (Root, bool) {
	f := site.Foreign
	// With more parts there are inner boundaries, which the finished path does not show.
	if f == nil || f.Parts != 1 || !isString(p.Info.TypeOf(f.Call)) {
		return Root{}, false
	}
	root := Root{Expr: f.Operand, Fields: f.Fields, Const: f.Const, Fixed: f.Fixed}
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
	isForeign := func(head any) bool {
		field, _ := head.(*types.Var)
		return field != nil && field.IsField() && field.Pkg() != p.Pass.Pkg
	}
	return len(a.origin.names) == 0 && slices.ContainsFunc(a.origin.heads, isForeign) &&
		slices.ContainsFunc(a.site.Hazards, func(h model.Hazard) bool { return h.Path.HasVariableName() })
}
