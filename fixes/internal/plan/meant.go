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
)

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
	}
	return p.linksMeant(site.Func, o)
}

const upwardSearch = "the file is looked for in each parent directory, so none is a boundary and links seem meant"

// searchesUpward reports whether a site's one name is tried in a directory and then in its parents, as for
// a project's settings. A directory that has a name of its own is under a root, where the search should end.
func (p *Planner) searchesUpward(site *model.Site) bool {
	o := p.originFromCallers(site.Arg)
	return o.ascends && len(o.names) == 1 && o.lastName != nil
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
func (p *Planner) linksMeant(f *flow.Func, o origin) string {
	switch {
	case remember(p, "follow option", f, func() bool { return p.hasFollowOption(f) }):
		return "an option chooses whether to follow links, so they seem meant"
	case remember(p, "linked", nil, p.linkedRoots).sharesRoot(o):
		return "this package makes links under the same root, so following them seems meant"
	}
	return ""
}

// absoluteMeant says why a name may be absolute by design, or returns "". An archive's never is.
func (p *Planner) absoluteMeant(site *model.Site) string {
	if o := p.originOf(site.Arg); p.startsAtWorkingDir(o) {
		return movingRoot
	} else if o.passesThrough && slices.ContainsFunc(o.heads, isUsersHome) {
		return mayBeAbsolute // as after "~/"
	} else if o.passesThrough && !site.FromArchive && slices.ContainsFunc(o.names, p.pointsLikeLink) {
		return `the name is read from a file and may be absolute, as a link's target may, so ".." seems meant too`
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

// MayBeMeant reports whether a batch leaves a site's links alone.
func (p *Planner) MayBeMeant(site *model.Site) bool {
	return p.obstacleAt(site.Arg.Pos()) == "" && !site.OwnersLinks && !p.addsEntry(site) && cmp.Or(p.absoluteMeant(site), p.meant(site, p.originOf(site.Arg))) != ""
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
		return climbs(text) || text != "" && text[0] == '/'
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
