package plan

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// settleHoists looks at the paths that get a variable before their statement. A check and a twin of one
// path share the check's. One path inside another would be used before it is declared, so that is refused.
func (m *migration) settleHoists() {
	hoisted, checked := map[ast.Stmt][]ast.Expr{}, map[ast.Expr]bool{}
	for _, r := range m.rewrites {
		if checks, ok := r.(Checks); ok {
			for _, c := range checks.All {
				hoisted[c.Before], checked[c.Path] = append(hoisted[c.Before], c.Path), c.Hoist != ""
			}
		}
	}
	for i, r := range m.rewrites {
		if store, ok := r.(StoreTwin); ok && checked[store.Path] {
			store.Hoist = ""
			m.rewrites[i] = store
		} else if ok && store.Hoist != "" {
			hoisted[store.Before] = append(hoisted[store.Before], store.Path)
		}
	}
	for _, paths := range hoisted {
		for _, outer := range paths {
			if slices.ContainsFunc(paths, func(inner ast.Expr) bool { return inner != outer && flow.Contains(outer, inner) }) {
				m.refuse("one path is built inside another, and both need a variable; give the inner one a statement of its own")
			}
		}
	}
}
