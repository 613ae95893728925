package fixes

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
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
	return op != nil && op.Kind != catalog.Serve && !d.HasGoto() && !d.inPlaceOnly && d.canName(t.call, "os", "path/filepath") &&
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
	r := &openRoot{stmt: d.statementOf(t.call), handler: d.declaringHandlerOf(t.call), opener: t, targets: []*target{t}, reached: t.call.Pos()}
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
				if op := catalog.Lookup(catalog.Name(flow.Callee(d.info, call))); op != nil && (op.Method == "RemoveAll" || op.Method == "Rename") {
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
	lines = append(lines, d.declared(r.handler, name, os+"OpenRoot("+path+")", missingIsFine)...)
	return append(lines, "defer "+name+".Close()")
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
