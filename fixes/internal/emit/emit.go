// Package emit writes the units of a plan as edits. It decides nothing, and never declines.
package emit

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/edit"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/fixes/internal/plan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/rewriting/support"
)

// A Batch is a set of units that are written together. The units of one file
// share its edits, since an import can go only when all of them are applied.
type Batch struct {
	Changes map[*plan.Unit]*rewrite.Change

	pkg     *index.Package
	earlier *Batch
	drafts  map[*index.File]*edit.Draft
	files   map[*index.File]*rewrite.Change
	order   []*index.File
	calls   map[*plan.Home][]string
}

// Write writes units. If earlier is set, they are applied only together with that batch.
func Write(pkg *index.Package, units []*plan.Unit, earlier *Batch) *Batch {
	b := &Batch{
		Changes: map[*plan.Unit]*rewrite.Change{}, pkg: pkg, earlier: earlier,
		drafts: map[*index.File]*edit.Draft{}, files: map[*index.File]*rewrite.Change{}, calls: map[*plan.Home][]string{},
	}
	var homes []*plan.Home
	for _, u := range units {
		b.unit(u)
		if u.Home != nil && u.Home.File != nil && !slices.Contains(homes, u.Home) {
			homes = append(homes, u.Home)
		}
	}
	for _, home := range homes {
		b.supportInFile(home)
	}
	for _, file := range b.order {
		b.files[file].Edits = b.drafts[file].Edits()
	}
	return b
}

// Collides reports whether the edits cannot be applied together with those of the earlier batch.
func (b *Batch) Collides() bool {
	return slices.ContainsFunc(b.order, func(file *index.File) bool { return b.drafts[file].Collides() })
}

func (b *Batch) draft(file *index.File) *edit.Draft {
	if b.drafts[file] == nil {
		b.drafts[file], b.files[file], b.order = edit.New(b.pkg, file), &rewrite.Change{}, append(b.order, file)
		if b.earlier != nil && b.earlier.drafts[file] != nil {
			b.drafts[file].Over(b.earlier.drafts[file])
			b.files[file].Requires = []*rewrite.Change{b.earlier.files[file]}
		}
	}
	return b.drafts[file]
}

func (b *Batch) unit(u *plan.Unit) {
	change := &rewrite.Change{}
	b.Changes[u] = change
	seen := map[*index.File]bool{}
	for _, r := range u.Rewrites {
		file := b.pkg.FileAt(r.Node().Pos())
		writer{b.draft(file), b.pkg, u}.write(r)
		if !seen[file] {
			seen[file] = true
			change.Requires, b.files[file].Requires = append(change.Requires, b.files[file]), append(b.files[file].Requires, change)
		}
	}
	switch home := u.Home; {
	case home == nil:
	case home.Own != nil:
		change.Support = []*rewrite.SupportFile{{Name: home.OwnName, Calls: u.Calls, Extend: home.Own.Extend}}
	case home.File != nil && len(home.Missing(u.Calls)) > 0:
		b.draft(home.File)
		b.calls[home] = append(b.calls[home], u.Calls...)
		change.Requires = append(change.Requires, b.files[home.File])
	}
}

// supportInFile appends what a file lacks of the support code.
func (b *Batch) supportInFile(home *plan.Home) {
	missing := home.Missing(b.calls[home])
	if len(missing) == 0 {
		return
	}
	d := b.draft(home.File)
	if _, written := b.earlier.callsOf(home); written {
		have := home.Missing(b.earlier.calls[home])
		missing = slices.DeleteFunc(missing, func(decl *support.Decl) bool { return slices.Contains(have, decl) })
	} else {
		for _, decl := range home.Replaced.Decls {
			d.Replace(decl, func() string { return edit.Removed })
		}
	}
	for _, decl := range missing {
		d.Append(decl.Text(home.Style, func(importPath string) string { return d.Qualifier(importPath, support.PackageName(importPath), 0) }))
	}
}

func (b *Batch) callsOf(home *plan.Home) (calls []string, ok bool) {
	if b != nil {
		calls, ok = b.calls[home]
	}
	return calls, ok
}

// A writer writes the rewrites of one unit in one file.
type writer struct {
	*edit.Draft
	pkg  *index.Package
	unit *plan.Unit
}

func (w writer) write(r plan.Rewrite) {
	switch r := r.(type) {
	case plan.Join:
		w.join(r)
	case plan.Cut:
		w.cut(r)
	case plan.Concat:
		w.concat(r)
	case plan.Under:
		w.under(r)
	case plan.Fence:
		w.fence(r)
	case plan.Derive:
		w.derive(r)
	case plan.Copy:
		w.copy(r)
	case plan.Grow:
		w.grow(r)
	case plan.AsText:
		w.Wrap(r.N, func(path string) string { return path + ".String()" })
	case plan.AsTextIfInside:
		w.Wrap(r.N, func(path string) string { return path + ".StringIfInside()" })
	case plan.AllowDot:
		w.Wrap(r.N, func(path string) string { return path + ".AllowDot()" })
	case plan.AsPath:
		w.asPath(r)
	case plan.InDir:
		w.Wrap(r.N, func(name string) string { return call(w.support("Join", r.N), w.Text(r.Dir), name) })
	case plan.DeclareError:
		w.Replace(r.N, func() string { return "var " + w.Original(r.N.Lhs[1]) + " error" })
	case plan.Unwrap:
		w.Replace(r.N, func() string { return w.Text(r.Inner) })
	case plan.CleanName:
		w.Wrap(r.N, func(name string) string { return w.std("path/filepath", r.N) + call("Clean", name) })
	case plan.Operation:
		w.operation(r)
	case plan.Retype:
		w.retype(r)
	case plan.PathType:
		w.Replace(r.N, func() string { return w.support("Path", r.N) })
	case plan.Rename:
		w.Replace(r.N, func() string { return r.Name })
	case plan.Declare:
		w.declare(r)
	case plan.Split:
		w.split(r)
	case plan.Twin:
		w.twin(r)
	case plan.TwinMethod:
		w.twinMethod(r)
	case plan.StoreTwin:
		w.storeTwin(r)
	case plan.AddKey:
		w.Wrap(r.N, func(element string) string { return r.Key + ": " + element })
	case plan.ReadTwin:
		w.readTwin(r)
	case plan.Uncomment:
		w.RemoveLine(r.Line)
	case plan.Delete:
		w.Replace(r.N, func() string { return edit.Removed })
	case plan.Checks:
		w.checks(r)
	case plan.Lexical:
		w.lexical(r)
	case plan.Entry:
		w.entry(r)
	default:
		w.opened(r)
	}
}

// std returns the "os." that names a standard package at n.
func (w writer) std(importPath string, n ast.Node) string {
	return w.Qualifier(importPath, path.Base(importPath), n.Pos())
}

// support spells a package-level name of the support code at n.
func (w writer) support(name string, n ast.Node) string {
	home := w.unit.Home
	if home.Import == "" {
		return home.Name(name)
	}
	return w.Qualifier(home.Import, path.Base(home.Import), n.Pos()) + name
}

func (w writer) texts(exprs []ast.Expr) (texts []string) {
	for _, e := range exprs {
		texts = append(texts, w.Text(e))
	}
	return texts
}

func call(function string, args ...string) string {
	return function + "(" + strings.Join(args, ", ") + ")"
}

// operand returns text, which spells e, in a form that a dot or an operator can follow.
func operand(e ast.Expr, text string) string {
	switch e.(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr:
		return "(" + text + ")"
	}
	return text
}
