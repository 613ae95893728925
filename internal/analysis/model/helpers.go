package model

import (
	"cmp"
	"go/ast"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// isHelper reports whether a directive says that the function keeps its paths in the directory
// that is its first parameter, as the helpers of a fix do. Its body is then left out of the analysis.
func (fn *function) isHelper() bool {
	decl, ok := fn.decl.(*ast.FuncDecl)
	if ok {
		_, ok = directive.HelperWords(decl.Doc)
	}
	return ok
}

// helperSinks returns the two escapes that a helper cannot close: a root with a variable name
// in it, and a name that holds a boundary of its own.
//
//	removeInRoot(filepath.Join(top, tenant), p)
//	removeInRoot(dir, filepath.Join(dir, route.Proof(ticket)))
func (fn *function) helperSinks() (sinks []Sink) {
	write := fn.mentionsWrite()
	for i, param := range flow.Params(fn.object.Signature()) {
		switch sink := (Sink{Write: write, Follow: true, Seen: Doubted, Path: paramPath(i, param)}); {
		case !flow.IsText(param.Type()):
		case i == 0:
			sink.AsRoot, sink.Seen = true, Unseen
			sinks = append(sinks, sink)
		default:
			sink.Inner = inHelper
			sinks = append(sinks, sink)
		}
	}
	return sinks
}

// mentionsWrite reports whether the function names a call that may change a file, inside an os.Root or not.
func (fn *function) mentionsWrite() bool {
	for n := range ast.Preorder(fn.decl) {
		if name, ok := n.(*ast.Ident); ok {
			callee := fn.pkg.known(flow.NamedFunc(fn.pkg.Info, name))
			if op := cmp.Or(callee.inRoot, callee.op); op != nil && op.Kind != catalog.Root && op.Args[len(op.Args)-1].Write {
				return true
			}
		}
	}
	return false
}
