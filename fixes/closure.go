package fixes

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// A helper that is a local closure is confined like a function, but within the caller's own edits:
//
//	mkdir := func(p string) { os.Mkdir(p, 0o700) }    mkdir := func(dir, p string) { mkdirUnder(dir, p, 0o700) }
//	mkdir(filepath.Join(base, name))                  mkdir(base, filepath.Join(base, name))

// closureOf describes the callee of a call if it is declared as name := func, and never changes.
func (d *draft) closureOf(call *ast.CallExpr) *confinement {
	def := d.OnlyDef(call.Fun)
	if def == nil || d.optional {
		return nil
	}
	decl, _ := def.Node.(*ast.AssignStmt)
	if decl == nil || decl.Tok != token.DEFINE || len(decl.Lhs) != 1 || d.statementOf(decl) != decl {
		return nil
	}
	lit, ok := decl.Rhs[0].(*ast.FuncLit)
	if !ok || d.holdsSite(lit) {
		return nil
	}
	return &confinement{callee: d.Local(call.Fun), sig: d.Signature(lit), header: lit.Type, block: lit.Body, closure: decl, home: d.file}
}

func (c *confinement) literal() *ast.FuncLit { return c.closure.Rhs[0].(*ast.FuncLit) }

// canCopyClosure reports whether a copy fits below the closure, and leaves the closure in use.
func (d *draft) canCopyClosure(c *confinement) bool {
	end := c.closure.End()
	return strings.TrimSpace(d.file.Between(end, d.file.NextLine(end))) == "" && slices.ContainsFunc(d.MentionsOf(c.literal()), func(use ast.Expr) bool {
		call, _ := d.Parent(use).(*ast.CallExpr)
		_, t := d.linker.targetOf(call)
		return t == nil || call.Fun != use
	})
}

// confineClosure changes or copies a closure, once, and returns the name to call it by.
func (d *draft) confineClosure(c *confinement) string {
	if name, done := d.closures[c.shape()]; done {
		return name
	}
	name := c.callee.Name()
	c.edit(func(op *catalog.Op) string { return d.helper(rootHelper(op, byPath)) })
	if d.changesInPlace(c) {
		d.edits = append(d.edits, c.body.edits...)
	} else {
		// The copy must not hide a helper that this or a later call needs.
		for name = d.locals.fresh(c.closure, name+"Within"); d.linker.names[name]; {
			name = d.locals.fresh(c.closure, c.callee.Name()+"Within")
		}
		d.linker.names[name] = true
		text := "\n" + d.file.Indent(c.closure.Pos()) + name + " := " + c.edited(c.literal())
		if !d.file.OneLine(c.closure) {
			text = "\n" + text
		}
		d.insert(c.closure.End(), text)
	}
	d.closures[c.shape()] = name
	return name
}
