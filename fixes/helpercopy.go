package fixes

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// maxCopiedLines keeps a long helper from being copied. Comments and blank lines do not count.
const maxCopiedLines = 15

func (d *draft) canCopy(c *confinement) bool {
	if c.closure != nil && !d.canCopyClosure(c) {
		return false
	}
	text := c.home.Between(c.header.Pos(), c.block.End())
	return codeLines(c.home.Text(c.block)) <= maxCopiedLines && !strings.Contains(text, "${") &&
		!mentionsName(d.info, c.block, c.callee.Name()) && !strings.Contains(text, "//rootfix:") && !strings.Contains(text, "nolint:")
}

// codeLines counts the lines of code between the braces of a body.
func codeLines(body string) (n int) {
	for line := range strings.Lines(body[1 : len(body)-1]) {
		if len(codeWords(line)) > 0 {
			n++
		}
	}
	return n
}

// copied returns the changed helper under a new name, in a form that any file of the package can hold.
func (c *confinement) copied() template {
	body, decl := c.body, c.body.Decl.(*ast.FuncDecl)
	c.edit(func(op *catalog.Op) string { return "${#" + op.Name + "}" })
	body.replace(decl.Name, "${self}")
	body.importsIn(body.file, decl, func(pos token.Pos, spec *ast.ImportSpec) {
		name, _ := body.existingImport(spec)
		if !slices.ContainsFunc(body.edits, func(e edit) bool { return e.pos <= pos && pos < e.end }) {
			end := pos
			if name.name != "." {
				end += token.Pos(len(name.name + "."))
			}
			body.replaceRange(pos, end, "${"+name.path+" "+name.declared+"}")
		}
	})
	doc := "// ${self} is " + decl.Name.Name + " for a path that must not lead out of " + c.roots[0].name + ".\n"
	name := unexported(decl.Name.Name) + "Under"
	for _, inner := range c.calls {
		if name == rootHelper(inner.site.Op, byPath).name {
			name = unexported(decl.Name.Name) + "Within"
		}
	}
	return template{name, doc + c.edited(decl)}
}

// edited returns the text of the helper with its edits made.
func (c *confinement) edited(helper ast.Node) (text string) {
	pos := helper.Pos()
	for _, e := range c.body.merged(c.body.edits) {
		text, pos = text+c.home.Between(pos, e.pos)+e.text, e.end
	}
	return text + c.home.Between(pos, helper.End())
}
