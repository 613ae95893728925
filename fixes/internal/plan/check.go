package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

const noPlaceForCheck = "and no check can go just before this call"

// planCheck puts a check before a call that must get the path as a string, for the reason why.
func (p *Planner) planCheck(a *attempt, why string) string { return p.planCheckAt(a, a.site, why) }

// planCheckAt is planCheck for the place where the path leaves sight, which may come before the finding.
func (p *Planner) planCheckAt(a *attempt, site *model.Site, why string) string {
	var user ast.Expr = site.Call
	if !isInCall(site) {
		user = site.Arg
	}
	stmt := failure.StatementOf(site.Func, user)
	switch {
	case site.Fields != "":
		return why + ", and the path is inside a struct"
	case isList(p.Info.TypeOf(site.Arg)):
		return keptInList
	case site.Target == nil && slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return p.followsNewNames(a.site, r) }):
		return why + ", and adds names of its own, which a check here cannot see"
	case site.FromArchive && makesDirAsItIs(site) && slices.Contains(p.testsFor(site), Test{"", "CheckFile"}):
		return why + `, and makes directories and links alike, so a check could neither allow nor refuse an entry "./"`
	case stmt != nil && p.handsOnNewLink(site, stmt):
		return why + ", and may be given the link that was just made, whose target a check would refuse; that seems meant"
	case stmt != nil && p.isChecked(site, stmt):
		return why + ", and " + nothingToTest
	}
	hasPlace := stmt != nil && p.canPrecede(stmt, site.Arg)
	handler, canRefuse := p.refusalAt(site, stmt)
	switch {
	// To a callee that reports no errors, such as a test of existence, a refused path is absent.
	case p.readsAsItIs(site) && (!hasPlace || !canRefuse || !returnsError(site.Callee.Signature())):
		a.ifInside = ast.Unparen(site.Arg)
	case !hasPlace:
		return why + ", " + noPlaceForCheck
	case !canRefuse:
		return why + ", and the function has no way to report a refusal"
	default:
		a.check = &Check{Before: stmt, Path: ast.Unparen(site.Arg), Tests: p.testsFor(site), Handler: handler}
	}
	a.notRoot = why
	return ""
}

// isInCall reports whether a site's path stands in its call, rather than in a store or in a list that is made earlier.
func isInCall(site *model.Site) bool { return site.Call != nil && flow.Contains(site.Call, site.Arg) }

func returnsError(sig *types.Signature) bool {
	return sig.Results().Len() > 0 && flow.IsError(sig.Results().At(sig.Results().Len()-1).Type())
}

// readsAsItIs reports whether a site's callee only opens or looks at the
// very text that it gets. To such a callee "" is a missing file, and never the working directory.
func (p *Planner) readsAsItIs(site *model.Site) bool {
	if site.Call == nil || site.Op != nil || site.Callee == nil || len(site.Reaches) == 0 || isPath(p.Info.TypeOf(site.Arg)) {
		return false
	}
	return !slices.ContainsFunc(site.Reaches, func(r model.Reach) bool {
		op := catalog.Lookup(r.Op)
		return r.Write || !r.AsItIs || op == nil || op.Kind == catalog.Root || op.Method == "" && op.Name != "os.ReadDir"
	}) && slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return !readsLink(r) })
}

// isChecked reports whether a site's argument is the text of a path that has had all the checks that a fix would add.
func (p *Planner) isChecked(site *model.Site, stmt ast.Stmt) bool {
	text, ok := cmp.Or(p.cleanedText(site.Arg), ast.Unparen(site.Arg)).(*ast.CallExpr)
	if !ok || catalog.SupportCall(flow.Callee(p.Info, text)) != ".String" {
		return false
	}
	return !slices.ContainsFunc(p.testsFor(site), func(test Test) bool {
		return test.Suffix != "" || !slices.ContainsFunc(site.Func.Calls, func(call *ast.CallExpr) bool {
			earlier := failure.StatementOf(site.Func, call)
			return earlier != nil && catalog.SupportCall(flow.Callee(p.Info, call)) == "."+test.Method &&
				p.coversPath(earlier, flow.Operands(p.Info, call)[0], stmt, flow.Operands(p.Info, text)[0])
		})
	})
}

// cleanedText returns the x of filepath.Clean(x), or nil.
func (p *Planner) cleanedText(e ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && p.calleeName(call) == "path/filepath.Clean" && len(call.Args) == 1 {
		return call.Args[0]
	}
	return nil
}

// coversPath is covers for support paths, of which two calls of Dir on one path give the same.
func (p *Planner) coversPath(stmt ast.Stmt, e ast.Expr, other ast.Stmt, later ast.Expr) bool {
	child := func(e ast.Expr) ast.Expr {
		if call, ok := e.(*ast.CallExpr); ok && catalog.SupportCall(flow.Callee(p.Info, call)) == ".Dir" {
			return flow.Operands(p.Info, call)[0]
		}
		return nil
	}
	if child(e) != nil && child(later) != nil {
		return p.coversPath(stmt, child(e), other, child(later))
	}
	return p.covers(stmt, e, other, later)
}

// followsNewNames reports whether a callee uses names below the path that may be links, and no
// finding would be left to say so. The name of a temporary file is new.
func (p *Planner) followsNewNames(site *model.Site, r model.Reach) bool {
	op := catalog.Lookup(r.Op)
	hasOwnFindings := r.AsRoot && site.Callee != nil && site.Callee.Pkg() != nil && p.inModule(site.Callee.Pkg().Path())
	return r.AddsNames && r.Follow && !hasOwnFindings && (op == nil || op.Kind != catalog.Temp) || op != nil && op.Kind == catalog.Tree
}

// canPrecede reports whether e has the same value before its statement as in it.
func (p *Planner) canPrecede(stmt ast.Stmt, e ast.Expr) bool {
	f := p.At(stmt.Pos())
	if !effects.Simple(e) && !p.canDeclareAt(stmt) {
		return false
	}
	for n := ast.Node(e); n != stmt; n = f.Parent(n) {
		earlier := true
		ast.Inspect(f.Parent(n), func(sibling ast.Node) bool {
			if sibling == nil || sibling == f.Parent(n) {
				return true
			}
			earlier = earlier && (sibling.Pos() >= n.Pos() || p.effects.Pure(sibling) || p.effects.Pure(e) && p.readsOnlySteadyLocals(e))
			return false
		})
		if !earlier {
			return false
		}
	}
	return true
}

// canDeclareAt reports whether a new variable can go before n. A goto must not jump over one.
func (p *Planner) canDeclareAt(n ast.Node) bool { return !p.At(n.Pos()).HasGoto() }

func (p *Planner) readsOnlySteadyLocals(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok {
			if v, ok := p.Info.Uses[id].(*types.Var); ok && (v.IsField() || flow.IsGlobal(v) || len(p.At(v.Pos()).Defs(v)) > 1) {
				return false
			}
		}
	}
	return true
}

// testsFor returns the checks that cover all that a call does with its path.
func (p *Planner) testsFor(site *model.Site) (tests []Test) {
	// use sums up the operations on one path.
	type use struct{ follows, replaces bool }
	uses, suffixes := map[string]use{}, []string(nil)
	for _, r := range site.Reaches {
		if i := strings.IndexAny(r.Suffix, "*?["); i >= 0 && strings.HasSuffix(r.Op, ".Glob") {
			if last := strings.LastIndexAny(r.Suffix[:i], separators); last >= 0 {
				r.Suffix = r.Suffix[:last] // a pattern names no file
			}
		}
		r.Suffix = strings.ReplaceAll(strings.TrimRight(r.Suffix, separators), "//", "/")
		if _, ok := uses[r.Suffix]; !ok {
			suffixes = append(suffixes, r.Suffix)
		}
		u := uses[r.Suffix]
		uses[r.Suffix] = use{u.follows || r.Follow || r.AddsNames || !r.Write && !readsLink(r) || makesDir(r), u.replaces || mayReplace(r)}
	}
	for _, suffix := range suffixes {
		method := map[use]string{{true, false}: "Check", {true, true}: "CheckFile", {false, true}: "CheckParent", {}: "CheckLeaf"}[uses[suffix]]
		if !uses[suffix].follows && suffix != "" && !strings.ContainsAny(suffix, separators) {
			suffix, method = "", "CheckParent" // the parent is the same
		}
		// To a callee that copies a tree entry by entry, the name "." is honest too.
		if method == "CheckFile" && suffix == "" && (site.MeansDot || makesDirAsItIs(site) && site.MayBeRoot && !site.FromArchive) {
			method = "Check"
		} else if method == "CheckParent" && suffix == "" && site.MeansDot {
			method = "CheckLeaf"
		}
		if !slices.Contains(tests, Test{suffix, method}) {
			tests = append(tests, Test{suffix, method})
		}
	}
	outOfSight := !slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return r.Op != "" || r.Suffix != "" })
	if outOfSight && site.Call != nil && p.isUsedAsFile(site) {
		return []Test{{Method: "CheckFile"}}
	}
	if tests == nil || site.Target != nil {
		return []Test{{Method: "Check"}}
	}
	// A check of a name below the path goes through the path.
	isBelow := func(t Test) bool {
		return strings.HasPrefix(t.Suffix, "/") && strings.Trim(t.Suffix, "/.") != "" && !symbolic.HasDotDot(t.Suffix)
	}
	if slices.ContainsFunc(tests, isBelow) {
		return slices.DeleteFunc(tests, func(t Test) bool { return t == Test{Method: "Check"} })
	}
	return tests
}

// readsLink reports whether an operation looks at a link itself, which is honest wherever that leads.
func readsLink(r model.Reach) bool { return r.Op == "os.Lstat" || r.Op == "os.Readlink" }

func makesDir(r model.Reach) bool { return strings.Contains(r.Op, "Mkdir") }

// mayReplace reports whether an operation can remove its file or put a link there, and not just set its attributes.
func mayReplace(r model.Reach) bool {
	op := catalog.Lookup(r.Op)
	setsAttributes := op != nil && op.OnDir && !strings.HasSuffix(r.Op, ".RemoveAll")
	return r.Write && !r.Follow && !r.AddsNames && !makesDir(r) && !setsAttributes
}

func makesDirAsItIs(site *model.Site) bool {
	return slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return r.AsItIs && makesDir(r) })
}

// isUsedAsFile reports whether the function shows that a path handed out of sight is never its own boundary.
func (p *Planner) isUsedAsFile(site *model.Site) bool {
	needsFile := func(op *catalog.Op) bool {
		return op != nil && slices.Contains(strings.Fields("ReadFile WriteFile Create OpenFile Remove RemoveAll Rename Link Symlink"), op.Method)
	}
	called := slices.ContainsFunc(site.Func.Calls, func(call *ast.CallExpr) bool { return p.reported[call] != nil && needsFile(p.sinkAt(call)) })
	// As in retry(os.Remove, p).
	passed := slices.ContainsFunc(site.Call.Args, func(arg ast.Expr) bool {
		selector, ok := arg.(*ast.SelectorExpr)
		if !ok {
			return false
		}
		fn, ok := p.Info.Uses[selector.Sel].(*types.Func)
		return ok && needsFile(catalog.Lookup(catalog.Name(fn)))
	})
	return !site.MayBeRoot && (called || passed)
}

// refusalAt returns what the code does in place of a site's call, which stands in stmt, when its path is refused.
func (p *Planner) refusalAt(site *model.Site, stmt ast.Stmt) (failure.Handler, bool) {
	f := site.Func
	if !isInCall(site) {
		return failure.Returning(f, site.Arg)
	}
	if p.returnsToDroppedWalk(site.Call) {
		return failure.Handler{Func: failure.TypeOf(f.Enclosing(site.Call)), Quiet: true}, true
	}
	if h, ok := failure.OwnForRefusal(f, site.Call); ok && !p.fallsBackOn(site, h) {
		return h, true
	} else if h, ok := failure.Returning(f, site.Call); ok {
		return h, true
	}
	// A call whose outcome nobody looks at can simply be left out, unless it was to answer a request.
	answers := slices.ContainsFunc(site.Call.Args, func(arg ast.Expr) bool { return failure.IsResponse(p.Info.TypeOf(arg)) })
	if alone, ok := stmt.(*ast.ExprStmt); ok && alone.X == site.Call && !f.Halts(site.Call) && !answers {
		return failure.Handler{}, true
	}
	return failure.Responding(f, site.Call, func(w *types.Var) bool { return p.Lookup(w.Name(), site.Call.Pos()) == w })
}

// fallsBackOn reports whether a handler goes on to use the site's path, and so must not run for one that was refused:
//
//	if _, err := files.Stat(p); err != nil {
//		return create(p)
//	}
func (p *Planner) fallsBackOn(site *model.Site, h failure.Handler) bool {
	f := site.Func
	isSame := func(other *model.Site) bool { return f.ID(f.Value(other.Arg)) == f.ID(f.Value(site.Arg)) }
	return slices.ContainsFunc(h.Body, func(stmt ast.Stmt) bool {
		return index.Contains(stmt, func(call *ast.CallExpr) bool { return slices.ContainsFunc(p.reported[call], isSame) })
	})
}
