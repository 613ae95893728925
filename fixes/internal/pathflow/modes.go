package pathflow

import (
	"go/ast"
	"go/constant"
	"go/token"
	"io/fs"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// Mode is what is known of the mode with which a call makes a file.
type Mode struct {
	Constant bool
	Plain    bool // it has only the nine permission bits, and so os.Root takes it as it is
	Special  bool // it may have the setuid, setgid or sticky bit
}

// Mode returns that of an Operation. A call that takes none has a plain one.
func (g *Graph) Mode(u *Use) Mode {
	if u.Op.Perm == 0 || u.Op.Perm >= len(u.Call.Args) {
		return Mode{Constant: true, Plain: true}
	}
	const special = int64(fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
	perm := u.Call.Args[u.Op.Perm]
	may := g.modeBits(g.pkg.At(perm.Pos()).Value(perm), map[*flow.Value]bool{})
	return Mode{Constant: g.pkg.Info.Types[perm].Value != nil, Plain: may&^int64(fs.ModePerm) == 0, Special: may&special != 0}
}

// modeBits returns the bits that a mode can have.
func (g *Graph) modeBits(v *flow.Value, seen map[*flow.Value]bool) (may int64) {
	if seen[v] {
		return 0
	}
	seen[v] = true
	defer delete(seen, v)
	switch {
	case v.Kind == flow.Const && v.Const != nil:
		may, _ = constant.Int64Val(constant.ToInt(v.Const))
	case v.Kind == flow.Const:
	case len(seen) > 8:
		return -1
	case v.Kind == flow.Choice, v.Kind == flow.Binary && v.Op == token.OR:
		for _, arg := range v.Args {
			may |= g.modeBits(arg, seen)
		}
	case v.Kind == flow.Binary && v.Op == token.AND:
		may = -1
		for _, arg := range v.Args {
			may &= g.modeBits(arg, seen)
		}
	case v.Kind == flow.Call && catalog.Name(v.Func) == "io/fs.FileMode.Perm":
		return int64(fs.ModePerm)
	case v.Kind == flow.Field && v.Name == "Mode" && isTarHeader(g, v.Expr):
		return 0o177777 // Unix bits, in places where a FileMode has no meaning for them
	default:
		return -1
	}
	return may
}

func isTarHeader(g *Graph, field ast.Expr) bool {
	sel, ok := field.(*ast.SelectorExpr)
	return ok && catalog.TypeName(g.pkg.Info.TypeOf(sel.X)) == "archive/tar.Header"
}
