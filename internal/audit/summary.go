package audit

import (
	"go/ast"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A summary says what a function does with its parameters. They are numbered as its operands are.
type summary struct {
	plain  map[int]bool // starts a path that it gives, unchecked, to a plain call
	rooted map[int]int  // is a name in the root that the other parameter holds
}

func (f *function) summarize() *summary {
	if f.summary != nil {
		return f.summary
	}
	f.summary = &summary{map[int]bool{}, map[int]int{}}
	own := len(flow.Params(f.Signature(f.Decl))) // the rest are those of its literals
	parameter := func(p path) (int, bool) {
		if len(p) == 0 || p[0].value == nil {
			return 0, false
		}
		return p[0].value.Index, p[0].value.Kind == flow.Param && p[0].value.Index < own
	}
	for _, u := range f.plain {
		for _, p := range f.spellings(f.Value(u.arg)) {
			if i, ok := parameter(p); ok && flow.IsText(f.Params[i].Type()) && !f.isChecked(u, p) {
				f.summary.plain[i] = true
			}
		}
	}
	for _, u := range f.rooted {
		name, isName := parameter(f.spell(f.Value(u.arg)))
		if root, isRoot := parameter(f.spell(f.Value(u.root))); isName && isRoot {
			f.summary.rooted[name] = root
		}
	}
	return f.summary
}

// inherit counts what a callee of the same package does with a path as done by the call.
func (f *function) inherit(call *ast.CallExpr, operands []ast.Expr, callee *function) {
	s := callee.summarize()
	for i, arg := range operands {
		if s.plain[i] {
			f.plain = append(f.plain, use{call: call, arg: arg})
		}
		if root, ok := s.rooted[i]; ok && root < len(operands) {
			f.rooted = append(f.rooted, use{call: call, arg: arg, root: operands[root]})
		}
	}
}
