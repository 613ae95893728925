package fixes

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/fixes/internal/plan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

var titles = map[rewrite.Strategy]string{
	rewrite.Root:    "Open the root with os.Root",
	rewrite.Resolve: "Resolve symlinks and check the path (can be raced)",
	rewrite.Lexical: "Reject a name that is not local (links are still followed)",
	rewrite.Entry:   "Reject an entry name that is not local",
}

// titleOf says what a fix does, and where the name stays.
func titleOf(o plan.Outcome, scope string) string {
	title := titles[o.Strategy]
	if o.Boundary != "" && (o.Strategy == rewrite.Root || o.Strategy == rewrite.Resolve) {
		title += ": stay in " + strings.Join(strings.Fields(o.Boundary), " ")
	}
	return title + scope
}

// scopeOf says how far a unit reaches, if that is more than one function.
func scopeOf(pkg *index.Package, u *plan.Unit) string {
	decls := u.Decls(pkg)
	if len(decls) < 2 {
		return ""
	}
	files, owners, calls := map[*index.File]bool{}, map[string]bool{}, map[ast.Node]bool{}
	for _, decl := range decls {
		files[pkg.FileAt(decl.Pos())] = true
	}
	var owner string
	for _, o := range u.Outcomes {
		owner = receiverOf(pkg, o.Site.Func.Decl)
		owners[owner], calls[pkg.Parent(o.Site.Arg)] = true, true
	}
	what := fmt.Sprintf("all %d calls", len(calls))
	if len(calls) == 1 {
		what = fmt.Sprintf("%d declarations", len(decls))
	} else if len(owners) == 1 && owner != "" {
		what += " of " + owner
	}
	if len(files) > 1 {
		what += fmt.Sprintf(", in %d files", len(files))
	}
	return " (" + what + ")"
}

func receiverOf(pkg *index.Package, decl ast.Decl) string {
	method, ok := decl.(*ast.FuncDecl)
	if !ok || method.Recv == nil || len(method.Recv.List) == 0 {
		return ""
	}
	t := pkg.Info.TypeOf(method.Recv.List[0].Type)
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj().Name()
	}
	return ""
}
