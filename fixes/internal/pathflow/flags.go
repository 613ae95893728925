package pathflow

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// Flags is what is known of the flags of an open.
type Flags struct {
	Writes      bool // they may
	StopsAtLink bool // they surely do not follow a link in the last element
	Unusual     bool // they may hold a flag that package os has no name for, such as O_NOFOLLOW
}

// Flags returns those of an Operation.
func (g *Graph) Flags(u *Use) Flags { return g.flagsOf(g.pkg.At(u.Call.Pos()), u.Call, u.Op) }

func (g *Graph) flagsOf(f *flow.Func, call *ast.CallExpr, op *catalog.Op) Flags {
	operands := flow.Operands(f.Info, call)
	if !op.HasFlags || op.Args[0].Index+1 >= len(operands) {
		return Flags{}
	}
	value := f.Value(operands[op.Args[0].Index+1])
	may, known := bitsOf(value)
	var must int64
	if c := value.Plain().Const; c != nil {
		must, _ = constant.Int64Val(constant.ToInt(c))
	}
	// The values differ between systems, so they are read from the package that is called.
	named := func(names string) (bits int64) {
		for name := range strings.FieldsSeq(names) {
			if c, ok := flow.Callee(f.Info, call).Pkg().Scope().Lookup(name).(*types.Const); ok {
				value, _ := constant.Int64Val(c.Val())
				bits |= value
			}
		}
		return bits
	}
	exclusive := named("O_CREATE O_CREAT O_EXCL")
	return Flags{
		Writes:      !known || may&named("O_WRONLY O_RDWR O_APPEND O_CREATE O_CREAT O_TRUNC") != 0,
		StopsAtLink: exclusive != 0 && must&exclusive == exclusive,
		Unusual:     !known || may&^named("O_WRONLY O_RDWR O_APPEND O_CREATE O_EXCL O_SYNC O_TRUNC") != 0,
	}
}

// bitsOf returns the bits that a number can have, if it is made of constants.
func bitsOf(v *flow.Value) (may int64, known bool) {
	known = true
	flow.Walk(v, map[*flow.Value]bool{}, func(v *flow.Value) bool {
		switch {
		case v.Kind == flow.Const && v.Const != nil:
			bits, _ := constant.Int64Val(constant.ToInt(v.Const))
			may |= bits
		case v.Kind == flow.Const:
		case v.Kind == flow.Choice, v.Kind == flow.Binary && (v.Op == token.OR || v.Op == token.AND || v.Op == token.AND_NOT):
			return true
		default:
			known = false
		}
		return false
	})
	return may, known
}
