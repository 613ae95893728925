package plan

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A web is everything that carries some paths from where they are built to where they are used.
type web struct {
	visit func(*node) bool // false for a node that has been added

	places  map[*types.Var]bool // variables, results and fields
	entered map[*types.Var]bool // the parameters among them that arrive as paths
	nested  map[*types.Var]bool // those of them that are relative, and are joined to a root
	lists   map[*list]bool
	defs    map[*flow.Def]bool // the assignments that put a path in a variable
	builds  map[ast.Expr]bool  // Join calls and concatenations
	under   map[ast.Expr]Root  // finished paths whose root can be named
	fences  map[*ast.ReturnStmt]Fence
	calls   map[*ast.CallExpr]bool
	ops     map[*ast.CallExpr]bool
	// revisited holds what earlier fixes wrote, and may now be given a path.
	revisited map[ast.Expr]bool

	// These carry a root between packages.
	carried  map[ast.Expr]*variantCall // the arguments that can be a path
	fetched  map[value]*variantCall    // the results that can
	exported map[ast.Node]bool         // the functions whose variant other packages call

	// These take out an oldRoot.
	given         map[ast.Expr]oldArgument
	rebased       map[ast.Expr]ast.Expr // the directory that a build of a name now starts from
	rebasedPlaces map[*types.Var]ast.Expr
	gone          map[ast.Stmt]bool
}

func newWeb() *web {
	seen := map[*node]bool{}
	return &web{
		visit: func(n *node) bool {
			defer func() { seen[n] = true }()
			return !seen[n]
		},
		places: map[*types.Var]bool{}, entered: map[*types.Var]bool{}, nested: map[*types.Var]bool{}, lists: map[*list]bool{}, defs: map[*flow.Def]bool{},
		builds: map[ast.Expr]bool{}, under: map[ast.Expr]Root{},
		fences: map[*ast.ReturnStmt]Fence{}, calls: map[*ast.CallExpr]bool{}, ops: map[*ast.CallExpr]bool{}, revisited: map[ast.Expr]bool{},
		carried: map[ast.Expr]*variantCall{}, fetched: map[value]*variantCall{}, exported: map[ast.Node]bool{},
		given: map[ast.Expr]oldArgument{}, rebased: map[ast.Expr]ast.Expr{}, rebasedPlaces: map[*types.Var]ast.Expr{}, gone: map[ast.Stmt]bool{},
	}
}

// inOrder returns a map's keys in source order, so that a plan does not depend on the map's.
func inOrder[K interface {
	comparable
	Pos() token.Pos
}, V any](m map[K]V) []K {
	return slices.SortedFunc(maps.Keys(m), func(a, b K) int { return cmp.Compare(a.Pos(), b.Pos()) })
}

// markDef adds the assignment that gives a place a value.
func (w *web) markDef(f *flow.Func, place *types.Var, v value) {
	for _, d := range f.Defs(place) {
		if d.Rhs != nil && ast.Unparen(d.Rhs) == v.expr {
			w.defs[d] = true
		}
	}
}
