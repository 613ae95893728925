package model

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/naming"
	"github.com/rootfix/rootfix/internal/analysis/sources"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// maxFields is how deep a string is followed into nested structs.
const maxFields = 4

func (ev *evaluator) field(v *flow.Value) []path {
	holder := v.Args[0]
	holders := ev.paths(holder)
	if selector, ok := v.Expr.(*ast.SelectorExpr); ok && holder.Expr == nil {
		// The field is assigned somewhere, so its holder was not reached through the variable.
		if name, ok := selector.X.(*ast.Ident); ok && ev.Local(name) != nil {
			holders = slices.Concat(holders, ev.written(ev.Local(name)))
		}
	}
	// A header that the function fills in itself is no stranger's.
	isLiteral := func(p path) bool { return p.Head.Kind == symbolic.Literal }
	if row := sources.Field(holder.Plain().Type, v.Name); row.Source != "" && !slices.ContainsFunc(holders, isLiteral) {
		t := strangers(row.Source, v.Expr)
		if v.Var != nil {
			t = strangersFrom(row.Source, v.Expr, v.Var.Pkg())
		}
		if row.Element {
			t = t.Element()
		}
		return other(v, t)
	}
	paths := ev.pkg.fieldOf(holders, v.Name, v.Var)
	for i := range paths {
		if head := &paths[i].Head; len(paths[i].Steps) == 0 && ev.pkg.fieldAtHead(paths[i]) == v.Var && v.Expr != nil {
			head.Text = Spell(v.Expr)
			if source := head.Taint.Source; source != nil && ev.isURLPath(v) {
				head.Taint.Source = &symbolic.Source{Kind: source.Kind, Text: head.Text, At: spanOf(v.Expr), URLPath: true}
			}
			if ev.isTilde(v) {
				head.IsRoot = false
			}
			if v.Var != nil && ev.pkg.variable(v.Var).Source {
				head.Taint = strangers(catalog.Declared, v.Expr)
			}
		}
	}
	return paths
}

// isURLPath reports whether v is r.URL.Path of a request.
func (ev *evaluator) isURLPath(v *flow.Value) bool {
	if v = v.Plain(); v.Kind != flow.Field || v.Name != "Path" {
		return false
	}
	url := v.Args[0].Plain()
	return url.Kind == flow.Field && url.Name == "URL" && sources.Field(url.Args[0].Plain().Type, url.Name).Source != ""
}

// fieldOf returns what one field of a struct holds. field is nil if only its name is known.
func (pkg *pkgState) fieldOf(holders []path, name string, field *types.Var) []path {
	var paths []path
	for _, p := range holders {
		if rest, ok := strings.CutPrefix(p.In, "."+name); ok && (rest == "" || rest[0] == '.') {
			p.In = rest
			paths = append(paths, p)
		}
	}
	set := len(paths) > 0
	for _, p := range holders {
		if p.In != "" || set && (p.Head.Kind == symbolic.Literal || p.IsEmpty()) {
			continue
		}
		head := p.Head
		if head.Kind != symbolic.Parameter && head.Kind != symbolic.Global || strings.Count(head.Fields, ".") >= maxFields {
			head = symbolic.Origin{Text: head.Text}
		}
		if head.Kind != symbolic.Computed {
			head.Fields += "." + name
		}
		if len(head.Text) < 100 {
			head.Text += "." + name
		}
		head.IsRoot, head.Taint, head.Field, head.Tree = pkg.isRootName(name), p.Taint().Part(), 0, symbolic.AnyonesTree
		// No decoder fills a field that is not exported.
		if field != nil && !field.Exported() && p.Head.Kind == symbolic.Computed && !isDeclared(head.Taint) {
			head.Taint = symbolic.Anything()
		}
		if field != nil {
			head.Field, head.Tree = pkg.fieldID(field), pkg.variable(field).Tree
			head.IsRoot = head.IsRoot || head.Tree != symbolic.AnyonesTree
		}
		if head.Taint.Field = head.Field; head.Kind == symbolic.Parameter && len(p.Steps) == 0 {
			head.Taint.Member = head.Fields
		}
		paths = append(paths, path{Head: head})
	}
	if field != nil && pkg.variable(field).Tree != symbolic.AnyonesTree {
		for i := range paths {
			paths[i].Head.IsRoot, paths[i].Head.Tree = true, pkg.variable(field).Tree
		}
	}
	return paths
}

func (ev *evaluator) element(v *flow.Value) []path {
	if t, ok := ev.group(v); ok {
		return other(v, t)
	}
	if paths := ev.firstPart(v); paths != nil {
		return paths
	}
	paths := slices.DeleteFunc(slices.Clone(ev.paths(v.Args[0])), func(p path) bool { return p.IsEmpty() || p.In == inKeys })
	if len(paths) == 0 {
		return other(v, symbolic.Anything()) // filled out of sight
	}
	return symbolic.Map(paths, func(p path) path {
		if len(p.Steps) == 0 && p.Head.Kind != symbolic.Constant {
			p.Head.Inexact = true
			if len(v.Args) > 1 || v.Expr != nil {
				p.Head.Text = Spell(v.Expr)
			}
		}
		return p
	})
}

// inKeys is the In of text that a map holds as a key.
const inKeys = ".[key]"

// asKey returns a stranger's text as a map holds it, so that it goes wherever the map does.
func (ev *evaluator) asKey(key ast.Expr) []path {
	if v := ev.Value(key); flow.IsText(v.Type) && ev.fn.meetsStrangers() {
		if t := ev.taint(v); t.IsStrangers() {
			return []path{{Head: symbolic.Origin{Text: Spell(key), Taint: t}, In: inKeys}}
		}
	}
	return nil
}

// key evaluates a key of a map, by the keys that the declaration gives it.
func (ev *evaluator) key(v *flow.Value) (paths []path) {
	holder := v.Args[0]
	if local := ev.Local(holder.Expr); local != nil {
		if decoded := ev.decodedInto(local); decoded.Varies() {
			paths = other(v, decoded)
		}
		for _, w := range ev.writesTo(local) {
			if w.key != nil {
				paths = append(paths, ev.paths(ev.Value(w.key))...)
			}
		}
	}
	for _, leaf := range holder.Leaves() {
		if lit, ok := leaf.Expr.(*ast.CompositeLit); ok && leaf.Kind == flow.Composite && len(lit.Elts) > 0 {
			for _, element := range lit.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok {
					paths = append(paths, ev.paths(ev.Value(pair.Key))...)
				}
			}
		} else if leaf.Kind != flow.Const && leaf.Kind != flow.Composite && types.Identical(leaf.Type, holder.Type) {
			paths = append(paths, other(v, ev.taint(leaf).Part())...)
		}
	}
	if len(paths) == 0 {
		return other(v, ev.taint(holder).Part())
	}
	return paths
}

func (ev *evaluator) composite(v *flow.Value) []path {
	var paths []path
	lit, _ := v.Expr.(*ast.CompositeLit)
	fields := flow.StructOf(v.Type)
	if len(v.Args) == 0 && fields == nil {
		return []path{symbolic.Text("")}
	}
	if fields == nil || lit == nil {
		for _, arg := range v.Args {
			paths = append(paths, ev.paths(arg)...)
			if pair, ok := ev.Parent(arg.Expr).(*ast.KeyValueExpr); ok {
				paths = append(paths, ev.asKey(pair.Key)...)
			}
		}
		return paths
	}
	for i, arg := range v.Args {
		field := flow.LiteralField(ev.Info, lit, fields, i)
		if field == nil {
			continue
		}
		for _, p := range ev.paths(arg) {
			// Other fields are judged by their names, as if the literal were out of sight.
			if p.Taint().By&^symbolic.Unknown != 0 || p.Tail().Varies() {
				paths = append(paths, inField(p, field)...)
			}
		}
	}
	return append(paths, path{Head: symbolic.Origin{Kind: symbolic.Literal, Text: Spell(v.Expr), Taint: symbolic.Anything()}})
}

// inField returns p as a struct holds it, if it is text, is nested in the field, or is a stranger's data or a caller's options.
func inField(p path, field *types.Var) []path {
	isData := p.Taint().IsStrangers() && typekind.MayHoldName(field.Type())
	isOptions := p.Head.Kind == symbolic.Parameter && p.Head.Fields == "" && typekind.HasTextField(field.Type())
	if p.In == "" && !typekind.HoldsText(field.Type()) && !isData && !isOptions {
		return nil
	}
	if strings.Count(p.In, ".") >= maxFields {
		p = path{Head: symbolic.Origin{Text: p.Spelling(), Taint: p.Taint()}} // any field below this one may hold it
	}
	p.In = "." + field.Name() + p.In
	return []path{p}
}

// isRootName remembers its answers, since the same few fields are read again and again.
func (pkg *pkgState) isRootName(field string) bool {
	is, ok := pkg.rootNames[field]
	if !ok {
		is = naming.IsRoot(field)
		pkg.rootNames[field] = is
	}
	return is
}
