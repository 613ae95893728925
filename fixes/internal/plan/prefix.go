package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"io/fs"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

const heldByPrefix = "the code means to keep it under a prefix, which IsLocal would not do; cut the prefix off, and join the rest to it"

// folderOf returns the "conf/" that a rootless name must start with, or "" if it may start with anything.
// IsLocal alone refuses all of "/srv/", and lets "conf/../x" out of "conf/". Only one fixed, relative folder can be kept to.
func (p *Planner) folderOf(site *model.Site, name ast.Expr) (folder string, ok bool) {
	tests := p.prefixTests(site)
	if len(tests) == 0 {
		return "", true
	}
	if len(tests) > 1 || p.calleeName(tests[0]) != "strings.HasPrefix" || site.Fields != "" {
		return "", false
	}
	f, tested := site.Func, p.withoutSlashing(tests[0].Args[0])
	folder, _ = p.constant(tests[0].Args[len(tests[0].Args)-1])
	return folder, strings.HasSuffix(folder, "/") && fs.ValidPath(strings.TrimSuffix(folder, "/")) && f.ID(f.Value(tested)) == f.ID(f.Value(name))
}

// prefixTests returns the calls that compare a site's name with the directory that it should be in.
func (p *Planner) prefixTests(site *model.Site) (tests []*ast.CallExpr) {
	f, forms := site.Func, map[string]bool{}
	p.addForms(f, site.Arg, forms)
	isName := func(arg ast.Expr) bool {
		others := map[string]bool{}
		p.addForms(f, arg, others)
		for form := range others {
			if forms[form] || forms[strings.TrimSuffix(form, site.Fields)] {
				return true
			}
		}
		return false
	}
	holds := func(call *ast.CallExpr) bool {
		if p.calleeName(call) == "strings.HasPrefix" {
			return isName(call.Args[0]) && (p.testsAbsolutePrefix(call) || p.requiresPrefix(f, call, site.Arg))
		}
		if !slices.ContainsFunc(call.Args, isName) {
			return false
		}
		helper := p.bodyOf(call)
		return p.testsContainment(call) || helper != nil && index.Contains(helper, p.testsAbsolutePrefix)
	}
	for _, call := range f.Calls {
		if holds(call) {
			tests = append(tests, call)
		}
	}
	return tests
}

// addForms spells e, and each string that it is made from with its start kept.
func (p *Planner) addForms(f *flow.Func, e ast.Expr, forms map[string]bool) {
	e = ast.Unparen(e)
	if forms[types.ExprString(e)] || p.isConstant(e) {
		return
	}
	forms[types.ExprString(e)] = true
	keepsStart := []string{"Clean", "Dir", "ToSlash", "FromSlash", "EvalSymlinks", "Replace", "ReplaceAll", "ToLower", "TrimSpace", "TrimSuffix"}
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) > 0 && p.names(call.Fun, keepsStart...) {
		p.addForms(f, call.Args[0], forms)
	} else if sum, ok := e.(*ast.BinaryExpr); ok {
		p.addForms(f, sum.X, forms)
	} else if def := f.OnlyDef(e); def != nil && def.Rhs != nil {
		p.addForms(f, def.Rhs, forms)
	}
}

// testsAbsolutePrefix reports whether a call looks for a start such as "/srv". One of "/" alone refuses absolute names.
func (p *Planner) testsAbsolutePrefix(call *ast.CallExpr) bool {
	if p.calleeName(call) != "strings.HasPrefix" {
		return false
	}
	prefix, _ := p.constant(call.Args[len(call.Args)-1])
	return strings.HasPrefix(prefix, "/") && symbolic.HasName(prefix)
}

// requiresPrefix reports whether use is reached where a call of HasPrefix is true, and not where it is false.
func (p *Planner) requiresPrefix(f *flow.Func, test *ast.CallExpr, use ast.Node) bool {
	if prefix, ok := p.constant(test.Args[len(test.Args)-1]); ok && !symbolic.HasName(prefix) {
		return false
	}
	negated := false
	for n := f.Parent(test); n != nil; n = f.Parent(n) {
		switch n := n.(type) {
		case *ast.UnaryExpr:
			negated = negated != (n.Op == token.NOT)
		case *ast.IfStmt:
			return negated != flow.Contains(n.Body, use)
		case *ast.CaseClause:
			return negated != flow.Contains(n, use)
		case ast.Stmt:
			return true // the result is kept, and may decide either way
		}
	}
	return true
}
