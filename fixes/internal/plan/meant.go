package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// This file finds the links that code means to follow. See absolute.go for the names that it means to be absolute.

// meant says why the code seems to want a site to follow links out of its directory, or returns "".
// Only reads qualify: a write through a link is the fault that rootfix is there for.
func (p *Planner) meant(site *model.Site, o origin) string {
	if site.OwnersLinks {
		return "links under this root are meant, as its directive says"
	}
	writes := slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return r.Write })
	follows := slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return r.Follow })
	switch {
	case writes || site.Call == nil || site.NoRoot || site.IsName || site.OldCheck != nil:
		return ""
	case o.resolved:
		return "the path is a link's target, so following it seems meant"
	case site.Op == nil && p.bodyOf(site.Call) == nil && p.handsOnLink(site):
		return "the code reads the path as a link and then hands it on, so links seem meant"
	case !follows:
		return ""
	case site.Listed:
		return "the directory is listed and only read, so links to drop-in files may be meant"
	case p.searchesUpward(site):
		return upwardSearch
	case p.searchesPath(site, o):
		return "the file is looked for in each directory of a list, as a program is on PATH, so links seem meant"
	}
	return p.linksMeant(site.Func, site.Arg)
}

const upwardSearch = "the file is looked for in each parent directory, so none is a boundary and links seem meant"

// searchesUpward reports whether a site's one name is tried in a directory and then in its parents, as for
// a project's settings. A directory that has a name of its own is under a root, where the search should end.
func (p *Planner) searchesUpward(site *model.Site) bool {
	o := p.originFromCallers(site.Arg)
	return o.ascends && len(o.names) == 1 && o.lastName != nil
}

// searchesPath reports whether a site only looks for the first of some directories that has a name. No stranger chooses that.
//
//	for _, dir := range dirs {
//		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
//			return dir
func (p *Planner) searchesPath(site *model.Site, o origin) bool {
	uses := func(r model.Reach) bool { return catalog.Lookup(r.Op) == nil || !catalog.Lookup(r.Op).Inspects }
	isStrangers := func(h model.Hazard) bool { return h.Path.Tail().IsStrangers() }
	if slices.ContainsFunc(site.Reaches, uses) || slices.ContainsFunc(site.Hazards, isStrangers) {
		return false
	}
	f := site.Func
	for n := f.Parent(site.Call); n != nil && flow.Body(n) == nil; n = f.Parent(n) {
		if loop, ok := n.(*ast.RangeStmt); ok && loop.Value != nil && slices.Contains(o.heads, any(p.placeOf(loop.Value))) {
			isFound := func(result ast.Expr) bool {
				place := p.placeOf(p.withoutText(result))
				return place != nil && (place == p.placeOf(loop.Value) || place == p.placeOf(p.withoutText(site.Arg)))
			}
			return index.Contains(loop.Body, func(ret *ast.ReturnStmt) bool { return slices.ContainsFunc(ret.Results, isFound) })
		}
	}
	return false
}

// handsOnLink finds a call that is given links on purpose, which a check would refuse:
//
//	if info.Mode()&fs.ModeSymlink != 0 {
//		entry.Target, _ = os.Readlink(file)
//	}
//	entry.Sum, err = digest.Of(file)
func (p *Planner) handsOnLink(site *model.Site) bool {
	f := site.Func
	isGiven := func(id *ast.Ident) bool {
		return f.Local(id) != nil && index.Contains(site.Arg, func(arg *ast.Ident) bool { return f.Local(arg) == f.Local(id) })
	}
	readsLink := func(call *ast.CallExpr) bool {
		return isReadlink(flow.Callee(p.Info, call)) && index.Contains(call, isGiven)
	}
	testsKind := func(test *ast.IfStmt) bool { return p.names(test.Cond, "ModeSymlink", "ModeType", "IsRegular") }
	tests := remember(p, "kind tests", f, func() (tests []*ast.IfStmt) {
		for n := range ast.Preorder(f.Decl) {
			if test, ok := n.(*ast.IfStmt); ok && testsKind(test) {
				tests = append(tests, test)
			}
		}
		return tests
	})
	// A later test may turn links away, so only the last one before the call counts.
	for _, test := range slices.Backward(tests) {
		if test.Pos() < site.Call.Pos() {
			return test.End() < site.Call.Pos() && index.Contains(test.Body, readsLink) && !endsInJump(test.Body)
		}
	}
	return false
}

// handsOnNewLink finds a callee that is to deal with links and files alike:
//
//	switch {
//	case isLink:
//		err = os.Symlink(target, file)
//	…
//	}
//	return setAttributes(file) // Lchown, and Chmod unless it is a link
func (p *Planner) handsOnNewLink(site *model.Site, stmt ast.Stmt) bool {
	f := site.Func
	setsAttributes := func(follows bool) bool {
		return slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return r.AsItIs && r.Follow == follows && !mayReplace(r) && r.Write })
	}
	return setsAttributes(true) && setsAttributes(false) && slices.ContainsFunc(f.Calls, func(call *ast.CallExpr) bool {
		link, _ := p.linkAt(call)
		if link == nil || call.End() > stmt.Pos() || !flow.Contains(f.Parent(stmt), call) {
			return false
		}
		return index.Contains(site.Arg, func(id *ast.Ident) bool { return f.Local(id) != nil && f.Local(id) == f.Local(link) })
	})
}

func endsInJump(block *ast.BlockStmt) bool {
	switch block.List[len(block.List)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	}
	return false
}

// linksMeant is meant for a read that follows its path.
func (p *Planner) linksMeant(f *flow.Func, path ast.Expr) string {
	switch linked := remember(p, "linked", nil, p.linkedRoots); {
	case remember(p, "follow option", f, func() bool { return p.hasFollowOption(f) }):
		return "an option chooses whether to follow links, so they seem meant"
	case len(linked.roots) > 0 && linked.sharesRoot(p.originFromCallers(path)):
		return "this package makes links under the same root, so following them seems meant"
	}
	return ""
}

// MayBeMeant reports whether a batch leaves a site's links alone.
func (p *Planner) MayBeMeant(site *model.Site) bool {
	return p.obstacleAt(site.Arg.Pos()) == "" && !site.OwnersLinks && !p.addsEntry(site) && cmp.Or(p.absoluteMeant(site), p.meant(site, p.originOf(site.Arg))) != ""
}

// isLeftAsMeant reports whether an argument has a finding of its own that a batch leaves alone.
func (p *Planner) isLeftAsMeant(call *ast.CallExpr, arg ast.Expr) bool {
	return p.hasOwnFinding(call) && slices.ContainsFunc(p.reported[call], func(site *model.Site) bool {
		return site.Arg == arg && !site.NoRoot && (site.OwnersLinks || p.MayBeMeant(site))
	})
}

// hasFollowOption reports whether what a function does about a symlink depends on a bool that its caller sets.
func (p *Planner) hasFollowOption(f *flow.Func) bool {
	testsLink := func(cond ast.Expr) bool {
		return p.names(cond, "ModeSymlink") || index.Contains(cond, func(call *ast.CallExpr) bool {
			return p.bodyOf(call) != nil && p.names(p.bodyOf(call), "ModeSymlink")
		})
	}
	testsOption := func(n ast.Node) bool {
		return index.Contains(n, func(test *ast.IfStmt) bool { return index.Contains(test.Cond, p.isOption) })
	}
	return index.Contains(f.Decl, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.IfStmt:
			return testsLink(n.Cond) && (index.Contains(n.Cond, p.isOption) || testsOption(n.Body))
		case *ast.CaseClause:
			return slices.ContainsFunc(n.List, testsLink) && testsOption(n)
		}
		return false
	})
}

// isOption reports whether a name is that of a bool which a function's caller sets.
func (p *Planner) isOption(id *ast.Ident) bool {
	v, ok := p.Info.Uses[id].(*types.Var)
	return ok && (v.IsField() || v.Kind() == types.ParamVar) && types.Identical(v.Type(), types.Typ[types.Bool])
}

// linkedRoots returns the roots under which the package makes links of its own that may lead out.
func (p *Planner) linkedRoots() (linked origin) {
	for _, file := range p.Files {
		for n := range ast.Preorder(file.Syntax) {
			if call, ok := n.(*ast.CallExpr); ok {
				if link, target := p.linkAt(call); link != nil && p.mayLeadOut(call, target) {
					linked.roots = append(linked.roots, p.originFromCallers(link).roots...)
				}
			}
		}
	}
	return linked
}

// linkAt returns the path and the target of the link that a call makes, if it makes one.
func (p *Planner) linkAt(call *ast.CallExpr) (link, target ast.Expr) {
	if id := calleeIdent(call); id == nil || id.Name != "Symlink" {
		return nil, nil
	}
	switch operands := flow.Operands(p.Info, call); {
	case len(operands) != 2 || p.bodyOf(call) != nil && !p.isSupport(p.bodyOf(call)):
	case catalog.SupportCall(flow.Callee(p.Info, call)) != "":
		return operands[0], operands[1]
	case p.sinkAt(call) != nil && !p.inSupport(call):
		return operands[1], operands[0]
	}
	return nil, nil
}

func (p *Planner) inSupport(n ast.Node) bool { return p.isSupport(p.DeclAt(n.Pos())) }

// mayLeadOut reports whether the program itself chooses a target that can lie outside.
// A link that comes from an archive is a stranger's, and is the very thing to confine.
func (p *Planner) mayLeadOut(call *ast.CallExpr, target ast.Expr) bool {
	if text, ok := p.constant(target); ok {
		return symbolic.HasDotDot(text) || text != "" && text[0] == '/'
	}
	if inner, ok := ast.Unparen(target).(*ast.CallExpr); ok && p.calleeName(inner) == "path/filepath.Base" {
		return false
	}
	fromArchive := index.Contains(p.DeclAt(call.Pos()), func(id *ast.Ident) bool {
		object := p.Info.Uses[id]
		return object != nil && object.Pkg() != nil && (object.Pkg().Path() == "archive/tar" || object.Pkg().Path() == "archive/zip")
	})
	return !fromArchive && !slices.ContainsFunc(p.reported[call], func(site *model.Site) bool { return site.StrangersTarget })
}
