package model

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// The first release wrote helpers into users' code, with no marker. Users may
// have renamed them or reworded their comments, so they are known by their code.

// isOldCheck reports whether the function is that release's checkInside(dir, path)
// or checkParentInside(dir, path).
func (fn *function) isOldCheck() bool {
	return fn != nil && fn.object != nil && fn.oldCheck.get(func() bool {
		sig := fn.object.Signature()
		if sig.Recv() != nil || sig.Params().Len() != 2 || sig.Results().Len() != 1 || !flow.IsError(sig.Results().At(0).Type()) ||
			!flow.IsText(sig.Params().At(0).Type()) || !flow.IsText(sig.Params().At(1).Type()) {
			return false
		}
		return fn.checksEachLink() || fn.checksParent()
	})
}

// checksEachLink recognises checkInside: it takes the path apart with Rel and Dir, asks
// Lstat about each part, resolves the links, and fails with a PathError whose Op is "resolve".
func (fn *function) checksEachLink() bool {
	for _, transfer := range []catalog.Transfer{catalog.Relates, catalog.TakesDir, catalog.ResolvesLinks} {
		if !fn.anyCall(func(call staticCall) bool { return call.does.Transfer == transfer }) {
			return false
		}
	}
	for n := range ast.Preorder(fn.decl) {
		if pair, ok := n.(*ast.KeyValueExpr); ok && Spell(pair.Key) == "Op" {
			op, _ := flow.StringConst(fn.pkg.pass.TypesInfo, pair.Value)
			return op == "resolve" && fn.anyCall(func(call staticCall) bool { return call.does.Role == catalog.Lstats && fn.body().InLoop(call.CallExpr) })
		}
	}
	return false
}

// checksParent recognises checkParentInside, which only picks the path to give to checkInside.
func (fn *function) checksParent() bool {
	picks := []catalog.Transfer{catalog.CleansPath, catalog.LastElement, catalog.TakesDir}
	return fn.anyCall(fn.pkg.callsOldCheck) && !fn.anyCall(func(call staticCall) bool {
		return !fn.pkg.callsOldCheck(call) && !slices.Contains(picks, call.does.Transfer)
	})
}

func (pkg *pkgState) callsOldCheck(call staticCall) bool {
	return pkg.byObject[call.object].isOldCheck()
}

// isOldWrapper recognises a helper such as removeInside: it cleans and checks its parameters, and then makes one call.
func (fn *function) isOldWrapper() bool {
	if fn.object == nil || !fn.anyCall(fn.pkg.callsOldCheck) {
		return false
	}
	list := flow.Body(fn.decl).List
	return !slices.ContainsFunc(list[:len(list)-1], func(stmt ast.Stmt) bool {
		check, isIf := stmt.(*ast.IfStmt)
		if isIf {
			stmt = check.Init
		}
		assign, ok := stmt.(*ast.AssignStmt)
		return !ok || !fn.anyCall(func(call staticCall) bool {
			return call.CallExpr == assign.Rhs[0] && (isIf && fn.pkg.callsOldCheck(call) || call.does.Transfer == catalog.CleansPath)
		})
	})
}

// confinesOneCall reports whether a function is like the helpers of that release.
// Its test says nothing about the other paths of its caller.
func (fn *function) confinesOneCall() bool {
	return fn.isOldCheck() || fn.isOldWrapper() || fn.anyCall(func(call staticCall) bool { return call.op != nil && call.op.Method == "OpenRoot" })
}

// isCheckedRoot reports whether v is the directory of such a check, rather than its path.
func (b *body) isCheckedRoot(v *flow.Value, before check) bool {
	return len(before.call.Args) > 0 && b.identity(v) == b.identity(b.Value(before.call.Args[0]))
}

// oldCheckSinks says that such a check takes its first parameter as a root, so that a built one is reported.
func (fn *function) oldCheckSinks() []Sink {
	return []Sink{{Write: true, Follow: true, AsRoot: true, Path: paramPath(0, fn.object.Signature().Params().At(0))}}
}

// oldFileSystem binds a conversion to that release's rootFS or checkedFS, or to any
// string type of this package whose Open method uses it as a root.
func (b *body) oldFileSystem(call *ast.CallExpr) (c *boundCall, roots []Sink) {
	t := b.Info.Types[call.Fun]
	if !t.IsType() || !flow.IsText(t.Type) || len(call.Args) != 1 {
		return nil, nil
	}
	for _, fn := range b.pkg.methods["Open"] {
		if sig := fn.object.Signature(); sig.Recv().Type() == t.Type {
			c = &boundCall{summarised: summarised{local: fn.routine(fn.decl)}, caller: b, call: call, sig: sig, count: 1, operands: call.Args}
			for _, sink := range c.sinks() {
				if sink.takesRoot() && sink.Path.Head.Kind == symbolic.Parameter && sink.Path.Head.Param == 0 {
					roots = append(roots, sink)
				}
			}
		}
	}
	return c, roots
}

// dropNeedlessUpgrades drops the hazard of the check in a wrapper that is given a
// path which escapes it. Confining that path takes the check's place.
func (pkg *pkgState) dropNeedlessUpgrades() {
	escaped := map[ast.Decl]bool{}
	for _, site := range pkg.Sites {
		if callee := pkg.byObject[site.Callee]; callee != nil && callee.isOldWrapper() && site.Hazards[0].Kind != WholePath && site.Arg != site.Call.Args[0] {
			escaped[callee.decl] = true
		}
	}
	pkg.Sites = slices.DeleteFunc(pkg.Sites, func(site *Site) bool { return site.OldCheck != nil && escaped[site.Func.Decl] })
}
