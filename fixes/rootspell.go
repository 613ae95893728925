package fixes

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// dirText spells the root at a node of its site's statement.
func (d *draft) dirText(dir *rootDir, at ast.Node) string {
	text := d.anchorText(dir, at)
	if dir.capture != nil {
		if d.captured[dir.Expr] == "" {
			name := d.locals.fresh(dir.capture, "dir", "rootDir", "baseDir")
			d.addLines(dir.capture, name+" := "+text)
			if d.captured[dir.Expr] = name; !d.isPure(dir.Expr) {
				d.replace(dir.Expr, name)
			}
		}
		text = d.captured[dir.Expr]
	}
	if dir.Respelled {
		return d.helper(sameRoot) + "(" + text + ", " + d.pathText(dir.site) + ")"
	}
	return text
}

func (d *draft) anchorText(dir *rootDir, at ast.Node) string {
	var text string
	named := dir.Named
	switch {
	case dir.Expr != nil:
		text, named = d.selected(dir.Expr, dir.Fields), !isPlainString(d.fieldType(d.info.TypeOf(dir.Expr), dir.Fields))
	case dir.Pkg == d.pass.Pkg.Path():
		text = dir.Var + dir.Fields
	case dir.Pkg != "":
		text = d.useImport(d.importOf(d.file, dir.Pkg, dir.PkgName, d.hiddenAt(at))) + dir.Var + dir.Fields
	default:
		return strconv.Quote(dir.Const)
	}
	if named {
		return "string(" + text + ")"
	}
	return text
}

// selected spells e followed by a chain of fields.
func (d *draft) selected(e ast.Expr, fields string) string {
	if fields == "" {
		return d.copy(e)
	}
	switch inner := e.(type) {
	case *ast.UnaryExpr:
		return d.selected(inner.X, fields)
	case *ast.StarExpr, *ast.CompositeLit:
		return "(" + d.copy(e) + ")" + fields
	}
	return d.copy(e) + fields
}

// pathText spells a site's path as a plain string.
func (d *draft) pathText(site *model.Site) string {
	text := d.selected(site.Arg, site.Fields)
	if !isPlainString(d.fieldType(d.info.TypeOf(site.Arg), site.Fields)) {
		return "string(" + text + ")"
	}
	return text
}

func isPlainString(t types.Type) bool {
	basic, ok := types.Unalias(t).(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

// cleanDirText spells the root as os.OpenRoot needs it: cleaned, as Join would have, and never empty.
func (d *draft) cleanDirText(dir *rootDir, at ast.Node) string {
	if d.isCleanDir(dir) {
		return d.dirText(dir, at)
	}
	return d.qualifier("path/filepath", at) + "Clean(" + d.dirText(dir, at) + ")"
}

func (d *draft) isCleanDir(dir *rootDir) bool {
	isClean := func(text string) bool { return text != "" && !strings.Contains(filepath.ToSlash(text), "/..") }
	if dir.Expr == nil || dir.Fields != "" || dir.Respelled {
		return dir.Pkg == "" && dir.Expr == nil && isClean(dir.Const)
	}
	return !slices.ContainsFunc(d.Value(dir.Expr).Leaves(), func(v *flow.Value) bool {
		if text, ok := v.Text(); ok {
			return !isClean(text)
		}
		switch catalog.Name(v.Func) {
		case "path/filepath.Clean", "path/filepath.Abs", "path/filepath.Dir", "path/filepath.EvalSymlinks", "os.Getwd", "os.MkdirTemp":
			return false
		case "path/filepath.Join":
			return !slices.ContainsFunc(v.Args, func(arg *flow.Value) bool { text, _ := arg.Text(); return text != "" })
		}
		return true
	})
}

// key is equal for roots that are the same directory.
func (d *draft) key(dir *rootDir) string {
	if dir.Expr == nil {
		return dir.Key()
	}
	return strconv.Itoa(int(d.ID(d.Value(dir.Expr)))) + dir.Fields
}
