package model

import (
	"go/token"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// markingWorkingDirs recognises a helper that resolves names as a shell does:
//
//	if filepath.IsAbs(name) {
//		return name
//	}
//	return filepath.Join(dir, name)
//
// Its caller can name any file, so dir is a working directory, not a root,
// unless some function on the way tests that the result lies inside.
func (r *routine) markingWorkingDirs(results []Path, index int) []Path {
	if len(results) < 2 {
		return results
	}
	tested := r.fn.testedForAbsolute()
	if len(tested) == 0 || r.fn.testsContainment() {
		return results
	}
	ev := r.fn.evaluator()
	var passedWhole ParamSet
	for _, p := range results {
		if !p.tail().varies() {
			passedWhole |= p.Head.Taint.Raw
		}
	}
	// The name need not be a parameter.
	returned, joins := map[flow.ID]bool{}, map[token.Pos]bool{}
	for _, ret := range ev.Returns(r.node) {
		for _, leaf := range ev.Returned(ret, index).Leaves() {
			returned[ev.identity(leaf)] = true
		}
	}
	for _, call := range ev.Calls {
		if n := len(call.Args); n > 1 {
			name := ev.identity(ev.Value(call.Args[n-1]))
			joins[call.Pos()] = joins[call.Pos()] || tested[name] && returned[name]
		}
	}
	return mapPaths(results, func(p Path) Path {
		if p.has(Optional) || p.tail().Raw&passedWhole == 0 && !slices.ContainsFunc(p.Steps, func(s Step) bool { return joins[s.from] }) {
			return p
		}
		return p.then(Step{Op: Optional})
	})
}

// testedForAbsolute returns the values that the declaration gives to IsAbs.
func (fn *function) testedForAbsolute() map[flow.ID]bool {
	tested := map[flow.ID]bool{}
	for _, call := range fn.staticCalls() {
		if name := fn.pkg.nameOf(call.callee); (name == "path/filepath.IsAbs" || name == "path.IsAbs") && len(call.Args) == 1 {
			tested[fn.evaluator().identity(fn.evaluator().Value(call.Args[0]))] = true
		}
	}
	return tested
}

// PastWorkingDir returns p with a name that was resolved against a working directory as its head.
func (p Path) PastWorkingDir() Path {
	i := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Op == Optional })
	if i >= 0 {
		p.Head, p.Steps = Origin{Text: p.Root() + "/" + Path{Steps: p.Steps[:i]}.Name()}, p.Steps[i+1:]
	}
	return p
}

// testsContainment reports whether the declaration holds anything like a test that a path is inside a directory.
func (fn *function) testsContainment() bool {
	return fn.contains.get(func() bool { return slices.ContainsFunc(fn.staticCalls(), fn.isContainmentTest) })
}

func (fn *function) isContainmentTest(call staticCall) bool {
	switch fn.pkg.nameOf(call.callee) {
	case "path/filepath.Rel", "path/filepath.IsLocal", "io/fs.ValidPath", "path/filepath.HasPrefix":
		return true
	case "strings.HasPrefix", "strings.Contains":
		if len(call.Args) != 2 {
			return false
		}
		text, isConst := flow.StringConst(fn.pkg.pass.TypesInfo, call.Args[1])
		return !isConst && call.callee.Name() == "HasPrefix" || (Step{Const: true, Text: text}).climbsByDesign()
	}
	c, ok := fn.pkg.callee(call.callee)
	if !ok || c.local == nil {
		return ok && c.vets() != (Vets{})
	}
	// A test may be wrong, and so vet nothing, and still show what is meant.
	results := c.local.signature().Results()
	return results.Len() == 1 && !flow.IsText(results.At(0).Type()) && takesText(c.local.signature()) &&
		c.local.fn.testsContainment() && !c.local.fn.confinesOneCall()
}

// confinesOneCall reports whether a function is like the helpers that fixes add.
// Its test says nothing about the other paths of its caller.
func (fn *function) confinesOneCall() bool {
	return fn.disclosesRace() || slices.ContainsFunc(fn.staticCalls(), func(call staticCall) bool {
		return fn.pkg.nameOf(call.callee) == "os.OpenRoot"
	})
}
