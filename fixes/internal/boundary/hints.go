package boundary

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/naming"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// This file reads what the rest of the package shows of a name. A hint only ever withholds a fix, or picks a milder one.

// givenTo says what the package passes for a parameter, through some levels of callers.
func (r *Resolver) givenTo(param *types.Var, levels int) (t traits) {
	const maxCalls = 32
	f := r.pkg.At(param.Pos())
	decl, ok := f.Decl.(*ast.FuncDecl)
	if !ok || levels == 0 || f.Defs(param)[0].Node != decl {
		return t
	}
	t.mayBeEmpty = r.isMadeEmpty(param.Type())
	mentions := r.pkg.Mentions(f.Info.Defs[decl.Name])
	for _, mention := range mentions[:min(len(mentions), maxCalls)] {
		caller := r.pkg.At(mention.Pos())
		call, ok := caller.Parent(r.pkg.Named(mention)).(*ast.CallExpr)
		if !ok {
			continue
		}
		args := (&frame{Func: f, fn: decl, call: call}).arguments(slices.Index(f.Params, param))
		t.hasDir = t.hasDir || len(args) > 1
		for _, arg := range args {
			for _, leaf := range caller.Value(arg).Leaves() {
				given := r.shownBy(leaf, levels)
				t.meansDot, t.meansUp, t.hasDir = t.meansDot || given.meansDot, t.meansUp || given.meansUp, t.hasDir || given.hasDir
				t.mayBeEmpty = t.mayBeEmpty || given.mayBeEmpty
			}
		}
	}
	return t
}

func (r *Resolver) shownBy(arg *flow.Value, levels int) traits {
	if value, ok := arg.Text(); ok {
		return traits{meansDot: symbolic.IsDot(value), meansUp: symbolic.HasDotDot(value), mayBeEmpty: value == ""}
	}
	var pieces []flow.Piece
	switch transfer := catalog.Describe(catalog.Name(arg.Func), "").Transfer; {
	case arg.Kind == flow.Param:
		return r.givenTo(arg.Var, levels-1)
	case arg.Kind == flow.Field:
		return traits{meansDot: r.ofField(arg).meansDot}
	case transfer == catalog.TakesDir, transfer == catalog.Relates:
		return traits{meansDot: true}
	case transfer == catalog.JoinsPath:
		return traits{hasDir: len(arg.Args) > 1}
	case transfer == catalog.Formats:
		pieces, _ = flow.Formatted(arg)
	case arg.Kind == flow.Binary:
		pieces = flow.PiecesOf(arg.Args)
	}
	// "avatars/" + id, or user + "/" + key. A leading "/" names no directory.
	for i, p := range pieces[:max(len(pieces)-1, 0)] {
		if p.Value != nil {
			p.Text, _ = p.Value.Text()
		}
		if lastSeparator(p.Text) > 0 || lastSeparator(p.Text) == 0 && i > 0 {
			return traits{hasDir: true}
		}
	}
	return traits{}
}

func (r *Resolver) ofField(v *flow.Value) traits {
	holder := v.Args[0].Type
	if sel, ok := v.Expr.(*ast.SelectorExpr); ok {
		holder = r.pkg.Info.TypeOf(sel.X)
	}
	return traits{
		holder:   holder,
		hasSlash: v.Name == "Path" && holder != nil && catalog.TypeName(holder) == "net/url.URL",
		meansDot: v.Var != nil && r.facts.MeansDot(v.Var),
	}
}

// isSetting reports whether a value looks like the operator's choice of a directory: a flag,
// the environment, or a variable of the package or a field of its settings that is named like one.
func isSetting(v *flow.Value) bool {
	switch v.Kind {
	case flow.Call:
		return v.Func != nil && catalog.IsOperators(v.Func)
	case flow.Global:
		return naming.IsRoot(v.Var.Name())
	case flow.Field:
		return naming.IsRoot(v.Name) && isInSettings(v.Args[0])
	}
	return false
}

// isInSettings reports whether a struct is named like settings, or is a field of one that is.
func isInSettings(v *flow.Value) bool {
	if v.Type == nil {
		return false
	}
	name := strings.ToLower(path.Ext(catalog.TypeName(v.Type)))
	return slices.ContainsFunc([]string{"conf", "setting", "flags"}, func(word string) bool { return strings.Contains(name, word) }) ||
		v.Kind == flow.Field && isInSettings(v.Args[0])
}

// isMadeEmpty reports whether the package converts "" to a string type of its own, as in dirFS("").
func (r *Resolver) isMadeEmpty(t types.Type) bool {
	if _, isNamed := t.(*types.Named); !isNamed || !flow.IsText(t) {
		return false
	}
	if r.emptied == nil {
		r.emptied = map[types.Type]bool{}
		for e, typed := range r.pkg.Info.Types {
			if _, isConversion := e.(*ast.CallExpr); isConversion && typed.Value != nil && typed.Value.ExactString() == `""` {
				r.emptied[typed.Type] = r.emptied[typed.Type] || r.pkg.DeclAt(e.Pos()) != nil && !r.isDiscarded(e)
			}
		}
	}
	return r.emptied[t]
}

// isDiscarded reports whether a value only asserts its type, as in var _ fs.FS = dirFS("").
func (r *Resolver) isDiscarded(e ast.Expr) bool {
	spec, ok := r.pkg.Parent(e).(*ast.ValueSpec)
	return ok && spec.Names[0].Name == "_"
}

// hasDecodedRoot reports whether the root and a name are fields of one struct that the package decodes.
// Whoever writes the name then writes the root too.
func (r *Resolver) hasDecodedRoot(s shape) bool {
	holder := s.pieces[0].holder
	isBeside := func(p piece) bool { return p.holder != nil && types.Identical(p.holder, holder) }
	if holder == nil || !slices.ContainsFunc(s.pieces[1:], isBeside) {
		return false
	}
	if r.decoded == nil {
		r.decoded = map[types.Type]bool{}
		for _, file := range r.pkg.Files {
			for n := range ast.Preorder(file) {
				if call, ok := n.(*ast.CallExpr); ok && catalog.Describe(catalog.Name(flow.Callee(r.pkg.Info, call)), "").Fills != 0 && len(call.Args) > 0 {
					r.noteDecoded(r.pkg.Info.TypeOf(call.Args[len(call.Args)-1]))
				}
			}
		}
	}
	if pointer, ok := holder.Underlying().(*types.Pointer); ok {
		holder = pointer.Elem()
	}
	return r.decoded[types.Unalias(holder)]
}

func (r *Resolver) noteDecoded(t types.Type) {
	if t = types.Unalias(t); t == nil || r.decoded[t] {
		return
	}
	r.decoded[t] = true
	switch t := t.Underlying().(type) {
	case interface{ Elem() types.Type }:
		r.noteDecoded(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() {
				r.noteDecoded(field.Type())
			}
		}
	}
}
