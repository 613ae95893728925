package plan

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// absoluteMeant says why a name may be absolute by design, or returns "". An archive's never is.
func (p *Planner) absoluteMeant(site *model.Site) string {
	o := p.originOf(site.Arg)
	if p.startsAtWorkingDir(o) {
		return movingRoot
	} else if o.passesThrough && slices.ContainsFunc(o.heads, isUsersHome) {
		return mayBeAbsolute // as after "~/"
	} else if o.passesThrough && !site.FromArchive && slices.ContainsFunc(o.names, p.pointsLikeLink) {
		return `the name is read from a file and may be absolute, as a link's target may, so ".." seems meant too`
	}
	// A name beside a file may climb after the fix too, as far as the root.
	if site.Rule != rule.Slip && site.Climbs && !slices.ContainsFunc(o.names, p.isParent) && slices.ContainsFunc(o.names, p.isGivenClimbingName) {
		return `a caller in this package passes a name with a constant "..", so leaving the directory seems meant`
	}
	if !site.NoRoot || site.Category == "archive" || site.Call == nil {
		return ""
	}
	helper := p.bodyOf(site.Call)
	// A helper that only hands the name on may have it made absolute out of sight.
	usesAsItIs := helper != nil && !p.names(helper, "Abs", "IsAbs") &&
		index.Contains(helper, func(call *ast.CallExpr) bool { return p.sinkAt(call) != nil })
	if p.names(site.Func.Decl, "Abs", "IsAbs") || site.Op == nil && !usesAsItIs || site.FromRPC && p.handsOnName(site) {
		return mayBeAbsolute
	}
	return ""
}

// isGivenClimbingName reports whether a name is a parameter for which some call spells a start of "..":
//
//	s.Copy("../templates/"+name, to)
func (p *Planner) isGivenClimbingName(name ast.Expr) bool {
	param := p.placeOf(name)
	if param == nil || param.Kind() != types.ParamVar || len(p.At(param.Pos()).Defs(param)) > 1 {
		return false
	}
	startsUp := func(arg ast.Expr) bool {
		s := p.shapeOf(valueOf(arg))
		return p.isClimbing(arg) || s.kind == joined && p.isClimbing(s.subject) || s.kind == concatenated && symbolic.HasDotDot(s.pieces[0].Text)
	}
	return remember(p, "climbing name", param, func() bool {
		fn, i := p.ownerOf(param)
		return slices.ContainsFunc(p.callsOf(fn), func(call *ast.CallExpr) bool {
			operands := flow.Operands(p.Info, call)
			return i < len(operands) && startsUp(operands[i])
		})
	})
}

// handsOnName reports whether a site's function also gives its path, as a string, to an interface or
// to another package. That is how a protocol's paths travel, such as the mount point in a storage driver's request.
func (p *Planner) handsOnName(site *model.Site) bool {
	return slices.ContainsFunc(site.Func.Calls, func(call *ast.CallExpr) bool {
		i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return types.ExprString(arg) == types.ExprString(site.Arg) })
		callee := flow.Callee(p.Info, call)
		if i < 0 || callee == nil || callee.Pkg() == nil || isStandard(callee.Pkg()) || p.bodyOf(call) != nil || p.sinkAt(call) != nil {
			return false
		}
		params, results := callee.Signature().Params(), callee.Signature().Results()
		// What cannot fail, such as a logger's field, does not use the file.
		return i < params.Len() && isString(params.At(i).Type()) && results.Len() > 0 && flow.IsError(results.At(results.Len()-1).Type())
	})
}

const (
	mayBeAbsolute = "the name has no root, and absolute names may be meant"
	movingRoot    = `the root is a working directory that the code moves, so ".." and absolute names seem meant`
)

// pointsLikeLink reports whether a name is a file's text that is joined only if it is relative, as in Git's "gitdir: ../.git".
func (p *Planner) pointsLikeLink(name ast.Expr) bool {
	readsFile := func(fn *types.Func) bool {
		return catalog.Name(fn) == "os.ReadFile" || catalog.Name(fn) == "io/ioutil.ReadFile" || catalog.SupportCall(fn) == ".ReadFile"
	}
	f := p.At(name.Pos())
	return p.isMadeWith(name, readsFile) && p.names(f.Decl, "IsAbs") && !slices.ContainsFunc(f.Calls, p.testsContainment)
}

func isUsersHome(head any) bool {
	field, _ := head.(*types.Var)
	return field != nil && field.IsField() && field.Pkg().Path() == "os/user"
}

// startsAtWorkingDir reports whether a path's root is a field that is set to paths
// made from itself, and passes absolute names through, as a shell's directory does:
//
//	s.dir = s.resolve(name)
func (p *Planner) startsAtWorkingDir(o origin) bool {
	return slices.ContainsFunc(o.heads, func(head any) bool {
		field, _ := head.(*types.Var)
		return field != nil && field.IsField() && p.FileAt(field.Pos()) != nil && remember(p, "moves", field, func() bool {
			return slices.ContainsFunc(p.storesTo(field), func(stored value) bool {
				from := p.originOf(stored.expr)
				return len(from.names) > 0 && slices.Contains(from.heads, head) && p.testsAbsolute(p.At(stored.expr.Pos()))
			})
		})
	})
}

// testsAbsolute reports whether a function, or one that it calls, asks if a name is absolute.
func (p *Planner) testsAbsolute(f *flow.Func) bool {
	return p.names(f.Decl, "IsAbs") || slices.ContainsFunc(f.Calls, func(call *ast.CallExpr) bool {
		return p.bodyOf(call) != nil && p.takesAbsolute(call)
	})
}

// hasAbsoluteTwin finds the unreported call that would stay behind a clean run in
//
//	if filepath.IsAbs(name) {
//		return os.Remove(name)
//	}
//	return os.Remove(filepath.Join(dir, name))
func (p *Planner) hasAbsoluteTwin(site *model.Site, o origin) bool {
	f := site.Func
	return slices.ContainsFunc(o.names, func(name ast.Expr) bool {
		v := f.Local(name)
		if v == nil || p.At(name.Pos()) != f {
			return false
		}
		return remember(p, "absolute twin", v, func() bool {
			tested, used := false, false
			for _, use := range f.Uses(v) {
				if call, ok := f.Parent(use).(*ast.CallExpr); ok {
					sink := p.sinkAt(call)
					tested = tested || p.calleeName(call) == "path/filepath.IsAbs"
					used = used || sink != nil && !p.hasOwnFinding(call) && !p.opts.Withheld[call] && call.Args[min(sink.Args[0].Index, len(call.Args)-1)] == use
				}
			}
			return tested && used
		})
	})
}
