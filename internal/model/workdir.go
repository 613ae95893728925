package model

import (
	"slices"

	"github.com/rootfix/rootfix/internal/flow"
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
func (fn *function) markingWorkingDirs(results []Path) []Path {
	asksIfAbsolute := func(call staticCall) bool {
		name := fn.pkg.nameOf(call.callee)
		return name == "path/filepath.IsAbs" || name == "path.IsAbs"
	}
	if len(results) < 2 || !slices.ContainsFunc(fn.staticCalls(), asksIfAbsolute) || fn.testsContainment() {
		return results
	}
	var passedWhole ParamSet
	for _, p := range results {
		if !p.tail().varies() {
			passedWhole |= p.Head.Taint.Raw
		}
	}
	return mapPaths(results, func(p Path) Path {
		if p.tail().Raw&passedWhole == 0 || p.has(Optional) {
			return p
		}
		return p.then(Step{Op: Optional})
	})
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
	return results.Len() == 1 && !flow.IsText(results.At(0).Type()) && takesText(c.local.signature()) && c.local.fn.testsContainment()
}
