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

// helperSinks says that a helper takes that directory as a root, so that one with a variable name is still reported:
//
//	removeInRoot(filepath.Join(top, tenant), p)
func (fn *function) helperSinks() []Sink {
	params := flow.Params(fn.object.Signature())
	if len(params) == 0 || !flow.IsText(params[0].Type()) {
		return nil
	}
	return []Sink{{Write: fn.mentionsWrite(), Follow: true, AsRoot: true, Path: paramPath(0, params[0])}}
}

// mentionsWrite reports whether the function names a call that may change a file, inside an os.Root or not.
func (fn *function) mentionsWrite() bool {
	for n := range ast.Preorder(fn.decl) {
		if name, ok := n.(*ast.Ident); ok {
			callee := fn.pkg.known(namedFunc(fn.pkg.pass.TypesInfo, name))
			if op := cmp.Or(callee.inRoot, callee.op); op != nil && op.Kind != catalog.Root && op.Args[len(op.Args)-1].Write {
				return true
			}
		}
	}
	return false
}
