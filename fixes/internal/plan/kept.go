package plan

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// rootOfKept names the boundary of a path that its own function builds, and keeps where the path type cannot follow:
//
//	later = append(later, filepath.Join(dest, h.Name))
//	…
//	os.Chmod(later[i], mode)   =>   rootedUnder(dest, later[i]).Chmod(mode)
//
// Every build must start from one root, which still has the value that it had there.
func (p *Planner) rootOfKept(site *model.Site) (root Root, ok bool) {
	for _, span := range site.BuiltAt {
		own, found := p.boundaryOfBuild(site, span)
		if !found || ok && (own.Expr != root.Expr || own.Fields != root.Fields || !slices.Equal(own.Dirs, root.Dirs)) {
			return Root{}, false
		}
		root, ok = own, true
	}
	return root, ok && isString(p.Info.TypeOf(site.Arg))
}

// boundaryOfBuild spells the directory that a Join or a walk adds its one variable name to.
func (p *Planner) boundaryOfBuild(site *model.Site, span symbolic.Span) (Root, bool) {
	f, call := site.Func, p.callAt(span)
	if call == nil || !flow.Contains(f.Decl, call) {
		return Root{}, false
	}
	var dir ast.Expr
	var fixed []string
	switch join := p.shapeOf(valueOf(call)); {
	case p.isWalk(call):
		dir = call.Args[0]
	case join.kind == joined && !join.spread && isString(p.Info.TypeOf(join.subject)):
		dir = join.subject
		for _, part := range join.parts[1:] {
			text, isConst := p.constant(part)
			if !isConst || strings.ContainsAny(text, "*?[") {
				break
			}
			fixed = append(fixed, text)
		}
	default:
		return Root{}, false
	}
	root, ok := p.steady(f, ast.Unparen(dir), site.Arg)
	if fixed != nil {
		root.Dirs = []Piece{{Text: strings.Join(fixed, "/")}}
	}
	return root, ok && !slices.ContainsFunc(fixed, symbolic.HasDotDot)
}

// steady spells e, a variable or a field of one, if it never changes and can be named at another place.
func (p *Planner) steady(f *flow.Func, e, at ast.Expr) (Root, bool) {
	base := e
	for sel, ok := base.(*ast.SelectorExpr); ok; sel, ok = base.(*ast.SelectorExpr) {
		if field, _ := p.Info.Uses[sel.Sel].(*types.Var); field == nil || field.Pkg() != p.Pass.Pkg || f.Changes(e, e, at) || p.isEverAssigned(field) {
			return Root{}, false
		}
		base = sel.X
	}
	v := f.Local(base)
	if v == nil || !effects.Simple(e) || p.Lookup(v.Name(), at.Pos()) != v || f.Changes(base, e, at) {
		return Root{}, false
	}
	for n := range ast.Preorder(f.Decl) {
		// A variable of a loop or a closure has several lives, and a list may outlast one.
		if id, ok := n.(*ast.Ident); ok && p.Info.Defs[id] == v && !f.InLoop(id) && f.Enclosing(id) == f.Decl {
			return Root{Expr: id, Fields: strings.TrimPrefix(types.ExprString(e), v.Name())}, true
		}
	}
	return Root{}, false
}

// keptUnderOneRoot reports whether both paths of a Rename or a Link are such paths, of one root.
func (p *Planner) keptUnderOneRoot(call *ast.CallExpr) bool {
	sites := p.reported[call]
	if len(sites) != 2 {
		return false
	}
	from, isKept := p.rootOfKept(sites[0])
	to, isAlsoKept := p.rootOfKept(sites[1])
	return isKept && isAlsoKept && from.Expr == to.Expr && from.Fields == to.Fields
}

func leavesOnPurpose(built *node) bool {
	return slices.ContainsFunc(built.loose, func(end looseEnd) bool { return end.reason == constantClimb || end.reason == optionalFence })
}
