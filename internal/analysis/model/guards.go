package model

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A Guard grades a check for symlinks, weakest first.
type Guard uint8

const (
	unguarded  Guard = iota
	nameOnly         // a function named like a guard that resolves nothing
	rootOnly         // a name was added after resolving
	uncompared       // the result is not compared with the root
	failsOpen        // a failed resolution does not stop the call
	leafOnly         // Lstat, tested for ModeSymlink
	noFollow         // O_NOFOLLOW
	verified         // resolved and compared: only a race is left
	accepted         // verified by a check whose comment owns up to the race
)

// RaceDisclosure in a guard's doc comment says that its race is known.
const RaceDisclosure = "unlike os.Root it can be raced"

// A ParamGuard says that a function checks one of its parameters for symlinks.
type ParamGuard struct {
	Param int
	Guard Guard
}

// guard grades the checks that are part of how p was made.
func (p Path) guard() Guard {
	guard := unguarded
	for _, s := range p.Steps {
		switch {
		case s.Guard != unguarded:
			guard = s.Guard
		case s.Taint.has(resolved):
			guard = uncompared
		case guard == leafOnly && !s.keepsPlace(), guard == accepted && s.adds():
			guard = unguarded
		case guard > nameOnly && s.Taint.varies():
			guard = rootOnly
		}
	}
	return guard
}

// A check is a call that looks at a path before it is used.
type check struct {
	call  *ast.CallExpr
	guard Guard // unguarded for a plain Stat or Lstat
}

// A guardIndex holds a declaration's checks by the path they look at.
type guardIndex struct {
	exact   map[flow.ID][]check
	parent  map[flow.ID][]check // checks of the path's directory
	below   map[flow.ID][]check // accepted checks of a path made from it
	isGuard map[*ast.CallExpr]bool
}

// sameFile looks through the calls that only respell a path.
func (ev *evaluator) sameFile(v *flow.Value) *flow.Value {
	for range maxSteps {
		v = v.Plain()
		switch ev.fn.pkg.nameOf(v.Func) {
		case "path/filepath.Clean", "path.Clean", "path/filepath.FromSlash", "path/filepath.ToSlash", "path/filepath.Abs":
			if len(v.Args) == 1 && v.Index == 0 {
				v = v.Args[0]
				continue
			}
		}
		if catalog.SupportCall(v.Func) == ".String" && len(v.Args) == 1 {
			v = v.Args[0]
			continue
		}
		break
	}
	return v
}

func (ev *evaluator) identity(v *flow.Value) flow.ID { return ev.ID(ev.sameFile(v)) }

// madeFrom returns the path that v extends or shortens, and how. It returns nil for any other value.
func (ev *evaluator) madeFrom(v *flow.Value) (*flow.Value, StepOp) {
	v = ev.sameFile(v)
	if len(v.Args) == 0 {
		return nil, 0
	}
	isElement := func(v *flow.Value) bool { return !ev.adding(Join, v).nests() }
	switch name := ev.fn.pkg.nameOf(v.Func); {
	case name == "path/filepath.Dir" || name == "path.Dir":
		return v.Args[0], Dir
	case (name == "path/filepath.Join" || name == "path.Join") && len(v.Args) == 2 && isElement(v.Args[1]):
		return v.Args[0], Join
	case v.Kind == flow.Binary && len(v.Args) == 2 && isElement(v.Args[1]):
		return v.Args[0], Append
	}
	return nil, 0
}

func (ev *evaluator) guardIndex() *guardIndex {
	if ev.guards != nil {
		return ev.guards
	}
	x := &guardIndex{exact: map[flow.ID][]check{}, parent: map[flow.ID][]check{}, below: map[flow.ID][]check{}, isGuard: map[*ast.CallExpr]bool{}}
	ev.guards = x
	for _, call := range ev.Calls {
		if isDeferred(ev.Parent(call)) {
			continue
		}
		ev.checksOf(call, func(path ast.Expr, guard Guard) {
			v, c := ev.Value(path), check{call, guard}
			x.isGuard[call] = guard != unguarded
			x.exact[ev.identity(v)] = append(x.exact[ev.identity(v)], c)
			if from, op := ev.madeFrom(v); op == Dir && guard != leafOnly && guard != unguarded {
				x.parent[ev.identity(from)] = append(x.parent[ev.identity(from)], c)
			}
			for steps := 0; guard == accepted && steps < maxSteps; steps++ {
				if v = ev.sameFile(v); v.Kind != flow.Call && v.Kind != flow.Binary || len(v.Args) == 0 {
					break
				}
				v = v.Args[0]
				x.below[ev.identity(v)] = append(x.below[ev.identity(v)], c)
			}
		})
	}
	return x
}

func isDeferred(n ast.Node) bool {
	switch n.(type) {
	case *ast.DeferStmt, *ast.GoStmt:
		return true
	}
	return false
}

// checksOf yields the paths that a call checks.
func (ev *evaluator) checksOf(call *ast.CallExpr, yield func(ast.Expr, Guard)) {
	object := flow.Callee(ev.Info, call)
	if len(call.Args) == 1 {
		switch ev.fn.pkg.nameOf(object) {
		case "path/filepath.EvalSymlinks":
			yield(call.Args[0], ev.soundness(call))
			return
		case "os.Lstat":
			yield(call.Args[0], ev.leafGuard(call))
			return
		case "os.Stat":
			yield(call.Args[0], unguarded)
			return
		}
	}
	if c := ev.callTo(call); c != nil {
		for _, g := range c.guards() {
			if g.Guard == uncompared && ev.isCompared(call) {
				g.Guard = verified
			}
			for _, arg := range c.args(g.Param) {
				yield(arg, g.Guard)
			}
		}
	} else if name := LastName(call.Fun); name != nil && namedLikeGuard(name.Name) && !isStandardFunc(object) {
		for _, arg := range call.Args {
			yield(arg, verified) // out of sight, so taken at its word
		}
	}
}

func isStandardFunc(fn *types.Func) bool {
	return fn != nil && fn.Pkg() != nil && InStandardTree(fn.Pkg().Path())
}

func namedLikeGuard(name string) bool {
	return strings.Contains(strings.ToLower(name), "symlink") && name != "Symlink"
}

// guardAt grades the checks of v that come before at on every way there.
// For a helper, which may use paths made from v, checks of those count too.
func (ev *evaluator) guardAt(v *flow.Value, at ast.Node, helper bool) (Guard, *ast.CallExpr) {
	if len(ev.guardIndex().exact) == 0 {
		return unguarded, nil
	}
	return ev.grade(slices.Concat(ev.checksOn(v, at, helper), ev.checksOnEach(v, at)), at)
}

// guardOfResult grades the checks of a returned value. It leaves out those
// that a fix adds, so that the fix changes no finding in a caller.
func (ev *evaluator) guardOfResult(v *flow.Value, ret ast.Node) Guard {
	if len(ev.guardIndex().exact) == 0 {
		return unguarded
	}
	checks := slices.Concat(ev.checksOn(v, ret, false), ev.checksOnEach(v, ret))
	guard, _ := ev.grade(slices.DeleteFunc(checks, func(c check) bool { return c.guard == accepted }), ret)
	return guard
}

// grade returns the weakest of the checks needed to cover every way to at, and the nearest of them.
func (ev *evaluator) grade(checks []check, at ast.Node) (Guard, *ast.CallExpr) {
	slices.SortStableFunc(checks, func(a, b check) int { return int(b.guard) - int(a.guard) })
	var gates []flow.Gate
	var nearest *ast.CallExpr
	for i, c := range checks {
		if gate, ok := ev.GateOf(c.call, at); ok {
			if gates = append(gates, gate); nearest == nil || nearest.Pos() < c.call.Pos() && c.call.Pos() < at.Pos() {
				nearest = c.call
			}
		}
		if i+1 < len(checks) && checks[i+1].guard == c.guard {
			continue
		}
		slices.SortFunc(gates, func(a, b flow.Gate) int { return int(a.Node.Pos() - b.Node.Pos()) })
		if ev.Passes(at, gates) {
			return c.guard, nearest
		}
	}
	return unguarded, nil
}

// checksOn returns the checks that concern v and may come before at.
func (ev *evaluator) checksOn(v *flow.Value, at ast.Node, helper bool) []check {
	x, id := ev.guardIndex(), ev.identity(v)
	near := func(checks []check) []check { return flow.Near(checks, at, func(c check) ast.Node { return c.call }) }
	checks := slices.Concat(near(x.exact[id]), near(x.parent[id]))
	if helper {
		checks = append(checks, near(x.below[id])...)
	}
	for range maxSteps {
		from, op := ev.madeFrom(v)
		if from == nil {
			break
		}
		related := x.exact[ev.identity(from)]
		if op == Append {
			related = x.parent[ev.identity(from)]
		}
		for _, c := range near(related) {
			if c.guard != leafOnly && c.guard != unguarded && (op == Dir || c.guard != accepted) {
				checks = append(checks, c)
			}
		}
		if v = from; op != Dir {
			break
		}
	}
	return checks
}

// checksOnEach returns the checks of the values that a variable can have, if each has one.
func (ev *evaluator) checksOnEach(v *flow.Value, at ast.Node) (checks []check) {
	if v = ev.sameFile(v); v.Kind != flow.Choice {
		return nil
	}
	for _, leaf := range v.Leaves() {
		own := ev.checksOn(leaf, at, false)
		if len(own) == 0 && slices.ContainsFunc(ev.paths(leaf), func(p Path) bool { return p.guard() == unguarded && !p.IsEmpty() }) {
			return nil
		}
		checks = append(checks, own...)
	}
	return checks
}
