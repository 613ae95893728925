package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// An effect is what running some code may do, as far as a fix cares.
type effect uint8

const (
	observable effect = 1 << iota // it cannot be skipped, repeated or moved
	movesDirs                     // it may remove or replace a directory
	makesLinks                    // it may put a symlink somewhere
	assigns                       // it may assign to a field or a global variable

	unknownEffect = observable | movesDirs | makesLinks | assigns
)

var pureFuncs = []string{
	"fmt.Sprintf", "fmt.Sprint", "fmt.Errorf", "errors.New", "errors.Is", "os.IsNotExist", "os.IsExist", "os.Getenv", "os.Getpid",
	"os.Getuid", "os.Getgid", "os.TempDir", "os.File.Name", "bytes.Buffer.Bytes", "bytes.Buffer.String", "strings.Builder.String",
	"archive/tar.Header.FileInfo", "archive/zip.FileHeader.FileInfo", "archive/zip.FileHeader.Mode", "io/fs.DirEntry.Name",
	"io/fs.DirEntry.Type", "encoding/hex.EncodeToString", "net/http.Request.PathValue", "net/http.Request.FormValue",
	"net/url.URL.Query", "net/url.Values.Get", "net/http.Header.Get", "time.Unix",
}

func (p *pkgFacts) effectOfCall(call *ast.CallExpr) effect {
	if fun := p.info.Types[call.Fun]; fun.IsType() {
		return 0
	} else if fun.IsBuiltin() {
		if slices.Contains([]string{"len", "cap", "min", "max"}, types.ExprString(call.Fun)) {
			return 0
		}
		return observable
	}
	callee := flow.Callee(p.info, call)
	if callee == nil {
		return unknownEffect
	}
	if callee.Pkg() == nil {
		return 0 // error.Error
	}
	if callee.Pkg() == p.pass.Pkg {
		return p.effectOfFunc(callee)
	}
	if model.InStandardTree(callee.Pkg().Path()) {
		return effectOfStandard(callee)
	}
	if isLoggingName(callee.Name()) {
		return observable
	}
	return unknownEffect
}

func isLoggingName(name string) bool {
	return slices.ContainsFunc([]string{"Print", "Log", "Debug", "Info", "Warn", "Error", "Wrap"}, func(verb string) bool { return strings.HasPrefix(name, verb) })
}

func effectOfStandard(fn *types.Func) effect {
	name := catalog.Name(fn)
	switch name {
	case "os.Remove", "os.RemoveAll", "os.Chdir", "os.File.Chdir":
		return observable | movesDirs
	case "os.Symlink", "os.Link", "os.CopyFS", "os.Root.Symlink":
		return observable | makesLinks
	case "os.Rename", "os.Root.Rename":
		return observable | movesDirs | makesLinks
	case "path/filepath.Abs", "path/filepath.EvalSymlinks", "path/filepath.Glob", "path/filepath.Walk", "path/filepath.WalkDir":
		return observable
	case "time.Sleep", "sync.WaitGroup.Wait", "sync.Cond.Wait", "sync.Mutex.Lock", "sync.RWMutex.Lock", "sync.RWMutex.RLock":
		return unknownEffect // other goroutines get their turn
	}
	switch pkg := fn.Pkg().Path(); {
	case pkg == "os/exec", pkg == "syscall":
		return unknownEffect
	case slices.Contains(pureFuncs, name), strings.HasPrefix(name, "io/fs.FileInfo."), strings.HasPrefix(name, "io/fs.FileMode."), strings.HasPrefix(name, "time.Time."):
		return 0
	case fn.Signature().Recv() == nil && (pkg == "strings" || pkg == "strconv" || pkg == "path" || pkg == "path/filepath"):
		return 0
	}
	return observable
}

func (p *pkgFacts) effectOfFunc(fn *types.Func) effect {
	e, ok := p.effects[fn]
	if ok {
		return e
	}
	p.effects[fn] = unknownEffect // for a recursive call, or a method of an interface
	if decl := p.declOf(fn); decl != nil {
		p.effects[fn] = p.effectOf(decl.Body)
	}
	return p.effects[fn]
}

func (p *pkgFacts) effectOf(n ast.Node) (e effect) {
	ast.Inspect(n, func(n ast.Node) bool {
		e |= p.ownEffect(n)
		return e != unknownEffect
	})
	return e
}

// ownEffect leaves out the effects of a node's operands.
func (p *pkgFacts) ownEffect(n ast.Node) effect {
	switch n := n.(type) {
	case *ast.CallExpr:
		return p.effectOfCall(n)
	case *ast.SendStmt, *ast.SelectStmt:
		return unknownEffect
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			return unknownEffect
		}
	case *ast.IncDecStmt:
		return p.effectOfStore(n.X)
	case *ast.AssignStmt:
		var e effect
		for _, target := range n.Lhs {
			e |= p.effectOfStore(target)
		}
		return e
	}
	return 0
}

func (p *pkgFacts) effectOfStore(target ast.Expr) effect {
	if id, ok := target.(*ast.Ident); ok {
		if object := p.info.ObjectOf(id); object == nil || !flow.IsGlobal(object) {
			return 0
		}
	}
	return observable | assigns
}

// isPure reports whether an expression can be skipped, repeated or moved.
func (fn *function) isPure(e ast.Expr) bool {
	hasLiteral := false
	ast.Inspect(e, func(n ast.Node) bool {
		_, isLiteral := n.(*ast.FuncLit)
		hasLiteral = hasLiteral || isLiteral
		return !hasLiteral
	})
	return !hasLiteral && fn.effectOf(e) == 0
}
