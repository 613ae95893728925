// Package edit turns rewrites of syntax nodes into text edits, and keeps a
// file's imports, layout and line endings right. It knows nothing of paths.
package edit

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/format"
	"go/token"
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/fixes/internal/files"
	"github.com/rootfix/rootfix/internal/rewriting/source"
)

// A Draft collects the rewrites of one file. They may nest: each asks the
// draft for the text of the nodes inside it, which is made only by Edits.
type Draft struct {
	pkg  *files.Package
	file *files.File
	text *source.File

	rewrites map[ast.Node]*rewrite
	sorted   []ast.Node // outer before inner
	active   map[ast.Node]bool
	copied   []span // the source that the new text keeps
	imports  imports
	appended []string
	replaced map[ast.Decl]string
}

type rewrite struct {
	replace func() string
	wraps   []func(inner string) string
}

type span struct{ pos, end token.Pos }

// New starts a draft of a file that can be edited.
func New(pkg *files.Package, file *files.File) *Draft {
	return &Draft{pkg: pkg, file: file, text: file.Text(), rewrites: map[ast.Node]*rewrite{}, active: map[ast.Node]bool{}, replaced: map[ast.Decl]string{}, imports: imports{used: map[*ast.ImportSpec]bool{}}}
}

func (d *Draft) rewriteOf(n ast.Node) *rewrite {
	if d.rewrites[n] == nil {
		d.rewrites[n] = &rewrite{}
		d.sorted = append(d.sorted, n)
	}
	return d.rewrites[n]
}

// Replace gives a node new text.
func (d *Draft) Replace(n ast.Node, text func() string) { d.rewriteOf(n).replace = text }

// Wrap adds to a node's text, old or new. Later wraps go around earlier ones.
func (d *Draft) Wrap(n ast.Node, wrap func(inner string) string) {
	r := d.rewriteOf(n)
	r.wraps = append(r.wraps, wrap)
}

// Before puts lines above a statement.
func (d *Draft) Before(stmt ast.Node, lines func() []string) {
	d.Wrap(stmt, func(inner string) string { return d.Lines(stmt, append(lines(), inner)) })
}

// Lines joins lines so that each has the indentation of the line that n is on.
func (d *Draft) Lines(n ast.Node, lines []string) string {
	return strings.Join(lines, "\n"+d.text.Indent(n.Pos()))
}

// After puts lines below a statement, and below the comment that ends its line.
func (d *Draft) After(stmt ast.Stmt, next ast.Node, lines func() []string) {
	if next != nil && d.file.HasComment(stmt.End(), d.text.NextLine(stmt.End())) {
		d.Before(next, lines)
		return
	}
	d.Wrap(stmt, func(inner string) string { return d.Lines(stmt, append([]string{inner}, lines()...)) })
}

// ReplaceDecl gives a declaration and its comment new text, or removes them if that is empty.
func (d *Draft) ReplaceDecl(decl ast.Decl, text string) { d.replaced[decl] = text }

// Append adds a declaration at the end of the file.
func (d *Draft) Append(decl string) { d.appended = append(d.appended, decl) }

// Text returns the new text of a node.
func (d *Draft) Text(n ast.Node) string {
	text := d.Unwrapped(n)
	if r := d.rewrites[n]; r != nil && !d.active[n] {
		d.active[n] = true
		for _, wrap := range r.wraps {
			text = wrap(text)
		}
		d.active[n] = false
	}
	return text
}

// Unwrapped returns the new text of a node without its wraps.
func (d *Draft) Unwrapped(n ast.Node) string {
	r := d.rewrites[n]
	if r == nil || d.active[n] {
		return d.Between(n.Pos(), d.text.End(n))
	}
	d.active[n] = true
	defer func() { d.active[n] = false }()
	if r.replace != nil {
		return r.replace()
	}
	return d.Between(n.Pos(), d.text.End(n))
}

// Moved returns the new text of a node that is replaced, for use in another place.
func (d *Draft) Moved(n ast.Node) string {
	defer func(was bool) { d.active[n] = was }(d.active[n])
	d.active[n] = true
	return d.Between(n.Pos(), d.text.End(n))
}

// Original returns the text that a node has now.
func (d *Draft) Original(n ast.Node) string {
	d.copied = append(d.copied, span{n.Pos(), n.End()})
	return d.text.Text(n)
}

// Between returns the new text of a stretch that cuts no rewritten node.
func (d *Draft) Between(pos, end token.Pos) string {
	var b strings.Builder
	keep := func(to token.Pos) {
		b.WriteString(d.text.Between(pos, to))
		d.copied = append(d.copied, span{pos, to})
	}
	first := sort.Search(len(d.sorted), func(i int) bool { return d.sorted[i].Pos() >= pos })
	for _, n := range d.sorted[first:] {
		if n.Pos() >= end {
			break
		}
		if n.Pos() >= pos && n.End() <= end && !d.active[n] {
			keep(n.Pos())
			b.WriteString(d.Text(n))
			pos = d.text.End(n)
		}
	}
	keep(end)
	return b.String()
}

// Edits writes the rewrites. The edits do not overlap.
func (d *Draft) Edits() []analysis.TextEdit {
	slices.SortFunc(d.sorted, func(a, b ast.Node) int {
		return cmp.Or(cmp.Compare(a.Pos(), b.Pos()), cmp.Compare(b.End(), a.End()), cmp.Compare(rank(a), rank(b)))
	})
	var edits []analysis.TextEdit
	var changed []ast.Decl
	for _, n := range d.sorted {
		if len(changed) == 0 || changed[len(changed)-1].End() <= n.Pos() {
			run := d.runAround(d.pkg.DeclAt(n.Pos()))
			changed, edits = append(changed, run...), append(edits, d.editsOf(run)...)
		}
	}
	for _, decl := range d.file.Syntax.Decls {
		if text, ok := d.replaced[decl]; ok {
			changed, edits = append(changed, decl), append(edits, d.replacement(decl, text)...)
		}
	}
	slices.SortFunc(changed, func(a, b ast.Decl) int { return cmp.Compare(a.Pos(), b.Pos()) })
	if len(d.appended) > 0 {
		edits = append(edits, d.appendix())
	}
	return append(d.importEdits(changed), edits...)
}

func (d *Draft) appendix() analysis.TextEdit {
	pos, text := d.text.EOF(), "\n"+strings.Join(d.appended, "\n\n")+"\n"
	body := bytes.TrimRight(d.text.Bytes(), "\r\n")
	if len(body) == len(d.text.Bytes()) {
		text = "\n" + text
	}
	return analysis.TextEdit{Pos: pos, End: pos, NewText: d.text.Encode(text)}
}

// rank orders the nodes that can share a range: a statement or field holds an expression.
func rank(n ast.Node) int {
	if _, ok := n.(ast.Expr); ok {
		return 1
	}
	return 0
}

// runAround returns a declaration with the one-line neighbours that gofmt aligns it with.
func (d *Draft) runAround(decl ast.Decl) []ast.Decl {
	decls := d.file.Syntax.Decls
	aligned := func(a, b ast.Decl) bool {
		gen, ok := a.(*ast.GenDecl)
		return d.text.OneLine(a) && d.text.OneLine(b) && d.text.Line(a.Pos())+1 >= d.text.Line(b.Pos()) && (!ok || gen.Tok != token.IMPORT)
	}
	first := sort.Search(len(decls), func(i int) bool { return decls[i].Pos() >= decl.Pos() })
	last := first
	for first > 0 && aligned(decls[first-1], decls[first]) {
		first--
	}
	for last+1 < len(decls) && aligned(decls[last], decls[last+1]) {
		last++
	}
	return decls[first : last+1]
}

func (d *Draft) editsOf(run []ast.Decl) []analysis.TextEdit {
	pos, end := run[0].Pos(), run[len(run)-1].End()
	if len(run) > 1 && d.text.EndsLine(end) {
		end += token.Pos(len(strings.TrimRight(string(d.text.Raw(end, d.text.NextLine(end))), "\r\n"))) // with its comment
	}
	text := d.Between(pos, end)
	// gofmt aligns fields and comments, and spaces a sum by how deep it stands.
	// Code that was not formatted before keeps its own layout.
	if old, tidy := d.text.Between(pos, end), formatted(text); tidy != text && formatted(old) == old {
		text = tidy
	}
	return lineEdits(d.text, pos, end, text)
}

// lineEdits gives a stretch of a file new text, and leaves alone the lines that stay.
func lineEdits(file *source.File, pos, end token.Pos, text string) (edits []analysis.TextEdit) {
	for _, e := range udiff.Lines(string(file.Raw(pos, end)), string(file.Encode(text))) {
		edits = append(edits, analysis.TextEdit{Pos: pos + token.Pos(e.Start), End: pos + token.Pos(e.End), NewText: []byte(e.New)})
	}
	return edits
}

func (d *Draft) replacement(decl ast.Decl, text string) []analysis.TextEdit {
	pos := source.Start(decl)
	if text != "" {
		return []analysis.TextEdit{{Pos: pos, End: decl.End(), NewText: d.text.Encode(text)}}
	}
	// The blank line above it goes too.
	above := d.text.Raw(d.text.FileStart, pos)
	pos -= token.Pos(len(above) - len(bytes.TrimRight(above, " \t\r\n")))
	return []analysis.TextEdit{{Pos: pos, End: decl.End()}}
}

// formatted returns declarations as gofmt writes them, or as they are if they do not parse.
func formatted(decls string) string {
	if out, err := format.Source([]byte(decls)); err == nil {
		return string(out)
	}
	return decls
}

// End returns where a node ends in the file as it was saved.
func (d *Draft) End(n ast.Node) token.Pos { return d.text.End(n) }
