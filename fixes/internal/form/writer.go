package form

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/edit"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/internal/rewriting/helpers"
)

// A Writer writes steps into the draft of one file.
type Writer struct {
	*edit.Draft
	Info  *types.Info
	Names *Names
	// Helper returns code that names a helper.
	Helper func(helpers.Name) string
}

// Std spells a member of a standard package at a node.
func (w *Writer) Std(importPath, member string, at ast.Node) string {
	return w.Expand(edit.Ref(importPath, member), at.Pos())
}

// Call spells a call.
func Call(fun string, args ...string) string { return fun + "(" + strings.Join(args, ", ") + ")" }

// Block returns the lines of a statement with a body.
func Block(header string, body ...string) []string {
	lines := []string{header + " {"}
	for _, line := range body {
		lines = append(lines, "\t"+line)
	}
	return append(lines, "}")
}

// Surround gives a call another function, and arguments before and after its own.
func (w *Writer) Surround(call *ast.CallExpr, fun func() string, before, after []string) {
	first, last := call.Args[0], call.Args[len(call.Args)-1]
	w.Replace(call, func() string {
		var text strings.Builder
		text.WriteString(fun() + w.Between(call.Lparen, first.Pos()))
		for _, arg := range before {
			text.WriteString(w.Expand(arg, call.Pos()) + ", ")
		}
		text.WriteString(w.Between(first.Pos(), w.End(last)))
		for _, arg := range after {
			text.WriteString(", " + w.Expand(arg, call.Pos()))
		}
		return text.String() + w.Between(w.End(last), call.End())
	})
}

// Hoist puts an expression of a statement into a new variable. It returns the name, and a function for the line that declares it.
func (w *Writer) Hoist(e ast.Expr, wishes ...string) (name string, line func() string) {
	name = w.Names.Fresh(e, wishes...)
	w.Replace(e, func() string { return name })
	return name, func() string { return name + " := " + w.Moved(e) }
}

// ErrName returns the name that a handler has for its error.
func ErrName(h failure.Handler) string {
	if h.Err != nil {
		return h.Err.Name()
	}
	return "err"
}

// Handle returns the statements of a handler before at, for the error that err spells.
// That is called only if the handler needs the error, since it may add an import.
func (w *Writer) Handle(h failure.Handler, at ast.Node, err func() string) []string {
	switch {
	case h.Response != "":
		return []string{Call(w.Std("net/http", "Error", at), h.Response, `"invalid path"`, w.Std("net/http", "StatusBadRequest", at)), "return"}
	case h.Body == nil:
		var results []string
		for _, field := range h.Func.Results.List {
			results = append(results, slices.Repeat([]string{w.zero(field.Type)}, max(len(field.Names), 1))...)
		}
		results[len(results)-1] = err()
		return []string{"return " + strings.Join(results, ", ")}
	}
	pos, end := h.Body[0].Pos(), h.Body[len(h.Body)-1].End()
	mentions := w.mentions(h)
	if _, isReturn := h.Body[0].(*ast.ReturnStmt); len(mentions) == 1 && isReturn {
		return []string{w.Between(pos, mentions[0].Pos()) + err() + w.Between(mentions[0].End(), end)}
	}
	if len(mentions) > 0 && err() != h.Err.Name() {
		return []string{h.Err.Name() + " := " + err(), w.Between(pos, end)}
	}
	return []string{w.Between(pos, end)}
}

// NeedsError reports whether a handler does anything with the error.
func (w *Writer) NeedsError(h failure.Handler) bool {
	return h.Response == "" && (h.Body == nil || len(w.mentions(h)) > 0)
}

func (w *Writer) mentions(h failure.Handler) (ids []*ast.Ident) {
	for _, stmt := range h.Body {
		for n := range ast.Preorder(stmt) {
			if id, ok := n.(*ast.Ident); ok && w.Info.Uses[id] == h.Err {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func (w *Writer) zero(typ ast.Expr) string {
	t := w.Info.TypeOf(typ)
	if _, ok := t.(*types.TypeParam); ok {
		return "*new(" + w.Original(typ) + ")"
	}
	switch t := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return w.Original(typ) + "{}"
	case *types.Basic:
		switch {
		case t.Info()&types.IsString != 0:
			return `""`
		case t.Info()&types.IsBoolean != 0:
			return "false"
		case t.Info()&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}
