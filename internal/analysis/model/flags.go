package model

import (
	goconstant "go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// OpenFlags is what is known of the flags of os.OpenFile.
type OpenFlags struct {
	Unknown   bool
	Write     bool // may be set
	Exclusive bool // O_CREATE and O_EXCL are always set
	NoFollow  bool // always set
	OnLink    bool // O_NOFOLLOW or O_PATH may be set, so that the call treats a link specially

	writeIf FlagParam
}

// A FlagParam says that a call writes only if a parameter holds some flags.
type FlagParam struct {
	Param int
	Bits  int64 // 0 if it does not depend on one parameter
}

// A bitRange holds the bits that a value must and may have.
type bitRange struct {
	must, may int64
	unknown   bool // it may have others too, which come from params unless opaque is set
	params    ParamSet
	opaque    bool
}

// hasAny reports whether the value may have any of the bits, and the parameter that decides it.
func (r bitRange) hasAny(bits int64) (bool, FlagParam) {
	if params := slices.Collect(r.params.all); r.may&bits == 0 && !r.opaque && len(params) == 1 {
		return true, FlagParam{params[0], bits}
	}
	return r.unknown || r.may&bits != 0, FlagParam{}
}

// withFlags returns a helper's sink as a read or a write, by the flags that this call gives it.
func (c *boundCall) withFlags(sink Sink) Sink {
	given := sink.WriteIf
	sink.WriteIf = FlagParam{}
	if args := c.args(given.Param); given.Bits != 0 && len(args) == 1 {
		sink.Write, sink.WriteIf = c.ev.bits(c.ev.Value(args[0]), map[*flow.Value]*bitRange{}).hasAny(given.Bits)
	}
	return sink
}

func (ev *evaluator) openFlags(v *flow.Value, osPackage *types.Package) OpenFlags {
	bits := ev.bits(v, map[*flow.Value]*bitRange{})
	flag := func(names ...string) (mask int64) {
		for _, name := range names {
			// The values differ between systems, and os lacks some of the names.
			for _, pkg := range slices.Concat([]*types.Package{osPackage}, ev.fn.pkg.pass.Pkg.Imports(), osPackage.Imports()) {
				if c, ok := pkg.Scope().Lookup(name).(*types.Const); ok && (pkg.Path() == "os" || pkg.Name() == "syscall" || pkg.Name() == "unix") {
					value, _ := goconstant.Int64Val(goconstant.ToInt(c.Val()))
					mask |= value
					break
				}
			}
		}
		return mask
	}
	exclusive := flag("O_CREATE", "O_EXCL")
	write, writeIf := bits.hasAny(flag("O_WRONLY", "O_RDWR", "O_CREATE", "O_TRUNC", "O_APPEND"))
	return OpenFlags{
		Unknown:   bits.unknown,
		Write:     write,
		Exclusive: bits.must&exclusive == exclusive,
		NoFollow:  bits.must&flag("O_NOFOLLOW") != 0,
		OnLink:    bits.may&flag("O_NOFOLLOW", "O_PATH") != 0,
		writeIf:   writeIf,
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
			sum.params, sum.opaque = sum.params|b.params, sum.opaque || b.opaque
		}
		*r = sum
	case v.Kind == flow.Binary && v.Op == token.AND_NOT:
		rest := ev.bits(v.Args[0], seen)
		for _, arg := range v.Args[1:] {
			cleared := ev.bits(arg, seen)
			if rest.must, rest.may = rest.must&^cleared.may, rest.may&^cleared.must; cleared.unknown {
				rest.must = 0
			}
		}
		*r = rest
	case v.Kind == flow.Param && paramBit(v.Index) != 0:
		r.unknown, r.params = true, paramBit(v.Index)
	default:
		r.unknown, r.opaque = true, true
	}
	return *r
}
