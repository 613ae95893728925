package flow

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"
)

// An ID is equal for values of one declaration that are computed in the same
// way from the same inputs.
type ID int

type idKey struct {
	kind   Kind
	object types.Object
	text   string
}

// ID returns the identity of a value.
func (f *Func) ID(v *Value) ID {
	if v = v.Plain(); v.id != 0 {
		return v.id
	}
	// A value of its own, which also ends cycles.
	f.lastID++
	v.id = f.lastID

	key := idKey{kind: v.Kind}
	switch v.Kind {
	case Const:
		if v.Const != nil {
			key.text = v.Const.ExactString()
		}
	case Param, Global:
		key.object = v.Var
	case Field:
		key.text = v.Name
	case Binary:
		key.text = v.Op.String()
	case Choice:
	case Element:
		if len(v.Args) == 1 {
			return v.id // differs on each turn of a loop
		}
	case Call:
		key.text = strconv.Itoa(v.Index)
		if v.Func != nil && IsText(v.Type) && len(v.Args) > 0 {
			key.object = v.Func
		} else {
			key.text += "@" + strconv.Itoa(int(v.Call.Lparen))
		}
	default:
		return v.id
	}
	parts := []string{key.text}
	for _, arg := range v.Args {
		if v.Kind == Choice && arg.def != nil && arg.def.kind == defMerge {
			parts = append(parts, fmt.Sprintf("%p", arg.def))
		} else if v.Kind == Choice && arg.def != nil {
			parts = append(parts, "@"+strconv.Itoa(int(arg.def.Node.Pos()))+arg.def.slot.v.Name()+arg.def.slot.fields)
		} else {
			parts = append(parts, strconv.Itoa(int(f.ID(arg))))
		}
	}
	key.text = strings.Join(parts, ",")
	if id, ok := f.ids[key]; ok {
		v.id = id
	}
	f.ids[key] = v.id
	return v.id
}

// IsText reports whether t is a string type.
func IsText(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

// IsError reports whether t is the type error.
func IsError(t types.Type) bool {
	return t != nil && types.Identical(t, types.Universe.Lookup("error").Type())
}
