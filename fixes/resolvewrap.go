package fixes

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/model"
)

// checkInWrapper checks the sites' paths in a wrapper. It says why if it cannot.
func (d *draft) checkInWrapper(t *target, sites []*model.Site) string {
	w := d.newWrapper(t.call)
	if w == nil || slices.ContainsFunc(sites, func(site *model.Site) bool { _, ok := w.param(site); return !ok }) {
		return d.checkAround(t, sites)
	}
	if !w.canFail(sites[0]) {
		return "the helper has no way to report a failure"
	}
	var lines, dirs []string
	for _, site := range sites {
		dir := d.dirText(t.dirs[site], t.call)
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
		path, _ := w.param(site)
		if site.Op != nil || !isClean(site) {
			lines = append(lines, path+" = ${path/filepath}Clean("+path+")")
		}
		checks, _ := checksFor(site)
		for _, c := range checks {
			check := "${#checkParentInside}("
			if c.follow {
				check = "${#checkInside}("
			}
			check += dirParam(slices.Index(dirs, dir)) + ", " + strings.Replace(c.path, "%s", path, 1) + ")"
			header := "if err := " + check + "; err != nil"
			if c.follow && c.path == "%s" && slices.ContainsFunc(site.Paths, model.Path.EndsInDir) && site.Uses[0].Op.Method == "MkdirAll" {
				// The directory of the root itself is outside, but making it is harmless.
				header += " && " + path + " != ${path/filepath}Dir(${path/filepath}Clean(" + dirParam(slices.Index(dirs, dir)) + "))"
			}
			lines = append(lines, block(header, w.failure(site, "err"))...)
		}
	}
	w.use("Inside", "a path that must not lead out of dir.\n// It checks and then acts, so "+model.RaceDisclosure, lines, dirs)
	return ""
}

// checkAround makes a call whose result is unused depend on the checks.
func (d *draft) checkAround(t *target, sites []*model.Site) string {
	stmt, _ := d.statementOf(t.call).(*ast.ExprStmt)
	if stmt == nil || stmt.X != t.call || d.inPlaceOnly || !d.file.OneLine(stmt) || !d.file.EndsLine(stmt.End()) ||
		slices.ContainsFunc(sites, func(site *model.Site) bool { return !d.isPure(site.Arg) || d.holdsSite(site.Arg) }) {
		return "the helper cannot be wrapped, and its error is not handled in a way that can be repeated"
	}
	var conditions []string
	for _, site := range sites {
		checks, _ := checksFor(site)
		for _, c := range checks {
			path := placeholder.ReplaceAllStringFunc(c.path, func(match string) string { return d.qualifier(match[2:len(match)-1], stmt) })
			path = strings.Replace(path, "%s", d.pathText(site), 1)
			conditions = append(conditions, d.checkHelper(c.follow)+"("+d.dirText(t.dirs[site], stmt)+", "+path+") == nil")
		}
		d.cleanArgument(site)
	}
	indent := d.file.Indent(stmt.Pos())
	d.insert(stmt.Pos(), "if "+strings.Join(conditions, " && ")+" {\n"+indent+"\t")
	d.insert(d.file.NextLine(stmt.End()), indent+"}\n")
	return ""
}
