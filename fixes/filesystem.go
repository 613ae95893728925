package fixes

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// fileSystem confines the os.DirFS or http.Dir that a call reads through.
// It reports false for a call of any other kind.
func (d *draft) fileSystem(t *target) bool {
	site := t.first()
	op := site.Uses[0].Op
	if op.Kind != catalog.InFS {
		return false
	}
	made := site.Paths[0].FileSystem()
	if made == nil || slices.ContainsFunc(site.Paths, func(p model.Path) bool { return p.FileSystem() != made }) || !d.servesOnlyReads(made) ||
		len(t.sites) > 1 || site.Op == nil && strings.HasPrefix(op.Name, "net/http.") && strings.HasSuffix(op.Name, ".Open") {
		d.decline(t, "the file system is made or used elsewhere too")
		return true
	}
	helper, strategy, reason := d.fileSystemHelper(op)
	if reason != "" || d.inPlaceOnly && !flow.Contains(t.call, made) {
		d.decline(t, cmp.Or(reason, "another finding in this function must be fixed first"))
		return true
	}
	isHTTP := d.info.Types[made.Fun].IsType()
	if !d.confined[made] {
		d.confined[made] = true
		before, after := d.helper(helper), ""
		if isHTTP {
			before, after = d.qualifier("net/http", made)+"FS("+before, ")"
			// An empty http.Dir is the working directory.
			if !d.isCleanDir(&rootDir{Anchor: model.Anchor{Expr: made.Args[0]}}) {
				d.wrap(made.Args[0], d.qualifier("path/filepath", made)+"Clean(", ")")
			}
		}
		d.replace(made.Fun, before)
		d.insert(made.End(), after)
	}
	if isHTTP && strings.HasSuffix(op.Name, ".Open") {
		d.wrap(site.Arg, d.qualifier("path", t.call)+`Clean("/" + `, ")") // as http.Dir does
	}
	d.accept(t, strategy)
	return true
}

func (d *draft) fileSystemHelper(op *catalog.Op) (template, rewrite.Strategy, string) {
	switch {
	case d.strategy != rewrite.Resolve && d.file.goMinor >= op.Since:
		return rootFS, rewrite.Root, ""
	case d.strategy == rewrite.Root:
		return template{}, "", "os.Root needs Go 1.24"
	case d.file.goMinor < 16:
		return template{}, "", "io/fs needs Go 1.16"
	}
	return checkedFS, rewrite.Resolve, ""
}

// servesOnlyReads reports whether a file system goes only to calls that accept any type of one.
func (d *draft) servesOnlyReads(made ast.Expr) bool {
	if call, ok := made.(*ast.CallExpr); ok && !isPlainString(d.info.TypeOf(call.Args[0])) && d.info.Types[call.Fun].IsType() {
		return false
	}
	return d.feedsOnlyReads(made)
}

func (d *draft) feedsOnlyReads(e ast.Expr) bool {
	switch p := d.Parent(e).(type) {
	case *ast.SelectorExpr:
		return p.Sel.Name == "Open"
	case *ast.CallExpr:
		_, name := d.calleeName(p)
		op := catalog.Lookup(name)
		isSite := slices.ContainsFunc(d.sites, func(site *model.Site) bool { return site.Arg == e })
		return isSite || op != nil && op.Kind == catalog.InFS || name == "net/http.FS" || name == "io/fs.Glob" || name == "io/fs.Sub"
	case *ast.AssignStmt:
		if len(p.Lhs) == 1 && d.OnlyDef(p.Lhs[0]) != nil {
			return !slices.ContainsFunc(d.Uses(d.Local(p.Lhs[0])), func(use *ast.Ident) bool { return !d.feedsOnlyReads(use) })
		}
	}
	return false
}
