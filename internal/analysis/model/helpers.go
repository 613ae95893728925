package model

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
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

// isOfHelper reports whether the callee is a helper itself, and not a function that calls one. Only then is its root the first operand.
func (c *boundCall) isOfHelper() bool {
	sinks := c.sinks()
	return len(sinks) > 1 && sinks[0].AsRoot && sinks[0].Op == "" && sinks[0].Path.Head.Param == 0 && len(c.args(0)) == 1
}

// withKeptBoundaries drops from a helper's paths the boundaries inside a name that its other operands keep:
//
//	removeInRoot(dir, filepath.Join(dir, user+"/"+name), filepath.Join(dir, user))
//	removeInRoot(filepath.Join(dir, "logs"), filepath.Join(dir, "logs/"+name))
func (c *boundCall) withKeptBoundaries(paths []path) []path {
	hasInner, depth := c.sig.Variadic() && len(c.operands) >= c.count, 0
	for _, root := range c.paths(c.caller.Value(c.operands[0])) {
		depth = max(depth, root.Elements())
	}
	if hasInner {
		paths = slices.DeleteFunc(paths, func(p path) bool { return !p.IsBuilt() })
	}
	return symbolic.Map(paths, func(p path) path {
		elements := 0
		return p.MapSteps(func(s step) step {
			if s.Child && s.Adds() {
				elements++
			}
			if hasInner || elements <= depth {
				s.Taint.Traits &^= symbolic.Bounded
			}
			return s
		})
	})
}
