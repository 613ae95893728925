package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A module may be the reader of an archive format itself, or use one that the catalog lacks.
// Its names are then known by how they are read.

// readsStream reports whether a write fills a buffer with raw bytes from a reader that the code was given.
// A global reader is one of random bytes as a rule, and so is one whose bytes are then rewritten.
func (ev *evaluator) readsStream(w write) bool {
	operands := flow.Operands(ev.Info, w.call)
	if !ev.aboutCall(w.call).does.Raw || ev.pkg.IsDependency() {
		return false
	}
	if buffer := ev.Local(operands[w.operand]); buffer != nil && slices.ContainsFunc(ev.writesTo(buffer), func(w write) bool { return w.key != nil }) {
		return false
	}
	return slices.ContainsFunc(ev.Value(operands[0]).Leaves(), func(reader *flow.Value) bool {
		return (reader.Kind == flow.Param || reader.Kind == flow.Field) && !typekind.IsFile(reader.Type)
	})
}

func isEOF(info *types.Info, e ast.Expr) bool {
	selector, ok := e.(*ast.SelectorExpr)
	if !ok || selector.Sel.Name != "EOF" {
		return false
	}
	object := info.Uses[selector.Sel]
	return object != nil && object.Pkg() != nil && object.Pkg().Path() == "io"
}

// isEntry reports whether a call gives an entry of a reader that a loop steps through until io.EOF:
//
//	entry, err := r.Next()      err := r.Next()
//	if err == io.EOF { … }      if err == io.EOF { … }
//	                            name := r.Name()
func (ev *evaluator) isEntry(v *flow.Value) bool {
	if !ev.fn.seesEOF || v.Index != 0 || !ev.isGetter(v) || ev.pkg.IsDependency() {
		return false
	}
	return slices.ContainsFunc(ev.steppers(), func(next *flow.Value) bool {
		return next.Call == v.Call || next.Index == 0 && next.Call.Pos() < v.Call.Pos() && ev.InLoop(v.Call) && ev.ID(next.Args[0]) == ev.ID(v.Args[0])
	})
}

// isGetter reports whether v is a call, without arguments, of a method from outside the standard library.
func (b *body) isGetter(v *flow.Value) bool {
	return v.Kind == flow.Call && v.Func != nil && v.Func.Signature().Recv() != nil && len(v.Args) == 1 && !b.pkg.IsStandard(v.Func)
}

// steppers returns the errors that a loop gets from a getter and compares with io.EOF.
func (ev *evaluator) steppers() []*flow.Value {
	if ev.stepped != nil {
		return ev.stepped
	}
	ev.stepped = []*flow.Value{}
	for n := range ast.Preorder(ev.Decl) {
		var err ast.Expr
		if test, ok := n.(*ast.BinaryExpr); ok && isEOF(ev.Info, test.Y) {
			err = test.X
		} else if test, ok := n.(*ast.CallExpr); ok && len(test.Args) == 2 && isEOF(ev.Info, test.Args[1]) && ev.aboutCall(test).does.Test == catalog.IsError {
			err = test.Args[0]
		}
		if err == nil {
			continue
		}
		for _, leaf := range ev.Value(err).Leaves() {
			if ev.isGetter(leaf) && ev.InLoop(leaf.Call) && len(ev.stepped) < maxWrites {
				ev.stepped = append(ev.stepped, leaf)
			}
		}
	}
	return ev.stepped
}
