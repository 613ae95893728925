package model

import (
	goconstant "go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/flow"
)

// OpenFlags is what is known of the flags of os.OpenFile.
type OpenFlags struct {
	Unknown   bool
	Write     bool // may be set
	Exclusive bool // O_CREATE and O_EXCL are always set
	NoFollow  bool // always set
	OnLink    bool // O_NOFOLLOW or O_PATH may be set, so that the call treats a link specially
}

// A bitRange holds the bits that a value must and may have.
type bitRange struct {
	must, may int64
	unknown   bool
}

func (ev *evaluator) openFlags(v *flow.Value, osPackage *types.Package) OpenFlags {
	bits := ev.bits(v, map[*flow.Value]*bitRange{})
	flag := func(names ...string) (mask int64) {
		for _, name := range names {
			// The values differ between systems, and os lacks some of the names.
			for _, pkg := range slices.Concat([]*types.Package{osPackage}, ev.fn.pkg.pass.Pkg.Imports(), osPackage.Imports()) {
				if c, ok := pkg.Scope().Lookup(name).(*types.Const); ok && (pkg == osPackage || pkg.Name() == "syscall" || pkg.Name() == "unix") {
					value, _ := goconstant.Int64Val(goconstant.ToInt(c.Val()))
					mask |= value
					break
				}
			}
		}
		return mask
	}
	exclusive := flag("O_CREATE", "O_EXCL")
	return OpenFlags{
		Unknown:   bits.unknown,
		Write:     bits.unknown || bits.may&flag("O_WRONLY", "O_RDWR", "O_CREATE", "O_TRUNC", "O_APPEND") != 0,
		Exclusive: bits.must&exclusive == exclusive,
		NoFollow:  bits.must&flag("O_NOFOLLOW") != 0,
		OnLink:    bits.may&flag("O_NOFOLLOW", "O_PATH") != 0,
	}
}

func (ev *evaluator) bits(v *flow.Value, seen map[*flow.Value]*bitRange) bitRange {
	if known := seen[v]; known != nil {
		return *known
	}
	r := &bitRange{}
	seen[v] = r
	switch {
	case v.Kind == flow.Const && v.Const != nil:
		value, _ := goconstant.Int64Val(goconstant.ToInt(v.Const))
		*r = bitRange{must: value, may: value}
	case v.Kind == flow.Const:
	case v.Kind == flow.Choice, v.Kind == flow.Binary && v.Op == token.OR:
		var sum bitRange
		for i, arg := range v.Args {
			b := ev.bits(arg, seen)
			if v.Kind == flow.Choice && i > 0 {
				sum.must &= b.must
			} else {
				sum.must |= b.must
			}
			sum.may, sum.unknown = sum.may|b.may, sum.unknown || b.unknown
		}
		*r = sum
	default:
		r.unknown = true
	}
	return *r
}
