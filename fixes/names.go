package fixes

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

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
		h := d.handlerAt(r, t)
		// For one call, a helper reads better than a third copy of a handler that does more than return.
		return !again && (h == nil || len(r.targets) == 1 && !d.onlyReturnsErr(h))
	})
}

func (d *draft) handlerAt(r *openRoot, t *target) *handler {
	if t == r.targets[0] {
		return r.handler
	}
	return d.declaringHandlerOf(t.call)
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
				d.addLines(stmt, d.declared(d.handlerAt(r, t), name, call, nil)...)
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
