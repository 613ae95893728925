// Package openflags works out what the flags of an open call ask for.
package openflags

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Flags is what is known of the flags of os.OpenFile.
type Flags struct {
	Unknown   bool
	Write     bool // may be set
	Exclusive bool // O_CREATE and O_EXCL are always set
	NoFollow  bool // always set
	OnLink    bool // O_NOFOLLOW or O_PATH may be set, so that the call treats a link specially

	WriteIf Param
}

// A Param says that a call writes only if a parameter holds some flags.
type Param struct {
	Param int
	Bits  int64 // 0 if it does not depend on one parameter
}

// A bitRange holds the bits that a value must and may have.
type bitRange struct {
	must, may int64
	unknown   bool // it may have others too, which come from params unless opaque is set
	params    symbolic.Choosers
	opaque    bool
}

// hasAny reports whether the value may have any of the bits, and the parameter that decides it.
func (r bitRange) hasAny(bits int64) (bool, Param) {
	if params := slices.Collect(r.params.Params()); r.may&bits == 0 && !r.opaque && len(params) == 1 {
		return true, Param{params[0], bits}
	}
	return r.unknown || r.may&bits != 0, Param{}
}

// A Reader reads flags as one package is compiled.
type Reader struct {
	pkg    *types.Package
	values map[string]int64
}

// NewReader returns the reader for a package.
func NewReader(pkg *types.Package) *Reader { return &Reader{pkg, map[string]int64{}} }

// Given reports whether a call writes that passes v for the parameter, and the caller's own parameter that decides it.
func (p Param) Given(v *flow.Value) (bool, Param) {
	return bitsOf(v, map[*flow.Value]*bitRange{}).hasAny(p.Bits)
}

// value returns the value of an open flag, which differs between systems, or 0 if no import has it.
func (r *Reader) value(name string) int64 {
	if value, ok := r.values[name]; ok {
		return value
	}
	// A package that opens files through another need not import os itself.
	for _, importer := range append([]*types.Package{r.pkg}, r.pkg.Imports()...) {
		for _, imported := range importer.Imports() {
			if from := imported.Path(); from != "os" && from != "syscall" && from != "golang.org/x/sys/unix" {
				continue
			}
			if c, ok := imported.Scope().Lookup(name).(*types.Const); ok {
				r.values[name], _ = constant.Int64Val(constant.ToInt(c.Val()))
				return r.values[name]
			}
		}
	}
	r.values[name] = 0
	return 0
}

// Read describes the flags that v can be.
func (r *Reader) Read(v *flow.Value) Flags {
	bits := bitsOf(v, map[*flow.Value]*bitRange{})
	flag := func(names ...string) (mask int64) {
		for _, name := range names {
			mask |= r.value(name)
		}
		return mask
	}
	exclusive := flag("O_CREATE", "O_EXCL")
	write, writeIf := bits.hasAny(flag("O_WRONLY", "O_RDWR", "O_CREATE", "O_TRUNC", "O_APPEND"))
	return Flags{
		Unknown:   bits.unknown,
		Write:     write,
		Exclusive: exclusive != 0 && bits.must&exclusive == exclusive,
		NoFollow:  bits.must&flag("O_NOFOLLOW") != 0,
		OnLink:    bits.may&flag("O_NOFOLLOW", "O_PATH") != 0,
		WriteIf:   writeIf,
	}
}

func bitsOf(v *flow.Value, seen map[*flow.Value]*bitRange) bitRange {
	if known := seen[v]; known != nil {
		return *known
	}
	r := &bitRange{}
	seen[v] = r
	switch {
	case v.Kind == flow.Const && v.Const != nil:
		value, _ := constant.Int64Val(constant.ToInt(v.Const))
		*r = bitRange{must: value, may: value}
	case v.Kind == flow.Const:
	case v.Kind == flow.Choice, v.Kind == flow.Binary && v.Op == token.OR:
		var sum bitRange
		for i, arg := range v.Args {
			part := bitsOf(arg, seen)
			if v.Kind == flow.Choice && i > 0 {
				sum.must &= part.must
			} else {
				sum.must |= part.must
			}
			sum.may, sum.unknown = sum.may|part.may, sum.unknown || part.unknown
			sum.params, sum.opaque = sum.params|part.params, sum.opaque || part.opaque
		}
		*r = sum
	case v.Kind == flow.Binary && v.Op == token.AND_NOT:
		rest := bitsOf(v.Args[0], seen)
		for _, arg := range v.Args[1:] {
			cleared := bitsOf(arg, seen)
			if rest.must, rest.may = rest.must&^cleared.may, rest.may&^cleared.must; cleared.unknown {
				rest.must = 0
			}
		}
		*r = rest
	case v.Kind == flow.Param && symbolic.Param(v.Index) != 0:
		r.unknown, r.params = true, symbolic.Param(v.Index)
	default:
		r.unknown, r.opaque = true, true
	}
	return *r
}
