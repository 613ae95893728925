package effects

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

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
		if callee.Pkg() == nil || catalog.OnlyMakesMessage(callee) && callee.Pkg().Path() != "fmt" {
			return true
		}
		isInert := slices.Contains(inert, callee.Pkg().Path()) && !slices.Contains(moving, catalog.Name(callee))
		return isInert && !slices.ContainsFunc(flow.Operands(a.pkg.Info, call), a.isUnknownWriter)
	}
	return remember(a.keeps, callee, func() bool { return a.KeepsDirectories(decl.Body, func(*ast.CallExpr) bool { return false }) })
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
