package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// An open file carries its path, which Name gives back. That is kept apart from
// the file's value, since whoever chose the name did not write the contents.

// fileName evaluates f.Name(). It returns nil if nothing is known of the file.
func (ev *evaluator) fileName(v *flow.Value) []path {
	paths := ev.openedWith(v.Args[0])
	if len(paths) == 0 {
		return nil
	}
	return symbolic.Map(paths, func(p path) path {
		if !p.Has(symbolic.Temp) {
			p = p.Then(step{Op: symbolic.Opened, At: spanOf(v.Call)})
		}
		return p
	})
}

// openedWith returns the paths that a file may have been opened with, as far as they are in sight.
func (ev *evaluator) openedWith(file *flow.Value) (paths []path) {
	for _, leaf := range file.Leaves() {
		if !typekind.IsFile(leaf.Type) || ev.opening[leaf] {
			continue
		}
		ev.opening[leaf] = true
		switch callee := ev.about(leaf); {
		case leaf.Kind == flow.Param:
			p := paramPath(leaf.Index, leaf.Var)
			p.Head.IsRoot = false
			paths = append(paths, p)
		case leaf.Kind == flow.Field, leaf.Kind == flow.Global:
			paths = append(paths, ev.pkg.openedInto(leaf.Var)...)
		case leaf.Kind != flow.Call || len(leaf.Args) == 0:
		case callee.op != nil && callee.op.Kind == catalog.Temp:
			paths = append(paths, ev.tempFile(leaf)...)
		case callee.inRoot != nil && len(leaf.Args) > 1:
			paths = append(paths, ev.joined(ev.directoryOf(leaf.Args[0]), leaf.Args[:2], leaf.Call)...)
		case callee.op != nil:
			paths = append(paths, ev.paths(leaf.Args[0])...)
		default:
			if c := ev.callTo(leaf.Call); c != nil {
				paths = append(paths, c.result(leaf)...)
			}
		}
		delete(ev.opening, leaf)
	}
	return paths
}

// openedInto returns the built paths of the files that the package keeps in a field or a variable.
func (pkg *pkgState) openedInto(holder *types.Var) []path {
	if holder == nil {
		return nil
	}
	return pkg.variable(holder).files(func() (paths []path) {
		for _, s := range pkg.storesTo(holder) {
			if s.expr != nil {
				s.fn.attempt(func() { paths = append(paths, s.fn.body().builtFiles(s.value())...) })
			}
		}
		return paths
	})
}

// builtFiles is builtPaths for an open file.
func (b *body) builtFiles(file *flow.Value) (paths []path) {
	for _, p := range b.eval.openedWith(file) {
		if detached := b.detach(p); detached.HasVariableName() {
			paths = append(paths, detached)
		} else if isParam(p) && typekind.IsFile(b.Params[p.Head.Param].Type()) {
			paths = append(paths, b.filesPassedFor(p.Head.Param)...)
		} else {
			paths = append(paths, b.fromCallers(p)...)
		}
	}
	return paths
}

func (b *body) filesPassedFor(param int) []path {
	return b.pkg.variable(b.Params[param]).files(func() (paths []path) {
		b.eachOperand(param, func(caller *body, arg ast.Expr, _ *ast.CallExpr) {
			paths = append(paths, caller.builtFiles(caller.Value(arg))...)
		})
		return paths
	})
}

// files works out once the paths of the files that a variable holds.
func (v *variable) files(work func() []path) []path {
	if v.opened == nil {
		v.opened = new([]path) // for a recursive question
		*v.opened = symbolic.Union(work())
	}
	return *v.opened
}

// tempFile returns the path of a file that os.CreateTemp makes.
func (ev *evaluator) tempFile(file *flow.Value) []path {
	// With an empty directory the file is made elsewhere, so a bare root does not count.
	dirs := ev.paths(file.Args[0])
	if slices.ContainsFunc(dirs, func(p path) bool { return len(p.Steps) == 0 }) {
		return other(file, taint{})
	}
	return symbolic.Extend(dirs, step{Op: symbolic.Temp, Child: true, Text: "*", At: spanOf(file.Call)})
}

// directoryOf returns the directory of an os.Root, or of the first argument of os.OpenInRoot.
func (ev *evaluator) directoryOf(root *flow.Value) []path {
	if opener := root.Plain(); ev.about(opener).op != nil && len(opener.Args) == 1 {
		return ev.paths(opener.Args[0])
	}
	return ev.paths(root)
}

// tempDir returns the path of a directory that os.MkdirTemp makes inside one with a variable name.
func (ev *evaluator) tempDir(v *flow.Value) (paths []path) {
	if op := ev.about(v).op; op == nil || op.Kind != catalog.Temp || !flow.IsText(v.Type) || len(v.Args) == 0 {
		return nil
	}
	for _, dir := range ev.paths(v.Args[0]) {
		if dir.HasVariableName() {
			paths = append(paths, dir.Then(step{Op: symbolic.Temp, Child: true, Text: "*", At: spanOf(v.Call)}))
		}
	}
	return paths
}
