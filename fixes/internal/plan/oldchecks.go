package plan

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

const oldDisclosure = "// It checks and then acts, so unlike os.Root it can be raced."

// oldCheckOf returns the check of an earlier release that a site's fix replaces, or nil.
func (p *Planner) oldCheckOf(site *model.Site) *ast.CallExpr {
	// Only where an upgrade is on offer are all the calls known that rely on a check.
	if site.OldCheck == nil && p.GoMinor() >= 25 && p.opts.Strategy != rewrite.Resolve {
		return site.WideCheck
	}
	return site.OldCheck
}

// sitesBehind returns the sites that rely on a check of an earlier release.
func (p *Planner) sitesBehind(check *ast.CallExpr) []*model.Site {
	return remember(p, "old checks", nil, func() map[*ast.CallExpr][]*model.Site {
		sites := map[*ast.CallExpr][]*model.Site{}
		for _, site := range p.sites {
			own := p.oldCheckOf(site)
			sites[own] = append(sites[own], site)
		}
		return sites
	})[check]
}

// removeOldChecks deletes the checks of an earlier release whose calls all get
// os.Root, and that release's helpers that nothing calls any more.
func (m *migration) removeOldChecks() {
	fixed := map[*model.Site]bool{}
	for _, a := range m.group {
		fixed[a.site] = a.remains == ""
	}
	gone := map[*ast.CallExpr]bool{}
	for _, a := range m.group {
		if check := m.oldCheckOf(a.site); check != nil {
			gone[check] = !slices.ContainsFunc(m.sitesBehind(check), func(site *model.Site) bool { return !fixed[site] })
		}
	}
	var deleted []ast.Node
	var checkers []*ast.FuncDecl
	for _, call := range inOrder(gone) {
		if stmt := m.oldCheckStatement(call); gone[call] && stmt != nil {
			deleted, checkers = append(deleted, stmt), append(checkers, m.DeclOf(flow.Callee(m.Info, call)))
		}
	}
	for _, call := range inOrder(m.ops) {
		if m.oldRoots[call] != nil {
			checkers = append(checkers, m.DeclOf(flow.Callee(m.Info, call)))
		}
	}
	isDeleted := func(n ast.Node) bool {
		call, _ := m.Parent(n).(*ast.CallExpr)
		return m.oldRoots[call] != nil && m.ops[call] || slices.ContainsFunc(deleted, func(outer ast.Node) bool { return flow.Contains(outer, n) })
	}
	for ; len(checkers) > 0; checkers = checkers[1:] {
		decl := checkers[0]
		if decl != nil && !isDeleted(decl) && m.obstacleAt(decl.Pos()) == "" && m.obstacleToChanging(decl) == "" &&
			!slices.ContainsFunc(m.mentionsOf(decl), func(e ast.Expr) bool { return !isDeleted(e) }) {
			deleted = append(deleted, decl)
			for _, call := range m.At(decl.Pos()).Calls {
				checkers = append(checkers, m.DeclOf(flow.Callee(m.Info, call)))
			}
		}
	}
	for _, n := range deleted {
		m.rewrite(Delete{at(n)})
		// A wrapper that loses its check can no longer be raced.
		if wrapper, ok := m.DeclAt(n.Pos()).(*ast.FuncDecl); ok && wrapper != n && wrapper.Doc != nil && !isDeleted(wrapper) {
			if last := wrapper.Doc.List[len(wrapper.Doc.List)-1]; last.Text == oldDisclosure {
				m.rewrite(Uncomment{at(wrapper.Name), last})
			}
		}
	}
}

// oldCheckStatement returns the `if err := checkInside(dir, p); err != nil` that can go, or nil.
func (m *migration) oldCheckStatement(call *ast.CallExpr) ast.Stmt {
	f := m.At(call.Pos())
	test, ok := failure.StatementOf(f, call).(*ast.IfStmt)
	if !ok || test.Else != nil || m.FileAt(call.Pos()).HasComment(test.Pos(), test.End()) {
		return nil
	}
	for n := range ast.Preorder(test) {
		// A variable that only the check reads would be unused.
		if e, ok := n.(*ast.Ident); ok && f.Local(e) != nil && f.Local(e).Kind() == types.LocalVar && f.Local(e).Pos() < test.Pos() &&
			!slices.ContainsFunc(f.Uses(f.Local(e)), func(use *ast.Ident) bool {
				user, _ := f.Parent(use).(*ast.CallExpr)
				return !flow.Contains(test, use) && !m.isAssigned(use) && (user == nil || flow.Callee(m.Info, user) != flow.Callee(m.Info, call))
			}) {
			return nil
		}
	}
	return test
}
