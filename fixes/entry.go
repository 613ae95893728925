package fixes

import (
	"go/ast"
	"go/types"
	"path"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// rejectEntry refuses an archive entry whose name is not local:
//
//	if !filepath.IsLocal(name) {
//		return zip.ErrInsecurePath // the call's own handler
//	}
//
// The name is only tested, so a directory keeps its trailing slash.
func (d *draft) rejectEntry(t *target) {
	site := t.first()
	format := path.Dir(site.Uses[0].Op.Name) + "/" + path.Base(site.Uses[0].Op.Name)[:3]
	switch {
	case d.file.goMinor < 20:
		d.decline(t, "filepath.IsLocal needs Go 1.20")
	case len(t.sites) > 1 || d.fieldType(d.info.TypeOf(site.Arg), site.Fields) == nil ||
		slices.ContainsFunc(site.Uses, func(u model.Use) bool { return u.Opaque }):
		d.decline(t, "the helper builds the name itself")
	case d.rejectBefore(site, format) || !d.fixesPathOf(t.call) && d.rejectInWrapper(site, format):
		d.accept(t, rewrite.Entry)
	default:
		d.decline(t, "the helper cannot be wrapped, and its error is not handled in a way that can be repeated")
	}
}

// fixesPathOf reports whether the draft has changed the call already, so that it cannot be wrapped.
func (d *draft) fixesPathOf(call *ast.CallExpr) bool {
	return slices.ContainsFunc(d.sites, func(site *model.Site) bool { return site.Call == call && d.fixed[site] != "" })
}

func (d *draft) rejectBefore(site *model.Site, format string) bool {
	h := d.handlerOf(site.Call)
	if h == nil || !d.canName(h.stmt, "path/filepath", format) || d.assignsErr(h) {
		return false
	}
	var name string
	if value := d.nameInLiteral(site); d.isShort(site.Arg) {
		name = d.pathText(site)
	} else if value == nil || !isPlainString(d.info.TypeOf(value)) {
		return false
	} else if d.isShort(value) {
		name = d.copy(value)
	} else if d.file.OneLine(value) && d.canHoist(value, h.stmt) {
		name = d.locals.fresh(h.stmt, "name", "entry", "entryName")
		d.addLines(h.stmt, name+" := "+d.copy(value))
		d.replace(value, name)
	} else {
		return false
	}
	insecure := d.qualifier(format, h.stmt) + "ErrInsecurePath"
	header := "if !" + d.qualifier("path/filepath", h.stmt) + "IsLocal(" + name + ")"
	if !d.readsErrLater(h) {
		d.addLines(h.stmt, d.onFailure(h, header, insecure)...)
		return true
	}
	lines := d.onFailure(h, header, h.errName())
	d.addLines(h.stmt, slices.Insert(lines, 1, "\t"+h.errName()+" = "+insecure)...)
	return true
}

// readsErrLater reports whether a bare return or a function literal may read the variable after the handler.
func (d *draft) readsErrLater(h *handler) bool {
	if !h.reusesErr() {
		return false
	}
	if ret, ok := h.body[len(h.body)-1].(*ast.ReturnStmt); !ok || len(ret.Results) == 0 {
		return true
	}
	return h.err.Kind() != types.ResultVar && slices.ContainsFunc(d.Uses(h.err), func(use *ast.Ident) bool { return d.Enclosing(use) != d.Enclosing(h.stmt) })
}

// assignsErr reports whether the handler needs its error to be a variable.
func (d *draft) assignsErr(h *handler) bool {
	return len(h.body) > 0 && slices.ContainsFunc(d.Defs(h.err), func(def *flow.Def) bool {
		return h.body[0].Pos() <= def.Node.Pos() && def.Node.Pos() < h.body[len(h.body)-1].End()
	})
}

// nameInLiteral returns the expression that gives the name, if the call spells it out.
func (d *draft) nameInLiteral(site *model.Site) ast.Expr {
	if site.Fields == "" {
		return site.Arg
	}
	e := ast.Unparen(site.Arg)
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	if lit, ok := e.(*ast.CompositeLit); ok {
		for _, element := range lit.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && "."+types.ExprString(pair.Key) == site.Fields {
				return pair.Value
			}
		}
	}
	return nil
}

func (d *draft) rejectInWrapper(site *model.Site, format string) bool {
	w := d.newWrapper(site.Call)
	if w == nil {
		return false
	}
	name, ok := w.param(site)
	if ok {
		check := block("if !${path/filepath}IsLocal("+name+")", w.failure(site, "${"+format+"}ErrInsecurePath"))
		w.use("Local", "a name that must stay below the archive's top", check, nil)
	}
	return ok
}
