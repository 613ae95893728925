package fixes

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"io/fs"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

type permKind uint8

const (
	permPlain   permKind = iota // within 0777
	permRaw                     // may hold other bits, which package os ignores
	permSpecial                 // asks for setuid, setgid or sticky
)

func (d *draft) permOf(e ast.Expr) (kind permKind) {
	const special = int64(fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
	bitsOf := func(v *flow.Value) (int64, bool) {
		if v = v.Plain(); v.Kind != flow.Const {
			return 0, false
		} else if v.Const == nil {
			return 0, true
		}
		return constant.Int64Val(constant.ToInt(v.Const))
	}
	flow.Walk(d.Value(e), map[*flow.Value]bool{}, func(v *flow.Value) bool {
		bits, isConst := bitsOf(v)
		switch {
		case isConst && bits&special != 0:
			kind = permSpecial
		case isConst && bits&^0o777 == 0, catalog.Name(v.Func) == "io/fs.FileMode.Perm":
		case v.Kind == flow.Choice, v.Kind == flow.Binary && v.Op == token.OR:
			return true
		case v.Kind == flow.Binary && v.Op == token.AND && slices.ContainsFunc(v.Args, func(arg *flow.Value) bool {
			bits, isConst := bitsOf(arg)
			return isConst && bits&^0o777 == 0
		}):
		case v.Kind == flow.Binary && v.Op == token.AND:
			return true
		default:
			kind = max(kind, permRaw)
		}
		return false
	})
	return kind
}

// maskPerm drops the bits of a mode that package os ignores and os.Root refuses.
func (d *draft) maskPerm(e ast.Expr) {
	if d.permOf(e) == permPlain {
		return
	}
	before, after := "", ".Perm()"
	if d.isUntyped(e) {
		after = "&0o777"
	}
	switch e.(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr:
		before, after = "(", ")"+after
	}
	d.wrap(e, before, after)
}

func (d *draft) isUntyped(e ast.Expr) bool {
	untyped := d.info.Types[e].Value != nil
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok {
			switch object := d.info.Uses[id].(type) {
			case *types.TypeName:
				untyped = false
			case *types.Const:
				basic, ok := object.Type().(*types.Basic)
				untyped = untyped && ok && basic.Info()&types.IsUntyped != 0
			}
		}
	}
	return untyped
}
