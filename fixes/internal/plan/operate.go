package plan

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// operate turns a call into a method of its path.
func (m *migration) operate(call *ast.CallExpr) {
	op, reason := m.operationAt(call)
	if op == nil {
		m.refuse(reason)
		return
	}
	r := Operation{At: at(call), Method: op.method, Path: op.Args[0].Index}
	if m.oldRoots[call] != nil {
		// The first argument may be the root's directory, or its file system.
		if m.bodyOf(call) != nil || m.calleeName(call) == "io/fs.ReadDir" {
			r.First = 1
		}
		for _, arg := range op.Args {
			m.takeOld(call.Args[arg.Index])
		}
		m.rewrite(r)
		return
	}
	path := valueOf(call.Args[r.Path])
	switch {
	case op.Method == "Rename" && !m.yields(path) && m.effects.Pure(call.Args[1]):
		r.Method, r.Path, path = "RenameFrom", 1, valueOf(call.Args[1])
	case len(op.Args) == 2:
		m.take(valueOf(call.Args[1]))
	case op.Method == "Remove" && m.isParentOfName(path.expr):
		r.Method = "Prune"
	case op.method == "Glob" && !slices.ContainsFunc(m.At(call.Pos()).Calls, m.actsOnLink):
		r.Method += "Inside" // the matches may go where nothing confines them
	case op.Kind == catalog.Walk && !m.places[m.walkedParameter(call)]:
		r.Method += "Strings"
	case op.Method == "Open" || op.Method == "Create" || op.Method == "OpenFile":
		m.cleanNames(call)
	}
	if m.yields(path) {
		m.take(path)
	} else {
		m.wrap(path, op.Kind == catalog.Root || op.Kind == catalog.Walk || m.isRootOfGroup(path.expr))
	}
	m.rewrite(r)
}

// actsOnLink reports whether a call of the web, such as Remove, acts on a link itself.
func (m *migration) actsOnLink(call *ast.CallExpr) bool {
	return m.ops[call] && !m.sinkAt(call).Args[0].Follow
}

// cleanNames finds the calls of Name on a file that a call opens. Below ".", os.Root puts "./" before it.
func (m *migration) cleanNames(open *ast.CallExpr) {
	f := m.At(open.Pos())
	assign, ok := f.Parent(open).(*ast.AssignStmt)
	if !ok || f.Local(assign.Lhs[0]) == nil || f.OnlyDef(assign.Lhs[0]) == nil {
		return
	}
	for _, use := range f.Uses(f.Local(assign.Lhs[0])) {
		if name, ok := f.Parent(f.Parent(use)).(*ast.CallExpr); ok && m.calleeName(name) == "os.File.Name" {
			if user, ok := f.Parent(name).(*ast.CallExpr); !ok || m.sinkAt(user) == nil && derivations[m.calleeName(user)] == "" && m.calleeName(user) != "path/filepath.Base" {
				m.rewrite(CleanName{at(name)})
			}
		}
	}
}

// addNeighbours gives the calls that are no findings the style of the others on the same path.
func (m *migration) addNeighbours() {
	seen := map[*flow.Func]bool{}
	for _, place := range inOrder(m.retyped()) {
		f := m.At(place.Pos())
		if place.IsField() || seen[f] {
			continue
		}
		seen[f] = true
		// What a guard of the project's own allows must stay allowed.
		if slices.ContainsFunc(f.Calls, func(call *ast.CallExpr) bool {
			return m.calleeName(call) == "path/filepath.EvalSymlinks"
		}) {
			continue
		}
		for _, call := range f.Calls {
			sink := m.sinkAt(call)
			if sink == nil || sink.Method == "" && sink.Kind != catalog.Temp || sink.Since > m.GoMinor() && m.GoMinor() >= 24 || m.opts.Withheld[call] || m.hasOwnFinding(call) || m.oldRoots[call] != nil {
				continue
			}
			op, _ := m.operationAt(call)
			if op == nil || op.notRoot != "" || len(sink.Args) == 2 && !m.yields(valueOf(call.Args[1])) {
				continue
			}
			if arg := sink.Args[0]; m.yields(valueOf(call.Args[arg.Index])) && (arg.Write || !arg.Follow || m.linksMeant(f, call.Args[arg.Index]) == "") {
				m.ops[call] = true
			}
		}
	}
}

// hasOwnFinding reports whether a call is fixed, or left, for reasons of its own.
func (p *Planner) hasOwnFinding(call *ast.CallExpr) bool {
	return slices.ContainsFunc(p.reported[call], func(site *model.Site) bool {
		return rule.IsDefault(site.Rule) || slices.Contains(p.opts.Analyzers, site.Rule)
	})
}
