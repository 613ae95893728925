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

	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// An Analysis answers for one package.
type Analysis struct {
	pkg   *index.Package
	keeps map[*types.Func]bool
}

// New returns the analysis of a package.
func New(pkg *index.Package) *Analysis { return &Analysis{pkg, map[*types.Func]bool{}} }

// The functions of these packages only compute, apart from those in touchesDisk.
var (
	computing   = strings.Fields("errors path path/filepath strconv strings unicode unicode/utf8 net/url")
	touchesDisk = strings.Fields("Abs EvalSymlinks Glob Walk WalkDir As")
	alsoPure    = strings.Fields(`fmt.Sprintf fmt.Sprint fmt.Errorf os.IsNotExist os.IsExist os.IsPermission
		encoding/hex.EncodeToString io/fs.ValidPath io/fs.FileInfo.Name io/fs.FileInfo.Mode io/fs.FileInfo.IsDir
		io/fs.DirEntry.Name io/fs.DirEntry.IsDir io/fs.FileMode.Perm archive/tar.Header.FileInfo archive/zip.FileHeader.Mode
		net/http.Request.FormValue net/http.Request.PathValue net/url.URL.Query net/url.Values.Get net/http.Header.Get`)
)

// Pure reports whether n can be evaluated earlier, later or not at all without anything else noticing.
func (a *Analysis) Pure(n ast.Node) bool {
	return !index.Contains(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			return !a.isPureCall(n)
		case *ast.UnaryExpr:
			return n.Op == token.ARROW
		}
		return false
	})
}

func (a *Analysis) isPureCall(call *ast.CallExpr) bool {
	switch callee := typeutil.Callee(a.pkg.Info, call).(type) {
	case *types.Builtin:
		return slices.Contains([]string{"len", "cap", "min", "max", "append", "make", "new"}, callee.Name())
	case *types.Func:
		isFunction := callee.Pkg() != nil && callee.Signature().Recv() == nil
		return isFunction && slices.Contains(computing, callee.Pkg().Path()) && !slices.Contains(touchesDisk, callee.Name()) ||
			slices.Contains(alsoPure, catalog.Name(callee))
	}
	return a.pkg.Info.Types[call.Fun].IsType()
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

// Nothing in these packages moves a directory, or waits for code that may, apart from the calls in moving.
var (
	inert = strings.Fields(`archive/tar archive/zip bufio bytes cmp compress/bzip2 compress/gzip crypto/sha256 encoding/hex
		encoding/json errors fmt hash io io/fs io/ioutil log log/slog maps net/http net/url os path path/filepath slices sort
		strconv strings time unicode unicode/utf8`)
	moving = strings.Fields(`os.Remove os.RemoveAll os.Rename os.Chdir os.File.Chdir os.StartProcess time.Sleep
		net/http.Get net/http.Post net/http.Client.Do net/http.Client.Get net/http.Handler.ServeHTTP`)
)

// KeepsDirectories reports whether a directory that is open before n runs is
// still the one that its path names afterwards. The calls that skip accepts are left out.
func (a *Analysis) KeepsDirectories(n ast.Node, skip func(*ast.CallExpr) bool) bool {
	return !index.Contains(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			return !skip(n) && !a.callKeeps(n)
		case *ast.UnaryExpr:
			return n.Op == token.ARROW // another goroutine may act meanwhile
		case *ast.SendStmt:
			return true
		case *ast.RangeStmt:
			switch a.pkg.Info.TypeOf(n.X).Underlying().(type) {
			case *types.Chan, *types.Signature:
				return true
			}
		}
		return false
	})
}

func (a *Analysis) callKeeps(call *ast.CallExpr) bool {
	callee := flow.Callee(a.pkg.Info, call)
	if callee == nil {
		_, isLiteral := ast.Unparen(call.Fun).(*ast.FuncLit) // whose body the caller looks at
		fun := a.pkg.Info.Types[call.Fun]
		return isLiteral || fun.IsType() || fun.IsBuiltin()
	}
	decl := a.pkg.DeclOf(callee)
	if decl == nil {
		return callee.Pkg() == nil || slices.Contains(inert, callee.Pkg().Path()) && !slices.Contains(moving, catalog.Name(callee)) &&
			!slices.ContainsFunc(flow.Operands(a.pkg.Info, call), a.isUnknownWriter)
	}
	keeps, known := a.keeps[callee]
	if !known {
		a.keeps[callee] = false // for a recursive call
		keeps = a.KeepsDirectories(decl.Body, func(*ast.CallExpr) bool { return false })
		a.keeps[callee] = keeps
	}
	return keeps
}

// isUnknownWriter reports whether writing to e runs code that is out of sight, such as a log that rotates its directory.
func (a *Analysis) isUnknownWriter(e ast.Expr) bool {
	t := a.pkg.Info.TypeOf(e)
	if t == nil || !types.IsInterface(t) || slices.Contains([]string{"net/http.ResponseWriter", "hash.Hash"}, catalog.TypeName(t)) {
		return false
	}
	write, _, _ := types.LookupFieldOrMethod(t, false, nil, "Write")
	return write != nil
}
