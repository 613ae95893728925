package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/rootfix/rootfix/internal/flow"
	"github.com/rootfix/rootfix/internal/model"
	"github.com/rootfix/rootfix/internal/ops"
)

// An openRoot is a root that the function opens once, and the calls that use it:
//
//	root, err := os.OpenRoot(filepath.Clean(dir))
//	if err != nil {
//		return err // the first call's own handler
//	}
//	defer root.Close()
//
// The root is opened right before its first call, so that a missing directory
// fails where it did before. It serves later calls until something may have
// replaced the directory.
type openRoot struct {
	stmt    ast.Stmt
	handler *handler
	opener  *target // whose handler it is
	targets []*target
	reached token.Pos // nothing up to here replaces the directory

	relative map[pathVariable]relativeName
	spelled  map[*model.Site]string
}

// A pathVariable is a variable while it has one value.
type pathVariable struct {
	v  *types.Var
	id flow.ID
}

func (d *draft) pathVariable(e ast.Expr) pathVariable {
	return pathVariable{d.Local(e), d.ID(d.Value(e))}
}

// A relativeName is a variable that holds the relative form of a path that must keep its value.
type relativeName struct {
	name string
	stmt ast.Stmt
}

// shareRoots rewrites the calls that can use a root opened in the function, and returns the others.
func (d *draft) shareRoots(targets []*target) (rest []*target) {
	converted := map[token.Pos]bool{}
	for _, t := range targets {
		converted[t.call.Rparen] = t.first().Op != nil
	}
	var roots []*openRoot
	current := map[string]*openRoot{}
	for i, t := range targets {
		key := d.key(t.dirs[t.first()])
		r := current[key]
		inScope := r != nil && d.AlwaysBefore(r.stmt, t.call)
		switch {
		case !d.canShare(t):
			rest = append(rest, t)
		case inScope && d.canJoin(r, t, converted):
			r.targets = append(r.targets, t)
		case inScope && d.Enclosing(r.stmt) == d.Enclosing(t.call):
			rest = append(rest, t)
		default:
			if r = d.openAt(t, targets[i+1:], converted); r == nil {
				rest = append(rest, t)
			} else {
				current[key], roots = r, append(roots, r)
			}
		}
	}
	roots, dropped := d.spellable(roots)
	rest = append(rest, dropped...)
	for _, r := range roots {
		rest = append(rest, d.useRoot(r)...)
	}
	for e, dir := range d.unrooted {
		d.unroot(e, dir)
	}
	slices.SortFunc(rest, func(a, b *target) int { return int(a.call.Rparen - b.call.Rparen) })
	return rest
}

func (d *draft) canShare(t *target) bool {
	op := t.first().Op
	return op != nil && op.Kind != ops.Serve && !d.HasGoto() && !d.inPlaceOnly && d.canName(t.call, "os", "path/filepath") &&
		(op.Method != "FS" || d.canName(t.call, "io/fs")) &&
		!d.file.hasComment(t.call.Fun.Pos(), t.call.Fun.End()) &&
		!slices.ContainsFunc(t.paths(), func(site *model.Site) bool {
			dir := t.dirs[site]
			return dir.onceOnly || dir.Respelled || op.Method != "MkdirAll" && d.mayNameRoot(site)
		})
}

func (d *draft) canJoin(r *openRoot, t *target, converted map[token.Pos]bool) bool {
	if _, async := d.Parent(t.call).(*ast.GoStmt); async || d.Enclosing(r.stmt) != d.Enclosing(t.call) {
		return false
	}
	if d.occursBetween(movesDirs, r.reached, t.call, converted) {
		return false
	}
	if d.Parent(d.statementOf(t.call)) == d.Parent(r.stmt) {
		r.reached = t.call.Pos()
	}
	return true
}

// openAt returns a root that is opened before t, if t's error handling and surroundings allow one.
func (d *draft) openAt(t *target, later []*target, converted map[token.Pos]bool) *openRoot {
	r := &openRoot{stmt: d.statementOf(t.call), handler: d.handlerOf(t.call), opener: t, targets: []*target{t}, reached: t.call.Pos()}
	if r.handler == nil && t.companion && len(later) > 0 {
		r.handler, r.opener = d.borrowedHandler(t, later[0]), later[0]
	}
	if r.handler == nil || d.InLoop(t.call) || d.holdsTooLong(r.stmt, converted) || r.handler.body != nil && !d.leavesFunction(r.handler.body) {
		return nil
	}
	if r.opener.first().Op.Method == "RemoveAll" && r.handler.body != nil {
		return nil // a missing root is a success, which only a plain return can repeat
	}
	// Arguments with effects must not be skipped when the root is missing, or miss creating it.
	for _, arg := range slices.Concat(t.call.Args, r.opener.call.Args) {
		if !d.isPure(arg) && !(arg == t.call.Args[0] && arg == t.first().Arg && len(t.paths()) == 1 && d.inner(arg) == nil && !d.canUnroot(arg, t.dirs[t.first()])) {
			return nil
		}
	}
	if dir := t.dirs[t.first()]; dir.capture == nil && !d.isStable(dir.Anchor, r.stmt) {
		return nil
	}
	return r
}

// holdsTooLong reports whether a root that is open from stmt to the end of
// the function would be held across a loop, or while the directory is
// removed, which Windows refuses.
func (d *draft) holdsTooLong(stmt ast.Stmt, converted map[token.Pos]bool) bool {
	body := flow.Body(d.Enclosing(stmt))
	last, ok := d.busyUntil[body]
	if !ok {
		ast.Inspect(body, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok && !converted[call.Rparen] {
				if op := ops.Lookup(ops.Name(flow.Callee(d.info, call))); op != nil && (op.Method == "RemoveAll" || op.Method == "Rename") {
					last = call.Pos()
				}
			}
			if flow.IsLoop(n) && (d.holdsSite(n) || d.effectOf(n)&movesDirs != 0) {
				last = n.End()
				return false
			}
			return true
		})
		d.busyUntil[body] = last
	}
	return last > stmt.Pos()
}

// borrowedHandler returns the handler of the call that a check guards, placed
// before the check, if a missing directory makes the check do nothing.
func (d *draft) borrowedHandler(check, use *target) *handler {
	h, stmt := d.handlerOf(use.call), d.statementOf(check.call)
	assign, _ := d.Parent(check.call).(*ast.AssignStmt)
	if h == nil || stmt == nil || assign == nil || len(assign.Lhs) != 2 || d.Parent(stmt) != d.Parent(h.stmt) ||
		d.key(check.dirs[check.first()]) != d.key(use.dirs[use.first()]) || !d.canShare(use) {
		return nil
	}
	for _, s := range append([]ast.Stmt{stmt}, d.following(stmt)...) {
		if s == h.stmt {
			break
		}
		if s != assign && !d.skipsWhenMissing(s, assign) {
			return nil
		}
	}
	if slices.ContainsFunc(h.body, func(s ast.Stmt) bool { return !d.meansTheSame(s, stmt, h.err) }) ||
		slices.ContainsFunc(use.call.Args, func(e ast.Expr) bool { return !d.meansTheSame(e, stmt, nil) }) {
		return nil
	}
	borrowed := *h
	borrowed.stmt, borrowed.assign = stmt, nil
	return &borrowed
}

// skipsWhenMissing reports whether no branch of an if runs when the assigned error says "does not exist".
func (d *draft) skipsWhenMissing(stmt ast.Stmt, assign *ast.AssignStmt) bool {
	test, ok := stmt.(*ast.IfStmt)
	if !ok || test.Init != nil && test.Init != assign {
		return false
	}
	value, known := d.whenMissing(test.Cond, types.ExprString(assign.Lhs[1]))
	return known && !value && (test.Else == nil || d.skipsWhenMissing(test.Else, assign))
}

func (d *draft) whenMissing(cond ast.Expr, err string) (value, known bool) {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		value, known = d.whenMissing(e.X, err)
		return !value, known && e.Op == token.NOT
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			if value, known = d.whenMissing(e.X, err); !known || value == (e.Op == token.LOR) {
				return value, known
			}
			return d.whenMissing(e.Y, err)
		}
		return e.Op == token.NEQ, types.ExprString(e.X) == err && d.info.Types[e.Y].IsNil()
	case *ast.CallExpr:
		_, name := d.calleeName(e)
		asksIfMissing := name == "os.IsNotExist" || name == "errors.Is" && strings.HasSuffix(types.ExprString(e.Args[1]), "ErrNotExist")
		return true, asksIfMissing && types.ExprString(e.Args[0]) == err
	}
	return false, false
}

// spellable decides which paths lose their root, and drops the roots whose first name cannot be spelled.
func (d *draft) spellable(roots []*openRoot) (kept []*openRoot, dropped []*target) {
	for {
		var targets []*target
		for _, r := range roots {
			targets = append(targets, r.targets...)
		}
		d.unrooted, d.sharedPaths = d.unrootable(targets), pathArgs(targets)
		before := len(roots)
		roots = slices.DeleteFunc(roots, func(r *openRoot) bool {
			if d.canSpellNames(r, r.targets[0]) {
				return false
			}
			dropped = append(dropped, r.targets...)
			return true
		})
		if len(roots) == before {
			return roots, dropped
		}
	}
}

func pathArgs(targets []*target) map[ast.Expr]bool {
	paths := map[ast.Expr]bool{}
	for _, t := range targets {
		for _, site := range t.paths() {
			paths[site.Arg] = true
		}
	}
	return paths
}

// useRoot opens the root and rewrites its calls. It returns those whose names it cannot spell.
func (d *draft) useRoot(r *openRoot) (rest []*target) {
	r.relative, r.spelled = map[pathVariable]relativeName{}, map[*model.Site]string{}
	first := r.targets[0]
	dir := first.dirs[first.first()]
	name := d.locals.fresh(r.stmt, "root", rootNameFor(dir), "dirRoot")
	d.declareRelativeNames(r, first)
	d.addLines(r.stmt, d.opening(r, name, dir)...)
	for _, t := range r.targets {
		if t != first && !d.canSpellNames(r, t) {
			rest = append(rest, t)
			continue
		}
		d.declareRelativeNames(r, t)
		d.callOnRoot(t, name)
	}
	return rest
}

// rootNameFor names a root after its directory: "src" and "srcDir" give "srcRoot".
func rootNameFor(dir *rootDir) string {
	name := strings.FieldsFunc(dir.Key(), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(name) == 0 {
		return "dirRoot"
	}
	last := []rune(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(name[len(name)-1], "Dir"), "Path"), "Root"))
	if len(last) == 0 || strings.EqualFold(string(last), "root") {
		return "dirRoot"
	}
	last[0] = unicode.ToLower(last[0])
	return string(last) + "Root"
}

func (d *draft) opening(r *openRoot, name string, dir *rootDir) (lines []string) {
	os, path := d.qualifier("os", r.stmt), d.cleanDirText(dir, r.stmt)
	var missingIsFine func(string) []string
	switch r.opener.first().Op.Method {
	case "MkdirAll":
		lines = d.guarded(r.handler, os+"MkdirAll("+path+", "+d.copy(r.opener.call.Args[1])+")")
	case "RemoveAll":
		missingIsFine = func(err string) []string { return d.onFailure(r.handler, "if "+os+"IsNotExist("+err+")", "nil") }
	}
	lines = append(lines, d.declared(r.handler, name, func() string { return "*" + os + "Root" }, os+"OpenRoot("+path+")", missingIsFine)...)
	return append(lines, "defer "+name+".Close()")
}

// unrootable returns the building expressions that serve only the targets, and so can lose their root.
func (d *draft) unrootable(targets []*target) map[ast.Expr]*rootDir {
	for {
		paths, memo := pathArgs(targets), map[*types.Var]bool{}
		found := map[ast.Expr]*rootDir{}
		// A call with one path that cannot lose its root may be left out, and then needs the other whole too.
		kept := slices.DeleteFunc(slices.Clone(targets), func(t *target) bool {
			count := 0
			for _, site := range t.paths() {
				chain, core := d.builtBy(site.Arg, t.dirs[site])
				if d.canUnroot(core, t.dirs[site]) && (len(chain) == 0 || d.onlyFeeds(chain[len(chain)-1], paths, memo)) {
					found[core] = t.dirs[site]
					count++
				}
			}
			return count > 0 && count < len(t.paths())
		})
		if len(kept) == len(targets) {
			return found
		}
		targets = kept
	}
}

func (d *draft) isUnrooted(t *target, site *model.Site) bool {
	_, core := d.builtBy(site.Arg, t.dirs[site])
	return d.unrooted[core] != nil
}

// stem returns the part of a path argument that a relative name can stand for.
func (d *draft) stem(t *target, site *model.Site) ast.Expr {
	if core := d.core(site.Arg, t.dirs[site]); d.Local(core) != nil && core != t.dirs[site].Expr || !d.isPure(core) || d.inner(site.Arg) != nil {
		return core
	}
	return site.Arg
}

func (d *draft) canSpellNames(r *openRoot, t *target) bool {
	return !slices.ContainsFunc(t.paths(), func(site *model.Site) bool {
		if d.isUnrooted(t, site) {
			return false
		}
		stem := d.stem(t, site)
		if known, ok := r.relative[d.pathVariable(stem)]; ok && d.Local(stem) != nil && d.AlwaysBefore(known.stmt, t.call) {
			return false
		}
		// The parent of the root has no relative name, yet making it is harmless.
		if stem == site.Arg && slices.ContainsFunc(site.Paths, model.Path.EndsInDir) {
			return true
		}
		stmt := d.statementOf(t.call)
		if stmt == nil || !d.canHoist(stem, stmt) {
			return true
		}
		_, again := d.nameAgain(stem, t.dirs[site], stmt)
		return !again && d.handlerAt(r, t) == nil
	})
}

func (d *draft) handlerAt(r *openRoot, t *target) *handler {
	if t == r.targets[0] {
		return r.handler
	}
	return d.handlerOf(t.call)
}

// nameAgain spells the name in a path variable, if its parts still have their values before stmt.
func (d *draft) nameAgain(path ast.Expr, dir *rootDir, stmt ast.Stmt) (func() string, bool) {
	def := d.OnlyDef(path)
	// The variable must keep a use of its own.
	if def == nil || !d.keepsValue(def.Rhs, "", def.Rhs, stmt) || d.onlyFeeds(d.Local(path), d.sharedPaths, map[*types.Var]bool{}) {
		return nil, false
	}
	return d.nameIn(def.Rhs, dir)
}

func (d *draft) declareRelativeNames(r *openRoot, t *target) {
	for _, site := range t.paths() {
		if d.isUnrooted(t, site) || r.spelled[site] != "" {
			continue
		}
		stem, stmt := d.stem(t, site), d.statementOf(t.call)
		id := d.pathVariable(stem)
		if known, ok := r.relative[id]; !ok || d.Local(stem) == nil || !d.AlwaysBefore(known.stmt, t.call) {
			wanted := []string{"rel", "relName", "relPath"}
			if v := d.Local(stem); v != nil && (site.Peer != nil || len(r.relative) > 0) {
				wanted = []string{strings.TrimSuffix(v.Name(), "Path") + "Rel"}
			}
			name := d.locals.fresh(stmt, wanted...)
			if parts, ok := d.nameAgain(stem, t.dirs[site], stmt); ok {
				d.addLines(stmt, name+" := "+d.joined(parts(), stmt))
			} else {
				call := d.qualifier("path/filepath", stmt) + "Rel(" + d.dirText(t.dirs[site], stmt) + ", " + d.moved(stem) + ")"
				d.addLines(stmt, d.declared(d.handlerAt(r, t), name, func() string { return "string" }, call, nil)...)
			}
			r.relative[id] = relativeName{name, stmt}
		}
		r.spelled[site] = r.relative[id].name
		d.replace(stem, r.spelled[site])
	}
}

// moved returns the text of an expression that is about to be replaced, with a captured root in its place.
func (d *draft) moved(e ast.Expr) string {
	for i, edit := range slices.Backward(d.edits) {
		if e.Pos() <= edit.pos && edit.pos < edit.end && edit.end <= e.End() {
			d.keepImports(e)
			d.edits = slices.Delete(d.edits, i, i+1)
			return d.file.Between(e.Pos(), edit.pos) + edit.text + d.file.Between(edit.end, d.file.End(e))
		}
		if len(d.captured) == 0 {
			break
		}
	}
	return d.copy(e)
}

func (d *draft) callOnRoot(t *target, root string) {
	op := t.first().Op
	if op.Method == "FS" {
		d.replace(t.call.Fun, d.qualifier("io/fs", t.call)+"ReadDir")
		d.wrap(t.call.Args[0], root+".FS(), "+d.qualifier("path/filepath", t.call)+"ToSlash(", ")")
		return
	}
	d.replace(t.call.Fun, root+"."+op.Method)
	if op.Perm > 0 {
		d.maskPerm(t.call.Args[op.Perm])
	}
}
