// Package effects says what running some code can change. It goes by bodies
// and by what the standard library is known to do, and errs towards "anything".
package effects

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// An Analysis answers for one package.
type Analysis struct {
	pkg      *index.Package
	pure     map[*types.Func]bool
	keeps    map[*types.Func]bool
	writes   map[*types.Var]writes
	shared   map[*types.Var]bool // other code can see one of its writes
	writers  map[writerKey]bool
	stores   map[ast.Decl][]ast.Node
	changers map[changersKey][]ast.Node
}

// New returns the analysis of a package.
func New(pkg *index.Package) *Analysis {
	return &Analysis{pkg: pkg, pure: map[*types.Func]bool{}, keeps: map[*types.Func]bool{}, changers: map[changersKey][]ast.Node{}, stores: map[ast.Decl][]ast.Node{}}
}

// The functions of these packages only compute, apart from those in touchesDisk.
var (
	computing   = strings.Fields("cmp errors path path/filepath strconv strings unicode unicode/utf8 net/url")
	touchesDisk = strings.Fields("Abs EvalSymlinks Glob Walk WalkDir As")
	alsoPure    = strings.Fields(`fmt.Sprintf fmt.Sprint fmt.Errorf os.IsNotExist os.IsExist os.IsPermission os.TempDir os.Getenv
		encoding/hex.EncodeToString io/fs.ValidPath io/fs.FileInfo.Name io/fs.FileInfo.Mode io/fs.FileInfo.IsDir os.File.Name
		io/fs.DirEntry.Name io/fs.DirEntry.IsDir io/fs.FileMode.Perm archive/tar.Header.FileInfo archive/zip.FileHeader.Mode
		archive/zip.FileHeader.FileInfo time.Time.Format net/http.Request.FormValue net/http.Request.PathValue
		net/url.URL.Query net/url.Values.Get net/http.Header.Get`)
)

// Pure reports whether n can be evaluated earlier, later or twice without anything else noticing.
func (a *Analysis) Pure(n ast.Node) bool { return !index.Contains(n, a.HasEffect) }

// HasEffect reports whether n itself, apart from the nodes in it, is more than a computation.
func (a *Analysis) HasEffect(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr:
		return !a.isPureCall(n)
	case *ast.UnaryExpr:
		return n.Op == token.ARROW
	case *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt:
		return true
	}
	return slices.ContainsFunc(assigned(n), func(lhs ast.Expr) bool {
		id, ok := lhs.(*ast.Ident)
		return !ok || a.pkg.Info.Uses[id] != nil && flow.IsGlobal(a.pkg.Info.Uses[id])
	})
}

// assigned returns what a statement assigns.
func assigned(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	}
	return nil
}

func (a *Analysis) isPureCall(call *ast.CallExpr) bool {
	switch callee := typeutil.Callee(a.pkg.Info, call).(type) {
	case *types.Builtin:
		return slices.Contains([]string{"len", "cap", "min", "max", "append", "make", "new"}, callee.Name())
	case *types.Func:
		if decl := a.pkg.DeclOf(callee.Origin()); decl != nil {
			return remember(a.pure, callee.Origin(), func() bool { return a.Pure(decl.Body) })
		}
		isFunction := callee.Pkg() != nil && callee.Signature().Recv() == nil
		return isFunction && slices.Contains(computing, callee.Pkg().Path()) && !slices.Contains(touchesDisk, callee.Name()) ||
			slices.Contains(alsoPure, catalog.Name(callee))
	}
	return a.pkg.Info.Types[call.Fun].IsType()
}

// remember answers a question about a function once. A recursive call gets false.
func remember(answers map[*types.Func]bool, fn *types.Func, answer func() bool) bool {
	if _, known := answers[fn]; !known {
		answers[fn] = false
		answers[fn] = answer()
	}
	return answers[fn]
}

// Simple reports whether e is a variable, a constant or a chain of fields, and so reads well twice.
func Simple(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident, *ast.BasicLit:
		return true
	case *ast.SelectorExpr:
		return Simple(e.X)
	}
	return false
}

// RunsFirst reports whether nothing with an effect runs in a statement before e does.
func (a *Analysis) RunsFirst(e ast.Expr, stmt ast.Node) bool {
	first := true
	ast.Inspect(stmt, func(n ast.Node) bool {
		if n == nil || n.Pos() >= e.Pos() {
			return false
		}
		first = first && !(n.End() <= e.Pos() && a.HasEffect(n))
		return first
	})
	return first
}
