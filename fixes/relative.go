package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

func (d *draft) calleeName(e ast.Expr) (*ast.CallExpr, string) {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nil, ""
	}
	return call, strings.Replace(catalog.Name(flow.Callee(d.info, call)), "path/filepath.", "path.", 1)
}

// inner returns the path that e starts with, if e does the same to a path
// relative to the root as to a full one. It returns nil otherwise.
func (d *draft) inner(e ast.Expr) ast.Expr {
	switch call, name := d.calleeName(e); name {
	case "path.Dir", "path.Clean", "path.FromSlash":
		return call.Args[0]
	case "path.Join":
		if !call.Ellipsis.IsValid() || len(call.Args) > 1 {
			return call.Args[0]
		}
	}
	if sum, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		// Anything more might not be clean, and os.Root does not clean.
		if suffix, ok := flow.StringConst(d.info, sum.Y); ok && !strings.ContainsAny(suffix, `/\`) && !d.isConcatenated(sum.X) {
			return sum.X
		}
	}
	return nil
}

func (d *draft) isConcatenated(e ast.Expr) bool {
	_, isSum := ast.Unparen(e).(*ast.BinaryExpr)
	return isSum
}

// core returns the expression that e is made from by the steps that inner allows, stopping where the root is joined.
func (d *draft) core(e ast.Expr, dir *rootDir) ast.Expr {
	for {
		e = ast.Unparen(e)
		next := d.inner(e)
		if next == nil || next == dir.Expr {
			return e
		}
		e = next
	}
}

// nameIn spells the name that a building expression adds to the root, as arguments for Join.
func (d *draft) nameIn(e ast.Expr, dir *rootDir) (parts func() string, ok bool) {
	e = ast.Unparen(e)
	if dir.Expr == nil || dir.Fields != "" || dir.Respelled || dir.capture != nil || !flow.Contains(e, dir.Expr) ||
		!d.file.OneLine(e) || d.file.hasComment(e.Pos(), e.End()) || d.holdsSite(e) {
		return nil, false
	}
	copyAll := func(list []ast.Expr, separator string) string {
		var texts []string
		for _, e := range list {
			texts = append(texts, d.copy(e))
		}
		return strings.Join(texts, separator)
	}
	call, name := d.calleeName(e)
	switch {
	case name == "path.Join" && call.Args[0] == dir.Expr && len(call.Args) > 1 && !call.Ellipsis.IsValid():
		return func() string { return copyAll(call.Args[1:], ", ") }, true
	case name == "fmt.Sprintf" && len(call.Args) > 2 && call.Args[1] == dir.Expr && !call.Ellipsis.IsValid():
		lit, isLiteral := call.Args[0].(*ast.BasicLit)
		if !isLiteral || !strings.HasPrefix(lit.Value[1:], "%s/") && !strings.HasPrefix(lit.Value[1:], "%v/") {
			return nil, false
		}
		return func() string {
			if lit.Value[4:len(lit.Value)-1] == "%s" && isPlainString(d.info.TypeOf(call.Args[2])) {
				return d.copy(call.Args[2])
			}
			return d.copy(call.Fun) + "(" + lit.Value[:1] + lit.Value[4:] + ", " + copyAll(call.Args[2:], ", ") + ")"
		}, isPlainString(d.info.TypeOf(dir.Expr))
	}
	sum, isSum := e.(*ast.BinaryExpr)
	if !isSum || !isPlainString(d.info.TypeOf(sum)) {
		return nil, false
	}
	terms := flow.Terms(d.info, sum)
	if terms[0] != dir.Expr {
		return nil, false
	}
	next, _ := flow.StringConst(d.info, terms[1])
	own, _ := flow.StringConst(d.info, terms[0])
	_, isLiteral := terms[1].(*ast.BasicLit)
	switch {
	case (next == "/" || next == `\`) && len(terms) > 2:
		return func() string { return copyAll(terms[2:], " + ") }, true
	case strings.HasPrefix(next, "/") && isLiteral && len(terms) > 2:
		return func() string { return strconv.Quote(next[1:]) + " + " + copyAll(terms[2:], " + ") }, true
	case strings.HasPrefix(next, "/"), strings.HasSuffix(own, "/"):
		return func() string { return copyAll(terms[1:], " + ") }, true
	}
	return nil, false
}

// inlineName is nameIn for a path that is built right in the call.
func (d *draft) inlineName(site *model.Site, dir *rootDir) (func() string, bool) {
	return d.nameIn(site.Arg, dir)
}

// joined spells a name as os.Root needs it: cleaned as Join would have, and never empty or absolute.
func (d *draft) joined(parts string, at ast.Node) string {
	if text, err := strconv.Unquote(parts); err == nil && text != "" && !strings.ContainsAny(text, `/\`) {
		return parts
	}
	return d.qualifier("path/filepath", at) + `Join(".", ` + parts + ")"
}

// canUnroot reports whether unroot can take the root out of a building expression.
func (d *draft) canUnroot(e ast.Expr, dir *rootDir) bool {
	if call, name := d.calleeName(e); name == "path.Join" && call.Args[0] == dir.Expr && len(call.Args) > 1 {
		return dir.Fields == "" && !dir.Respelled && dir.capture == nil && !d.file.hasComment(dir.Expr.Pos(), dir.Expr.End())
	}
	_, ok := d.nameIn(e, dir)
	return ok && d.canName(e, "path/filepath")
}

// unroot turns Join(root, name) into Join(".", name).
func (d *draft) unroot(e ast.Expr, dir *rootDir) {
	parts, ok := d.nameIn(e, dir)
	call, name := d.calleeName(e)
	if name == "path.Join" && !(ok && len(call.Args) == 2 && d.isLiteralName(call.Args[1])) {
		d.replace(dir.Expr, `"."`)
	} else {
		d.replace(e, d.joined(parts(), e))
	}
}

func (d *draft) isLiteralName(e ast.Expr) bool {
	lit, ok := e.(*ast.BasicLit)
	return ok && len(lit.Value) > 2 && !strings.ContainsAny(lit.Value, `/\`)
}

// builtBy follows a path back through variables that are assigned once. It
// returns those variables and the expression that the last of them starts from.
func (d *draft) builtBy(e ast.Expr, dir *rootDir) (chain []*types.Var, core ast.Expr) {
	for core = d.core(e, dir); ; {
		def := d.OnlyDef(core)
		if def == nil || len(resultTypesOf(d.info, def.Rhs)) > 1 || slices.Contains(chain, d.Local(core)) {
			return chain, core
		}
		chain, core = append(chain, d.Local(core)), d.core(def.Rhs, dir)
	}
}

func resultTypesOf(info *types.Info, e ast.Expr) []types.Type {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		return resultTypes(info, call)
	}
	return nil
}

// onlyFeeds reports whether v, and every variable made from it, is used only as the start of the given paths.
func (d *draft) onlyFeeds(v *types.Var, paths map[ast.Expr]bool, memo map[*types.Var]bool) bool {
	if only, ok := memo[v]; ok {
		return only
	}
	memo[v] = false
	for _, use := range d.Uses(v) {
		e := ast.Expr(use)
		for !paths[e] {
			outer, ok := d.Parent(e).(ast.Expr)
			if _, isParen := outer.(*ast.ParenExpr); !ok || !isParen && d.inner(outer) != e {
				break
			}
			e = outer
		}
		if !paths[e] && !d.feedsVariable(e, paths, memo) {
			return false
		}
	}
	memo[v] = true
	return true
}

func (d *draft) feedsVariable(e ast.Expr, paths map[ast.Expr]bool, memo map[*types.Var]bool) bool {
	assign, ok := d.Parent(e).(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != len(assign.Rhs) || !slices.Contains(assign.Rhs, e) {
		return false
	}
	lhs := assign.Lhs[slices.Index(assign.Rhs, e)]
	return d.OnlyDef(lhs) != nil && d.onlyFeeds(d.Local(lhs), paths, memo)
}
