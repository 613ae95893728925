package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// An entrance is where a path goes into a value whose type a fix cannot change:
//
//	repo.New(p)
//	repo.Handler{Dir: p}
//	lockfile.Lockfile(p)
//
// It is the last place at which the path can be checked.
type entrance struct {
	constructor *ast.CallExpr // nil for a literal or a conversion
	path        ast.Expr
}

const keptByOthers = "the path is handed over in a struct of another package, or as a type other than string"

func isNamedText(t types.Type) bool { return t != nil && flow.IsText(t) && !isString(t) && !isPath(t) }

// planEntrance checks a site's path where it goes into the value that the site gets.
func (p *Planner) planEntrance(a *attempt) string {
	found := p.entrances(a.site.Arg, a.site.Fields, map[ast.Expr]bool{})
	if len(found) != 1 || found[0].path == nil || found[0].constructor != nil && !p.isForeign(found[0].constructor) {
		return keptByOthers
	}
	in := found[0]
	if reason := p.obstacleAt(in.path.Pos()); reason != "" {
		return reason
	}
	// A constructor that joins its argument to a root of its own gets a name, which is no path to check.
	isJoinedInside := in.constructor != nil && a.hasStep(func(s symbolic.Step) bool {
		return s.Taint.Varies() && s.At == symbolic.Span{Pos: in.constructor.Pos(), End: in.constructor.End()}
	})
	built := p.backward.explore(source{value: valueOf(in.path)})
	if !built.reaches || isJoinedInside {
		return keptByOthers
	}
	a.origin = p.originOf(in.path)
	a.starts, a.remains = append(a.starts, built), p.otherBranch(built, a.origin)

	there := *a.site
	there.Func, there.Call, there.Arg, there.Fields, there.Callee = p.At(in.path.Pos()), in.constructor, in.path, "", nil
	if in.constructor != nil {
		// It may keep a path below its argument, so that is followed, and no suffix is known.
		there.Reaches = slices.Clone(there.Reaches)
		for i := range there.Reaches {
			there.Reaches[i].Suffix, there.Reaches[i].Follow = "", true
		}
	}
	return p.planCheckAt(a, &there, keptByOthers)
}

// entrances follows a value back to all that make it. One that is out of sight has no path.
func (p *Planner) entrances(e ast.Expr, fields string, seen map[ast.Expr]bool) (found []entrance) {
	if e = ast.Unparen(e); seen[e] || p.Info.Types[e].IsNil() {
		return nil
	}
	seen[e] = true
	switch e := e.(type) {
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return p.entrances(e.X, fields, seen)
		}
	case *ast.StarExpr:
		return p.entrances(e.X, fields, seen)
	case *ast.CompositeLit:
		return p.literalEntrances(e, fields, seen)
	case *ast.CallExpr:
		return []entrance{p.callEntrance(e)}
	case *ast.Ident, *ast.SelectorExpr:
		if sources := p.sourcesOf(e, fields); sources != nil {
			for _, source := range sources {
				found = append(found, p.entrances(source, fields, seen)...)
			}
			return found
		}
	}
	return []entrance{{}}
}

// sourcesOf lists all that a local variable or a field of the package is given, or returns nil if some is out of sight.
func (p *Planner) sourcesOf(e ast.Expr, fields string) (sources []ast.Expr) {
	f := p.At(e.Pos())
	if v := f.Local(e); v != nil && !p.setsFields(v, fields) {
		for _, d := range f.Reaching(e) {
			if d.Rhs == nil || d.Index != 0 {
				return nil
			}
			sources = append(sources, d.Rhs)
		}
	} else if sel, ok := e.(*ast.SelectorExpr); ok {
		if field, _ := p.Info.Uses[sel.Sel].(*types.Var); field != nil && field.IsField() && field.Pkg() == p.Pass.Pkg && !field.Exported() {
			for _, stored := range p.storesTo(field.Origin()) {
				sources = append(sources, stored.expr)
			}
		}
	}
	return sources
}

// setsFields reports whether the function assigns to the fields of v that hold the path.
func (p *Planner) setsFields(v *types.Var, fields string) bool {
	return slices.ContainsFunc(p.At(v.Pos()).Uses(v), func(use *ast.Ident) bool {
		sel, ok := p.Parent(use).(*ast.SelectorExpr)
		return ok && strings.HasPrefix(fields+".", "."+sel.Sel.Name+".") && p.isAssigned(sel)
	})
}

func (p *Planner) literalEntrances(lit *ast.CompositeLit, fields string, seen map[ast.Expr]bool) []entrance {
	for _, element := range lit.Elts {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok || !strings.HasPrefix(fields+".", "."+types.ExprString(pair.Key)+".") {
			continue
		}
		if isString(p.Info.TypeOf(pair.Value)) {
			return []entrance{{path: pair.Value}}
		}
		return p.entrances(pair.Value, strings.TrimPrefix(fields, "."+types.ExprString(pair.Key)), seen)
	}
	return []entrance{{}}
}

// callEntrance finds the one built path that a conversion or a function is given.
func (p *Planner) callEntrance(call *ast.CallExpr) entrance {
	isConversion := p.Info.Types[call.Fun].IsType()
	paths := slices.DeleteFunc(slices.Clone(call.Args), func(arg ast.Expr) bool {
		return !isString(p.Info.TypeOf(arg)) || !p.backward.explore(source{value: valueOf(arg)}).reaches
	})
	switch {
	case len(paths) != 1:
		return entrance{}
	case isConversion:
		return entrance{path: paths[0]}
	}
	return entrance{call, paths[0]}
}
