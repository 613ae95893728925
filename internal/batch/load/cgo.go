package load

import (
	"errors"
	"go/token"
	"go/types"
	"regexp"
)

// errCgo accompanies the stand-in for package C. An import error makes the
// type checker accept any other name in C, and keep quiet about what follows.
var errCgo = errors.New("cgo is not run")

// standInForC returns a package C with the functions that bring text into Go,
// so that a name from C can be followed without running a C compiler.
func standInForC() *types.Package {
	pkg := types.NewPackage("C", "C")
	tuple := func(t types.Type) *types.Tuple { return types.NewTuple(types.NewParam(token.NoPos, pkg, "", t)) }
	anything := tuple(types.NewSlice(types.Universe.Lookup("any").Type()))
	for _, name := range []string{"GoString", "GoStringN"} {
		signature := types.NewSignatureType(nil, nil, nil, anything, tuple(types.Typ[types.String]), true)
		pkg.Scope().Insert(types.NewFunc(token.NoPos, pkg, name, signature))
	}
	return pkg
}

// causedByCgo matches the type errors that come from not knowing C's types,
// or from using a declaration that cgo would generate.
var causedByCgo = regexp.MustCompile(errCgo.Error() + `|invalid type|^undefined: _(cgo|Cgo|C[a-z0-9]+_)`)
